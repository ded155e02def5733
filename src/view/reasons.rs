//! What `run` prints below its table: the findings in words, with the reasons for them.

use crate::explain::ClusterSummary;
use crate::job::Outcome;
use crate::model::{MethodResult, NumberedFinding};
use crate::result::RunResult;
use crate::text::{aligned, printable};

const FINDINGS: usize = 5;
const COLUMNS: usize = 4;

/// The first few findings with members, of the first method that has any, and the doubts about all others.
/// Clusters that no one finding parts are described in their findings' place.
pub fn render(outcome: &Outcome) -> String {
    let result = &outcome.result;
    let has_members = |numbered: &NumberedFinding<'_>| numbered.finding.size > 0;
    let mut method = result.numbered_findings().find(has_members).map(|numbered| numbered.method);
    let (mut told, mut notes) = (Vec::new(), String::new());
    let first = outcome.methods().find(|(own, _)| Some(&*own.name) == method);
    if let Some((first, record)) = first
        && let Some(cluster_summary) = &record.assessed.cluster_summary
        && (cluster_summary.clusters.len() > 2 || first.has_curved_clusters())
    {
        (told, method) = (vec![clusters(first, cluster_summary)], None);
    }
    for numbered in result.numbered_findings() {
        if Some(numbered.method) == method && has_members(&numbered) && told.len() < FINDINGS {
            told.push(paragraph(numbered, result));
        } else if !numbered.finding.notes.is_empty() {
            notes += &(printable(&format!(
                "{}: {}",
                numbered.title(),
                numbered.finding.notes_in_words()
            )) + "\n");
        }
    }
    let nothing = result.nothing_found().map(|words| format!("{words}\n"));
    let parts = told.into_iter().chain([notes]).chain(nothing).filter(|part| !part.is_empty());
    parts.map(|part| format!("\n{part}")).collect()
}

fn clusters(method: &MethodResult, cluster_summary: &ClusterSummary) -> String {
    let lines: String = aligned(&cluster_summary.table(COLUMNS), 28)
        .iter()
        .map(|line| format!("  {line}\n"))
        .collect();
    format!("{}: {}\n{lines}", printable(&method.name), method.clusters_in_words())
}

fn paragraph(numbered: NumberedFinding<'_>, result: &RunResult) -> String {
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
    format!("{}: {}\n{lines}", printable(&numbered.title()), finding.sentence(result.rows))
}
