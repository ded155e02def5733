//! `data.where`: chooses rows by the value of a column.

use std::cmp::Ordering;

use super::notation::is_missing;
use super::row::Row;
use crate::error::{Error, Result};
use crate::text::quoted;

/// Conditions that must all hold for a row to be searched.
pub struct Filter(Vec<Condition>);

/// A condition such as `age>=18` or `site=A|B`.
struct Condition {
    column: usize,
    operator: Operator,
    values: Vec<Value>,
}

/// One of the values that a cell is compared with.
struct Value {
    text: String,
    number: Option<f64>,
}

#[derive(Clone, Copy, PartialEq)]
enum Operator {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

/// The longer signs come first, so that `<=` is not read as `<`.
const SIGNS: [(&str, Operator); 7] = [
    ("!=", Operator::NotEqual),
    ("<=", Operator::LessOrEqual),
    (">=", Operator::GreaterOrEqual),
    ("==", Operator::Equal),
    ("=", Operator::Equal),
    ("<", Operator::Less),
    (">", Operator::Greater),
];

/// Finds a column's position in the file by its name.
type FindColumn<'a> = &'a dyn Fn(&str) -> Result<usize>;

impl Filter {
    pub fn new(conditions: &[String], find_column: FindColumn<'_>) -> Result<Self> {
        let mut parsed = Vec::new();
        for text in conditions {
            let condition = Condition::parse(text, find_column)
                .map_err(|error| error.at(format!("data.where {}", quoted(text))))?;
            parsed.push(condition);
        }
        Ok(Self(parsed))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn passes(&self, row: &dyn Row) -> bool {
        self.0.iter().all(|condition| condition.passes(row))
    }
}

impl Condition {
    /// A column's name may hold a sign too, so the operator is the first sign that follows a name.
    fn parse(text: &str, find_column: FindColumn<'_>) -> Result<Self> {
        let mut error = Error::input(
            "write it as COLUMN=VALUE, with one of =, !=, <, <=, > and >=, and | between values",
        );
        for (offset, _) in text.char_indices() {
            let (name, rest) = text.split_at(offset);
            let Some(&(sign, operator)) = SIGNS.iter().find(|(sign, _)| rest.starts_with(sign))
            else {
                continue;
            };
            match find_column(name.trim()) {
                Ok(column) => {
                    let values = rest[sign.len()..].split('|').map(Value::parse).collect();
                    return Ok(Self { column, operator, values });
                }
                Err(no_such_column) => error = no_such_column,
            }
        }
        Err(error)
    }

    fn passes(&self, row: &dyn Row) -> bool {
        let cell = row.text(self.column);
        let limit = || row.limit(self.column).filter(|_| self.operator.needs_order());
        let number = row.number(self.column).ok().or_else(limit);
        let holds = |value: &Value| self.holds(&cell, number, value);
        if self.operator == Operator::NotEqual {
            self.values.iter().all(holds)
        } else {
            self.values.iter().any(holds)
        }
    }

    /// Compares a cell with a value: as numbers if both are, and otherwise as text.
    fn holds(&self, cell: &str, number: Option<f64>, value: &Value) -> bool {
        if let (Some(left), Some(right)) = (number, value.number)
            && let Some(ordering) = left.partial_cmp(&right)
        {
            return self.operator.accepts(ordering);
        }
        // A word is neither less nor greater than a number, nor a missing cell than anything.
        if self.operator.needs_order() && (value.number.is_some() || is_missing(cell)) {
            return false;
        }
        self.operator.accepts(comparable_text(cell).cmp(&value.text))
    }
}

impl Value {
    fn parse(text: &str) -> Self {
        Self { text: comparable_text(text).to_owned(), number: text.trim().parse().ok() }
    }
}

impl Operator {
    fn needs_order(self) -> bool {
        !matches!(self, Self::Equal | Self::NotEqual)
    }

    fn accepts(self, ordering: Ordering) -> bool {
        match self {
            Self::Equal => ordering.is_eq(),
            Self::NotEqual => ordering.is_ne(),
            Self::Less => ordering.is_lt(),
            Self::LessOrEqual => ordering.is_le(),
            Self::Greater => ordering.is_gt(),
            Self::GreaterOrEqual => ordering.is_ge(),
        }
    }
}

/// Drops padding, and a time of midnight, so that a timestamp at midnight equals its date. A time
/// in UTC may be typed without its offset.
fn comparable_text(text: &str) -> &str {
    text.trim().trim_end_matches("+00:00").trim_end_matches(" 00:00:00")
}
