//! Divides the results screen: what was found at the top, and below it the selected finding's
//! reasons. Its histogram gets whatever room those leave.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use super::page::Page;
use super::{clusters, found, projection, why};
use crate::tui::state::State;

/// From this width on, the histogram stands beside the reasons.
const WIDE: u16 = 130;
/// A lower pane has no room for a histogram's bars between its legend and its axis.
const LOWEST_HISTOGRAM: u16 = 7;

pub fn draw(page: &mut Page<'_>, body: Rect) {
    let state = page.state;
    let histogram_width = if body.width >= WIDE { body.width / 3 } else { 0 };
    let reasons_height = why::height_with_verdict(state, body.width - histogram_width);
    // The list scrolls before the reasons are cut, but it always has a third of the screen.
    let room_for_list = body.height.saturating_sub(reasons_height).max(body.height / 3);
    let list_height = found::height(state, body.width).min(room_for_list);
    let [list, below] = Layout::vertical([Length(list_height), Fill(1)]).areas(body);
    found::draw(page, list);

    if is_told_by_clusters(state) {
        return clusters::draw(page, below);
    }
    let [reasons, histogram] = if histogram_width > 0 {
        Layout::horizontal([Fill(1), Length(histogram_width)]).areas(below)
    } else if below.height.saturating_sub(reasons_height) >= LOWEST_HISTOGRAM {
        Layout::vertical([Length(reasons_height), Fill(1)]).areas(below)
    } else {
        return why::draw_with_verdict(page, below);
    };
    why::draw_with_verdict(page, reasons);
    projection::draw(page, histogram);
}

/// Whether the selected method has clusters that no single finding separates.
fn is_told_by_clusters(state: &State) -> bool {
    let Some(summary) = state.method().and_then(|method| method.cluster_summary.as_ref()) else {
        return false;
    };
    summary.clusters.len() > 2 || state.method_result().is_some_and(|own| own.has_curved_clusters())
}
