//! Presets: the settings of a run, and the changes made to them along the way.

mod accepts;
pub mod builtin;
pub mod catalogue;
mod figure;
mod grid;
mod params;
mod parse;
mod settings;
#[cfg(test)]
mod tests;

use std::path::Path;

use toml::{Table, Value};

pub use accepts::{Nudge, display, number};
pub use figure::Measure;
pub use grid::{Axis, Grid};
pub use params::{Effect, PARAMS, Param};
pub use settings::{Settings, needs_restart};

use crate::error::{Error, Result};
use crate::methods::{Family, KINDS};
use crate::text::{printable, quoted, suggestion};

/// The settings of a run. Together with the data, they fix its result.
///
/// The keys are those of a preset file, as `docs/presets.md` lists them.
#[derive(Clone, Debug, Default)]
pub struct Preset {
    pub(crate) settings: Settings,
    /// In the order of their steps.
    pub(crate) changes: Vec<Change>,
    pub(crate) sweep: Grid,
    /// What `--quick` changes in `sweep`.
    quick: Grid,
    /// Whether its text says anything of the data.
    names_data: bool,
    names_methods: bool,
}

/// A key that took a new value once `step` steps were done.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Change {
    pub step: usize,
    pub key: String,
    pub value: Value,
}

impl Preset {
    const FORMAT: i64 = 1;

    /// Reads the text of a preset. Paths in it are relative to the working folder.
    ///
    /// # Errors
    /// If a key is unknown, or a value is of the wrong type or out of range.
    pub fn from_toml(text: &str) -> Result<Self> {
        parse::preset(text, "preset", Path::new(""))
    }

    /// Opens a built-in preset by its name, a file by its path, or one of the user's own, from
    /// `$XDG_CONFIG_HOME/pursuit/presets`, by its name.
    ///
    /// # Errors
    /// If there is none, or as for [`from_toml`](Self::from_toml).
    pub fn open(name_or_path: &str) -> Result<Self> {
        if let Some(text) = builtin::text(name_or_path) {
            return parse::preset(text, name_or_path, Path::new(""));
        }
        let (given, name) = (Path::new(name_or_path), printable(name_or_path));
        let own = catalogue::own().into_iter().find(|(own, _)| own == name_or_path);
        let path = own.as_ref().filter(|_| !given.is_file()).map_or(given, |(_, path)| path);
        match std::fs::read(path) {
            Ok(bytes) => parse::preset(
                &encoding_rs::UTF_8.decode(&bytes).0,
                &name,
                path.parent().unwrap_or(path),
            ),
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
                Err(Error::input(format!(
                    "there is no preset or file {}{}",
                    quoted(name_or_path),
                    suggestion(name_or_path, catalogue::names())
                )))
            }
            Err(error) => Err(Error::input(error.to_string()).at(name)),
        }
    }

    /// Sets a dotted key from text, as `--set` does: `set("ascent.eta1", "2")`. The new value holds
    /// for the whole run, so any `[[changes]]` to that key are dropped, and a `[sweep]` no longer varies it.
    ///
    /// # Errors
    /// If the key is unknown, or the value is of the wrong type or out of range.
    pub fn set(&mut self, key: &str, value: &str) -> Result<()> {
        match self.grid_of(key) {
            Some((grid, own)) => {
                grid.set(own, Grid::read(own, value)?, Path::new(""))?;
                self.sweep.lend_constants(&mut self.settings)
            }
            None => self.set_value(key, Param::of(key)?.read(value)),
        }
    }

    /// For `sweep.KEY` and `quick.KEY`: that table, and the key within it.
    fn grid_of<'a>(&mut self, key: &'a str) -> Option<(&mut Grid, &'a str)> {
        match key.split_once('.')? {
            ("sweep", own) => Some((&mut self.sweep, own.trim_matches('"'))),
            ("quick", own) => Some((&mut self.quick, own.trim_matches('"'))),
            _ => None,
        }
    }

    /// With `[quick]` laid over `[sweep]`. Without one, a cell has two trials.
    pub(crate) fn quickened(mut self) -> Self {
        let Grid { trials, axes } = std::mem::take(&mut self.quick);
        if self.sweep.is_given() {
            self.sweep.trials = trials.or(Some(self.sweep.trials().min(2)));
        }
        axes.into_iter().for_each(|axis| self.sweep.put(axis));
        self
    }

    pub(crate) fn set_value(&mut self, key: &str, value: Value) -> Result<()> {
        self.settings.set(key, value)?;
        self.names_methods |= key == "methods";
        self.changes.retain(|change| change.key != key);
        self.sweep.axes.retain(|axis| axis.key != key);
        Ok(())
    }

    pub(crate) fn new(settings: Settings, changes: Vec<Change>) -> Self {
        Self { settings, changes, names_data: true, names_methods: true, ..Self::default() }
    }

    /// Takes the data of `other`, unless it names its own.
    pub(crate) fn or_data_of(mut self, other: &Settings) -> Self {
        if !self.names_data {
            self.settings.data = other.data.clone();
        }
        self
    }

    /// Sets the five indices beside `auto`, unless it names its own methods.
    pub(crate) fn or_with_indices(mut self) -> Self {
        let indices = KINDS.iter().filter(|kind| matches!(kind.family, Family::Ascent { .. }));
        if !std::mem::replace(&mut self.names_methods, true) {
            self.settings.methods.extend(indices.map(|kind| kind.name.into()));
        }
        self
    }

    /// Checks that the keys fit together, at the start and after each change.
    pub(crate) fn validate(&self) -> Result<()> {
        let mut settings = self.settings.clone();
        settings.validate()?;
        self.changes.iter().try_for_each(|change| {
            let changed = settings.change(&change.key, change.value.clone());
            changed.map_err(|error| error.at(format!("the change at step {}", change.step)))
        })
    }

    /// The text of a preset file that gives the same run. Defaults are written out, so that a later
    /// version's cannot change it.
    pub fn to_toml(&self) -> String {
        let mut table = Table::from_iter([("format".into(), Self::FORMAT.into())]);
        table.extend(settings::nested(self.settings.worth_writing()));
        let grids = [("sweep", &self.sweep), ("quick", &self.quick)].into_iter();
        table.extend(
            grids
                .filter(|(_, grid)| grid.is_given())
                .map(|(name, grid)| (name.into(), grid.to_table().into())),
        );
        let change = |Change { step, key, value }: &Change| {
            let fields = [
                ("step", (*step as i64).into()),
                ("key", key.as_str().into()),
                ("value", value.clone()),
            ];
            Value::Table(fields.into_iter().map(|(name, value)| (name.into(), value)).collect())
        };
        if !self.changes.is_empty() {
            table.insert("changes".into(), Value::Array(self.changes.iter().map(change).collect()));
        }
        table.to_string()
    }
}
