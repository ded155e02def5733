//! Rows in memory.

use std::ops::Range;

use faer::{Mat, MatMut, MatRef};

use super::{Rows, block_len, ensure_room};
use crate::error::Result;
use crate::exec::{Exec, blocks, shares};

#[derive(Clone, Debug, PartialEq)]
pub struct Matrix {
    values: Vec<f32>,
    dims: usize,
}

impl Matrix {
    pub fn new(values: Vec<f32>, dims: usize) -> Self {
        debug_assert!(dims > 0 && values.len().is_multiple_of(dims));
        Self { values, dims }
    }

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

    pub fn row(&self, row: usize) -> &[f32] {
        &self.values[row * self.dims..][..self.dims]
    }

    pub fn row_mut(&mut self, row: usize) -> &mut [f32] {
        &mut self.values[row * self.dims..][..self.dims]
    }

    pub fn into_values(self) -> Vec<f32> {
        self.values
    }

    pub fn as_slice(&self) -> &[f32] {
        &self.values
    }

    pub fn iter(&self) -> impl Iterator<Item = &[f32]> + Clone {
        self.values.chunks(self.dims)
    }

    pub fn view(&self) -> MatRef<'_, f32> {
        MatRef::from_row_major_slice(&self.values, self.len(), self.dims)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut [f32]> {
        self.values.chunks_mut(self.dims)
    }

    pub fn view_mut(&mut self) -> MatMut<'_, f32> {
        let len = self.len();
        MatMut::from_row_major_slice_mut(&mut self.values, len, self.dims)
    }

    pub fn mean(&self) -> Vec<f32> {
        let mut sums = vec![0.0; self.dims];
        self.iter().for_each(|row| {
            sums.iter_mut().zip(row).for_each(|(sum, &value)| *sum += f64::from(value))
        });
        sums.into_iter().map(|sum| (sum / self.len() as f64) as f32).collect()
    }

    /// The first `dims` columns.
    pub fn leading(&self, dims: usize) -> Self {
        Self::new(self.iter().flat_map(|row| &row[..dims]).copied().collect(), dims)
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        let mut values = Vec::with_capacity(rows.len() * self.dims);
        rows.iter().for_each(|&row| values.extend_from_slice(self.row(row)));
        Self::new(values, self.dims)
    }
}

impl Rows for Matrix {
    fn len(&self) -> usize {
        self.values.len() / self.dims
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
