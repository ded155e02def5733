//! The methods. Each advances one step at a time, and has no thread, clock or I/O of its own.

pub mod ascent;
mod auto;
mod baselines;
mod centres;
mod cure;
mod general;
pub mod index;
mod kernel;
mod kinds;
mod spectral;
mod starts;
pub mod typed;

use faer::MatRef;
use serde::{Deserialize, Serialize};

pub use baselines::Features;
pub use kinds::{Family, KINDS, Kind};

use crate::error::Result;
use crate::exec::{Exec, Stream, stream};
use crate::judge::{Candidate, FindingSettings, Partition};
use crate::linalg::Rows;
use crate::model::{OutlierScorer, Stop, Verdict};
use crate::prepare::{PrepareSettings, Prepared};
use crate::table::{Table, TableRow};

/// A start agrees with the leader if the cosine between them is at least this.
const AGREEMENT: f64 = 0.9;

/// The tables of a preset that can differ from one method to the next.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MethodSettings {
    pub prepare: PrepareSettings,
    pub auto: auto::AutoSettings,
    pub ascent: ascent::AscentSettings,
    pub spectral: spectral::SpectralSettings,
    pub cure: cure::CureSettings,
    pub baselines: baselines::BaselineSettings,
    pub findings: FindingSettings,
    /// Of the formulas in `ascent`.
    #[serde(default)]
    pub constants: typed::Constants,
}

/// All that a method may see. There are no labels here, and no planted direction.
pub struct Context<'a> {
    pub kind: Kind,
    pub prepared: &'a Prepared,
    /// The same rows before they were prepared.
    pub table: &'a Table,
    /// Their height and width, if they are images.
    pub image: Option<[usize; 2]>,
    /// The rows that the user has named as known members.
    pub examples: &'a [TableRow],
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

    /// How many more steps it expects to take.
    fn remaining(&self, context: &Context<'_>) -> usize;

    fn status(&self) -> Status<'_>;

    /// Up to `count` directions, best first.
    fn directions(&self, count: usize, context: &Context<'_>) -> Result<Vec<Candidate>>;

    /// Its clusters, if it makes any.
    fn partition(&self) -> Option<Partition> {
        None
    }

    fn outlier_scorer(&self) -> Option<&OutlierScorer> {
        None
    }
}

impl Stop {
    fn unless_cut_short(is_cut_short: bool) -> Self {
        if is_cut_short { Self::StepLimit } else { Self::Converged }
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
    /// The norm of the leader's gradient or, where there is none, of its last move.
    pub gradient: Option<f64>,
    /// The leader's last step size.
    pub eta: Option<f64>,
    /// How many starts have reached the leader's direction, and how many there are.
    pub agreeing: Option<(usize, usize)>,
    pub starts: Option<Starts<'a>>,
    /// Of a method that tries one thing after another; the last may be under way.
    pub attempts: &'a [Attempt],
}

/// Something that a method has tried.
#[derive(Clone, Copy, Debug)]
pub struct Attempt {
    pub name: &'static str,
    pub rank: usize,
    /// How many starts are climbing, while it is under way.
    pub starts: Option<usize>,
    /// The verdict on the best that it found, and its index.
    pub best: Option<(Verdict, f64)>,
}

impl<'a> Status<'a> {
    fn led_by(leader: Option<&'a Candidate>) -> Self {
        let (index, leader) = leader.map(|leader| (leader.index.value, &leader.vector[..])).unzip();
        Self { phase: 1, leader, index, ..Self::default() }
    }
}

/// All starts, where they are now.
pub struct Starts<'a> {
    pub directions: MatRef<'a, f32>,
    pub values: &'a [f64],
    /// The row that each began at; empty for random starts.
    pub origins: &'a [usize],
}

/// Steps a copy of the method, so that a cancelled step leaves the method as it was.
fn all_or_nothing<M: Clone>(method: &mut M, step: impl FnOnce(&mut M) -> Result<()>) -> Result<()> {
    let mut copy = method.clone();
    step(&mut copy)?;
    *method = copy;
    Ok(())
}
