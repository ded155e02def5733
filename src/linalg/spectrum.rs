//! The eigenvalues and eigenvectors of a covariance, by the cheaper of two ways.

use std::ops::Range;

use faer::Mat;

use super::matrix::Matrix;
use super::products::{eigen, mean_outer_product, multiply_into, widened};
use crate::error::Result;
use crate::exec::{Exec, blocks};

/// A component with less than this share of the largest variance is the rounding error of a
/// repeated or collinear column.
const NEGLIGIBLE: f64 = 1e-10;

/// Centred rows, given both a block of rows at a time and a block of columns at a time. Either
/// comes as the columns of a matrix.
pub struct Centred<'a> {
    pub len: usize,
    pub dims: usize,
    pub rows: &'a (dyn Fn(Range<usize>) -> Mat<f64> + Sync),
    pub columns: &'a (dyn Fn(Range<usize>) -> Mat<f64> + Sync),
}

impl Centred<'_> {
    /// The leading variances, and their axes as columns. `keep` is told how many there are, and
    /// says how many are wanted.
    pub fn principal(
        &self,
        keep: impl FnOnce(usize) -> usize,
        exec: &Exec,
    ) -> Result<(Vec<f64>, Mat<f64>)> {
        let (len, dims) = (self.len, self.dims);
        // With more columns than rows, the Gram matrix is the smaller and has the same spectrum.
        let wide = dims > len;
        let working = exec.doing("computing the covariance");
        let moments = if wide {
            mean_outer_product(len, dims, None, &working, self.columns)?
                * (dims as f64 / len as f64)
        } else {
            mean_outer_product(dims, len, None, &working, self.rows)?
        };
        let working = exec.doing("finding principal components");
        let (mut variances, vectors) = eigen(moments.as_ref())?;
        let available =
            variances.iter().take_while(|&&v| v > NEGLIGIBLE * variances[0]).count().max(1);
        variances.truncate(keep(available).min(available));

        let vectors = vectors.get(.., ..variances.len());
        if !wide {
            return Ok((variances, vectors.to_owned()));
        }
        // v = Xᵀw / √(nλ) for an eigenvector w of the Gram matrix.
        let scale = |i, k: usize| vectors[(i, k)] / (len as f64 * variances[k]).sqrt();
        let scaled = Mat::from_fn(len, variances.len(), scale);
        let mut axes = Mat::zeros(dims, variances.len());
        let mut rest = Some(axes.as_mut());
        let parts = blocks(0..dims, 256).filter_map(|range| {
            let (part, later) = rest.take()?.split_at_row_mut(range.len());
            rest = Some(later);
            Some((range, part))
        });
        working.map(parts, |(range, part)| {
            multiply_into(part, (self.columns)(range).transpose(), scaled.as_ref());
            Ok(())
        })?;
        Ok((variances, axes))
    }
}

/// Up to `count` principal variances and axes of rows that are centred already.
pub fn principal_axes(rows: &Matrix, count: usize, exec: &Exec) -> Result<(Vec<f64>, Mat<f64>)> {
    let (by_rows, by_columns) = (
        |range: Range<usize>| widened(rows.view().get(range, ..).transpose()),
        |range: Range<usize>| widened(rows.view().get(.., range)),
    );
    Centred { len: rows.len(), dims: rows.dims(), rows: &by_rows, columns: &by_columns }
        .principal(|_| count, exec)
}
