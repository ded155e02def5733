//! The selected method's findings, best first.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use super::layout::first_visible;
use super::layout::scroll_hint;
use super::page::Page;
use super::projection::majority;
use crate::model::Finding;
use crate::text::cut;
use crate::text::{cut_between_words, printable, short, thousands};
use crate::tui::state::State;
use crate::tui::theme::{BOLD, FAINT};
use crate::view::snapshot::{MethodView, Snapshot};

struct Column {
    title: &'static str,
    width: usize,
    /// When room is short, the lowest go first.
    need: u8,
    cell: fn(&Finding) -> Option<String>,
}

#[rustfmt::skip]
const COLUMNS: [Column; 7] = [
    Column { title: "verdict", width: 9, need: 7, cell: |finding| finding.verdict().map(|verdict| verdict.to_string()) },
    Column { title: "p", width: 7, need: 3, cell: Finding::p_in_short },
    Column { title: "index", width: 7, need: 2, cell: |finding| Some(short(finding.index.value)) },
    Column { title: "overlap", width: 8, need: 5, cell: |finding| Some(format!("{:.3}", finding.metrics.overlap?)) },
    Column { title: "gain", width: 5, need: 4, cell: |finding| Some(format!("{:.2}", finding.metrics.gain?)) },
    Column { title: "rows", width: 7, need: 6, cell: |finding| (!finding.is_noise()).then(|| thousands(finding.size)) },
    Column { title: "stable", width: 7, need: 1, cell: |finding| Some(format!("{:.2}", finding.stability?)) },
];

pub fn draw(page: &mut Page<'_>, area: Rect) {
    let state = page.state;
    let title = title(state);
    let Some((method, selected, snapshot)) = listed(page, area) else { return };
    let room = area.height.saturating_sub(3);
    let first = first_visible(selected, method.found.len(), room);
    let inner = page.border(area, &title, "left and right choose", false);

    let mut columns: Vec<_> = COLUMNS
        .iter()
        .filter(|column| method.found.iter().any(|found| (column.cell)(&found.finding).is_some()))
        .collect();
    let has_labels = !snapshot.label_groups.is_empty();
    for need in 1..=4 {
        let for_words = if need <= 2 || (need == 3 && !has_labels) { 16 } else { 0 };
        let width = 5 + for_words + columns.iter().map(|column| column.width).sum::<usize>();
        columns.retain(|column| column.need != need || width <= inner.width.into());
    }
    let text = |place: &str, cell: &dyn Fn(&Column) -> String, mostly: &str| {
        let cells = columns.iter().map(|column| format!("{:>1$}", cell(column), column.width));
        let text = format!("{place:>3}{}  ", cells.collect::<String>());
        let left = inner.width.saturating_sub(text.width() as u16 + 1);
        if left >= 6 { text + &cut(mostly, left) } else { text }
    };
    let titles =
        text("#", &|column| column.title.into(), if has_labels { "mostly" } else { "columns" });
    page.line(inner, 0, Span::styled(format!(" {titles}"), FAINT));
    for (row, (place, found)) in
        (1..).zip(method.found.iter().enumerate().skip(first).take(room.into()))
    {
        let mostly = match has_labels {
            true => {
                found.picture.as_ref().and_then(|picture| majority(picture, &snapshot.label_groups))
            }
            false => leading_columns(&found.finding),
        };
        let cell = |column: &Column| (column.cell)(&found.finding).unwrap_or_default();
        let text = text(&(place + 1).to_string(), &cell, &mostly.unwrap_or_default());
        let (cursor, style) = marked(&found.finding, place == selected);
        page.line(inner, row, Span::styled(format!("{cursor}{text}"), style));
    }
}

pub fn in_sentences(page: &mut Page<'_>, area: Rect) {
    let Some((method, selected, snapshot)) = listed(page, area) else { return };
    let room = area.height - 2;
    let first = first_visible(selected, method.found.len(), room);
    let inner =
        page.border(area, &title(page.state), scroll_hint(first, method.found.len(), room), false);
    for (row, (place, found)) in (0..room).zip(method.found.iter().enumerate().skip(first)) {
        let (cursor, style) = marked(&found.finding, place == selected);
        let text =
            format!("{cursor}#{} {}", place + 1, found.finding.sentence(snapshot.result.rows));
        page.line(inner, row, Span::styled(cut_between_words(&text, inner.width), style));
    }
}

/// The method, with the place of its selected finding. If it has none, the pane says why.
fn listed<'a>(page: &mut Page<'a>, area: Rect) -> Option<(&'a MethodView, usize, &'a Snapshot)> {
    let state = page.state;
    if state.finding().is_none() {
        let inner = page.border(area, &title(state), "", false);
        page.explain_absence(inner);
    }
    Some((state.method()?, state.finding()?.0, state.snapshot.as_deref()?))
}

fn title(state: &State) -> String {
    let digs = state.snapshot.iter().flat_map(|snapshot| &snapshot.settings.data.dig);
    let digs: String = digs.map(|dig| format!(", {}", dig.words())).collect();
    format!("Findings: {}{digs}", state.focus.method)
}

fn marked(finding: &Finding, is_selected: bool) -> (char, Style) {
    match is_selected {
        true => ('>', BOLD),
        false => (' ', if finding.is_noise() { FAINT } else { Style::new() }),
    }
}

fn leading_columns(finding: &Finding) -> Option<String> {
    let columns = finding.explanation.as_ref()?.columns.iter().take(3);
    Some(columns.map(|column| printable(&column.name)).collect::<Vec<_>>().join(", "))
}
