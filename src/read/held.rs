//! A table that a program holds in memory, read as a file is.
//!
//! Its numbers stay with their owner, who hands over a range of rows at a time. So they can be in
//! any type and order, and are never copied as a whole.

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::block_builder::BlockBuilder;
use super::non_rows::NonRows;
use super::notation::Notation;
use super::notation_evidence::shared_unit;
use super::parquet_list::{is_named_by, item_names};
use super::row::{Row, RowVisitor};
use super::row_source::{CHUNK_CELLS, Chunk, Chunks, Fault, RowSource};
use super::settings::{ReadSettings, WantedLists};
use super::sheet::{ColumnType, MatrixKind, Sheet};
use super::text_column::TextColumn;
use crate::error::{Error, Result};
use crate::exec::{Exec, blocks};
use crate::linalg::Matrix;
use crate::table::FileRow;
use crate::text::{quoted, some_of};
use crate::warning::WarningKind;

/// The owner is asked for about this many numbers at once, since each request may have to wait for it.
const CELLS_AT_ONCE: usize = 1 << 18;

/// A cheap handle on the table. Two are equal if they are the same table.
#[derive(Clone)]
pub struct Held(pub Arc<HeldTable>);

// A preset holds one, and has these traits. The table is only read, so no panic leaves it half changed.
impl std::panic::UnwindSafe for Held {}
impl std::panic::RefUnwindSafe for Held {}

impl PartialEq for Held {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl std::fmt::Debug for Held {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0.form)
    }
}

pub struct HeldTable {
    /// What the summary of a run calls it.
    pub form: String,
    pub len: usize,
    /// Each column of text has a cell for every row.
    pub columns: Vec<(String, HeldCells)>,
    /// How many of the last columns were given beside the table, and are in no file that it writes.
    pub added: usize,
    pub numbers: Box<dyn HeldNumbers>,
    /// Set if the columns of numbers come first, and make one matrix that may be mostly zeros.
    pub matrix: Option<MatrixKind>,
    /// The height and width, if each row is an image.
    pub image: Option<[usize; 2]>,
}

pub enum HeldCells {
    Numbers,
    /// A list of this many numbers in each row.
    List(usize),
    Text(ColumnType, TextColumn),
}

/// The owner of a table's numbers. A row has those of the plain columns, and then those of each list.
pub trait HeldNumbers: Send + Sync {
    fn read(&self, rows: Range<usize>) -> Result<NumberRows>;

    /// Writes the table into `folder` if it has a format of its own, and returns the file's name.
    fn write(&self, _folder: &Path) -> Result<Option<String>> {
        Ok(None)
    }
}

pub enum NumberRows {
    /// One row after another.
    Dense(Vec<f64>),
    /// In the layout CSR.
    Sparse { starts: Vec<usize>, columns: Vec<u32>, values: Vec<f64> },
}

impl NumberRows {
    /// The error if they are not as many as was asked for, since their owner has changed them.
    pub(super) fn misfit() -> Error {
        Error::input("its shape has changed since it was first read")
    }
}

impl HeldCells {
    /// How many numbers it has in each row.
    pub fn width(&self) -> usize {
        match self {
            Self::Numbers => 1,
            Self::List(width) => *width,
            Self::Text(..) => 0,
        }
    }
}

impl HeldTable {
    /// How many numbers each row has.
    pub fn width(&self) -> usize {
        self.columns.iter().map(|(_, cells)| cells.width()).sum()
    }

    /// For each column, where its numbers begin in a row.
    pub fn offsets(&self) -> Vec<usize> {
        let plain = self.columns.iter().filter(|(_, cells)| matches!(cells, HeldCells::Numbers));
        let mut next = [0, plain.count()];
        let offset = |(_, cells): &(String, HeldCells)| {
            let next = &mut next[usize::from(matches!(cells, HeldCells::List(_)))];
            *next += cells.width();
            *next - cells.width()
        };
        self.columns.iter().map(offset).collect()
    }

    /// The numbers of these rows, one row after another.
    pub fn dense_rows(&self, rows: Range<usize>) -> Result<Vec<f64>> {
        match self.numbers.read(rows.clone())? {
            NumberRows::Dense(values) if values.len() == rows.len() * self.width() => Ok(values),
            _ => Err(NumberRows::misfit()),
        }
    }

    /// Which of the columns are lists that are read.
    fn wanted_lists(&self, wanted: &WantedLists) -> Vec<usize> {
        let is_list = |&column: &usize| matches!(self.columns[column].1, HeldCells::List(_));
        let lists = (0..self.columns.len()).filter(is_list);
        let widest = lists.clone().rev().max_by_key(|&list| self.columns[list].1.width());
        let is_wanted = |&list: &usize| {
            (wanted.embedding && Some(list) == widest)
                || wanted.names.iter().any(|name| is_named_by(&self.columns[list].0, name))
        };
        lists.filter(is_wanted).collect()
    }
}

/// Where a column of the sheet comes from.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    /// This position in a row of numbers.
    Number(usize),
    /// This column of the table.
    Text(usize),
}

pub(super) fn open(Held(table): &Held, settings: &ReadSettings, exec: &Exec) -> Sheet {
    let wanted_lists = table.wanted_lists(&settings.lists);
    let mut columns = Vec::new();
    let mut origins = Vec::new();
    let mut notations = Vec::new();
    let mut lists = Vec::new();
    let mut unread = Vec::new();
    for (column, ((name, cells), offset)) in table.columns.iter().zip(table.offsets()).enumerate() {
        let mut notation = Notation::POINT.clone();
        match cells {
            HeldCells::Numbers => {
                columns.push((name.trim().into(), ColumnType::Numbers));
                origins.push(Origin::Number(offset));
            }
            HeldCells::List(width) if wanted_lists.contains(&column) => {
                lists.push((name.clone(), columns.len()..columns.len() + width));
                columns.extend(item_names(name, *width).map(|name| (name, ColumnType::Numbers)));
                origins.extend((offset..offset + width).map(Origin::Number));
            }
            HeldCells::List(_) => unread.push(name),
            HeldCells::Text(column_type, cells) => {
                if *column_type == ColumnType::Text {
                    let head = cells.iter().take(Sheet::head_len(table.columns.len()));
                    notation.unit = shared_unit(head).into();
                }
                columns.push((name.trim().into(), *column_type));
                origins.push(Origin::Text(column));
            }
        }
        notations.resize(columns.len(), notation);
    }

    let rows = HeldRows {
        table: Arc::clone(table),
        width: table.width(),
        is_only_numbers: origins.iter().copied().eq((0..table.width()).map(Origin::Number)),
        origins,
        notations: notations.clone(),
        exec: exec.clone(),
    };
    let mut sheet = Sheet::new(&table.form, columns, Box::new(rows));
    sheet.notations = notations;
    sheet.len = Some(table.len);
    sheet.image = table.image;
    sheet.lists = lists;
    if let Some(first) = unread.first() {
        let message = format!(
            "columns of lists are not read: {}; to search {}, name it in data.columns or use the preset embeddings",
            some_of(&unread),
            quoted(first)
        );
        sheet.warn(WarningKind::ListColumn, message);
    }
    sheet
}

struct HeldRows {
    table: Arc<HeldTable>,
    width: usize,
    origins: Vec<Origin>,
    /// Whether the sheet's columns are just the row of numbers.
    is_only_numbers: bool,
    notations: Vec<Notation>,
    exec: Exec,
}

impl HeldRows {
    /// The numbers of the whole table, a batch of rows at a time.
    fn batches(&self) -> impl Iterator<Item = Result<Batch>> + Send {
        let len = self.table.len;
        blocks(0..len, CELLS_AT_ONCE.div_ceil(self.width.max(1))).map(move |rows| {
            self.exec.report(Some(rows.start as f64 / len as f64));
            Ok(Batch { numbers: self.table.dense_rows(rows.clone())?, rows })
        })
    }

    /// The numbers of these rows of a batch.
    fn numbers<'a>(&self, batch: &'a Batch, rows: Range<usize>) -> &'a [f64] {
        &batch.numbers[(rows.start - batch.rows.start) * self.width..][..rows.len() * self.width]
    }

    fn row<'a>(&'a self, batch: &'a Batch, index: usize) -> HeldRow<'a> {
        HeldRow { source: self, numbers: self.numbers(batch, index..index + 1), index }
    }
}

struct Batch {
    rows: Range<usize>,
    numbers: Vec<f64>,
}

impl RowSource for HeldRows {
    fn for_each_row(&self, visit: RowVisitor<'_>) -> Result<NonRows> {
        for batch in self.batches() {
            let batch = batch?;
            for index in batch.rows.clone() {
                let row = self.row(&batch, index);
                if visit(&row).map_err(|error| error.at(FileRow(index)))?.is_break() {
                    return Ok(NonRows::default());
                }
            }
        }
        Ok(NonRows::default())
    }

    fn chunks(&self, scale: usize) -> Result<Option<Chunks<'_>>> {
        let chunk_rows = (scale * CHUNK_CELLS).div_ceil(self.origins.len().max(1));
        let chunks_of = move |batch: Result<Batch>| match batch.map(Arc::new) {
            Ok(batch) => blocks(batch.rows.clone(), chunk_rows)
                .map(|rows| Ok(HeldChunk { source: self, batch: Arc::clone(&batch), rows }))
                .collect(),
            Err(error) => vec![Err(error)],
        };
        let chunks = self.batches().flat_map(chunks_of);
        Ok(Some(Box::new(chunks.map(|chunk| Ok(Box::new(chunk?) as Box<dyn Chunk>)))))
    }
}

struct HeldChunk<'a> {
    source: &'a HeldRows,
    batch: Arc<Batch>,
    rows: Range<usize>,
}

impl Chunk for HeldChunk<'_> {
    fn parse(&self, builder: &mut BlockBuilder<'_>) -> std::result::Result<NonRows, Fault> {
        let Self { source, batch, rows } = self;
        if source.is_only_numbers {
            let numbers = Matrix::new(source.numbers(batch, rows.clone()).to_vec(), source.width);
            if builder.accepts_unchanged(&numbers) {
                builder.set_rows(numbers);
                return Ok(NonRows::default());
            }
        }
        builder.reserve(rows.len());
        for index in rows.clone() {
            let row = source.row(batch, index);
            builder.add_row(&row).map_err(|error| Fault::InRow { error, line: None })?;
        }
        Ok(NonRows::default())
    }
}

struct HeldRow<'a> {
    source: &'a HeldRows,
    numbers: &'a [f64],
    index: usize,
}

impl Row for HeldRow<'_> {
    fn number(&self, column: usize) -> Result<f64> {
        match self.source.origins[column] {
            Origin::Number(position) => Ok(self.numbers[position]),
            Origin::Text(_) => self.source.notations[column].parse(&self.text(column)),
        }
    }

    fn text(&self, column: usize) -> Cow<'_, str> {
        match self.source.origins[column] {
            Origin::Number(position) => self.numbers.text(position),
            Origin::Text(own) => match &self.source.table.columns[own].1 {
                HeldCells::Text(_, cells) => cells.get(self.index).into(),
                HeldCells::Numbers | HeldCells::List(_) => "".into(),
            },
        }
    }
}
