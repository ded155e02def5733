//! Changes the settings one dotted key at a time, and checks each value.

use std::path::Path;

use toml::Value;

use super::digs::key_that_invalidates_digs;
use super::param::{Effect, Param, split_variant};
use super::param_table::check_value;
use super::settings::{DottedTable, Settings};
use crate::error::{Error, Result};
use crate::methods::{MethodSettings, TreeSettings};
use crate::pipeline::DataSettings;

impl Settings {
    /// Checks and sets one key. Where two keys exclude each other, the one being set wins.
    pub fn set(&mut self, key: &str, value: Value) -> Result<()> {
        let value = check_value(key, value, Path::new(""))?;
        let is_given = value.as_str() != Some("");
        *self = self.with(DottedTable::from_iter([(key.into(), value)]))?;
        match key {
            "data.model" if !self.data.path.is_empty() => {
                let mut data = DataSettings::default();
                data.synthetic.model = self.data.synthetic.model;
                data.synthetic.p = self.data.synthetic.p;
                self.data = data;
            }
            "data.path" if is_given => {
                let mut model_defaults = Self::default().to_dotted();
                model_defaults.retain(|key, _| Param::is_model_key(key));
                *self = self.with(model_defaults)?;
            }
            "data.label" if is_given && !self.data.label_file.is_empty() => {
                self.data.label_file.clear();
                // The names were for the labels that are being replaced.
                self.data.label_names.clear();
            }
            "data.label_file" if is_given => self.data.label.clear(),
            _ => {}
        }
        Ok(())
    }

    /// Sets a key in the middle of a run. On an error, everything stays as it was.
    pub fn change(&mut self, key: &str, value: Value) -> Result<()> {
        if Param::of(key)?.effect == Effect::Restart && !self.is_unused_variant(key) {
            return Err(Error::input(format!("{key} cannot change during a run")));
        }
        let mut changed = self.clone();
        changed.set(key, value)?;
        changed.validate_methods()?;
        *self = changed;
        Ok(())
    }

    /// Whether `key` belongs to a variant that is not in `methods`, and so may change at any time.
    pub fn is_unused_variant(&self, key: &str) -> bool {
        split_variant(key)
            .is_some_and(|(name, _)| !self.methods.iter().any(|method| method == name))
    }

    /// Readies these settings for a restart from a run with the settings `before`. Bounds that were
    /// moved belong to that run's findings, so they go. The digs go if their numbers have changed,
    /// and the examples go if they name rows of another table. A tree's edits go if it may grow
    /// otherwise, since they would then be about other groups.
    pub fn for_restart_after(mut self, before: &Self) -> Self {
        let has_same_rows = self.has_same_rows_as(before);
        if !has_same_rows || key_that_invalidates_digs(before, &self).is_some() {
            self.data.dig.clear();
        }
        if !has_same_rows && self.data.like == before.data.like {
            self.data.like.clear();
        }
        self.bounds.clear();
        if self.may_grow_other_trees_than(before) { self.without_tree_edits() } else { self }
    }

    fn may_grow_other_trees_than(&self, other: &Self) -> bool {
        let shapes_trees = |key: &str| {
            let key = split_variant(key).map_or(key, |(_, inner)| inner);
            key == "seed" || key.starts_with("data.") || key.starts_with("prepare.")
        };
        other.differences(self).iter().any(|(key, _)| shapes_trees(key))
    }

    fn without_tree_edits(self) -> Self {
        let mut edits = self.to_dotted();
        edits.retain(|key, _| TreeSettings::EDIT_KEYS.iter().any(|edit| key.ends_with(edit)));
        for (_, nodes) in &mut edits {
            *nodes = Value::Array(Vec::new());
        }
        self.with(edits).unwrap_or(self)
    }

    /// Whether both read the same file, or draw the same synthetic rows.
    fn has_same_rows_as(&self, other: &Self) -> bool {
        if !self.data.path.is_empty() {
            return self.data.data_paths() == other.data.data_paths();
        }
        let source = |data: &DataSettings| DataSettings {
            dig: Vec::new(),
            like: Vec::new(),
            ..data.clone()
        };
        self.seed == other.seed && source(&self.data) == source(&other.data)
    }

    /// Every key that has an effect on this run, or is not at its default.
    pub(super) fn values_to_save(&self) -> DottedTable {
        let defaults = Self::default().to_dotted();
        let matters = |key: &str| Param::of(key).is_ok_and(|param| (param.matters)(self));
        let mut values = self.to_dotted();
        values.retain(|key, value| matters(key) || defaults.get(key) != Some(value));
        values
    }
}

/// Whether a method must begin again to go from one set of settings to the other.
pub fn needs_restart(old: &MethodSettings, new: &MethodSettings) -> bool {
    let old = Settings { shared: old.clone(), ..Settings::default() };
    let new = Settings { shared: new.clone(), ..Settings::default() };
    let restarts = |key: &str| Param::of(key).is_ok_and(|param| param.effect == Effect::Restart);
    old.differences(&new).iter().any(|(key, _)| restarts(key))
}
