//! The page of a finding: the list in sentences, and below it why, who, or a scatter plot.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use super::findings;
use super::members;
use super::page::Page;
use super::projection;
use super::scatter;
use super::why;
use crate::tui::state::Tab;

pub fn draw(page: &mut Page<'_>, body: Rect, tab: Tab) {
    let count = page.state.method().map_or(0, |method| method.found.len()) as u16;
    let [list, below] =
        Layout::vertical([Length(count.clamp(1, body.height / 4) + 2), Fill(1)]).areas(body);
    findings::in_sentences(page, list);
    let has_images =
        page.state.snapshot.iter().any(|snapshot| snapshot.result.input.image.is_some());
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
