//! The rows that are odd by themselves, worst first, each with its reason.

use ratatui::layout::{Margin, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::layout::{first_visible, scroll_hint, wrap_text};
use super::page::Page;
use crate::text::{cut, padded, short, thousands};
use crate::tui::state::State;
use crate::tui::theme::{BOLD, FAINT, SELECTED};

const NAME_WIDTH: u16 = 12;
const SCORE_WIDTH: usize = 7;

pub fn draw(page: &mut Page<'_>, area: Rect) {
    let state = page.state;
    let (Some(suspects), Some(snapshot)) = (state.suspects(), &state.snapshot) else {
        let inner = page.border(area, "Suspects", "", true);
        let is_coming = state.snapshot.as_ref().is_some_and(|now| now.result.flags_suspects());
        if !is_coming {
            page.remark(inner, "Only auto flags suspect rows.");
        }
        return;
    };
    // The border and its margins take four cells across.
    let width = area.width - 4;
    let headline = wrap_text(&format!("{}.", suspects.headline(&snapshot.result)), width);
    let mut lines: Vec<_> = headline.into_iter().map(|part| Line::styled(part, BOLD)).collect();
    let columns = |cursor: &str, name: &str, score: &str| {
        format!(
            "{cursor}{} {}",
            padded(&cut(name, NAME_WIDTH), NAME_WIDTH.into()),
            padded(score, SCORE_WIDTH)
        )
    };
    if !suspects.rows.is_empty() {
        lines.push(Line::styled(columns(" ", "row", "score") + "why", FAINT));
    }

    let height = area.height.saturating_sub(2 + lines.len() as u16);
    let cursor = state.cursor.min(suspects.rows.len().saturating_sub(1));
    let first = first_visible(cursor, suspects.rows.len(), height);
    for (place, suspect) in suspects.rows.iter().enumerate().skip(first).take(height.into()) {
        let (mark, style) = if place == cursor { (">", SELECTED) } else { (" ", Style::new()) };
        let text = columns(mark, &suspect.name(), &short(suspect.score))
            + &suspect.reason(&snapshot.result);
        lines.push(Line::styled(cut(&text, width), style));
    }
    let inner =
        page.border(area, "Suspects", scroll_hint(first, suspects.rows.len(), height), true);
    page.lines(inner.inner(Margin::new(1, 0)), lines);
}

/// A line on the suspects for the results screen, if there are any.
pub fn in_short(state: &State, width: u16) -> Option<Line<'static>> {
    let (suspects, snapshot) = (state.suspects()?, state.snapshot.as_ref()?);
    let worst = suspects.rows.first()?;
    let count = match suspects.rows.len() {
        1 => " 1 odd row (!): ".into(),
        count => format!(" {} odd rows (! lists them): ", thousands(count)),
    };
    let reason = format!("{}, {}", worst.name(), worst.reason(&snapshot.result));
    let room = width.saturating_sub(count.len() as u16);
    Some(vec![Span::styled(count, BOLD), Span::raw(cut(&reason, room))].into())
}
