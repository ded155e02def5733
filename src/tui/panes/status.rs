//! The lines above and below the panes, and the screen while data loads.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::{Page, cut};
use crate::result::RunResult;
use crate::text::{counted, printable, thousands};
use crate::tui::keymap::in_force;
use crate::tui::state::{Asking, Overlay, Pane, State, View};
use crate::tui::theme::{ACCENT, BOLD, FAINT, MARK, SELECTED};
use crate::view::snapshot::Snapshot;

pub fn header(page: &mut Page<'_>, area: Rect) {
    let (state, activity) = (page.state, activity(page.state));
    let mut facts = String::new();
    if let Some(Snapshot { result, settings, .. }) = state.snapshot.as_deref() {
        let data = &settings.data;
        let changes = [
            (data.dig.is_empty(), ", dug"),
            (data.like.is_empty(), ", like"),
            (data.adjust.is_empty(), ", adjusted"),
        ];
        let changes: String =
            changes.into_iter().filter(|(is_plain, _)| !is_plain).map(|(_, word)| word).collect();
        facts = format!(
            "  {} × {}{changes}  seed {}",
            thousands(result.rows),
            thousands(result.columns().len()),
            result.seed
        );
    }
    // What is happening matters most, then the name; the facts go first when room is short.
    let room = area.width.saturating_sub(activity.width() as u16 + 12);
    let title = cut(&state.title, room.saturating_sub(facts.width() as u16).max(room.min(13)));
    let facts = cut(&facts, room.saturating_sub(title.width() as u16));
    let name = Span::styled(" pursuit ", SELECTED.patch(BOLD));
    page.line(area, 0, vec![name, Span::styled(format!(" {title}"), BOLD), Span::raw(facts)]);
    page.line(
        area,
        0,
        Line::from(Span::styled(activity + " ", if state.paused { MARK } else { ACCENT }))
            .right_aligned(),
    );
}

fn activity(state: &State) -> String {
    let Some(snapshot) = &state.snapshot else { return "loading".into() };
    let step =
        format!("step {}/{}", snapshot.step, snapshot.step.saturating_add(snapshot.remaining));
    match (&state.progress, state.rate) {
        (Some(progress), _) => progress.to_string(),
        _ if state.previewing => format!("saved at {step}"),
        _ if snapshot.finished => format!("finished after {}", counted(snapshot.step, "step")),
        _ if state.paused => format!("paused at {step}"),
        (_, None) => format!("running: {step}"),
        (_, Some(rate)) => format!("running: {step}, {rate:.0$}/s", usize::from(rate < 0.95)),
    }
}

/// The value being typed, else the latest notice, else what is worth knowing now.
pub fn message(page: &mut Page<'_>, area: Rect) {
    let (state, param) = (page.state, page.state.selected_param());
    let result = state.snapshot.as_ref().map(|snapshot| &snapshot.result);
    let warnings = result.map_or(&[][..], |result| &result.warnings);
    let nothing = result.and_then(RunResult::nothing_found);
    let is_untouched = state.param == crate::preset::PARAMS[0].key;
    let (text, style) = match (&state.overlay, &state.notice) {
        (Some(Overlay::Prompt(asking, typed)), _) => return prompt(page, area, *asking, typed),
        (Some(Overlay::Picker(picker)), _) => (picker.choice().about, FAINT),
        (_, Some(notice)) => (notice.clone(), BOLD),
        _ if state.view == View::Data => ("A change of role searches again.".into(), FAINT),
        _ if state.way_back().is_some() => (
            "Dig: I within, W without the members; R remove direction; X drop column; u undo"
                .into(),
            FAINT,
        ),
        _ if nothing.is_some() && is_untouched => (nothing.unwrap_or_default().into(), MARK),
        _ if !warnings.is_empty() && is_untouched => (
            format!(
                "{} (w shows all): {}",
                counted(warnings.len(), "warning"),
                warnings[0].message
            ),
            MARK,
        ),
        _ if state.pane == Pane::Methods => (
            "x turns the method on or off, c copies it, t sorts, arrows go through findings".into(),
            FAINT,
        ),
        _ => (param.help.into(), FAINT),
    };
    // Whole sentences where one fits.
    let (text, room) = (printable(&text), area.width - 1);
    let sentences = text
        .rmatch_indices(". ")
        .map(|(end, _)| &text[..=end])
        .find(|head| head.width() <= room.into());
    let text =
        if text.width() > room.into() { cut(sentences.unwrap_or(&text), room) } else { text };
    page.line(area, 0, Span::styled(format!(" {text}"), style));
}

fn prompt(page: &mut Page<'_>, area: Rect, asking: Asking, typed: &str) {
    let (state, param) = (page.state, page.state.selected_param());
    let (question, hint) = match asking {
        Asking::Value => (format!("{} =", state.key_of(&param)), param.accepts.describe()),
        Asking::Name => (
            format!("Copy {} as", state.focus.method),
            format!("a name, or enter for {}", state.name_for_copy()),
        ),
        Asking::Folder => ("Save in".into(), "a folder".into()),
    };
    let prompt = format!(" {question} ");
    let room = usize::from(area.width).saturating_sub(prompt.width() + 2);
    let tail = typed
        .char_indices()
        .map(|(start, _)| &typed[start..])
        .find(|tail| tail.width() <= room)
        .unwrap_or("");
    let hint = Span::styled(format!("  {hint}"), FAINT);
    page.line(
        area,
        0,
        vec![
            Span::styled(prompt, BOLD),
            Span::raw(printable(tail)),
            Span::styled(" ", SELECTED),
            hint,
        ],
    );
}

pub fn footer(page: &mut Page<'_>, area: Rect) {
    if let (Some(Overlay::Prompt(..)), Some(mistake)) = (&page.state.overlay, &page.state.notice) {
        // Its end says what is wrong, and the formula is in sight already.
        let words = mistake.split_once("` at ").map_or(&**mistake, |(_, words)| words);
        return page.line(area, 0, Span::styled(cut(&format!(" {words}"), area.width), MARK));
    }
    let hints: Vec<_> = match page.state.overlay {
        Some(Overlay::Prompt(..)) => {
            vec![("enter", "set"), ("esc", "cancel")]
        }
        Some(Overlay::Picker(_)) => {
            vec![("up down", "choose"), ("enter", "open"), ("esc", "cancel")]
        }
        _ => in_force(page.state.view)
            .filter_map(|binding| Some((binding.shown, binding.hint?)))
            .collect(),
    };
    let spare = ["pause", "pane", "open", "data", "view", "restart", "pause"];
    page.hints(area, hints, &spare[usize::from(!page.state.is_finished())..]);
}

pub fn loading(page: &mut Page<'_>, area: Rect) {
    const BAR: usize = 40;
    let inner = page.border(area, "Loading", "", false);
    let Some(progress) = &page.state.progress else { return };
    page.remark(inner, &progress.to_string());
    if let Some(done) = progress.done {
        let filled = ((done * BAR as f64) as usize).min(BAR);
        let bar = [
            Span::styled("█".repeat(filled), ACCENT),
            Span::styled("░".repeat(BAR - filled), FAINT),
        ];
        page.line(inner, inner.height / 2 + 1, Line::from_iter(bar).centered());
    }
}
