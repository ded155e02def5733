//! What `run` prints below its table: the findings in words, with the reasons for them.

use super::tree;
use crate::job::Outcome;
use crate::model::{MethodResult, NumberedFinding, Origin};
use crate::result::RunResult;
use crate::text::{aligned, printable};

/// At most this many findings get a paragraph.
const MOST_PARAGRAPHS: usize = 5;
/// A paragraph's table has at most this many of the data's columns.
const MOST_COLUMNS: usize = 4;
const WIDEST_CELL: usize = 28;

/// Describes the first few findings of the first method that found members, and then lists the notes
/// on all other findings. Clusters can only be described if there is an `outcome`.
pub fn render(result: &RunResult, outcome: Option<&Outcome>) -> String {
    let mut described_method = result.leading_method().map(|method| &*method.name);
    let mut paragraphs = Vec::new();
    if let (Some(outcome), Some(method)) = (outcome, described_method)
        && let Some(paragraph) = clusters_paragraph(outcome, method)
    {
        paragraphs.push(paragraph);
        described_method = None;
    }

    let mut notes = String::new();
    for numbered in result.numbered_findings() {
        let finding = numbered.finding;
        // The user asked for the examples' finding, so it is described even if it has no members.
        let is_of_interest = finding.size > 0 || finding.origin == Origin::Examples;
        let is_described = Some(numbered.method) == described_method && is_of_interest;
        if is_described && paragraphs.len() < MOST_PARAGRAPHS {
            paragraphs.push(finding_paragraph(numbered, result));
        } else if !finding.notes.is_empty() {
            notes += &printable(&format!("{}: {}", numbered.title(), finding.notes_in_words()));
            notes.push('\n');
        }
    }
    if !notes.is_empty() {
        paragraphs.push(notes);
    }
    paragraphs.extend(result.methods.iter().filter_map(tree_paragraph));
    for sentence in result.methods.iter().filter_map(MethodResult::more_in_words) {
        paragraphs.push(format!("{sentence}\n"));
    }
    if let Some(sentence) = result.nothing_found() {
        paragraphs.push(format!("{sentence}\n"));
    }
    paragraphs.iter().map(|paragraph| format!("\n{paragraph}")).collect()
}

/// Describes a method's clusters, if no single finding separates them.
fn clusters_paragraph(outcome: &Outcome, name: &str) -> Option<String> {
    let (method, record) = outcome.methods().find(|(method, _)| method.name == name)?;
    let summary = record.assessment.cluster_summary.as_ref()?;
    if method.tree().is_some() || (summary.clusters.len() <= 2 && !method.has_curved_clusters()) {
        return None;
    }
    let mut text = format!("{}: {}\n", printable(name), method.clusters_in_words());
    for line in aligned(&summary.table(MOST_COLUMNS), WIDEST_CELL) {
        text += &format!("  {line}\n");
    }
    Some(text)
}

/// Draws a method's tree, if it has one.
fn tree_paragraph(method: &MethodResult) -> Option<String> {
    let lines = method.tree_lines();
    let mut text = format!("{}: {}\n", printable(&method.name), method.outcome_in_words());
    if lines.len() > 1 {
        for line in tree::table(&lines) {
            text += &format!("  {line}\n");
        }
        text.push('\n');
        for (heading, meaning) in tree::KEY {
            text += &format!("  {heading:8} {meaning}\n");
        }
    }
    (!lines.is_empty()).then_some(text)
}

pub fn finding_paragraph(numbered: NumberedFinding<'_>, result: &RunResult) -> String {
    let finding = numbered.finding;
    let mut lines = Vec::new();
    if let Some(explanation) = &finding.explanation {
        let mut why = aligned(&explanation.table_of(MOST_COLUMNS), WIDEST_CELL);
        why.extend(explanation.combination_in_words());
        for (index, line) in why.into_iter().enumerate() {
            lines.push((if index == 0 { "why" } else { "" }, line));
        }
    }
    lines.extend(finding.reasons().into_iter().map(|(kind, words)| (kind.heading(), words)));
    // The typical members stand in for the extreme ones.
    if let Some(explanation) = finding.explanation.as_ref().filter(|own| own.description.is_none())
    {
        let more = if finding.size > explanation.most_extreme.len() { ", ..." } else { "" };
        lines.push(("who", printable(&explanation.most_extreme.join(", ")) + more));
    }
    let mut text = format!("{}: {}\n", printable(&numbered.title()), finding.sentence(result.rows));
    for (heading, line) in lines {
        text += &format!("  {heading:8} {line}\n");
    }
    text
}
