//! All settings as plain structs, and the same values as a TOML table with dotted keys.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use super::figure::FigureSettings;
use crate::error::{Error, Result};
use crate::judge::MovedBounds;
use crate::methods::ascent::Batches;
use crate::methods::{Family, KINDS, Kind, MethodSettings};
use crate::pipeline::DataSettings;
use crate::text::{quoted, suggestion};

/// A table with no tables inside it. Its keys are whole dotted paths, such as `ascent.eta1`.
pub type DottedTable = Table;

/// docs/presets.md says what each key means.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub seed: u64,
    pub methods: Vec<String>,
    pub bounds: Vec<MovedBounds>,
    pub stop_at: StopAt,
    pub data: DataSettings,
    /// The settings of every method, except where a variant overrides them.
    #[serde(flatten)]
    pub shared: MethodSettings,
    pub export: ExportSettings,
    pub figure: FigureSettings,
    /// Methods that the user has named. Each has a `method`, and the keys that differ from `shared`.
    #[serde(default)]
    pub variant: BTreeMap<String, Table>,
}

/// The step at which a run stops.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum StopAt {
    End,
    #[serde(untagged)]
    Step(usize),
}

/// A preset's `[export]`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExportSettings {
    /// Whether CSV cells that a spreadsheet would run as formulas get an apostrophe.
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
    /// Every value, by its dotted key.
    pub fn to_dotted(&self) -> DottedTable {
        flatten(Table::try_from(self).expect("every setting is a TOML value"))
    }

    /// These settings with some values replaced. The values must have been checked.
    pub fn with(&self, values: DottedTable) -> Result<Self> {
        let mut all = self.to_dotted();
        all.extend(values);
        let mut settings: Self =
            nest(all).try_into().map_err(|error: toml::de::Error| Error::input(error.message()))?;
        settings.data.held.clone_from(&self.data.held);
        Ok(settings)
    }

    /// The keys whose values differ in `other`, with those values. `methods` comes last, because it
    /// may name a variant that the other keys define.
    pub fn differences(&self, other: &Self) -> Vec<(String, Value)> {
        let ours = self.to_dotted();
        let mut differing: Vec<_> = other
            .to_dotted()
            .into_iter()
            .filter(|(key, value)| ours.get(key) != Some(value))
            .collect();
        differing.sort_by_key(|(key, _)| key == "methods");
        differing
    }

    /// The keys that say how the file is written, where they are not at their defaults.
    pub fn reading_keys(&self) -> Vec<(String, Value)> {
        let mut only_reading = Self::default();
        only_reading.data.reading = self.data.reading.clone();
        Self::default().differences(&only_reading)
    }

    pub fn stop_step(&self) -> Option<usize> {
        match self.stop_at {
            StopAt::Step(step) => Some(step),
            StopAt::End => None,
        }
    }

    pub fn stopping_at(self, step: Option<usize>) -> Self {
        Self { stop_at: step.map_or(StopAt::End, StopAt::Step), ..self }
    }

    /// Every name that `methods` may hold: the built-in methods, and then the variants.
    pub fn method_names(&self) -> Vec<String> {
        let variants = self.variant.keys().filter(|name| Kind::named(name).is_none()).cloned();
        KINDS.iter().map(|kind| kind.name.into()).chain(variants).collect()
    }

    /// The built-in method and the settings that a name in `methods` stands for.
    pub fn method(&self, name: &str) -> Result<(Kind, MethodSettings)> {
        let mut overrides = self.variant_keys(name);
        let base = overrides.remove("method");
        let base_name = base.as_ref().and_then(Value::as_str).unwrap_or(name);
        let kind = Kind::named(base_name).ok_or_else(|| self.unknown_method(name))?;
        if overrides.is_empty() {
            return Ok((kind, self.shared.clone()));
        }
        Ok((kind, self.with(overrides)?.shared))
    }

    /// The keys of the variant `name`. There are none if it is no variant.
    fn variant_keys(&self, name: &str) -> DottedTable {
        self.variant.get(name).cloned().map(flatten).unwrap_or_default()
    }

    fn unknown_method(&self, name: &str) -> Error {
        if self.variant.contains_key(name) {
            return Error::input(format!(
                "variant.{name}.method is missing: say which method {} is a variant of",
                quoted(name)
            ));
        }
        let names = self.method_names();
        Error::input(format!(
            "methods: there is no method {} (there are {}){}",
            quoted(name),
            names.join(", "),
            suggestion(name, &names)
        ))
    }

    /// How many synthetic rows a method uses in all, counting every fresh batch.
    pub fn rows_seen(&self, name: &str) -> usize {
        let model = &self.data.synthetic;
        match self.method(name) {
            Ok((Kind { family: Family::Ascent { .. }, .. }, MethodSettings { ascent, .. }))
                if ascent.batches == Batches::Fresh =>
            {
                let batch_size = ascent.batch_size.or(model.rows);
                ascent.starts(model.p) + batch_size * ascent.fresh_batches(model.dims)
            }
            _ => model.rows,
        }
    }

    /// The keys to set, in order, to add a copy of the method `source` under a new name.
    pub fn keys_to_copy_method(&self, source: &str, name: &str) -> Result<Vec<(String, Value)>> {
        let (kind, _) = self.method(source)?;
        let mut variant = DottedTable::new();
        variant.insert("method".into(), kind.name.into());
        variant.extend(self.variant_keys(source));

        let mut changes = Vec::new();
        for (key, value) in variant {
            changes.push((format!("variant.{name}.{key}"), value));
        }
        let mut methods = self.methods.clone();
        methods.push(name.into());
        changes.push(("methods".into(), methods.into()));
        Ok(changes)
    }
}

fn flatten(table: Table) -> DottedTable {
    let mut dotted = DottedTable::new();
    for (key, value) in table {
        if let Value::Table(inner) = value {
            for (inner_key, value) in flatten(inner) {
                dotted.insert(format!("{key}.{inner_key}"), value);
            }
        } else {
            dotted.insert(key, value);
        }
    }
    dotted
}

/// Turns dotted keys back into tables within tables.
pub fn nest(dotted: DottedTable) -> Table {
    let mut table = Table::new();
    for (key, value) in dotted {
        insert_nested(&mut table, &key, value);
    }
    table
}

fn insert_nested(table: &mut Table, key: &str, value: Value) {
    let Some((first, rest)) = key.split_once('.') else {
        table.insert(key.into(), value);
        return;
    };
    if let Value::Table(inner) = table.entry(first).or_insert(Table::new().into()) {
        insert_nested(inner, rest, value);
    }
}
