//! `suspects.csv`, for the rows searched and for new ones alike.

use std::io::{self, Write};

use super::scores::{TextStyle, carried_names};
use crate::explain::Suspects;
use crate::job::Outcome;
use crate::result::RunResult;

pub const FILE: &str = "suspects.csv";

/// A run without `auto` has no suspects, so it gets only the header.
pub fn of_the_run(outcome: &Outcome, out: &mut dyn Write) -> io::Result<()> {
    let style = TextStyle { escape_formulas: outcome.escape, printable: false };
    let suspects = outcome.suspects().map_err(io::Error::other)?;
    write(suspects.unwrap_or(&Suspects::default()), &outcome.result, style, out)
}

pub fn write(
    suspects: &Suspects,
    result: &RunResult,
    style: TextStyle,
    out: &mut dyn Write,
) -> io::Result<()> {
    let own = ["outlier_score", "column", "value", "expected"].map(String::from);
    let ids = carried_names(suspects.id_names.iter().map(String::as_str), &own);
    let mut csv = csv::WriterBuilder::new().has_headers(false).from_writer(out);
    let names = [&["row".into()], &ids[..], &own].concat();
    csv.write_record(names.iter().map(|name| style.cell(name).into_owned()))?;
    for suspect in &suspects.rows {
        let ids: Vec<_> = suspect.ids.iter().map(|id| style.cell(id)).collect();
        let column = style.cell(&result.columns()[suspect.column]);
        let numbers =
            [suspect.value, suspect.expected].map(|number| number.is_finite().then_some(number));
        csv.serialize((suspect.row.number(), ids, suspect.score, column, numbers))?;
    }
    csv.flush()
}
