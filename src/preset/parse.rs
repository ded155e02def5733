//! Reads the text of a preset. Every complaint names the file, the line and the key.

use std::path::Path;

use serde::Deserialize;
use toml::de::{DeTable, DeValue, ValueDeserializer};
use toml::{Spanned, Value};

use super::settings::{Flat, checked};
use super::{Change, Preset, Settings};
use crate::error::{Error, Result};
use crate::text::printable;

/// `name` is for messages; paths are relative to `folder`.
pub fn preset(text: &str, name: &str, folder: &Path) -> Result<Preset> {
    let file = File { text, name };
    let document = DeTable::parse(text).map_err(|error| file.syntax(&error))?;
    let mut entries = Vec::new();
    flatten(document.get_ref(), "", &mut entries);
    // A later format may have keys that this version does not know, so it is looked at first.
    entries.sort_by_key(|(key, value)| (key != "format", value.span().start));

    let (mut values, mut changes, mut grids) = (Flat::new(), Vec::new(), Preset::default());
    for (key, entry) in &entries {
        let here = |error: Error| file.locate(error, entry.span().start);
        if let Some((grid, own)) = grids.grid_of(key) {
            grid.set(own, file.value(entry)?, folder).map_err(here)?;
            continue;
        }
        match (key.as_str(), entry.get_ref()) {
            ("format", _) => check_format(&file.value(entry)?).map_err(here)?,
            ("changes", DeValue::Array(items)) => {
                changes = items
                    .iter()
                    .map(|item| Ok((file.change(item)?, item.span().start)))
                    .collect::<Result<_>>()?;
            }
            _ => drop(
                values.insert(key.clone(), checked(key, file.value(entry)?, folder).map_err(here)?),
            ),
        }
    }

    // A fault between keys is shown at the key that its message names first.
    let at_named_key = |error: Error| {
        let message = error.to_string();
        let named = entries
            .iter()
            .filter_map(|(key, entry)| Some((message.find(key.as_str())?, entry.span().start)));
        match named.min() {
            Some((_, offset)) => file.locate(error, offset),
            None => error.at(name),
        }
    };
    if values.contains_key("data.model")
        && values.get("data.path").is_some_and(|path| path.as_str() != Some(""))
    {
        return Err(at_named_key(Error::input(
            "data.model and data.path are both given; keep one",
        )));
    }
    let names_data = values.keys().any(|key| key.starts_with("data."));
    let names_methods = values.contains_key("methods");
    let mut settings = Settings::default().with(values).map_err(at_named_key)?;
    grids.sweep.lend_constants(&mut settings)?;
    // The data file may yet come from the command line.
    let mut with_file = settings.clone();
    with_file.data.path = "-".into();
    with_file.validate().map_err(at_named_key)?;

    changes.sort_by_key(|(change, _)| change.step);
    for (change, offset) in &changes {
        with_file
            .change(&change.key, change.value.clone())
            .map_err(|error| file.locate(error, *offset))?;
    }
    Ok(Preset {
        settings,
        names_data,
        names_methods,
        changes: changes.into_iter().map(|(change, _)| change).collect(),
        ..grids
    })
}

type Entry<'a, 'text> = &'a Spanned<DeValue<'text>>;

fn flatten<'a, 'text>(
    table: &'a DeTable<'text>,
    prefix: &str,
    entries: &mut Vec<(String, Entry<'a, 'text>)>,
) {
    for (key, value) in table {
        let key = format!("{prefix}{}", key.get_ref());
        match value.get_ref() {
            DeValue::Table(inner) if !is_range(&key, inner) => {
                flatten(inner, &format!("{key}."), entries)
            }
            _ => entries.push((key, value)),
        }
    }
}

fn is_range(key: &str, table: &DeTable<'_>) -> bool {
    let is_swept = key.starts_with("sweep.") || key.starts_with("quick.");
    is_swept && table.keys().any(|field| ["from", "to"].contains(&&**field.get_ref()))
}

fn check_format(value: &Value) -> Result<()> {
    match value.as_integer() {
        Some(1..=Preset::FORMAT) => Ok(()),
        _ => Err(Error::input(format!(
            "format is {}, and this version reads formats up to {}; upgrade pursuit",
            super::display(value),
            Preset::FORMAT
        ))),
    }
}

struct File<'a> {
    text: &'a str,
    name: &'a str,
}

impl File<'_> {
    fn line(&self, offset: usize) -> usize {
        1 + self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
    }

    fn locate(&self, error: Error, offset: usize) -> Error {
        error.at(format!("{}:{}", self.name, self.line(offset)))
    }

    fn syntax(&self, error: &toml::de::Error) -> Error {
        let offset = error.span().map_or(0, |span| span.start);
        let line = self.text.lines().nth(self.line(offset) - 1).unwrap_or_default();
        let message =
            format!("{}, in {}", printable(error.message()), crate::text::quoted(line.trim()));
        self.locate(Error::input(message), offset)
    }

    fn value(&self, entry: Entry<'_, '_>) -> Result<Value> {
        Value::deserialize(ValueDeserializer::from(entry.clone()))
            .map_err(|error| self.syntax(&error))
    }

    fn change(&self, entry: Entry<'_, '_>) -> Result<Change> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Fields {
            step: usize,
            key: String,
            value: Value,
        }
        let fields = Fields::deserialize(ValueDeserializer::from(entry.clone()));
        let Fields { step, key, value } = fields.map_err(|error| self.syntax(&error))?;
        Ok(Change { step, key, value })
    }
}
