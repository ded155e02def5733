//! `auto`: looks for every kind of group, and ranks all that it finds in one list.
//!
//! `plan` lists the tasks, and [`Auto`] works through them on a `sample` of the rows. Some tasks
//! propose groups from the neighbour `graph`, and the others propose directions. Each proposal
//! becomes an `entry` of the `pool`, from which `ranking` chooses the findings. Where few columns
//! will do, a finding is made `simpler`. docs/auto.md gives the reasons,
//! and `crate::tuning` has the constants that were tuned.

mod entry;
mod graph;
mod interest;
mod measure;
mod nested;
mod on_columns;
mod overlap;
mod plan;
mod pool;
mod ranking;
mod remainder;
mod sample;
pub(super) mod settings;
mod simpler;
mod spectral;
mod subgroups;

use std::sync::Arc;

use faer::{ColRef, Mat, MatRef};
use rand::seq::SliceRandom;

use super::ascent::run::AscentRun;
use super::baselines::FastIca;
use super::column_sample::ColumnSample;
use super::context::Context;
use super::method::{Method, all_or_nothing};
use super::outliers::OutlierFit;
use super::status::{Attempt, Status};
use super::truncated::ColumnSearch;
use super::truncated::settings::TruncatedSettings;
use crate::error::Result;
use crate::judge::Candidate;
use crate::linalg::Matrix;
use crate::linalg::products::{dot, normalise};
use crate::model::{OutlierScorer, Stop};
use crate::prepare::Rank;
use crate::tuning::{COLUMN_GROUPS, ENOUGH_FINDINGS, FARTHEST_ROWS, PRINCIPAL_AXES};
use entry::Entry;
use plan::{AscentPlan, Task, TaskKind};
use pool::Pool;
use sample::{SearchSample, by_falling_norm, evenly_spaced};

/// FastICA ends after this many steps, or at this tolerance. Polishing follows, so it need not be
/// exact.
const ICA_STEPS: usize = 30;
const ICA_TOLERANCE: f64 = 1e-3;

/// The state of `auto`. A step runs one task, or one round of a task's ascent.
#[derive(Clone)]
pub struct Auto {
    sample: Arc<SearchSample>,
    /// The same rows, column by column. It is `None` if directions must stay among the components:
    /// for images and embeddings, whose single columns mean little, and where the user has chosen the rank.
    columns: Option<Arc<ColumnSample>>,
    outliers: Arc<OutlierFit>,
    tasks: Vec<Task>,
    /// An item for each task that has begun.
    attempts: Vec<Attempt>,
    /// The rank of the latest ascent. It is kept because the next ascent often has the same rank.
    level: Option<RankLevel>,
    /// The ascent that is under way, if any.
    ascent: Option<AscentRun>,
    /// The truncated ascent, while it is under way.
    column_search: Option<(ColumnSearch, TruncatedSettings)>,
    pool: Pool,
    /// How many entries the pool had when the latest task began.
    entries_before_task: usize,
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
    /// The moment directions, followed by `count` rows. Half of those come from the quarter with
    /// the largest norms, since a row of a rare group is further out than most.
    fn starts(&self, count: usize) -> Mat<f32> {
        let by_norm = by_falling_norm(&self.rows);
        let (far, near) = by_norm.split_at(by_norm.len() / 4);
        let mut chosen: Vec<_> = evenly_spaced(far, count.div_ceil(2)).collect();
        chosen.extend(evenly_spaced(near, count - chosen.len()));

        let mut starts = self.moment_directions.clone();
        for row in chosen {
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
        let mut shuffled = sample.table_rows.clone();
        shuffled.shuffle(&mut context.stream("landmarks", 0));
        let outliers = OutlierFit::new(&shuffled, context)?;
        let effort = context.settings.auto.effort;
        let may_choose_columns = context.column_kind.has_meaningful_columns()
            && !matches!(context.settings.prepare.rank, Rank::Top(_));
        let draw_columns = || ColumnSample::new(&sample.table_rows, context.table, context.exec);
        let columns = may_choose_columns.then(draw_columns).transpose()?.map(Arc::new);
        let dims = columns.as_ref().map(|columns| columns.dims());
        Ok(Self {
            tasks: plan::tasks(sample.table_rows.len(), context.prepared.rank(), dims, effort),
            columns,
            column_search: None,
            pool: Pool::new(&sample, context)?,
            entries_before_task: 0,
            sample: sample.into(),
            outliers: outliers.into(),
            attempts: Vec::new(),
            level: None,
            ascent: None,
        })
    }

    fn advance(&mut self, context: &Context<'_>) -> Result<()> {
        if self.ascent.is_none() && self.column_search.is_none() {
            self.begin_next_task(context)?;
        }
        if let Some((mut search, settings)) = self.column_search.take() {
            search.step(settings, context.exec)?;
            if search.stop(settings).is_some() {
                let groups = search.groups(COLUMN_GROUPS, settings, context.exec)?;
                self.pool.add_column_groups(groups, context)?;
            } else {
                self.column_search = Some((search, settings));
            }
        }
        if let Some(mut ascent) = self.ascent.take() {
            match ascent.advance(context)? {
                Some(reached) => self.add_from_sample(reached.as_ref(), context)?,
                None => self.ascent = Some(ascent),
            }
        }
        if let Some(attempt) = self.attempts.last_mut() {
            let best = best_of(&self.pool.entries[self.entries_before_task..]);
            attempt.best = best.map(|best| (best.verdict, ranking::standing(best)));
            let on_columns = self.column_search.as_ref().map(|(search, _)| search.starts().count());
            attempt.starts = self.ascent.as_ref().map(AscentRun::start_count).or(on_columns);
        }
        // The long ascents come last in the plan, so skipping them drops all that is left.
        let next_task = self.tasks.get(self.attempts.len());
        if matches!(next_task, Some(Task { kind: TaskKind::LongAscent(_), .. }))
            && self.has_enough_findings(context)
        {
            self.tasks.truncate(self.attempts.len());
        }
        Ok(())
    }

    /// Runs the next task or, if it is an ascent, sets it up.
    fn begin_next_task(&mut self, context: &Context<'_>) -> Result<()> {
        let task = self.tasks[self.attempts.len()];
        self.entries_before_task = self.pool.entries.len();
        self.attempts.push(Attempt {
            name: task.name(),
            rank: task.rank,
            starts: None,
            best: None,
        });
        match task.kind {
            TaskKind::Communities => {
                self.pool.add_communities(&self.pool.graph.rare_groups(context)?, context)
            }
            TaskKind::LargeGroups => self.try_large_groups(context),
            TaskKind::Components => {
                let rows = self.sample.at_rank(task.rank);
                let components =
                    FastIca::components(&rows, ICA_STEPS, ICA_TOLERANCE, context.exec)?;
                self.add_from_sample(components.as_ref(), context)
            }
            TaskKind::FewColumns => self.begin_column_search(context),
            TaskKind::FarRows => self.try_far_rows(context),
            TaskKind::ShortAscent(plan) | TaskKind::LongAscent(plan) => {
                self.begin_ascent(plan, task.rank, context)
            }
        }
    }

    /// Tries the graph's large communities and the clusters within them. The leading principal
    /// components are tried too, since polishing often turns one into a main division of the table.
    fn try_large_groups(&mut self, context: &Context<'_>) -> Result<()> {
        self.pool.add_communities(&self.pool.graph.large_groups_and_parts(context)?, context)?;
        let rank = context.prepared.rank().min(PRINCIPAL_AXES);
        self.pool.add_directions(Mat::identity(rank, rank).as_ref(), context)
    }

    /// Looks for a handful of outliers among all rows. The sample would miss them, and in an ascent
    /// they would not outweigh the noise of the other rows.
    fn try_far_rows(&mut self, context: &Context<'_>) -> Result<()> {
        let rows = &context.prepared.rows;
        let mut directions = spectral::moment_directions(rows, context.exec)?;
        let outliers = Arc::make_mut(&mut self.outliers);
        for j in 0..spectral::INVARIANT_COORDINATES.min(rows.dims()) {
            outliers.add_lone_rows(directions.col_as_slice(j), j == 0, context);
        }
        for row in self.sample.far_rows.iter().take(FARTHEST_ROWS) {
            let mut direction = rows.row(row.0).to_vec();
            normalise(&mut direction);
            directions.push_col(ColRef::from_slice(&direction));
        }
        self.pool.add_directions(directions.as_ref(), context)
    }

    fn begin_column_search(&mut self, context: &Context<'_>) -> Result<()> {
        let Some(columns) = &self.columns else { return Ok(()) };
        let effort = context.settings.auto.effort;
        let settings = TruncatedSettings::at_effort(effort, columns.len(), columns.dims());
        self.column_search =
            Some((ColumnSearch::new(Arc::clone(columns), context.exec)?, settings));
        Ok(())
    }

    fn begin_ascent(&mut self, plan: AscentPlan, rank: usize, context: &Context<'_>) -> Result<()> {
        // The rows of another rank are freed before the new ones are copied.
        let level = match self.level.take().filter(|level| level.rows.dims() == rank) {
            Some(level) => level,
            None => {
                let rows = self.sample.at_rank(rank);
                let moment_directions = spectral::moment_directions(&rows, context.exec)?;
                RankLevel { rows, moment_directions }
            }
        };
        let starts = level.starts(plan.starts);
        let rows = Arc::clone(&level.rows);
        let ascent = AscentRun::begin(plan.objective, rows, starts, plan.large_steps, context)?;
        self.ascent = Some(ascent);
        self.level = Some(level);
        Ok(())
    }

    /// Adds directions among the rows of the sample to the pool.
    fn add_from_sample(
        &mut self,
        directions: MatRef<'_, f32>,
        context: &Context<'_>,
    ) -> Result<()> {
        self.pool.add_directions(self.sample.to_prepared(directions).as_ref(), context)
    }

    fn has_enough_findings(&self, context: &Context<'_>) -> bool {
        let list = ranking::rank(&self.pool, true, context);
        list.iter().filter(|ranked| ranked.is_news).count() >= ENOUGH_FINDINGS
    }
}

/// The entry that would come first by itself.
fn best_of(entries: &[Arc<Entry>]) -> Option<&Entry> {
    let entries = entries.iter().map(|entry| &**entry);
    entries.rev().max_by(|a, b| ranking::standing(a).total_cmp(&ranking::standing(b)))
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
        let on_columns =
            self.column_search.iter().map(|(search, settings)| search.remaining(*settings));
        let current: usize = self.ascent.iter().map(AscentRun::rounds_left).chain(on_columns).sum();
        let later_tasks = &self.tasks[self.attempts.len()..];
        current + later_tasks.iter().map(|task| task.max_steps()).sum::<usize>()
    }

    fn status(&self) -> Status<'_> {
        let best = best_of(&self.pool.entries);
        Status {
            phase: self.tasks[self.attempts.len().saturating_sub(1)].phase(),
            leader: best.map(|best| &best.vector[..]),
            leader_weights: best
                .and_then(|best| Some(&best.on_columns.as_ref()?.few.score.weights[..])),
            index: best.map(ranking::standing),
            attempts: &self.attempts,
            ..Status::default()
        }
    }

    fn directions(&self, count: usize, context: &Context<'_>) -> Result<Vec<Candidate>> {
        let mut list = ranking::rank(&self.pool, context.settings.findings.distinct, context);
        list.truncate(count);
        let mut entries: Vec<_> = list.iter().map(|ranked| ranked.entry).collect();
        // While the list still changes, most of the work below would be lost.
        let has_ended = self.remaining(context) == 0;
        let mut rests = Vec::new();
        if has_ended && context.settings.auto.split_nested {
            let news = list.iter().take_while(|ranked| ranked.is_news).count();
            rests = nested::rests(&entries[..news], &self.pool, context)?;
        }
        for (entry, rest) in entries.iter_mut().zip(&rests) {
            *entry = rest.as_ref().unwrap_or(entry);
        }
        if let Some(columns) = self.columns.as_ref().filter(|_| has_ended) {
            entries = simpler::simplified(entries, &self.pool, columns, context)?;
        }
        let rank = context.prepared.rank();
        let listed = entries.into_iter().zip(&list);
        Ok(listed
            .map(|(entry, ranked)| entry.candidate(ranked.interest, ranked.is_news, rank))
            .collect())
    }

    fn strong_findings_after(&self, count: usize, context: &Context<'_>) -> usize {
        let list = ranking::rank(&self.pool, true, context);
        list.iter().skip(count).filter(|ranked| ranked.is_strong).count()
    }

    fn outlier_scorer(&self) -> Option<&OutlierScorer> {
        Some(&self.outliers.scorer)
    }
}
