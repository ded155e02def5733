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

#[derive(Clone)]
pub struct Picker {
    choices: Arc<[Choice]>,
    /// Narrows the list; if nothing is left, it is a path.
    pub typed: String,
    pub selected: usize,
}

#[derive(Clone)]
pub struct Choice {
    pub name: String,
    pub about: String,
    source: Source,
}

#[derive(Clone)]
enum Source {
    Data(String),
    Preset(String),
    Saved(PathBuf),
}

impl Picker {
    const MOST_SAVED_RUNS: usize = 10;

    pub fn new() -> Self {
        let named = catalogue::summaries().into_iter().map(|(name, about)| preset(&name, &about));
        let files = nearby_presets()
            .into_iter()
            .filter_map(|path| Some(preset(path.to_str()?, "a preset")));
        let saved =
            saved_run::all().into_iter().take(Self::MOST_SAVED_RUNS).map(|(path, time)| Choice {
                name: format!("saved {} ago", age(time.elapsed().unwrap_or_default().as_secs())),
                about: SavedRun::title_in(&path).unwrap_or_else(|_| shown(&path)),
                source: Source::Saved(path),
            });
        Self {
            choices: saved.chain(nearby_data()).chain(files).chain(named).collect(),
            typed: String::new(),
            selected: 0,
        }
    }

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

    /// A preset that names no data is applied to the data of `current`. Says whether it is a data file.
    pub fn spec(&self, current: &Settings) -> Result<(JobSpec, bool)> {
        let choice = self.choice();
        let (preset, is_data) = match choice.source {
            Source::Saved(path) => return Ok((SavedRun::read(&path)?.spec()?, false)),
            Source::Preset(name) => (Preset::open(&name)?.or_data_of(current), false),
            Source::Data(path) => {
                let mut preset = Preset::default();
                preset.set_value("data.path", path.into())?;
                (preset, true)
            }
        };
        Ok((JobSpec::new(choice.name, preset.or_with_indices()), is_data))
    }
}

fn preset(name: &str, about: &str) -> Choice {
    Choice { name: printable(name), about: about.into(), source: Source::Preset(name.into()) }
}

fn data(path: &str, about: &str) -> Choice {
    Choice { name: printable(path), about: about.into(), source: Source::Data(path.into()) }
}

fn entries(folder: &str) -> impl Iterator<Item = PathBuf> {
    let paths =
        fs::read_dir(folder).into_iter().flatten().flatten().take(2000).map(|entry| entry.path());
    paths.map(|path| path.strip_prefix(".").map_or(path.clone(), Path::to_owned))
}

/// Tables here and in `data`, by the ends of their names.
fn nearby_data() -> Vec<Choice> {
    const ENDINGS: [&str; 9] = ["csv", "tsv", "txt", "dat", "parquet", "npy", "npz", "xlsx", "fcs"];
    let is_table = |path: &String| {
        path.to_lowercase()
            .trim_end_matches(".gz")
            .rsplit_once('.')
            .is_some_and(|(_, ending)| ENDINGS.contains(&ending))
    };
    let mut paths: Vec<String> = entries(".")
        .chain(entries("data"))
        .filter_map(|path| path.into_os_string().into_string().ok())
        .filter(is_table)
        .collect();
    paths.sort();
    paths.iter().map(|path| data(path, "a data file")).collect()
}

/// TOML files here and in `presets`, and those of the result folders here.
fn nearby_presets() -> Vec<PathBuf> {
    let own_or_inner = |path: PathBuf| if path.is_dir() { path.join("preset.toml") } else { path };
    let is_preset = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_another_tools =
            name.starts_with('.') || ["Cargo.toml", "pyproject.toml"].contains(&&*name);
        name.ends_with(".toml") && !is_another_tools && path.is_file()
    };
    let paths = entries(".").chain(entries("presets")).map(own_or_inner).filter(is_preset);
    let mut paths: Vec<_> = paths.collect();
    paths.sort();
    paths
}

fn age(seconds: u64) -> String {
    let units = [(86_400, "day"), (3600, "hour"), (60, "minute")];
    let (length, unit) =
        units.into_iter().find(|&(length, _)| seconds >= length).unwrap_or((1, "second"));
    counted((seconds / length) as usize, unit)
}
