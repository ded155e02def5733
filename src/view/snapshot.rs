//! What the worker tells the dashboard after a step. Each snapshot stands alone, so any may be
//! skipped.

use std::sync::Arc;

use crate::error::Result;
use crate::explain::ClusterSummary;
use crate::job::history::{History, Race};
use crate::job::{AssessedFinding, Job, MethodRun, SplitHistograms, StoredMethod, StoredRun};
use crate::methods::Attempt;
use crate::model::{MethodResult, MethodState};
use crate::preset::{Preset, Settings};
use crate::result::RunResult;
use crate::text::printable;

/// A copy of all that the dashboard shows of a run.
#[derive(Clone)]
pub struct Snapshot {
    pub origin: SnapshotOrigin,
    pub step: usize,
    /// How many more steps are expected.
    pub remaining: usize,
    pub finished: bool,
    /// The step that the findings belong to. In a fast run it can be earlier than `step`.
    pub findings_step: usize,
    /// False if a method that is on may have more findings than are here.
    pub has_all_findings: bool,
    /// The preset that replays to this step.
    pub preset: Preset,
    /// The settings in force.
    pub settings: Settings,
    /// The result of the methods that are on, with the same findings as `methods`.
    pub result: RunResult,
    /// The names of the histograms' stacks. It is empty if there are no labels.
    pub label_groups: Vec<String>,
    /// Whether the rows are synthetic, with a known planted signal.
    pub has_truth: bool,
    pub methods: Vec<MethodView>,
}

/// Where a snapshot's findings come from.
#[derive(Clone, Copy, PartialEq)]
pub enum SnapshotOrigin {
    /// A search by this process.
    Search,
    /// A saved run, while it is still being replayed.
    Preview,
    /// A saved run whose replay found something else.
    Saved,
    /// A saved run of another version, whose rows have changed or gone.
    SavedWithoutRows,
}

/// One method in a snapshot.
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
    /// Best first. On large data there are only the first few, until the run pauses or ends.
    pub found: Arc<[AssessedFinding]>,
    pub cluster_summary: Option<Arc<ClusterSummary>>,
    pub split_histograms: Arc<SplitHistograms>,
    /// Each row's cluster. It is empty if there are no clusters.
    pub cluster_of_row: Arc<[u32]>,
    /// The clustering error against the labels. It is left out where it would mislead.
    pub error: Option<f64>,
}

impl Snapshot {
    /// The job, with its findings as they were last assessed.
    pub fn of_job(job: &Job) -> Self {
        let methods_on = job.methods_on();
        let labels = job.label_groups().names.len();
        let mut snapshot = Self {
            origin: SnapshotOrigin::Search,
            step: job.step(),
            remaining: job.remaining(),
            finished: job.is_finished(),
            findings_step: job.findings_step(),
            has_all_findings: methods_on.iter().all(|method| method.is_fully_assessed()),
            preset: job.replayable(),
            settings: job.settings().clone(),
            result: job.result_of(&methods_on),
            label_groups: job.label_groups().names.clone(),
            has_truth: job.model().is_some(),
            methods: job.methods().iter().map(|run| MethodView::of_run(run, labels)).collect(),
        };
        if let Some(stored) = job.stored() {
            snapshot.origin = SnapshotOrigin::Saved;
            snapshot.remaining = stored.remaining;
            snapshot.findings_step = stored.findings_step;
            snapshot.has_all_findings = stored.has_all_findings;
        }
        snapshot
    }

    /// Whether the rows were read from a file or a pipe, and not drawn from a model.
    pub fn is_of_file(&self) -> bool {
        !self.settings.data.path.is_empty()
    }

    /// A saved run as its file has it, with nothing that needs the rows.
    pub fn of_stored(stored: &StoredRun, preset: &Preset, origin: SnapshotOrigin) -> Result<Self> {
        let methods = stored.result.methods.iter().zip(&stored.methods);
        let labels = stored.label_groups.len();
        Ok(Self {
            origin,
            step: stored.step,
            remaining: stored.remaining,
            finished: origin != SnapshotOrigin::Preview && stored.is_finished(),
            findings_step: stored.findings_step,
            has_all_findings: stored.has_all_findings,
            preset: preset.clone(),
            settings: stored.settings(preset)?,
            result: stored.result.clone(),
            label_groups: stored.label_groups.clone(),
            has_truth: stored.has_truth,
            methods: methods
                .map(|(result, extra)| MethodView::of_stored(result, extra, labels))
                .collect(),
        })
    }
}

/// A finding splits the rows in two, so among more `labels` even a perfect one has a large error.
/// Only a clustering is then given one.
fn telling_error(result: &MethodResult, labels: usize) -> Option<f64> {
    result.clustering_error().filter(|_| labels <= 2 || result.clusters.is_some())
}

impl MethodView {
    fn of_run(method: &MethodRun, labels: usize) -> Self {
        let assessment = method.assessment();
        let result = method.result();
        Self {
            on: method.is_on(),
            seconds: result.seconds,
            remaining: method.remaining(),
            history: method.history().clone(),
            earlier: None,
            race: method.race().clone(),
            attempts: method.attempts(),
            found: Arc::clone(&assessment.findings),
            cluster_summary: assessment.cluster_summary.clone(),
            split_histograms: Arc::clone(&assessment.split_histograms),
            cluster_of_row: Arc::clone(&assessment.of_row),
            error: telling_error(&result, labels),
            name: result.name,
            state: result.state,
        }
    }

    fn of_stored(result: &MethodResult, extra: &StoredMethod, labels: usize) -> Self {
        let mut found = Vec::new();
        for (index, finding) in result.findings.iter().enumerate() {
            let picture = extra.histograms.get(index).cloned().flatten();
            found.push(AssessedFinding { finding: finding.clone(), picture, contrasts: [].into() });
        }
        Self {
            name: printable(&result.name),
            on: true,
            state: result.state.clone(),
            seconds: result.seconds,
            remaining: 0,
            history: History::default(),
            earlier: None,
            race: Race::default(),
            attempts: Vec::new(),
            found: found.into(),
            cluster_summary: None,
            split_histograms: Arc::default(),
            cluster_of_row: Arc::clone(&extra.listed_clusters),
            error: telling_error(result, labels),
        }
    }
}
