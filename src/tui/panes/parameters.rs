//! The list of the parameters that affect the selected method.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Span;

use super::layout::{first_visible, scroll_hint};
use super::page::Page;
use crate::preset::{Effect, PARAMS, Param, display};
use crate::text::{cut, padded};
use crate::tui::theme::{BOLD, FAINT, MARK, SELECTED};
use crate::tui::views::Pane;

/// A pane of this width shows whole keys. A narrower one shows only the part after the last dot.
const WIDE_PANE: u16 = 36;
/// The keys whose values are paths. Only the file's name is shown.
const PATH_KEYS: [&str; 3] = ["data.path", "data.meta", "data.label_file"];
/// A change of this key alone does not make the caption ask for a restart.
const STOP_KEY: &str = "stop_at";

/// Draws each parameter with the value that the user wants. A star marks a value that takes effect
/// only at the next restart.
pub fn draw(page: &mut Page<'_>, area: Rect) {
    let state = page.state;
    let params = state.params();
    let selected = state.selected_param();
    let wanted = state.wanted.to_dotted();
    let running = match &state.snapshot {
        Some(snapshot) => snapshot.settings.to_dotted(),
        None => wanted.clone(),
    };
    let awaits_restart = |param: &Param| {
        param.effect == Effect::Restart
            && state.value_of(param, &wanted) != state.value_of(param, &running)
    };

    let height = area.height.saturating_sub(2);
    let selected_index = params.iter().position(|param| param.key == selected.key).unwrap_or(0);
    let first = first_visible(selected_index, params.len(), height);
    let caption = if PARAMS.iter().any(|param| param.key != STOP_KEY && awaits_restart(param)) {
        "* waits for r"
    } else if selected.effect == Effect::Restart {
        "a change needs r"
    } else {
        scroll_hint(first, params.len(), height)
    };
    let title = if state.wanted.variant.contains_key(&state.focus.method) {
        format!("Parameters: {}", state.focus.method)
    } else {
        "Parameters".into()
    };
    let has_focus = state.pane == Pane::Parameters;
    let inner = page.border(area, &title, caption, has_focus);

    for (row, param) in (0..height).zip(params.iter().skip(first)) {
        let (cursor, style) = if param.key != selected.key {
            (' ', Style::new())
        } else if has_focus {
            ('>', SELECTED)
        } else {
            ('>', BOLD)
        };
        let name = format!("{cursor} {} ", padded_name(param, inner.width));
        let mark = if awaits_restart(param) { "*" } else { "" };
        let (value, value_style) = shorten_value(param, display(&state.value_of(param, &wanted)));
        let value = cut(&value, inner.width.saturating_sub((name.len() + mark.len()) as u16));
        let line = vec![
            Span::styled(name, style),
            Span::styled(value, style.patch(value_style)),
            Span::styled(mark, MARK),
        ];
        page.line(inner, row, line);
    }
}

fn padded_name(param: &Param, pane_width: u16) -> String {
    if pane_width >= WIDE_PANE {
        padded(&param.key, 18)
    } else {
        padded(param.key.rsplit('.').next().unwrap_or(&param.key), 10)
    }
}

/// The text and the style in which a value is shown.
fn shorten_value(param: &Param, value: String) -> (String, Style) {
    if value.is_empty() {
        ("none".into(), FAINT)
    } else if PATH_KEYS.contains(&&*param.key) {
        (value.rsplit('/').next().unwrap_or_default().into(), Style::new())
    } else {
        (value, Style::new())
    }
}
