//! Runs that a dashboard saved for `--resume`.
//!
//! Resuming is replaying, so no solver's state is stored, only the preset and the findings. The
//! findings are shown while the replay catches up, and they stay if it reaches others.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use toml::Value;

use super::{replace_private, shown, unique};
use crate::error::{Error, Result};
use crate::home;
use crate::job::{JobSpec, ScoreHistogram, StoredMethod, StoredRun};
use crate::preset::{Preset, Settings};
use crate::result::VERSION;
use crate::schema::{Report, from_versioned_json};
use crate::text::printable;
use crate::view::snapshot::Snapshot;
use crate::warning::{Warning, WarningKind};

/// The contents of a saved run's file.
#[derive(Clone, Serialize, Deserialize)]
pub struct SavedRun {
    format: u32,
    title: String,
    /// The text of a preset that replays to the saved step.
    preset: String,
    /// Keys that were set, but had not yet taken effect.
    pending: Vec<(String, Value)>,
    /// The dashboard's `--out`.
    pub out: Option<PathBuf>,
    /// It is missing if the data was still being read.
    reached: Option<SavedFindings>,
}

/// The stored form of a [`StoredRun`]. Version 0.1.0 wrote none of the optional fields.
#[derive(Clone, Serialize, Deserialize)]
struct SavedFindings {
    step: usize,
    remaining: usize,
    report: Report,
    #[serde(rename = "stacks")]
    label_groups: Vec<String>,
    has_truth: bool,
    /// One for each finding of each method in the report.
    #[serde(rename = "pictures")]
    histograms: Vec<Vec<Option<ScoreHistogram>>>,
    #[serde(default)]
    findings_step: Option<usize>,
    #[serde(default)]
    has_all_findings: Option<bool>,
    /// For each method in the report, each row's cluster if no rule gives it.
    #[serde(default)]
    listed_clusters: Vec<Vec<u32>>,
}

impl SavedFindings {
    fn of(snapshot: &Snapshot) -> Self {
        let mut histograms = Vec::new();
        let mut listed_clusters = Vec::new();
        let views = snapshot.methods.iter().filter(|method| method.on);
        for (view, result) in views.zip(&snapshot.result.methods) {
            histograms.push(view.found.iter().map(|found| found.picture.clone()).collect());
            let has_rule = result.clusters.as_ref().is_some_and(|clusters| clusters.rule.is_some());
            listed_clusters.push(if has_rule { Vec::new() } else { view.cluster_of_row.to_vec() });
        }
        Self {
            step: snapshot.step,
            remaining: snapshot.remaining,
            report: Report::of(&snapshot.result),
            label_groups: snapshot.label_groups.clone(),
            has_truth: snapshot.has_truth,
            histograms,
            findings_step: Some(snapshot.findings_step),
            has_all_findings: Some(snapshot.has_all_findings),
            listed_clusters,
        }
    }

    fn into_stored(self) -> Result<StoredRun> {
        let result = self.report.into_result()?;
        let mut methods = vec![StoredMethod::default(); result.methods.len()];
        for (method, histograms) in methods.iter_mut().zip(self.histograms) {
            method.histograms = histograms;
        }
        for (method, listed) in methods.iter_mut().zip(self.listed_clusters) {
            method.listed_clusters = listed.into();
        }
        let mut stored = StoredRun {
            result,
            methods,
            step: self.step,
            remaining: self.remaining,
            findings_step: self.findings_step.unwrap_or(self.step),
            has_all_findings: false,
            label_groups: self.label_groups,
            has_truth: self.has_truth,
        };
        // A dashboard assesses every finding as soon as its run has ended.
        stored.has_all_findings = self.has_all_findings.unwrap_or(stored.is_finished());
        Ok(stored)
    }
}

impl SavedRun {
    const FIRST_FORMAT: u32 = 1;
    /// A later format differs only in that it holds a result of that format.
    const NEWEST_FORMAT: u32 = Report::NEWEST_FORMAT;

    /// A run as far as `snapshot`, whose user has asked for the settings `wanted`.
    pub fn new(title: &str, snapshot: &Snapshot, wanted: &Settings) -> Self {
        let mut preset = snapshot.preset.clone();
        preset.settings = preset.settings.stopping_at(Some(snapshot.step));
        let in_force = snapshot.settings.clone().stopping_at(None);
        let reached = SavedFindings::of(snapshot);
        Self {
            // Earlier versions check only this number, and not that of the result within.
            format: Self::FIRST_FORMAT.max(reached.report.format),
            title: title.into(),
            preset: preset.to_toml(),
            pending: in_force.differences(&wanted.clone().stopping_at(None)),
            out: None,
            reached: Some(reached),
        }
    }

    /// A run that has not begun.
    pub fn unstarted(spec: &JobSpec, wanted: &Settings) -> Self {
        Self {
            format: Self::FIRST_FORMAT,
            title: spec.title.clone(),
            preset: spec.preset.to_toml(),
            pending: spec.preset.settings.differences(wanted),
            out: None,
            reached: None,
        }
    }

    pub fn read(path: &Path) -> Result<Self> {
        let text = fs::read_to_string(path).map_err(|error| Error::input(error.to_string()));
        text.and_then(|text| from_versioned_json(&text, "saved run", Self::NEWEST_FORMAT))
            .map_err(|error| error.at(shown(path)))
    }

    /// Reads the title alone, which is quicker than reading the findings.
    pub fn title_in(path: &Path) -> std::io::Result<String> {
        #[derive(Deserialize)]
        struct Titled {
            title: String,
        }
        Ok(printable(&serde_json::from_slice::<Titled>(&fs::read(path)?)?.title))
    }

    /// What resumes this run.
    pub fn spec(&self) -> Result<JobSpec> {
        let in_saved_run = |error: Error| error.at("the saved run");
        let preset = Preset::from_toml(&self.preset).map_err(in_saved_run)?;
        let mut spec = JobSpec::new(printable(&self.title), preset);
        spec.pending = self.pending.clone();
        if let Some(reached) = self.reached.clone() {
            spec.stored = Some(Arc::new(reached.into_stored().map_err(in_saved_run)?));
        }
        Ok(spec)
    }
}

/// A warning, if `preset_file` is the `preset.toml` of a result that another version wrote.
pub fn other_version_warning(preset_file: &Path) -> Option<Warning> {
    #[derive(Deserialize)]
    struct Versioned {
        version: String,
    }
    if preset_file.file_name()? != "preset.toml" {
        return None;
    }
    let result = fs::read(preset_file.with_file_name("result.json")).ok()?;
    let Versioned { version } = serde_json::from_slice(&result).ok()?;
    if version == VERSION {
        return None;
    }
    let folder = preset_file.parent().filter(|folder| *folder != Path::new(""));
    let message = format!(
        "this preset's result is of pursuit {}, and version {VERSION} may find other results; \
         `pursuit apply {} DATA` scores rows as before",
        printable(&version),
        shown(folder.unwrap_or(Path::new("."))),
    );
    Some(Warning::new(WarningKind::OtherVersion, message))
}

/// The file that one dashboard saves its run in. No other dashboard has its name, so none
/// overwrites another's run.
pub struct RunFile {
    name: String,
}

impl RunFile {
    pub fn new() -> Self {
        let now = SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        Self { name: format!("run-{}-{:08x}.json", now.as_secs(), unique() as u32) }
    }

    pub fn write(&self, run: &SavedRun) -> Result<()> {
        replace_private(&folder()?.join(&self.name), |out| Ok(serde_json::to_writer(out, run)?))
    }
}

fn folder() -> Result<PathBuf> {
    home::state()
        .ok_or_else(|| Error::failure("there is no home folder for saved runs; set XDG_STATE_HOME"))
}

/// Every saved run's file and time, newest first.
pub fn all() -> Vec<(PathBuf, SystemTime)> {
    let Ok(Ok(entries)) = folder().map(fs::read_dir) else { return Vec::new() };
    let mut runs = Vec::new();
    for entry in entries.flatten() {
        let path = entry.path();
        if path.extension().is_some_and(|extension| extension == "json")
            && let Ok(time) = entry.metadata().and_then(|metadata| metadata.modified())
        {
            runs.push((path, time));
        }
    }
    runs.sort_by_key(|(path, time)| std::cmp::Reverse((*time, path.clone())));
    runs
}

/// The file of the run that was saved last.
pub fn last() -> Result<PathBuf> {
    match all().into_iter().next() {
        Some((path, _)) => Ok(path),
        None => Err(Error::input(format!("there is no saved run in {}", shown(&folder()?)))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A finished run resumes alike without these two, so no test of the program would miss them.
    #[test]
    fn a_run_of_version_0_2_0_says_how_complete_its_findings_are() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/0.2.0/saved.json");
        let reached = SavedRun::read(Path::new(path)).unwrap().reached.unwrap();
        assert_eq!(reached.findings_step, Some(reached.step));
        assert_eq!(reached.has_all_findings, Some(true));
    }
}
