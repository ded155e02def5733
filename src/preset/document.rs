//! A whole preset: the settings, the changes during the run, and the grid of a sweep.

use std::path::Path;

use toml::{Table, Value};

use super::digs::{DIG_KEY, key_that_invalidates_digs, stale_digs_error};
use super::grid::Grid;
use super::param::Param;
use super::settings::{Settings, nest};
use crate::error::Result;
use crate::judge::FindingSettings;
use crate::methods::{Family, KINDS};

/// The settings of a run. Together with the data, they fix its result.
///
/// The keys are those of a preset file, as `docs/presets.md` lists them.
#[derive(Clone, Debug, Default)]
pub struct Preset {
    pub(crate) settings: Settings,
    /// They are sorted by step.
    pub(crate) changes: Vec<Change>,
    pub(crate) sweep: Grid,
    /// What `--quick` changes in `sweep`.
    pub(super) quick: Grid,
    /// Whether any `data` key was given, as opposed to left at its default.
    pub(super) specifies_data: bool,
    /// Whether `methods` was given.
    pub(super) specifies_methods: bool,
    /// Whether `findings.count` was given.
    pub(super) specifies_count: bool,
    pub(super) dig_origin: DigOrigin,
}

/// A key that took a new value once `step` steps were done.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Change {
    pub step: usize,
    pub key: String,
    pub value: Value,
}

/// The settings that a preset's digs were made with.
#[derive(Clone, Debug, Default)]
pub(super) enum DigOrigin {
    /// The current ones: no key has been set since the preset was read.
    #[default]
    Current,
    /// The ones that the preset had before any key was set.
    Earlier(Box<Settings>),
    /// The caller has set the digs, and so answers for the keys that it sets before or after.
    Caller,
}

impl Preset {
    pub(super) const FORMAT: i64 = 1;
    /// Unless `[quick]` says otherwise, `--quick` runs the fewest trials that give a standard error.
    const QUICK_TRIALS: usize = 2;

    pub(crate) fn new(settings: Settings, changes: Vec<Change>) -> Self {
        Self {
            settings,
            changes,
            specifies_data: true,
            specifies_methods: true,
            specifies_count: true,
            ..Self::default()
        }
    }

    /// Sets a dotted key from text, as `--set` does: `set("ascent.eta1", "2")`. The new value holds
    /// for the whole run, so any `[[changes]]` to that key are dropped, and a `[sweep]` no longer varies it.
    ///
    /// After a key such as `data.transform`, the steps in `data.dig` no longer fit the data. Unless
    /// `data.dig` is set too, [`to_toml`](Self::to_toml) leaves them out and says so in a comment.
    ///
    /// # Errors
    /// If the key is unknown, or the value is of the wrong type or out of range.
    pub fn set(&mut self, key: &str, value: &str) -> Result<()> {
        match self.grid_and_key(key) {
            Some((grid, swept_key)) => {
                grid.set(swept_key, Grid::parse_values(swept_key, value)?, Path::new(""))?;
                self.apply_default_count();
                self.sweep.define_swept_constants(&mut self.settings)
            }
            None => self.set_value(key, Param::of(key)?.read(value)),
        }
    }

    /// Splits `sweep.KEY` or `quick.KEY` into that grid and `KEY`.
    pub(super) fn grid_and_key<'a>(&mut self, key: &'a str) -> Option<(&mut Grid, &'a str)> {
        match key.split_once('.')? {
            ("sweep", rest) => Some((&mut self.sweep, rest.trim_matches('"'))),
            ("quick", rest) => Some((&mut self.quick, rest.trim_matches('"'))),
            _ => None,
        }
    }

    /// Like [`set`](Self::set), for a value that is already parsed.
    pub(crate) fn set_value(&mut self, key: &str, value: Value) -> Result<()> {
        let before = self.settings.clone();
        self.settings.set(key, value)?;
        if key == DIG_KEY && self.settings.data.dig != before.data.dig {
            self.dig_origin = DigOrigin::Caller;
        } else if matches!(self.dig_origin, DigOrigin::Current) && !before.data.dig.is_empty() {
            self.dig_origin = DigOrigin::Earlier(Box::new(before));
        }
        self.specifies_methods |= key == "methods";
        self.changes.retain(|change| change.key != key);
        self.sweep.axes.retain(|axis| axis.key != key);
        self.specifies_count |= key == "findings.count";
        self.apply_default_count();
        Ok(())
    }

    /// Sets `findings.count` to suit the data, unless it was given. A sweep keeps the lower default,
    /// so that its measures over all findings mean the same for a file and for a model.
    pub(super) fn apply_default_count(&mut self) {
        if !self.specifies_count {
            let settings = &self.settings;
            let is_auto = |name: &String| {
                settings.method(name).is_ok_and(|(kind, _)| matches!(kind.family, Family::Auto))
            };
            let is_run_on_file = !settings.data.path.is_empty() && !self.sweep.is_given();
            self.settings.shared.findings.count =
                if is_run_on_file && settings.methods.iter().any(is_auto) {
                    FindingSettings::DEFAULT_COUNT_FOR_FILES
                } else {
                    FindingSettings::DEFAULT_COUNT
                };
        }
    }

    /// The settings that the digs were made with, or `None` if they were given apart from any.
    pub(crate) fn settings_of_digs(&self) -> Option<&Settings> {
        if self.sweep.swept().any(|axis| axis.key == DIG_KEY) {
            return None;
        }
        match &self.dig_origin {
            DigOrigin::Current => Some(&self.settings),
            DigOrigin::Earlier(settings) => Some(settings),
            DigOrigin::Caller => None,
        }
    }

    /// A key that has been set since the digs were made, and that they do not survive.
    fn key_that_invalidated_digs(&self) -> Option<&'static str> {
        key_that_invalidates_digs(self.settings_of_digs()?, &self.settings)
    }

    /// Lays `[quick]` over `[sweep]`.
    pub(crate) fn with_quick_grid(mut self) -> Self {
        let quick = std::mem::take(&mut self.quick);
        if self.sweep.is_given() {
            let fewer_trials = self.sweep.trials().min(Self::QUICK_TRIALS);
            self.sweep.trials = Some(quick.trials.unwrap_or(fewer_trials));
        }
        for axis in quick.axes {
            self.sweep.insert(axis);
        }
        self
    }

    /// Takes the `data` keys of `other`, unless this preset gives any itself. A recipe such as
    /// `cytometry` has no rows of its own, so it takes them too and then sets its keys.
    pub(crate) fn or_data_of(mut self, other: &Settings) -> Result<Self> {
        let is_recipe = self.settings.lacks_its_file() && !other.data.path.is_empty();
        if !self.specifies_data || is_recipe {
            let mut own_keys = Settings::default().differences(&self.settings);
            own_keys.retain(|(key, _)| key.starts_with("data."));
            self.settings.data = other.data.clone();
            for (key, value) in own_keys {
                self.settings.set(&key, value)?;
            }
            // This preset's own seed or keys may give other rows.
            if key_that_invalidates_digs(other, &self.settings).is_some() {
                self.settings.data.dig.clear();
            }
            self.apply_default_count();
        }
        Ok(self)
    }

    /// Adds the five ascent methods beside `auto`, unless this preset gives `methods` itself.
    pub(crate) fn or_with_indices(mut self) -> Self {
        if !self.specifies_methods {
            let ascents = KINDS.iter().filter(|kind| matches!(kind.family, Family::Ascent { .. }));
            self.settings.methods.extend(ascents.map(|kind| kind.name.into()));
            self.specifies_methods = true;
        }
        self
    }

    /// Checks that the keys fit together, at the start and after each change.
    pub(crate) fn validate(&self) -> Result<()> {
        let mut settings = self.settings.clone();
        settings.validate()?;
        if let Some(key) = self.key_that_invalidated_digs() {
            return Err(stale_digs_error(key));
        }
        for change in &self.changes {
            settings
                .change(&change.key, change.value.clone())
                .map_err(|error| error.at(format!("the change at step {}", change.step)))?;
        }
        Ok(())
    }

    /// The text of a preset file that gives the same run. Defaults are written out, so that a later
    /// version's cannot change it.
    pub fn to_toml(&self) -> String {
        let mut values = self.settings.values_to_save();
        let mut comment = String::new();
        // Whoever reads the text back will take its digs to fit its other keys.
        if let Some(key) = self.key_that_invalidated_digs() {
            values.remove(DIG_KEY);
            comment =
                format!("# {DIG_KEY} is left out, because {key} was changed after the digs.\n");
        }

        let mut table = Table::new();
        table.insert("format".into(), Self::FORMAT.into());
        table.extend(nest(values));
        for (name, grid) in [("sweep", &self.sweep), ("quick", &self.quick)] {
            if grid.is_given() {
                table.insert(name.into(), grid.to_table().into());
            }
        }
        if !self.changes.is_empty() {
            let changes = self.changes.iter().map(Change::to_value).collect();
            table.insert("changes".into(), Value::Array(changes));
        }
        format!("{comment}{table}")
    }
}

impl Change {
    fn to_value(&self) -> Value {
        let mut table = Table::new();
        table.insert("step".into(), (self.step as i64).into());
        table.insert("key".into(), self.key.as_str().into());
        table.insert("value".into(), self.value.clone());
        Value::Table(table)
    }
}
