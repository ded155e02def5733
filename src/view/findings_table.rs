//! The table that `run` prints: a line for each finding, up to the first of the noise at its end.

use unicode_width::UnicodeWidthStr;

use super::GLOSSARY;
use crate::model::{Finding, MethodResult, MethodState, Stop};
use crate::result::RunResult;
use crate::text::{counted, padded, percent, printable, short, thousands};

/// A column of the table.
#[derive(Clone, Copy)]
enum Column {
    Method,
    Number,
    Verdict,
    PValue,
    BeyondColumns,
    Index,
    Overlap,
    Gain,
    Error,
    Members,
    Share,
    Stability,
    Bounds,
    Steps,
    Time,
}

/// The columns in their order, with their headings. One that no line fills is left out.
const COLUMNS: [(Column, &str); 15] = [
    (Column::Method, "method"),
    (Column::Number, "#"),
    (Column::Verdict, "verdict"),
    (Column::PValue, "p"),
    (Column::BeyondColumns, "hidden"),
    (Column::Index, "index"),
    (Column::Overlap, "overlap"),
    (Column::Gain, "gain"),
    (Column::Error, "error"),
    (Column::Members, "members"),
    (Column::Share, "share"),
    (Column::Stability, "stable"),
    (Column::Bounds, "score"),
    (Column::Steps, "steps"),
    (Column::Time, "time"),
];

/// A line of the table. A method with no findings still has one.
struct TableLine<'a> {
    method: &'a MethodResult,
    /// The finding's index among those of the method.
    index: usize,
}

/// The table, below a heading that says what was read and searched.
pub fn render(title: &str, result: &RunResult) -> String {
    let mut lines = Vec::new();
    for method in &result.methods {
        // One line of noise shows where the news ends, and more would only have to be skipped.
        let last_news = method.findings.iter().rposition(|finding| !finding.is_noise());
        let shown = method.findings.len().min(last_news.map_or(1, |last| last + 2));
        lines.extend((0..shown.max(1)).map(|index| TableLine { method, index }));
    }
    // The first of these is for the headings.
    let mut texts = vec![String::new(); 1 + lines.len()];
    let mut headings = Vec::new();
    for (column, heading) in COLUMNS {
        let is_measure = matches!(column, Column::Index | Column::Gain | Column::Error);
        if is_measure && !result.shows_measures() {
            continue;
        }
        let mut cells: Vec<String> =
            lines.iter().map(|line| line.cell(column, result.rows).unwrap_or_default()).collect();
        if cells.iter().all(String::is_empty) {
            continue;
        }
        headings.push(heading);
        cells.insert(0, heading.into());
        let width = cells.iter().map(|cell| cell.width()).max().unwrap_or(0);
        let is_text = matches!(column, Column::Method | Column::Verdict | Column::Bounds);
        for (text, cell) in texts.iter_mut().zip(&cells) {
            *text += &if is_text { padded(cell, width) } else { format!("{cell:>width$}") };
            *text += "  ";
        }
    }
    for (text, line) in texts[1..].iter_mut().zip(&lines) {
        if line.index == 0 {
            *text += &remark(line.method);
        }
    }

    let mut table = heading(title, result);
    for text in texts {
        table += text.trim_end();
        table.push('\n');
    }
    if result.findings().any(|finding| finding.explanation.is_some()) {
        headings.push("SD");
        table += &key(&headings);
    }
    table
}

/// Says what those of the headings mean that do not explain themselves.
fn key(headings: &[&str]) -> String {
    let entries = GLOSSARY.iter().filter(|(heading, _)| headings.contains(heading));
    let lines = entries.map(|(heading, meaning)| format!("  {heading:8} {meaning}\n"));
    format!("\n{}", lines.collect::<String>())
}

fn heading(title: &str, result: &RunResult) -> String {
    let mut rows = counted(result.rows, "row");
    if result.rows != result.input.rows {
        rows += &format!(" of {}", thousands(result.input.rows));
    }
    let columns = counted(result.columns().len(), "column");
    let mut text = format!("{title}: {rows}, {columns}, seed {}\n", result.seed);
    for line in result.account() {
        text += &format!("  {line}\n");
    }
    // With several methods, the table is there to compare them, and none gives the answer.
    if let [method] = &result.methods[..]
        && result.nothing_found().is_none()
        && let Some(sentence) = method.found_in_words()
    {
        text += &format!("\n{sentence}\n");
    }
    text + "\n"
}

impl TableLine<'_> {
    /// The text of a cell, or `None` if it is empty. The result has `rows` rows.
    fn cell(&self, column: Column, rows: usize) -> Option<String> {
        let is_first = self.index == 0;
        // What concerns the whole method is only on its first line.
        let method = is_first.then_some(self.method);
        let finding: Option<&Finding> = self.method.findings.get(self.index);
        let group = finding.filter(|finding| !finding.is_noise());
        Some(match column {
            Column::Method => printable(&method?.name),
            Column::Number => finding.map(|_| self.index + 1)?.to_string(),
            Column::Verdict => finding?.verdict()?.to_string(),
            Column::PValue => finding?.p_in_short()?,
            Column::BeyondColumns => if finding?.beyond_columns? { "yes" } else { "no" }.into(),
            Column::Index => short(finding?.index.value),
            Column::Overlap => format!("{:.3}", finding?.metrics.overlap?),
            Column::Gain => format!("{:.3}", finding?.metrics.gain?),
            Column::Error => {
                let of_finding = finding.and_then(|finding| finding.metrics.error);
                let error = if is_first { self.method.clustering_error() } else { of_finding };
                format!("{:.1}%", 100.0 * error?)
            }
            Column::Members => thousands(group?.size),
            Column::Share => percent(group?.size, rows),
            Column::Stability => format!("{:.2}", finding?.stability?),
            Column::Bounds => finding?.bounds_in_words()?,
            Column::Steps => method?.steps.to_string(),
            Column::Time => format!("{:.2} s", method?.seconds),
        })
    }
}

/// What follows a method's first line, if it did not simply run to its end.
fn remark(method: &MethodResult) -> String {
    match &method.state {
        MethodState::Failed(error) => printable(&error.to_string()),
        MethodState::Stopped(Stop::StepLimit | Stop::Converged) if method.has_curved_clusters() => {
            "the score only sketches its clusters".into()
        }
        MethodState::Stopped(Stop::StepLimit | Stop::Converged) => String::new(),
        MethodState::Stopped(stop) => stop.advice().map_or_else(|| method.state.name(), Into::into),
        MethodState::Running => method.state.name(),
    }
}
