//! What passes between the dashboard and the worker.

use std::sync::Arc;

use toml::Value;

use crate::error::{Error, Result};
use crate::job::{JobSpec, Outcome};
use crate::preset::{Nudge, Settings};
use crate::view::inspect::Focus;
use crate::view::inspect::{Answer, WhichBound};
use crate::view::snapshot::Snapshot;

pub enum Command {
    Set {
        key: String,
        value: Value,
    },
    Pause(bool),
    /// One step, then pause.
    Step,
    /// Steps a second; `None` is full speed.
    Pace(Option<u32>),
    Restart {
        seed: Option<u64>,
    },
    /// Restarts with these keys set or, if that fails, leaves them as they were.
    Rerun(Vec<(String, Value)>),
    /// Of the finding in focus; `None` puts its bounds back.
    MoveBound(Option<(WhichBound, Nudge)>),
    Open(Box<JobSpec>),
    Focus(Focus),
    /// Answered by [`Event::Outcome`].
    Report,
}

impl Command {
    pub(super) fn interrupts(&self) -> bool {
        matches!(self, Self::Restart { .. } | Self::Rerun(_) | Self::Open(_))
    }
}

/// What must not be skipped. Each answers a command, so they cannot pile up either.
pub enum Event {
    /// The run goes on as it was.
    Refused(Error),
    Outcome(Result<Box<Outcome>>),
    /// There is no run, and the worker is gone.
    Ended(Error),
}

/// A snapshot, with the state of the worker that took it.
pub struct Update {
    pub snapshot: Snapshot,
    /// To the query in focus.
    pub answer: Option<Arc<Answer>>,
    pub title: String,
    /// The settings in force, and those that wait for a restart.
    pub wanted: Settings,
    pub paused: bool,
    /// Steps a second, as measured.
    pub rate: Option<f64>,
    /// How many commands have been dealt with.
    pub commands: usize,
}
