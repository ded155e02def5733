//! Divides the screen among the panes, according to the view and the size of the window.

use ratatui::buffer::Buffer;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use super::page::Page;
use super::{
    attempts, clusters, columns, convergence, data, findings, gallery, inspection, methods,
    overlays, parameters, projection, race, results, row, status, suspects, tour, tree,
};
use crate::job::history::ColumnTrail;
use crate::methods::Family;
use crate::tui::screen::Scene;
use crate::tui::state::State;
use crate::tui::theme::Theme;
use crate::tui::views::View;

/// From this size on, the overview has room for every pane.
const LARGE_WIDTH: u16 = 100;
const LARGE_HEIGHT: u16 = 36;
/// A table of methods that is this wide shares its room with the list of findings.
const WIDE_TABLE: u16 = 100;

impl Scene for State {
    fn prompts(&self) -> usize {
        self.prompts
    }

    fn draw(&self, theme: Theme, buffer: &mut Buffer) {
        Page::fill(self, theme, buffer, |page, area| {
            let [header, body, message, footer] =
                Layout::vertical([Length(1), Fill(1), Length(1), Length(1)]).areas(area);
            let is_large = area.width >= LARGE_WIDTH && area.height >= LARGE_HEIGHT;
            status::header(page, header);
            match self.view {
                View::Finding(tab) if self.snapshot.is_some() => inspection::draw(page, body, tab),
                View::Data if self.snapshot.is_some() => data::draw(page, body),
                View::Results if self.snapshot.is_some() => results::draw(page, body),
                View::Tree if self.snapshot.is_some() => tree::draw_with_node(page, body),
                View::Row if self.snapshot.is_some() => row::draw(page, body),
                View::Tour if self.snapshot.is_some() => tour::draw(page, body),
                View::Suspects if self.snapshot.is_some() => suspects::draw(page, body),
                View::Race if shows_clusters(self) => clusters::draw(page, body),
                _ => draw_search(page, body, is_large),
            }
            status::message(page, message);
            status::footer(page, footer);
            overlays::draw(page, body);
        });
    }
}

/// Splits an area into a left and a right part, with widths in this ratio.
fn side_by_side(area: Rect, left: u16, right: u16) -> [Rect; 2] {
    Layout::horizontal([Fill(left), Fill(right)]).areas(area)
}

/// The charts above, and the methods and parameters below.
fn draw_search(page: &mut Page<'_>, body: Rect, is_large: bool) {
    let controls_height = controls_height(page.state, body, is_large);
    let [charts, controls] = Layout::vertical([Fill(1), Length(controls_height)]).areas(body);
    let parameters_width = (body.width / 4).clamp(25, 44);
    let [table, parameters] =
        Layout::horizontal([Fill(1), Length(parameters_width)]).areas(controls);
    parameters::draw(page, parameters);
    let lists_findings = is_large && table.width >= WIDE_TABLE && page.state.view != View::Findings;
    if lists_findings {
        let [table, findings] = side_by_side(table, 4, 3);
        methods::draw(page, table);
        findings::draw(page, findings);
    } else {
        methods::draw(page, table);
    }

    match page.state.view {
        _ if page.state.snapshot.is_none() => status::loading(page, charts),
        View::Race => draw_starts(page, charts),
        View::Histograms => gallery::draw(page, charts),
        View::Findings => {
            let [left, right] = side_by_side(charts, 9, 11);
            findings::draw(page, left);
            projection::draw(page, right);
        }
        _ if page.state.has_tree() => tree::draw_growing(page, charts),
        _ if matches!(page.state.family(), Some(Family::General)) => clusters::draw(page, charts),
        _ => draw_overview(page, charts, is_large, lists_findings),
    }
}

/// Enough lines for every method that is in use, within limits that leave room for the charts.
fn controls_height(state: &State, body: Rect, is_large: bool) -> u16 {
    const BORDER_AND_HEADING: u16 = 3;
    let in_use = state.table().iter().filter(|line| line.on || line.view.is_some()).count() as u16;
    let least = if is_large { body.height * 3 / 10 } else { 8 };
    let most = body.height * 4 / 7;
    (in_use + BORDER_AND_HEADING).max(least).min(most)
}

fn draw_overview(page: &mut Page<'_>, area: Rect, is_large: bool, findings_are_listed: bool) {
    let state = page.state;
    let [upper, lower] =
        Layout::vertical([Fill(6), Fill(if is_large { 5 } else { 0 })]).areas(area);
    let [left, right] = side_by_side(upper, 1, 1);
    // Once `auto` has ended, what it found says more than how it got there. Saved findings have no
    // history to chart.
    let has_ended = state.method().is_some_and(|method| method.remaining == 0);
    let auto_has_ended = has_ended && state.family() == Some(Family::Auto);
    if (auto_has_ended || state.shows_saved_findings()) && !findings_are_listed {
        findings::draw(page, left);
    } else if let Some(trail) = column_trail(state).filter(|_| !is_large) {
        columns::draw(page, left, trail);
    } else {
        convergence::draw(page, left);
    }
    projection::draw(page, right);
    if is_large {
        let [left, right] = side_by_side(lower, 1, 1);
        draw_starts(page, left);
        gallery::draw(page, right);
    }
}

/// Whether the selected method has clusters to show, and no race of starts.
fn shows_clusters(state: &State) -> bool {
    state
        .method()
        .is_some_and(|method| method.cluster_summary.is_some() && method.race.frames.is_empty())
}

/// The columns that the selected method has been through, if it chooses a few.
fn column_trail(state: &State) -> Option<&ColumnTrail> {
    Some(&state.method()?.history.columns).filter(|trail| !trail.steps.is_empty())
}

/// The starts of an ascent or, in their place, the attempts of `auto`, the columns of `truncated` or
/// a method's clusters.
fn draw_starts(page: &mut Page<'_>, area: Rect) {
    if let Some(trail) = column_trail(page.state) {
        return columns::draw(page, area, trail);
    }
    match page.state.method().filter(|method| !method.attempts.is_empty()) {
        Some(method) => attempts::draw(page, area, method),
        None if shows_clusters(page.state) => clusters::draw(page, area),
        None => race::draw(page, area),
    }
}
