//! The selected method's findings, best first.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Span;

use super::projection::majority;
use super::{Page, scroll};
use crate::report::metric;
use crate::text::{short, thousands};
use crate::tui::theme::{BOLD, FAINT};

pub fn draw(page: &mut Page<'_>, area: Rect) {
    let state = page.state;
    let title = format!("Findings: {}", state.focus.method);
    let (Some(method), Some((selected, _)), Some(snapshot)) =
        (state.method(), state.finding(), &state.snapshot)
    else {
        let inner = page.border(area, &title, "", false);
        return page.explain_absence(inner);
    };
    let room = area.height.saturating_sub(3);
    let first = scroll(selected, method.found.len(), room);
    let inner = page.border(area, &title, "left and right choose", false);

    let has_labels = !snapshot.stacks.is_empty();
    let text = |[place, index, overlap, gain, rows, mostly]: [&str; 6]| {
        let overlap = if snapshot.has_truth { format!("{overlap:>8}") } else { String::new() };
        let (gain, mostly) =
            if has_labels { (format!("{gain:>5}"), mostly) } else { (String::new(), "") };
        let mostly = super::cut(
            mostly,
            inner.width.saturating_sub((20 + overlap.len() + gain.len()) as u16),
        );
        format!(
            "{place:>3}{index:>7}{overlap}{gain}{rows:>7}  {}",
            if mostly.chars().count() < 6 { "" } else { &mostly }
        )
    };
    page.line(
        inner,
        0,
        Span::styled(
            format!(" {}", text(["#", "index", "overlap", "gain", "rows", "mostly"])),
            FAINT,
        ),
    );
    for (row, (place, found)) in
        (1..).zip(method.found.iter().enumerate().skip(first).take(room.into()))
    {
        let finding = &found.finding;
        let metric = |name, decimals| {
            finding.metric(name).map(|value| format!("{value:.decimals$}")).unwrap_or_default()
        };
        let mostly = found
            .picture
            .as_ref()
            .and_then(|picture| majority(picture, &snapshot.stacks))
            .unwrap_or_default();
        let cells = [
            (place + 1).to_string(),
            short(finding.index.value),
            metric(metric::OVERLAP, 3),
            metric(metric::GAIN, 2),
            thousands(finding.size),
            mostly,
        ];
        let (cursor, style) = if place == selected { ('>', BOLD) } else { (' ', Style::new()) };
        page.line(
            inner,
            row,
            Span::styled(format!("{cursor}{}", text(cells.each_ref().map(String::as_str))), style),
        );
    }
}
