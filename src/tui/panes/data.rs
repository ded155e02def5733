//! The data page: each column's role, and what was read, used and left out.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::layout::{first_visible, scroll_hint, wrap_text};
use super::page::Page;
use crate::pipeline::ColumnRole;
use crate::text::{counted, cut, padded, printable};
use crate::tui::theme::{FAINT, MARK, SELECTED};
use crate::view::snapshot::Snapshot;

/// Draws the columns on the left, and the facts about the data on the right.
pub fn draw(page: &mut Page<'_>, body: Rect) {
    let Some(snapshot) = &page.state.snapshot else { return };
    let list_width = (body.width * 2 / 5).min(50);
    let [left, right] = Layout::horizontal([Length(list_width), Fill(1)]).areas(body);
    draw_columns(page, left);
    draw_facts(page, right, snapshot);
}

fn draw_columns(page: &mut Page<'_>, area: Rect) {
    let state = page.state;
    let count = state.column_count();
    let height = area.height - 2;
    let first = first_visible(state.cursor, count, height);
    let inner = page.border(area, "Columns", scroll_hint(first, count, height), true);

    // The cursor and the role take the rest of the width.
    let name_width = inner.width.saturating_sub(15);
    for (row, (name, role)) in (0..height).zip(state.columns_from(first)) {
        let is_selected = first + usize::from(row) == state.cursor;
        let (cursor, name_style) = if is_selected { ('>', SELECTED) } else { (' ', Style::new()) };
        let name = padded(&cut(&printable(name), name_width), name_width.into());
        let role_style = if role == ColumnRole::Searched { FAINT } else { MARK };
        let line = vec![
            Span::styled(format!("{cursor} {name}"), name_style),
            Span::styled(format!(" {role}"), role_style),
        ];
        page.line(inner, row, line);
    }
}

/// Draws a bulleted list of what was read and searched, followed by the warnings.
fn draw_facts(page: &mut Page<'_>, area: Rect, snapshot: &Snapshot) {
    let result = &snapshot.result;
    let data = &snapshot.settings.data;
    let mut facts = result.account();
    if data.path.is_empty() {
        facts.push(format!(
            "drawn from the model `{}` with p = {}; o opens a file of your own",
            data.synthetic.model.name(),
            data.synthetic.p
        ));
    }
    facts.push(format!(
        "searching {} of {}",
        counted(result.rows, "row"),
        counted(result.columns().len(), "column")
    ));

    let mut lines = Vec::new();
    let mut add_item = |text: &str, style: Style| {
        for (index, part) in wrap_text(text, area.width.saturating_sub(6)).iter().enumerate() {
            let bullet = if index == 0 { '•' } else { ' ' };
            lines.push(Line::from(Span::styled(format!("{bullet} {part}"), style)));
        }
    };
    for fact in &facts {
        add_item(fact, Style::new());
    }
    for warning in result.further_warnings() {
        add_item(&printable(warning), MARK);
    }

    let overflows = lines.len() + 2 > area.height.into();
    let caption = if overflows { "w shows the warnings" } else { "" };
    let inner = page.border(area, "Data", caption, false).inner(Margin::new(1, 0));
    page.lines(inner, lines);
}
