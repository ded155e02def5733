//! Each row's class. Labels colour and score; no search sees them.

use crate::error::{Error, Result};
use crate::pipeline::Levels;
use crate::table::TableRow;
use crate::text::{quoted, some_of, suggestion};

#[derive(Clone, Debug)]
pub struct Labels {
    /// As they are written in the file.
    values: Vec<String>,
    /// As they are shown.
    pub names: Vec<String>,
    pub of_row: Vec<u32>,
}

impl Labels {
    pub fn new(names: Vec<String>, of_row: Vec<u32>) -> Self {
        Self { values: names.clone(), names, of_row }
    }

    /// Classes come in numeric order, then in the order of their text. `names` names the labels
    /// 0, 1, 2, …
    pub fn from_cells<'a>(cells: impl Iterator<Item = &'a str> + Clone, names: &[String]) -> Self {
        let Levels { names: values, codes: of_row, .. } = Levels::of(cells);
        let values: Vec<&str> = values.iter().collect();
        let name = |value: &&str| match number(value).filter(|n| *n >= 0.0 && n.fract() == 0.0) {
            Some(place) if (place as usize) < names.len() => names[place as usize].clone(),
            _ if value.is_empty() => "(no label)".into(),
            _ => (*value).to_owned(),
        };
        Self {
            names: values.iter().map(name).collect(),
            of_row,
            values: values.into_iter().map(str::to_owned).collect(),
        }
    }

    /// The class that is written, or named, as `wanted`.
    pub fn class(&self, wanted: &str) -> Result<u32> {
        let is_it = |(value, name): (&String, &String)| {
            value == wanted
                || name == wanted
                || number(wanted).is_some_and(|n| number(value) == Some(n))
        };
        let found = self.values.iter().zip(&self.names).position(is_it);
        found.map(|class| class as u32).ok_or_else(|| {
            let (nearest, known) = (suggestion(wanted, &self.names), some_of(&self.names));
            Error::input(format!(
                "data.classes: no row has the label {} (the labels are {known}){nearest}",
                quoted(wanted)
            ))
        })
    }

    pub fn select(&self, rows: &[TableRow]) -> Self {
        let of_row = rows.iter().map(|row| self.of_row[row.0]).collect();
        Self { values: self.values.clone(), names: self.names.clone(), of_row }
    }
}

fn number(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite())
}
