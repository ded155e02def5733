//! The page of one whole row: a line for each number, and as many as its text needs.

use std::sync::atomic::Ordering::Relaxed;

use ratatui::layout::{Margin, Rect};
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::layout::{scroll_hint, wrap_text};
use super::page::Page;
use crate::text::{padded, thousands};
use crate::tui::state::State;
use crate::tui::theme::{ACCENT, FAINT, MARK};
use crate::view::inspect::{Answer, RowChoice};
use crate::view::row::{RowCell, USUAL_PERCENT, WholeRow};

/// The room for "high" or "low", with the spaces around it.
const DEPARTURE_WIDTH: usize = 8;

pub fn draw(page: &mut Page<'_>, area: Rect) {
    let state = page.state;
    let row = match state.answer.as_deref() {
        Some(Answer::Row(row)) => row,
        Some(Answer::RowLeftOut(row)) => {
            let inner = page.border(area, &format!("Row {}", row.number()), "", true);
            return page.remark(inner, "This row was not searched; d says which were left out.");
        }
        _ => {
            let inner = page.border(area, "Row", "", true);
            if state.finding().is_none() {
                page.explain_absence(inner);
            }
            return;
        }
    };
    // The border and its margins take four cells across. The border and the headings take three lines.
    let (headings, lines) = table(&row.cells, area.width - 4);
    let height = area.height - 3;
    let furthest = lines.len().saturating_sub(height.into());
    state.row.furthest_first_line.store(furthest, Relaxed);
    let first = state.row.first_line.min(furthest);

    let caption = scroll_hint(first, lines.len(), height);
    let inner = page.border(area, &title(state, row), caption, true).inner(Margin::new(1, 0));
    page.line(inner, 0, Span::styled(headings, FAINT));
    for (y, line) in (1..=height).zip(lines.into_iter().skip(first)) {
        page.line(inner, y, line);
    }
}

fn title(state: &State, row: &WholeRow) -> String {
    let numbers: Vec<_> = row.member_of.iter().map(|index| format!("#{}", index + 1)).collect();
    let findings = if numbers.is_empty() { "no finding".into() } else { numbers.join(", ") };
    let mut title = format!("Row {}: a member of {findings}", row.file_row.number());
    if let (RowChoice::Ranked(rank), Some((index, _))) = (state.row.choice, state.finding()) {
        title += &format!("; place {} by the score of #{}", thousands(rank + 1), index + 1);
    }
    title
}

/// The headings, and the lines of every cell. Long names are wrapped, as long text is.
fn table(cells: &[RowCell], width: u16) -> (String, Vec<Line<'static>>) {
    let longest_name =
        cells.iter().map(|cell| cell.column.width()).fold("column".len(), usize::max);
    let name_width = longest_name.min(usize::from(width / 3));
    let numbers = cells.iter().filter(|cell| cell.usual.is_some());
    let number_width = numbers.map(|cell| cell.text.width()).fold("value".len(), usize::max);
    let text_width = width - name_width as u16 - 2;

    let mut lines = Vec::new();
    for cell in cells {
        let names = wrap_text(&cell.column, name_width as u16);
        let texts = wrap_text(&cell.text, text_width);
        for index in 0..names.len().max(texts.len()) {
            let name = padded(names.get(index).map_or("", String::as_str), name_width + 2);
            let text = texts.get(index).map_or("", String::as_str);
            let mut spans = vec![Span::styled(name, ACCENT), Span::raw(padded(text, number_width))];
            if let Some(usual) = cell.usual.as_ref().filter(|_| index == 0) {
                let departure = format!("  {}", usual.departure.unwrap_or_default());
                spans.push(Span::styled(padded(&departure, DEPARTURE_WIDTH), MARK));
                spans.push(Span::styled(usual.in_words.clone(), FAINT));
            }
            lines.push(Line::from(spans));
        }
    }
    let column = padded("column", name_width + 2);
    let value = padded("value", number_width + DEPARTURE_WIDTH);
    (format!("{column}{value}{USUAL_PERCENT}% of rows have"), lines)
}
