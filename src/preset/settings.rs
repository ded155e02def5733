//! All settings as plain structs, edited as TOML values by their dotted keys.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use super::figure::FigureSettings;
use super::params::{Effect, Param, split_variant};
use crate::error::{Error, Result};
use crate::judge::MovedBounds;
use crate::methods::ascent::Batches;
use crate::methods::typed::index_from;
use crate::methods::{Family, KINDS, Kind, MethodSettings};
use crate::model::stem;
use crate::pipeline::{DataSettings, Sample, TransformKind};
use crate::synthetic::{ModelKind, SyntheticSettings};
use crate::text::{counted, quoted, suggestion};

/// Values by their dotted keys.
pub type Flat = Table;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub seed: u64,
    pub methods: Vec<String>,
    pub bounds: Vec<MovedBounds>,
    pub stop_at: StopAt,
    pub data: DataSettings,
    #[serde(flatten)]
    pub shared: MethodSettings,
    pub export: ExportSettings,
    pub figure: FigureSettings,
    /// Methods under names of the user's: each has a `method`, and keys that differ from `shared`.
    #[serde(default)]
    pub variant: BTreeMap<String, Table>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum StopAt {
    End,
    #[serde(untagged)]
    Step(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExportSettings {
    pub escape: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            seed: 1,
            methods: vec!["auto".into()],
            bounds: Vec::new(),
            stop_at: StopAt::End,
            data: DataSettings::default(),
            shared: MethodSettings::default(),
            export: ExportSettings { escape: true },
            figure: FigureSettings::default(),
            variant: BTreeMap::new(),
        }
    }
}

impl Settings {
    pub fn flat(&self) -> Flat {
        flattened(Table::try_from(self).expect("every setting is a TOML value"))
    }

    /// These settings with some values replaced. The values must have been checked.
    pub fn with(&self, values: Flat) -> Result<Self> {
        let mut flat = self.flat();
        flat.extend(values);
        nested(flat).try_into().map_err(|error: toml::de::Error| Error::input(error.message()))
    }

    /// Checks and sets one key. Where two keys exclude each other, the one being set wins.
    pub fn set(&mut self, key: &str, value: Value) -> Result<()> {
        let value = checked(key, value, Path::new(""))?;
        let is_given = value.as_str() != Some("");
        *self = self.with(Flat::from_iter([(key.into(), value)]))?;
        let (data, plain) = (&mut self.data, DataSettings::default());
        match key {
            "data.model" if !data.path.is_empty() => {
                let SyntheticSettings { model, p, .. } = data.synthetic;
                *data = plain;
                (data.synthetic.model, data.synthetic.p) = (model, p);
            }
            "data.path" if is_given => {
                let plain = Self::default().flat().into_iter();
                *self = self.with(plain.filter(|(key, _)| Param::is_of_a_model(key)).collect())?
            }
            // The names were for the labels that are being replaced.
            "data.label" if is_given && !data.label_file.is_empty() => {
                (data.label_file, data.label_names) = Default::default()
            }
            "data.label_file" if is_given => data.label.clear(),
            _ => {}
        }
        Ok(())
    }

    /// Sets a key in the middle of a run, or leaves everything as it was.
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

    /// A variant can be set up freely until it joins the table.
    pub fn is_unused_variant(&self, key: &str) -> bool {
        split_variant(key)
            .is_some_and(|(name, _)| !self.methods.iter().any(|method| method == name))
    }

    /// The keys whose values differ in `other`, with those values. A variant's come before
    /// `methods`, which may name it.
    pub fn differences(&self, other: &Self) -> Vec<(String, Value)> {
        let own = self.flat();
        let mut differing: Vec<_> =
            other.flat().into_iter().filter(|(key, value)| own.get(key) != Some(value)).collect();
        differing.sort_by_key(|(key, _)| key == "methods");
        differing
    }

    /// Without what belongs to the findings of the run before: their bounds and, if the rows are
    /// others now, the digging and the examples.
    pub fn after(mut self, before: &Self) -> Self {
        let rows_of = |settings: &Self| {
            let (data, seed) = (settings.data.clone(), settings.seed);
            let of_model = data.path.is_empty().then(|| {
                (seed, DataSettings { dig: Vec::new(), like: Vec::new(), ..data.clone() })
            });
            (data.path, of_model)
        };
        if rows_of(&self) != rows_of(before) {
            self.data.dig.clear();
            if self.data.like == before.data.like {
                self.data.like.clear();
            }
        }
        self.bounds.clear();
        self
    }

    pub fn stop_step(&self) -> Option<usize> {
        if let StopAt::Step(step) = self.stop_at { Some(step) } else { None }
    }

    pub fn stopping_at(self, step: Option<usize>) -> Self {
        Self { stop_at: step.map_or(StopAt::End, StopAt::Step), ..self }
    }

    /// All that could stand in `methods`.
    pub fn method_names(&self) -> Vec<String> {
        let own = self.variant.keys().filter(|name| Kind::named(name).is_none()).cloned();
        KINDS.iter().map(|kind| kind.name.into()).chain(own).collect()
    }

    /// What the name in `methods` stands for.
    pub fn method(&self, name: &str) -> Result<(Kind, MethodSettings)> {
        let mut own = self.variant.get(name).cloned().map(flattened).unwrap_or_default();
        let base = own.remove("method");
        let kind = Kind::named(base.as_ref().and_then(Value::as_str).unwrap_or(name)).ok_or_else(
            || {
                Error::input(match self.variant.contains_key(name) {
                    true => format!(
                        "variant.{name}.method is missing: say which method {} is a variant of",
                        quoted(name)
                    ),
                    false => {
                        let names = self.method_names();
                        let (all, nearest) = (names.join(", "), suggestion(name, &names));
                        format!(
                            "methods: there is no method {} (there are {all}){nearest}",
                            quoted(name)
                        )
                    }
                })
            },
        )?;
        Ok((kind, if own.is_empty() { self.shared.clone() } else { self.with(own)?.shared }))
    }

    /// How many rows of a model the method uses in all.
    pub fn rows_seen(&self, name: &str) -> usize {
        match self.method(name) {
            Ok((Kind { family: Family::Ascent { .. }, .. }, MethodSettings { ascent, .. }))
                if ascent.batches == Batches::Fresh =>
            {
                let size = ascent.batch_size.or(self.data.synthetic.rows);
                ascent.starts(self.data.synthetic.p)
                    + size * ascent.fresh_batches(self.data.synthetic.dims)
            }
            _ => self.data.synthetic.rows,
        }
    }

    /// The changes that put a copy of the method `source` in the table as `name`.
    pub fn copying(&self, source: &str, name: &str) -> Result<Vec<(String, Value)>> {
        let mut own = Flat::from_iter([("method".into(), self.method(source)?.0.name.into())]);
        own.extend(self.variant.get(source).cloned().map(flattened).unwrap_or_default());
        let methods: Vec<&str> = self.methods.iter().map(String::as_str).chain([name]).collect();
        let keys = own.into_iter().map(|(key, value)| (format!("variant.{name}.{key}"), value));
        Ok(keys.chain([("methods".into(), methods.into())]).collect())
    }

    pub fn validate(&self) -> Result<()> {
        self.validate_methods()?;
        let data = &self.data;
        let for_files = [
            ("data.label", !data.label.is_empty()),
            ("data.label_file", !data.label_file.is_empty()),
            ("data.id", !data.id.is_empty()),
            ("data.columns", !data.columns.is_empty()),
            ("data.exclude", !data.exclude.is_empty()),
            ("data.where", !data.conditions.is_empty()),
            ("data.adjust", !data.adjust.is_empty()),
            ("data.transform", data.transform != TransformKind::None),
            ("data.classes", !data.classes.is_empty()),
            ("data.sample", data.sample != Sample::All),
        ];
        let fault = match (&data.sample, for_files.into_iter().find(|(_, given)| *given)) {
            (_, Some((key, _))) if data.path.is_empty() => {
                format!("{key} is for a data file, and this run draws its rows from a model")
            }
            _ if !data.like.is_empty()
                && !self
                    .methods
                    .iter()
                    .flat_map(|name| self.method(name))
                    .any(|(kind, _)| kind.takes_examples()) =>
            {
                "data.like guides auto and the five indices, and none of them is among the methods"
                    .into()
            }
            _ if !data.label.is_empty() && !data.label_file.is_empty() => {
                "data.label and data.label_file are both given; keep one".into()
            }
            (Sample::OfEachClass(counts), _) if counts.len() != data.classes.len() => {
                format!(
                    "data.sample has {}; it needs one for each of data.classes",
                    counted(counts.len(), "count")
                )
            }
            _ if data.synthetic.model == ModelKind::Discrete => {
                return validate_discrete(&data.synthetic);
            }
            _ => return Ok(()),
        };
        Err(Error::input(fault))
    }

    fn validate_methods(&self) -> Result<()> {
        for (place, name) in self.methods.iter().enumerate() {
            let MethodSettings { ascent, constants, .. } = self.method(name)?.1;
            for (key, text) in [("ascent.phi", ascent.phi), ("ascent.psi", ascent.psi)] {
                (text != "auto")
                    .then(|| index_from(&text, &constants))
                    .transpose()
                    .map_err(|error| error.at(key))?;
            }

            if self.methods[..place].iter().any(|other| stem(other) == stem(name)) {
                return Err(Error::input(format!(
                    "methods: {} stands twice (- and _ count as one); a [variant.NAME] names a second copy",
                    quoted(name)
                )));
            }
        }
        Ok(())
    }

    /// The keys on how the file is written that are not at their defaults.
    pub fn reading_keys(&self) -> Vec<(String, Value)> {
        let mut only = Self::default();
        only.data.reading = self.data.reading.clone();
        Self::default().differences(&only)
    }

    /// Every key that bears on this run, or is not at its default.
    pub fn worth_writing(&self) -> Flat {
        let plain = Self::default().flat();
        let matters = |key: &str| Param::of(key).is_ok_and(|param| (param.matters)(self));
        self.flat()
            .into_iter()
            .filter(|(key, value)| matters(key) || plain.get(key) != Some(value))
            .collect()
    }
}

/// Whether a method must begin again to go from one set of settings to the other.
pub fn needs_restart(old: &MethodSettings, new: &MethodSettings) -> bool {
    let whole =
        |shared: &MethodSettings| Settings { shared: shared.clone(), ..Settings::default() };
    let restarts = |(key, _): &(String, Value)| {
        Param::of(key).is_ok_and(|param| param.effect == Effect::Restart)
    };
    whole(old).differences(&whole(new)).iter().any(restarts)
}

fn validate_discrete(data: &SyntheticSettings) -> Result<()> {
    let mut possible = data
        .values
        .iter()
        .zip(&data.probabilities)
        .filter(|(_, p)| **p > 0.0)
        .map(|(value, _)| value);
    let first = possible.next();
    let fault = if data.values.len() != data.probabilities.len() {
        "data.probabilities needs one number for each of data.values"
    } else if data.probabilities.iter().any(|p| *p < 0.0)
        || (data.probabilities.iter().sum::<f64>() - 1.0).abs() > 0.011
    {
        "data.probabilities must not be negative, and must add up to 1"
    } else if possible.all(|value| first.is_some_and(|first| (value - first).abs() < 1e-100)) {
        "data.values needs two different values that can occur"
    } else {
        return Ok(());
    };
    Err(Error::input(fault))
}

/// The value as its key stores it, or why it cannot. Paths are made absolute from `folder`.
pub fn checked(key: &str, value: Value, folder: &Path) -> Result<Value> {
    Param::of(key)?.accepts.check(value, folder).map_err(|error| error.at(key))
}

fn flattened(table: Table) -> Flat {
    let entries = table.into_iter().flat_map(|(key, value)| match value {
        Value::Table(inner) => flattened(inner)
            .into_iter()
            .map(|(rest, value)| (format!("{key}.{rest}"), value))
            .collect(),
        value => vec![(key, value)],
    });
    entries.collect()
}

pub fn nested(flat: Flat) -> Table {
    fn insert(table: &mut Table, key: &str, value: Value) {
        let Some((first, rest)) = key.split_once('.') else {
            return drop(table.insert(key.into(), value));
        };
        if let Value::Table(inner) = table.entry(first).or_insert(Table::new().into()) {
            insert(inner, rest, value);
        }
    }
    let mut table = Table::new();
    flat.into_iter().for_each(|(key, value)| insert(&mut table, &key, value));
    table
}
