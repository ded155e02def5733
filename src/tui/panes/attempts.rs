//! The list of what `auto` has tried, and of what it is trying now.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Span;

use super::page::Page;
use crate::methods::Attempt;
use crate::model::MethodState;
use crate::text::{counted, short};
use crate::tui::theme::{ACCENT, BOLD, FAINT};
use crate::view::snapshot::MethodView;

/// Draws the latest attempts that fit, oldest first.
pub fn draw(page: &mut Page<'_>, area: Rect, method: &MethodView) {
    let attempts = &method.attempts;
    let verb = if method.state == MethodState::Running { "Trying" } else { "Tried" };
    // The border takes two lines, and the headings take one.
    let list_height = usize::from(area.height.saturating_sub(3));
    let first = attempts.len().saturating_sub(list_height);
    let caption = if first > 0 {
        format!("the last {} of {}", attempts.len() - first, attempts.len())
    } else {
        String::new()
    };
    let inner = page.border(area, &format!("{verb}: {}", method.name), &caption, false);

    let headings = table_line("looking for", "rank", "best verdict, interest");
    page.line(inner, 0, Span::styled(headings, FAINT));
    for (row, attempt) in (1..).zip(&attempts[first..]) {
        let (outcome, style) = outcome(attempt);
        let line = table_line(attempt.name, &attempt.rank.to_string(), &outcome);
        page.line(inner, row, Span::styled(line, style));
    }
}

/// Describes the attempt that is running, if there is one.
pub fn current_attempt(method: &MethodView) -> Option<String> {
    if method.state != MethodState::Running {
        return None;
    }
    let attempt = method.attempts.last()?;
    Some(format!("trying {} at rank {}", attempt.name, attempt.rank))
}

fn table_line(name: &str, rank: &str, outcome: &str) -> String {
    format!(" {name:16}{rank:>4}  {outcome}")
}

/// The progress of a running attempt, or the best result of a finished one.
fn outcome(attempt: &Attempt) -> (String, Style) {
    if let Some(starts) = attempt.starts {
        return (format!("{} climbing", counted(starts, "start")), BOLD.patch(ACCENT));
    }
    match attempt.best {
        Some((verdict, interest)) if interest > 0.0 => {
            (format!("{verdict:9}{}", short(interest)), Style::new())
        }
        _ => ("nothing".into(), FAINT),
    }
}
