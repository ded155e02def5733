//! The page of a finding: the list in sentences, and below it why, who, or a scatter plot.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::style::Style;
use ratatui::text::Span;

use super::{Page, cut, members, more, projection, scatter, scroll, why};
use crate::tui::state::Tab;
use crate::tui::theme::{BOLD, FAINT};

pub fn draw(page: &mut Page<'_>, body: Rect, tab: Tab) {
    let count = page.state.method().map_or(0, |method| method.found.len()) as u16;
    let [list, below] =
        Layout::vertical([Length(count.clamp(1, body.height / 4) + 2), Fill(1)]).areas(body);
    sentences(page, list);
    let has_images =
        page.state.snapshot.iter().any(|snapshot| snapshot.report.reading.image.is_some());
    let beside = match (tab, body.width) {
        (Tab::Why, ..150) if has_images => 0,
        (Tab::Who, 80..100) => 30,
        (_, 100..) => body.width * 2 / 5,
        _ => 0,
    };
    let [main, side] = Layout::horizontal([Fill(1), Length(beside)]).areas(below);
    match tab {
        Tab::Why => why::draw(page, main),
        Tab::Who => members::draw(page, main),
        Tab::Scatter => scatter::draw(page, main),
    }
    if beside > 0 {
        projection::draw(page, side);
    }
}

fn sentences(page: &mut Page<'_>, area: Rect) {
    let (state, room) = (page.state, area.height - 2);
    let title = format!("Findings: {}", state.focus.method);
    let (Some(method), Some((selected, _)), Some(snapshot)) =
        (state.method(), state.finding(), &state.snapshot)
    else {
        let inner = page.border(area, &title, "", false);
        return page.explain_absence(inner);
    };
    let first = scroll(selected, method.found.len(), room);
    let digs = snapshot.settings.data.dig.iter().map(|dig| format!(", {}", dig.words()));
    let inner = page.border(
        area,
        &(title + &digs.collect::<String>()),
        more(first, method.found.len(), room),
        false,
    );
    for (row, (place, found)) in (0..room).zip(method.found.iter().enumerate().skip(first)) {
        let (cursor, style) = match place == selected {
            true => ('>', BOLD),
            false => (' ', if found.finding.is_noise() { FAINT } else { Style::new() }),
        };
        let text =
            format!("{cursor}#{} {}", place + 1, found.finding.sentence(snapshot.report.rows));
        page.line(inner, row, Span::styled(cut(&text, inner.width), style));
    }
}
