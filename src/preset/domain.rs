//! The values that a key may take: describes them, checks them, and parses them from text.

use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;
use toml::Value;

use super::values::{display, number, whole_number};
use crate::error::{Error, Result};
use crate::home;
use crate::judge::MovedBounds;
use crate::methods::KINDS;
use crate::methods::index::index_names;
use crate::methods::typed::constants_in;
use crate::pipeline::Dig;
use crate::text::{quoted, suggestion, thousands};

/// Numbers in a list stay below this, so that their squares are finite.
const LARGEST_LISTED_NUMBER: f64 = 1e100;
/// Weights and bounds stay below this, which leaves room to multiply them by the data.
const LARGEST_WEIGHT: f64 = 1e200;

/// A key takes one of `words`, or any value of `value_type`.
#[derive(Clone, Copy)]
pub struct Domain {
    pub words: &'static [&'static str],
    pub value_type: ValueType,
}

/// The type of a key's values, with their range.
#[derive(Clone, Copy, PartialEq)]
pub enum ValueType {
    WordsOnly,
    /// True or false.
    Flag,
    /// A whole number in this inclusive range.
    Count(i64, i64),
    Number,
    /// A number above 0.
    Positive,
    /// A number strictly between 0 and 1.
    Share,
    /// A number in this inclusive range.
    Between(f64, f64),
    Text,
    Path,
    Paths,
    Names,
    Numbers,
    /// A count, or a list of counts.
    Counts,
    /// The name of a projection index, or a formula in y.
    Index,
    Method,
    Methods,
    /// A list of [`Dig`].
    Digs,
    /// A list of [`MovedBounds`].
    Bounds,
}

impl Domain {
    /// All the words that the key takes, including the names of indices or methods.
    pub(super) fn choices(self) -> Vec<String> {
        let names = match self.value_type {
            ValueType::Index => index_names(),
            ValueType::Method => KINDS.iter().map(|kind| kind.name.into()).collect(),
            _ => Vec::new(),
        };
        self.words.iter().map(|&word| word.into()).chain(names).collect()
    }

    /// Whether a value is typed as free text, which may be empty.
    pub fn is_text(self) -> bool {
        use ValueType::{Methods, Names, Numbers, Path, Paths, Text};
        matches!(self.value_type, Text | Path | Paths | Names | Numbers | Methods)
    }

    pub fn is_index(self) -> bool {
        self.value_type == ValueType::Index
    }

    pub fn is_numeric(self) -> bool {
        use ValueType::{Between, Count, Counts, Number, Positive, Share};
        matches!(self.value_type, Count(..) | Counts | Number | Positive | Share | Between(..))
    }

    /// Completes the sentence "it must be …", for messages and the manual.
    pub fn describe(self) -> String {
        let mut options = Vec::from_iter(self.value_type.describe());
        options.extend(self.choices().iter().map(|word| format!("\"{word}\"")));
        let last = options.pop().unwrap_or_default();
        if options.is_empty() { last } else { format!("{} or {last}", options.join(", ")) }
    }

    /// Converts a value to the type that is stored, or says why it is not allowed. A path is made
    /// absolute from `folder`.
    pub fn check(self, value: Value, folder: &Path) -> Result<Value> {
        let choices = self.choices();
        if value.as_str().is_some_and(|word| choices.iter().any(|choice| choice == word)) {
            return Ok(value);
        }
        if let Some(converted) = self.value_type.convert(&value, folder)? {
            return Ok(converted);
        }
        let given = match value.as_str() {
            Some(word) => {
                format!("the text {}{}", quoted(&display(&value)), suggestion(word, choices))
            }
            None => quoted(&value.to_string()),
        };
        Err(Error::input(format!("must be {}, not {given}", self.describe())))
    }

    /// Parses what a person typed. Text needs no quotes, and a list no brackets.
    pub fn parse(self, text: &str) -> Value {
        let text = text.trim();
        match self.value_type {
            ValueType::Text | ValueType::Path | ValueType::Index => parse_string(text),
            ValueType::Names | ValueType::Paths | ValueType::Methods => {
                parse_list(text, parse_string)
            }
            ValueType::Numbers | ValueType::Digs | ValueType::Bounds => parse_list(text, parse_any),
            ValueType::Counts if text.contains(',') => parse_list(text, parse_any),
            _ => parse_any(text),
        }
    }
}

impl ValueType {
    fn describe(self) -> Option<String> {
        Some(match self {
            Self::WordsOnly | Self::Method => return None,
            Self::Index => "a formula in y".into(),
            Self::Number => "a number".into(),
            Self::Flag => "true or false".into(),
            Self::Count(least, i64::MAX) => format!("a whole number from {least}, below 2^63"),
            Self::Count(least, most) => {
                format!("a whole number from {least} to {}", thousands(most as usize))
            }
            Self::Positive => "a number above 0".into(),
            Self::Share => "a number above 0 and below 1".into(),
            Self::Between(least, most) => format!("a number from {least} to {most}"),
            Self::Text => "a name".into(),
            Self::Path => "a path".into(),
            Self::Paths => "a list of paths".into(),
            Self::Names => "a list of names".into(),
            Self::Numbers => "a list of numbers".into(),
            Self::Counts => "a whole number from 1, or a list of them".into(),
            Self::Methods => "a list of one or more methods".into(),
            Self::Digs => {
                "a list of tables with action, columns, weights, offset, lower and upper".into()
            }
            Self::Bounds => "a list of tables with method, finding, lower and upper".into(),
        })
    }

    /// Returns `None` for a value of the wrong type or range. A bad formula or path is an error,
    /// because there is more to say about it.
    fn convert(self, value: &Value, folder: &Path) -> Result<Option<Value>> {
        let float_if = |is_allowed: &dyn Fn(f64) -> bool| {
            number(value).filter(|&number| is_allowed(number)).map(Value::Float)
        };
        Ok(match (self, value) {
            (Self::Index, Value::String(formula)) => {
                constants_in(formula)?;
                Some(value.clone())
            }
            (Self::Path, Value::String(path)) => Some(absolute_path(path, folder)?.into()),
            (Self::Paths, _) => {
                let paths = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
                let paths = paths.iter().map(|path| Self::Path.convert(path, folder));
                paths.collect::<Result<Option<_>>>()?.map(Value::Array)
            }
            (Self::WordsOnly | Self::Method | Self::Index | Self::Path, _) => None,
            (Self::Flag, _) => value.as_bool().map(Value::Boolean),
            (Self::Count(least, most), _) => {
                whole_number(value).filter(|n| (least..=most).contains(n)).map(Value::Integer)
            }
            (Self::Number, _) => float_if(&|_| true),
            (Self::Positive, _) => float_if(&|n| n > 0.0),
            (Self::Share, _) => float_if(&|n| n > 0.0 && n < 1.0),
            (Self::Between(least, most), _) => float_if(&|n| (least..=most).contains(&n)),
            (Self::Text, _) => to_name(value),
            (Self::Methods, Value::Array(names)) if names.is_empty() => None,
            (Self::Names | Self::Methods, _) => to_list(value, to_name),
            (Self::Numbers, _) => to_list(value, to_listed_number),
            (Self::Counts, Value::Array(_)) => to_list(value, to_count),
            (Self::Counts, _) => to_count(value),
            (Self::Digs, _) => to_tables::<Dig>(value),
            (Self::Bounds, _) => to_tables::<MovedBounds>(value),
        })
    }
}

/// A TOML literal, or a number that only Rust reads, such as `.5`.
fn parse_literal(text: &str) -> Option<Value> {
    text.parse().ok().or_else(|| text.parse().ok().map(Value::Float))
}

fn parse_string(text: &str) -> Value {
    parse_literal(text).filter(Value::is_str).unwrap_or(text.into())
}

fn parse_any(text: &str) -> Value {
    parse_literal(text).unwrap_or(text.into())
}

fn parse_list(text: &str, parse_item: fn(&str) -> Value) -> Value {
    if let Some(array) = parse_literal(text).filter(Value::is_array) {
        return array;
    }
    let items = text.trim_start_matches('[').trim_end_matches(']').split(',').map(str::trim);
    Value::Array(items.filter(|item| !item.is_empty()).map(parse_item).collect())
}

/// Converts every item. A single value counts as a list of one.
fn to_list(value: &Value, convert_item: fn(&Value) -> Option<Value>) -> Option<Value> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    items.iter().map(convert_item).collect::<Option<_>>().map(Value::Array)
}

fn to_count(value: &Value) -> Option<Value> {
    whole_number(value).filter(|&count| count > 0).map(Value::Integer)
}

fn to_listed_number(value: &Value) -> Option<Value> {
    number(value).filter(|number| number.abs() < LARGEST_LISTED_NUMBER).map(Value::Float)
}

/// A number is a name too, since columns and classes are often named by numbers.
fn to_name(value: &Value) -> Option<Value> {
    match value {
        Value::String(_) => Some(value.clone()),
        Value::Integer(_) | Value::Float(_) => Some(value.to_string().into()),
        _ => None,
    }
}

/// The list with its defaults filled in, if each item is a `T` and no number is too large.
fn to_tables<T: Serialize + DeserializeOwned>(value: &Value) -> Option<Value> {
    let items: Vec<T> = value.clone().try_into().ok()?;
    Value::try_from(items).ok().filter(has_no_huge_number)
}

fn has_no_huge_number(value: &Value) -> bool {
    match value {
        Value::Float(number) => number.abs() < LARGEST_WEIGHT,
        Value::Array(items) => items.iter().all(has_no_huge_number),
        Value::Table(table) => table.values().all(has_no_huge_number),
        _ => true,
    }
}

/// Paths are stored absolute, so that a saved preset finds its data from any folder.
fn absolute_path(path: &str, folder: &Path) -> Result<String> {
    if matches!(path, "" | "-") {
        return Ok(path.into());
    }
    let absolute = std::path::absolute(folder.join(home::expanded(path)))
        .map_err(|error| Error::input(error.to_string()))?;
    absolute.into_os_string().into_string().map_err(|_| {
        Error::input("the folder's name is not valid UTF-8, so a preset cannot hold it")
    })
}
