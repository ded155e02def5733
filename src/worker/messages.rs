//! What passes between the dashboard and the worker.

use std::sync::Arc;

use toml::Value;

use crate::error::{Error, Result};
use crate::job::{JobSpec, Outcome};
use crate::preset::Settings;
use crate::view::bounds::BoundMove;
use crate::view::inspect::{Answer, Focus};
use crate::view::snapshot::Snapshot;

/// What the dashboard asks of the worker.
pub enum Command {
    /// Sets a preset key: at once if it can change mid-run, and otherwise at the next restart.
    Set {
        key: String,
        value: Value,
    },
    Pause(bool),
    /// Takes one step, then pauses.
    Step,
    /// Limits the steps a second. `None` is full speed.
    Pace(Option<u32>),
    /// Searches again from step 0, with a new seed if one is given.
    Restart {
        seed: Option<u64>,
    },
    /// Restarts with these keys set or, if that fails, leaves them as they were.
    Rerun(Vec<(String, Value)>),
    /// Moves a bound of the finding in focus.
    MoveBound(BoundMove),
    /// Replaces the run with another.
    Open(Box<JobSpec>),
    Focus(Focus),
    /// Asks for an [`Event::Outcome`] to save.
    Report,
}

impl Command {
    /// Whether it replaces the job, so that the current work can be abandoned.
    pub(super) fn interrupts(&self) -> bool {
        matches!(self, Self::Restart { .. } | Self::Rerun(_) | Self::Open(_))
    }
}

/// A message that must not be skipped. Each answers a command, so they cannot pile up.
pub enum Event {
    /// A command failed, and the run goes on as it was.
    Refused(Error),
    Outcome(Result<Box<Outcome>>),
    /// There is no run, and the worker is gone.
    Ended(Error),
}

/// A snapshot, with the state of the worker that took it.
pub struct Update {
    pub snapshot: Snapshot,
    /// The answer to the query in focus.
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
