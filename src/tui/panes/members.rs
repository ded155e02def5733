//! The selected finding's rows, most extreme first. Those short of the bound follow, dimmed.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use super::layout::first_visible;
use super::page::Page;
use crate::text::{aligned, counted, thousands};
use crate::tui::theme::{FAINT, MARK, SELECTED};
use crate::view::inspect::Answer;

pub fn draw(page: &mut Page<'_>, area: Rect) {
    let state = page.state;
    let (Some(Answer::Members(members)), Some((_, found)), Some(snapshot)) =
        (state.answer.as_deref(), state.finding(), &state.snapshot)
    else {
        page.border(area, "Who", "", true);
        return;
    };
    let (size, cursor) =
        (found.finding.size, state.cursor.min(snapshot.result.rows.saturating_sub(1)));
    let place = match cursor < size {
        true => format!("member {} of {}", thousands(cursor + 1), thousands(size)),
        false => format!("- marks a row that is no member; place {}", thousands(cursor + 1)),
    };
    let inner = page.border(area, &format!("Who: {}", counted(size, "member")), &place, true);
    let room = inner.height.saturating_sub(1);
    let first = first_visible(cursor, snapshot.result.rows, room).max(members.first);
    let laid_out = |columns: usize, widest| {
        let table = [&members.header].into_iter().chain(members.rows.iter().map(|row| &row.cells));
        aligned(&table.map(|cells| &cells[..columns]).collect::<Vec<_>>(), widest)
    };
    // Long names are cut before a column is left out, and no column is cut by the border.
    let all = members.header.len();
    let layouts =
        [(all, 40), (all, 24)].into_iter().chain((1..=all).rev().map(|columns| (columns, 14)));
    let mut tables = layouts.map(|(columns, widest)| laid_out(columns, widest));
    let Some(lines) = tables.find(|lines| lines[0].width() + 2 <= inner.width.into()) else {
        return;
    };
    page.line(inner, 0, Span::styled(format!("  {}", lines[0]), FAINT));
    let rows =
        (members.first..).zip(members.rows.iter().zip(&lines[1..])).skip(first - members.first);
    for (row, (place, (member, line))) in (1..=room).zip(rows) {
        let style = if place == cursor {
            SELECTED
        } else if member.is_member {
            Style::new()
        } else {
            FAINT
        };
        let mark = match (state.marked.contains(&member.file_row), member.is_member) {
            (true, _) => Span::styled("*", MARK),
            (_, false) => Span::styled("-", FAINT),
            _ => Span::raw(" "),
        };
        let text = Span::styled(line, style);
        page.line(inner, row, vec![Span::raw(if place == cursor { ">" } else { " " }), mark, text]);
    }
}
