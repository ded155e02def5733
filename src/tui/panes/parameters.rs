//! The parameters that bear on the selected method.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Span;

use super::layout::first_visible;
use super::layout::scroll_hint;
use super::page::Page;
use crate::preset::{Effect, PARAMS, Param, display};
use crate::text::cut;
use crate::text::padded;
use crate::tui::state::Pane;
use crate::tui::theme::{BOLD, FAINT, MARK, SELECTED};

pub fn draw(page: &mut Page<'_>, area: Rect) {
    let (state, params, selected) = (page.state, page.state.params(), page.state.selected_param());
    let wanted = state.wanted.flat();
    let in_force =
        state.snapshot.as_ref().map_or_else(|| wanted.clone(), |snapshot| snapshot.settings.flat());
    let waits = |param: &Param| {
        param.effect == Effect::Restart
            && state.value_of(param, &wanted) != state.value_of(param, &in_force)
    };

    let room = area.height.saturating_sub(2);
    let first = first_visible(
        params.iter().position(|param| param.key == selected.key).unwrap_or(0),
        params.len(),
        room,
    );
    let caption = match selected.effect {
        _ if PARAMS.iter().filter(|param| param.key != "stop_at").any(waits) => "* waits for r",
        Effect::Restart => "a change needs r",
        _ => scroll_hint(first, params.len(), room),
    };
    let is_variant = state.wanted.variant.contains_key(&state.focus.method);
    let title = if is_variant {
        format!("Parameters: {}", state.focus.method)
    } else {
        "Parameters".into()
    };
    let inner = page.border(area, &title, caption, state.pane == Pane::Parameters);

    let is_wide = inner.width >= 36;
    for (row, param) in (0..room).zip(params.iter().skip(first)) {
        let is_selected = param.key == selected.key;
        let name =
            if is_wide { &param.key } else { param.key.rsplit('.').next().unwrap_or(&param.key) };
        let name = format!(
            "{} {} ",
            if is_selected { '>' } else { ' ' },
            padded(name, if is_wide { 18 } else { 10 })
        );
        let mark = if waits(param) { "*" } else { "" };
        let (value, value_style) = match display(&state.value_of(param, &wanted)) {
            value if value.is_empty() => ("none".into(), FAINT),
            value if param.key == "data.path" || param.key == "data.label_file" => {
                (value.rsplit('/').next().unwrap_or_default().into(), Style::new())
            }
            value => (value, Style::new()),
        };
        let value = cut(&value, inner.width.saturating_sub((name.len() + mark.len()) as u16));
        let style = match is_selected {
            true if state.pane == Pane::Parameters => SELECTED,
            true => BOLD,
            false => Style::new(),
        };
        page.line(
            inner,
            row,
            vec![
                Span::styled(name, style),
                Span::styled(value, style.patch(value_style)),
                Span::styled(mark, MARK),
            ],
        );
    }
}
