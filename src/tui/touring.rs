//! What the keys, the clock and the worker's updates do to the tour.

use std::sync::Arc;
use std::time::Duration;

use super::keymap::TourAction;
use super::lists::beside;
use super::overlay::{Asking, Overlay};
use super::state::{Request, State};
use super::tour::{Picture, Tour, TourStop};
use super::views::View;
use crate::model::MethodState;
use crate::preset::Nudge;
use crate::view::inspect::Answer;
use crate::worker::Command;

/// The time between two positions of the tour. The screen skips those that the link has no room for.
pub const TICK: Duration = Duration::from_millis(80);
/// The tour rests at each plane for two seconds, which is long enough to read its title.
const TICKS_AT_A_STOP: usize = 25;
/// One press turns a column by 7.5°, so a key that is held turns it smoothly.
const TURN_BY_KEY: f64 = std::f64::consts::PI / 24.0;

impl State {
    pub fn is_tour_paused(&self) -> bool {
        if self.is_over() { self.tour.is_paused } else { self.paused }
    }

    /// Whether the selected method is still moving its findings.
    pub fn tour_follows_search(&self) -> bool {
        !self.is_over() && self.method().is_some_and(|method| method.state == MethodState::Running)
    }

    /// Whether [`tick`](Self::tick) has anything to do. If not, the dashboard sleeps.
    pub fn needs_ticks(&self) -> bool {
        let will_move_on = !self.is_tour_paused() && !self.tour_follows_search();
        self.tour.picture.as_ref().is_some_and(|picture| picture.is_turning || will_move_on)
    }

    /// Turns the picture a little or, once it has rested, sets out for the next finding.
    pub fn tick(&mut self) {
        if !self.needs_ticks() {
            return;
        }
        let follows_search = self.tour_follows_search();
        let Some(picture) = &mut self.tour.picture else { return };
        if picture.is_turning {
            self.tour.ticks_at_rest = 0;
            return picture.turn(follows_search);
        }
        self.tour.ticks_at_rest += 1;
        if self.tour.ticks_at_rest >= TICKS_AT_A_STOP {
            self.tour.ticks_at_rest = 0;
            let next = TourStop::next_finding(&picture.stop.findings, picture.stop.index);
            self.tour.lap += usize::from(next.is_none());
            self.focus.finding = next.unwrap_or(0);
            self.aim_tour();
        }
    }

    /// Points the tour at the selected finding, as it now is. Leaving the page ends the tour.
    pub(super) fn aim_tour(&mut self) {
        if self.view != View::Tour {
            self.tour = Tour::default();
            return;
        }
        let (Some(Answer::Sample(sample)), Some(method), Some((index, _))) =
            (self.answer.as_deref(), self.method(), self.finding())
        else {
            self.tour.picture = None;
            return;
        };
        let sample = Arc::clone(sample);
        let is_paused = self.is_tour_paused();
        let lap = self.tour.lap;
        let current = self.tour.picture.as_ref().filter(|old| Arc::ptr_eq(&old.sample, &sample));
        let is_same_stop =
            current.is_some_and(|old| (old.stop.index, old.stop.lap) == (index, lap));
        if is_same_stop && current.is_some_and(|old| Arc::ptr_eq(&old.stop.findings, &method.found))
        {
            return;
        }
        let stop = TourStop::new(&sample, self.searched_columns(), &method.found, index, lap);
        self.tour.picture = match (self.tour.picture.take(), stop) {
            (_, None) => None,
            (Some(mut picture), Some(stop)) if Arc::ptr_eq(&picture.sample, &sample) => {
                // The worker's last word on a search that was just paused must not move the picture.
                picture.is_turning |= !(is_paused && is_same_stop);
                picture.is_at_stop &= !picture.is_turning;
                picture.stop = Arc::new(stop);
                Some(picture)
            }
            (old, Some(stop)) => Some(Picture::new(sample, stop, old.is_none() && !is_paused)),
        };
    }

    pub(super) fn steer_tour(&mut self, action: TourAction) -> Option<Request> {
        match action {
            TourAction::Pause => return self.pause_tour(!self.is_tour_paused()),
            TourAction::Axis(nudge) => {
                let axes = self.tour_axes();
                let selected = self.tour.selected_axis.min(axes.len().saturating_sub(1));
                self.tour.selected_axis = beside(selected, axes.len(), nudge);
            }
            TourAction::Turn(nudge) => {
                let column = self.selected_tour_column()?;
                let angle = if nudge == Nudge::Up { TURN_BY_KEY } else { -TURN_BY_KEY };
                self.tour.picture.as_mut()?.turn_column(column, angle);
                return self.pause_tour(true);
            }
            TourAction::NameColumn => {
                self.overlay = Some(Overlay::Prompt(Asking::TourColumn, String::new()))
            }
            TourAction::Labels if self.has_labels() => self.tour.colours_labels ^= true,
            TourAction::Labels => self.say_that_there_are_no_labels(),
        }
        None
    }

    /// A search that is under way is paused with the tour, so that nothing on the screen moves.
    fn pause_tour(&mut self, is_paused: bool) -> Option<Request> {
        if let Some(picture) = &mut self.tour.picture {
            picture.is_turning = !is_paused;
        }
        if self.is_over() {
            self.tour.is_paused = is_paused;
            return None;
        }
        self.paused = is_paused;
        Some(Request::Worker(vec![Command::Pause(is_paused)]))
    }

    /// Adds a column to the axes, and selects it.
    pub(super) fn add_tour_column(&mut self, name: String) {
        let column = self.searched_columns().iter().position(|own| *own == name);
        self.tour.named_column = Some(name);
        let position = self.tour_axes().iter().position(|&axis| Some(axis) == column);
        self.tour.selected_axis = position.unwrap_or(0);
    }

    /// The columns that are drawn as axes.
    pub fn tour_axes(&self) -> Vec<usize> {
        let is_named = |name| Some(name) == self.tour.named_column.as_ref();
        let named = self.searched_columns().iter().position(is_named);
        self.tour.picture.as_ref().map_or(Vec::new(), |picture| picture.axes(named))
    }

    pub fn selected_tour_column(&self) -> Option<usize> {
        self.tour_axes().into_iter().take(self.tour.selected_axis + 1).next_back()
    }
}
