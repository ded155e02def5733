//! The selected method's findings, best first.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use super::projection::majority;
use super::{Page, cut, scroll};
use crate::report::{Finding, metric};
use crate::text::{printable, short, thousands};
use crate::tui::theme::{BOLD, FAINT};

struct Column {
    title: &'static str,
    width: usize,
    /// When room is short, the lowest go first.
    need: u8,
    cell: fn(&Finding) -> Option<String>,
}

#[rustfmt::skip]
const COLUMNS: [Column; 7] = [
    Column { title: "verdict", width: 9, need: 7, cell: |finding| finding.verdict.as_deref().map(printable) },
    Column { title: "p", width: 7, need: 3, cell: Finding::p_in_short },
    Column { title: "index", width: 7, need: 2, cell: |finding| Some(short(finding.index.value)) },
    Column { title: "overlap", width: 8, need: 5, cell: |finding| Some(format!("{:.3}", finding.metric(metric::OVERLAP)?)) },
    Column { title: "gain", width: 5, need: 4, cell: |finding| Some(format!("{:.2}", finding.metric(metric::GAIN)?)) },
    Column { title: "rows", width: 7, need: 6, cell: |finding| (!finding.is_noise()).then(|| thousands(finding.size)) },
    Column { title: "stable", width: 7, need: 1, cell: |finding| Some(format!("{:.2}", finding.stability?)) },
];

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

    let mut columns: Vec<_> = COLUMNS
        .iter()
        .filter(|column| method.found.iter().any(|found| (column.cell)(&found.finding).is_some()))
        .collect();
    let has_labels = !snapshot.stacks.is_empty();
    for need in 1..=4 {
        let for_labels = if has_labels && need <= 2 { 16 } else { 0 };
        let width = 5 + for_labels + columns.iter().map(|column| column.width).sum::<usize>();
        columns.retain(|column| column.need != need || width <= inner.width.into());
    }
    let text = |place: &str, cell: &dyn Fn(&Column) -> String, mostly: &str| {
        let cells = columns.iter().map(|column| format!("{:>1$}", cell(column), column.width));
        let text = format!("{place:>3}{}  ", cells.collect::<String>());
        let left = inner.width.saturating_sub(text.width() as u16 + 1);
        if has_labels && left >= 6 { text + &cut(mostly, left) } else { text }
    };
    let titles = text("#", &|column| column.title.into(), "mostly");
    page.line(inner, 0, Span::styled(format!(" {titles}"), FAINT));
    for (row, (place, found)) in
        (1..).zip(method.found.iter().enumerate().skip(first).take(room.into()))
    {
        let mostly = found.picture.as_ref().and_then(|picture| majority(picture, &snapshot.stacks));
        let cell = |column: &Column| (column.cell)(&found.finding).unwrap_or_default();
        let text = text(&(place + 1).to_string(), &cell, &mostly.unwrap_or_default());
        let (cursor, style) = match place == selected {
            true => ('>', BOLD),
            false => (' ', if found.finding.is_noise() { FAINT } else { Style::new() }),
        };
        page.line(inner, row, Span::styled(format!("{cursor}{text}"), style));
    }
}
