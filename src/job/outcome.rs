//! A job's results as they stand.

use std::sync::Arc;

use super::assess::{Assessed, Depth};
use super::{Job, LabelGroups, TracePoint, full_pass};
use crate::choice::OrAuto;
use crate::data::Dataset;
use crate::error::{Error, Result};
use crate::exec::Exec;
use crate::model::MethodResult;
use crate::preset::Preset;
use crate::result::{RunResult, VERSION};
use crate::warning::Warning;

/// All that is saved of a job.
pub struct Outcome {
    pub result: RunResult,
    /// Replays to the same report.
    pub preset: Preset,
    records: Vec<Record>,
    pub data: Arc<Dataset>,
    pub label_groups: Arc<LabelGroups>,
    pub escape: bool,
    /// For the work of saving it.
    pub exec: Exec,
}

/// What is known of a method beyond its report.
pub struct Record {
    pub trace: Vec<TracePoint>,
    pub assessed: Assessed,
}

impl Outcome {
    pub fn methods(&self) -> impl Iterator<Item = (&MethodResult, &Record)> {
        self.result.methods.iter().zip(&self.records)
    }
}

impl Job {
    /// After any interrupted round is done.
    pub fn outcome(&mut self, exec: &Exec) -> Result<Outcome> {
        if self.turns > 0 {
            self.advance(exec)?;
        }
        let (mut methods, mut records, mut outlier_scorer) = (Vec::new(), Vec::new(), None);
        for name in &self.settings.methods {
            let entry = self.entries.iter_mut().find(|entry| entry.name == *name);
            let entry =
                entry.ok_or_else(|| Error::failure(format!("{name} is not in the table")))?;
            let assessed = entry.assessed(Depth::WHOLE, &self.stage, exec)?;
            outlier_scorer = outlier_scorer.or_else(|| entry.outlier_scorer().cloned());
            methods.push(entry.result(&assessed));
            records.push(Record { trace: entry.trace.clone(), assessed });
        }
        let mut result = RunResult { outlier_scorer, ..self.result_of(methods) };
        let data = Arc::clone(&self.stage.data);
        if let Some(file) = &data.streamed {
            let settings = &self.settings.data;
            result = full_pass::with_sizes_of_all_rows(&result, settings, &file.stamp, exec)
                .map_err(|error| error.at(settings.source_name()))?;
        }
        Ok(Outcome {
            result,
            preset: self.replayable(),
            records,
            data,
            label_groups: Arc::clone(&self.stage.label_groups),
            escape: self.settings.export.escape,
            exec: exec.clone(),
        })
    }

    /// The preset that replays to this very step.
    pub fn replayable(&self) -> Preset {
        let mut settings =
            self.preset.settings.clone().stopping_at((!self.is_finished()).then_some(self.step));
        if let Some(file) = &self.stage.data.streamed {
            settings.data.memory_gb = OrAuto::Given(file.gigabytes);
        }
        Preset::new(settings, self.preset.changes.clone())
    }

    fn warnings(&self) -> Vec<Warning> {
        let mut warnings = self.stage.data.warnings.clone();
        for warning in self.stage.prepared.iter().flat_map(|prepared| &prepared.warnings) {
            warnings.extend((!warnings.contains(warning)).then(|| warning.clone()));
        }
        warnings
    }

    pub fn result_of(&self, methods: Vec<MethodResult>) -> RunResult {
        let data = &self.stage.data;
        let keys = self.settings.reading_keys().into_iter();
        let keys = keys.filter_map(|(key, value)| Some((key, serde_json::to_value(value).ok()?)));
        let mut result = RunResult {
            version: VERSION.into(),
            seed: self.settings.seed,
            data_hash: data.hash.clone(),
            input: data.summary.clone(),
            reading_keys: keys.collect(),
            pipeline: Arc::clone(&data.pipeline),
            rows: data.table.len(),
            rows_searched: None,
            warnings: self.warnings(),
            methods,
            outlier_scorer: None,
        };
        result.warnings.extend(result.too_few_rows());
        result
    }

    /// Every finding with its verdict and measures, but without the reasons that people read.
    pub fn plain_result(&mut self, exec: &Exec) -> Result<RunResult> {
        let (depth, mut methods) = (Depth { thorough: false, ..Depth::WHOLE }, Vec::new());
        for entry in self.entries.iter_mut().filter(|entry| entry.on) {
            let assessed = entry.assessed(depth, &self.stage, exec)?;
            methods.push(entry.result(&assessed));
        }
        Ok(self.result_of(methods))
    }
}
