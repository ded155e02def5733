//! The page for inspecting a finding. The findings are listed at the top. Below them is one of
//! three tabs: the explanation, the members, or a scatter plot.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use super::page::Page;
use super::{findings, members, projection, scatter, why};
use crate::tui::views::Tab;

/// Draws the list, the tab, and the finding's histogram if there is room beside the tab.
pub fn draw(page: &mut Page<'_>, body: Rect, tab: Tab) {
    let state = page.state;
    let count = state.method().map_or(0, |method| method.found.len()) as u16;
    // A scatter plot needs every line that it can get.
    let most_lines = if tab == Tab::Scatter { body.height / 12 } else { body.height / 4 };
    let list_height = count.clamp(1, most_lines) + 2;
    let [list, below] = Layout::vertical([Length(list_height), Fill(1)]).areas(body);
    findings::draw_sentences(page, list);

    let has_images = state.snapshot.as_ref().is_some_and(|now| now.result.input.image.is_some());
    let histogram_width = match (tab, body.width) {
        // The explanation of images is three pictures side by side, which need the whole width.
        (Tab::Why, ..150) if has_images => 0,
        (Tab::Who, 80..100) => 30,
        (Tab::Scatter, ..150) => 0,
        (_, 100..) => body.width * 2 / 5,
        _ => 0,
    };
    let [main, side] = Layout::horizontal([Fill(1), Length(histogram_width)]).areas(below);
    match tab {
        Tab::Why => why::draw(page, main),
        Tab::Who => members::draw(page, main),
        Tab::Scatter => scatter::draw(page, main),
    }
    if histogram_width > 0 {
        projection::draw(page, side);
    }
}
