//! The affine map from stored rows to prepared rows, applied a block at a time.

use std::ops::Range;

use faer::{Mat, MatMut};

use super::standardise::Standardiser;
use crate::error::Result;
use crate::exec::{Exec, blocks};
use crate::linalg::products::multiply_into;
use crate::linalg::{Matrix, Rows};

/// About how many input values are standardised at once. It bounds each thread's scratch memory.
const VALUES_PER_BATCH: usize = 1 << 19;
/// Very wide rows are still taken up to this many at once, since thinner products are slow.
const MIN_BATCH_ROWS: usize = 128;

/// prepared row = basisᵀ · standardised row
pub struct RowMap {
    pub standardiser: Standardiser,
    /// The components, as columns. This is `None` if the rows are only standardised.
    pub basis: Option<Mat<f64>>,
    /// The basis in single precision, if that is exact enough. It halves the cost of the product.
    pub basis_f32: Option<Mat<f32>>,
}

impl RowMap {
    /// Maps `len` rows, from row `first` on.
    pub fn apply(&self, rows: &dyn Rows, first: usize, len: usize, exec: &Exec) -> Result<Matrix> {
        let rank = self.basis.as_ref().map_or(rows.dims(), Mat::ncols);
        // The input can be far wider than the output, so a block of the output is filled in batches.
        let batch_rows = (VALUES_PER_BATCH / rows.dims()).max(rank.min(MIN_BATCH_ROWS));
        Matrix::from_blocks(len, rank, exec, |block, mut out| {
            let offset = first + block.start;
            for batch in blocks(0..block.len(), batch_rows) {
                let source = offset + batch.start..offset + batch.end;
                self.fill(rows, source, out.as_mut().get_mut(batch, ..));
            }
        })
    }

    /// Maps the rows in `range` into the rows of `out`.
    fn fill(&self, rows: &dyn Rows, range: Range<usize>, out: MatMut<'_, f32>) {
        let (len, rank) = out.shape();
        // The standardiser writes each row as a column, so all matrices here are transposed.
        let out = out.transpose_mut();
        match (&self.basis_f32, &self.basis) {
            (Some(basis), _) => with_scratch(rows.dims(), len, |mut standardised| {
                self.standardiser.fill(rows, range, standardised.as_mut());
                multiply_into(out, basis.transpose(), standardised.as_ref());
            }),
            (None, Some(basis)) => with_scratch(rows.dims(), len, |mut standardised| {
                self.standardiser.fill(rows, range, standardised.as_mut());
                with_scratch(rank, len, |mut prepared| {
                    multiply_into(prepared.as_mut(), basis.transpose(), standardised.as_ref());
                    faer::zip!(out, &prepared).for_each(|faer::unzip!(out, z)| *out = *z as f32);
                });
            }),
            (None, None) => self.standardiser.fill(rows, range, out),
        }
    }
}

/// Lends `work` a matrix of zeros that lives in a plain `Vec`. faer's own matrices are aligned, and
/// glibc often cannot reuse an aligned block once it is freed. That added up to 130 MB to the peak
/// memory of a large table.
fn with_scratch<T: Copy + Default>(height: usize, width: usize, work: impl FnOnce(MatMut<'_, T>)) {
    let mut values = vec![T::default(); height * width];
    work(MatMut::from_column_major_slice_mut(&mut values, height, width));
}
