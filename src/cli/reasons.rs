//! What `run` prints below its table: the findings in words, with the reasons for them.

use crate::explain::Portrait;
use crate::job::Outcome;
use crate::report::{MethodReport, Numbered, Report};
use crate::text::{aligned, printable};

const FINDINGS: usize = 5;
const COLUMNS: usize = 4;

/// The first few findings with members, of the first method that has any, and the doubts about all others.
/// Clusters that no one finding parts are described in their findings' place.
pub fn render(outcome: &Outcome) -> String {
    let report = &outcome.report;
    let has_members = |numbered: &Numbered<'_>| numbered.finding.size > 0;
    let mut method = report.numbered_findings().find(has_members).map(|numbered| numbered.method);
    let (mut told, mut notes) = (Vec::new(), String::new());
    let first = outcome.methods().find(|(own, _)| Some(&*own.name) == method);
    if let Some((first, record)) = first
        && let Some(portrait) = &record.assessed.portrait
        && (portrait.clusters.len() > 2 || first.has_curved_clusters())
    {
        (told, method) = (vec![clusters(first, portrait)], None);
    }
    for numbered in report.numbered_findings() {
        if Some(numbered.method) == method && has_members(&numbered) && told.len() < FINDINGS {
            told.push(paragraph(numbered, report));
        } else if !numbered.finding.notes.is_empty() {
            notes += &(printable(&format!(
                "{}: {}",
                numbered.title(),
                numbered.finding.notes_in_words()
            )) + "\n");
        }
    }
    let nothing = report.nothing_found().map(|words| format!("{words}\n"));
    let parts = told.into_iter().chain([notes]).chain(nothing).filter(|part| !part.is_empty());
    parts.map(|part| format!("\n{part}")).collect()
}

fn clusters(method: &MethodReport, portrait: &Portrait) -> String {
    let lines: String =
        aligned(&portrait.table(COLUMNS), 28).iter().map(|line| format!("  {line}\n")).collect();
    format!("{}: {}\n{lines}", printable(&method.name), method.clusters_in_words())
}

fn paragraph(numbered: Numbered<'_>, report: &Report) -> String {
    let finding = numbered.finding;
    let mut lines = finding.reasons();
    if let Some(explanation) = &finding.explanation {
        let more = if finding.size > explanation.most_extreme.len() { ", ..." } else { "" };
        lines.push(("who", printable(&explanation.most_extreme.join(", ")) + more));
        let table: Vec<_> = explanation.table().into_iter().take(1 + COLUMNS).collect();
        lines.extend(
            aligned(&table, 28)
                .into_iter()
                .enumerate()
                .map(|(n, line)| (if n == 0 { "why" } else { "" }, line)),
        );
    }
    let lines: String =
        lines.iter().map(|(heading, line)| format!("  {heading:8} {line}\n")).collect();
    format!("{}: {}\n{lines}", printable(&numbered.title()), finding.sentence(report.rows))
}
