//! The trait that every search implements.

use super::context::Context;
use super::status::Status;
use crate::error::Result;
use crate::judge::{Candidate, Partition};
use crate::model::{OutlierScorer, Stop};

/// A search in progress. The job owns the loop: it calls `step` until `stop` gives a reason.
pub trait Method: Send {
    /// Takes one step. If that is cancelled, the same step can be taken again.
    fn step(&mut self, context: &Context<'_>) -> Result<()>;

    /// Why there is no next step under the current settings, or `None` if there is one.
    ///
    /// [`Stop::Converged`] is only for a method that has met a test of convergence, or whose answer
    /// is exact. A method that has used up its steps or its plan gives [`Stop::StepLimit`].
    fn stop(&self, context: &Context<'_>) -> Option<Stop>;

    /// How many more steps it expects to take.
    fn remaining(&self, context: &Context<'_>) -> usize;

    /// Its progress so far, for the trace and the dashboard.
    fn status(&self) -> Status<'_>;

    /// Up to `count` candidates, best first. Each is a direction among the prepared rows, which
    /// [`judge`](crate::judge::judge) makes into a finding.
    fn directions(&self, count: usize, context: &Context<'_>) -> Result<Vec<Candidate>>;

    /// How many more strong findings it would give if it were asked for more than `count`.
    fn strong_findings_after(&self, _count: usize, _context: &Context<'_>) -> usize {
        0
    }

    /// Its clusters, if it makes any.
    fn partition(&self, _context: &Context<'_>) -> Option<Partition> {
        None
    }

    /// The function behind `outlier_score`, if it has fitted one.
    fn outlier_scorer(&self) -> Option<&OutlierScorer> {
        None
    }
}

/// The reason to stop, for an iteration that ends at a tolerance or after a number of steps.
pub fn converged_or_step_limit(has_converged: bool) -> Stop {
    if has_converged { Stop::Converged } else { Stop::StepLimit }
}

/// Steps a copy of the method, so that a cancelled step leaves the method as it was.
pub fn all_or_nothing<M: Clone>(
    method: &mut M,
    step: impl FnOnce(&mut M) -> Result<()>,
) -> Result<()> {
    let mut copy = method.clone();
    step(&mut copy)?;
    *method = copy;
    Ok(())
}
