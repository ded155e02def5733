//! `auto`: looks for every kind of group at several ranks, and ranks all it finds by one criterion.
//!
//! `plan` lists the tasks, and [`Auto`] works through them on a `sample` of the rows. Every direction
//! that a task reaches goes into the `pool`, which ranks it by its `interest`. docs/auto.md gives
//! the reasons. The constants in this module were tuned on planted models and nine real tables.

mod baseline;
mod interest;
mod plan;
mod pool;
mod sample;
pub(super) mod settings;
mod spectral;

use std::sync::Arc;

use faer::{ColRef, Mat, MatRef};
use rand::seq::IteratorRandom;

use super::ascent::run::AscentRun;
use super::context::Context;
use super::method::{Method, all_or_nothing};
use super::outliers::OutlierFit;
use super::status::{Attempt, Status};
use crate::error::Result;
use crate::judge::Candidate;
use crate::linalg::Matrix;
use crate::linalg::products::{dot, normalise, product};
use crate::measures::ranking;
use crate::model::{OutlierScorer, Stop, Verdict};
use baseline::Baseline;
use plan::{AscentPlan, Task, TaskKind};
use pool::Pool;
use sample::SearchSample;

/// How many principal components, and how many of the outlier scorer's axes, are tried as they are.
/// Each costs several passes over all rows.
const PRINCIPAL_AXES: usize = 8;
const OUTLIER_AXES: usize = 5;
/// The ranks at which locality preserving projections are tried. A wider range gives more candidates,
/// and its cost grows as the square of the highest rank.
const LOCALITY_RANKS: std::ops::RangeInclusive<usize> = 3..=64;
/// How many of the rows with the largest norms are tried as directions.
const FARTHEST_ROWS: usize = 6;
/// How many times as far out as the next rows a lone row must be, along the first invariant
/// coordinate and along the later ones. A lower ratio catches milder outliers, but also the last
/// row of any heavy tail, so the later coordinates ask for more.
const LONE_RATIO_FIRST: f32 = 1.225;
const LONE_RATIO_LATER: f32 = 2.0;
/// The long ascents are skipped once this many distinct findings are significant. That saves most
/// of the time on a table with plenty of structure, and may miss a further, faint group.
const ENOUGH_FINDINGS: usize = 5;

/// The state of `auto`. A step runs one task, or one round of a task's ascent.
#[derive(Clone)]
pub struct Auto {
    sample: Arc<SearchSample>,
    outliers: Arc<OutlierFit>,
    baseline: Arc<Baseline>,
    tasks: Vec<Task>,
    /// An item for each task that has begun.
    attempts: Vec<Attempt>,
    /// The rank of the latest ascent. It is kept because the next ascent often has the same rank.
    level: Option<RankLevel>,
    /// The ascent that is under way, if any.
    ascent: Option<AscentRun>,
    pool: Pool,
}

/// What all ascents at one rank share.
#[derive(Clone)]
struct RankLevel {
    /// The leading components of the sample.
    rows: Arc<Matrix>,
    /// The directions that the moments of those rows suggest. Every ascent starts from them too.
    moment_directions: Mat<f32>,
}

impl RankLevel {
    /// The moment directions, followed by `count` random rows. Half of those come from the quarter
    /// with the largest norms, since a row of a rare group is further out than most.
    fn starts(&self, count: usize, task_number: usize, context: &Context<'_>) -> Mat<f32> {
        let mut random = context.stream("hunt", task_number);
        let by_norm = by_falling_norm(&self.rows);
        let (far, near) = by_norm.split_at(by_norm.len() / 4);
        let mut chosen = far.iter().sample(&mut random, count.div_ceil(2));
        chosen.extend(near.iter().sample(&mut random, count - chosen.len()));

        let mut starts = self.moment_directions.clone();
        for &row in chosen {
            let row = self.rows.row(row);
            if dot(row, row) > 0.0 {
                starts.push_col(ColRef::from_slice(row));
            }
        }
        starts
    }
}

impl Auto {
    pub fn start(context: &Context<'_>) -> Result<Self> {
        let sample = SearchSample::draw(context)?;
        let outliers = OutlierFit::new(&sample.table_rows, context)?;
        let baseline = Baseline::new(&sample.table_rows, &outliers, context)?;
        let effort = context.settings.auto.effort;
        Ok(Self {
            tasks: plan::tasks(sample.table_rows.len(), context.prepared.rank(), effort),
            sample: sample.into(),
            outliers: outliers.into(),
            baseline: baseline.into(),
            attempts: Vec::new(),
            level: None,
            ascent: None,
            pool: Pool::default(),
        })
    }

    fn advance(&mut self, context: &Context<'_>) -> Result<()> {
        if self.ascent.is_none() {
            self.begin_next_task(context)?;
        }
        if let Some(mut ascent) = self.ascent.take() {
            match ascent.advance(context)? {
                Some(reached) => self.add_from_sample(reached.as_ref(), context)?,
                None => self.ascent = Some(ascent),
            }
            if let Some(attempt) = self.attempts.last_mut() {
                attempt.starts = self.ascent.as_ref().map(AscentRun::start_count);
            }
        }
        // The long ascents come last in the plan, so skipping them drops all that is left.
        let next_task = self.tasks.get(self.attempts.len());
        if matches!(next_task, Some(Task { kind: TaskKind::LongAscent(_), .. }))
            && self.has_enough_findings()
        {
            self.tasks.truncate(self.attempts.len());
        }
        Ok(())
    }

    /// Runs the next task or, if it is an ascent, sets it up.
    fn begin_next_task(&mut self, context: &Context<'_>) -> Result<()> {
        let task = self.tasks[self.attempts.len()];
        self.attempts.push(Attempt {
            name: task.name(),
            rank: task.rank,
            starts: None,
            best: None,
        });
        match task.kind {
            TaskKind::Axes => self.try_axes(task.rank, context),
            TaskKind::FarRows => self.try_far_rows(context),
            TaskKind::ShortAscent(plan) | TaskKind::LongAscent(plan) => {
                self.begin_ascent(plan, task.rank, context)
            }
        }
    }

    /// Tries the principal components, the outlier scorer's axes, and the locality preserving
    /// projections.
    fn try_axes(&mut self, full_rank: usize, context: &Context<'_>) -> Result<()> {
        let principal = full_rank.min(PRINCIPAL_AXES);
        self.add(Mat::identity(principal, principal).as_ref(), context)?;

        // The rows are white, so the first r of these coefficients regress an axis on r components.
        let axis_scores = &self.outliers.axis_scores;
        let axis_scores = axis_scores.get(.., ..axis_scores.ncols().min(OUTLIER_AXES));
        let coefficients = product(self.sample.rows().view().transpose(), axis_scores);
        let mut ranks = plan::ranks(full_rank);
        for &rank in &ranks {
            if rank >= principal {
                self.add_from_sample(coefficients.get(..rank, ..), context)?;
            }
        }

        ranks.retain(|rank| LOCALITY_RANKS.contains(rank));
        let graph = self.baseline.separation.graph();
        let rows = self.sample.rows();
        for directions in spectral::locality_preserving(rows, graph, &ranks, context.exec)? {
            self.add_from_sample(directions.as_ref(), context)?;
        }
        Ok(())
    }

    /// Looks for a handful of outliers among all rows. The sample would miss them, and in an ascent
    /// they would not outweigh the noise of the other rows.
    fn try_far_rows(&mut self, context: &Context<'_>) -> Result<()> {
        let rows = &context.prepared.rows;
        let mut directions = spectral::moment_directions(rows, context.exec)?;
        let outliers = Arc::make_mut(&mut self.outliers);
        for j in 0..spectral::INVARIANT_COORDINATES.min(rows.dims()) {
            let min_ratio = if j == 0 { LONE_RATIO_FIRST } else { LONE_RATIO_LATER };
            outliers.add_lone_rows(directions.col_as_slice(j), min_ratio, context);
        }
        for row in by_falling_norm(rows).into_iter().take(FARTHEST_ROWS) {
            let mut direction = rows.row(row).to_vec();
            normalise(&mut direction);
            directions.push_col(ColRef::from_slice(&direction));
        }
        self.add(directions.as_ref(), context)
    }

    fn begin_ascent(&mut self, plan: AscentPlan, rank: usize, context: &Context<'_>) -> Result<()> {
        // The rows of another rank are freed before the new ones are copied.
        let level = match self.level.take().filter(|level| level.rows.dims() == rank) {
            Some(level) => level,
            None => {
                let rows = self.sample.at_rank(rank);
                let moment_directions = spectral::moment_directions(&rows, context.exec)?;
                self.add_from_sample(moment_directions.as_ref(), context)?;
                RankLevel { rows, moment_directions }
            }
        };
        let starts = level.starts(plan.starts, self.attempts.len(), context);
        let rows = Arc::clone(&level.rows);
        let ascent = AscentRun::begin(plan.objective, rows, starts, plan.large_steps, context)?;
        self.ascent = Some(ascent);
        self.level = Some(level);
        Ok(())
    }

    /// Adds unit directions among the prepared rows to the pool, and records the best of them in
    /// the current attempt.
    fn add(&mut self, directions: MatRef<'_, f32>, context: &Context<'_>) -> Result<()> {
        if let Some(best) = self.pool.add(directions, &self.baseline, context)?
            && let Some(attempt) = self.attempts.last_mut()
            && attempt.best.is_none_or(|(_, interest)| interest < best.interest.value())
        {
            attempt.best = Some((best.verdict, best.interest.value()));
        }
        Ok(())
    }

    /// Like [`add`](Self::add), for directions among the rows of the sample.
    fn add_from_sample(
        &mut self,
        directions: MatRef<'_, f32>,
        context: &Context<'_>,
    ) -> Result<()> {
        self.add(self.sample.to_prepared(directions).as_ref(), context)
    }

    fn has_enough_findings(&self) -> bool {
        let best = self.pool.ranked(true).take(ENOUGH_FINDINGS);
        let significant =
            best.filter(|(entry, interest)| entry.verdict != Verdict::Noise && *interest > 0.0);
        significant.count() == ENOUGH_FINDINGS
    }
}

/// The numbers of the rows, the one with the largest norm first.
fn by_falling_norm(rows: &Matrix) -> Vec<usize> {
    let squared_norms: Vec<_> = rows.iter().map(|z| dot(z, z)).collect();
    ranking(&squared_norms)
}

impl Method for Auto {
    fn step(&mut self, context: &Context<'_>) -> Result<()> {
        all_or_nothing(self, |auto| auto.advance(context))
    }

    /// It has no test of convergence: it ends when its plan does, and more effort might find more.
    fn stop(&self, context: &Context<'_>) -> Option<Stop> {
        (self.remaining(context) == 0).then_some(Stop::StepLimit)
    }

    fn remaining(&self, _: &Context<'_>) -> usize {
        let current = self.ascent.as_ref().map_or(0, AscentRun::rounds_left);
        let later_tasks = &self.tasks[self.attempts.len()..];
        current + later_tasks.iter().map(|task| task.max_steps()).sum::<usize>()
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
        Ok(self.pool.candidates(count, context))
    }

    fn outlier_scorer(&self) -> Option<&OutlierScorer> {
        Some(&self.outliers.scorer)
    }
}
