//! The views that the dashboard can show, and the choices that a user has within them.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use crate::view::inspect::RowChoice;

/// The pane in which the up and down keys move.
#[derive(Clone, Copy, PartialEq)]
pub enum Pane {
    Parameters,
    Methods,
}

/// What the main part of the screen shows.
#[derive(Clone, Copy, PartialEq)]
pub enum View {
    Overview,
    Race,
    Histograms,
    Findings,
    /// The findings and their reasons. The keys of the search work here too.
    Results,
    /// The results of a method that grows a tree.
    Tree,
    /// This and those below are pages: they fill the screen, and have keys of their own.
    Finding(Tab),
    Data,
    Row,
    Tour,
    Suspects,
}

impl View {
    /// Whether it shows a method's results, of whichever kind.
    pub fn is_results(self) -> bool {
        matches!(self, Self::Results | Self::Tree)
    }
}

/// The row that is shown whole, or was last.
#[derive(Clone)]
pub struct RowPage {
    pub choice: RowChoice,
    pub opened_from: View,
    /// How far it is scrolled.
    pub first_line: usize,
    /// How far it can be scrolled. The pane sets this, since it depends on how the text was wrapped.
    pub furthest_first_line: Arc<AtomicUsize>,
}

impl RowPage {
    pub fn new(choice: RowChoice, opened_from: View) -> Self {
        Self {
            choice,
            opened_from,
            first_line: 0,
            furthest_first_line: Arc::new(usize::MAX.into()),
        }
    }
}

/// What a finding's page shows: its explanation, its rows, or a scatter plot.
#[derive(Clone, Copy, PartialEq)]
pub enum Tab {
    Why,
    Who,
    Scatter,
}

/// The order of the comparison table.
#[derive(Clone, Copy, PartialEq)]
pub enum Sort {
    Preset,
    Overlap,
    Gain,
    Error,
    Index,
    Time,
    Name,
}
