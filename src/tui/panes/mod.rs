//! Lays the panes out. Each draws from the state, and computes nothing about the data.

mod attempts;
mod canvas;
mod clusters;
mod convergence;
mod data;
mod findings;
mod gallery;
mod histogram;
mod inspection;
mod layout;
mod members;
mod methods;
mod overlays;
mod page;
mod parameters;
pub mod phases;
mod projection;
mod race;
mod scatter;
mod sparkline;
mod status;
mod why;

use ratatui::buffer::Buffer;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::{Line, Span};

pub use page::Page;

use super::screen::Scene;
use super::state::{State, View};
use super::theme::{FAINT, Theme};
use crate::methods::Family;
use crate::model::MethodState;
use crate::text::cut;

/// From this size on, the overview has room for every pane.
const LARGE: (u16, u16) = (100, 36);

/// The bit of each dot in a braille cell, by column and line.
const DOTS: [[u8; 4]; 2] = [[0x01, 0x02, 0x04, 0x40], [0x08, 0x10, 0x20, 0x80]];

impl Scene for State {
    fn prompts(&self) -> usize {
        self.prompts
    }

    fn draw(&self, theme: Theme, buffer: &mut Buffer) {
        Page::fill(self, theme, buffer, |page, area| {
            let [header, body, message, footer] =
                Layout::vertical([Length(1), Fill(1), Length(1), Length(1)]).areas(area);
            status::header(page, header);
            match self.view {
                View::Finding(tab) if self.snapshot.is_some() => inspection::draw(page, body, tab),
                View::Data if self.snapshot.is_some() => data::draw(page, body),
                View::Race if shows_clusters(self) => clusters::draw(page, body),
                _ => draw_body(page, body, area.width >= LARGE.0 && area.height >= LARGE.1),
            }
            status::message(page, message);
            status::footer(page, footer);
            overlays::draw(page, body);
        });
    }
}

fn draw_body(page: &mut Page<'_>, body: Rect, is_large: bool) {
    let halves = |area, left, right| Layout::horizontal([Fill(left), Fill(right)]).areas::<2>(area);
    let in_use =
        page.state.table().iter().filter(|line| line.on || line.view.is_some()).count() as u16;
    let controls_height =
        (in_use + 3).max(if is_large { body.height * 3 / 10 } else { 8 }).min(body.height * 4 / 7);
    let [charts, controls] = Layout::vertical([Fill(1), Length(controls_height)]).areas(body);

    let [table, parameters] =
        Layout::horizontal([Fill(1), Length((body.width / 4).clamp(25, 44))]).areas(controls);
    parameters::draw(page, parameters);
    let has_findings = is_large && table.width >= 100 && page.state.view != View::Findings;
    if has_findings {
        let [table, findings] = halves(table, 4, 3);
        methods::draw(page, table);
        findings::draw(page, findings);
    } else {
        methods::draw(page, table);
    }

    match page.state.view {
        _ if page.state.snapshot.is_none() => status::loading(page, charts),
        View::Race => draw_course(page, charts),
        View::Histograms => gallery::draw(page, charts),
        View::Findings => {
            let [left, right] = halves(charts, 9, 11);
            findings::draw(page, left);
            projection::draw(page, right);
        }
        _ if matches!(page.state.family(), Some(Family::General)) => clusters::draw(page, charts),
        View::Overview | View::Finding(_) | View::Data => {
            let [upper, lower] =
                Layout::vertical([Fill(6), Fill(if is_large { 5 } else { 0 })]).areas(charts);
            let [left, right] = halves(upper, 1, 1);
            // Once `auto` has ended, what it found says more than how it got there.
            let has_ended = page.state.method().is_some_and(|method| method.remaining == 0);
            match has_ended && !has_findings && page.state.family() == Some(Family::Auto) {
                true => findings::draw(page, left),
                false => convergence::draw(page, left),
            }
            projection::draw(page, right);
            if is_large {
                let [left, right] = halves(lower, 1, 1);
                draw_course(page, left);
                gallery::draw(page, right);
            }
        }
    }
}

/// Whether the selected method has clusters to show, and no race of starts.
fn shows_clusters(state: &State) -> bool {
    state
        .method()
        .is_some_and(|method| method.cluster_summary.is_some() && method.race.frames.is_empty())
}

/// The starts of one ascent, the attempts of a method that makes many, or clusters.
fn draw_course(page: &mut Page<'_>, area: Rect) {
    match page.state.method().filter(|method| !method.attempts.is_empty()) {
        Some(method) => attempts::draw(page, area, method),
        None if shows_clusters(page.state) => clusters::draw(page, area),
        None => race::draw(page, area),
    }
}

impl Page<'_> {
    /// Says why the selected method has nothing to show.
    fn explain_absence(&mut self, area: Rect) {
        const NOTHING: &str = "This method has nothing to show here.";
        let text = match self.state.method().map(|method| &method.state) {
            _ if self.state.previewing => "Replaying to the saved step…".into(),
            Some(MethodState::Failed(error)) => crate::text::printable(&error.to_string()),
            Some(MethodState::Stopped(stop)) => stop.advice().unwrap_or(NOTHING).into(),
            _ if !self.state.wanted.methods.contains(&self.state.focus.method) => {
                "This method is off; x turns it on.".into()
            }
            _ if self.state.method().is_some_and(|method| method.history.steps > 0) => {
                NOTHING.into()
            }
            _ => "No step has been taken yet.".into(),
        };
        self.remark(area, &text);
    }

    /// A square of each stack's fill, with its text, in at most a fifth of `area`.
    fn legend(
        &self,
        entries: impl Iterator<Item = (usize, String)>,
        area: Rect,
    ) -> Vec<Line<'static>> {
        let entry = |(stack, text): (usize, String)| {
            let ((glyph, style), text) = (
                self.theme.fill(stack),
                format!(" {} ", cut(&text, (area.width / 3).clamp(12, 40))),
            );
            vec![Span::raw(" "), Span::styled(glyph, style), Span::raw(text)]
        };
        let (mut lines, most) = (
            flowed(entries.map(entry), area.width.saturating_sub(1)),
            usize::from(area.height / 5).max(1),
        );
        let left_out: usize = lines.iter().skip(most).map(|line| line.spans.len() / 3).sum();
        lines.truncate(most);
        if let Some(last) = lines.last_mut().filter(|_| left_out > 0) {
            last.push_span(Span::styled(format!("+{left_out}"), FAINT));
        }
        lines
    }
}

/// As many entries to a line as fit.
fn flowed(entries: impl IntoIterator<Item = Vec<Span<'static>>>, width: u16) -> Vec<Line<'static>> {
    let mut lines: Vec<Line<'_>> = Vec::new();
    for entry in entries.into_iter().map(Line::from) {
        match lines.last_mut().filter(|line| line.width() + entry.width() <= width.into()) {
            Some(line) => line.extend(entry),
            None => lines.push(entry),
        }
    }
    lines
}

fn braille(dots: u8) -> char {
    char::from_u32(0x2800 + u32::from(dots)).unwrap_or(' ')
}

fn wrapped(text: &str, width: u16) -> Vec<String> {
    textwrap::wrap(text, usize::from(width.max(1))).into_iter().map(Into::into).collect()
}

/// The first line to show of `len`, so that `selected` is among the `room` that fit.
fn scroll(selected: usize, len: usize, room: u16) -> usize {
    selected.saturating_sub(usize::from(room) / 2).min(len.saturating_sub(room.into()))
}

/// Which way a scrolled list goes on.
fn more(first: usize, len: usize, room: u16) -> &'static str {
    match (first > 0, first + usize::from(room) < len) {
        (true, true) => "↑↓ more",
        (true, false) => "↑ more",
        (false, true) => "↓ more",
        (false, false) => "",
    }
}

/// Round ends that hold `low..=high`, so that a chart is not rescaled at every step.
fn round_range((low, high): (f64, f64)) -> (f64, f64) {
    let span = (high - low).max(1e-3 * high.abs().max(low.abs())).max(1e-12);
    let grain = 10f64.powf((span / 1.5).log10().floor());
    let low = (low / grain).floor() * grain;
    (low, ((high / grain).ceil() * grain).max(low + grain))
}
