//! Algorithm 1 of Eppert, Mukherjee and Ghoshdastidar: climb with large steps, then climb from
//! each start's best iterate with small ones. `ascent.shortcuts` adds `scouts`, a sample, and what
//! `field` does with starts that have met or arrived.

mod batches;
mod bookkeeping;
mod climb;
mod field;
mod scouts;
mod select;
mod settings;
mod step_size;

use std::sync::Arc;

use faer::Mat;

pub use batches::{Batch, Supply};
pub use climb::Climb;
pub use settings::{AscentSettings, Batches};

use super::index::Index;
use super::typed::index_from;
use super::{AGREEMENT, Context, Method, MethodSettings, Starts, Status, starts};
use crate::error::Result;
use crate::judge::Candidate;
use crate::linalg::Matrix;
use crate::linalg::products::dot;
use crate::model::Stop;
use field::Field;
use scouts::Scouting;
use settings::{Init, PsiBatch};
use step_size::StepSize;

pub struct Ascent {
    /// The method's own φ and ψ, and those in use.
    own: [&'static str; 2],
    indices: [Arc<dyn Index>; 2],
    supply: Supply,
    beginnings: Mat<f32>,
    origins: Vec<usize>,
    phase: Phase,
    field: Field,
    scouting: Scouting,
}

struct Phase {
    number: usize,
    taken: usize,
    next_batch: usize,
    judges: Option<Matrix>,
    /// The rows that it climbs on, if not all.
    sample: Option<Matrix>,
}

impl Phase {
    fn new(
        number: usize,
        first_batch: usize,
        supply: &Supply,
        context: &Context<'_>,
    ) -> Result<Self> {
        let judges = supply.fresh(first_batch, context)?;
        let next_batch = first_batch + Self::own_batches(context);
        Ok(Self { number, taken: 0, next_batch, judges, sample: None })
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
            rows: self.sample.as_ref().unwrap_or(&context.prepared.rows),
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
        let (rows, takes_shortcuts) = (&context.prepared.rows, settings.takes_shortcuts());
        // So many rows are nearly white as they are, and hold 50 members of a group of 0.1%.
        let enough = (200 * rows.dims()).max(50_000);
        let sample =
            (takes_shortcuts && unused.len() > 2 * enough).then(|| rows.select(&unused[..enough]));
        let (indices, supply) =
            (chosen_indices([phi, psi], context.settings)?, Supply::new(unused, context)?);
        let phase = Phase { sample, ..Phase::new(1, 0, &supply, context)? };
        let mut field = Field::new(directions.clone());
        let (first, scouting) = match takes_shortcuts {
            true => (scouts::chosen(&directions, &origins, rows), Scouting::Looking),
            false => (field.waiting(), Scouting::Open),
        };
        field.launch(&first, (0, None), &phase.batch(&indices, &supply, context))?;
        let (own, beginnings) = ([phi, psi], directions);
        Ok(Self { own, indices, supply, beginnings, origins, phase, field, scouting })
    }

    fn eta(&self, context: &Context<'_>) -> StepSize {
        let settings = &context.settings.ascent;
        match self.phase.number {
            1 => Some(settings.eta1(context.prepared.rank(), context.p)),
            _ => settings.eta2(),
        }
    }

    /// If the scouts settle nothing, the other starts catch up with them.
    fn hear_scouts(&mut self, context: &Context<'_>) -> Result<()> {
        let (taken, eta) = (self.phase.taken, self.eta(context));
        let batch = self.phase.batch(&self.indices, &self.supply, context);
        self.scouting =
            self.scouting.next(taken, self.phase.is_over(context), &self.field, &batch)?;
        let waiting = self.field.waiting();
        if self.scouting == Scouting::Open && !waiting.is_empty() {
            self.field.launch(&waiting, (taken, eta), &batch)?;
        }
        Ok(())
    }

    fn begin_second_phase(&mut self, context: &Context<'_>) -> Result<()> {
        let batch = self.phase.batch(&self.indices, &self.supply, context);
        let starts = match self.scouting {
            Scouting::Settled => {
                self.field.merge(scouts::ON_ITS_WAY, &batch);
                self.field.leaders().into_iter().take(1).collect()
            }
            _ if context.settings.ascent.takes_shortcuts() => self.field.finalists(&batch),
            _ => self.field.still_climbing(),
        };
        let phase = Phase::new(2, self.phase.next_batch, &self.supply, context)?;
        self.field.relaunch(&starts, &phase.batch(&self.indices, &self.supply, context))?;
        self.phase = phase;
        Ok(())
    }

    fn follow_changed_indices(&mut self, context: &Context<'_>) -> Result<()> {
        let chosen = chosen_indices(self.own, context.settings)?;
        if chosen.iter().zip(&self.indices).any(|(new, old)| new.name() != old.name()) {
            self.field.remeasure(&self.phase.batch(&chosen, &self.supply, context))?;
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
        if self.phase.number == 1 {
            self.hear_scouts(context)?;
            if self.phase.is_over(context) || self.scouting == Scouting::Settled {
                self.begin_second_phase(context)?;
            }
        }
        let (eta, batch) =
            (self.eta(context), self.phase.batch(&self.indices, &self.supply, context));
        self.field.step(eta, &batch)?;
        if context.settings.ascent.takes_shortcuts() {
            if self.phase.taken % 4 == 3 && batch.is_dear(self.beginnings.ncols()) {
                self.field.merge(Field::MET, &batch);
            }
            if self.phase.number == 2 {
                self.field.rest_those_on_top();
            }
        }
        self.phase.taken += 1;
        self.phase.next_batch += 1;
        Ok(())
    }

    fn stop(&self, context: &Context<'_>) -> Option<Stop> {
        let over = self.phase.is_over(context);
        let needed = self.phase.next_batch + if over { Phase::own_batches(context) } else { 0 };
        if self.field.leaders().is_empty()
            && (self.phase.number == 2 || self.field.waiting().is_empty())
        {
            Some(Stop::Diverged)
        } else if self.field.is_at_rest() {
            Some(Stop::Converged)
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
        let (climb, ranking) = (&self.field.all, self.field.all.ranking());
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
                (ranking.iter().filter(|&&other| agrees(j, other)).count(), self.field.launched())
            }),
            starts: Some(Starts {
                directions: climb.u.as_ref(),
                values: &climb.values,
                origins: &self.origins,
            }),
            attempts: &[],
        }
    }

    fn directions(&self, count: usize, context: &Context<'_>) -> Result<Vec<Candidate>> {
        select::best(
            &self.field.all,
            &self.beginnings,
            count,
            &self.phase.batch(&self.indices, &self.supply, context),
        )
    }
}
