//! A row of the comparison table: a method with its settings, and the record of its steps.

use std::sync::Arc;
use std::time::Instant;

use faer::{ColRef, MatRef};

use super::assess::{Assessed, AssessedFinding, Depth, assess};
use super::history::{History, Race, TracePoint};
use super::stage::Stage;
use crate::error::Result;
use crate::exec::Exec;
use crate::exec::panics::contained;
use crate::judge::MovedBounds;
use crate::linalg::Rows;
use crate::linalg::products::{column, dot};
use crate::methods::{Attempt, Context, Kind, Method, MethodSettings};
use crate::model::{MethodResult, MethodState, OutlierScorer};
use crate::prepare::{PrepareSettings, Prepared};

pub struct Entry {
    pub name: String,
    pub on: bool,
    pub state: MethodState,
    pub remaining: usize,
    pub trace: Vec<TracePoint>,
    pub history: History,
    pub race: Race,
    pub seconds: f64,
    pub kind: Kind,
    pub settings: MethodSettings,
    search: Option<Search>,
    /// The findings at this step, and how much was asked for.
    found: Option<(Depth, Assessed)>,
    bounds: Vec<MovedBounds>,
    /// The same with those bounds.
    moved: Option<Assessed>,
    /// What the last snapshot showed, which may be some steps old.
    pub shown: Assessed,
}

struct Search {
    method: Box<dyn Method>,
    prepared: Arc<Prepared>,
    /// Only to describe the race of the starts; see [`Stage::planted`].
    planted: Option<Vec<f32>>,
}

fn context<'a>(
    kind: Kind,
    settings: &'a MethodSettings,
    prepared: &'a Prepared,
    stage: &'a Stage,
    exec: &'a Exec,
) -> Context<'a> {
    let unseen = stage.data.model.as_deref().map(|model| model as &dyn Rows);
    Context {
        kind,
        prepared,
        table: &stage.data.table,
        image: stage.data.summary.image,
        examples: &stage.data.examples,
        unseen,
        settings,
        p: stage.p,
        seed: stage.seed,
        exec,
    }
}

impl Entry {
    pub fn new(name: &str, kind: Kind, settings: MethodSettings) -> Self {
        Self {
            name: name.into(),
            on: true,
            state: MethodState::Running,
            remaining: 0,
            trace: Vec::new(),
            history: History::default(),
            race: Race::default(),
            seconds: 0.0,
            kind,
            settings,
            search: None,
            found: None,
            bounds: Vec::new(),
            moved: None,
            shown: Assessed::default(),
        }
    }

    pub fn preparation(&self) -> PrepareSettings {
        self.kind.preparation(&self.settings)
    }

    pub fn is_running(&self) -> bool {
        self.on && self.state == MethodState::Running
    }

    /// Takes new settings. If they differ in more than can change mid-run, it begins again.
    pub fn follow(&mut self, kind: Kind, settings: MethodSettings, stage: &Stage, exec: &Exec) {
        if kind.name != self.kind.name || crate::preset::needs_restart(&self.settings, &settings) {
            *self = Self::new(&self.name, kind, settings);
        } else if settings != self.settings {
            if (MethodSettings { findings: self.settings.findings, ..settings.clone() })
                != self.settings
            {
                self.history.tweaks.push(self.trace.len());
            }
            (self.settings, self.found) = (settings, None);
            self.look_ahead(stage, exec);
        }
    }

    /// Whatever goes wrong in a method, a panic included, ends that method alone.
    fn attempt<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        match contained(|| work(self)) {
            Ok(value) => Ok(Some(value)),
            Err(error) if error.is_cancelled() => Err(error),
            Err(error) => {
                (self.state, self.search, self.found, self.remaining) =
                    (MethodState::Failed(error), None, None, 0);
                Ok(None)
            }
        }
    }

    pub fn start(&mut self, stage: &mut Stage, exec: &Exec) -> Result<()> {
        let started = self.attempt(|entry| {
            let prepared = stage.prepared(entry.preparation(), exec)?;
            let began = Instant::now();
            let method =
                entry.kind.start(&context(entry.kind, &entry.settings, &prepared, stage, exec))?;
            entry.seconds += began.elapsed().as_secs_f64();
            let has_race = stage.watched && method.status().starts.is_some();
            let planted = has_race.then(|| stage.planted(&prepared)).flatten();
            (entry.search, entry.found) = (Some(Search { method, prepared, planted }), None);
            entry.record(0, stage, exec);
            Ok(())
        });
        started.map(drop)
    }

    pub fn advance(&mut self, stage: &mut Stage, exec: &Exec) -> Result<()> {
        if self.is_running() && self.search.is_none() {
            self.start(stage, exec)?;
        }
        if !self.is_running() {
            return Ok(());
        }
        let stepped = self.attempt(|entry| {
            let Some(Search { method, prepared, .. }) = &mut entry.search else { return Ok(()) };
            let began = Instant::now();
            method.step(&context(entry.kind, &entry.settings, prepared, stage, exec))?;
            entry.seconds += began.elapsed().as_secs_f64();
            entry.found = None;
            entry.record(entry.trace.len() + 1, stage, exec);
            Ok(())
        });
        stepped.map(drop)
    }

    fn look_ahead(&mut self, stage: &Stage, exec: &Exec) {
        if let Some(Search { method, prepared, .. }) = &self.search {
            let context = context(self.kind, &self.settings, prepared, stage, exec);
            self.state = method.stop(&context).map_or(MethodState::Running, MethodState::Stopped);
            self.remaining =
                if self.state == MethodState::Running { method.remaining(&context) } else { 0 };
        }
    }

    /// The truth is consulted here, after the step, and only to describe it.
    fn record(&mut self, step: usize, stage: &Stage, exec: &Exec) {
        self.look_ahead(stage, exec);
        let Some(Search { method, prepared, planted }) = &self.search else { return };
        let status = method.status();
        let overlaps = |directions: MatRef<'_, f32>| {
            stage
                .data
                .model
                .as_ref()
                .map(|model| model.overlaps(prepared.weights(directions).as_ref()))
        };
        if let Some(starts) = status.starts.filter(|_| stage.watched) {
            let groups =
                || starts.origins.iter().map(|&row| stage.label_groups.of_row(row)).collect();
            self.race.record(step, groups, || match planted {
                Some(planted) => {
                    let cosine = |u: &[f32]| dot(u, planted).abs() / dot(u, u).sqrt();
                    let of_start =
                        |u: ColRef<'_, f32>| u.try_as_col_major().map(|u| cosine(u.as_slice()));
                    starts.directions.col_iter().map(|u| of_start(u).unwrap_or(f64::NAN)).collect()
                }
                None => overlaps(starts.directions).unwrap_or_else(|| starts.values.to_vec()),
            });
        }
        if step > 0 {
            let leader = status.leader.map(column);
            let overlap = leader.and_then(overlaps).map(|overlaps| overlaps[0]);
            let (agreeing, starts) = status.agreeing.unzip();
            let [eta, index, gradient, agreeing, overlap] = [
                status.eta,
                status.index,
                status.gradient,
                agreeing.map(|count| count as f64),
                overlap,
            ]
            .map(|value| value.map_or(f32::NAN, |value| value as f32));
            let point =
                TracePoint { phase: status.phase as u32, eta, index, gradient, agreeing, overlap };
            self.history.starts = starts.unwrap_or(0);
            self.history.push(point);
            self.trace.push(point);
        }
    }

    pub fn attempts(&self) -> Vec<Attempt> {
        self.search.as_ref().map_or(Vec::new(), |search| search.method.status().attempts.to_vec())
    }

    pub fn outlier_scorer(&self) -> Option<&OutlierScorer> {
        self.search.as_ref()?.method.outlier_scorer()
    }

    pub fn follow_bounds(&mut self, all: &[MovedBounds]) {
        let own: Vec<_> = all.iter().filter(|moved| moved.method == self.name).cloned().collect();
        if own != self.bounds {
            (self.bounds, self.moved) = (own, None);
        }
    }

    /// The findings to this depth, or deeper if that is known. Moved bounds hold once it has ended.
    pub fn assessed(&mut self, depth: Depth, stage: &Stage, exec: &Exec) -> Result<Assessed> {
        let own = self.with_own_bounds(depth, stage, exec)?;
        if self.bounds.is_empty() || self.is_running() {
            return Ok(own);
        }
        if let Some(moved) = &self.moved {
            return Ok(moved.clone());
        }
        let moved = |(number, found): (usize, &AssessedFinding)| match self
            .bounds
            .iter()
            .find(|moved| moved.finding == number)
        {
            Some(moved) => found.moved(moved.bounds, stage, exec),
            None => Ok(found.clone()),
        };
        let found = (1..).zip(own.found.iter()).map(moved).collect::<Result<_>>()?;
        Ok(self.moved.insert(Assessed { found, ..own }).clone())
    }

    fn with_own_bounds(&mut self, depth: Depth, stage: &Stage, exec: &Exec) -> Result<Assessed> {
        let depth = Depth { count: depth.count.min(self.settings.findings.count), ..depth };
        if let Some((_, assessed)) = self.found.as_ref().filter(|(known, _)| known.covers(depth)) {
            return Ok(assessed.clone());
        }
        let assessed = self.attempt(|entry| {
            let Some(Search { method, prepared, .. }) = &entry.search else {
                return Ok(Assessed::default());
            };
            let directions = method.directions(
                depth.count,
                &context(entry.kind, &entry.settings, prepared, stage, exec),
            )?;
            let whitened = (entry.settings.findings.test && entry.kind.finds_directions())
                .then(|| stage.whitened(prepared, exec))
                .transpose()?;
            let trial = whitened.as_deref().map(|whitened| stage.trial(whitened, depth.thorough));
            assess(&directions, method.partition(), trial, depth, prepared, stage, exec)
        })?;
        self.moved = None;
        Ok(self.found.insert((depth, assessed.unwrap_or_default())).1.clone())
    }

    pub fn result(&self, assessed: &Assessed) -> MethodResult {
        MethodResult {
            name: self.name.clone(),
            seconds: self.seconds,
            steps: self.trace.len(),
            state: self.state.clone(),
            findings: assessed.found.iter().map(|found| found.finding.clone()).collect(),
            clusters: assessed.clusters.clone(),
        }
    }
}
