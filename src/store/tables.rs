//! Writes `trace.csv`, and escapes the cells of all tables.

use std::borrow::Cow;
use std::io::{self, Write};

use crate::job::Outcome;
use crate::read::is_number;

/// Writes a line for each step of each method. A quantity that a method lacks is an empty cell.
pub fn trace(outcome: &Outcome, out: &mut dyn Write) -> io::Result<()> {
    const HEADER: [&str; 8] =
        ["method", "step", "phase", "eta", "index", "gradient_norm", "agreeing", "overlap"];
    let known = |value: f32| value.is_finite().then_some(value);
    let mut csv = csv::WriterBuilder::new().has_headers(false).from_writer(out);
    csv.write_record(HEADER)?;
    for (method, record) in outcome.methods() {
        for (step, point) in (1..).zip(&record.trace) {
            let figures = [point.eta, point.index, point.gradient].map(known);
            let agreeing = known(point.agreeing).map(|count| count as u32);
            let overlap = known(point.overlap);
            csv.serialize((&method.name, step, point.phase, figures, agreeing, overlap))?;
        }
    }
    csv.flush()
}

/// Text that a spreadsheet would run as a formula gets a leading apostrophe. A number never does.
pub fn escaped(cell: &str, escape: bool) -> Cow<'_, str> {
    let would_run =
        cell.starts_with(['\t', '\r']) || cell.trim_start().starts_with(['=', '+', '-', '@']);
    if escape && would_run && !is_number(cell) { format!("'{cell}").into() } else { cell.into() }
}
