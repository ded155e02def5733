//! The report's first screen: the answer, and beside it short blocks on what bears on it.

use super::finding::{MOST_SECTIONS, has_section};
use super::html::{element, list, prose};
use super::tree;
use crate::model::{MethodResult, NumberedFinding};
use crate::plot::svg::escaped;
use crate::result::RunResult;
use crate::view::{Claim, ReasonKind};

/// Findings that are no group get a line only while the list is shorter than this, which is about
/// what fits on a laptop's screen.
const MOST_LINES_WITH_TAILS: usize = 5;
/// A line names at most this many columns.
const COLUMNS_IN_A_LINE: usize = 3;

const TERMS: [&str; 3] = [
    "A finding scores each row by a weighted sum of its columns. Its members are the rows beyond a \
     bound, and may be members of other findings too.",
    "SD is the standard deviation of the other rows. Figures such as “7 against 3” are the members' \
     mean and the other rows' mean.",
    "Bell-curve data would give so strong a result with a probability of at most p. Skewed data can \
     give a tiny p with no group: only a gap makes one.",
];

/// What was found. The leading method's findings get a line each, and every other method one.
pub fn answer(result: &RunResult) -> String {
    let Some(leading) = result.leading_method() else { return String::new() };
    let has_several = result.methods.len() > 1;
    let outcome = |method: &MethodResult| {
        let name = if has_several { format!("{}: ", method.name) } else { String::new() };
        name + &method.outcome_in_words()
    };
    let headline = result.nothing_found().map_or_else(|| outcome(leading), Into::into);
    let mut html = element("h2", &headline) + &finding_lines(leading, result.rows);
    if let Some(sentence) = leading.more_in_words() {
        html += &element("p", &sentence);
    }
    if has_several {
        html += &list(result.methods.iter().filter(|own| own.name != leading.name).map(outcome));
    }
    html
}

/// The blocks on the doubts, on what was read and on the terms, each as its heading and its HTML.
pub fn blocks(result: &RunResult) -> Vec<(&'static str, String)> {
    let mut blocks = Vec::new();
    let warnings: Vec<_> = result.further_warnings().collect();
    if !warnings.is_empty() {
        blocks.push(("Doubts about the data", list(warnings)));
    }
    let account = result.account();
    if !account.is_empty() {
        blocks.push(("What was read", list(account)));
    }
    let has_only_trees = result.methods.iter().all(|method| method.tree().is_some());
    blocks.push(("How to read this", list(if has_only_trees { tree::TERMS } else { TERMS })));
    blocks
}

/// A line for each group, and for the first of the other findings that have members.
fn finding_lines(method: &MethodResult, rows: usize) -> String {
    let mut lines = Vec::new();
    let mut unlisted = Vec::new();
    for numbered in method.numbered_findings().filter(|numbered| numbered.finding.size > 0) {
        let has_room = lines.len() < MOST_LINES_WITH_TAILS;
        if numbered.number <= MOST_SECTIONS
            && (has_room || numbered.finding.claim() == Claim::Group)
        {
            lines.push(finding_line(numbered, rows));
        } else {
            unlisted.push(link(numbered));
        }
    }
    if !unlisted.is_empty() {
        lines.push(format!("<p class='faint'>Further findings: {}.</p>\n", unlisted.join(", ")));
    }
    lines.concat()
}

/// Says what the members are like, what they match, how sure that is, and what speaks against it.
fn finding_line(numbered: NumberedFinding<'_>, rows: usize) -> String {
    let finding = numbered.finding;
    let mut what = format!("{} {}", link(numbered), element("b", &finding.size_in_words(rows)));
    let mut details = Vec::new();
    let mut lie = if finding.size == 1 { "It lies" } else { "They lie" };
    if let Some(explanation) = &finding.explanation {
        let traits = explanation.traits(COLUMNS_IN_A_LINE);
        let mut traits: Vec<_> =
            traits.iter().map(|column| explanation.difference_in_short(column)).collect();
        if let Some(description) = &explanation.description {
            traits = description.in_short(COLUMNS_IN_A_LINE);
        }
        if !traits.is_empty() {
            what += &prose(&format!(" with {}.", traits.join(", ")));
        }
        details.extend(explanation.match_in_words(finding.size).map(|words| prose(&words) + "."));
        if explanation.combination_in_words().is_some() {
            lie = "On a score that combines the columns, they lie";
        }
    }
    let position = finding.position_in_words();
    let certainty = escaped(&format!("{lie} {position}: {}.", finding.certainty_in_words()));
    details.push(format!("<span class='faint'>{certainty}</span>"));
    for (_, doubt) in finding.reasons().iter().filter(|(kind, _)| *kind == ReasonKind::Doubt) {
        details.push(format!("<span class='doubt'>Note: {}.</span>", prose(doubt)));
    }
    let class = if finding.claim() == Claim::Group { "line group" } else { "line" };
    format!("<div class='{class}'><p>{what}</p><p>{}</p></div>\n", details.join(" "))
}

/// The finding's number, which leads to its section if it has one.
fn link(numbered: NumberedFinding<'_>) -> String {
    if has_section(numbered) {
        format!("<a href='#{}'>#{}</a>", escaped(&numbered.stem()), numbered.number)
    } else {
        format!("#{}", numbered.number)
    }
}
