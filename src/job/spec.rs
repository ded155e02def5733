//! Opens a job from a preset or from a saved run.
//!
//! Resuming is replaying. If the replay reaches the saved findings, it takes their place and can go
//! on. If it does not, the saved findings are kept and the replay is dropped.

use std::sync::Arc;

use toml::Value;

use super::compare::has_same_findings;
use super::driver::{Job, can_be_read_again};
use super::stored::StoredRun;
use crate::data::{self, Dataset};
use crate::error::{Error, Result};
use crate::exec::Exec;
use crate::preset::Preset;
use crate::warning::Warning;

const REPLAYING: &str = "replaying to the saved step";

/// All that is needed to open a job.
#[derive(Clone)]
pub struct JobSpec {
    /// The name of the run on the screen.
    pub title: String,
    pub preset: Preset,
    /// Warnings about where the preset came from.
    pub warnings: Vec<Warning>,
    /// The findings of the saved run that is being resumed.
    pub stored: Option<Arc<StoredRun>>,
    /// Keys to set once the job is open.
    pub pending: Vec<(String, Value)>,
}

/// What opening a [`JobSpec`] gives.
pub enum Opened {
    Job(Box<Job>),
    /// Another version saved these findings, and their rows have changed or gone. They can be
    /// read, but nothing can be computed from them.
    WithoutRows(Arc<StoredRun>),
}

/// How the replay of a saved run went.
enum Replay {
    Agrees(Box<Job>),
    /// It found something else. These are the rows as the saved run had them.
    Differs(Arc<Dataset>),
}

impl JobSpec {
    pub fn new(title: impl Into<String>, preset: Preset) -> Self {
        let title = title.into();
        Self { title, preset, warnings: Vec::new(), stored: None, pending: Vec::new() }
    }

    /// Reads the data and starts the job. A saved run is brought to the step where it was saved.
    pub fn open(&self, watched: bool, exec: &Exec) -> Result<Opened> {
        let Some(stored) = &self.stored else {
            let mut job = Job::open(self.preset.clone(), watched, exec)?;
            job.set_preset_warnings(self.warnings.clone());
            return Ok(Opened::Job(Box::new(job)));
        };
        match self.resume(stored, watched, exec) {
            Ok(job) => Ok(Opened::Job(job)),
            // With the right data, this version could find its own findings again. It may never
            // find those of another version, so they are shown even without their rows.
            Err(error) if error.is_bad_input() && stored.is_of_another_version() => {
                Ok(Opened::WithoutRows(stored.marked_as_without_rows(&error)))
            }
            Err(error) => Err(error),
        }
    }

    fn resume(&self, stored: &StoredRun, watched: bool, exec: &Exec) -> Result<Box<Job>> {
        let data = match Job::open(self.preset.clone(), watched, exec) {
            Ok(job) => match self.replay(job, stored, exec)? {
                Replay::Agrees(job) => return Ok(job),
                Replay::Differs(data) => data,
            },
            // This version may refuse to search what another one accepted.
            Err(error) if error.is_bad_input() => {
                self.load_as_saved(stored, exec).map_err(|_| error)?
            }
            Err(error) => return Err(error),
        };
        let stored = stored.marked_as_different();
        Job::restore(data, self.preset.clone(), stored, watched, exec).map(Box::new)
    }

    fn replay(&self, mut job: Job, stored: &StoredRun, exec: &Exec) -> Result<Replay> {
        // A file's hash is taken after the pipeline, but that of synthetic rows before it.
        let data = &self.preset.settings.data;
        let hash_covers_pipeline = !data.path.is_empty() || !data.has_transforms();
        let has_same_hash = hash_covers_pipeline && is_data_of(stored, job.data());
        let saved_rows =
            if has_same_hash { Arc::clone(job.data()) } else { self.load_as_saved(stored, exec)? };
        let has_same_shape = job.data().columns() == saved_rows.columns()
            && job.data().table.file_rows == saved_rows.table.file_rows;
        if !has_same_shape {
            return Ok(Replay::Differs(saved_rows));
        }
        // Another version may need more steps than the saved run to reach the same end.
        let compared_at = if stored.is_finished() { None } else { Some(stored.findings_step) };
        job.run_to(compared_at, REPLAYING, exec)?;
        if !has_same_findings(&mut job, stored, exec)? {
            return Ok(Replay::Differs(saved_rows));
        }
        job.run_to(Some(stored.step), REPLAYING, exec)?;
        Ok(Replay::Agrees(Box::new(job)))
    }

    /// Takes the rows through the saved run's pipeline, which this version might fit differently.
    /// If they still differ from the saved run's rows, the data itself has changed.
    fn load_as_saved(&self, stored: &StoredRun, exec: &Exec) -> Result<Arc<Dataset>> {
        let settings = &self.preset.settings;
        if can_be_read_again(settings) {
            match data::load(&settings.data, settings.seed, Some(&stored.result.pipeline), exec) {
                Ok(data) if is_data_of(stored, &data) => return Ok(Arc::new(data)),
                Err(error) if !error.is_bad_input() => return Err(error),
                _ => {}
            }
        }
        let name = settings.data.source_name();
        Err(Error::input(format!(
            "{name} has changed since this run was saved, so it cannot be resumed"
        )))
    }
}

/// Whether `data` has the rows of the saved run.
fn is_data_of(stored: &StoredRun, data: &Dataset) -> bool {
    data.hash == stored.result.data_hash && data.columns() == stored.result.columns()
}
