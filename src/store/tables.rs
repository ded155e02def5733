//! `trace.csv` and `scores.csv`.

use std::borrow::Cow;
use std::collections::HashSet;
use std::io::{self, Write};

use crate::exec::blocks;
use crate::job::Outcome;
use crate::report::{Finding, OutlierScorer, Scorer};
use crate::rows::block_len;

pub fn trace(outcome: &Outcome, out: &mut dyn Write) -> io::Result<()> {
    let mut csv = csv::WriterBuilder::new().has_headers(false).from_writer(out);
    csv.write_record([
        "method",
        "step",
        "phase",
        "eta",
        "index",
        "gradient_norm",
        "agreeing",
        "overlap",
    ])?;
    for (method, trace) in outcome.report.methods.iter().zip(&outcome.traces) {
        for (step, point) in (1..).zip(trace) {
            let known = |value: f32| value.is_finite().then_some(value);
            let (figures, agreeing) = (
                [point.eta, point.index, point.gradient].map(known),
                known(point.agreeing).map(|count| count as u32),
            );
            csv.serialize((
                &method.name,
                step,
                point.phase,
                figures,
                agreeing,
                known(point.overlap),
            ))?;
        }
    }
    csv.flush()
}

pub fn scores(outcome: &Outcome, out: &mut dyn Write) -> io::Result<()> {
    let (data, methods) = (&outcome.data, &outcome.report.methods);
    let outlier_scorer = outcome.report.outlier_scorer.as_ref();
    let text = |cell| if outcome.escape { escaped(cell) } else { Cow::Borrowed(cell) };
    let findings: Vec<_> = methods.iter().flat_map(|method| &method.findings).collect();
    let clusterings: Vec<_> =
        methods.iter().zip(&outcome.clusters).filter(|(_, of_row)| !of_row.is_empty()).collect();
    let own: Vec<String> = methods
        .iter()
        .flat_map(|method| {
            (1..=method.findings.len()).map(|k| format!("{}_{k}", method.name.replace('-', "_")))
        })
        .flat_map(|stem| [format!("{stem}_score"), format!("{stem}_member")])
        .chain(
            clusterings
                .iter()
                .map(|(method, _)| format!("{}_cluster", method.name.replace('-', "_"))),
        )
        .chain(outlier_scorer.map(|_| "outlier_score".into()))
        .collect();
    let carried = carried_names(data.carried.iter().map(|(name, _)| name.as_str()), &own);

    let mut csv = csv::Writer::from_writer(out);
    csv.write_field("row")?;
    carried.iter().try_for_each(|name| csv.write_field(text(name).as_bytes()))?;
    csv.write_record(&own)?;

    let scorer = Scorer::new(findings.iter().copied(), &data.table);
    let mut used = blocks(0..data.table.len(), block_len(data.table.dims()))
        .flat_map(|range| {
            let scores = scorer.block(range.clone());
            range
                .enumerate()
                .map(move |(i, row)| (row, scores.row(i).iter().copied().collect::<Vec<_>>()))
        })
        .peekable();
    for row in 0..data.rows_read {
        let carried: Vec<_> = data.carried.iter().map(|(_, cells)| text(cells.get(row))).collect();
        let used = used.next_if(|(place, _)| data.origins[*place] == row);
        let of_finding = |(k, finding): (usize, &&Finding)| {
            used.as_ref().map(|(_, y)| (y[k], u8::from(finding.is_member(y[k])))).unzip()
        };
        let scores: Vec<_> = findings.iter().enumerate().map(of_finding).collect();
        let clusters: Vec<_> = clusterings
            .iter()
            .map(|(_, of_row)| used.as_ref().map(|(place, _)| of_row[*place]))
            .collect();
        let outlying = |scorer: &OutlierScorer| {
            used.as_ref().map(|(place, _)| scorer.score(&data.table.row(*place)))
        };
        csv.serialize((
            row + 1,
            carried,
            scores,
            clusters,
            outlier_scorer.map(outlying).as_slice(),
        ))?;
    }
    csv.flush()
}

/// An input column whose name is one of ours gets `_input`.
fn carried_names<'a>(
    names: impl Iterator<Item = &'a str> + Clone,
    own: &'a [String],
) -> Vec<String> {
    let own: HashSet<&str> = own.iter().map(String::as_str).chain(["row"]).collect();
    let inputs: HashSet<&str> = names.clone().collect();
    let free = |name: &str| {
        let mut free = name.to_owned();
        while own.contains(free.as_str()) || (free != name && inputs.contains(free.as_str())) {
            free.push_str("_input");
        }
        free
    };
    names.map(free).collect()
}

/// Text that a spreadsheet would run as a formula gets a leading apostrophe. A number never does.
fn escaped(cell: &str) -> Cow<'_, str> {
    let is_number = cell.trim().replacen(',', ".", 1).parse::<f64>().is_ok();
    let would_run =
        cell.starts_with(['\t', '\r']) || cell.trim_start().starts_with(['=', '+', '-', '@']);
    if would_run && !is_number { format!("'{cell}").into() } else { cell.into() }
}
