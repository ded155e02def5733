//! What a saved run had found when it was saved.

use std::sync::Arc;

use super::score_histogram::ScoreHistogram;
use crate::error::{Error, Result};
use crate::exec::Exec;
use crate::model::{MethodResult, MethodState};
use crate::preset::{Preset, Settings};
use crate::result::{RunResult, VERSION};
use crate::table::Table;
use crate::warning::{Warning, WarningKind};

/// The findings of a saved run, which this version may or may not reach again.
#[derive(Clone)]
pub struct StoredRun {
    /// For a streamed file, its sizes are those in the sample.
    pub result: RunResult,
    /// One for each of the result's methods.
    pub methods: Vec<StoredMethod>,
    pub step: usize,
    pub remaining: usize,
    /// The step that the findings belong to. In a fast run it can be earlier than `step`.
    pub findings_step: usize,
    /// False if a method may have had more findings than were saved.
    pub has_all_findings: bool,
    /// The names of the histograms' stacks.
    pub label_groups: Vec<String>,
    /// Whether the rows were synthetic, with a known planted signal.
    pub has_truth: bool,
}

/// What a saved run keeps of a method beside its result.
#[derive(Clone, Default)]
pub struct StoredMethod {
    /// One for each finding.
    pub histograms: Vec<Option<ScoreHistogram>>,
    /// Each row's cluster, if the clusters have no rule that gives it. It is empty otherwise, and
    /// in a run that version 0.1.0 saved.
    pub listed_clusters: Arc<[u32]>,
}

impl StoredRun {
    pub fn is_finished(&self) -> bool {
        self.result.methods.iter().all(|method| method.state != MethodState::Running)
    }

    pub fn is_of_another_version(&self) -> bool {
        self.result.version != VERSION
    }

    /// The settings that were in force when the run was saved.
    pub fn settings(&self, preset: &Preset) -> Result<Settings> {
        let mut settings = preset.settings.clone();
        for change in preset.changes.iter().filter(|change| change.step <= self.step) {
            settings.change(&change.key, change.value.clone())?;
        }
        Ok(settings)
    }

    /// A copy that warns that a search would now give something else.
    pub(super) fn marked_as_different(&self) -> Arc<Self> {
        self.with_warning(if self.is_of_another_version() {
            format!("version {VERSION} would not reach the same result")
        } else {
            "a search here would not reach the same result, as may happen on another kind of \
             processor"
                .into()
        })
    }

    /// A copy that warns that its rows cannot be had.
    pub(super) fn marked_as_without_rows(&self, cause: &Error) -> Arc<Self> {
        self.with_warning(format!("their rows cannot be listed or exported: {cause}"))
    }

    fn with_warning(&self, detail: String) -> Arc<Self> {
        let version = &self.result.version;
        let message = format!("these are the findings that pursuit {version} saved; {detail}");
        let mut marked = self.clone();
        // A run that was resumed and saved again has an earlier such warning.
        marked.result.warnings.retain(|warning| !warning.is(WarningKind::OtherVersion));
        marked.result.warnings.insert(0, Warning::new(WarningKind::OtherVersion, message));
        Arc::new(marked)
    }
}

impl StoredMethod {
    /// The cluster of each row of `table`, if `result` has clusters and that can be known.
    pub(super) fn cluster_of_each_row(
        &self,
        result: &MethodResult,
        table: &Table,
        exec: &Exec,
    ) -> Result<Option<Vec<u32>>> {
        let Some(clusters) = &result.clusters else { return Ok(None) };
        if let Some(rule) = &clusters.rule {
            return rule.assign_all(table, exec).map(Some);
        }
        let listed = &self.listed_clusters;
        let is_valid = listed.len() == table.len()
            && listed.iter().all(|&cluster| (cluster as usize) < clusters.sizes.len());
        Ok(is_valid.then(|| listed.to_vec()))
    }
}
