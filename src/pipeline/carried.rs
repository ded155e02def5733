//! The columns that are not searched. They are carried along as text, to name and explain rows.

use std::collections::{HashMap, HashSet};
use std::sync::OnceLock;

use super::dates::moments;
use super::role::ColumnRole;
use crate::read::{Block, TextColumn, is_number};
use crate::table::FileRow;

/// The carried cells of every row that is held, whether or not that row is searched.
#[derive(Default)]
pub struct CarriedColumns {
    pub columns: Vec<CarriedColumn>,
    /// Which rows the cells are of, if only a sample of the file is held.
    sampled_rows: Option<Vec<FileRow>>,
}

pub struct CarriedColumn {
    pub name: String,
    pub role: ColumnRole,
    pub cells: TextColumn,
    levels: OnceLock<Levels>,
    has_words: OnceLock<bool>,
}

/// A column as a categorical variable.
pub struct Levels {
    /// The distinct values: numbers first, by size, and then text. A carried column has its dates by time.
    pub names: TextColumn,
    /// For each cell, the index of its value in `names`.
    pub codes: Vec<u32>,
    /// Whether all are dates or all are numbers, so that their order means something.
    pub is_ordered: bool,
}

impl CarriedColumns {
    /// Columns with no cells yet.
    pub fn new(columns: impl Iterator<Item = (String, ColumnRole)>, is_sample: bool) -> Self {
        let column = |(name, role)| CarriedColumn {
            name,
            role,
            cells: TextColumn::default(),
            levels: OnceLock::new(),
            has_words: OnceLock::new(),
        };
        Self { columns: columns.map(column).collect(), sampled_rows: is_sample.then(Vec::new) }
    }

    /// Adds the text of a block that was read with these columns.
    pub fn append(&mut self, block: &Block) {
        for (column, text) in self.columns.iter_mut().zip(&block.text) {
            column.cells.extend(text.iter());
        }
        if let Some(rows) = &mut self.sampled_rows {
            rows.extend(&block.file_rows);
        }
    }

    pub fn named(&self, name: &str) -> Option<&CarriedColumn> {
        self.columns.iter().find(|column| column.name == name)
    }

    pub fn with_role(&self, role: ColumnRole) -> Option<&CarriedColumn> {
        self.columns.iter().find(|column| column.role == role)
    }

    /// Where a row's cell is in each column, if the row is held.
    fn index_of(&self, row: FileRow) -> Option<usize> {
        match &self.sampled_rows {
            Some(rows) => rows.binary_search(&row).ok(),
            None => Some(row.0),
        }
    }

    /// A row's cell in one of these columns. It is empty if the row is not held.
    pub fn cell<'a>(&self, column: &'a CarriedColumn, row: FileRow) -> &'a str {
        self.index_of(row).map_or("", |index| column.cells.get(index))
    }

    /// The level of each of these rows in one of these columns. The rows must be held.
    pub fn codes(&self, column: &CarriedColumn, rows: &[FileRow]) -> Vec<u32> {
        let codes = &column.levels().codes;
        rows.iter().filter_map(|&row| self.index_of(row)).map(|index| codes[index]).collect()
    }

    /// The column that names the rows best, if any does.
    pub fn ids(&self) -> Option<&CarriedColumn> {
        let is_mostly_distinct_text = |column: &&CarriedColumn| {
            (column.role == ColumnRole::Text
                || (column.role == ColumnRole::Date && column.has_words()))
                && 2 * column.levels().names.len() > column.cells.len()
        };
        let row_names = || {
            let column = self.with_role(ColumnRole::RowNames);
            column.filter(|column| !column.cells.iter().all(is_whole_number))
        };
        self.with_role(ColumnRole::Id)
            .or_else(|| self.with_role(ColumnRole::Identifier))
            .or_else(|| self.columns.iter().find(is_mostly_distinct_text))
            .or_else(row_names)
    }

    /// The columns that the user gave as ids, or else the one that names the rows best.
    pub fn id_columns(&self) -> Vec<&CarriedColumn> {
        let given: Vec<_> =
            self.columns.iter().filter(|column| column.role == ColumnRole::Id).collect();
        if given.is_empty() { self.ids().into_iter().collect() } else { given }
    }

    /// What `data.like` would call a row: its id, with its number too if ids repeat.
    pub fn name_of(&self, row: FileRow) -> String {
        let Some(ids) = self.ids() else { return row.to_string() };
        let id = self.cell(ids, row).trim();
        let ids_repeat = ids.levels().names.len() < ids.cells.len();
        if ids_repeat { format!("{id} (#{})", row.number()) } else { id.into() }
    }
}

pub fn is_whole_number(cell: &str) -> bool {
    cell.trim().parse::<u64>().is_ok()
}

impl CarriedColumn {
    /// The answer is kept, since naming any row asks for it, and a clock can have millions of cells.
    fn has_words(&self) -> bool {
        *self.has_words.get_or_init(|| self.cells.iter().any(|cell| !is_number(cell)))
    }

    pub fn levels(&self) -> &Levels {
        self.levels.get_or_init(|| Levels::of(self.cells.iter()).with_dates_in_order())
    }
}

impl Levels {
    pub fn of<'a>(cells: impl Iterator<Item = &'a str> + Clone) -> Self {
        let cells = cells.map(str::trim);
        let distinct: HashSet<&str> = cells.clone().collect();
        let number =
            |text: &str| text.parse().ok().filter(|x: &f64| x.is_finite()).unwrap_or(f64::MAX);
        let mut sorted: Vec<_> = distinct.into_iter().map(|text| (number(text), text)).collect();
        sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(b.1)));
        let is_ordered = sorted.last().is_some_and(|&(number, _)| number < f64::MAX);
        let names = sorted.iter().map(|&(_, text)| text);
        let code_of: HashMap<&str, u32> = names.clone().zip(0..).collect();
        Self {
            names: names.collect(),
            codes: cells.map(|cell| code_of[cell]).collect(),
            is_ordered,
        }
    }

    fn with_dates_in_order(self) -> Self {
        let names: Vec<&str> = self.names.iter().collect();
        let Some(moments) = moments(&names).filter(|_| !self.is_ordered) else { return self };
        let mut order = Vec::from_iter(0..names.len());
        order.sort_by_key(|&level| moments[level]);
        let mut new_codes = vec![0; order.len()];
        for (new_code, &level) in (0..).zip(&order) {
            new_codes[level] = new_code;
        }
        Self {
            names: order.iter().map(|&level| names[level]).collect(),
            codes: self.codes.iter().map(|&code| new_codes[code as usize]).collect(),
            is_ordered: true,
        }
    }
}
