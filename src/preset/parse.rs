//! Reads the text of a preset. Every error names the file, the line and the key.

use std::path::Path;

use serde::Deserialize;
use toml::de::{DeTable, DeValue, ValueDeserializer};
use toml::{Spanned, Value};

use super::document::{Change, Preset};
use super::param_table::check_value;
use super::settings::{DottedTable, Settings};
use super::validate::Conflict;
use super::values::display;
use crate::error::{Error, Result};
use crate::text::{printable, quoted};

/// A value of the document, with its position in the text.
type Located<'text> = Spanned<DeValue<'text>>;

/// `name` is for messages. Paths in the text are relative to `folder`.
pub fn parse_preset(text: &str, name: &str, folder: &Path) -> Result<Preset> {
    let source = PresetText { text, name };
    let document = DeTable::parse(text).map_err(|error| source.syntax_error(&error))?;
    let mut entries = Vec::new();
    collect_entries(document.get_ref(), "", &mut entries);
    // A later format may have keys that this version does not know, so `format` is read first.
    entries.sort_by_key(|(key, value)| (key != "format", value.span().start));

    let mut preset = Preset::default();
    let mut values = DottedTable::new();
    let mut changes = Vec::new();
    for (key, entry) in &entries {
        let at_entry = |error: Error| source.locate(error, entry.span().start);
        if let Some((grid, swept_key)) = preset.grid_and_key(key) {
            grid.set(swept_key, source.value(entry)?, folder).map_err(at_entry)?;
        } else if key == "format" {
            check_format(&source.value(entry)?).map_err(at_entry)?;
        } else if let ("changes", DeValue::Array(items)) = (key.as_str(), entry.get_ref()) {
            for item in items.iter() {
                changes.push((source.change(item)?, item.span().start));
            }
        } else {
            let value = check_value(key, source.value(entry)?, folder).map_err(at_entry)?;
            values.insert(key.clone(), value);
        }
    }

    let locate_conflict = |conflict: Conflict| match entries
        .iter()
        .find(|(key, _)| Some(key) == conflict.key.as_ref())
    {
        Some((_, entry)) => source.locate(conflict.error, entry.span().start),
        None => conflict.error.at(name),
    };
    let has_path = values.get("data.path").is_some_and(|path| path.as_str() != Some(""));
    if has_path && values.contains_key("data.model") {
        let error = Error::input("data.model and data.path are both given; keep one");
        return Err(locate_conflict(Conflict { key: Some("data.model".into()), error }));
    }
    preset.specifies_data = values.keys().any(|key| key.starts_with("data."));
    preset.specifies_methods = values.contains_key("methods");
    preset.specifies_count = values.contains_key("findings.count");
    preset.settings = Settings::default().with(values).map_err(|error| error.at(name))?;
    preset.apply_default_count();
    preset.sweep.define_swept_constants(&mut preset.settings)?;

    // The data file may yet come from the command line, so keys that need one are allowed here.
    let mut with_file = preset.settings.clone();
    with_file.data.path = "-".into();
    with_file.check_conflicts().map_err(locate_conflict)?;
    changes.sort_by_key(|(change, _)| change.step);
    for (change, offset) in changes {
        with_file
            .change(&change.key, change.value.clone())
            .map_err(|error| source.locate(error, offset))?;
        preset.changes.push(change);
    }
    Ok(preset)
}

/// Lists the values of a table and of the tables in it, each with its whole dotted key.
fn collect_entries<'a, 'text>(
    table: &'a DeTable<'text>,
    prefix: &str,
    entries: &mut Vec<(String, &'a Located<'text>)>,
) {
    for (key, value) in table {
        let key = format!("{prefix}{}", key.get_ref());
        match value.get_ref() {
            DeValue::Table(inner) if !is_range(&key, inner) => {
                collect_entries(inner, &format!("{key}."), entries)
            }
            _ => entries.push((key, value)),
        }
    }
}

/// Whether a table is a sweep's `{ from, to }`, which is one value and not two keys.
fn is_range(key: &str, table: &DeTable<'_>) -> bool {
    let is_swept = key.starts_with("sweep.") || key.starts_with("quick.");
    is_swept && table.keys().any(|field| ["from", "to"].contains(&&**field.get_ref()))
}

fn check_format(value: &Value) -> Result<()> {
    match value.as_integer() {
        Some(1..=Preset::FORMAT) => Ok(()),
        _ => Err(Error::input(format!(
            "format is {}, and this version reads formats up to {}; upgrade pursuit",
            display(value),
            Preset::FORMAT
        ))),
    }
}

/// The text being read, for turning byte offsets into messages.
struct PresetText<'a> {
    text: &'a str,
    name: &'a str,
}

impl PresetText<'_> {
    fn line_number(&self, offset: usize) -> usize {
        1 + self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
    }

    /// Puts `NAME:LINE` in front of the error.
    fn locate(&self, error: Error, offset: usize) -> Error {
        error.at(format!("{}:{}", self.name, self.line_number(offset)))
    }

    fn syntax_error(&self, error: &toml::de::Error) -> Error {
        let offset = error.span().map_or(0, |span| span.start);
        let line = self.text.lines().nth(self.line_number(offset) - 1).unwrap_or_default();
        let message = format!("{}, in {}", printable(error.message()), quoted(line.trim()));
        self.locate(Error::input(message), offset)
    }

    fn value(&self, entry: &Located<'_>) -> Result<Value> {
        Value::deserialize(ValueDeserializer::from(entry.clone()))
            .map_err(|error| self.syntax_error(&error))
    }

    /// Reads one table of `[[changes]]`.
    fn change(&self, entry: &Located<'_>) -> Result<Change> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Fields {
            step: usize,
            key: String,
            value: Value,
        }
        let fields = Fields::deserialize(ValueDeserializer::from(entry.clone()));
        let Fields { step, key, value } = fields.map_err(|error| self.syntax_error(&error))?;
        Ok(Change { step, key, value })
    }
}
