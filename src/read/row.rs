//! A view of one row of a file, whatever its format.

use std::borrow::Cow;
use std::ops::ControlFlow;

use crate::error::Result;
use crate::linalg::SparseRow;

/// Gives access to the cells of one row while the format's reader is at that row. Columns are given
/// by their positions in the file.
pub trait Row {
    /// The cell as a number, or NaN if it is missing.
    fn number(&self, column: usize) -> Result<f64>;

    fn text(&self, column: usize) -> Cow<'_, str>;

    /// Whether the row is labelled as a sum or another statistic of other rows.
    fn is_totals(&self) -> bool {
        false
    }

    /// The limit, if the cell gives only that, as `<17` does.
    fn limit(&self, _column: usize) -> Option<f64> {
        None
    }

    /// Appends the numbers in these columns to `numbers`. At the first cell that is not a number it
    /// fails, and leaves the numbers before that cell appended.
    fn append_numbers(&self, columns: &[usize], numbers: &mut Vec<f64>) -> Result<()> {
        for &column in columns {
            numbers.push(self.number(column)?);
        }
        Ok(())
    }

    /// The cells that are not zero among the columns of type `Matrix`, if the format stores them so.
    fn matrix_cells(&self) -> Option<SparseRow<'_>> {
        None
    }
}

/// Is shown each row in turn, and says whether to go on.
pub type RowVisitor<'a> = &'a mut dyn FnMut(&dyn Row) -> Result<ControlFlow<()>>;

impl Row for &[f64] {
    fn number(&self, column: usize) -> Result<f64> {
        Ok(self[column])
    }

    fn text(&self, column: usize) -> Cow<'_, str> {
        if self[column].is_nan() { "".into() } else { self[column].to_string().into() }
    }
}
