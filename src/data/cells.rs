//! Columns of text, each kept in one allocation.

use std::collections::{HashMap, HashSet};
use std::sync::OnceLock;

use super::roles::Why;

#[derive(Clone, Debug, Default)]
pub struct Cells {
    text: String,
    ends: Vec<usize>,
}

impl Cells {
    pub fn push(&mut self, cell: &str) {
        self.text.push_str(cell);
        self.ends.push(self.text.len());
    }

    pub fn clear(&mut self) {
        self.text.clear();
        self.ends.clear();
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn get(&self, row: usize) -> &str {
        &self.text[row.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[row]]
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> + Clone {
        (0..self.len()).map(|row| self.get(row))
    }
}

impl<S: AsRef<str>> FromIterator<S> for Cells {
    fn from_iter<I: IntoIterator<Item = S>>(items: I) -> Self {
        let mut cells = Self::default();
        items.into_iter().for_each(|cell| cells.push(cell.as_ref()));
        cells
    }
}

/// A column that is not searched.
pub struct Carried {
    pub name: String,
    pub why: Why,
    pub cells: Cells,
    levels: OnceLock<Levels>,
}

/// A column's different values in order, as numbers if they are, and each cell's place among them.
pub struct Levels {
    pub names: Cells,
    pub of_row: Vec<u32>,
}

impl Carried {
    pub fn new(name: &str, why: Why, cells: Cells) -> Self {
        Self { name: name.into(), why, cells, levels: OnceLock::new() }
    }

    /// Whether its cells could be mistaken for row numbers.
    pub fn numbers_the_rows(&self) -> bool {
        matches!(self.why, Why::RowNames | Why::Counter)
            && self.cells.iter().all(|cell| cell.trim().parse::<u64>().is_ok())
    }

    pub fn levels(&self) -> &Levels {
        self.levels.get_or_init(|| Levels::of(self.cells.iter()))
    }
}

impl Levels {
    pub fn of<'a>(cells: impl Iterator<Item = &'a str> + Clone) -> Self {
        let cells = cells.map(str::trim);
        let number =
            |text: &str| text.parse().ok().filter(|x: &f64| x.is_finite()).unwrap_or(f64::MAX);
        let distinct: HashSet<&str> = cells.clone().collect();
        let mut order: Vec<_> = distinct.into_iter().map(|text| (number(text), text)).collect();
        order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(b.1)));
        let places: HashMap<&str, u32> = order.iter().map(|(_, text)| *text).zip(0..).collect();
        Self {
            names: order.iter().map(|(_, text)| text).collect(),
            of_row: cells.map(|cell| places[cell]).collect(),
        }
    }
}
