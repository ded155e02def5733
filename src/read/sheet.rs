//! An open file of any format: named columns, and rows that can be read any number of times.

use std::collections::{HashMap, HashSet};
use std::ops::{ControlFlow, Range};

use super::cytometer::Cytometer;
use super::notation::Notation;
use super::row::Row;
use super::row_source::RowSource;
use crate::error::{Error, Result};
use crate::text::{counted, quoted, some_of, suggestion, thousands};
use crate::warning::{Warning, WarningKind};

const MOST_COLUMNS: usize = 1_000_000;

/// The head of a file is its first rows, from which its layout and its columns' roles are guessed.
/// It has about this many cells, so that a wide file opens quickly too.
const HEAD_CELLS: usize = 1_000_000;
const FEWEST_HEAD_ROWS: usize = 20;
const MOST_HEAD_ROWS: usize = 1000;

/// A table in a file that has been opened, but not yet read.
pub struct Sheet {
    /// The format, as the summary of a run describes it.
    pub form: String,
    pub names: Vec<String>,
    pub types: Vec<ColumnType>,
    /// How each column writes its numbers. It is empty for a format that has no text.
    pub(super) notations: Vec<Notation>,
    /// The height and width, if each row is an image.
    pub image: Option<[usize; 2]>,
    /// What the format says of its matrix, if it is one of those in `sparse`.
    pub matrix: Option<MatrixKind>,
    /// The instrument, if the rows are the events of FCS files.
    pub cytometer: Option<Cytometer>,
    /// The columns of lists that are read, each with the columns that its items have become.
    pub lists: Vec<(String, Range<usize>)>,
    /// The number of rows that the file declares, or an estimate from its size.
    pub len: Option<usize>,
    pub warnings: Vec<Warning>,
    pub(super) rows: Box<dyn RowSource>,
}

/// What the format says that a column holds.
#[derive(Clone, Copy, PartialEq)]
pub enum ColumnType {
    /// Numbers of any type.
    Numbers,
    /// Numbers in a matrix whose columns are all of one kind, such as genes.
    Matrix,
    /// Text, which may spell numbers.
    Text,
    /// Categories, booleans and the like.
    Other,
    /// Dates, times and durations.
    Date,
    /// UUIDs, or an index that has a name.
    Id,
    /// A nameless index that pandas writes, or R's row names.
    RowNames,
    /// The column is not read. It has no name and no cells, as after a trailing delimiter, or
    /// belongs to another table in the same matrix.
    Blank,
}

/// What the columns of a matrix stand for.
#[derive(Clone, Copy, PartialEq)]
pub enum MatrixKind {
    /// Genes, or other features that are counted in cells.
    Genes,
    /// The axes of an embedding, such as principal components.
    Coordinates,
    /// The format does not say.
    Unknown,
}

/// The name of a column that has none: `c1`, `c2`, … by its position in the file.
pub fn default_name(column: usize) -> String {
    format!("c{}", column + 1)
}

pub fn ensure_few_columns(columns: usize) -> Result<()> {
    if columns <= MOST_COLUMNS {
        return Ok(());
    }
    Err(Error::input(format!(
        "it has {}, and the limit is {}; if its samples are in columns, set data.transpose = true",
        counted(columns, "column"),
        thousands(MOST_COLUMNS)
    )))
}

impl Sheet {
    pub(super) fn new(
        form: &str,
        columns: Vec<(String, ColumnType)>,
        rows: Box<dyn RowSource>,
    ) -> Self {
        let (names, types) = columns.into_iter().unzip();
        Self {
            form: form.into(),
            names,
            types,
            notations: Vec::new(),
            image: None,
            matrix: None,
            cytometer: None,
            lists: Vec::new(),
            len: None,
            warnings: Vec::new(),
            rows,
        }
    }

    pub fn warn(&mut self, kind: WarningKind, message: impl Into<String>) {
        self.warnings.push(Warning::new(kind, message));
    }

    /// Whether the column is an item of a list.
    pub fn is_list_item(&self, column: usize) -> bool {
        self.lists.iter().any(|(_, items)| items.contains(&column))
    }

    pub fn notation(&self, column: usize) -> &Notation {
        self.notations.get(column).unwrap_or(Notation::POINT)
    }

    /// Names those of these columns whose numbers have a unit.
    pub(super) fn units_warning(&self, columns: &[usize]) -> Option<Warning> {
        let mut described = Vec::new();
        for &column in columns {
            let unit = &self.notation(column).unit;
            if !unit.is_empty() {
                described.push(format!("{} ({unit})", self.names[column]));
            }
        }
        let message = format!("read as numbers, without their units: {}", some_of(&described));
        (!described.is_empty()).then(|| Warning::new(WarningKind::Units, message))
    }

    /// Gives every column a name of its own. A repeated name gets `.1`, `.2`, …, as in pandas.
    pub(super) fn make_names_unique(&mut self) {
        for (column, name) in self.names.iter_mut().enumerate() {
            if name.is_empty() {
                *name = default_name(column);
            }
        }
        let mut taken: HashSet<String> = self.names.iter().cloned().collect();
        let mut last_suffixes: HashMap<String, usize> = HashMap::new();
        let mut renamed = Vec::new();
        for name in &mut self.names {
            let Some(suffix) = last_suffixes.get_mut(name) else {
                last_suffixes.insert(name.clone(), 0);
                continue;
            };
            *suffix += 1;
            while !taken.insert(format!("{name}.{suffix}")) {
                *suffix += 1;
            }
            *name = format!("{name}.{suffix}");
            renamed.push(name.clone());
        }
        if !renamed.is_empty() {
            let message = format!("repeated column names became {}", some_of(&renamed));
            self.warn(WarningKind::RepeatedName, message);
        }
    }

    /// Visits the first rows, by which the columns are judged before the whole file is read.
    pub fn for_each_head_row(&self, visit: &mut dyn FnMut(&dyn Row) -> Result<()>) -> Result<()> {
        let mut remaining = Self::head_len(self.names.len());
        self.rows.for_each_row(&mut |row| {
            if !row.is_totals() {
                visit(row)?;
            }
            remaining -= 1;
            Ok(if remaining > 0 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
        })?;
        Ok(())
    }

    /// The position of the column with this name.
    pub fn position(&self, name: &str) -> Result<usize> {
        self.names.iter().position(|known| known == name).ok_or_else(|| self.no_such_column(name))
    }

    pub fn no_such_column(&self, name: &str) -> Error {
        let mut message = format!(
            "there is no column {} (the columns are {}){}",
            quoted(name),
            some_of(&self.names),
            suggestion(name, &self.names)
        );
        // The name may be in a header that was taken for a row, or be that of a list.
        for warning in &self.warnings {
            if warning.is(WarningKind::NoHeader) || warning.is(WarningKind::ListColumn) {
                message += &format!("; {}", warning.message);
            }
        }
        Error::input(message)
    }

    /// How many rows make the head of a file with this many columns.
    pub fn head_len(columns: usize) -> usize {
        (HEAD_CELLS / columns.max(1)).clamp(FEWEST_HEAD_ROWS, MOST_HEAD_ROWS)
    }
}
