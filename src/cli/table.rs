//! The table that `run` prints: a line for each finding.

use unicode_width::UnicodeWidthStr;

use crate::methods::Stop;
use crate::report::{Finding, MethodReport, Report, metric};
use crate::text::{counted, padded, percent, printable, short, thousands};

const HEADER: [&str; 14] = [
    "method", "#", "verdict", "p", "index", "overlap", "gain", "error", "members", "share",
    "stable", "score", "steps", "time",
];
/// The columns of text, which are aligned to the left.
const TEXT: [usize; 3] = [0, 2, 11];

pub fn render(title: &str, report: &Report) -> String {
    let mut lines = vec![(HEADER.map(str::to_owned), String::new())];
    for method in &report.methods {
        let findings =
            method.findings.iter().map(Some).chain(method.findings.is_empty().then_some(None));
        lines.extend(
            findings.enumerate().map(|(place, finding)| line(method, place, finding, report.rows)),
        );
    }
    let width =
        |column: usize| lines.iter().map(|(cells, _)| cells[column].width()).max().unwrap_or(0);
    let filled = |column: &usize| lines[1..].iter().any(|(cells, _)| !cells[*column].is_empty());
    let columns: Vec<_> =
        (0..HEADER.len()).filter(filled).map(|column| (column, width(column))).collect();

    let of_all = if report.rows == report.rows_read {
        String::new()
    } else {
        format!(" of {}", thousands(report.rows_read))
    };
    let (rows, dims) = (counted(report.rows, "row"), counted(report.columns.len(), "column"));
    let account: String = report.account().iter().map(|line| format!("  {line}\n")).collect();
    let mut text = format!("{title}: {rows}{of_all}, {dims}, seed {}\n{account}\n", report.seed);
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
    method: &MethodReport,
    place: usize,
    finding: Option<&Finding>,
    rows: usize,
) -> ([String; 14], String) {
    let of_finding =
        |cell: &dyn Fn(&Finding) -> Option<String>| finding.and_then(cell).unwrap_or_default();
    let metric =
        |name| of_finding(&|finding| finding.metric(name).map(|value| format!("{value:.3}")));
    let of_method = |cell: String| if place == 0 { cell } else { String::new() };
    let cells = [
        of_method(printable(&method.name)),
        of_finding(&|_| Some((place + 1).to_string())),
        of_finding(&|finding| finding.verdict.clone()),
        of_finding(&Finding::p_in_short),
        of_finding(&|finding| Some(short(finding.index.value))),
        metric(metric::OVERLAP),
        metric(metric::GAIN),
        of_finding(&|finding| {
            let error =
                if place == 0 { method.clustering_error() } else { finding.metric(metric::ERROR) };
            error.map(|error| format!("{:.1}%", 100.0 * error))
        }),
        of_finding(&|finding| (!finding.is_noise()).then(|| thousands(finding.size))),
        of_finding(&|finding| (!finding.is_noise()).then(|| percent(finding.size, rows))),
        of_finding(&|finding| finding.stability.map(|stability| format!("{stability:.2}"))),
        of_finding(&Finding::bounds_in_words),
        of_method(method.steps.to_string()),
        of_method(format!("{:.2} s", method.seconds)),
    ];
    let remark = match (method.stop.as_str(), &method.error) {
        (_, Some(error)) => printable(error),
        ("step-limit" | "converged", _) if method.has_curved_clusters() => {
            "the score only sketches its clusters".into()
        }
        ("step-limit" | "converged", _) => String::new(),
        (stop, _) => Stop::advice(stop).unwrap_or(stop).into(),
    };
    (cells, of_method(remark))
}
