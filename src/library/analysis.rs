//! The whole pipeline, as `pursuit run` has it.

use std::path::Path;

use super::control::Control;
use super::input::Input;
use super::scores::Scores;
use crate::error::{Error, Result};
use crate::job::{Job, Outcome, ScoringPass};
use crate::preset::Preset;
use crate::schema::Report;
use crate::warning::Warning;
use crate::{store, view};

/// A finished search, with the rows that it searched.
pub struct Analysis {
    report: Report,
    outcome: Outcome,
}

/// Searches a file or a [`Table`](crate::Table) as `pursuit run` does. The input takes the place of
/// the preset's `data.path`, and all of its other keys hold.
///
/// # Errors
/// If the input or the preset is at fault, no method can run, or the call is cancelled.
pub fn analyse(input: impl Into<Input>, preset: &Preset, control: &Control) -> Result<Analysis> {
    analyse_input(input.into(), preset, control)
}

fn analyse_input(input: Input, preset: &Preset, control: &Control) -> Result<Analysis> {
    control.run(|exec| {
        let mut job = Job::open(input.in_preset(preset.clone())?, false, exec)?;
        job.run("searching", exec)?;
        let outcome = job.outcome(exec)?;
        outcome.result.ensure_a_method_ran()?;
        Ok(Analysis { report: Report::of(&outcome.result), outcome })
    })
}

impl Analysis {
    /// The findings, as `result.json` has them. It can [score new rows](Report::score).
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// The scores of the input's own rows, and the suspects among them.
    ///
    /// # Errors
    /// If the call is cancelled, or a file that was too large to hold has changed.
    pub fn scores(&self, control: &Control) -> Result<Scores> {
        self.with_outcome(control, |outcome| Scores::of(&ScoringPass::of_the_run(outcome)?, false))
    }

    /// The text that `pursuit run` prints. It is for people, and its layout may change.
    ///
    /// # Errors
    /// If the call is cancelled.
    pub fn summary(&self, control: &Control) -> Result<String> {
        self.with_outcome(control, |outcome| {
            let title = outcome.preset.settings.data.short_name();
            view::summary::render(&title, &outcome.result, Some(outcome))
        })
    }

    /// The text of `report.html`.
    ///
    /// # Errors
    /// If the call is cancelled.
    pub fn html(&self, control: &Control) -> Result<String> {
        self.with_outcome(control, |outcome| {
            store::findings::page(outcome).map_err(|error| Error::failure(error.to_string()))
        })
    }

    /// Writes the result folder of `pursuit run --out`, and returns any warnings. A result that is
    /// there already moves to a subfolder. A table that is no file is written into it too.
    ///
    /// # Errors
    /// If the folder has other files of the same names or cannot be written, or the call is cancelled.
    pub fn save(&self, folder: impl AsRef<Path>, control: &Control) -> Result<Vec<Warning>> {
        let folder = Some(folder.as_ref());
        self.with_outcome(control, |outcome| Ok(store::folder::save(outcome, folder)?.warnings))
    }

    fn with_outcome<T>(
        &self,
        control: &Control,
        work: impl FnOnce(&Outcome) -> Result<T>,
    ) -> Result<T> {
        control.run(|exec| work(&self.outcome.on(exec)))
    }
}
