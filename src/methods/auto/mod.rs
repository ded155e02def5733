//! `auto`: looks for every kind of group, and ranks all that it finds in one list.
//!
//! `plan` lists the tasks, and [`Auto`] works through them on a `sample` of the rows. Some tasks
//! propose groups from the neighbour `graph`, and the others propose directions. Each proposal
//! becomes an `entry` of the `pool`, from which `ranking` chooses the findings. In a tall table, the
//! directions must first pass a `screen`. Where few columns will do, a finding is made `simpler`.
//! docs/auto.md gives the reasons, and `crate::tuning` has the constants that were tuned.

mod entry;
mod graph;
mod interest;
mod level;
mod measure;
mod nested;
mod nodes;
mod on_columns;
mod overlap;
mod plan;
mod pool;
mod ranking;
mod remainder;
mod sample;
mod screen;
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
use super::loadings::Loadings;
use super::method::{Method, all_or_nothing};
use super::outliers::OutlierFit;
use super::status::{Attempt, Status};
use super::truncated::ColumnSearch;
use super::truncated::settings::TruncatedSettings;
use crate::error::Result;
use crate::judge::Candidate;
use crate::linalg::products::normalise;
use crate::model::{OutlierScorer, Stop};
use crate::prepare::Rank;
use crate::tuning::{COLUMN_GROUPS, ENOUGH_FINDINGS, FARTHEST_ROWS, PRINCIPAL_AXES};
use entry::Entry;
use graph::SampleGraph;
use level::RankLevel;
use plan::{AscentPlan, Task, TaskKind};
use pool::Pool;
use remainder::has_further_structure;
use sample::SearchSample;
use screen::Screen;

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
    graph: Arc<SampleGraph>,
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
    screen: Option<Screen>,
    /// How many entries the pool and the screen had when the latest task began.
    entries_before_task: [usize; 2],
}

impl Auto {
    pub fn start(context: &Context<'_>) -> Result<Self> {
        // Much of this work cannot be shared among threads, so its parts run side by side.
        let find_repeats = || context.facts.repeats(context.table);
        context.exec.join(|| Self::on_sample(SearchSample::draw(context)?, context), find_repeats).0
    }

    fn on_sample(sample: SearchSample, context: &Context<'_>) -> Result<Self> {
        let Context { table, facts, exec, .. } = *context;
        let loadings = Loadings::new(context.prepared);
        let mut shuffled = sample.table_rows.clone();
        shuffled.shuffle(&mut context.stream("landmarks", 0));
        let may_choose_columns = context.column_kind.has_meaningful_columns()
            && !matches!(context.settings.prepare.rank, Rank::Top(_));
        let draw_columns = || ColumnSample::new(&sample.table_rows, table, exec).map(Arc::new);
        let fit_outliers =
            || exec.join(|| OutlierFit::new(&shuffled, context), || facts.twin(table, exec));
        let build_graph = || {
            let graph = SampleGraph::new(&sample.table_rows, &loadings, context);
            (graph, may_choose_columns.then(draw_columns).transpose())
        };
        let ((outliers, twin), (graph, columns)) = exec.join(fit_outliers, build_graph);
        twin?;
        let graph = graph?;
        let columns = columns?;

        let dims = columns.as_ref().map(|columns| columns.dims());
        let effort = context.settings.auto.effort;
        let pool = Pool::new(graph.nodes.clone(), loadings.into(), sample.with_far_rows());
        Ok(Self {
            tasks: plan::tasks(sample.table_rows.len(), context.prepared.rank(), dims, effort),
            columns,
            column_search: None,
            screen: Screen::new(&sample, &pool, context),
            pool,
            entries_before_task: [0; 2],
            sample: sample.into(),
            graph: graph.into(),
            outliers: outliers?.into(),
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
                Some(mut reached) => {
                    if let Some(level) = self.level.as_ref().filter(|_| ascent.is_guided()) {
                        reached = level.with_mixtures(reached, context)?;
                    }
                    self.add_from_sample(reached.as_ref(), context)?;
                }
                None => self.ascent = Some(ascent),
            }
        }
        self.record_attempt();

        // The long ascents come last in the plan. The list is brought up to date before each, and at the end.
        let is_between_tasks = self.ascent.is_none() && self.column_search.is_none();
        let next_kind = self.tasks.get(self.attempts.len()).map(|task| task.kind);
        if is_between_tasks && matches!(next_kind, None | Some(TaskKind::LongAscent(_))) {
            let winners = self.screen.as_mut().map(|screen| screen.new_winners(context));
            for directions in winners.unwrap_or_default() {
                let directions = self.sample.to_prepared(directions.as_ref());
                self.pool.add_directions(directions.as_ref(), context)?;
            }
            if self.can_end_early(context) {
                self.tasks.truncate(self.attempts.len());
            }
        }
        Ok(())
    }

    /// The entries of the pool, and those of the screen.
    fn entries(&self) -> [&[Arc<Entry>]; 2] {
        [self.pool.entries(), self.screen.as_ref().map_or(&[], |screen| screen.pool.entries())]
    }

    /// Notes how far the latest task has come, for the dashboard.
    fn record_attempt(&mut self) {
        let of_task = self.entries().into_iter().zip(self.entries_before_task);
        let best = best_of(of_task.flat_map(|(entries, before)| &entries[before..]));
        let best = best.map(|best| (best.verdict, ranking::standing(best)));
        let on_columns = self.column_search.as_ref().map(|(search, _)| search.starts().count());
        if let Some(attempt) = self.attempts.last_mut() {
            attempt.best = best;
            attempt.starts = self.ascent.as_ref().map(AscentRun::start_count).or(on_columns);
        }
    }

    /// Runs the next task or, if it is an ascent, sets it up.
    fn begin_next_task(&mut self, context: &Context<'_>) -> Result<()> {
        let task = self.tasks[self.attempts.len()];
        self.entries_before_task = self.entries().map(<[_]>::len);
        self.attempts.push(Attempt {
            name: task.name(),
            rank: task.rank,
            starts: None,
            best: None,
        });
        match task.kind {
            TaskKind::Communities => {
                self.pool.add_communities(&self.graph.rare_groups(context)?, context)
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
        self.pool.add_communities(&self.graph.large_groups_and_parts(context)?, context)?;
        let rank = context.prepared.rank().min(PRINCIPAL_AXES);
        let axes = Mat::identity(rank, rank);
        match &mut self.screen {
            Some(screen) => screen.add(axes.as_ref(), context),
            None => self.pool.add_directions(axes.as_ref(), context),
        }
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
        let level = match self.level.take().filter(|level| level.rank() == rank) {
            Some(level) => level,
            None => RankLevel::new(self.sample.at_rank(rank), context)?,
        };
        self.ascent = Some(level.begin_ascent(plan, context)?);
        self.level = Some(level);
        Ok(())
    }

    /// Adds directions among the rows of the sample to the screen or, if there is none, to the pool.
    fn add_from_sample(
        &mut self,
        directions: MatRef<'_, f32>,
        context: &Context<'_>,
    ) -> Result<()> {
        match &mut self.screen {
            Some(screen) => screen.add(directions, context),
            None => self.pool.add_directions(self.sample.to_prepared(directions).as_ref(), context),
        }
    }

    /// Whether the long ascents can be skipped: the list is long enough, or a group is proved and
    /// nothing else is in sight. Whoever raises the effort wants what is out of sight too.
    fn can_end_early(&self, context: &Context<'_>) -> bool {
        let news = ranking::rank_news(&self.pool, true, context);
        let has_proved_group = news.iter().any(|ranked| ranked.entry.verdict.is_clear_cut());
        let is_settled = has_proved_group && !has_further_structure(&self.pool, context);
        news.len() >= ENOUGH_FINDINGS || (is_settled && context.settings.auto.effort <= 1.0)
    }
}

/// The entry that would come first by itself.
fn best_of<'a>(entries: impl DoubleEndedIterator<Item = &'a Arc<Entry>>) -> Option<&'a Entry> {
    let entries = entries.map(|entry| &**entry);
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
        let best = best_of(self.pool.entries().iter());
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
            rests = nested::rests(&entries[..news], &self.graph, &self.pool, context)?;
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
        let list = ranking::rank_news(&self.pool, true, context);
        list.iter().skip(count).filter(|ranked| ranked.is_strong).count()
    }

    fn outlier_scorer(&self) -> Option<&OutlierScorer> {
        Some(&self.outliers.scorer)
    }
}
