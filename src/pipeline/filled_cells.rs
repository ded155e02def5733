//! Remembers which cells were missing, so that a value that was filled in is not taken for data.

use super::raw_rows::Passes;
use crate::error::Result;
use crate::table::FileRow;

/// For each column, the rows that lacked a value in it, in rising order. The default has none.
#[derive(Default)]
pub struct FilledCells(Vec<Vec<FileRow>>);

impl FilledCells {
    /// The missing cells of the raw rows, in the columns at `positions`.
    pub(super) fn find(passes: &Passes<'_>, positions: &[usize]) -> Result<Self> {
        let mut of_column = vec![Vec::new(); positions.len()];
        passes.for_each(&Ok, &mut |block| {
            for (row, file_row) in block.numbers.iter().zip(block.numeric_file_rows()) {
                for (rows, &position) in of_column.iter_mut().zip(positions) {
                    if row[position].is_nan() {
                        rows.push(file_row);
                    }
                }
            }
            Ok(())
        })?;
        Ok(Self(of_column))
    }

    pub fn contains(&self, row: FileRow, column: usize) -> bool {
        self.0.get(column).is_some_and(|rows| rows.binary_search(&row).is_ok())
    }
}
