//! What a method reports of its progress.

use faer::MatRef;

use crate::judge::Candidate;
use crate::model::Verdict;

/// A start agrees with the leader if the cosine between them is at least this in size.
pub const AGREEMENT_COSINE: f64 = 0.9;

/// Where a method stands after a step.
#[derive(Default)]
pub struct Status<'a> {
    /// The phase that it is in, counted from 1.
    pub phase: usize,
    /// The best direction so far.
    pub leader: Option<&'a [f32]>,
    /// Its weights on the file's columns, if the prepared rows cannot express it.
    pub leader_weights: Option<&'a [f64]>,
    /// The value of the leader's index.
    pub index: Option<f64>,
    /// The norm of the leader's gradient. A method without gradients gives the size of its last move.
    pub gradient: Option<f64>,
    /// The leader's last step size.
    pub eta: Option<f64>,
    /// How many starts have reached the leader's direction, and how many there are.
    pub agreeing: Option<(usize, usize)>,
    /// Every start, for a method that runs many at once.
    pub starts: Option<Starts<'a>>,
    /// The tasks begun so far, for a method that works through a plan. The last may be unfinished.
    pub attempts: &'a [Attempt],
    /// The leader's columns with their standardised weights, for a method that chooses a few.
    pub columns: &'a [(usize, f64)],
}

impl<'a> Status<'a> {
    /// A status in phase 1 that reports only the leader and its index.
    pub(super) fn with_leader(leader: Option<&'a Candidate>) -> Self {
        Self {
            phase: 1,
            leader: leader.map(|leader| &leader.vector[..]),
            index: leader.map(|leader| leader.index.value),
            ..Self::default()
        }
    }
}

/// One task of a method's plan, as the dashboard lists it.
#[derive(Clone, Copy, Debug)]
pub struct Attempt {
    /// What the task looks for, in words.
    pub name: &'static str,
    /// How many leading components it searches.
    pub rank: usize,
    /// How many starts are climbing, while it is under way.
    pub starts: Option<usize>,
    /// The verdict and the index of the best candidate that it found.
    pub best: Option<(Verdict, f64)>,
}

/// The current iterate of every start.
pub struct Starts<'a> {
    /// A column for each start.
    pub directions: MatRef<'a, f32>,
    /// The index of each start.
    pub values: &'a [f64],
    /// The row of the table that each start was made from. It is empty for random starts.
    pub source_rows: &'a [usize],
}
