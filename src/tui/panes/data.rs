//! What was read, used and left out, and each column's role.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};
use ratatui::style::Style;
use ratatui::text::Span;

use super::layout::first_visible;
use super::layout::scroll_hint;
use super::layout::wrap_text;
use super::page::Page;
use crate::pipeline::ColumnRole;
use crate::text::cut;
use crate::text::{counted, padded, printable};
use crate::tui::theme::{FAINT, MARK, SELECTED};

pub fn draw(page: &mut Page<'_>, body: Rect) {
    let state = page.state;
    let Some(snapshot) = &state.snapshot else { return };
    let result = &snapshot.result;
    let [left, right] =
        Layout::horizontal([Length((body.width * 2 / 5).min(50)), Fill(1)]).areas(body);

    let (len, room) = (state.column_count(), left.height - 2);
    let first = first_visible(state.cursor, len, room);
    let inner = page.border(left, "Columns", scroll_hint(first, len, room), true);
    let name_width = inner.width.saturating_sub(15);
    for (row, (place, (name, role))) in (0..room).zip((first..).zip(state.columns_from(first))) {
        let (cursor, style) =
            if place == state.cursor { ('>', SELECTED) } else { (' ', Style::new()) };
        let name =
            format!("{cursor} {}", padded(&cut(&printable(name), name_width), name_width.into()));
        let role = Span::styled(
            format!(" {role}"),
            if role == ColumnRole::Searched { FAINT } else { MARK },
        );
        page.line(inner, row, vec![Span::styled(name, style), role]);
    }

    let searched = format!(
        "searching {} of {}",
        counted(result.rows, "row"),
        counted(result.columns().len(), "column")
    );
    let data = &snapshot.settings.data;
    let model = data.path.is_empty().then(|| {
        format!(
            "drawn from the model `{}` with p = {}; o opens a file of your own",
            data.synthetic.model.name(),
            data.synthetic.p
        )
    });
    let facts = result
        .account()
        .into_iter()
        .chain(model)
        .chain([searched])
        .map(|fact| (fact, Style::new()));
    let warnings = result.further_warnings().map(|warning| (printable(warning), MARK));
    let mut lines = Vec::new();
    for (text, style) in facts.chain(warnings) {
        let parts = wrap_text(&text, right.width.saturating_sub(6)).into_iter().enumerate();
        lines.extend(parts.map(|(n, part)| {
            Span::styled(format!("{} {part}", if n == 0 { '•' } else { ' ' }), style)
        }));
    }
    let caption = if lines.len() + 2 > right.height.into() { "w shows the warnings" } else { "" };
    let inner = page.border(right, "Data", caption, false).inner(Margin::new(1, 0));
    (0..inner.height).zip(lines).for_each(|(row, line)| page.line(inner, row, line));
}
