//! The selected node of a tree: its reasons, and the histogram of a split. A leaf has no split of
//! its own, so it shows the one that made it.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};
use ratatui::text::{Line, Span};

use super::histogram::{HistogramChart, magnification_note};
use super::layout::wrap_text;
use super::page::Page;
use super::projection::legend_entries;
use crate::model::{NodeId, Split};
use crate::text::{counted, percent, thousands};
use crate::tui::theme::FAINT;
use crate::view::tree::TreeLine;

/// The width of the headings to the left of the reasons.
const HEADING_WIDTH: u16 = 8;

/// The split that is shown for a node, with the node that it divides.
fn shown_split<'a>(line: &TreeLine<'a>) -> Option<(NodeId, &'a Split)> {
    match &line.node.split {
        Some(split) => Some((line.id.clone(), split)),
        None => line.id.parent().zip(line.made_by),
    }
}

/// Draws the node's size, rule and match, and the evidence for the split that is shown.
pub fn draw_reasons(page: &mut Page<'_>, area: Rect, lines: &[TreeLine<'_>]) {
    let Some(line) = lines.get(page.state.selected_line(lines)) else {
        page.border(area, "Node", "", false);
        return;
    };
    let title = format!(
        "{}: {} ({})",
        line.title(),
        counted(line.size, "row"),
        percent(line.size, lines[0].size)
    );
    let inner = page.border(area, &title, &format!("node {}", line.id), false);
    let inner = inner.inner(Margin::new(1, 0));
    let evidence = match shown_split(line) {
        Some((_, split)) => split.evidence_in_words(),
        None if !page.state.is_over() => "none so far".into(),
        None => "none: + splits it whatever the evidence, and ) asks for less of it".into(),
    };
    let reasons = [
        ("rule", line.rule_in_words()),
        ("matches", line.match_in_words()),
        ("split", Some(evidence)),
    ];
    let mut shown = Vec::new();
    for (heading, words) in reasons {
        let Some(words) = words else { continue };
        let parts = wrap_text(&words.replace('`', ""), inner.width.saturating_sub(HEADING_WIDTH));
        for (number, part) in parts.into_iter().enumerate() {
            let heading = if number == 0 { heading } else { "" };
            let heading = Span::styled(format!("{heading:0$}", usize::from(HEADING_WIDTH)), FAINT);
            shown.push(Line::from(vec![heading, Span::raw(part)]));
        }
    }
    page.lines(inner, shown);
}

/// Draws the scores of the rows that the split divides, with its bound.
pub fn draw_histogram(page: &mut Page<'_>, area: Rect, lines: &[TreeLine<'_>]) {
    let state = page.state;
    let Some((id, split)) = lines.get(state.selected_line(lines)).and_then(shown_split) else {
        let inner = page.border(area, "Split", "", false);
        return page.remark(
            inner,
            if state.is_over() { "There is no split." } else { "No split so far." },
        );
    };
    let line_of = |id: &NodeId| lines.iter().find(|line| line.id == id);
    let [below, above] = id.children().map(|child| {
        line_of(&child).map(|line| format!("{} ({})", line.title(), thousands(line.size)))
    });
    let title = format!("Split of {id}: strength {}", split.evidence_in_short());
    let caption = format!("{} ┊ {}", below.unwrap_or_default(), above.unwrap_or_default());
    let inner = page.border(area, &title, &caption, false);
    let scores = state.method().and_then(|method| method.split_histograms.get(&id));
    let (Some(scores), Some(snapshot)) = (scores, &state.snapshot) else {
        return page.explain_absence(inner);
    };

    let legend = page.legend(legend_entries(scores, &snapshot.label_groups).into_iter(), inner);
    let [top, middle, axis] =
        Layout::vertical([Length(legend.len() as u16), Fill(1), Length(1)]).areas(inner);
    page.lines(top, legend);
    let area = middle.inner(Margin::new(1, 0));
    let chart = HistogramChart { bounds: split.bounds(), scores, area };
    let magnification = chart.draw(page);
    chart.draw_axis(page, axis.inner(Margin::new(1, 0)));
    let remark = if state.log_scale {
        Some("log scale".into())
    } else {
        magnification.map(magnification_note)
    };
    if let Some(remark) = remark {
        page.line(area, 0, Line::styled(remark, FAINT).right_aligned());
    }
}
