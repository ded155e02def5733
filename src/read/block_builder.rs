//! Fills a block with the selected cells of a file's rows.

use std::sync::Arc;

use super::block::Block;
use super::filter::Filter;
use super::numeric_columns::NumericColumns;
use super::row::Row;
use super::sparse_columns::SparseColumns;
use super::text_column::TextColumn;
use crate::error::Result;
use crate::linalg::{Matrix, SparseRows};
use crate::table::FileRow;

/// What goes into every block of one pass over a file. All threads share it.
pub struct BlockLayout<'a> {
    pub filter: Filter,
    pub numeric: NumericColumns<'a>,
    pub sparse: Option<SparseColumns<'a>>,
    /// The positions in the file of the columns that are read as text.
    pub text: &'a [usize],
    pub text_names: Arc<[String]>,
}

impl BlockLayout<'_> {
    /// Whether the row's numbers are to be read.
    pub fn has_numbers(&self, row: &dyn Row) -> bool {
        !row.is_totals() && self.filter.passes(row)
    }
}

/// A block that is being filled. Its rows are numbered last, when the rows before them are counted.
pub struct BlockBuilder<'a> {
    layout: &'a BlockLayout<'a>,
    block: Block,
    /// A buffer for one row's numbers, so that a row with a fault leaves nothing in the block.
    scratch: Vec<f64>,
    sparse_scratch: Vec<f64>,
}

impl<'a> BlockBuilder<'a> {
    pub fn new(layout: &'a BlockLayout<'a>) -> Self {
        let block = Block {
            file_rows: Vec::new(),
            text: vec![TextColumn::default(); layout.text.len()],
            text_names: Arc::clone(&layout.text_names),
            has_numbers: Vec::new(),
            numbers: Matrix::with_capacity(0, layout.numeric.positions.len()),
            sparse: SparseRows::default(),
        };
        Self { layout, block, scratch: Vec::new(), sparse_scratch: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.block.has_numbers.len()
    }

    /// Makes room for this many rows. The block must still be empty.
    pub fn reserve(&mut self, rows: usize) {
        debug_assert_eq!(self.len(), 0);
        self.block.numbers = Matrix::with_capacity(rows, self.block.numbers.dims());
    }

    pub fn add_row(&mut self, row: &dyn Row) -> Result<()> {
        let passes = self.layout.has_numbers(row);
        if passes {
            self.layout.numeric.read(row, &mut self.scratch)?;
            if let Some(sparse) = &self.layout.sparse {
                sparse.read(row, &mut self.sparse_scratch, &mut self.block.sparse)?;
            }
            self.block.numbers.push(&self.scratch);
        }
        self.block.has_numbers.push(passes);
        for (cells, &column) in self.block.text.iter_mut().zip(self.layout.text) {
            cells.push(&row.text(column));
        }
        Ok(())
    }

    /// Whether adding these rows of the file one by one would give a block of just the same numbers.
    pub fn accepts_unchanged(&self, rows: &Matrix<f64>) -> bool {
        let BlockLayout { filter, numeric, sparse, text, .. } = self.layout;
        filter.is_empty()
            && sparse.is_none()
            && text.is_empty()
            && numeric.positions.iter().copied().eq(0..rows.dims())
            && numeric.accepts_unchanged(rows.as_slice())
    }

    /// Makes these rows the whole block, with no copy. They must pass
    /// [`accepts_unchanged`](Self::accepts_unchanged).
    pub fn set_rows(&mut self, rows: Matrix<f64>) {
        self.block.has_numbers = vec![true; rows.len()];
        self.block.numbers = rows;
    }

    /// The block, with its rows numbered from `first_row` on.
    pub fn finish(mut self, first_row: FileRow) -> Block {
        self.block.file_rows = (first_row.0..first_row.0 + self.len()).map(FileRow).collect();
        self.block
    }
}
