//! A preset's `[sweep]`: the keys that vary, each with its values, and how many trials a cell has.

use std::path::Path;

use toml::{Table, Value};

use super::accepts::{Accepts, Form, display, number};
use super::params::Param;
use super::settings::{Settings, checked};
use crate::error::{Error, Result};
use crate::formula::Formula;
use crate::text::{quoted, thousands};

pub const MOST_CELLS: usize = 20_000;
const DIMS: &str = "data.dims";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Grid {
    pub trials: Option<usize>,
    pub axes: Vec<Axis>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    pub key: String,
    /// Each is one that the key takes, or a formula in d.
    pub values: Vec<Value>,
}

impl Axis {
    pub fn has_formulas(&self) -> bool {
        self.values.iter().any(|value| is_formula(&self.key, value))
    }
}

impl Grid {
    pub fn is_given(&self) -> bool {
        *self != Self::default()
    }

    pub fn trials(&self) -> usize {
        self.trials.unwrap_or(10)
    }

    /// What a person typed for `key`. A list needs no brackets.
    pub fn read(key: &str, text: &str) -> Result<Value> {
        if let Ok(value @ (Value::Array(_) | Value::Table(_))) = text.trim().parse() {
            return Ok(value);
        } else if key == "trials" {
            return Ok(TRIALS.read(text));
        }
        let (param, mut depth) = (Param::of(key)?, 0);
        // A formula has commas of its own, between brackets.
        let items = text.trim().trim_start_matches('[').trim_end_matches(']').split(|letter| {
            depth += i32::from(letter == '(') - i32::from(letter == ')');
            letter == ',' && depth <= 0
        });
        Ok(Value::Array(
            items.filter(|item| !item.trim().is_empty()).map(|item| param.read(item)).collect(),
        ))
    }

    /// Sets the trials, or a key's values; an empty list takes the key out. Paths are relative to `folder`.
    pub fn set(&mut self, key: &str, value: Value, folder: &Path) -> Result<()> {
        if key == "trials" {
            let trials = TRIALS.check(value, folder).map_err(|error| error.at(key))?;
            self.trials = trials.as_integer().map(|trials| trials as usize);
            return Ok(());
        }
        let param = Param::of(key)?;
        if key.starts_with("figure.") {
            return Err(Error::input(format!("{key} changes no trial, so it cannot be swept")));
        }
        let mut items = match value {
            Value::Table(range) => {
                geometric(&range, param.accepts).map_err(|error| error.at(key))?
            }
            Value::Array(items) => items,
            single => vec![single],
        };
        for item in &mut items {
            match item.as_str() {
                Some(text) if is_formula(key, item) => {
                    drop(in_dims(text).map_err(|error| error.at(key))?)
                }
                _ => *item = checked(key, item.clone(), folder)?,
            }
        }
        if let Some((_, twice)) =
            items.iter().enumerate().find(|(i, item)| items[..*i].contains(item))
        {
            return Err(Error::input(format!("{} stands twice", quoted(&display(twice)))).at(key));
        }
        self.put(Axis { key: key.into(), values: items });
        Ok(())
    }

    /// Gives each swept constant a value outside the sweep too, so that its formula can be checked.
    pub fn lend_constants(&self, settings: &mut Settings) -> Result<()> {
        let (own, mut first) = (settings.flat(), Table::new());
        for Axis { key, values } in self.swept().filter(|axis| Param::is_constant(&axis.key)) {
            first.extend(
                (!own.contains_key(key))
                    .then(|| (key.clone(), number(&values[0]).unwrap_or(1.0).into())),
            );
        }
        *settings = settings.with(first)?;
        Ok(())
    }

    pub fn put(&mut self, axis: Axis) {
        match self.axes.iter_mut().find(|old| old.key == axis.key) {
            Some(old) => *old = axis,
            None => self.axes.push(axis),
        }
    }

    /// The keys that have values.
    pub fn swept(&self) -> impl DoubleEndedIterator<Item = &Axis> + Clone {
        self.axes.iter().filter(|axis| !axis.values.is_empty())
    }

    pub fn cells(&self) -> Result<usize> {
        let cells =
            self.swept().fold(1usize, |cells, axis| cells.saturating_mul(axis.values.len()));
        match cells {
            ..=MOST_CELLS => Ok(cells),
            _ => Err(Error::input(format!("a sweep has at most {} cells", thousands(MOST_CELLS)))),
        }
    }

    /// The place of a cell's value on each axis. The last one runs fastest.
    pub fn places(&self, mut cell: usize) -> Vec<usize> {
        let lens = self.swept().rev().map(|axis| axis.values.len());
        let mut places: Vec<_> = lens
            .map(|len| {
                let rest = cell / len;
                std::mem::replace(&mut cell, rest) % len
            })
            .collect();
        places.reverse();
        places
    }

    /// A cell's keys and values, with the formulas worked out.
    pub fn values(&self, cell: usize, base: &Settings) -> Result<Table> {
        let own = self.swept().zip(self.places(cell));
        let mut values: Table =
            own.map(|(axis, i)| (axis.key.clone(), axis.values[i].clone())).collect();
        let dims = values.get(DIMS).and_then(number).unwrap_or(base.data.synthetic.dims as f64);
        for (key, value) in &mut values {
            let Some(text) = value.as_str().filter(|_| is_formula(key, value)) else { continue };
            let place = format!("sweep: {} at d = {dims}", quoted(text));
            if !base.data.path.is_empty() {
                return Err(Error::input("d is data.dims, which a file does not set").at(place));
            }
            let number = as_stored(in_dims(text)?.at(dims).0, Param::of(key)?.accepts);
            *value = checked(key, number, Path::new("")).map_err(|error| error.at(place))?;
        }
        Ok(values)
    }

    pub fn to_table(&self) -> Table {
        let trials = self.trials.map(|trials| ("trials".into(), (trials as i64).into()));
        let axes = self.axes.iter().map(|axis| (axis.key.clone(), axis.values.clone().into()));
        trials.into_iter().chain(axes).collect()
    }
}

const TRIALS: Accepts = Accepts { words: &[], form: Form::Count(1, 1_000_000) };

/// Text with a d in it, where the key takes numbers and has no such word.
fn is_formula(key: &str, value: &Value) -> bool {
    let (Some(text), Ok(param)) = (value.as_str(), Param::of(key)) else { return false };
    let has_d = text.split(|letter: char| !letter.is_alphabetic()).any(|word| word == "d");
    has_d && key != DIMS && param.accepts.is_numeric()
}

fn in_dims(text: &str) -> Result<Formula> {
    Formula::parse(text, "d", &mut |_| Err("the only name here is d, the number of columns".into()))
}

/// Whole where the key counts, and otherwise cut to twelve digits, so that 0.1 × 3 is 0.3.
fn as_stored(number: f64, accepts: Accepts) -> Value {
    match accepts.form {
        Form::Count(..) | Form::Counts => number.round().into(),
        _ => format!("{number:.11e}").parse().unwrap_or(number).into(),
    }
}

/// `{ from, to, factor }` or `{ from, to, count }`; with neither, the factor is 2.
fn geometric(range: &Table, accepts: Accepts) -> Result<Vec<Value>> {
    let field = |name| range.get(name).and_then(number).filter(|&number| number > 0.0);
    let (from, to, factor, count) = (field("from"), field("to"), field("factor"), field("count"));
    let is_known = [from, to, factor.or(count)].iter().flatten().count() == range.len();
    let (factor, count, from) = match (
        from.zip(to).filter(|(from, to)| from < to && is_known),
        count,
    ) {
        (Some((from, to)), Some(count)) if count >= 2.0 && count.fract() == 0.0 => {
            ((to / from).powf((count - 1.0).recip()), count, from)
        }
        (Some((from, to)), None) if factor.is_none_or(|factor| factor > 1.0) => {
            let factor = factor.unwrap_or(2.0);
            (factor, 1.0 + ((to / from).log(factor) + 1e-6).floor(), from)
        }
        _ => {
            return Err(Error::input(
                "a range is { from = 16, to = 512, factor = 2 }, or has a count in place of the \
                 factor; it rises, from above 0",
            ));
        }
    };
    if count > MOST_CELLS as f64 {
        return Err(Error::input(format!("a range has at most {} values", thousands(MOST_CELLS))));
    }
    let mut values: Vec<_> =
        (0..count as i32).map(|n| as_stored(from * factor.powi(n), accepts)).collect();
    values.dedup();
    Ok(values)
}
