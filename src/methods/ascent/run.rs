//! A self-contained ascent for one kind of group, as `auto` and `--like` use it.
//!
//! The starts first wander with large steps, and those that reach the same direction are merged.
//! The best few then converge with small steps.

use std::sync::Arc;

use faer::Mat;

use super::batches::{Batch, BatchSource};
use super::climb::Climb;
use super::guide::Guide;
use super::step_size::StepSize;
use crate::error::Result;
use crate::linalg::Matrix;
use crate::linalg::products::columns;
use crate::methods::context::Context;
use crate::methods::index::{BuiltinIndex, Index, is_even};
use crate::methods::starts::normalise_columns;
use crate::tuning::{ETA_FACTOR, MERGE_COSINE, WEAKEST_PULL};

/// The large steps in one round. Starts are merged after each round, so shorter rounds waste fewer
/// steps on duplicates, and spend more time comparing starts.
pub const STEPS_PER_ROUND: usize = 10;
/// At least this many of the best starts go on to the small steps.
const MIN_FINALISTS: usize = 16;
/// The small steps end after this many, or once every gradient is shorter than the tolerance.
/// Polishing follows, so they need not be exact.
const MAX_SMALL_STEPS: usize = 20;
const GRADIENT_TOLERANCE: f64 = 1e-3;

/// A kind of group, and how to climb to it.
#[derive(Clone, Copy, PartialEq)]
pub struct Objective {
    /// What the dashboard calls it.
    pub name: &'static str,
    index: BuiltinIndex,
    /// The limits on the size of a large step. With too small a step, starts settle on maxima of
    /// noise. With too large a step, they do not stay near a real one.
    min_eta: f64,
    max_eta: f64,
    /// The most distinct directions that a run returns. Each costs several passes over all rows.
    max_results: usize,
}

impl Objective {
    pub const RARE_GROUPS: Self = Self {
        name: "rare groups",
        index: BuiltinIndex::Relu2,
        min_eta: 2.5,
        max_eta: 2.5,
        max_results: 8,
    };
    pub const SPARSE_SIGNALS: Self = Self {
        name: "sparse signals",
        index: BuiltinIndex::Abs,
        min_eta: 3.0,
        max_eta: 4.5,
        max_results: 2,
    };
    pub const BALANCED_GROUPS: Self = Self {
        name: "balanced groups",
        index: BuiltinIndex::AbsMax,
        min_eta: 3.5,
        max_eta: 3.5,
        max_results: 3,
    };
}

/// An ascent in progress, on full batches of some white rows.
#[derive(Clone)]
pub struct AscentRun {
    objective: Objective,
    index: Arc<dyn Index>,
    rows: Arc<Matrix>,
    climb: Climb,
    large_steps_left: usize,
    /// The guide, if there is one, and how strongly it pulls each start.
    guide: Option<(Arc<Guide>, Vec<f32>)>,
}

impl AscentRun {
    /// Begins from the columns of `starts`, which need not have unit length.
    pub fn begin(
        objective: Objective,
        rows: Arc<Matrix>,
        mut starts: Mat<f32>,
        large_steps: usize,
        context: &Context<'_>,
    ) -> Result<Self> {
        normalise_columns(&mut starts);
        let index = objective.index.function();
        let climb = Climb::begin(starts, &full_batch(&*index, &rows, context))?;
        Ok(Self { objective, index, rows, climb, large_steps_left: large_steps, guide: None })
    }

    /// Lets a guide pull the starts in all rounds but the last, in which they are compared without
    /// it. A guide can mislead, so the starts are pulled with different strengths.
    pub fn guided_by(self, guide: Guide) -> Self {
        const STRENGTHS: usize = 8;
        let strength = |start: usize| {
            let share = (start % STRENGTHS) as f32 / (STRENGTHS - 1) as f32;
            WEAKEST_PULL + share * (1.0 - WEAKEST_PULL)
        };
        let strengths = (0..self.start_count()).map(strength).collect();
        Self { guide: Some((guide.into(), strengths)), ..self }
    }

    pub fn is_guided(&self) -> bool {
        self.guide.is_some()
    }

    /// How many starts are still climbing.
    pub fn start_count(&self) -> usize {
        self.climb.values.len()
    }

    /// The most calls of [`advance`](Self::advance) that are still needed.
    pub fn rounds_left(&self) -> usize {
        self.large_steps_left.div_ceil(STEPS_PER_ROUND)
    }

    /// Takes a round of large steps. The last round also takes the small steps, and returns the
    /// directions reached as columns, best first.
    pub fn advance(&mut self, context: &Context<'_>) -> Result<Option<Mat<f32>>> {
        let Objective { min_eta, max_eta, max_results, .. } = self.objective;
        let batch = full_batch(&*self.index, &self.rows, context);
        let eta = ETA_FACTOR * (self.rows.len() as f64 / self.rows.dims() as f64).sqrt();
        let step_size = StepSize::Fixed(eta.clamp(min_eta, max_eta));
        let guide = self.guide.as_ref().filter(|_| self.rounds_left() > 1);
        for _ in 0..STEPS_PER_ROUND.min(self.large_steps_left) {
            if let (Some((guide, strengths)), Some(gradients)) =
                (guide, &mut self.climb.cached_gradients)
            {
                guide.pull(&self.climb.u, strengths, gradients);
            }
            self.climb.step(step_size, &batch)?;
        }
        self.large_steps_left = self.large_steps_left.saturating_sub(STEPS_PER_ROUND);

        // Once nearly all starts have merged, further large steps would find nothing new.
        let mut distinct = self.distinct_starts(&self.climb);
        if self.large_steps_left > 0 && distinct.len() > 2 * max_results {
            self.climb = self.climb.subset(&distinct);
            if let Some((_, strengths)) = &mut self.guide {
                *strengths = distinct.iter().map(|&start| strengths[start]).collect();
            }
            return Ok(None);
        }

        distinct.truncate(MIN_FINALISTS.max(2 * max_results));
        let mut finalists = Climb::begin(columns(self.climb.best.as_ref(), &distinct), &batch)?;
        for _ in 0..MAX_SMALL_STEPS {
            finalists.step(StepSize::Adaptive, &batch)?;
            if finalists.last_steps.iter().all(|step| step.gradient_norm < GRADIENT_TOLERANCE) {
                break;
            }
        }
        let mut best = self.distinct_starts(&finalists);
        best.truncate(max_results);
        Ok(Some(columns(finalists.best.as_ref(), &best)))
    }

    /// Takes all remaining rounds, and returns the directions reached.
    pub fn finish(mut self, context: &Context<'_>) -> Result<Mat<f32>> {
        loop {
            if let Some(directions) = self.advance(context)? {
                return Ok(directions);
            }
        }
    }

    /// The starts that duplicate no better start, best first.
    fn distinct_starts(&self, climb: &Climb) -> Vec<usize> {
        let ranking = climb.ranking();
        let originals = climb.find_duplicates(&ranking, MERGE_COSINE, is_even(&*self.index));
        let starts = ranking.into_iter().zip(originals);
        starts.filter(|(_, original)| original.is_none()).map(|(start, _)| start).collect()
    }
}

/// A batch of all `rows`, with `index` as both φ and ψ.
fn full_batch<'a>(index: &'a dyn Index, rows: &'a Matrix, context: &'a Context<'a>) -> Batch<'a> {
    Batch {
        rows,
        phi: index,
        psi: index,
        source: &BatchSource::Full,
        number: 0,
        validation_batch: None,
        context,
    }
}
