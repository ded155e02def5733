//! The table that `run` prints: a line for each finding.

use unicode_width::UnicodeWidthStr;

use crate::model::{Finding, MethodResult, MethodState, Stop};
use crate::result::RunResult;
use crate::text::{counted, padded, percent, printable, short, thousands};

const HEADER: [&str; 14] = [
    "method", "#", "verdict", "p", "index", "overlap", "gain", "error", "members", "share",
    "stable", "score", "steps", "time",
];
/// The columns of text, which are aligned to the left.
const TEXT: [usize; 3] = [0, 2, 11];

pub fn render(title: &str, result: &RunResult) -> String {
    let mut lines = vec![(HEADER.map(str::to_owned), String::new())];
    for method in &result.methods {
        let findings =
            method.findings.iter().map(Some).chain(method.findings.is_empty().then_some(None));
        lines.extend(
            findings.enumerate().map(|(place, finding)| line(method, place, finding, result.rows)),
        );
    }
    let width =
        |column: usize| lines.iter().map(|(cells, _)| cells[column].width()).max().unwrap_or(0);
    let filled = |column: &usize| lines[1..].iter().any(|(cells, _)| !cells[*column].is_empty());
    let columns: Vec<_> =
        (0..HEADER.len()).filter(filled).map(|column| (column, width(column))).collect();

    let of_all = if result.rows == result.input.rows {
        String::new()
    } else {
        format!(" of {}", thousands(result.input.rows))
    };
    let (rows, dims) = (counted(result.rows, "row"), counted(result.columns().len(), "column"));
    let account: String = result.account().iter().map(|line| format!("  {line}\n")).collect();
    let mut text = format!("{title}: {rows}{of_all}, {dims}, seed {}\n{account}\n", result.seed);
    for (cells, remark) in &lines {
        let cell = |&(column, width): &(usize, usize)| match TEXT.contains(&column) {
            true => padded(&cells[column], width),
            false => format!("{:>width$}", cells[column]),
        };
        let cells: Vec<_> = columns.iter().map(cell).chain([remark.clone()]).collect();
        text = text + cells.join("  ").trim_end() + "\n";
    }
    text
}

/// The cells of a line, and a remark after them.
fn line(
    method: &MethodResult,
    place: usize,
    finding: Option<&Finding>,
    rows: usize,
) -> ([String; 14], String) {
    let of_finding =
        |cell: &dyn Fn(&Finding) -> Option<String>| finding.and_then(cell).unwrap_or_default();
    let three_decimals = |value: f64| format!("{value:.3}");
    let of_method = |cell: String| if place == 0 { cell } else { String::new() };
    let cells = [
        of_method(printable(&method.name)),
        of_finding(&|_| Some((place + 1).to_string())),
        of_finding(&|finding| finding.verdict().map(|verdict| verdict.to_string())),
        of_finding(&Finding::p_in_short),
        of_finding(&|finding| Some(short(finding.index.value))),
        of_finding(&|finding| finding.metrics.overlap.map(three_decimals)),
        of_finding(&|finding| finding.metrics.gain.map(three_decimals)),
        of_finding(&|finding| {
            let error = if place == 0 { method.clustering_error() } else { finding.metrics.error };
            error.map(|error| format!("{:.1}%", 100.0 * error))
        }),
        of_finding(&|finding| (!finding.is_noise()).then(|| thousands(finding.size))),
        of_finding(&|finding| (!finding.is_noise()).then(|| percent(finding.size, rows))),
        of_finding(&|finding| finding.stability.map(|stability| format!("{stability:.2}"))),
        of_finding(&Finding::bounds_in_words),
        of_method(method.steps.to_string()),
        of_method(format!("{:.2} s", method.seconds)),
    ];
    let remark = match &method.state {
        MethodState::Failed(error) => printable(&error.to_string()),
        MethodState::Stopped(Stop::StepLimit | Stop::Converged) if method.has_curved_clusters() => {
            "the score only sketches its clusters".into()
        }
        MethodState::Stopped(Stop::StepLimit | Stop::Converged) => String::new(),
        MethodState::Stopped(stop) => stop.advice().map_or_else(|| method.state.name(), Into::into),
        MethodState::Running => method.state.name(),
    };
    (cells, of_method(remark))
}
