//! The methods. Each advances one step at a time, and has no thread, clock or I/O of its own.

pub mod ascent;
mod starts;

use faer::MatRef;
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::exec::{Exec, Stream, stream};
use crate::judge::{Direction, FindingSettings};
use crate::prepare::{PrepareSettings, Prepared};
use crate::rows::Rows;
use ascent::{Ascent, AscentSettings, Batches};

/// A method, as the preset names it.
#[derive(Clone, Copy)]
pub struct Kind {
    pub name: &'static str,
    pub family: Family,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    /// Climbs `phi`, and selects by `psi`.
    Ascent { phi: &'static str, psi: &'static str },
}

pub const KINDS: [Kind; 5] = [
    Kind { name: "relu2", family: Family::Ascent { phi: "relu2", psi: "relu2" } },
    Kind { name: "kurtosis", family: Family::Ascent { phi: "kurtosis", psi: "abs" } },
    Kind { name: "abs", family: Family::Ascent { phi: "abs", psi: "abs" } },
    Kind { name: "absmax", family: Family::Ascent { phi: "absmax", psi: "absmax" } },
    Kind { name: "skewness", family: Family::Ascent { phi: "skewness", psi: "skewness" } },
];

impl Kind {
    pub fn named(name: &str) -> Option<Self> {
        KINDS.into_iter().find(|kind| kind.name == name)
    }

    /// How the rows are prepared for this method.
    pub fn preparation(self, settings: &MethodSettings) -> PrepareSettings {
        match self.family {
            // Whitening is fitted to all rows, after which none would be unseen.
            Family::Ascent { .. } if settings.ascent.batches == Batches::Fresh => {
                PrepareSettings { whiten: false, ..settings.prepare }
            }
            Family::Ascent { .. } => settings.prepare,
        }
    }

    pub fn start(self, context: &Context<'_>) -> Result<Box<dyn Method>> {
        Ok(match self.family {
            Family::Ascent { phi, psi } => Box::new(Ascent::start(phi, psi, context)?),
        })
    }
}

/// The tables of a preset that can differ from one method to the next.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MethodSettings {
    pub prepare: PrepareSettings,
    pub ascent: AscentSettings,
    pub findings: FindingSettings,
}

/// All that a method may see. There are no labels here, and no planted direction.
pub struct Context<'a> {
    pub kind: Kind,
    pub prepared: &'a Prepared,
    /// Further rows of a synthetic model, not yet prepared.
    pub unseen: Option<&'a dyn Rows>,
    pub settings: &'a MethodSettings,
    /// `data.p`, which only the paper's step size reads.
    pub p: f64,
    pub seed: u64,
    pub exec: &'a Exec,
}

impl Context<'_> {
    /// A random stream of this method's own.
    fn stream(&self, purpose: &str, number: usize) -> Stream {
        stream(self.seed, &format!("{}/{purpose}", self.kind.name), number)
    }
}

pub trait Method: Send {
    /// Takes one step. If that is cancelled, the same step can be taken again.
    fn step(&mut self, context: &Context<'_>) -> Result<()>;

    /// Why there is no next step under the present settings, if there is none.
    fn stop(&self, context: &Context<'_>) -> Option<Stop>;

    /// The most steps that are still to come.
    fn remaining(&self, context: &Context<'_>) -> usize;

    fn status(&self) -> Status<'_>;

    /// Up to `count` directions, best first.
    fn directions(&self, count: usize, context: &Context<'_>) -> Result<Vec<Direction>>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    StepLimit,
    Diverged,
    OutOfRows,
}

impl Stop {
    pub fn name(self) -> &'static str {
        match self {
            Self::StepLimit => "step-limit",
            Self::Diverged => "diverged",
            Self::OutOfRows => "out-of-rows",
        }
    }
}

/// Where a method stands after a step.
#[derive(Default)]
pub struct Status<'a> {
    /// From 1.
    pub phase: usize,
    /// The best direction so far.
    pub leader: Option<&'a [f32]>,
    /// The leader's index.
    pub index: Option<f64>,
    /// The norm of the leader's gradient.
    pub gradient: Option<f64>,
    /// The leader's last step size.
    pub eta: Option<f64>,
    /// How many starts have reached the leader's direction.
    pub agreeing: Option<usize>,
    pub starts: Option<Starts<'a>>,
}

/// All starts, where they are now.
pub struct Starts<'a> {
    pub directions: MatRef<'a, f32>,
    pub values: &'a [f64],
    /// The row that each began at; empty for random starts.
    pub origins: &'a [usize],
}
