//! What opens over the panes: the help, a message, the picker.

use ratatui::layout::Constraint::Length;
use ratatui::layout::{Margin, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Clear, Paragraph, Widget, Wrap};
use unicode_width::UnicodeWidthStr;

use super::layout::first_visible;
use super::layout::scroll_hint;
use super::page::Page;
use crate::text::cut;
use crate::text::{padded, printable};
use crate::tui::keymap::in_force;
use crate::tui::picker::Picker;
use crate::tui::state::Overlay;
use crate::tui::theme::{ACCENT, BOLD, FAINT, SELECTED};
use crate::view::GLOSSARY;

const WIDTH: u16 = 80;

pub fn draw(page: &mut Page<'_>, body: Rect) {
    match &page.state.overlay {
        Some(Overlay::Help) => help(page, body),
        Some(Overlay::Message { title, lines }) => message(page, body, title, lines),
        Some(Overlay::Picker(list)) => picker(page, body, list),
        Some(Overlay::Prompt(..)) | None => {}
    }
}

/// An empty box of up to `height` lines in the middle of `body`.
fn window(page: &mut Page<'_>, body: Rect, height: usize, title: &str, caption: &str) -> Rect {
    let area = body.centered(Length(WIDTH), Length(height.min(1000) as u16 + 2));
    Clear.render(area, page.buffer);
    page.border(area, title, caption, true).inner(Margin::new(1, 0))
}

fn help(page: &mut Page<'_>, body: Rect) {
    let bindings: Vec<_> = in_force(page.state.view).collect();
    let rows = bindings.len().div_ceil(2);
    let height = rows + GLOSSARY.len();
    let is_cut = height + 2 > body.height.into();
    let caption =
        if is_cut { "esc closes; `pursuit run --help` has every heading" } else { "esc closes" };
    let inner = window(page, body, height, "Keys, and headings", caption);
    for (row, (heading, words)) in (rows as u16..).zip(GLOSSARY) {
        page.line(
            inner,
            row,
            vec![Span::styled(padded(heading, 11), BOLD), Span::styled(words, FAINT)],
        );
    }
    let mut x = inner.x;
    for column in bindings.chunks(rows) {
        let key_width = column.iter().map(|binding| binding.shown.len()).max().unwrap_or(0) + 1;
        let area = Rect { x, width: inner.width / 2, ..inner };
        for (row, binding) in (0..).zip(column) {
            let help = cut(binding.help, area.width.saturating_sub(key_width as u16 + 1));
            page.line(
                area,
                row,
                vec![
                    Span::styled(padded(binding.shown, key_width), BOLD.patch(ACCENT)),
                    Span::raw(help),
                ],
            );
        }
        x += area.width;
    }
}

fn message(page: &mut Page<'_>, body: Rect, title: &str, lines: &[String]) {
    // Wrapping at words leaves the ends of lines empty.
    let room = usize::from(body.width.min(WIDTH)) - 14;
    let height = lines.iter().map(|line| line.width().div_ceil(room) + 1).sum();
    let inner = window(page, body, height, title, "esc closes");
    let text: Vec<_> =
        lines.iter().flat_map(|line| [Line::raw(printable(line)), Line::default()]).collect();
    Paragraph::new(text).wrap(Wrap { trim: true }).render(inner, page.buffer);
}

fn picker(page: &mut Page<'_>, body: Rect, picker: &Picker) {
    let choices = picker.matches();
    let room = body.height.saturating_sub(4);
    let first = first_visible(picker.selected, choices.len(), room);
    let inner = window(
        page,
        body,
        choices.len().max(6) + 2,
        "Open",
        scroll_hint(first, choices.len(), room),
    );
    let hint =
        if picker.typed.is_empty() { " type to narrow the list, or type a path" } else { "" };
    page.line(
        inner,
        0,
        vec![
            Span::styled(printable(&picker.typed), BOLD),
            Span::styled(" ", SELECTED),
            Span::styled(hint, FAINT),
        ],
    );

    let name_width = choices
        .iter()
        .map(|choice| choice.name.width())
        .max()
        .unwrap_or(0)
        .min(usize::from(inner.width) / 2);
    for (row, (place, choice)) in (2..inner.height).zip(choices.iter().enumerate().skip(first)) {
        let (cursor, style) =
            if place == picker.selected { ('>', SELECTED) } else { (' ', Style::new()) };
        let name =
            format!("{cursor} {}", padded(&cut(&choice.name, name_width as u16), name_width));
        let about = cut(&choice.about, inner.width.saturating_sub(name_width as u16 + 4));
        page.line(inner, row, vec![Span::styled(name, style), Span::raw(format!("  {about}"))]);
    }
}
