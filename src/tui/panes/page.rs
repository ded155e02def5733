//! What a pane draws with.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Paragraph, Widget, Wrap};
use unicode_width::UnicodeWidthStr;

use crate::text::cut;
use crate::tui::state::State;
use crate::tui::theme::{ACCENT, BOLD, FAINT, Theme};

const SMALLEST: (u16, u16) = (60, 18);

pub struct Page<'a, S = State> {
    pub state: &'a S,
    pub theme: Theme,
    pub buffer: &'a mut Buffer,
}

impl<S> Page<'_, S> {
    /// Has `draw` fill the window, unless that is too small.
    pub fn fill(
        state: &S,
        theme: Theme,
        buffer: &mut Buffer,
        draw: impl FnOnce(&mut Page<'_, S>, Rect),
    ) {
        let (area, (width, height)) = (buffer.area, SMALLEST);
        let mut page = Page { state, theme, buffer };
        if area.width < width || area.height < height {
            page.remark(
                area,
                &format!("The window is too small: it needs {width} × {height}. q quits."),
            );
        } else {
            draw(&mut page, area);
        }
        theme.restrict(buffer);
    }

    /// Draws a pane's border, and returns the room inside.
    pub fn border(&mut self, area: Rect, title: &str, caption: &str, has_keys: bool) -> Rect {
        let spaced = |text: &str| {
            if text.is_empty() {
                String::new()
            } else {
                format!(" {} ", cut(text, area.width.saturating_sub(4)))
            }
        };
        let own = Style::reset();
        let block = Block::bordered()
            .border_type(BorderType::Rounded)
            .border_style(if has_keys { ACCENT } else { FAINT })
            .title(Span::styled(
                spaced(title),
                own.patch(if has_keys { BOLD.patch(ACCENT) } else { BOLD }),
            ))
            .title_bottom(Span::styled(spaced(caption), own));
        let inner = block.inner(area);
        block.render(area, self.buffer);
        inner
    }

    /// Writes in line `row` of `area`, if it has one.
    pub fn line<'t>(&mut self, area: Rect, row: u16, line: impl Into<Line<'t>>) {
        if row < area.height {
            line.into().render(Rect { y: area.y + row, height: 1, ..area }, self.buffer);
        }
    }

    pub fn glyph(&mut self, x: u16, y: u16, glyph: &str, style: Style) {
        if let Some(cell) = self.buffer.cell_mut((x, y)) {
            cell.reset();
            cell.set_symbol(glyph).set_style(style);
        }
    }

    /// A dotted line down column `x`, behind what is drawn already.
    pub fn rule(&mut self, area: Rect, x: u16, style: Style) {
        for y in area.top()..area.bottom() {
            if self.buffer.cell((x, y)).is_some_and(|cell| cell.symbol() == " ") {
                self.glyph(x, y, "┊", style);
            }
        }
    }

    /// A few words in the middle of `area`.
    pub fn remark(&mut self, area: Rect, text: &str) {
        let above = area.height.saturating_sub(1 + text.width() as u16 / area.width.max(1)) / 2;
        let area = Rect { y: area.y + above, height: area.height - above, ..area };
        Paragraph::new(text).centered().wrap(Wrap { trim: true }).render(area, self.buffer);
    }

    /// Keys with their words. Where they do not fit, the `spare` ones go first; the last two stay.
    pub fn hints(&mut self, area: Rect, mut hints: Vec<(&str, &str)>, spare: &[&str]) {
        while hints.iter().map(|(key, hint)| key.len() + hint.len() + 3).sum::<usize>()
            > area.width.into()
        {
            let spare =
                spare.iter().find_map(|spare| hints.iter().position(|(_, hint)| hint == spare));
            hints.remove(spare.unwrap_or(hints.len().saturating_sub(3)));
        }
        let spans = hints.into_iter().flat_map(|(key, hint)| {
            [Span::styled(format!(" {key}"), BOLD.patch(ACCENT)), Span::raw(format!(" {hint} "))]
        });
        self.line(area, 0, Line::from_iter(spans));
    }
}
