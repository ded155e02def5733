//! A matrix that a program hands to the library, read in blocks as a file is.

use faer::MatRef;

use super::block::Block;
use super::numeric_columns::NumericColumns;
use crate::error::Result;
use crate::exec::blocks;
use crate::linalg::{Matrix, block_len};
use crate::table::FileRow;

/// The matrix's rows, checked as a file's are. `names` has a name for each of its columns.
pub fn matrix_blocks<T: Copy + Into<f64>>(
    matrix: MatRef<'_, T>,
    names: &[String],
) -> impl Iterator<Item = Result<Block>> {
    let columns = NumericColumns::new((0..names.len()).collect(), &[], names, &[]);
    let mut scratch = Vec::new();
    blocks(0..matrix.nrows(), block_len(names.len())).map(move |range| {
        let mut numbers = Matrix::with_capacity(range.len(), matrix.ncols());
        for row in range.clone() {
            scratch.clear();
            scratch.extend(matrix.row(row).iter().map(|&value| value.into()));
            columns.check(&mut scratch).map_err(|error| error.at(FileRow(row)))?;
            numbers.push(&scratch);
        }
        Ok(Block::of_numbers(range.map(FileRow).collect(), numbers))
    })
}
