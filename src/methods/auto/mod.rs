//! `auto`: tries every kind of group at a ladder of ranks, and ranks all it finds by one criterion.

mod guided;
mod hunt;
mod interest;
mod measured;
mod neighbours;
mod plan;
mod pool;
mod remote;
mod sample;
mod spectral;

use std::sync::Arc;

use faer::{Mat, MatRef};
use serde::{Deserialize, Serialize};

pub use guided::Guided;

use super::{Attempt, Context, Method, Status, all_or_nothing};
use crate::error::Result;
use crate::judge::Candidate;
use crate::linalg::Matrix;
use crate::linalg::products::{dot, normalise, product};
use crate::measures::ranking;
use crate::model::OutlierScorer;
use crate::model::Stop;
use crate::model::Verdict;
use hunt::{Aim, Budget, Hunt, STRIDE};
use interest::Backdrop;
use plan::{Task, Work};
use pool::Pool;
use remote::Remote;
use sample::Sample;

/// The preset's `[auto]`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct AutoSettings {
    pub effort: f64,
}

impl Default for AutoSettings {
    fn default() -> Self {
        Self { effort: 1.0 }
    }
}

#[derive(Clone)]
pub struct Auto {
    sample: Arc<Sample>,
    remote: Arc<Remote>,
    backdrop: Arc<Backdrop>,
    tasks: Vec<Task>,
    /// One for each task begun.
    attempts: Vec<Attempt>,
    rung: Option<Rung>,
    hunt: Option<Hunt>,
    pool: Pool,
}

/// The sample at one rank, and what all hunts there start from.
#[derive(Clone)]
struct Rung {
    rows: Arc<Matrix>,
    hints: Mat<f32>,
}

impl Auto {
    pub fn start(context: &Context<'_>) -> Result<Self> {
        let sample = Sample::draw(context)?;
        let remote = Remote::fit(&sample.places, context)?;
        let backdrop = Backdrop::new(&sample.places, &remote, context)?;
        let effort = context.settings.auto.effort;
        Ok(Self {
            tasks: plan::tasks(sample.places.len(), context.prepared.rank(), effort),
            sample: sample.into(),
            remote: remote.into(),
            backdrop: backdrop.into(),
            attempts: Vec::new(),
            rung: None,
            hunt: None,
            pool: Pool::default(),
        })
    }

    /// Hands directions to the pool, and the best of them to the attempt in hand.
    fn admit(&mut self, directions: MatRef<'_, f32>, context: &Context<'_>) -> Result<()> {
        let best = self.pool.admit(directions, &self.backdrop, context)?;
        if let Some((best, attempt)) = best.zip(self.attempts.last_mut())
            && attempt.best.is_none_or(|(_, interest)| interest < best.interest.value())
        {
            attempt.best = Some((best.verdict, best.interest.value()));
        }
        Ok(())
    }

    fn admit_from_sample(
        &mut self,
        directions: MatRef<'_, f32>,
        context: &Context<'_>,
    ) -> Result<()> {
        self.admit(self.sample.lifted(directions).as_ref(), context)
    }

    fn try_axes(&mut self, rank: usize, context: &Context<'_>) -> Result<()> {
        let leading = rank.min(8);
        self.admit(Mat::identity(leading, leading).as_ref(), context)?;
        // The rows are white, so this is the regression of each axis on any number of components.
        let axes = self.remote.along_axes.get(.., ..self.remote.along_axes.ncols().min(5));
        let fitted = product(self.sample.rows().view().transpose(), axes);
        let mut ladder = plan::ladder(rank);
        for &rung in ladder.iter().filter(|&&rung| rung >= leading) {
            self.admit_from_sample(fitted.get(..rung, ..), context)?;
        }
        ladder.retain(|rung| (3..=64).contains(rung));
        let links = self.backdrop.neighbours.links();
        let smoothest = spectral::smoothest(self.sample.rows(), links, &ladder, context.exec)?;
        smoothest.iter().try_for_each(|axes| self.admit_from_sample(axes.as_ref(), context))
    }

    /// A sample would miss a handful of rows, and no index outweighs the noise of all the others.
    fn try_far_rows(&mut self, context: &Context<'_>) -> Result<()> {
        const FARTHEST: usize = 6;
        let rows = &context.prepared.rows;
        let mut directions = spectral::directions(rows, context.exec)?;
        for j in 0..spectral::LEADING.min(rows.dims()) {
            // Some row is the last of every heavy tail, so the later directions need more proof.
            let (remote, further) =
                (Arc::make_mut(&mut self.remote), if j == 0 { 1.225 } else { 2.0 });
            remote.note_lone_rows(directions.col_as_slice(j), further, context);
        }
        for &row in farthest_first(rows).iter().take(FARTHEST) {
            let mut direction = rows.row(row).to_vec();
            normalise(&mut direction);
            directions.push_col(faer::ColRef::from_slice(&direction));
        }
        self.admit(directions.as_ref(), context)
    }

    fn begin_hunt(
        &mut self,
        aim: Aim,
        budget: Budget,
        rank: usize,
        context: &Context<'_>,
    ) -> Result<Hunt> {
        let rung = match self.rung.take().filter(|rung| rung.rows.dims() == rank) {
            Some(rung) => rung,
            None => {
                let rows = self.sample.at_rank(rank);
                let hints = spectral::directions(&rows, context.exec)?;
                self.admit_from_sample(hints.as_ref(), context)?;
                Rung { rows, hints }
            }
        };
        // A row of a rare group is further out than most.
        let likely = farthest_first(&rung.rows);
        let begun = (Arc::clone(&rung.rows), &rung.hints);
        let hunt = Hunt::begin(aim, budget, begun, &likely, self.attempts.len(), context);
        self.rung = Some(rung);
        hunt
    }

    fn advance(&mut self, context: &Context<'_>) -> Result<()> {
        if self.hunt.is_none() {
            let task = self.tasks[self.attempts.len()];
            self.attempts.push(Attempt {
                name: task.name(),
                rank: task.rank,
                starts: None,
                best: None,
            });
            match task.work {
                Work::Axes => self.try_axes(task.rank, context)?,
                Work::FarRows => self.try_far_rows(context)?,
                Work::Hunt(aim, budget) | Work::LongHunt(aim, budget) => {
                    self.hunt = Some(self.begin_hunt(aim, budget, task.rank, context)?);
                }
            }
        }
        if let Some(mut hunt) = self.hunt.take() {
            match hunt.advance(context)? {
                Some(reached) => self.admit_from_sample(reached.as_ref(), context)?,
                None => self.hunt = Some(hunt),
            }
            let starts = self.hunt.as_ref().map(Hunt::starts);
            self.attempts.iter_mut().last().into_iter().for_each(|attempt| attempt.starts = starts);
        }
        let is_long = |task: &Task| matches!(task.work, Work::LongHunt(..));
        if self.tasks.get(self.attempts.len()).is_some_and(is_long) && self.has_plenty() {
            self.tasks.truncate(self.attempts.len());
        }
        Ok(())
    }

    fn has_plenty(&self) -> bool {
        const PLENTY: usize = 5;
        let found = self.pool.ranked(true).take(PLENTY);
        found.filter(|(found, interest)| found.verdict != Verdict::Noise && *interest > 0.0).count()
            == PLENTY
    }
}

fn farthest_first(rows: &Matrix) -> Vec<usize> {
    ranking(&rows.iter().map(|z| dot(z, z)).collect::<Vec<_>>())
}

impl Method for Auto {
    fn step(&mut self, context: &Context<'_>) -> Result<()> {
        all_or_nothing(self, |auto| auto.advance(context))
    }

    fn stop(&self, context: &Context<'_>) -> Option<Stop> {
        (self.remaining(context) == 0).then_some(Stop::Converged)
    }

    fn remaining(&self, _: &Context<'_>) -> usize {
        let in_hand = self.hunt.as_ref().map_or(0, |hunt| hunt.large_steps_left.div_ceil(STRIDE));
        in_hand + self.tasks[self.attempts.len()..].iter().map(|task| task.steps()).sum::<usize>()
    }

    fn status(&self) -> Status<'_> {
        let best = self.pool.best();
        Status {
            phase: self.tasks[self.attempts.len().saturating_sub(1)].phase(),
            leader: best.map(|best| &best.vector[..]),
            index: best.map(|best| best.interest.value()),
            attempts: &self.attempts,
            ..Status::default()
        }
    }

    fn directions(&self, count: usize, context: &Context<'_>) -> Result<Vec<Candidate>> {
        Ok(self.pool.directions(count, context))
    }

    fn outlier_scorer(&self) -> Option<&OutlierScorer> {
        Some(&self.remote.scorer)
    }
}
