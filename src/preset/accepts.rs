//! What values a key takes: checking them, reading them from text, and stepping through them.

use std::path::Path;

use toml::Value;

use crate::error::{Error, Result};
use crate::home;
use crate::judge::MovedBounds;
use crate::methods::KINDS;
use crate::methods::index::index_names;
use crate::methods::typed::constants_in;
use crate::pipeline::Dig;
use crate::text::{printable, quoted, suggestion, thousands};

/// One of `words`, or a value of `form`.
#[derive(Clone, Copy)]
pub struct Accepts {
    pub words: &'static [&'static str],
    pub form: Form,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    WordsOnly,
    Flag,
    /// A whole number from the first to the second.
    Count(i64, i64),
    Number,
    /// Above 0.
    Positive,
    /// Strictly between 0 and 1.
    Share,
    /// A number from the first to the second.
    Between(f64, f64),
    Text,
    Path,
    Names,
    Numbers,
    /// A count, or a list of counts.
    Counts,
    /// An index's name, or a formula in y.
    Index,
    Method,
    Methods,
    /// Lists of tables, which keys write.
    Digs,
    Bounds,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Nudge {
    Up,
    Down,
}

impl Accepts {
    fn choices(self) -> Vec<String> {
        let more = match self.form {
            Form::Index => index_names(),
            Form::Method => KINDS.iter().map(|kind| kind.name.into()).collect(),
            _ => Vec::new(),
        };
        self.words.iter().map(|&word| word.into()).chain(more).collect()
    }

    /// Whether a value is text, which may be empty.
    pub fn is_text(self) -> bool {
        matches!(self.form, Form::Text | Form::Path | Form::Names | Form::Numbers | Form::Methods)
    }

    pub fn is_index(self) -> bool {
        self.form == Form::Index
    }

    pub fn is_numeric(self) -> bool {
        use Form::{Between, Count, Counts, Number, Positive, Share};
        matches!(self.form, Count(..) | Counts | Number | Positive | Share | Between(..))
    }

    /// In words, for messages and the manual.
    pub fn describe(self) -> String {
        let form = match self.form {
            Form::WordsOnly | Form::Method => None,
            Form::Index => Some("a formula in y".into()),
            Form::Number => Some("a number".into()),
            Form::Flag => Some("true or false".into()),
            Form::Count(least, i64::MAX) => {
                Some(format!("a whole number from {least}, below 2^63"))
            }
            Form::Count(least, most) => {
                Some(format!("a whole number from {least} to {}", thousands(most as usize)))
            }
            Form::Positive => Some("a number above 0".into()),
            Form::Share => Some("a number above 0 and below 1".into()),
            Form::Between(least, most) => Some(format!("a number from {least} to {most}")),
            Form::Text => Some("a name".into()),
            Form::Path => Some("a path".into()),
            Form::Names => Some("a list of names".into()),
            Form::Numbers => Some("a list of numbers".into()),
            Form::Counts => Some("a whole number from 1, or a list of them".into()),
            Form::Methods => Some("a list of one or more methods".into()),
            Form::Digs => Some(
                "a list of tables with action, columns, weights, offset, lower and upper".into(),
            ),
            Form::Bounds => Some("a list of tables with method, finding, lower and upper".into()),
        };
        let mut all: Vec<String> = form
            .into_iter()
            .chain(self.choices().iter().map(|word| format!("\"{word}\"")))
            .collect();
        match all.pop() {
            Some(last) if !all.is_empty() => format!("{} or {last}", all.join(", ")),
            last => last.unwrap_or_default(),
        }
    }

    /// The value in the type that is stored.
    pub fn check(self, value: Value, folder: &Path) -> Result<Value> {
        let number =
            |fits: &dyn Fn(f64) -> bool| number(&value).filter(|&n| fits(n)).map(Value::Float);
        let list = |item: fn(&Value) -> Option<Value>| match &value {
            Value::Array(items) => items.iter().map(item).collect::<Option<Vec<_>>>(),
            single => item(single).map(|item| vec![item]),
        };
        let checked = match self.form {
            _ if value
                .as_str()
                .is_some_and(|word| self.choices().iter().any(|choice| choice == word)) =>
            {
                Some(value.clone())
            }
            Form::WordsOnly | Form::Method => None,
            Form::Index => value.as_str().map(constants_in).transpose()?.map(|_| value.clone()),
            Form::Number => number(&|_| true),
            Form::Flag => value.as_bool().map(Value::Boolean),
            Form::Count(least, most) => {
                whole(&value).filter(|n| (least..=most).contains(n)).map(Value::Integer)
            }
            Form::Positive => number(&|n| n > 0.0),
            Form::Share => number(&|n| n > 0.0 && n < 1.0),
            Form::Between(least, most) => number(&|n| (least..=most).contains(&n)),
            Form::Text => name(&value),
            Form::Path => {
                value.as_str().map(|path| absolute(path, folder)).transpose()?.map(Value::String)
            }
            Form::Names => list(name).map(Value::Array),
            Form::Methods => list(name).filter(|names| !names.is_empty()).map(Value::Array),
            Form::Numbers => {
                list(|item| self::number(item).filter(|n| n.abs() < 1e100).map(Value::Float))
                    .map(Value::Array)
            }
            Form::Counts if value.is_array() => list(count).map(Value::Array),
            Form::Counts => count(&value),
            Form::Digs => tables::<Dig>(&value),
            Form::Bounds => tables::<MovedBounds>(&value),
        };
        checked.ok_or_else(|| {
            let nearest =
                value.as_str().map(|word| suggestion(word, self.choices())).unwrap_or_default();
            let given = if value.is_str() {
                format!("the text {}", quoted(&display(&value)))
            } else {
                quoted(&value.to_string())
            };
            Error::input(format!("must be {}, not {given}{nearest}", self.describe()))
        })
    }

    /// Reads what a person typed. Text needs no quotes, and a list no brackets.
    pub fn read(self, text: &str) -> Value {
        let text = text.trim();
        let literal =
            |text: &str| text.parse().ok().or_else(|| text.parse::<f64>().ok().map(Value::Float));
        let string = |text: &str| literal(text).filter(Value::is_str).unwrap_or(text.into());
        let anything = |text: &str| literal(text).unwrap_or(text.into());
        let list = |item: &dyn Fn(&str) -> Value| {
            let items =
                text.trim_start_matches('[').trim_end_matches(']').split(',').map(str::trim);
            let items = items.filter(|item| !item.is_empty()).map(item).collect();
            literal(text).filter(Value::is_array).unwrap_or(Value::Array(items))
        };
        match self.form {
            Form::Text | Form::Path | Form::Index => string(text),
            Form::Names | Form::Methods => list(&string),
            Form::Numbers | Form::Digs | Form::Bounds => list(&anything),
            Form::Counts if text.contains(',') => list(&anything),
            _ => anything(text),
        }
    }

    /// The next value up or down, if values have an order. From a word, a number begins at `from`.
    pub fn nudged(self, value: &Value, nudge: Nudge, from: f64) -> Option<Value> {
        let (now, up) = (number(value).unwrap_or(from), nudge == Nudge::Up);
        let rung = next_rung(now, up);
        Some(match self.form {
            Form::Flag if self.words.is_empty() => Value::Boolean(!value.as_bool()?),
            Form::Flag => Value::Boolean(!value.as_bool().unwrap_or(!up)),
            Form::WordsOnly | Form::Index | Form::Method => {
                let choices = self.choices();
                let place =
                    choices.iter().position(|choice| Some(choice.as_str()) == value.as_str())?;
                choices[(place + if up { 1 } else { choices.len() - 1 }) % choices.len()]
                    .as_str()
                    .into()
            }
            // With no upper limit it is a seed or a step, which count one by one.
            Form::Count(least, i64::MAX) => {
                whole(value)?.saturating_add(if up { 1 } else { -1 }).max(least).into()
            }
            Form::Count(least, most) => whole_rung(now, up).clamp(least, most).into(),
            Form::Counts if !value.is_array() => whole_rung(now, up).max(1).into(),
            // Tenths about 0, and round numbers further out.
            Form::Number if now.abs() < 2.0 || (now.abs() == 2.0 && up == (now < 0.0)) => {
                (((now * 10.0).round() + if up { 1.0 } else { -1.0 }) / 10.0 + 0.0).into()
            }
            Form::Number => next_rung(now.abs(), up == (now > 0.0)).copysign(now).into(),
            Form::Positive => rung.clamp(1e-9, 1e9).into(),
            Form::Share => rung.clamp(1e-6, 0.9).into(),
            Form::Between(0.0, most) => (((now * 20.0).round() + if up { 1.0 } else { -1.0 })
                / 20.0)
                .clamp(0.0, most)
                .into(),
            Form::Between(least, most) => rung.clamp(least, most).into(),
            _ => return None,
        })
    }
}

/// The list with its defaults filled in, if it is one of `T` and all its numbers are finite.
fn tables<T: serde::Serialize + serde::de::DeserializeOwned>(value: &Value) -> Option<Value> {
    fn is_finite(value: &Value) -> bool {
        match value {
            Value::Float(number) => number.abs() < 1e200,
            Value::Array(items) => items.iter().all(is_finite),
            Value::Table(table) => table.values().all(is_finite),
            _ => true,
        }
    }
    Value::try_from(value.clone().try_into::<Vec<T>>().ok()?).ok().filter(is_finite)
}

/// The next round number: 1, 1.5, 2, 2.5, 3, 4, 5, 7, 10, … Going up and down again returns.
fn next_rung(now: f64, up: bool) -> f64 {
    let decade = now.clamp(1e-12, 1e12).log10().floor() as i32;
    let rungs = (decade - 1..=decade + 1).flat_map(|power| {
        ["1", "1.5", "2", "2.5", "3", "4", "5", "7"]
            .map(|digits| format!("{digits}e{power}").parse().unwrap_or(now))
    });
    let next = if up {
        rungs.into_iter().find(|&rung| rung > now)
    } else {
        rungs.rev().find(|&rung| rung < now)
    };
    next.unwrap_or(now)
}

fn whole_rung(now: f64, up: bool) -> i64 {
    match (now + f64::from(u8::from(up)) <= 10.0, up) {
        (true, true) => now as i64 + 1,
        (true, false) => now as i64 - 1,
        (false, _) => next_rung(now, up) as i64,
    }
}

pub fn number(value: &Value) -> Option<f64> {
    value.as_float().or(value.as_integer().map(|n| n as f64)).filter(|n| n.is_finite())
}

/// 1e6 is a whole number too.
fn whole(value: &Value) -> Option<i64> {
    value
        .as_integer()
        .or(number(value).filter(|n| n.fract() == 0.0 && n.abs() < 1e15).map(|n| n as i64))
}

fn count(value: &Value) -> Option<Value> {
    whole(value).filter(|&n| n > 0).map(Value::Integer)
}

/// Columns and classes are often named by numbers.
fn name(value: &Value) -> Option<Value> {
    matches!(value, Value::String(_) | Value::Integer(_) | Value::Float(_)).then(|| match value {
        Value::String(_) => value.clone(),
        number => number.to_string().into(),
    })
}

/// So that a saved preset finds its data from any folder.
fn absolute(path: &str, folder: &Path) -> Result<String> {
    if matches!(path, "" | "-") {
        return Ok(path.into());
    }
    let whole = std::path::absolute(folder.join(home::expanded(path)));
    let whole =
        whole.map_err(|error| Error::input(error.to_string()))?.into_os_string().into_string();
    whole.map_err(|_| {
        Error::input("the folder's name is not valid UTF-8, so a preset cannot hold it")
    })
}

/// A value as a person would type it.
pub fn display(value: &Value) -> String {
    match value {
        Value::String(text) => printable(text),
        Value::Float(number) if *number != 0.0 && !(1e-4..1e7).contains(&number.abs()) => {
            format!("{number:e}")
        }
        Value::Float(number) => number.to_string(),
        Value::Array(items) => items.iter().map(display).collect::<Vec<_>>().join(", "),
        other => other.to_string(),
    }
}
