//! A preset's `[sweep]`: the keys that vary, each with its values, and how many trials a cell has.

use std::collections::HashSet;
use std::path::Path;

use toml::{Table, Value};

use super::domain::{Domain, ValueType};
use super::param::Param;
use super::param_table::check_value;
use super::settings::{DottedTable, Settings};
use super::values::{display, number};
use crate::error::{Error, Result};
use crate::formula::Formula;
use crate::text::{quoted, thousands};

/// Every cell is checked before the first trial and keeps its means in memory, so they are limited.
const MOST_CELLS: usize = 20_000;
const DEFAULT_TRIALS: usize = 10;
const TRIALS_DOMAIN: Domain = Domain { words: &[], value_type: ValueType::Count(1, 1_000_000) };
/// The key that formulas call d.
const DIMS_KEY: &str = "data.dims";

/// A cell is one combination of values, with one value from each axis.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Grid {
    pub trials: Option<usize>,
    pub axes: Vec<Axis>,
}

/// A key that varies. An axis with no values stands for "not swept", so that `[quick]` can turn one off.
#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    pub key: String,
    /// Each is a value that the key takes, or a formula in d.
    pub values: Vec<Value>,
}

impl Axis {
    pub fn has_formulas(&self) -> bool {
        self.values.iter().any(|value| formula_text(&self.key, value).is_some())
    }
}

impl Grid {
    pub fn is_given(&self) -> bool {
        *self != Self::default()
    }

    /// How many trials each cell has.
    pub fn trials(&self) -> usize {
        self.trials.unwrap_or(DEFAULT_TRIALS)
    }

    /// Parses what a person typed after `sweep.KEY=`. A list needs no brackets.
    pub fn parse_values(key: &str, text: &str) -> Result<Value> {
        if let Ok(value @ (Value::Array(_) | Value::Table(_))) = text.trim().parse() {
            return Ok(value);
        }
        if key == "trials" {
            return Ok(TRIALS_DOMAIN.parse(text));
        }
        let param = Param::of(key)?;
        // A comma between parentheses belongs to a formula.
        let mut depth = 0;
        let is_separator = |letter: char| {
            match letter {
                '(' => depth += 1,
                ')' => depth -= 1,
                _ => {}
            }
            letter == ',' && depth <= 0
        };
        let items = text.trim().trim_start_matches('[').trim_end_matches(']').split(is_separator);
        let values = items.filter(|item| !item.trim().is_empty()).map(|item| param.read(item));
        Ok(Value::Array(values.collect()))
    }

    /// Sets the number of trials, or a key's values. An empty list stops the key from being swept.
    /// Paths are relative to `folder`.
    pub fn set(&mut self, key: &str, value: Value, folder: &Path) -> Result<()> {
        let at_key = |error: Error| error.at(key);
        if key == "trials" {
            let trials = TRIALS_DOMAIN.check(value, folder).map_err(at_key)?;
            self.trials = trials.as_integer().map(|trials| trials as usize);
            return Ok(());
        }
        let param = Param::of(key)?;
        if key.starts_with("figure.") {
            return Err(Error::input(format!("{key} changes no trial, so it cannot be swept")));
        }
        let mut values = match value {
            Value::Table(range) => geometric_range(&range, param.accepts).map_err(at_key)?,
            Value::Array(values) => values,
            single => vec![single],
        };
        for value in &mut values {
            if let Some(text) = formula_text(key, value) {
                parse_formula(text).map_err(at_key)?;
            } else {
                *value = check_value(key, value.clone(), folder)?;
            }
        }
        if let Some(repeat) = first_repeat(&values) {
            return Err(at_key(Error::input(format!("{} stands twice", quoted(&display(repeat))))));
        }
        self.insert(Axis { key: key.into(), values });
        Ok(())
    }

    /// Gives each swept constant that has no value in `settings` its first one, so that the formula
    /// which uses it can be checked outside any cell.
    pub fn define_swept_constants(&self, settings: &mut Settings) -> Result<()> {
        let defined = settings.to_dotted();
        let mut missing = DottedTable::new();
        for Axis { key, values } in self.swept() {
            if Param::is_constant(key) && !defined.contains_key(key) {
                missing.insert(key.clone(), number(&values[0]).unwrap_or(1.0).into());
            }
        }
        *settings = settings.with(missing)?;
        Ok(())
    }

    /// Adds an axis, or replaces the one with the same key.
    pub fn insert(&mut self, axis: Axis) {
        match self.axes.iter_mut().find(|old| old.key == axis.key) {
            Some(old) => *old = axis,
            None => self.axes.push(axis),
        }
    }

    /// The axes that have values.
    pub fn swept(&self) -> impl DoubleEndedIterator<Item = &Axis> + Clone {
        self.axes.iter().filter(|axis| !axis.values.is_empty())
    }

    pub fn cell_count(&self) -> Result<usize> {
        let cells = self.swept().map(|axis| axis.values.len()).fold(1, usize::saturating_mul);
        if cells > MOST_CELLS {
            let most = thousands(MOST_CELLS);
            return Err(Error::input(format!("a sweep has at most {most} cells")));
        }
        Ok(cells)
    }

    /// The index of a cell's value on each swept axis. The last axis varies fastest.
    pub fn coordinates(&self, cell: usize) -> Vec<usize> {
        let mut coordinates = Vec::new();
        let mut rest = cell;
        for axis in self.swept().rev() {
            coordinates.push(rest % axis.values.len());
            rest /= axis.values.len();
        }
        coordinates.reverse();
        coordinates
    }

    /// A cell's keys and values, with the formulas evaluated.
    pub fn cell_values(&self, cell: usize, base: &Settings) -> Result<DottedTable> {
        let mut values = DottedTable::new();
        for (axis, index) in self.swept().zip(self.coordinates(cell)) {
            values.insert(axis.key.clone(), axis.values[index].clone());
        }
        let dims = values.get(DIMS_KEY).and_then(number).unwrap_or(base.data.synthetic.dims as f64);
        for (key, value) in &mut values {
            let Some(text) = formula_text(key, value) else { continue };
            let context = format!("sweep: {} at d = {dims}", quoted(text));
            if !base.data.path.is_empty() {
                return Err(Error::input("d is data.dims, which a file does not set").at(context));
            }
            let (number, _slope) = parse_formula(text)?.at(dims);
            let rounded = round_for(Param::of(key)?.accepts, number);
            *value = check_value(key, rounded, Path::new("")).map_err(|error| error.at(context))?;
        }
        Ok(values)
    }

    pub fn to_table(&self) -> Table {
        let mut table = Table::new();
        if let Some(trials) = self.trials {
            table.insert("trials".into(), (trials as i64).into());
        }
        for axis in &self.axes {
            table.insert(axis.key.clone(), axis.values.clone().into());
        }
        table
    }
}

/// The first value that equals an earlier one. TOML values have no hash, so their text is hashed.
fn first_repeat(values: &[Value]) -> Option<&Value> {
    let mut seen = HashSet::new();
    values.iter().find(|value| {
        // −0 equals 0, but is written differently.
        let text = if value.as_float() == Some(0.0) { "0.0".into() } else { value.to_string() };
        !seen.insert(text)
    })
}

/// The value's text, if it is a formula: it has the word d in it, and the key takes numbers.
fn formula_text<'a>(key: &str, value: &'a Value) -> Option<&'a str> {
    let text = value.as_str()?;
    let has_d = text.split(|letter: char| !letter.is_alphabetic()).any(|word| word == "d");
    let takes_numbers = Param::of(key).is_ok_and(|param| param.accepts.is_numeric());
    (has_d && takes_numbers && key != DIMS_KEY).then_some(text)
}

fn parse_formula(text: &str) -> Result<Formula> {
    let mut no_constant = |_: &str| Err("the only name here is d, the number of columns".into());
    Ok(Formula::parse(text, "d", &mut no_constant)?)
}

/// Rounds a count to a whole number, and any other number to twelve digits, so that 0.1 × 3 is 0.3.
fn round_for(domain: Domain, number: f64) -> Value {
    match domain.value_type {
        ValueType::Count(..) | ValueType::Counts => number.round().into(),
        _ => format!("{number:.11e}").parse().unwrap_or(number).into(),
    }
}

/// Expands `{ from, to, factor }` or `{ from, to, count }`. With neither, the factor is 2.
fn geometric_range(range: &Table, domain: Domain) -> Result<Vec<Value>> {
    /// This keeps the last value when rounding puts the logarithm just below a whole number.
    const TOLERANCE: f64 = 1e-6;
    let malformed = || {
        Error::input(
            "a range is { from = 16, to = 512, factor = 2 }, or has a count in place of the \
             factor; it rises, from above 0",
        )
    };
    let field = |name| range.get(name).and_then(number).filter(|&number| number > 0.0);
    let from = field("from").ok_or_else(malformed)?;
    let to = field("to").filter(|&to| to > from).ok_or_else(malformed)?;
    let count_at = |factor: f64| 1.0 + ((to / from).log(factor) + TOLERANCE).floor();
    let (factor, count) = match (range.len(), field("factor"), field("count")) {
        (2, ..) => (2.0, count_at(2.0)),
        (3, Some(factor), _) if factor > 1.0 => (factor, count_at(factor)),
        (3, _, Some(count)) if count >= 2.0 && count.fract() == 0.0 => {
            ((to / from).powf((count - 1.0).recip()), count)
        }
        _ => return Err(malformed()),
    };
    if count > MOST_CELLS as f64 {
        return Err(Error::input(format!("a range has at most {} values", thousands(MOST_CELLS))));
    }
    let mut values: Vec<_> =
        (0..count as i32).map(|power| round_for(domain, from * factor.powi(power))).collect();
    values.dedup();
    Ok(values)
}
