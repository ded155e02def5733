//! What a job is opened from: a preset or a saved run.

use toml::Value;

use super::Job;
use crate::error::{Error, Result};
use crate::exec::Exec;
use crate::preset::Preset;

#[derive(Clone)]
pub struct JobSpec {
    /// What the screen calls it.
    pub title: String,
    pub preset: Preset,
    /// The data must have this hash.
    pub data_hash: Option<String>,
    /// Keys to set once it is open.
    pub pending: Vec<(String, Value)>,
}

impl JobSpec {
    pub fn new(title: impl Into<String>, preset: Preset) -> Self {
        Self { title: title.into(), preset, data_hash: None, pending: Vec::new() }
    }

    /// Reads the data, and makes sure that it is the data expected.
    pub fn job(&self, watched: bool, exec: &Exec) -> Result<Job> {
        let job = Job::open(self.preset.clone(), watched, exec)?;
        if self.data_hash.as_ref().is_some_and(|hash| hash != job.data_hash()) {
            let data = self.preset.settings.data.source_name();
            return Err(Error::input(format!(
                "{data} has changed since this run was saved, so it cannot be resumed"
            )));
        }
        Ok(job)
    }
}
