//! Reads many columns of a row at once, and keeps only the cells that are not zero.

use super::numeric_columns::NumericColumns;
use super::row::Row;
use crate::error::Result;
use crate::linalg::SparseRows;

/// Marks a column of the file that is not read.
const NOT_READ: u32 = u32::MAX;

pub struct SparseColumns<'a> {
    columns: NumericColumns<'a>,
    /// For each column of the file, its index among those that are read.
    index_of: Vec<u32>,
}

impl<'a> SparseColumns<'a> {
    /// `positions` are among the file's `names`. If the file has a matrix, they are all within it.
    pub fn new(positions: &[usize], names: &'a [String], missing_words: &'a [String]) -> Self {
        let mut index_of = vec![NOT_READ; names.len()];
        for (index, &position) in (0..).zip(positions) {
            index_of[position] = index;
        }
        let columns = NumericColumns::new(positions.to_vec(), &[], names, missing_words);
        Self { columns, index_of }
    }

    /// Adds the row to `rows`, or nothing if it has a fault.
    pub fn read(&self, row: &dyn Row, scratch: &mut Vec<f64>, rows: &mut SparseRows) -> Result<()> {
        match row.matrix_cells() {
            Some(cells) if self.columns.accepts_unchanged(cells.values) => {
                rows.reserve(cells.values.len());
                for (column, value) in cells.iter() {
                    let index = self.index_of[column];
                    if index != NOT_READ && value != 0.0 {
                        rows.push(index, value);
                    }
                }
                rows.end_row();
            }
            _ => {
                self.columns.read(row, scratch)?;
                rows.push_dense(scratch);
            }
        }
        Ok(())
    }
}
