//! The rows projected on the selected finding: the histogram of their scores, with the bounds.

use std::cmp::Reverse;

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::histogram::{HistogramChart, magnification_note};
use super::page::Page;
use crate::job::ScoreHistogram;
use crate::model::Finding;
use crate::text::{counted, cut, percent, printable};
use crate::tui::theme::{FAINT, MARK};
use crate::tui::views::View;

/// Draws the finding's notes and the legend at the top, and the histogram below them.
pub fn draw(page: &mut Page<'_>, area: Rect) {
    let state = page.state;
    let mut title = format!("Projection: {}", state.focus.method);
    let selected = state
        .finding()
        .and_then(|(index, found)| Some((index, &found.finding, found.picture.as_ref()?)));
    let (Some((index, finding, scores)), Some(snapshot)) = (selected, &state.snapshot) else {
        let inner = page.border(area, &title, "", false);
        return page.explain_absence(inner);
    };
    title += &format!(" #{}", index + 1);
    if let Some(gain) = finding.metrics.gain.filter(|_| state.view != View::Results) {
        append_if_it_fits(&mut title, &format!(", gain {gain:.2}"), area);
    }
    let inner = page.border(area, &title, &caption(finding, snapshot.result.rows, area), false);

    let mut top_lines = Vec::new();
    for note in &finding.notes {
        let text = cut(&printable(&note.message), inner.width.saturating_sub(2));
        top_lines.push(Line::from(Span::styled(format!(" {text}"), MARK)));
    }
    let entries = legend_entries(scores, &snapshot.label_groups);
    top_lines.extend(page.legend(entries.into_iter(), inner));
    let [top, middle, axis] =
        Layout::vertical([Length(top_lines.len() as u16), Fill(1), Length(1)]).areas(inner);
    page.lines(top, top_lines);

    let bounds = finding.direction.bounds;
    let chart = HistogramChart { bounds, scores, area: middle.inner(Margin::new(1, 0)) };
    let magnification = chart.draw(page);
    chart.draw_axis(page, axis.inner(Margin::new(1, 0)));

    // These remarks are written over the top right corner of the histogram.
    let mut remarks = Vec::new();
    if let Some(label) = commonest_label(scores, &snapshot.label_groups) {
        remarks.push(label);
    }
    if state.log_scale {
        remarks.push("log scale".into());
    } else if let Some(factor) = magnification {
        remarks.push(magnification_note(factor));
    }
    // No single direction can show clusters whose boundaries are curved.
    if state.method_result().is_some_and(|method| method.has_curved_clusters()) {
        remarks.push("only a sketch".into());
    }
    for (row, remark) in (0..).zip(remarks) {
        let text = cut(&remark, (chart.area.width / 2).max(14));
        let text = Span::styled(text, Style::reset().patch(FAINT));
        page.line(chart.area, row, Line::from(text).right_aligned());
    }
}

/// Names the commonest label among the members, with the percentage of them that have it.
pub fn commonest_label(scores: &ScoreHistogram, label_groups: &[String]) -> Option<String> {
    let counts = scores.members.iter().copied().zip(label_groups);
    let (count, name) = counts.max_by_key(|&(count, _)| count)?;
    if count == 0 {
        return None;
    }
    let total: usize = scores.members.iter().sum();
    let percentage = 100.0 * count as f64 / total as f64;
    // "85% 0" would read as two figures.
    let prefix = if name.parse::<f64>().is_ok() { "label " } else { "" };
    Some(format!("{percentage:.0}% {prefix}{name}"))
}

/// The verdict and the number of members, followed by as many details as fit.
fn caption(finding: &Finding, rows: usize, pane: Rect) -> String {
    let mut caption = finding.verdict().map(|verdict| format!("{verdict}: ")).unwrap_or_default();
    if finding.is_noise() {
        caption += "chance could give this";
    } else {
        caption += &format!("{} ({})", counted(finding.size, "row"), percent(finding.size, rows));
    }
    if let Some(bounds) = finding.bounds_in_words() {
        append_if_it_fits(&mut caption, &format!(" {bounds}"), pane);
    }
    if let Some(p) = finding.p_in_short() {
        append_if_it_fits(&mut caption, &format!(", p {p}"), pane);
    }
    if let Some(stability) = finding.stability {
        append_if_it_fits(&mut caption, &format!(", stable {stability:.2}"), pane);
    }
    caption
}

/// Lengthens a title or a caption, unless it would no longer fit on the pane's border.
fn append_if_it_fits(text: &mut String, more: &str, pane: Rect) {
    // Each end has a corner and a space.
    if text.len() + more.len() + 4 <= pane.width.into() {
        text.push_str(more);
    }
}

/// The label groups with their names. If there are more than two, those with the most members come
/// first, in case not all of them fit.
pub fn legend_entries(scores: &ScoreHistogram, label_groups: &[String]) -> Vec<(usize, String)> {
    let names = label_groups.iter().take(scores.members.len()).cloned();
    let mut entries: Vec<_> = names.enumerate().collect();
    if entries.len() > 2 {
        entries.sort_by_key(|&(group, _)| Reverse(scores.members[group]));
    }
    entries
}
