//! Reading rows a block at a time, wherever they are kept.

use std::ops::Range;

use faer::{Mat, MatRef};

use crate::error::Result;
use crate::exec::{Exec, blocks};

/// A source of rows: a matrix, a store, or a synthetic model that draws them on demand.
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
    let mut chunks: Vec<_> = columns.iter_mut().map(|column| column.chunks_mut(step)).collect();
    // Each block of rows is paired with its own chunk of every column.
    let tasks = blocks(0..len, step)
        .map(|range| (range, chunks.iter_mut().flat_map(Iterator::next).collect::<Vec<_>>()));
    exec.map(tasks, |(range, chunks)| {
        let block = block(range);
        for (column, chunk) in chunks.into_iter().enumerate() {
            chunk.copy_from_slice(block.col_as_slice(column));
        }
        Ok(())
    })?;
    Ok(columns)
}
