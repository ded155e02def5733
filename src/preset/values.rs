//! Conversions between TOML values, numbers and text.

use toml::Value;

use crate::text::printable;

/// The value as a finite number, whether it was written as a float or an integer.
pub fn number(value: &Value) -> Option<f64> {
    value.as_float().or(value.as_integer().map(|n| n as f64)).filter(|n| n.is_finite())
}

/// The value as an integer. A float such as 1e6 counts too, while it is small enough to be exact.
pub fn whole_number(value: &Value) -> Option<i64> {
    let exact_float = number(value).filter(|n| n.fract() == 0.0 && n.abs() < 1e15);
    value.as_integer().or(exact_float.map(|n| n as i64))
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
