//! Steps a key's value up or down, as the dashboard's `+` and `-` do.

use toml::Value;

use super::domain::{Domain, ValueType};
use super::values::{number, whole_number};

/// The direction of one step through a list or a range.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Nudge {
    Up,
    Down,
}

impl Nudge {
    fn sign(self) -> i64 {
        match self {
            Self::Up => 1,
            Self::Down => -1,
        }
    }
}

impl Domain {
    /// The next value up or down, or `None` if the values have no order. If `value` is a word such
    /// as `auto`, the step is taken from the number `word_value`, and there is none without it.
    pub fn nudged(self, value: &Value, nudge: Nudge, word_value: Option<f64>) -> Option<Value> {
        let current = number(value).or(word_value);
        Some(match self.value_type {
            ValueType::Flag => match value.as_bool() {
                Some(flag) => Value::Boolean(!flag),
                None if self.words.is_empty() => return None,
                None => Value::Boolean(nudge == Nudge::Up),
            },
            ValueType::WordsOnly | ValueType::Index | ValueType::Method => {
                self.next_choice(value.as_str()?, nudge)?.into()
            }
            // With no upper limit it is a seed or a step, which count one by one.
            ValueType::Count(least, i64::MAX) => {
                whole_number(value)?.saturating_add(nudge.sign()).max(least).into()
            }
            ValueType::Count(least, most) => next_count(current?, nudge).clamp(least, most).into(),
            ValueType::Counts if !value.is_array() => next_count(current?, nudge).max(1).into(),
            ValueType::Number => next_signed_number(current?, nudge).into(),
            ValueType::Positive => next_round_number(current?, nudge).clamp(1e-9, 1e9).into(),
            ValueType::Share => next_round_number(current?, nudge).clamp(1e-6, 0.9).into(),
            // Round numbers never reach 0, so a range that begins there goes in twentieths.
            ValueType::Between(0.0, most) => {
                next_fraction(current?, 20.0, nudge).clamp(0.0, most).into()
            }
            ValueType::Between(least, most) => {
                next_round_number(current?, nudge).clamp(least, most).into()
            }
            _ => return None,
        })
    }

    /// The word beside `current`. The list wraps around at both ends.
    fn next_choice(self, current: &str, nudge: Nudge) -> Option<String> {
        let mut choices = self.choices();
        let position = choices.iter().position(|choice| choice == current)?;
        let next = (position as i64 + nudge.sign()).rem_euclid(choices.len() as i64);
        Some(choices.swap_remove(next as usize))
    }
}

/// The next of 1, 1.5, 2, 2.5, 3, 4, 5, 7, 10, …. A step up and a step down cancel.
fn next_round_number(current: f64, nudge: Nudge) -> f64 {
    let decade = current.clamp(1e-12, 1e12).log10().floor() as i32;
    let mut candidates = Vec::new();
    for power in decade - 1..=decade + 1 {
        for digits in ["1", "1.5", "2", "2.5", "3", "4", "5", "7"] {
            // Parsing gives the same float as typing the number would. Multiplying may not.
            candidates.push(format!("{digits}e{power}").parse().unwrap_or(current));
        }
    }
    let next = match nudge {
        Nudge::Up => candidates.into_iter().find(|&candidate| candidate > current),
        Nudge::Down => candidates.into_iter().rfind(|&candidate| candidate < current),
    };
    next.unwrap_or(current)
}

/// Counts go one by one up to 10, and by round numbers above that.
fn next_count(current: f64, nudge: Nudge) -> i64 {
    let upper_end = if nudge == Nudge::Up { current + 1.0 } else { current };
    if upper_end <= 10.0 {
        current as i64 + nudge.sign()
    } else {
        next_round_number(current, nudge) as i64
    }
}

/// A number of either sign goes in tenths between −2 and 2, and by round numbers further out.
fn next_signed_number(current: f64, nudge: Nudge) -> f64 {
    let is_away_from_zero = (nudge == Nudge::Up) == (current > 0.0);
    let size = current.abs();
    if size < 2.0 || (size == 2.0 && !is_away_from_zero) {
        // Adding zero turns −0 into 0.
        return next_fraction(current, 10.0, nudge) + 0.0;
    }
    let size_nudge = if is_away_from_zero { Nudge::Up } else { Nudge::Down };
    next_round_number(size, size_nudge).copysign(current)
}

/// The next multiple of 1/`denominator`.
fn next_fraction(current: f64, denominator: f64, nudge: Nudge) -> f64 {
    ((current * denominator).round() + nudge.sign() as f64) / denominator
}
