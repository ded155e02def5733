//! A job's results as they stand.

use std::sync::Arc;

use super::assess::{Assessed, Depth};
use super::{Job, Point, Stacks, census};
use crate::choice::OrAuto;
use crate::data::{Dataset, source_name};
use crate::error::{Error, Result};
use crate::exec::Exec;
use crate::preset::Preset;
use crate::report::{MethodReport, Report};
use crate::rows::Recipe;
use crate::warning::Warning;

/// All that is saved of a job.
pub struct Outcome {
    pub report: Report,
    /// Replays to the same report.
    pub preset: Preset,
    records: Vec<Record>,
    pub data: Arc<Dataset>,
    pub stacks: Arc<Stacks>,
    pub escape: bool,
    /// For the work of saving it.
    pub exec: Exec,
}

/// What is known of a method beyond its report.
pub struct Record {
    pub trace: Vec<Point>,
    pub assessed: Assessed,
}

impl Outcome {
    pub fn methods(&self) -> impl Iterator<Item = (&MethodReport, &Record)> {
        self.report.methods.iter().zip(&self.records)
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
            methods.push(entry.report(&assessed));
            records.push(Record { trace: entry.trace.clone(), assessed });
        }
        let mut report = Report { outlier_scorer, ..self.report_of(methods) };
        let data = Arc::clone(&self.stage.data);
        if data.is_streamed() {
            report = census::of_all_rows(&report, &self.settings.data, exec)
                .map_err(|error| error.at(source_name(&self.settings.data)))?;
        }
        Ok(Outcome {
            report,
            preset: self.replayable(),
            records,
            data,
            stacks: Arc::clone(&self.stage.stacks),
            escape: self.settings.export.escape,
            exec: exec.clone(),
        })
    }

    /// The preset that replays to this very step.
    pub(super) fn replayable(&self) -> Preset {
        let mut settings =
            self.preset.settings.clone().stopping_at((!self.is_finished()).then_some(self.step));
        if let Some(gigabytes) = self.stage.data.sampled_within() {
            settings.data.memory_gb = OrAuto::Given(gigabytes);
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

    pub(super) fn report_of(&self, methods: Vec<MethodReport>) -> Report {
        let data = &self.stage.data;
        let keys = self.settings.reading_keys().into_iter();
        let keys = keys.filter_map(|(key, value)| Some((key, serde_json::to_value(value).ok()?)));
        let mut report = Report {
            format: Report::FORMAT,
            version: env!("CARGO_PKG_VERSION").into(),
            seed: self.settings.seed,
            data_hash: data.hash.clone(),
            rows_read: data.rows_in_file(),
            rows_searched: None,
            rows: data.table.len(),
            columns: data.columns.clone(),
            transforms: data.transforms.clone(),
            reading: Recipe { keys: keys.collect(), ..data.recipe.clone() },
            warnings: self.warnings(),
            methods,
            outlier_scorer: None,
        };
        report.warnings.extend(report.too_few_rows());
        report
    }

    /// Every finding with its verdict and measures, but without the reasons that people read.
    pub fn plain_report(&mut self, exec: &Exec) -> Result<Report> {
        let (depth, mut methods) = (Depth { thorough: false, ..Depth::WHOLE }, Vec::new());
        for entry in self.entries.iter_mut().filter(|entry| entry.on) {
            let assessed = entry.assessed(depth, &self.stage, exec)?;
            methods.push(entry.report(&assessed));
        }
        Ok(self.report_of(methods))
    }
}
