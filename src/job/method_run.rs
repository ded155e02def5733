//! One method within a job: its settings, its search, the record of its steps, and its findings.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Instant;

use faer::MatRef;

use super::assess::{Assessment, FindingsRequest, assess};
use super::history::{History, Race, TracePoint};
use super::shared_data::SharedData;
use crate::error::Result;
use crate::exec::Exec;
use crate::exec::panics::contained;
use crate::judge::MovedBounds;
use crate::linalg::Rows;
use crate::linalg::products::{column, dot};
use crate::methods::{Attempt, Context, Kind, Method, MethodSettings};
use crate::model::{MethodResult, MethodState, NodeId, OutlierScorer};
use crate::prepare::{PrepareSettings, Prepared};
use crate::preset::needs_restart;
use crate::text::{printable, some_of};
use crate::warning::{Warning, WarningKind};

/// A method and all that it has done so far. It is one row of the comparison table.
pub struct MethodRun {
    name: String,
    kind: Kind,
    settings: MethodSettings,
    is_on: bool,
    state: MethodState,
    /// `None` before it has started, after it has failed, and for a saved run's method.
    search: Option<Search>,

    steps: usize,
    remaining: usize,
    seconds: f64,
    trace: Vec<TracePoint>,
    history: History,
    race: Race,

    /// The current step's findings with the bounds that the judge chose, and the request that they
    /// answer.
    cached: Option<(FindingsRequest, Assessment)>,
    moved_bounds: Vec<MovedBounds>,
    /// The cached findings with `moved_bounds` applied.
    cached_with_moved_bounds: Option<Assessment>,
    /// What `assess` last gave, which may be some steps old.
    latest: Assessment,
}

/// A method that has started, with the rows that it searches.
struct Search {
    method: Box<dyn Method>,
    prepared: Arc<Prepared>,
    /// See [`SharedData::planted_correlations`]. The method never sees it.
    planted: Option<Vec<f32>>,
}

/// All that a method is given. It has no labels.
fn context<'a>(
    kind: Kind,
    settings: &'a MethodSettings,
    prepared: &'a Prepared,
    shared: &'a SharedData,
    exec: &'a Exec,
) -> Context<'a> {
    Context {
        kind,
        prepared,
        table: &shared.data.table,
        facts: &shared.facts,
        column_kind: shared.data.column_kind(),
        image: shared.data.summary.image,
        examples: &shared.data.examples,
        unseen: shared.data.model.as_deref().map(|model| model as &dyn Rows),
        settings,
        p: shared.group_share,
        seed: shared.seed,
        exec,
    }
}

impl MethodRun {
    pub(super) fn new(name: &str, kind: Kind, settings: MethodSettings) -> Self {
        Self {
            name: name.into(),
            kind,
            settings,
            is_on: true,
            state: MethodState::Running,
            search: None,
            steps: 0,
            remaining: 0,
            seconds: 0.0,
            trace: Vec::new(),
            history: History::default(),
            race: Race::default(),
            cached: None,
            moved_bounds: Vec::new(),
            cached_with_moved_bounds: None,
            latest: Assessment::default(),
        }
    }

    /// A method of a saved run. It has no search, and `assessment` answers every request.
    pub(super) fn restore(
        result: &MethodResult,
        kind: Kind,
        settings: MethodSettings,
        assessment: Assessment,
    ) -> Self {
        Self {
            state: result.state.clone(),
            steps: result.steps,
            seconds: result.seconds,
            cached: Some((FindingsRequest::ALL, assessment.clone())),
            latest: assessment,
            ..Self::new(&result.name, kind, settings)
        }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn is_on(&self) -> bool {
        self.is_on
    }

    pub fn state(&self) -> &MethodState {
        &self.state
    }

    pub fn is_running(&self) -> bool {
        self.is_on && self.state == MethodState::Running
    }

    /// How many more steps it expects to take.
    pub fn remaining(&self) -> usize {
        self.remaining
    }

    pub fn trace(&self) -> &[TracePoint] {
        &self.trace
    }

    pub fn history(&self) -> &History {
        &self.history
    }

    pub fn race(&self) -> &Race {
        &self.race
    }

    pub fn attempts(&self) -> Vec<Attempt> {
        self.search.as_ref().map_or(Vec::new(), |search| search.method.status().attempts.to_vec())
    }

    pub fn outlier_scorer(&self) -> Option<&OutlierScorer> {
        self.search.as_ref()?.method.outlier_scorer()
    }

    /// Its findings as they were last assessed.
    pub fn assessment(&self) -> &Assessment {
        &self.latest
    }

    /// Whether that assessment is of the current step, and has every finding.
    pub fn is_fully_assessed(&self) -> bool {
        let all = self.settings.findings.count;
        self.cached.as_ref().is_some_and(|(request, _)| request.count >= all)
    }

    /// Its result, with its findings as they were last assessed.
    pub fn result(&self) -> MethodResult {
        MethodResult {
            name: self.name.clone(),
            seconds: self.seconds,
            steps: self.steps,
            state: self.state.clone(),
            findings: self.latest.findings.iter().map(|found| found.finding.clone()).collect(),
            more_findings: self.latest.more_findings,
            clusters: self.latest.clusters.clone(),
        }
    }

    /// A warning, if its tree has stopped growing and lacks a node that the settings name. A node
    /// within one that was made a leaf is only out of sight.
    pub(super) fn missing_nodes_warning(&self) -> Option<Warning> {
        let tree = self.latest.clusters.as_ref()?.tree().filter(|_| !self.is_running())?;
        let settings = &self.settings.tree;
        let is_known = |id: &&NodeId| {
            tree.nodes.contains_key(id)
                || settings.leaves.iter().any(|leaf| leaf != *id && leaf.contains(id))
        };
        let missing: BTreeSet<_> = settings.edited_nodes().filter(|id| !is_known(id)).collect();
        let missing: Vec<_> = missing.into_iter().map(NodeId::to_string).collect();
        let message = format!(
            "{} has no node {}, so what the settings say of it has no effect",
            printable(&self.name),
            some_of(&missing)
        );
        (!missing.is_empty()).then(|| Warning::new(WarningKind::MissingNode, message))
    }

    /// How it wants the rows prepared.
    pub(super) fn preparation(&self) -> PrepareSettings {
        self.kind.preparation(&self.settings)
    }

    pub(super) fn set_on(&mut self, is_on: bool) {
        self.is_on = is_on;
    }

    /// Takes new settings. If they differ in a key that cannot change mid-run, it begins again.
    pub(super) fn set_settings(
        &mut self,
        kind: Kind,
        settings: MethodSettings,
        shared: &SharedData,
        exec: &Exec,
    ) {
        if kind.name != self.kind.name || needs_restart(&self.settings, &settings) {
            *self = Self::new(&self.name, kind, settings);
        } else if settings != self.settings {
            // The charts mark a change to the search, but not one to how findings are reported.
            let of_search = MethodSettings { findings: self.settings.findings, ..settings.clone() };
            if of_search != self.settings {
                self.history.changes.push(self.steps);
            }
            self.settings = settings;
            self.cached = None;
            self.update_state(shared, exec);
        }
    }

    /// Takes those of the job's moved bounds that concern this method.
    pub(super) fn set_moved_bounds(&mut self, all: &[MovedBounds]) {
        let moved: Vec<_> = all.iter().filter(|moved| moved.method == self.name).cloned().collect();
        if moved != self.moved_bounds {
            self.moved_bounds = moved;
            self.cached_with_moved_bounds = None;
        }
    }

    /// Does `work`. If that fails or panics, this method is marked as failed and the others go on.
    /// Only a cancellation is returned as an error.
    fn isolating_failure(&mut self, work: &mut dyn FnMut(&mut Self) -> Result<()>) -> Result<()> {
        match contained(|| work(self)) {
            Err(error) if !error.is_cancelled() => {
                self.state = MethodState::Failed(error);
                self.search = None;
                self.cached = None;
                self.remaining = 0;
                Ok(())
            }
            done_or_cancelled => done_or_cancelled,
        }
    }

    pub(super) fn start(&mut self, shared: &mut SharedData, exec: &Exec) -> Result<()> {
        self.isolating_failure(&mut |run| {
            let prepared = shared.prepare(run.preparation(), exec)?;
            let began = Instant::now();
            let method =
                run.kind.start(&context(run.kind, &run.settings, &prepared, shared, exec))?;
            run.seconds += began.elapsed().as_secs_f64();
            let has_race = shared.watched && method.status().starts.is_some();
            let planted = if has_race { shared.planted_correlations(&prepared) } else { None };
            run.search = Some(Search { method, prepared, planted });
            run.cached = None;
            run.update_state(shared, exec);
            run.record_race(shared);
            Ok(())
        })
    }

    /// Takes one step, if it is running. A method that was turned on mid-run is started first.
    pub(super) fn advance(&mut self, shared: &mut SharedData, exec: &Exec) -> Result<()> {
        if self.is_running() && self.search.is_none() {
            self.start(shared, exec)?;
        }
        if !self.is_running() {
            return Ok(());
        }
        self.isolating_failure(&mut |run| {
            let Some(Search { method, prepared, .. }) = &mut run.search else { return Ok(()) };
            let began = Instant::now();
            method.step(&context(run.kind, &run.settings, prepared, shared, exec))?;
            run.seconds += began.elapsed().as_secs_f64();
            run.steps += 1;
            run.cached = None;
            run.update_state(shared, exec);
            run.record_race(shared);
            run.record_trace(shared);
            Ok(())
        })
    }

    /// Asks the method whether it has stopped and, if not, how many steps it has left.
    fn update_state(&mut self, shared: &SharedData, exec: &Exec) {
        let Some(Search { method, prepared, .. }) = &self.search else { return };
        let context = context(self.kind, &self.settings, prepared, shared, exec);
        if let Some(stop) = method.stop(&context) {
            self.state = MethodState::Stopped(stop);
            self.remaining = 0;
        } else {
            self.state = MethodState::Running;
            self.remaining = method.remaining(&context);
        }
    }

    /// Records each start's overlap with the planted signal or, where that is unknown, its index.
    fn record_race(&mut self, shared: &SharedData) {
        if !shared.watched {
            return;
        }
        let Some(Search { method, prepared, planted }) = &self.search else { return };
        let Some(starts) = method.status().starts else { return };
        let groups =
            || starts.source_rows.iter().map(|&row| shared.label_groups.of_row(row)).collect();
        let values = || match planted {
            Some(planted) => absolute_cosines(starts.directions, planted),
            None => overlaps(starts.directions, prepared, shared)
                .unwrap_or_else(|| starts.values.to_vec()),
        };
        self.race.record(self.steps, groups, values);
    }

    /// The planted truth is consulted here, after the step, and only to describe it.
    fn record_trace(&mut self, shared: &SharedData) {
        let Some(Search { method, prepared, .. }) = &self.search else { return };
        let status = method.status();
        let of_leader = match status.leader_weights {
            Some(weights) => {
                shared.data.model.as_ref().map(|model| model.overlaps(column(weights)))
            }
            None => status.leader.and_then(|leader| overlaps(column(leader), prepared, shared)),
        };
        let (agreeing, starts) = status.agreeing.unzip();
        let or_nan = |value: Option<f64>| value.map_or(f32::NAN, |value| value as f32);
        let point = TracePoint {
            phase: status.phase as u32,
            eta: or_nan(status.eta),
            index: or_nan(status.index),
            gradient: or_nan(status.gradient),
            agreeing: or_nan(agreeing.map(|count| count as f64)),
            overlap: or_nan(of_leader.map(|overlaps| overlaps[0])),
        };
        self.history.starts = starts.unwrap_or(0);
        self.history.columns.push(status.columns);
        self.history.push(point);
        self.trace.push(point);
    }

    /// Brings the assessment up to date. It may have more than `request` asks for, if more is
    /// known. The user's moved bounds only apply once the method has stopped.
    pub(super) fn assess(
        &mut self,
        request: FindingsRequest,
        shared: &SharedData,
        exec: &Exec,
    ) -> Result<()> {
        let as_judged = self.assess_as_judged(request, shared, exec)?;
        if self.moved_bounds.is_empty() || self.is_running() {
            self.latest = as_judged;
            return Ok(());
        }
        self.latest = match &self.cached_with_moved_bounds {
            Some(known) => known.clone(),
            None => as_judged.with_moved_bounds(&self.moved_bounds, shared, exec)?,
        };
        self.cached_with_moved_bounds = Some(self.latest.clone());
        Ok(())
    }

    fn assess_as_judged(
        &mut self,
        mut request: FindingsRequest,
        shared: &SharedData,
        exec: &Exec,
    ) -> Result<Assessment> {
        request.count = request.count.min(self.settings.findings.count);
        if let Some((answered, assessment)) = &self.cached
            && answered.covers(request)
        {
            return Ok(assessment.clone());
        }
        let mut assessment = Assessment::default();
        self.isolating_failure(&mut |run| {
            let Some(Search { method, prepared, .. }) = &run.search else { return Ok(()) };
            let context = context(run.kind, &run.settings, prepared, shared, exec);
            let directions = method.directions(request.count, &context)?;
            let is_tested = run.settings.findings.test && run.kind.finds_directions();
            let whitened =
                if is_tested { Some(shared.whitened(prepared, &directions, exec)?) } else { None };
            let test =
                whitened.as_deref().map(|rows| shared.significance_test(rows, request.thorough));
            let partition = method.partition(&context);
            assessment = assess(&directions, partition, test, request, prepared, shared, exec)?;
            if request.count == run.settings.findings.count {
                assessment.more_findings = method.strong_findings_after(request.count, &context);
            }
            Ok(())
        })?;
        self.cached = Some((request, assessment.clone()));
        self.cached_with_moved_bounds = None;
        Ok(assessment)
    }
}

/// Each direction's correlation with the planted signal, if the rows are synthetic.
fn overlaps(
    directions: MatRef<'_, f32>,
    prepared: &Prepared,
    shared: &SharedData,
) -> Option<Vec<f64>> {
    let model = shared.data.model.as_ref()?;
    Some(model.overlaps(prepared.weights(directions).as_ref()))
}

/// |u · target| / ‖u‖ for each column u.
fn absolute_cosines(directions: MatRef<'_, f32>, target: &[f32]) -> Vec<f64> {
    let cosine = |u: &[f32]| dot(u, target).abs() / dot(u, u).sqrt();
    let columns = directions.col_iter();
    columns.map(|u| u.try_as_col_major().map_or(f64::NAN, |u| cosine(u.as_slice()))).collect()
}
