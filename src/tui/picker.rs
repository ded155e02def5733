//! The list of data files, presets and saved runs that `o` opens.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::error::Result;
use crate::home;
use crate::job::JobSpec;
use crate::preset::{Preset, Settings, catalogue};
use crate::store::saved_run::{self, SavedRun};
use crate::store::shown;
use crate::text::{counted, printable};

/// The picker reads at most this many entries of a folder, so that a huge one does not stall it.
const MOST_ENTRIES: usize = 2000;

/// The things that can be opened, and the user's choice among them.
#[derive(Clone)]
pub struct Picker {
    choices: Arc<[Choice]>,
    /// This text narrows the list. If no choice has it, it is taken as a path.
    pub typed: String,
    pub selected: usize,
}

/// One line of the list.
#[derive(Clone)]
pub struct Choice {
    pub name: String,
    pub about: String,
    source: RunSource,
}

#[derive(Clone)]
enum RunSource {
    Data(String),
    Preset(String),
    Saved(PathBuf),
}

impl Picker {
    const MOST_SAVED_RUNS: usize = 10;

    pub fn new() -> Self {
        let mut choices = Vec::new();
        for (path, time) in saved_run::all().into_iter().take(Self::MOST_SAVED_RUNS) {
            choices.push(Choice {
                name: format!("saved {} ago", age(time.elapsed().unwrap_or_default().as_secs())),
                about: SavedRun::title_in(&path).unwrap_or_else(|_| shown(&path)),
                source: RunSource::Saved(path),
            });
        }
        choices.extend(nearby_data());
        for path in nearby_presets() {
            if let Some(path) = path.to_str() {
                choices.push(preset(path, "a preset"));
            }
        }
        for (name, about) in catalogue::summaries() {
            choices.push(preset(&name, &about));
        }
        Self { choices: choices.into(), typed: String::new(), selected: 0 }
    }

    /// The choices whose names have the typed text, with an exact match first. It is never empty.
    pub fn matches(&self) -> Vec<Choice> {
        let mut matches: Vec<_> = self
            .choices
            .iter()
            .filter(|choice| choice.name.contains(&self.typed))
            .cloned()
            .collect();
        matches.sort_by_key(|choice| choice.name != self.typed);
        if matches.is_empty() {
            let path = home::expanded(self.typed.trim()).to_string_lossy().into_owned();
            matches.push(if path.ends_with(".toml") {
                preset(&path, "open this preset")
            } else {
                data(&path, "open this file")
            });
        }
        matches
    }

    pub fn choice(&self) -> Choice {
        let mut matches = self.matches();
        matches.swap_remove(self.selected.min(matches.len() - 1))
    }

    /// Whether the selected choice is a data file.
    pub fn is_data_file(&self) -> bool {
        matches!(self.choice().source, RunSource::Data(_))
    }

    /// What opens the selected choice. A preset that names no data gets the data of `current`.
    pub fn spec(&self, current: &Settings) -> Result<JobSpec> {
        let Choice { name: title, source, .. } = self.choice();
        match source {
            RunSource::Saved(path) => SavedRun::read(&path)?.spec(),
            RunSource::Preset(name) => {
                let preset = Preset::open(&name)?.or_data_of(current)?;
                let mut spec = JobSpec::new(title, preset.or_with_indices());
                if let Some(warning) = saved_run::other_version_warning(Path::new(&name)) {
                    spec.warnings.push(warning);
                }
                Ok(spec)
            }
            RunSource::Data(path) => {
                let mut preset = Preset::default();
                preset.set_value("data.path", path.into())?;
                Ok(JobSpec::new(title, preset.or_with_indices()))
            }
        }
    }
}

fn preset(name: &str, about: &str) -> Choice {
    Choice { name: printable(name), about: about.into(), source: RunSource::Preset(name.into()) }
}

fn data(path: &str, about: &str) -> Choice {
    Choice { name: printable(path), about: about.into(), source: RunSource::Data(path.into()) }
}

/// The paths in a folder, with no leading `./`.
fn entries(folder: &str) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(folder) else { return Vec::new() };
    let paths = entries.flatten().take(MOST_ENTRIES).map(|entry| entry.path());
    paths.map(|path| path.strip_prefix(".").map_or(path.clone(), Path::to_owned)).collect()
}

/// The files in the working folder and in `data` whose names end like a table's.
fn nearby_data() -> Vec<Choice> {
    const ENDINGS: [&str; 12] =
        ["csv", "tsv", "txt", "dat", "parquet", "npy", "npz", "xlsx", "fcs", "h5ad", "h5", "mtx"];
    let is_table = |path: &String| {
        path.to_lowercase()
            .trim_end_matches(".gz")
            .rsplit_once('.')
            .is_some_and(|(_, ending)| ENDINGS.contains(&ending))
    };
    let mut paths: Vec<String> = [entries("."), entries("data")]
        .concat()
        .into_iter()
        .filter_map(|path| path.into_os_string().into_string().ok())
        .filter(is_table)
        .collect();
    paths.sort();
    paths.iter().map(|path| data(path, "a data file")).collect()
}

/// The TOML files in the working folder and in `presets`, and the presets of result folders there.
fn nearby_presets() -> Vec<PathBuf> {
    let preset_of_entry =
        |path: PathBuf| if path.is_dir() { path.join("preset.toml") } else { path };
    let is_preset = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_another_tools =
            name.starts_with('.') || ["Cargo.toml", "pyproject.toml"].contains(&&*name);
        name.ends_with(".toml") && !is_another_tools && path.is_file()
    };
    let paths = [entries("."), entries("presets")]
        .concat()
        .into_iter()
        .map(preset_of_entry)
        .filter(is_preset);
    let mut paths: Vec<_> = paths.collect();
    paths.sort();
    paths
}

/// A duration in its largest whole unit, such as "3 hours".
fn age(seconds: u64) -> String {
    let units = [(86_400, "day"), (3600, "hour"), (60, "minute")];
    let (length, unit) =
        units.into_iter().find(|&(length, _)| seconds >= length).unwrap_or((1, "second"));
    counted((seconds / length) as usize, unit)
}
