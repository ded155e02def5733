//! A stored matrix with the names of its rows and columns, as a sheet.

use std::borrow::Cow;
use std::ops::Range;

use super::entries::transposed;
use super::stored::StoredMatrix;
use crate::error::{Error, Result};
use crate::exec::{Exec, blocks};
use crate::linalg::{SparseRow, SparseRows};
use crate::read::block_builder::BlockBuilder;
use crate::read::non_rows::NonRows;
use crate::read::notation::Notation;
use crate::read::row::{Row, RowVisitor};
use crate::read::row_source::{Chunk, Chunks, Fault, RowSource};
use crate::read::sheet::{ColumnType, MatrixKind, Sheet, ensure_few_columns};
use crate::read::text_column::TextColumn;
use crate::table::FileRow;
use crate::text::{counted, quoted, thousands};

/// A chunk has about this many cells, zeros included, within the limits on its rows. One read of
/// an HDF5 file has a fixed cost, which a hundred rows of genes make small.
const CHUNK_CELLS: usize = 1 << 18;
const FEWEST_CHUNK_ROWS: usize = 128;
const MOST_CHUNK_ROWS: usize = 4096;

/// A named list with a cell for each row, or for each column, of a matrix.
pub struct Annotation {
    pub name: String,
    pub cells: TextColumn,
}

pub struct AnnotatedMatrix {
    /// The format, as the summary of a run describes it.
    pub form: String,
    pub kind: MatrixKind,
    pub matrix: Box<dyn StoredMatrix>,
    pub row_names: Option<Annotation>,
    pub column_names: Option<Annotation>,
    /// What else is known of each row. It is carried along, and searched only on request.
    pub of_rows: Vec<Annotation>,
}

impl AnnotatedMatrix {
    /// A matrix that comes with no names.
    pub fn bare(form: String, matrix: Box<dyn StoredMatrix>) -> Self {
        let kind = MatrixKind::Unknown;
        Self { form, kind, matrix, row_names: None, column_names: None, of_rows: Vec::new() }
    }

    /// The matrix's columns come first in the sheet, and then the annotations of its rows.
    pub fn into_sheet(mut self, transpose: bool, exec: &Exec) -> Result<Sheet> {
        self.ensure_lengths_match()?;
        if transpose {
            self.matrix = Box::new(transposed(&*self.matrix, exec)?);
            std::mem::swap(&mut self.row_names, &mut self.column_names);
            self.of_rows.clear();
            self.form += ", transposed";
        }
        let shape = self.matrix.shape();
        ensure_few_columns(shape.columns)?;
        if shape.columns == 0 {
            return Err(Error::input("the matrix has no columns"));
        }

        let mut columns = vec![(String::new(), ColumnType::Matrix); shape.columns];
        if let Some(names) = &self.column_names {
            for ((name, _), stored) in columns.iter_mut().zip(names.cells.iter()) {
                *name = stored.trim().into();
            }
        }
        let ids = self.row_names.into_iter().map(|own| (own, ColumnType::Id));
        let others = self.of_rows.into_iter().map(|own| (own, ColumnType::Other));
        let mut annotations = Vec::new();
        for (Annotation { name, cells }, column_type) in ids.chain(others) {
            columns.push((name, column_type));
            annotations.push(cells);
        }
        let rows = MatrixRows { matrix: self.matrix, annotations, exec: exec.clone() };
        let mut sheet = Sheet::new(&self.form, columns, Box::new(rows));
        sheet.len = Some(shape.rows);
        sheet.matrix = Some(self.kind);
        Ok(sheet)
    }

    fn ensure_lengths_match(&self) -> Result<()> {
        let shape = self.matrix.shape();
        let of_rows =
            self.row_names.iter().chain(&self.of_rows).map(|own| (own, shape.rows, "row"));
        let of_columns = self.column_names.iter().map(|own| (own, shape.columns, "column"));
        for (annotation, len, noun) in of_rows.chain(of_columns) {
            if annotation.cells.len() != len {
                return Err(Error::input(format!(
                    "the matrix has {}, but {} has a value for {}",
                    counted(len, noun),
                    quoted(&annotation.name),
                    thousands(annotation.cells.len())
                )));
            }
        }
        Ok(())
    }
}

struct MatrixRows {
    matrix: Box<dyn StoredMatrix>,
    annotations: Vec<TextColumn>,
    exec: Exec,
}

impl MatrixRows {
    /// The rows of each chunk. Progress is reported as they are taken.
    fn ranges(&self) -> impl Iterator<Item = Range<usize>> + Send {
        let shape = self.matrix.shape();
        let chunk_rows = (CHUNK_CELLS / shape.columns).clamp(FEWEST_CHUNK_ROWS, MOST_CHUNK_ROWS);
        let percent = move |row: usize| row * 100 / shape.rows;
        blocks(0..shape.rows, chunk_rows).inspect(move |rows| {
            if percent(rows.end) != percent(rows.start) {
                self.exec.report(Some(percent(rows.end) as f64 / 100.0));
            }
        })
    }

    /// The rows in `sparse`, of which the first is row `first` of the matrix.
    fn views<'a>(
        &'a self,
        sparse: &'a SparseRows,
        first: usize,
    ) -> impl Iterator<Item = MatrixRow<'a>> {
        let width = self.matrix.shape().columns;
        let annotations = &self.annotations;
        let view = move |(cells, index)| MatrixRow { cells, width, annotations, index };
        sparse.iter().zip(first..).map(view)
    }
}

impl RowSource for MatrixRows {
    fn for_each_row(&self, visit: RowVisitor<'_>) -> Result<NonRows> {
        for rows in self.ranges() {
            for row in self.views(&self.matrix.read(rows.clone())?, rows.start) {
                if visit(&row).map_err(|error| error.at(FileRow(row.index)))?.is_break() {
                    return Ok(NonRows::default());
                }
            }
        }
        Ok(NonRows::default())
    }

    fn chunks(&self, _scale: usize) -> Result<Option<Chunks<'_>>> {
        let chunk = |rows| Ok(Box::new(MatrixChunk { source: self, rows }) as Box<dyn Chunk>);
        Ok(Some(Box::new(self.ranges().map(chunk))))
    }
}

/// Rows that have yet to be read, so that each thread unpacks its own.
struct MatrixChunk<'a> {
    source: &'a MatrixRows,
    rows: Range<usize>,
}

impl Chunk for MatrixChunk<'_> {
    fn parse(&self, builder: &mut BlockBuilder<'_>) -> std::result::Result<NonRows, Fault> {
        let sparse = self.source.matrix.read(self.rows.clone()).map_err(Fault::InFile)?;
        builder.reserve(sparse.len());
        for row in self.source.views(&sparse, self.rows.start) {
            builder.add_row(&row).map_err(|error| Fault::InRow { error, line: None })?;
        }
        Ok(NonRows::default())
    }
}

/// A row of the matrix, followed by its annotations.
struct MatrixRow<'a> {
    cells: SparseRow<'a>,
    width: usize,
    annotations: &'a [TextColumn],
    index: usize,
}

impl MatrixRow<'_> {
    fn value(&self, column: usize) -> f64 {
        let SparseRow { columns, values } = self.cells;
        columns.binary_search(&(column as u32)).map_or(0.0, |cell| values[cell])
    }
}

impl Row for MatrixRow<'_> {
    fn number(&self, column: usize) -> Result<f64> {
        if column < self.width {
            Ok(self.value(column))
        } else {
            Notation::POINT.parse(&self.text(column))
        }
    }

    fn text(&self, column: usize) -> Cow<'_, str> {
        match column.checked_sub(self.width) {
            Some(annotation) => self.annotations[annotation].get(self.index).into(),
            None => (&[self.value(column)][..]).text(0).into_owned().into(),
        }
    }

    fn append_numbers(&self, columns: &[usize], numbers: &mut Vec<f64>) -> Result<()> {
        // The columns are nearly always in order, so one walk along the cells finds them all.
        let SparseRow { columns: stored, values } = self.cells;
        let mut cell = 0;
        for &column in columns {
            let is_behind = cell > 0 && stored[cell - 1] as usize >= column;
            if is_behind || column >= self.width {
                numbers.push(self.number(column)?);
                continue;
            }
            while stored.get(cell).is_some_and(|&own| (own as usize) < column) {
                cell += 1;
            }
            let is_stored = stored.get(cell) == Some(&(column as u32));
            numbers.push(if is_stored { values[cell] } else { 0.0 });
        }
        Ok(())
    }

    fn matrix_cells(&self) -> Option<SparseRow<'_>> {
        Some(self.cells)
    }
}
