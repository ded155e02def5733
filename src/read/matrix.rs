//! A matrix that a program hands to the library, read in blocks as a file is.

use faer::MatRef;

use super::block::Block;
use super::picker::Picker;
use crate::error::Result;
use crate::exec::blocks;
use crate::linalg::{Matrix, block_len};
use crate::table::FileRow;

/// `names` has a name for each of the matrix's columns.
pub fn matrix_blocks<T: Copy + Into<f64>>(
    matrix: MatRef<'_, T>,
    names: &[String],
) -> impl Iterator<Item = Result<Block>> {
    let picker = Picker::new((0..names.len()).collect(), names, &[]);
    let mut checked = Vec::new();
    blocks(0..matrix.nrows(), block_len(names.len())).map(move |range| {
        let mut numbers = Matrix::with_capacity(range.len(), matrix.ncols());
        for row in range.clone() {
            let given: Vec<f64> = matrix.row(row).iter().map(|&value| value.into()).collect();
            picker.pick(&&given[..], &mut checked).map_err(|error| error.at(FileRow(row)))?;
            numbers.push(&checked);
        }
        Ok(Block::of_numbers(range.map(FileRow).collect(), numbers))
    })
}
