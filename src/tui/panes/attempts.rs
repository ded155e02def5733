//! What `auto` has tried, and what it is trying now.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Span;

use super::page::Page;
use crate::methods::Attempt;
use crate::model::MethodState;
use crate::text::{counted, short};
use crate::tui::theme::{ACCENT, BOLD, FAINT};
use crate::view::snapshot::MethodView;

pub fn draw(page: &mut Page<'_>, area: Rect, method: &MethodView) {
    let (attempts, is_running) = (&method.attempts, method.state == MethodState::Running);
    let title = format!("{}: {}", if is_running { "Trying" } else { "Tried" }, method.name);
    let first = attempts.len().saturating_sub(area.height.saturating_sub(3).into());
    let caption = if first > 0 {
        format!("the last {} of {}", attempts.len() - first, attempts.len())
    } else {
        String::new()
    };
    let inner = page.border(area, &title, &caption, false);
    let text = |name: &str, rank: &str, found: &str| format!(" {name:16}{rank:>4}  {found}");
    page.line(inner, 0, Span::styled(text("looking for", "rank", "best verdict, interest"), FAINT));
    for (row, attempt) in (1..).zip(&attempts[first..]) {
        let (found, style) = match *attempt {
            Attempt { starts: Some(starts), .. } => {
                (format!("{} climbing", counted(starts, "start")), BOLD.patch(ACCENT))
            }
            Attempt { best: Some((verdict, interest)), .. } if interest > 0.0 => {
                (format!("{verdict:9}{}", short(interest)), Style::new())
            }
            _ => ("nothing".into(), FAINT),
        };
        let line = text(attempt.name, &attempt.rank.to_string(), &found);
        page.line(inner, row, Span::styled(line, style));
    }
}

/// What is under way, if anything.
pub fn in_hand(method: &MethodView) -> Option<String> {
    let attempt = method.attempts.last().filter(|_| method.state == MethodState::Running)?;
    Some(format!("trying {} at rank {}", attempt.name, attempt.rank))
}
