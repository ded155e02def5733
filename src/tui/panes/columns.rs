//! The columns of the leading direction, as they enter and leave it from step to step.

use ratatui::layout::Rect;
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use super::page::Page;
use crate::job::history::ColumnTrail;
use crate::text::{cut, thousands};
use crate::tui::theme::{ACCENT, BOLD, FAINT};

/// A weight's size, as a share of the largest at its step.
const BARS: [&str; 4] = ["▂", "▄", "▆", "█"];
/// The marks before a name, and the weight after a trail, take this many cells with their spaces.
const MARK_WIDTH: u16 = 3;
const WEIGHT_WIDTH: u16 = 7;

/// Draws a line for each column: those that are in the direction now, and then those that have left.
pub fn draw(page: &mut Page<'_>, area: Rect, trail: &ColumnTrail) {
    let Some(snapshot) = &page.state.snapshot else { return };
    let names = snapshot.result.columns();
    let mut columns = trail.columns();
    let present = trail.steps.back().map_or(0, |terms| terms.len());
    let title = format!("Columns: {}", page.state.focus.method);
    let caption = format!("{present} of {}  + entered  - left", thousands(names.len()));
    let inner = page.border(area, &title, &caption, false);
    // The columns that have just left are shown even if some of the least present must give way.
    let has_just_left =
        |&&column: &&usize| matches!(trail.weights(column)[..], [.., Some(_), None]);
    let height = usize::from(inner.height);
    let leavers = columns.iter().filter(has_just_left).count().min(height / 4);
    columns.drain(present.min(height - leavers)..present);
    columns.truncate(height);

    let longest = columns.iter().map(|&column| names[column].width()).max().unwrap_or(0);
    let name_width = longest.min(usize::from(inner.width / 3));
    let room = usize::from(inner.width.saturating_sub(MARK_WIDTH + WEIGHT_WIDTH))
        .saturating_sub(name_width + 1);
    let shown = trail.steps.len().min(room);
    let step_width = if 2 * shown <= room { 2 } else { 1 };

    for (line, column) in (0..).zip(columns) {
        let weights = trail.weights(column);
        let (mark, style) = match weights[..] {
            [.., None, Some(_)] | [Some(_)] => ("+", BOLD.patch(ACCENT)),
            [.., Some(_)] => (" ", BOLD),
            [.., Some(_), None] => ("-", FAINT),
            _ => (" ", FAINT),
        };
        let name = cut(&names[column], name_width as u16);
        let padding = " ".repeat(name_width.saturating_sub(name.width()));
        let mut spans = vec![Span::styled(format!(" {mark} {name}{padding} "), style)];
        for weight in &weights[weights.len() - shown..] {
            spans.push(match weight {
                Some(weight) => {
                    let level = ((weight.abs() * BARS.len() as f64) as usize).min(BARS.len() - 1);
                    Span::styled(BARS[level].repeat(step_width), ACCENT)
                }
                None => Span::styled(format!("{:step_width$}", "·"), FAINT),
            });
        }
        if let Some(Some(weight)) = weights.last() {
            spans.push(Span::raw(format!(" {weight:+.2}")));
        }
        page.line(inner, line, spans);
    }
}
