//! What the worker tells the dashboard after a step. It is whole, so any may be skipped.

use std::sync::Arc;

use super::inspect::Focus;
use crate::error::Result;
use crate::exec::Exec;
use crate::explain::ClusterSummary;
use crate::job::history::{History, Race};
use crate::job::{AssessedFinding, Depth, Job};
use crate::methods::Attempt;
use crate::model::MethodState;
use crate::preset::{Preset, Settings};
use crate::result::RunResult;

#[derive(Clone)]
pub struct Snapshot {
    pub step: usize,
    pub remaining: usize,
    pub finished: bool,
    /// Replays to this step.
    pub preset: Preset,
    /// The settings in force.
    pub settings: Settings,
    /// Of the methods that are on, with the findings that `methods` shows.
    pub result: RunResult,
    /// The names of the histograms' stacks; empty without labels.
    pub label_groups: Vec<String>,
    pub has_truth: bool,
    pub methods: Vec<MethodView>,
}

#[derive(Clone)]
pub struct MethodView {
    pub name: String,
    pub on: bool,
    pub state: MethodState,
    pub seconds: f64,
    pub remaining: usize,
    pub history: History,
    /// The history before the last restart.
    pub earlier: Option<Arc<History>>,
    pub race: Race,
    pub attempts: Vec<Attempt>,
    /// Best first. On large data, only the first few until the run rests.
    pub found: Arc<[AssessedFinding]>,
    pub cluster_summary: Option<Arc<ClusterSummary>>,
    pub error: Option<f64>,
}

/// Which findings a snapshot measures.
#[derive(Clone, Copy)]
pub enum Detail<'a> {
    All,
    /// The first of each method, and more of the one in focus.
    Around(&'a Focus),
    /// None: they are as in the last snapshot.
    Unchanged,
}

impl Job {
    pub fn snapshot(&mut self, detail: Detail<'_>, exec: &Exec) -> Result<Snapshot> {
        /// Scoring this many cells takes a few milliseconds.
        const CHEAP: usize = 20_000_000;
        let cells = self.stage.data.table.len() * self.stage.data.table.dims().max(100);
        let (mut methods, mut reports) = (Vec::new(), Vec::new());
        for entry in &mut self.entries {
            let most = match detail {
                Detail::All => Some(usize::MAX),
                Detail::Around(focus) if focus.method == entry.name => {
                    Some((focus.finding + 1).max(CHEAP / cells))
                }
                Detail::Around(_) => Some(1),
                Detail::Unchanged => None,
            };
            if let Some(count) = most {
                let depth = Depth { count, thorough: !entry.is_running() };
                entry.shown = entry.assessed(depth, &self.stage, exec)?;
            }
            let assessed = entry.shown.clone();
            let result = entry.result(&assessed);
            methods.push(MethodView {
                name: entry.name.clone(),
                on: entry.on,
                state: entry.state.clone(),
                seconds: entry.seconds,
                remaining: entry.remaining,
                history: entry.history.clone(),
                earlier: None,
                race: entry.race.clone(),
                attempts: entry.attempts(),
                found: assessed.found,
                cluster_summary: assessed.cluster_summary,
                error: result.clustering_error(),
            });
            reports.extend(entry.on.then_some(result));
        }
        Ok(Snapshot {
            step: self.step(),
            remaining: self.remaining(),
            finished: self.is_finished(),
            preset: self.replayable(),
            settings: self.settings().clone(),
            result: self.result_of(reports),
            label_groups: self.stage.label_groups.names.clone(),
            has_truth: self.stage.data.model.is_some(),
            methods,
        })
    }

    pub fn histories(&self) -> Vec<(String, Arc<History>)> {
        self.entries
            .iter()
            .map(|entry| (entry.name.clone(), Arc::new(entry.history.clone())))
            .collect()
    }
}
