//! All the starts of an ascent, and which of them take the next step.

use faer::Mat;

use super::batches::Batch;
use super::climb::Climb;
use super::step_size::StepSize;
use crate::error::Result;
use crate::linalg::products::columns;

/// The second phase takes as many starts as keep cells × starts below this,
const FINALIST_WORK: usize = 100_000_000;
/// but at least this many, which is one tile of the kernel.
const MIN_FINALISTS: usize = 96;
/// Large steps scatter the starts around one maximum widely. So when finalists are chosen, a cosine
/// this low already counts as the same maximum.
const SAME_MAXIMUM_COSINE: f32 = 0.7;

#[derive(Clone, Copy, PartialEq)]
enum StartState {
    /// It has not begun.
    Waiting,
    Climbing,
    /// It was merged into the start with this number, and is kept as a copy of it.
    Follows(usize),
    /// It is at a local maximum, and takes no more steps.
    Converged,
    /// It was not taken into the second phase.
    Dropped,
}

/// The starts of an ascent, each with its state.
pub struct StartPool {
    /// The iterates of all starts. One that is waiting or dropped has NaN as its best value.
    pub climb: Climb,
    states: Vec<StartState>,
}

impl StartPool {
    /// A pool in which every start is waiting.
    pub fn new(directions: Mat<f32>) -> Self {
        let states = vec![StartState::Waiting; directions.ncols()];
        Self { climb: Climb::unmeasured(directions), states }
    }

    fn in_state(&self, state: StartState) -> Vec<usize> {
        (0..self.states.len()).filter(|&j| self.states[j] == state).collect()
    }

    /// The starts that have not begun.
    pub fn waiting(&self) -> Vec<usize> {
        self.in_state(StartState::Waiting)
    }

    /// How many starts have begun.
    pub fn launched_count(&self) -> usize {
        self.states.iter().filter(|&&state| state != StartState::Waiting).count()
    }

    /// Whether no start is climbing any more.
    pub fn has_converged(&self) -> bool {
        !self.states.contains(&StartState::Climbing)
    }

    /// The starts that have begun, are finite and follow no other, best first.
    pub fn ranked(&self) -> Vec<usize> {
        let mut ranking = self.climb.ranking();
        ranking.retain(|&j| matches!(self.states[j], StartState::Climbing | StartState::Converged));
        ranking
    }

    /// The starts of [`ranked`](Self::ranked), sorted by number.
    pub fn independent(&self) -> Vec<usize> {
        let mut starts = self.ranked();
        starts.sort_unstable();
        starts
    }

    /// As many starts as are cheap to finish on all rows. The best start at each maximum comes
    /// before the second best at any.
    pub fn finalists(&self, batch: &Batch<'_>) -> Vec<usize> {
        let ranked = self.ranked();
        let originals = self.climb.find_duplicates(&ranked, SAME_MAXIMUM_COSINE, batch.is_even());
        let mut starts: Vec<_> = ranked.into_iter().zip(originals).collect();
        starts.sort_by_key(|(_, original)| original.is_some());
        let cells = batch.context.prepared.rows.as_slice().len();
        let count = (FINALIST_WORK / cells).max(MIN_FINALISTS);
        starts.into_iter().take(count).map(|(j, _)| j).collect()
    }

    /// Begins these starts, and takes the steps that they have missed.
    pub fn launch(
        &mut self,
        starts: &[usize],
        missed_steps: usize,
        step_size: StepSize,
        batch: &Batch<'_>,
    ) -> Result<()> {
        let mut launched = Climb::begin(columns(self.climb.u.as_ref(), starts), batch)?;
        for _ in 0..missed_steps {
            launched.step(step_size, batch)?;
        }
        self.climb.set_subset(starts, &launched);
        for &j in starts {
            self.states[j] = StartState::Climbing;
        }
        Ok(())
    }

    /// Begins these starts again from their best iterates. The others are dropped, unless they are
    /// waiting or follow another.
    pub fn restart_from_best(&mut self, starts: &[usize], batch: &Batch<'_>) -> Result<()> {
        let restarted = Climb::begin(columns(self.climb.best.as_ref(), starts), batch)?;
        for (j, state) in self.states.iter_mut().enumerate() {
            if !matches!(state, StartState::Follows(_) | StartState::Waiting) {
                *state = StartState::Dropped;
                self.climb.best_values[j] = f64::NAN;
            }
        }
        self.climb.set_subset(starts, &restarted);
        for &j in starts {
            self.states[j] = StartState::Climbing;
        }
        self.update_followers();
        Ok(())
    }

    /// Takes one step from each start that is climbing.
    pub fn step(&mut self, step_size: StepSize, batch: &Batch<'_>) -> Result<()> {
        let climbing = self.in_state(StartState::Climbing);
        if climbing.len() == self.states.len() {
            return self.climb.step(step_size, batch);
        }
        let mut subset = self.climb.subset(&climbing);
        subset.step(step_size, batch)?;
        self.climb.set_subset(&climbing, &subset);
        self.update_followers();
        Ok(())
    }

    /// Measures the starts again after φ or ψ was changed. The maxima have moved, so starts that
    /// had converged climb again.
    pub fn remeasure(&mut self, batch: &Batch<'_>) -> Result<()> {
        self.climb.remeasure(batch)?;
        for j in self.in_state(StartState::Converged) {
            self.states[j] = StartState::Climbing;
        }
        Ok(())
    }

    /// Makes a start follow a better one if the cosine between their best iterates is above
    /// `min_cosine`. Its own followers go with it.
    pub fn merge(&mut self, min_cosine: f32, batch: &Batch<'_>) {
        let ranked = self.ranked();
        let originals = self.climb.find_duplicates(&ranked, min_cosine, batch.is_even());
        for (j, original) in ranked.into_iter().zip(originals) {
            let Some(better) = original else { continue };
            for state in &mut self.states {
                if *state == StartState::Follows(j) {
                    *state = StartState::Follows(better);
                }
            }
            self.states[j] = StartState::Follows(better);
        }
        self.update_followers();
    }

    /// Stops the starts that further steps would not move.
    pub fn mark_converged(&mut self) {
        for j in self.in_state(StartState::Climbing) {
            if self.climb.last_steps[j].has_converged(self.climb.values[j]) {
                self.states[j] = StartState::Converged;
            }
        }
    }

    fn update_followers(&mut self) {
        for (j, state) in self.states.iter().enumerate() {
            if let &StartState::Follows(leader) = state {
                self.climb.copy_start(leader, j);
            }
        }
    }
}
