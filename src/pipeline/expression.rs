//! The normalised counts of the cells that are held, before they are clipped or adjusted. Markers
//! are measured on these, since clipping would hide how strongly a rare type expresses a gene.

use crate::linalg::{SparseRow, SparseRows};
use crate::read::Block;
use crate::table::FileRow;

/// A column is a position among the pipeline's inputs, and a value is ln(1 + normalised count).
#[derive(Default)]
pub struct Expression {
    cells: SparseRows<f32>,
    file_rows: Vec<FileRow>,
}

impl Expression {
    /// Adds a block of inputs, whose rows come after those so far.
    pub fn append(&mut self, block: &Block) {
        self.file_rows.extend(block.numeric_file_rows());
        for row in block.numbers.iter() {
            for (column, &value) in (0..).zip(row) {
                if value > 0.0 {
                    self.cells.push(column, value as f32);
                }
            }
            self.cells.end_row();
        }
    }

    /// The genes that the cell in this row expresses, if it is held.
    pub fn of(&self, row: FileRow) -> Option<SparseRow<'_, f32>> {
        self.file_rows.binary_search(&row).ok().map(|index| self.cells.row(index))
    }
}
