//! Algorithm 1 of Eppert, Mukherjee and Ghoshdastidar: climb with large steps, then climb from
//! each start's best iterate with small ones. Algorithm 2, the climb itself, is in `climb.rs`.
//!
//! `ascent.shortcuts` adds three things that the paper does not have. A few starts go first
//! (`pilot.rs`), starts that have met or converged take no more steps (`start_pool.rs`), and the
//! first phase uses a sample of a very large table.

mod batches;
mod bookkeeping;
mod climb;
pub(super) mod guide;
mod pilot;
pub(super) mod run;
mod select;
pub(super) mod settings;
mod start_pool;
mod step_size;

use std::sync::Arc;

use faer::Mat;

pub use settings::Batches;

use super::context::Context;
use super::index::{BuiltinIndex, Index};
use super::method::Method;
use super::starts::{self, InitialDirections};
use super::status::{AGREEMENT_COSINE, Starts, Status};
use super::typed::index_or_default;
use crate::error::Result;
use crate::judge::Candidate;
use crate::linalg::Matrix;
use crate::linalg::products::dot;
use crate::model::Stop;
use batches::{Batch, BatchSource};
use pilot::Pilot;
use settings::{Init, PsiBatch};
use start_pool::StartPool;
use step_size::StepSize;

/// After every few steps, a start follows a better one if their cosine is above this.
const MERGE_COSINE: f32 = 0.99;
const STEPS_BETWEEN_MERGES: usize = 4;

/// The state of the two-step gradient ascent.
pub struct Ascent {
    /// The φ and ψ that are used where the preset says `auto`.
    default_phi: BuiltinIndex,
    default_psi: BuiltinIndex,
    indices: Indices,
    source: BatchSource,
    /// Where each start began, and the row that it was made from.
    initial_directions: Mat<f32>,
    source_rows: Vec<usize>,
    phase: Phase,
    pool: StartPool,
    pilot: Pilot,
}

/// The index φ that is climbed, and the index ψ that selects among the iterates.
struct Indices {
    phi: Arc<dyn Index>,
    psi: Arc<dyn Index>,
}

impl Indices {
    /// The indices that the settings ask for.
    fn new(phi: BuiltinIndex, psi: BuiltinIndex, context: &Context<'_>) -> Result<Self> {
        let settings = context.settings;
        Ok(Self {
            phi: index_or_default(&settings.ascent.phi, phi, &settings.constants)?,
            psi: index_or_default(&settings.ascent.psi, psi, &settings.constants)?,
        })
    }
}

/// The progress of one of the two phases.
struct Phase {
    /// 1 for the large steps, and 2 for the small ones.
    number: usize,
    steps_taken: usize,
    next_batch: usize,
    /// With fresh batches, the rows that ψ is measured on throughout the phase.
    validation_batch: Option<Matrix>,
    /// The rows that it climbs on, if not all.
    sample: Option<Matrix>,
}

impl Phase {
    fn new(
        number: usize,
        first_batch: usize,
        source: &BatchSource,
        context: &Context<'_>,
    ) -> Result<Self> {
        Ok(Self {
            number,
            steps_taken: 0,
            next_batch: first_batch + Self::reserved_batches(context),
            validation_batch: source.fresh_rows(first_batch, context)?,
            sample: None,
        })
    }

    /// How many batches a phase uses for ψ alone.
    fn reserved_batches(context: &Context<'_>) -> usize {
        let settings = &context.settings.ascent;
        usize::from(settings.batches == Batches::Fresh && settings.psi_batch == PsiBatch::Own)
    }

    fn is_over(&self, context: &Context<'_>) -> bool {
        self.steps_taken >= context.settings.ascent.steps(context.prepared.rank())
    }

    /// η₁ or η₂.
    fn step_size(&self, context: &Context<'_>) -> StepSize {
        let settings = &context.settings.ascent;
        if self.number == 1 {
            StepSize::Fixed(settings.eta1(context.prepared.rank(), context.p))
        } else {
            settings.eta2().map_or(StepSize::Adaptive, StepSize::Fixed)
        }
    }

    /// The batch of the next step.
    fn batch<'a>(
        &'a self,
        indices: &'a Indices,
        source: &'a BatchSource,
        context: &'a Context<'a>,
    ) -> Batch<'a> {
        Batch {
            rows: self.sample.as_ref().unwrap_or(&context.prepared.rows),
            phi: &*indices.phi,
            psi: &*indices.psi,
            source,
            number: self.next_batch,
            validation_batch: self.validation_batch.as_ref(),
            context,
        }
    }
}

impl Ascent {
    pub fn start(
        default_phi: BuiltinIndex,
        default_psi: BuiltinIndex,
        context: &Context<'_>,
    ) -> Result<Self> {
        let settings = &context.settings.ascent;
        let rows = &context.prepared.rows;
        let InitialDirections { directions, source_rows, unused_rows } = match settings.init {
            Init::Samples => starts::from_rows(settings.starts(context.p), context)?,
            Init::Random => starts::at_random(settings.starts(context.p), context)?,
        };
        let sample_len = starts::sample_len(unused_rows.len(), rows.dims());
        let sample_len = sample_len.filter(|_| settings.takes_shortcuts());
        let sample = sample_len.map(|len| rows.select(&unused_rows[..len]));
        let indices = Indices::new(default_phi, default_psi, context)?;
        let source = BatchSource::new(unused_rows, context)?;
        let phase = Phase { sample, ..Phase::new(1, 0, &source, context)? };

        let mut pool = StartPool::new(directions.clone());
        let (pilot, first_starts) = if settings.takes_shortcuts() {
            (Pilot::Searching, pilot::choose_starts(directions.ncols(), &source_rows, rows))
        } else {
            (Pilot::AllStartsNeeded, pool.waiting())
        };
        let batch = phase.batch(&indices, &source, context);
        pool.launch(&first_starts, 0, phase.step_size(context), &batch)?;
        Ok(Self {
            default_phi,
            default_psi,
            indices,
            source,
            initial_directions: directions,
            source_rows,
            phase,
            pool,
            pilot,
        })
    }

    /// Looks at what the pilot starts have found. If that is not conclusive, the other starts begin
    /// and catch up with them.
    fn review_pilot(&mut self, context: &Context<'_>) -> Result<()> {
        let steps_taken = self.phase.steps_taken;
        let batch = self.phase.batch(&self.indices, &self.source, context);
        self.pilot =
            self.pilot.next(steps_taken, self.phase.is_over(context), &self.pool, &batch)?;
        let waiting = self.pool.waiting();
        if self.pilot == Pilot::AllStartsNeeded && !waiting.is_empty() {
            self.pool.launch(&waiting, steps_taken, self.phase.step_size(context), &batch)?;
        }
        Ok(())
    }

    fn begin_second_phase(&mut self, context: &Context<'_>) -> Result<()> {
        let batch = self.phase.batch(&self.indices, &self.source, context);
        let starts = if self.pilot == Pilot::OneGroup {
            self.pool.merge(pilot::SAME_GROUP_COSINE, &batch);
            self.pool.ranked().into_iter().take(1).collect()
        } else if context.settings.ascent.takes_shortcuts() {
            self.pool.finalists(&batch)
        } else {
            self.pool.independent()
        };
        let phase = Phase::new(2, self.phase.next_batch, &self.source, context)?;
        self.pool.restart_from_best(&starts, &phase.batch(&self.indices, &self.source, context))?;
        self.phase = phase;
        Ok(())
    }

    /// The user can change φ or ψ during a run, and every start must then be measured again.
    fn update_indices(&mut self, context: &Context<'_>) -> Result<()> {
        let new = Indices::new(self.default_phi, self.default_psi, context)?;
        if new.phi.name() != self.indices.phi.name() || new.psi.name() != self.indices.psi.name() {
            self.pool.remeasure(&self.phase.batch(&new, &self.source, context))?;
            self.indices = new;
        }
        Ok(())
    }
}

impl Method for Ascent {
    fn step(&mut self, context: &Context<'_>) -> Result<()> {
        self.update_indices(context)?;
        if self.phase.number == 1 {
            self.review_pilot(context)?;
            if self.phase.is_over(context) || self.pilot == Pilot::OneGroup {
                self.begin_second_phase(context)?;
            }
        }
        let batch = self.phase.batch(&self.indices, &self.source, context);
        self.pool.step(self.phase.step_size(context), &batch)?;

        if context.settings.ascent.takes_shortcuts() {
            let is_time_to_merge =
                (self.phase.steps_taken + 1).is_multiple_of(STEPS_BETWEEN_MERGES);
            if is_time_to_merge && batch.is_expensive(self.initial_directions.ncols()) {
                self.pool.merge(MERGE_COSINE, &batch);
            }
            if self.phase.number == 2 {
                self.pool.mark_converged();
            }
        }
        self.phase.steps_taken += 1;
        self.phase.next_batch += 1;
        Ok(())
    }

    fn stop(&self, context: &Context<'_>) -> Option<Stop> {
        let is_over = self.phase.is_over(context);
        let can_launch_more = self.phase.number == 1 && !self.pool.waiting().is_empty();
        let reserved = if is_over { Phase::reserved_batches(context) } else { 0 };
        if self.pool.ranked().is_empty() && !can_launch_more {
            Some(Stop::Diverged)
        } else if self.pool.has_converged() {
            Some(Stop::Converged)
        } else if is_over && self.phase.number == 2 {
            Some(Stop::StepLimit)
        } else if !self.source.has_batch(self.phase.next_batch + reserved, context) {
            Some(Stop::OutOfRows)
        } else {
            None
        }
    }

    fn remaining(&self, context: &Context<'_>) -> usize {
        let steps = context.settings.ascent.steps(context.prepared.rank());
        let later_phases = 2 - self.phase.number;
        steps.saturating_sub(self.phase.steps_taken) + later_phases * steps
    }

    fn status(&self) -> Status<'_> {
        let climb = &self.pool.climb;
        let starts = Starts {
            directions: climb.u.as_ref(),
            values: &climb.values,
            source_rows: &self.source_rows,
        };
        let status = Status { phase: self.phase.number, starts: Some(starts), ..Status::default() };
        let ranking = climb.ranking();
        let Some(&leader) = ranking.first() else { return status };

        let direction = climb.best.col_as_slice(leader);
        let agrees =
            |&&j: &&usize| dot(direction, climb.best.col_as_slice(j)).abs() >= AGREEMENT_COSINE;
        Status {
            leader: Some(direction),
            index: Some(climb.best_values[leader]),
            gradient: Some(climb.last_steps[leader].gradient_norm),
            eta: Some(climb.last_steps[leader].eta),
            agreeing: Some((ranking.iter().filter(agrees).count(), self.pool.launched_count())),
            ..status
        }
    }

    fn directions(&self, count: usize, context: &Context<'_>) -> Result<Vec<Candidate>> {
        let batch = self.phase.batch(&self.indices, &self.source, context);
        select::candidates(&self.pool.climb, &self.initial_directions, count, &batch)
    }
}
