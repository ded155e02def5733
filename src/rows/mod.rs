//! Matrices of numbers, read in blocks. Nothing here knows of labels.

mod matrix;
pub mod products;
mod recipe;
mod room;
mod stored;
mod table;
pub mod transform;

use std::ops::Range;

use faer::{Mat, MatRef};

pub use matrix::{Matrix, sum_blocks};
pub use recipe::{Aside, Recipe};
pub use room::{ensure_room, machine_memory};
pub use stored::Stored;
pub use table::{Frame, LARGEST, Table, TableBuilder, ensure_computable, median};

use crate::error::Result;
use crate::exec::{Exec, blocks};

/// A source of rows: memory, or a model that draws them on demand.
pub trait Rows: Send + Sync {
    fn len(&self) -> usize;

    fn dims(&self) -> usize;

    /// The rows in `range`, one after another. A source that does not hold them writes them to
    /// `scratch`.
    fn values<'a>(&'a self, range: Range<usize>, scratch: &'a mut Vec<f32>) -> &'a [f32];

    /// The same as a rows × dims matrix.
    fn block<'a>(&'a self, range: Range<usize>, scratch: &'a mut Vec<f32>) -> MatRef<'a, f32> {
        let len = range.len();
        MatRef::from_row_major_slice(self.values(range, scratch), len, self.dims())
    }
}

/// How many rows of this width make a block that stays in the cache.
pub fn block_len(dims: usize) -> usize {
    ((1 << 17) / dims.max(1)).clamp(32, 1024)
}

/// `count` columns of length `len`, which `block` makes `step` rows at a time, on all threads.
pub fn columns_from_blocks<T: Copy + Default + Send>(
    (len, count): (usize, usize),
    step: usize,
    exec: &Exec,
    block: impl Fn(Range<usize>) -> Mat<T> + Sync,
) -> Result<Vec<Vec<T>>> {
    let mut columns: Vec<_> = (0..count).map(|_| vec![T::default(); len]).collect();
    let mut pieces: Vec<_> = columns.iter_mut().map(|column| column.chunks_mut(step)).collect();
    let parts = blocks(0..len, step)
        .map(|range| (range, pieces.iter_mut().flat_map(Iterator::next).collect::<Vec<_>>()));
    exec.map(parts, |(range, pieces)| {
        let block = block(range);
        (0..).zip(pieces).for_each(|(k, piece)| piece.copy_from_slice(block.col_as_slice(k)));
        Ok(())
    })?;
    Ok(columns)
}
