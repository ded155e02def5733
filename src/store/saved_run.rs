//! Runs that a dashboard saved for `--resume`.
//!
//! Resuming is replaying, so no solver's state is stored: only the preset, and enough of the
//! findings to show while the replay catches up.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use toml::Value;

use super::{replace, shown, unique};
use crate::error::{Error, Result};
use crate::home;
use crate::job::JobSpec;
use crate::job::history::{History, Race};
use crate::job::{AssessedFinding, ScoreHistogram};
use crate::model::MethodState;
use crate::preset::{Preset, Settings};
use crate::schema::{Report, from_versioned_json};
use crate::text::printable;
use crate::view::snapshot::{MethodView, Snapshot};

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
    /// Missing if the data was still being read.
    reached: Option<Reached>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Reached {
    step: usize,
    remaining: usize,
    report: Report,
    stacks: Vec<String>,
    has_truth: bool,
    /// For each finding of each method in the report.
    pictures: Vec<Vec<Option<ScoreHistogram>>>,
}

impl SavedRun {
    const FORMAT: u32 = 1;

    /// A run as far as `snapshot`, whose user has asked for the settings `wanted`.
    pub fn new(title: &str, snapshot: &Snapshot, wanted: &Settings) -> Self {
        let on = snapshot.methods.iter().filter(|method| method.on);
        let reached = Reached {
            step: snapshot.step,
            remaining: snapshot.remaining,
            report: Report::of(&snapshot.result),
            stacks: snapshot.label_groups.clone(),
            has_truth: snapshot.has_truth,
            pictures: on
                .map(|method| method.found.iter().map(|found| found.picture.clone()).collect())
                .collect(),
        };
        let mut preset = snapshot.preset.clone();
        preset.settings = preset.settings.stopping_at(Some(snapshot.step));
        let pending = snapshot
            .settings
            .clone()
            .stopping_at(None)
            .differences(&wanted.clone().stopping_at(None));
        Self {
            format: Self::FORMAT,
            title: title.into(),
            preset: preset.to_toml(),
            pending,
            out: None,
            reached: Some(reached),
        }
    }

    /// A run that has not begun.
    pub fn unstarted(spec: &JobSpec, wanted: &Settings) -> Self {
        let (title, preset) = (spec.title.clone(), spec.preset.to_toml());
        Self {
            format: Self::FORMAT,
            title,
            preset,
            pending: spec.preset.settings.differences(wanted),
            out: None,
            reached: None,
        }
    }

    pub fn read(path: &Path) -> Result<Self> {
        let text = fs::read_to_string(path).map_err(|error| Error::input(error.to_string()));
        text.and_then(|text| from_versioned_json(&text, "saved run", Self::FORMAT))
            .map_err(|error| error.at(shown(path)))
    }

    /// The title alone, which is quicker to read than the findings.
    pub fn title_in(path: &Path) -> std::io::Result<String> {
        #[derive(Deserialize)]
        struct Titled {
            title: String,
        }
        Ok(printable(&serde_json::from_slice::<Titled>(&fs::read(path)?)?.title))
    }

    pub fn spec(&self) -> Result<JobSpec> {
        Ok(JobSpec {
            title: printable(&self.title),
            preset: Preset::from_toml(&self.preset).map_err(|error| error.at("the saved run"))?,
            data_hash: self.reached.as_ref().map(|reached| reached.report.data_hash.clone()),
            pending: self.pending.clone(),
        })
    }

    /// The saved findings, as a snapshot with no history.
    pub fn preview(&self, preset: &Preset) -> Option<Snapshot> {
        let Reached { step, remaining, report, stacks, has_truth, pictures } =
            self.reached.clone()?;
        let result = report.into_result().ok()?;
        let methods = result.methods.iter().zip(pictures).map(|(method, pictures)| MethodView {
            name: printable(&method.name),
            on: true,
            state: MethodState::Running,
            seconds: method.seconds,
            remaining: 0,
            history: History::default(),
            earlier: None,
            race: Race::default(),
            attempts: Vec::new(),
            cluster_summary: None,
            error: method.clustering_error(),
            found: method
                .findings
                .iter()
                .cloned()
                .zip(pictures)
                .map(|(finding, picture)| AssessedFinding {
                    finding,
                    picture,
                    contrasts: [].into(),
                })
                .collect(),
        });
        let mut settings = preset.settings.clone();
        for change in preset.changes.iter().filter(|change| change.step <= step) {
            settings.change(&change.key, change.value.clone()).ok()?;
        }
        let (methods, preset) = (methods.collect(), preset.clone());
        Some(Snapshot {
            step,
            remaining,
            finished: false,
            preset,
            settings,
            result,
            label_groups: stacks,
            has_truth,
            methods,
        })
    }
}

/// The file of one dashboard. No other has its name, so none overwrites another's run.
pub struct Slot(String);

impl Slot {
    pub fn new() -> Self {
        let now = SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        Self(format!("run-{}-{:08x}.json", now.as_secs(), unique() as u32))
    }

    pub fn write(&self, run: &SavedRun) -> Result<()> {
        replace(&folder()?.join(&self.0), |out| Ok(serde_json::to_writer(out, run)?))
    }
}

fn folder() -> Result<PathBuf> {
    home::state()
        .ok_or_else(|| Error::failure("there is no home folder for saved runs; set XDG_STATE_HOME"))
}

/// Every saved run's file and time, newest first.
pub fn all() -> Vec<(PathBuf, SystemTime)> {
    let entries = folder().into_iter().flat_map(fs::read_dir).flatten().flatten();
    let runs = entries
        .filter(|entry| entry.path().extension().is_some_and(|extension| extension == "json"));
    let mut runs: Vec<_> = runs
        .filter_map(|entry| Some((entry.path(), entry.metadata().ok()?.modified().ok()?)))
        .collect();
    runs.sort_by(|a, b| (b.1, &b.0).cmp(&(a.1, &a.0)));
    runs
}

pub fn last() -> Result<PathBuf> {
    match all().into_iter().next() {
        Some((path, _)) => Ok(path),
        None => Err(Error::input(format!("there is no saved run in {}", shown(&folder()?)))),
    }
}
