//! `data.like`: finds the rows that the user names as examples.
//!
//! The names are looked up in the id columns, then taken for row numbers, and then looked up in any
//! other carried column. `#7` is always a row number. The label is never looked at.

use std::collections::HashMap;

use super::carried::{CarriedColumn, is_whole_number};
use super::role::ColumnRole;
use crate::error::{Error, Result};
use crate::read::Block;
use crate::table::FileRow;
use crate::text::{counted, quoted, some_of};
use crate::warning::{Warning, WarningKind};

#[derive(Default)]
pub struct Examples {
    /// In rising order.
    pub rows: Vec<FileRow>,
    /// Says how the names were understood, if there are any.
    pub note: Option<Warning>,
}

/// Is shown every row of a file, and notes where the names occur.
pub struct ExampleFinder<'a> {
    names: &'a [String],
    /// The distinct names, each with an index of its own.
    ids: HashMap<&'a str, usize>,
    columns: Vec<ColumnMatches>,
}

/// Where the ids occur in one carried column.
struct ColumnMatches {
    name: String,
    role: ColumnRole,
    /// For each of the finder's ids, whether some cell holds it.
    has_id: Vec<bool>,
    /// The rows that hold one, each with the id's index.
    rows: Vec<(FileRow, usize)>,
    /// Whether it only counts the rows so far. Such numbers could be mistaken for row numbers.
    counts_rows: bool,
}

/// The row that a name such as `7` or `#7` would be the number of.
fn numbered_row(name: &str) -> Option<FileRow> {
    FileRow::from_number(name.trim_start_matches('#').parse().ok()?)
}

impl<'a> ExampleFinder<'a> {
    /// `carried` are the text columns of the blocks to come.
    pub fn new(names: &'a [String], carried: &[CarriedColumn]) -> Self {
        let mut ids = HashMap::new();
        for name in names {
            let next_index = ids.len();
            ids.entry(name.as_str()).or_insert(next_index);
        }
        let matches = |column: &CarriedColumn| ColumnMatches {
            name: column.name.clone(),
            role: column.role,
            has_id: vec![false; ids.len()],
            rows: Vec::new(),
            counts_rows: column.role.may_count_rows(),
        };
        Self { names, columns: carried.iter().map(matches).collect(), ids }
    }

    /// The examples if all names turn out to be row numbers, which is the best guess before the
    /// file is read.
    pub fn guess(names: &[String]) -> Vec<FileRow> {
        let rows: Option<Vec<_>> = names.iter().map(|name| numbered_row(name)).collect();
        sorted(rows.unwrap_or_default())
    }

    pub fn add(&mut self, block: &Block) {
        if self.names.is_empty() {
            return;
        }
        for (column, cells) in self.columns.iter_mut().zip(&block.text) {
            if column.role == ColumnRole::Label {
                continue;
            }
            for (cell, &row) in cells.iter().zip(&block.file_rows) {
                column.counts_rows = column.counts_rows && is_whole_number(cell);
                if let Some(&id) = self.ids.get(cell.trim()) {
                    column.has_id[id] = true;
                    column.rows.push((row, id));
                }
            }
        }
    }

    /// Decides what the names mean, once all `rows_in_file` have been seen.
    pub fn finish(self, rows_in_file: usize) -> Result<Examples> {
        if self.names.is_empty() {
            return Ok(Examples::default());
        }
        let as_row = |name: &String| numbered_row(name).filter(|row| row.0 < rows_in_file);
        let (marked, unmarked): (Vec<_>, Vec<_>) =
            self.names.iter().partition(|name| name.starts_with('#') && as_row(name).is_some());
        let mut is_marked = vec![false; self.ids.len()];
        for name in &marked {
            is_marked[self.ids[name.as_str()]] = true;
        }

        let in_column = |column: &ColumnMatches| {
            let has_all = unmarked.iter().all(|name| column.has_id[self.ids[name.as_str()]]);
            if unmarked.is_empty() || !has_all {
                return None;
            }
            let by_number = marked.iter().filter_map(|name| as_row(name));
            let by_id = column.rows.iter().filter(|&&(_, id)| !is_marked[id]);
            let rows = by_id.map(|&(row, _)| row).chain(by_number).collect();
            Some((rows, format!("column {}", quoted(&column.name))))
        };
        let with_role = |role| self.columns.iter().filter(move |column| column.role == role);
        let mut id_columns = with_role(ColumnRole::Id).chain(with_role(ColumnRole::Identifier));
        let by_number = || {
            let rows: Option<Vec<_>> = self.names.iter().map(as_row).collect();
            Some((rows?, "row number".to_owned()))
        };
        let mut other_columns = self.columns.iter().filter(|column| !column.counts_rows);
        let found = id_columns
            .find_map(in_column)
            .or_else(by_number)
            .or_else(|| other_columns.find_map(in_column));
        let Some((rows, named_by)) = found else {
            return Err(self.not_found(rows_in_file).at("data.like"));
        };

        let rows = sorted(rows);
        let mut message = format!(
            "the first finding starts from {}, named by {named_by}",
            counted(rows.len(), "example")
        );
        if rows.len() > self.names.len() {
            message += "; an id there names several rows, and `#7` would name row 7 alone";
        }
        Ok(Examples { rows, note: Some(Warning::new(WarningKind::Like, message)) })
    }

    fn not_found(&self, rows_in_file: usize) -> Error {
        let is_id = |name: &str| self.columns.iter().any(|column| column.has_id[self.ids[name]]);
        let is_row = |name: &str| numbered_row(name).is_some_and(|row| row.0 < rows_in_file);
        Error::input(match self.names.iter().find(|name| !is_id(name) && !is_row(name)) {
            Some(name) => {
                format!("{} is no id, and no row number from 1 to {rows_in_file}", quoted(name))
            }
            None => format!(
                "{} are not all in one column of ids; --id names that column",
                some_of(self.names)
            ),
        })
    }
}

fn sorted(mut rows: Vec<FileRow>) -> Vec<FileRow> {
    rows.sort_unstable();
    rows.dedup();
    rows
}
