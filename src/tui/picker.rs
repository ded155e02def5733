//! The list of presets and saved runs that `o` opens.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::error::Result;
use crate::job::worker::Opening;
use crate::preset::{Preset, Settings, builtin};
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
    Preset(String),
    Saved(PathBuf),
}

impl Picker {
    const MOST_SAVED_RUNS: usize = 10;

    pub fn new() -> Self {
        let built_in = builtin::summaries().map(|(name, about)| preset(name, about));
        let files =
            nearby_presets().into_iter().filter_map(|path| Some(preset(path.to_str()?, "a file")));
        let saved =
            saved_run::all().into_iter().take(Self::MOST_SAVED_RUNS).map(|(path, time)| Choice {
                name: format!("saved {} ago", age(time.elapsed().unwrap_or_default().as_secs())),
                about: SavedRun::title_in(&path).unwrap_or_else(|_| shown(&path)),
                source: Source::Saved(path),
            });
        Self {
            choices: built_in.chain(files).chain(saved).collect(),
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
            matches.push(preset(self.typed.trim(), "open this path"));
        }
        matches
    }

    /// A preset that names no data is applied to the data of `current`.
    pub fn opening(&self, current: &Settings) -> Result<Opening> {
        let mut matches = self.matches();
        let choice = matches.swap_remove(self.selected.min(matches.len() - 1));
        match choice.source {
            Source::Saved(path) => SavedRun::read(&path)?.opening(),
            Source::Preset(name) => Ok(Opening::new(
                choice.name,
                Preset::open(&name)?.or_data_of(current).or_with_indices(),
            )),
        }
    }
}

fn preset(name: &str, about: &str) -> Choice {
    Choice { name: printable(name), about: about.into(), source: Source::Preset(name.into()) }
}

/// TOML files here and in `presets`, and those of the result folders here.
fn nearby_presets() -> Vec<PathBuf> {
    let entries = |folder| {
        fs::read_dir(folder).into_iter().flatten().flatten().take(2000).map(|entry| entry.path())
    };
    let own_or_inner = |path: PathBuf| if path.is_dir() { path.join("preset.toml") } else { path };
    let is_preset = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_another_tools =
            name.starts_with('.') || ["Cargo.toml", "pyproject.toml"].contains(&&*name);
        name.ends_with(".toml") && !is_another_tools && path.is_file()
    };
    let paths = entries(".").chain(entries("presets")).map(own_or_inner).filter(is_preset);
    let mut paths: Vec<_> =
        paths.map(|path| path.strip_prefix(".").map_or(path.clone(), Path::to_owned)).collect();
    paths.sort();
    paths
}

fn age(seconds: u64) -> String {
    let units = [(86_400, "day"), (3600, "hour"), (60, "minute")];
    let (length, unit) =
        units.into_iter().find(|&(length, _)| seconds >= length).unwrap_or((1, "second"));
    counted((seconds / length) as usize, unit)
}
