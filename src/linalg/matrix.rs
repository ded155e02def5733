//! Dense rows in memory.

use std::ops::Range;

use faer::{Mat, MatMut, MatRef};

use super::memory::ensure_room;
use super::rows::{Rows, block_len};
use crate::error::Result;
use crate::exec::{Exec, blocks, shares};

/// `len` rows of `dims` numbers each, one row after another.
#[derive(Clone, Debug, PartialEq)]
pub struct Matrix<T = f32> {
    values: Vec<T>,
    len: usize,
    dims: usize,
}

impl<T: Copy> Matrix<T> {
    pub fn new(values: Vec<T>, dims: usize) -> Self {
        debug_assert!(dims > 0 && values.len().is_multiple_of(dims));
        Self { len: values.len() / dims, values, dims }
    }

    /// A matrix with no rows yet, and room for `rows` of them if the machine has that much.
    pub fn with_capacity(rows: usize, dims: usize) -> Self {
        let mut values = Vec::new();
        let _ = values.try_reserve(rows.saturating_mul(dims));
        Self { values, len: 0, dims }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn dims(&self) -> usize {
        self.dims
    }

    pub fn row(&self, row: usize) -> &[T] {
        &self.values[row * self.dims..][..self.dims]
    }

    pub fn row_mut(&mut self, row: usize) -> &mut [T] {
        &mut self.values[row * self.dims..][..self.dims]
    }

    pub fn as_slice(&self) -> &[T] {
        &self.values
    }

    pub fn iter(&self) -> impl Iterator<Item = &[T]> + Clone {
        self.values.chunks(self.dims.max(1))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut [T]> {
        self.values.chunks_mut(self.dims.max(1))
    }

    pub fn view(&self) -> MatRef<'_, T> {
        MatRef::from_row_major_slice(&self.values, self.len, self.dims)
    }

    pub fn view_mut(&mut self) -> MatMut<'_, T> {
        MatMut::from_row_major_slice_mut(&mut self.values, self.len, self.dims)
    }

    pub fn push(&mut self, row: &[T]) {
        debug_assert_eq!(row.len(), self.dims);
        self.values.extend_from_slice(row);
        self.len += 1;
    }

    pub fn append(&mut self, rows: &Self) {
        debug_assert_eq!(rows.dims, self.dims);
        self.values.extend_from_slice(&rows.values);
        self.len += rows.len;
    }

    /// Keeps the rows for which `keep` is true, in order. It may change them too.
    pub fn try_retain(&mut self, mut keep: impl FnMut(&mut [T]) -> Result<bool>) -> Result<()> {
        let dims = self.dims;
        let mut kept = 0;
        for row in 0..self.len {
            if keep(self.row_mut(row))? {
                if kept != row {
                    self.values.copy_within(row * dims..(row + 1) * dims, kept * dims);
                }
                kept += 1;
            }
        }
        self.values.truncate(kept * dims);
        self.len = kept;
        Ok(())
    }

    pub fn shrink_to_fit(&mut self) {
        self.values.shrink_to_fit();
    }

    /// A copy of these rows.
    pub fn select(&self, rows: &[usize]) -> Self {
        let mut selected = Self::with_capacity(rows.len(), self.dims);
        for &row in rows {
            selected.push(self.row(row));
        }
        selected
    }

    /// A copy of these columns.
    pub fn select_columns(&self, columns: &[usize]) -> Self {
        let mut values = Vec::with_capacity(self.len * columns.len());
        for row in self.iter() {
            values.extend(columns.iter().map(|&column| row[column]));
        }
        Self { values, len: self.len, dims: columns.len() }
    }

    /// A copy of the first `dims` columns.
    pub fn leading(&self, dims: usize) -> Self {
        Self::new(self.iter().flat_map(|row| &row[..dims]).copied().collect(), dims)
    }
}

impl Matrix {
    pub fn zeros(len: usize, dims: usize) -> Self {
        Self::new(vec![0.0; len * dims], dims)
    }

    /// Builds a matrix block by block, on all threads.
    pub fn from_blocks(
        len: usize,
        dims: usize,
        exec: &Exec,
        fill: impl Fn(Range<usize>, MatMut<'_, f32>) + Sync,
    ) -> Result<Self> {
        ensure_room(len, dims, size_of::<f32>())?;
        let mut values = vec![0.0; len * dims];
        let step = block_len(dims).max(128);
        exec.map(values.chunks_mut(step * dims).enumerate(), |(number, block)| {
            let (first, len) = (number * step, block.len() / dims);
            fill(first..first + len, MatMut::from_row_major_slice_mut(block, len, dims));
            Ok(())
        })?;
        Ok(Self::new(values, dims))
    }

    /// Each column's mean.
    pub fn mean(&self) -> Vec<f32> {
        let mut sums = vec![0.0; self.dims];
        for row in self.iter() {
            for (sum, &value) in sums.iter_mut().zip(row) {
                *sum += f64::from(value);
            }
        }
        sums.into_iter().map(|sum| (sum / self.len as f64) as f32).collect()
    }
}

impl Rows for Matrix {
    fn len(&self) -> usize {
        self.len
    }

    fn dims(&self) -> usize {
        self.dims
    }

    fn values<'a>(&'a self, range: Range<usize>, _: &'a mut Vec<f32>) -> &'a [f32] {
        &self.values[range.start * self.dims..range.end * self.dims]
    }
}

/// Sums a matrix of this shape over the rows. `add` adds the part of one block, given with its
/// range, in f32; the blocks are summed in f64.
pub fn sum_blocks(
    rows: &Matrix,
    (height, width): (usize, usize),
    exec: &Exec,
    add: impl Fn(Range<usize>, MatRef<'_, f32>, &mut Mat<f32>) + Sync,
) -> Result<Mat<f64>> {
    let most_shares = ((1 << 23) / (height * width).max(1)).clamp(2, 32);
    let sums = exec.map(shares(rows.len(), 256, most_shares), |share| {
        let (mut sum, mut part) = (Mat::<f64>::zeros(height, width), Mat::zeros(height, width));
        for range in blocks(share, 512) {
            exec.check()?;
            part.fill(0.0);
            add(range.clone(), rows.view().get(range, ..), &mut part);
            faer::zip!(&mut sum, &part)
                .for_each(|faer::unzip!(sum, part)| *sum += f64::from(*part));
        }
        Ok(sum)
    })?;
    Ok(sums.into_iter().fold(Mat::zeros(height, width), |total, sum| total + sum))
}
