//! A way in for this crate's own benchmarks, tests and Python package. It promises nothing.

use std::path::Path;

use crate::error::Error;
use crate::exec::Exec;
use crate::job::{Job, RowScorer};
use crate::library::Input;
use crate::model::stem;
use crate::preset::Preset;
pub use crate::read::{ColumnType, HeldCells, HeldNumbers, HeldTable, MatrixKind, NumberRows};
use crate::schema::Report;
#[cfg(feature = "cli")]
pub use crate::tui::{DashboardHarness, Key};
use crate::{store, view};

/// A job that is stepped by hand.
pub struct Stepper {
    job: Job,
    exec: Exec,
}

impl Stepper {
    pub fn new(preset: Preset, threads: usize) -> Result<Self, Error> {
        let exec = Exec::new(Some(threads))?;
        Ok(Self { job: Job::open(preset, false, &exec)?, exec })
    }

    pub fn step(&mut self) -> Result<(), Error> {
        self.job.advance(&self.exec)
    }
}

/// A table whose numbers stay with their owner.
pub fn held_input(table: HeldTable) -> Input {
    Input::held(table)
}

/// The error that the owner of a table gives if it cannot hand over its numbers.
pub fn owner_failed() -> Error {
    Error::failure("the table's owner failed")
}

/// Sets a key to a value that is written as JSON, so that no name in it is split at a comma.
pub fn set_json(preset: &mut Preset, key: &str, json: &str) -> Result<(), Error> {
    let value =
        serde_json::from_str(json).map_err(|_| Error::input(format!("{key} cannot be {json}")))?;
    preset.set_value(key, value)
}

/// The preset's `data.key`.
pub fn matrix_key(preset: &Preset) -> String {
    preset.settings.data.reading.key.clone()
}

/// Finds out, before a long search of this `file`, whether its result could be saved in `folder`.
pub fn check_folder(folder: &Path, file: Option<&Path>, preset: &Preset) -> Result<(), Error> {
    let preset =
        file.map_or(Ok(preset.clone()), |file| Input::from(file).in_preset(preset.clone()))?;
    store::folder::check(folder, &preset.settings.data)
}

/// A preset that reads a file as the report's own file was read.
pub fn reading_preset(report: &Report) -> Result<Preset, Error> {
    report.checked_result()?.reading_preset()
}

/// What `pursuit run` prints, as far as that needs no rows.
pub fn summary(report: &Report, title: &str) -> Result<String, Error> {
    view::summary::render(title, &report.checked_result()?, None)
}

/// The names of the columns that the report adds to `scores.csv`, but for the names of clusters.
pub fn score_names(report: &Report) -> Result<Vec<String>, Error> {
    let result = report.checked_result()?;
    let mut names = store::scores::own_names(&RowScorer::new(&result, &[]));
    names.retain(|name| !name.ends_with("_name"));
    names.extend(result.methods_without_a_rule().map(|method| format!("{}_cluster", stem(method))));
    Ok(names)
}

/// The first tree of a report, in words.
pub struct TreeView {
    /// The position of its method in the report.
    pub method: usize,
    /// What the name of its column in `scores.csv` begins with.
    pub stem: String,
    pub drawing: String,
    /// Each node's id, size and rule.
    pub nodes: Vec<(String, usize, Option<String>)>,
}

pub fn tree(report: &Report) -> Result<Option<TreeView>, Error> {
    let result = report.checked_result()?;
    let first = result.methods.iter().enumerate().find(|(_, method)| method.tree().is_some());
    Ok(first.map(|(position, method)| {
        let lines = method.tree_lines();
        TreeView {
            method: position,
            stem: stem(&method.name),
            drawing: view::tree::table(&lines).join("\n"),
            nodes: lines.iter().map(|line| (line.id.to_string(), line.size, line.rule())).collect(),
        }
    }))
}
