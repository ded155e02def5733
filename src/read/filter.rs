//! `data.where`: chooses rows by the value of a column.

use std::cmp::Ordering;

use super::notation::is_missing;
use super::sheet::{Row, Sheet};
use crate::error::{Error, Result};
use crate::text::quoted;

pub struct Filter(Vec<Condition>);

struct Condition {
    place: usize,
    /// The outcomes of a comparison that let a row pass.
    passes: &'static [Ordering],
    /// Each as text, and as a number if it is one.
    values: Vec<(String, Option<f64>)>,
}

const SIGNS: [(&str, &[Ordering]); 7] = {
    use Ordering::{Equal, Greater, Less};
    [
        ("!=", &[Less, Greater]),
        ("<=", &[Less, Equal]),
        (">=", &[Greater, Equal]),
        ("==", &[Equal]),
        ("=", &[Equal]),
        ("<", &[Less]),
        (">", &[Greater]),
    ]
};

/// A date is its own midnight.
fn plain(text: &str) -> &str {
    text.trim().trim_end_matches(" 00:00:00")
}

impl Filter {
    pub fn new(conditions: &[String], sheet: &Sheet) -> Result<Self> {
        let read = |text: &String| {
            Condition::new(text, sheet)
                .map_err(|error| error.at(format!("data.where {}", quoted(text))))
        };
        conditions.iter().map(read).collect::<Result<_>>().map(Self)
    }

    pub fn passes(&self, row: &dyn Row) -> bool {
        self.0.iter().all(|condition| condition.passes(row))
    }
}

impl Condition {
    fn new(text: &str, sheet: &Sheet) -> Result<Self> {
        // A column's name may hold a sign too.
        let readings = text.char_indices().filter_map(|(at, _)| {
            let (sign, passes) =
                SIGNS.into_iter().find(|(sign, _)| text[at..].starts_with(sign))?;
            let value = |value: &str| (plain(value).to_owned(), value.trim().parse().ok());
            let values = text[at + sign.len()..].split('|').map(value).collect();
            Some(sheet.position(text[..at].trim()).map(|place| Self { place, passes, values }))
        });
        readings.reduce(Result::or).unwrap_or_else(|| {
            Err(Error::input("write it as COLUMN=VALUE, with one of =, !=, <, <=, > and >=, and | between values"))
        })
    }

    fn passes(&self, row: &dyn Row) -> bool {
        let (cell, number) = (row.text(self.place), row.number(self.place).ok());
        let is_negation = self.passes == SIGNS[0].1;
        let is_order = !is_negation && self.passes != [Ordering::Equal];
        let holds = |(text, value): &(String, Option<f64>)| {
            let order =
                match number.zip(*value).and_then(|(number, value)| number.partial_cmp(&value)) {
                    None if is_order && (value.is_some() || is_missing(&cell)) => return false,
                    order => order.unwrap_or_else(|| plain(&cell).cmp(text)),
                };
            self.passes.contains(&order)
        };
        if is_negation { self.values.iter().all(holds) } else { self.values.iter().any(holds) }
    }
}
