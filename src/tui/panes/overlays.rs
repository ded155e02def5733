//! The windows that open over the panes: the help, a message, and the picker of files and presets.

use ratatui::layout::Constraint::Length;
use ratatui::layout::{Margin, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Clear, Paragraph, Widget, Wrap};
use unicode_width::UnicodeWidthStr;

use super::layout::{first_visible, scroll_hint};
use super::page::Page;
use crate::text::{cut, padded, printable};
use crate::tui::keymap::in_force;
use crate::tui::overlay::Overlay;
use crate::tui::picker::Picker;
use crate::tui::theme::{ACCENT, BOLD, FAINT, SELECTED};
use crate::view::GLOSSARY;

const WINDOW_WIDTH: u16 = 80;

/// Draws the overlay that is open, if any. A prompt is drawn in the status line instead.
pub fn draw(page: &mut Page<'_>, body: Rect) {
    match &page.state.overlay {
        Some(Overlay::Help) => draw_help(page, body),
        Some(Overlay::Message { title, lines }) => draw_message(page, body, title, lines),
        Some(Overlay::Picker(picker)) => draw_picker(page, body, picker),
        Some(Overlay::Prompt(..)) | None => {}
    }
}

/// Draws an empty window for up to `height` lines in the middle of `body`, and returns its inside.
fn open_window(page: &mut Page<'_>, body: Rect, height: usize, title: &str, caption: &str) -> Rect {
    let area = body.centered(Length(WINDOW_WIDTH), Length(height.min(1000) as u16 + 2));
    Clear.render(area, page.buffer);
    page.border(area, title, caption, true).inner(Margin::new(1, 0))
}

/// Draws the current view's keys in two columns, and below them what the tables' headings mean.
fn draw_help(page: &mut Page<'_>, body: Rect) {
    let bindings: Vec<_> = in_force(page.state.view).collect();
    let key_lines = bindings.len().div_ceil(2);
    let height = key_lines + GLOSSARY.len();
    let overflows = height + 2 > body.height.into();
    let caption =
        if overflows { "esc closes; `pursuit run --help` has every heading" } else { "esc closes" };
    let inner = open_window(page, body, height, "Keys, and headings", caption);

    let mut column_area = Rect { width: inner.width / 2, ..inner };
    for column in bindings.chunks(key_lines) {
        let key_width = column.iter().map(|binding| binding.shown.len()).max().unwrap_or(0) + 1;
        for (row, binding) in (0..).zip(column) {
            let key = Span::styled(padded(binding.shown, key_width), BOLD.patch(ACCENT));
            let help = cut(binding.help, column_area.width.saturating_sub(key_width as u16 + 1));
            page.line(column_area, row, vec![key, Span::raw(help)]);
        }
        column_area.x += column_area.width;
    }
    for (row, (heading, meaning)) in (key_lines as u16..).zip(GLOSSARY) {
        let heading = Span::styled(padded(heading, 11), BOLD);
        page.line(inner, row, vec![heading, Span::styled(meaning, FAINT)]);
    }
}

/// Draws the paragraphs with an empty line after each.
fn draw_message(page: &mut Page<'_>, body: Rect, title: &str, paragraphs: &[String]) {
    // The height is estimated for a narrower window, because wrapping at words wastes some of
    // each line.
    let usable_width = usize::from(body.width.min(WINDOW_WIDTH)) - 14;
    let height = paragraphs.iter().map(|text| text.width().div_ceil(usable_width) + 1).sum();
    let inner = open_window(page, body, height, title, "esc closes");
    let mut lines = Vec::new();
    for text in paragraphs {
        lines.push(Line::raw(printable(text)));
        lines.push(Line::default());
    }
    Paragraph::new(lines).wrap(Wrap { trim: true }).render(inner, page.buffer);
}

/// Draws what has been typed, and below it the choices that match.
fn draw_picker(page: &mut Page<'_>, body: Rect, picker: &Picker) {
    const INPUT_LINES: u16 = 2;
    const MIN_LIST_LINES: usize = 6;
    let choices = picker.matches();
    let list_height = body.height.saturating_sub(2 + INPUT_LINES);
    let first = first_visible(picker.selected, choices.len(), list_height);
    let height = choices.len().max(MIN_LIST_LINES) + usize::from(INPUT_LINES);
    let caption = scroll_hint(first, choices.len(), list_height);
    let inner = open_window(page, body, height, "Open", caption);

    let hint =
        if picker.typed.is_empty() { " type to narrow the list, or type a path" } else { "" };
    let typed = Span::styled(printable(&picker.typed), BOLD);
    let text_cursor = Span::styled(" ", SELECTED);
    page.line(inner, 0, vec![typed, text_cursor, Span::styled(hint, FAINT)]);

    let longest_name = choices.iter().map(|choice| choice.name.width()).max().unwrap_or(0);
    let name_width = longest_name.min(usize::from(inner.width) / 2);
    let visible = choices.iter().enumerate().skip(first);
    for (row, (index, choice)) in (INPUT_LINES..inner.height).zip(visible) {
        let (cursor, style) =
            if index == picker.selected { ('>', SELECTED) } else { (' ', Style::new()) };
        let name = padded(&cut(&choice.name, name_width as u16), name_width);
        let about = cut(&choice.about, inner.width.saturating_sub(name_width as u16 + 4));
        let line =
            vec![Span::styled(format!("{cursor} {name}"), style), Span::raw(format!("  {about}"))];
        page.line(inner, row, line);
    }
}
