//! The record of a finished trial, which is also one line of the journal.
//!
//! A later version may write names that this one does not know. They are kept as text, so that the
//! trial is neither lost nor run again.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::plan::TrialId;
use crate::model::{MethodState, Stop, Verdict};
use crate::preset::Measure;

#[derive(Serialize, Deserialize)]
pub struct Trial {
    /// `cell` and `trial` count from 0.
    pub cell: usize,
    pub trial: usize,
    pub seed: u64,
    /// The time for the whole trial, including drawing the rows.
    pub seconds: f64,
    /// The synthetic model's name, which is empty for a file.
    pub model: String,
    pub rows: Option<usize>,
    pub dims: Option<usize>,
    pub p: Option<f64>,
    pub methods: Vec<MethodOutcome>,
    /// The version of `pursuit` that ran it.
    #[serde(default = "version_that_recorded_none")]
    pub version: String,
}

impl Trial {
    pub fn id(&self) -> TrialId {
        TrialId { cell: self.cell, trial: self.trial }
    }
}

fn version_that_recorded_none() -> String {
    "0.1.0".into()
}

/// What one method did in one trial.
#[derive(Serialize, Deserialize)]
pub struct MethodOutcome {
    pub method: String,
    pub batch_size: Option<usize>,
    pub stop: RecordedStop,
    /// The verdict on the first finding.
    pub verdict: Option<RecordedVerdict>,
    pub error: Option<String>,
    /// The values of the measures, by their names.
    pub measures: BTreeMap<String, f64>,
}

impl MethodOutcome {
    pub fn failed(method: String, error: String) -> Self {
        Self {
            method,
            batch_size: None,
            stop: RecordedStop::Failed,
            verdict: None,
            error: Some(error),
            measures: BTreeMap::new(),
        }
    }

    pub fn value(&self, measure: Measure) -> Option<f64> {
        self.measures.get(measure.name()).copied()
    }
}

/// How a method ended.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RecordedStop {
    Unfinished,
    Failed,
    #[serde(untagged)]
    Stopped(Stop),
    #[serde(untagged)]
    Unknown(String),
}

impl From<&MethodState> for RecordedStop {
    fn from(state: &MethodState) -> Self {
        match state {
            MethodState::Running => Self::Unfinished,
            MethodState::Stopped(stop) => Self::Stopped(*stop),
            MethodState::Failed(_) => Self::Failed,
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub enum RecordedVerdict {
    Known(Verdict),
    Unknown(String),
}
