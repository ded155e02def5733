//! The surface that a pane draws on, with the operations that all panes share.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Paragraph, Widget, Wrap};
use unicode_width::UnicodeWidthStr;

use crate::text::cut;
use crate::tui::state::State;
use crate::tui::theme::{ACCENT, BOLD, FAINT, Theme};

/// The smallest window in which the panes are drawn.
const MIN_WIDTH: u16 = 60;
const MIN_HEIGHT: u16 = 18;

/// A frame that is being drawn, with the state that it shows. `S` is the state of a search's
/// dashboard or of a sweep's.
pub struct Page<'a, S = State> {
    pub state: &'a S,
    pub theme: Theme,
    pub buffer: &'a mut Buffer,
}

impl<S> Page<'_, S> {
    /// Draws a whole frame with `draw`, or says that the window is too small.
    pub fn fill(
        state: &S,
        theme: Theme,
        buffer: &mut Buffer,
        draw: impl FnOnce(&mut Page<'_, S>, Rect),
    ) {
        let area = buffer.area;
        let mut page = Page { state, theme, buffer };
        if area.width < MIN_WIDTH || area.height < MIN_HEIGHT {
            let message =
                format!("The window is too small: it needs {MIN_WIDTH} × {MIN_HEIGHT}. q quits.");
            page.remark(area, &message);
        } else {
            draw(&mut page, area);
        }
        theme.restrict(buffer);
    }

    /// Draws a pane's border, with the title above and the caption below, and returns the area
    /// inside. The pane that receives the keys is highlighted.
    pub fn border(&mut self, area: Rect, title: &str, caption: &str, has_focus: bool) -> Rect {
        let with_spaces = |text: &str| {
            if text.is_empty() {
                String::new()
            } else {
                format!(" {} ", cut(text, area.width.saturating_sub(4)))
            }
        };
        // Without a reset, the title and the caption would inherit the border's style.
        let plain = Style::reset();
        let title_style = plain.patch(if has_focus { BOLD.patch(ACCENT) } else { BOLD });
        let block = Block::bordered()
            .border_type(BorderType::Rounded)
            .border_style(if has_focus { ACCENT } else { FAINT })
            .title(Span::styled(with_spaces(title), title_style))
            .title_bottom(Span::styled(with_spaces(caption), plain));
        let inner = block.inner(area);
        block.render(area, self.buffer);
        inner
    }

    /// Writes in line `row` of `area`. A line below the area is dropped.
    pub fn line<'t>(&mut self, area: Rect, row: u16, line: impl Into<Line<'t>>) {
        if row < area.height {
            line.into().render(Rect { y: area.y + row, height: 1, ..area }, self.buffer);
        }
    }

    /// Writes as many of the lines as fit, from the top of `area` down.
    pub fn lines(&mut self, area: Rect, lines: Vec<Line<'_>>) {
        for (row, line) in (0..area.height).zip(lines) {
            self.line(area, row, line);
        }
    }

    /// Replaces one cell. A position off the screen is ignored.
    pub fn set_cell(&mut self, position: impl Into<Position>, glyph: &str, style: Style) {
        if let Some(cell) = self.buffer.cell_mut(position) {
            cell.reset();
            cell.set_symbol(glyph).set_style(style);
        }
    }

    /// Draws a dotted line down column `x` of the screen, in the cells that are still blank.
    pub fn vertical_rule(&mut self, area: Rect, x: u16, style: Style) {
        for y in area.top()..area.bottom() {
            if self.buffer.cell((x, y)).is_some_and(|cell| cell.symbol() == " ") {
                self.set_cell((x, y), "┊", style);
            }
        }
    }

    /// Writes a short message in the middle of `area`.
    pub fn remark(&mut self, area: Rect, text: &str) {
        let text_height = 1 + text.width() as u16 / area.width.max(1);
        let top_margin = area.height.saturating_sub(text_height) / 2;
        let area = Rect { y: area.y + top_margin, height: area.height - top_margin, ..area };
        Paragraph::new(text).centered().wrap(Wrap { trim: true }).render(area, self.buffer);
    }

    /// Writes a line of keys, each with what it does. If they do not fit, those described by
    /// `optional` are dropped first, in that order. The last two keys are dropped last.
    pub fn hints(&mut self, area: Rect, mut hints: Vec<(&str, &str)>, optional: &[&str]) {
        let width_of = |hints: &[(&str, &str)]| -> usize {
            hints.iter().map(|(key, action)| key.len() + action.len() + 3).sum()
        };
        while width_of(&hints) > area.width.into() {
            let first_optional = optional
                .iter()
                .find_map(|optional| hints.iter().position(|(_, action)| action == optional));
            hints.remove(first_optional.unwrap_or(hints.len().saturating_sub(3)));
        }
        let mut line = Line::default();
        for (key, action) in hints {
            line.push_span(Span::styled(format!(" {key}"), BOLD.patch(ACCENT)));
            line.push_span(format!(" {action} "));
        }
        self.line(area, 0, line);
    }
}
