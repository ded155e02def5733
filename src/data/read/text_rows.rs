//! The rows of a table of text, once its layout is known.

use std::borrow::Cow;
use std::cell::Cell;

use csv::StringRecord;

use super::notation::{Notation, looks_numeric};
use super::records::{Lines, is_blank};
use super::sheet::{Body, Row, Visit};
use crate::error::{Error, Result};
use crate::text::{counted, quoted};

pub fn ragged(cells: usize, width: usize) -> Error {
    Error::input(format!(
        "it has {}, and the table has {width}; data.skip and data.delimiter say where and how a table is laid out",
        counted(cells, "cell")
    ))
}

pub struct TextRows {
    pub lines: Lines,
    pub skip: usize,
    pub width: usize,
    /// Columns that must stay empty.
    pub blank: Vec<usize>,
    pub notations: Vec<Notation>,
    pub non_rows: Cell<usize>,
}

impl TextRows {
    fn visit(&self, record: &StringRecord, visit: Visit<'_>) -> Result<()> {
        let mut unnamed = self.blank.iter().copied().chain(self.width..record.len());
        let visited = if record.len() < self.width {
            Err(ragged(record.len(), self.width))
        } else if let Some(place) = unnamed.find(|&place| !record[place].trim().is_empty()) {
            let (cell, cells) = (quoted(&record[place]), counted(record.len(), "cell"));
            Err(Error::input(format!(
                "it has {cells}, and {cell} stands in a column with no name; the header must name every column, and a quote within quotes must be doubled"
            )))
        } else {
            visit(&TextRow { record, notations: &self.notations })
        };
        visited.map_err(|error| match error.is_bad_input() && self.width > 1 && !record.iter().any(looks_numeric) {
            true => Error::input(format!("{error}. No cell of this line is a number: if it is a second header, units or a footer, remove it")),
            false => error,
        })
    }
}

impl Body for TextRows {
    fn rows(&self, most: usize, visit: Visit<'_>) -> Result<()> {
        let (mut seen, mut passed) = (0usize, 0);
        self.lines.each_or_blank(&mut |record, line| {
            let is_comment =
                || seen >= self.skip && record[0].starts_with('#') && record.len() < self.width;
            if is_blank(record) || is_comment() {
                passed += usize::from(seen >= self.skip && (record.len() > 1 || !is_blank(record)));
                return Ok(true);
            }
            seen += 1;
            let Some(row @ 1..) = seen.checked_sub(self.skip) else { return Ok(true) };
            self.non_rows.set(passed);
            self.visit(record, visit).map(|()| row < most).map_err(|error| {
                match error.is_bad_input() {
                    true => error.at(format!("row {row} (line {})", line())),
                    false => error,
                }
            })
        })
    }

    fn non_rows(&self) -> usize {
        self.non_rows.get()
    }
}

struct TextRow<'a> {
    record: &'a StringRecord,
    notations: &'a [Notation],
}

impl Row for TextRow<'_> {
    fn number(&self, place: usize) -> Result<f64> {
        self.notations[place].number(self.record.get(place).unwrap_or_default())
    }

    fn text(&self, place: usize) -> Cow<'_, str> {
        self.record.get(place).unwrap_or_default().into()
    }
}
