//! The lines above and below the panes, and the screen while data loads.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::page::Page;
use crate::model::MethodResult;
use crate::result::RunResult;
use crate::text::{counted, cut, printable, thousands};
use crate::tui::keymap::in_force;
use crate::tui::overlay::{Asking, Overlay};
use crate::tui::state::State;
use crate::tui::theme::{ACCENT, BOLD, FAINT, MARK, SELECTED};
use crate::tui::views::{Pane, Tab, View};
use crate::view::snapshot::{Snapshot, SnapshotOrigin};

/// The header's cells that go to the program's name and to spaces.
const HEADER_FIXED_WIDTH: u16 = 12;
/// The header cuts the facts about the data before it cuts the title below this width.
const TITLE_WIDTH_KEPT: u16 = 13;
/// Below this many steps a second, the rate is shown with a decimal.
const SLOW_RATE: f64 = 0.95;

/// The top line: the run's name, the size of its data, and what is happening.
pub fn header(page: &mut Page<'_>, area: Rect) {
    let state = page.state;
    let activity = activity(state);
    let facts = state.snapshot.as_deref().map(data_facts).unwrap_or_default();
    // What is happening matters most, then the title. The facts go first when room is short.
    let room = area.width.saturating_sub(activity.width() as u16 + HEADER_FIXED_WIDTH);
    let title_width = room.saturating_sub(facts.width() as u16).max(room.min(TITLE_WIDTH_KEPT));
    let title = cut(&state.title, title_width);
    let facts = cut(&facts, room.saturating_sub(title.width() as u16));
    let name = Span::styled(" pursuit ", SELECTED.patch(BOLD));
    page.line(area, 0, vec![name, Span::styled(format!(" {title}"), BOLD), Span::raw(facts)]);
    let style = if state.paused || state.shows_saved_findings() { MARK } else { ACCENT };
    page.line(area, 0, Line::from(Span::styled(activity + " ", style)).right_aligned());
}

/// The size of the data, what was done to it, and the seed.
fn data_facts(snapshot: &Snapshot) -> String {
    let Snapshot { result, settings, .. } = snapshot;
    let mut facts = format!("  {} × {}", thousands(result.rows), thousands(result.columns().len()));
    if !settings.data.dig.is_empty() {
        facts += ", dug";
    }
    if !settings.data.like.is_empty() {
        facts += ", like";
    }
    if !settings.data.adjust.is_empty() {
        facts += ", adjusted";
    }
    if result.pipeline.given_inputs().next().is_some() {
        facts += ", given";
    }
    format!("{facts}  seed {}", result.seed)
}

fn activity(state: &State) -> String {
    let Some(snapshot) = &state.snapshot else { return "loading".into() };
    let step =
        format!("step {}/{}", snapshot.step, snapshot.step.saturating_add(snapshot.remaining));
    if let Some(progress) = &state.progress {
        progress.to_string()
    } else if state.is_previewing() {
        format!("saved at {step}")
    } else if state.shows_saved_findings() {
        let version = cut(&printable(&snapshot.result.version), TITLE_WIDTH_KEPT);
        let unfinished = if snapshot.finished { String::new() } else { format!(" at {step}") };
        format!("as saved by {version}{unfinished}")
    } else if snapshot.finished {
        format!("finished after {}", counted(snapshot.step, "step"))
    } else if state.paused {
        format!("paused at {step}")
    } else if let Some(rate) = state.rate {
        let decimals = usize::from(rate < SLOW_RATE);
        format!("running: {step}, {rate:.decimals$}/s")
    } else {
        format!("running: {step}")
    }
}

/// The line above the footer: the value being typed, or else a message.
pub fn message(page: &mut Page<'_>, area: Rect) {
    if let Some(Overlay::Prompt(asking, typed)) = &page.state.overlay {
        return prompt(page, area, *asking, typed);
    }
    let (text, style) = most_important_message(page.state);
    let text = shortened(&printable(&text), area.width - 1);
    page.line(area, 0, Span::styled(format!(" {text}"), style));
}

fn most_important_message(state: &State) -> (String, Style) {
    if let Some(Overlay::Picker(picker)) = &state.overlay {
        return (picker.choice().about, FAINT);
    }
    if let Some(notice) = &state.notice {
        return (notice.clone(), BOLD);
    }
    if let Some(text) = about_saved_findings(state) {
        return (text.into(), MARK);
    }
    if state.view == View::Data {
        return ("A change of role searches again.".into(), FAINT);
    }
    if state.view == View::Finding(Tab::Scatter) {
        let keys = "c leading columns; h v name a column; , . step across; z pick out a label";
        return (keys.into(), FAINT);
    }
    if state.view == View::Tour {
        let keys = "A spoke points to where its column is high. Left and right choose a finding.";
        return (keys.into(), FAINT);
    }
    if state.view == View::Row {
        return ("Up and down scroll, and # shows a row by its number.".into(), FAINT);
    }
    if let View::Finding(_) = state.view {
        let keys =
            "Dig: I within, W without the members; R remove direction; X drop column; u undo";
        return (keys.into(), FAINT);
    }
    // Once the user selects another parameter, its help is of more use than news of the run.
    let is_first_param = state.param == crate::preset::PARAMS[0].key;
    if (is_first_param || state.view.is_results())
        && let Some(snapshot) = &state.snapshot
        && let Some(text) = about_result(&snapshot.result)
    {
        return (text, MARK);
    }
    if state.view == View::Tree {
        let meaning = "A rule picks a node out among the rows of the node that it was split from.";
        return (meaning.into(), FAINT);
    }
    if state.view == View::Results {
        let meaning =
            "p is the chance of so striking a finding in rows that are only Gaussian noise.";
        return (meaning.into(), FAINT);
    }
    if state.pane == Pane::Methods {
        let keys = "x turns the method on or off, c copies it, t sorts, arrows go through findings";
        return (keys.into(), FAINT);
    }
    (state.selected_param().help.into(), FAINT)
}

fn about_saved_findings(state: &State) -> Option<&'static str> {
    match state.origin()? {
        SnapshotOrigin::Search | SnapshotOrigin::Preview => None,
        SnapshotOrigin::Saved => {
            Some("A search now would not reach these findings. s saves them; r searches again.")
        }
        SnapshotOrigin::SavedWithoutRows => {
            Some("The rows of these findings have changed or gone (see w). r searches again.")
        }
    }
}

/// Says that nothing was found, or else gives a warning.
fn about_result(result: &RunResult) -> Option<String> {
    if let Some(sentence) = result.nothing_found() {
        return Some(sentence.into());
    }
    // That a column of text is not searched is the least of the warnings, though often the first.
    let any_warning = result.warnings.first().map(|warning| &*warning.message);
    let Some(first) = result.further_warnings().next().or(any_warning) else {
        return result.methods.iter().find_map(MethodResult::more_in_words);
    };
    Some(format!("{} (w shows all): {first}", counted(result.warnings.len(), "warning")))
}

/// Cuts `text` to `width`, at the end of a sentence if one fits.
fn shortened(text: &str, width: u16) -> String {
    if text.width() <= width.into() {
        return text.into();
    }
    let mut longest_first = text.rmatch_indices(". ").map(|(full_stop, _)| &text[..=full_stop]);
    let sentences = longest_first.find(|sentences| sentences.width() <= width.into());
    cut(sentences.unwrap_or(text), width)
}

fn prompt(page: &mut Page<'_>, area: Rect, asking: Asking, typed: &str) {
    let state = page.state;
    let param = state.selected_param();
    let (question, hint) = match asking {
        Asking::Value => (format!("{} =", state.key_of(&param)), param.accepts.describe()),
        Asking::Name => (
            format!("Copy {} as", state.focus.method),
            format!("a name, or enter for {}", state.name_for_copy()),
        ),
        Asking::NodeName => ("Name the node".into(), "any text, or none".into()),
        Asking::Folder => ("Save in".into(), "a folder".into()),
        Asking::Row => ("Show row".into(), "its number in the file, from 1".into()),
        Asking::Across => ("Across:".into(), column_hint(state, typed)),
        Asking::Up => ("Up:".into(), column_hint(state, typed)),
        Asking::TourColumn => ("Add the axis".into(), column_hint(state, typed)),
    };
    let prompt = format!(" {question} ");
    let room = usize::from(area.width).saturating_sub(prompt.width() + 2);
    // If the text is too long, its end is shown.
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

/// The column that enter would choose.
fn column_hint(state: &State, typed: &str) -> String {
    match typed.trim() {
        "" => "a column's name, or a part of it".into(),
        typed => state.column_named(typed).map_or("no such column".into(), |name| printable(name)),
    }
}

/// The bottom line: the most useful keys, or the mistake in a formula that is being typed.
pub fn footer(page: &mut Page<'_>, area: Rect) {
    if let (Some(Overlay::Prompt(..)), Some(mistake)) = (&page.state.overlay, &page.state.notice) {
        return page.line(area, 0, Span::styled(cut(&format!(" {mistake}"), area.width), MARK));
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
    // When room is short, hints are dropped in this order. A finished run has no use for "pause".
    let dropped_first: &[&str] = if page.state.view == View::Tree {
        &["pause", "pane", "view", "open", "restart", "data", "choose", "search"]
    } else if page.state.view == View::Results {
        &["pause", "change", "pane", "view", "open", "restart", "data", "save"]
    } else if page.state.way_back().is_some() {
        &["pause", "restart", "open", "data", "tour", "like"]
    } else if page.state.shows_saved_findings() {
        &["pause", "change", "pane", "open", "data", "view", "tour"]
    } else if page.state.is_finished() {
        &["pause", "pane", "open", "data", "view", "restart"]
    } else {
        &["results", "pane", "open", "data", "view", "restart", "pause"]
    };
    page.hints(area, hints, dropped_first);
}

/// What stands in for the charts until the first snapshot: the current task and a progress bar.
pub fn loading(page: &mut Page<'_>, area: Rect) {
    const BAR_WIDTH: usize = 40;
    let inner = page.border(area, "Loading", "", false);
    let Some(progress) = &page.state.progress else { return };
    page.remark(inner, &progress.to_string());
    if let Some(done) = progress.done {
        let filled = ((done * BAR_WIDTH as f64) as usize).min(BAR_WIDTH);
        let bar = [
            Span::styled("█".repeat(filled), ACCENT),
            Span::styled("░".repeat(BAR_WIDTH - filled), FAINT),
        ];
        page.line(inner, inner.height / 2 + 1, Line::from_iter(bar).centered());
    }
}
