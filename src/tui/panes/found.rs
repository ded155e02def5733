//! The top of the results screen: what was found, in a sentence and in a line for each finding.

use ratatui::layout::{Margin, Rect};
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::findings::{cursor_and_style, title};
use super::layout::{first_visible, scroll_hint, wrap_text};
use super::page::Page;
use super::projection::commonest_label;
use super::suspects;
use crate::job::AssessedFinding;
use crate::model::Finding;
use crate::text::{counted, cut, padded, percent, printable, thousands};
use crate::tui::state::State;
use crate::tui::theme::{BOLD, FAINT};

/// The border and its margins take this many cells of each line.
const FRAME_WIDTH: u16 = 4;
/// A line names at most this many columns.
const MOST_COLUMNS: usize = 3;

/// The height at which nothing is left out.
pub fn height(state: &State, width: u16) -> u16 {
    let width = width - FRAME_WIDTH;
    let (headings, lines) = list(state, width);
    let count = wrap_text(&headline(state), width).len()
        + headings.iter().len()
        + lines.len()
        + suspects::in_short(state, width).iter().len();
    u16::try_from(count + 2).unwrap_or(u16::MAX)
}

pub fn draw(page: &mut Page<'_>, area: Rect) {
    let state = page.state;
    let width = area.width - FRAME_WIDTH;
    let mut top: Vec<_> = wrap_text(&headline(state), width)
        .into_iter()
        .map(|part| Line::styled(part, BOLD))
        .collect();
    let (headings, lines) = list(state, width);
    top.extend(headings);

    let suspects = suspects::in_short(state, width);
    let height = area.height.saturating_sub((2 + top.len() + suspects.iter().len()) as u16);
    let first =
        first_visible(state.focus.finding.min(state.findings_listed()), lines.len(), height);
    let remarks = [
        scroll_hint(first, lines.len(), height),
        if state.findings_listed() > 1 { "findings may share rows" } else { "" },
        if state.wanted.methods.len() > 1 { "m shows the next method" } else { "" },
    ];
    let caption = Vec::from_iter(remarks.into_iter().filter(|text| !text.is_empty())).join("; ");
    let inner = page.border(area, &title(state), &caption, true).inner(Margin::new(1, 0));
    top.extend(lines.into_iter().skip(first).take(height.into()));
    top.extend(suspects);
    page.lines(inner, top);
}

/// Counts the findings that are groups, and those that are less.
fn headline(state: &State) -> String {
    let (Some(snapshot), Some(method)) = (&state.snapshot, state.method_result()) else {
        return String::new();
    };
    if let Some(sentence) = snapshot.result.nothing_found() {
        return sentence.into();
    }
    if method.clusters.is_some() {
        return format!("Split the rows into {}", method.clusters_in_words());
    }
    if method.findings.is_empty() {
        return "No findings.".into();
    }
    match method.found_in_words() {
        Some(sentence) if state.is_over() => sentence,
        Some(sentence) => sentence.replacen("Found", "So far, found", 1),
        None => format!("{}, not tested.", counted(method.findings.len(), "direction")),
    }
}

/// The headings, if there is a finding to put under them, and the lines. The noise at the end of
/// the findings shares one line.
fn list(state: &State, width: u16) -> (Option<Line<'static>>, Vec<Line<'static>>) {
    let (Some(snapshot), Some(method), Some((selected, _))) =
        (&state.snapshot, state.method(), state.finding())
    else {
        return (None, Vec::new());
    };
    let (listed, noise) = method.found.split_at(state.findings_listed());
    let mut table = vec![["", "rows", "verdict", "p", "mostly"].map(String::from)];
    for (index, found) in listed.iter().enumerate() {
        table.push(figures(index, found, snapshot.result.rows, &snapshot.label_groups));
    }
    let mut texts = vec![String::new(); table.len()];
    for column in 0..table[0].len() {
        if table[1..].iter().any(|cells| !cells[column].is_empty()) {
            let widest = table.iter().map(|cells| cells[column].width()).max().unwrap_or(0);
            let widest = widest.min(usize::from(width / 4));
            for (text, cells) in texts.iter_mut().zip(&table) {
                *text += &padded(&cut(&cells[column], widest as u16), widest + 2);
            }
        }
    }

    let mut lines = Vec::new();
    for (index, (found, text)) in listed.iter().zip(&texts[1..]).enumerate() {
        let (cursor, style) = cursor_and_style(&found.finding, index == selected);
        let room = width.saturating_sub(text.width() as u16 + 1);
        lines.push(Line::styled(format!("{cursor}{text}{}", traits(&found.finding, room)), style));
    }
    if let Some(first) = noise.first() {
        let (cursor, style) = cursor_and_style(&first.finding, selected >= listed.len());
        let last = if noise.len() > 1 { format!(" to #{}", method.found.len()) } else { "".into() };
        let text = format!("{cursor}#{}{last}: noise (could be chance)", listed.len() + 1);
        lines.push(Line::styled(text, style));
    }
    let headings = Span::styled(format!(" {}members have", texts[0]), FAINT);
    ((!listed.is_empty()).then(|| headings.into()), lines)
}

fn figures(index: usize, found: &AssessedFinding, rows: usize, labels: &[String]) -> [String; 5] {
    let finding = &found.finding;
    [
        format!("#{}", index + 1),
        format!("{} ({})", thousands(finding.size), percent(finding.size, rows)),
        finding.verdict().map(|verdict| verdict.to_string()).unwrap_or_default(),
        finding.p_in_short().unwrap_or_default(),
        found
            .picture
            .as_ref()
            .and_then(|scores| commonest_label(scores, labels))
            .unwrap_or_default(),
    ]
}

/// The leading columns in which the members are high or low, as many as fit in `width`.
fn traits(finding: &Finding, width: u16) -> String {
    let Some(explanation) = &finding.explanation else { return String::new() };
    let columns = explanation.traits(MOST_COLUMNS).into_iter();
    let of_columns = columns.map(|own| format!("{} {}", own.side_in_words(), printable(&own.name)));
    let of_texts = explanation.description.iter().flat_map(|own| own.in_short(MOST_COLUMNS));
    let mut text = String::new();
    for words in of_columns.chain(of_texts) {
        if text.is_empty() {
            text = cut(&words, width);
        } else if text.width() + words.width() + 2 <= width.into() {
            text += &format!(", {words}");
        }
    }
    text
}
