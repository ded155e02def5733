//! The selected finding's members, most extreme first. The other rows follow them, dimmed.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use super::layout::first_visible;
use super::page::Page;
use crate::text::{aligned, counted, thousands};
use crate::tui::theme::{FAINT, MARK, SELECTED};
use crate::view::inspect::{Answer, Members};

/// The widths that long cells are cut to, one after the other, until the table fits.
const CELL_WIDTHS: [usize; 3] = [40, 24, 14];

/// Draws the rows around the cursor. The pane stays empty until the worker has sent them.
pub fn draw(page: &mut Page<'_>, area: Rect) {
    let state = page.state;
    let (Some(Answer::Members(members)), Some((_, found)), Some(snapshot)) =
        (state.answer.as_deref(), state.finding(), &state.snapshot)
    else {
        page.border(area, "Who", "", true);
        return;
    };
    let size = found.finding.size;
    let cursor = state.cursor.min(snapshot.result.rows.saturating_sub(1));
    let caption = if cursor < size {
        format!("member {} of {}", thousands(cursor + 1), thousands(size))
    } else {
        format!("- marks a row that is no member; place {}", thousands(cursor + 1))
    };
    let inner = page.border(area, &format!("Who: {}", counted(size, "member")), &caption, true);

    // The cursor and the mark take two cells before each line.
    let Some(lines) = fit_table(members, usize::from(inner.width.saturating_sub(2))) else {
        return;
    };
    page.line(inner, 0, Span::styled(format!("  {}", lines[0]), FAINT));

    // Ranks count all rows, from the most extreme. `members` holds those from `members.first` on.
    let height = inner.height.saturating_sub(1);
    let first_rank = first_visible(cursor, snapshot.result.rows, height).max(members.first);
    for (row, rank) in (1..=height).zip(first_rank..) {
        let index = rank - members.first;
        let Some(member) = members.rows.get(index) else { break };
        let (pointer, style) = if rank == cursor {
            (">", SELECTED)
        } else if member.is_member {
            (" ", Style::new())
        } else {
            (" ", FAINT)
        };
        let mark = if state.marked.contains(&member.file_row) {
            Span::styled("*", MARK)
        } else if member.is_member {
            Span::raw(" ")
        } else {
            Span::styled("-", FAINT)
        };
        let text = Span::styled(&lines[index + 1], style);
        page.line(inner, row, vec![Span::raw(pointer), mark, text]);
    }
}

/// The header and the rows as aligned lines of at most `width` cells. Long cells are cut first,
/// and then whole columns are left out, from the right.
fn fit_table(members: &Members, width: usize) -> Option<Vec<String>> {
    let lay_out = |columns: usize, cell_width: usize| {
        let mut table = vec![&members.header[..columns]];
        table.extend(members.rows.iter().map(|row| &row.cells[..columns]));
        let lines = aligned(&table, cell_width);
        (lines[0].width() <= width).then_some(lines)
    };
    let all_columns = members.header.len();
    for cell_width in CELL_WIDTHS {
        if let Some(lines) = lay_out(all_columns, cell_width) {
            return Some(lines);
        }
    }
    let [.., narrowest] = CELL_WIDTHS;
    (1..all_columns).rev().find_map(|columns| lay_out(columns, narrowest))
}
