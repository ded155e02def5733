//! The selected finding's rows, most extreme first. Those short of the bound follow, dimmed.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Span;

use super::{Page, cut, scroll};
use crate::job::inspect::Answer;
use crate::text::{aligned, counted, thousands};
use crate::tui::theme::{FAINT, MARK, SELECTED};

pub fn draw(page: &mut Page<'_>, area: Rect) {
    let state = page.state;
    let (Some(Answer::Members(members)), Some((_, found)), Some(snapshot)) =
        (state.answer.as_deref(), state.finding(), &state.snapshot)
    else {
        page.border(area, "Who", "", true);
        return;
    };
    let (size, cursor) =
        (found.finding.size, state.cursor.min(snapshot.report.rows.saturating_sub(1)));
    let place = match cursor < size {
        true => format!("member {} of {}", thousands(cursor + 1), thousands(size)),
        false => format!("no member; place {}", thousands(cursor + 1)),
    };
    let inner = page.border(area, &format!("Who: {}", counted(size, "member")), &place, true);
    let room = inner.height.saturating_sub(1);
    let first = scroll(cursor, snapshot.report.rows, room).max(members.first);
    let table: Vec<_> = [&members.header]
        .into_iter()
        .chain(members.rows.iter().map(|member| &member.cells))
        .collect();
    let lines = aligned(&table, 16);
    page.line(inner, 0, Span::styled(cut(&format!("  {}", lines[0]), inner.width), FAINT));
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
        let mark = if state.marked.contains(&member.origin) { "*" } else { " " };
        let text = Span::styled(cut(line, inner.width.saturating_sub(2)), style);
        page.line(
            inner,
            row,
            vec![
                Span::raw(if place == cursor { ">" } else { " " }),
                Span::styled(mark, MARK),
                text,
            ],
        );
    }
}
