//! Algorithm 1 of Eppert, Mukherjee and Ghoshdastidar: climb with large steps, then climb from
//! each start's best iterate with small ones.

mod batches;
mod climb;
mod select;
mod settings;
mod step_size;

use std::sync::Arc;

use faer::Mat;

pub use batches::{Batch, Supply};
pub use climb::{Climb, ranking};
pub use settings::{AscentSettings, Batches};

use super::index::Index;
use super::typed::index_from;
use super::{AGREEMENT, Context, Method, MethodSettings, Starts, Status, Stop, starts};
use crate::error::Result;
use crate::judge::Direction;
use crate::rows::Matrix;
use crate::rows::products::dot;
use settings::{Init, PsiBatch};

pub struct Ascent {
    /// The method's own φ and ψ, and those in use.
    own: [&'static str; 2],
    indices: [Arc<dyn Index>; 2],
    supply: Supply,
    beginnings: Mat<f32>,
    origins: Vec<usize>,
    phase: Phase,
    climb: Climb,
}

struct Phase {
    number: usize,
    taken: usize,
    next_batch: usize,
    judges: Option<Matrix>,
}

impl Phase {
    fn new(
        number: usize,
        first_batch: usize,
        supply: &Supply,
        context: &Context<'_>,
    ) -> Result<Self> {
        let judges = supply.fresh(first_batch, context)?;
        Ok(Self { number, taken: 0, next_batch: first_batch + Self::own_batches(context), judges })
    }

    /// How many batches a phase sets aside for ψ alone.
    fn own_batches(context: &Context<'_>) -> usize {
        let settings = &context.settings.ascent;
        usize::from(settings.batches == Batches::Fresh && settings.psi_batch == PsiBatch::Own)
    }

    fn is_over(&self, context: &Context<'_>) -> bool {
        self.taken >= context.settings.ascent.steps(context.prepared.rank())
    }

    fn batch<'a>(
        &'a self,
        [phi, psi]: &'a [Arc<dyn Index>; 2],
        supply: &'a Supply,
        context: &'a Context<'a>,
    ) -> Batch<'a> {
        Batch {
            rows: &context.prepared.rows,
            phi: &**phi,
            psi: &**psi,
            supply,
            number: self.next_batch,
            judges: self.judges.as_ref(),
            context,
        }
    }
}

impl Ascent {
    pub fn start(phi: &'static str, psi: &'static str, context: &Context<'_>) -> Result<Self> {
        let settings = &context.settings.ascent;
        let starts::Beginnings { directions, origins, unused } = match settings.init {
            Init::Samples => starts::from_rows(settings.starts(context.p), context)?,
            Init::Random => starts::at_random(settings.starts(context.p), context)?,
        };
        let (indices, supply) =
            (chosen_indices([phi, psi], context.settings)?, Supply::new(unused, context)?);
        let phase = Phase::new(1, 0, &supply, context)?;
        let climb = Climb::begin(directions.clone(), &phase.batch(&indices, &supply, context))?;
        Ok(Self { own: [phi, psi], indices, supply, beginnings: directions, origins, phase, climb })
    }

    fn follow_changed_indices(&mut self, context: &Context<'_>) -> Result<()> {
        let chosen = chosen_indices(self.own, context.settings)?;
        if chosen.iter().zip(&self.indices).any(|(new, old)| new.name() != old.name()) {
            self.climb.remeasure(&self.phase.batch(&chosen, &self.supply, context))?;
            self.indices = chosen;
        }
        Ok(())
    }
}

fn chosen_indices([phi, psi]: [&str; 2], settings: &MethodSettings) -> Result<[Arc<dyn Index>; 2]> {
    let chosen = |given: &str, own| {
        index_from(if given == "auto" { own } else { given }, &settings.constants)
    };
    Ok([chosen(&settings.ascent.phi, phi)?, chosen(&settings.ascent.psi, psi)?])
}

impl Method for Ascent {
    fn step(&mut self, context: &Context<'_>) -> Result<()> {
        self.follow_changed_indices(context)?;
        if self.phase.is_over(context) {
            let phase = Phase::new(2, self.phase.next_batch, &self.supply, context)?;
            let mut best = self.climb.best.clone();
            for (j, _) in
                self.climb.best_values.iter().enumerate().filter(|(_, value)| value.is_nan())
            {
                best.col_mut(j).fill(f32::NAN); // dropped starts stay dropped
            }
            self.climb = Climb::begin(best, &phase.batch(&self.indices, &self.supply, context))?;
            self.phase = phase;
        }
        let settings = &context.settings.ascent;
        let eta = match self.phase.number {
            1 => Some(settings.eta1(context.prepared.rank(), context.p)),
            _ => settings.eta2(),
        };
        self.climb.step(eta, &self.phase.batch(&self.indices, &self.supply, context))?;
        self.phase.taken += 1;
        self.phase.next_batch += 1;
        Ok(())
    }

    fn stop(&self, context: &Context<'_>) -> Option<Stop> {
        let over = self.phase.is_over(context);
        let needed = self.phase.next_batch + if over { Phase::own_batches(context) } else { 0 };
        if self.climb.best_values.iter().all(|value| value.is_nan()) {
            Some(Stop::Diverged)
        } else if over && self.phase.number == 2 {
            Some(Stop::StepLimit)
        } else {
            (!self.supply.has(needed, context)).then_some(Stop::OutOfRows)
        }
    }

    fn remaining(&self, context: &Context<'_>) -> usize {
        let steps = context.settings.ascent.steps(context.prepared.rank());
        steps.saturating_sub(self.phase.taken) + (2 - self.phase.number) * steps
    }

    fn status(&self) -> Status<'_> {
        let (climb, ranking) = (&self.climb, self.climb.ranking());
        let leader = ranking.first().copied();
        let agrees =
            |a, b| dot(climb.best.col_as_slice(a), climb.best.col_as_slice(b)).abs() >= AGREEMENT;
        Status {
            phase: self.phase.number,
            leader: leader.map(|j| climb.best.col_as_slice(j)),
            index: leader.map(|j| climb.best_values[j]),
            gradient: leader.map(|j| climb.paces[j].gradient_norm),
            eta: leader.map(|j| climb.paces[j].eta),
            agreeing: leader.map(|j| {
                (ranking.iter().filter(|&&other| agrees(j, other)).count(), climb.values.len())
            }),
            starts: Some(Starts {
                directions: climb.u.as_ref(),
                values: &climb.values,
                origins: &self.origins,
            }),
            attempts: &[],
        }
    }

    fn directions(&self, count: usize, context: &Context<'_>) -> Result<Vec<Direction>> {
        select::best(
            &self.climb,
            &self.beginnings,
            count,
            &self.phase.batch(&self.indices, &self.supply, context),
        )
    }
}
