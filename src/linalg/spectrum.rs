//! Principal component analysis, from the covariance or from the Gram matrix, whichever is smaller.

use std::ops::Range;

use faer::{Mat, MatRef};

use super::matrix::Matrix;
use super::products::{eigen, mean_outer_product, multiply_into, widened};
use crate::error::Result;
use crate::exec::{Exec, blocks};

/// A component with less than this fraction of the largest variance is the rounding error of a
/// repeated or collinear column.
const NEGLIGIBLE_VARIANCE: f64 = 1e-10;

/// A centred table X of `len` rows and `dims` columns, which is read in blocks and never copied whole.
pub struct Centred<'a> {
    pub len: usize,
    pub dims: usize,
    /// Gives a range of the rows, as the columns of a matrix.
    pub rows: &'a (dyn Fn(Range<usize>) -> Mat<f64> + Sync),
    /// Gives a range of the columns.
    pub columns: &'a (dyn Fn(Range<usize>) -> Mat<f64> + Sync),
}

impl Centred<'_> {
    /// The leading principal variances, and their axes as columns. `rank_to_keep` is told how many
    /// components are not negligible, and returns how many are wanted.
    pub fn principal(
        &self,
        rank_to_keep: impl FnOnce(usize) -> usize,
        exec: &Exec,
    ) -> Result<(Vec<f64>, Mat<f64>)> {
        let Self { len, dims, .. } = *self;
        // The Gram matrix XXᵀ/n has the same non-zero eigenvalues as the covariance XᵀX/n.
        let uses_gram = dims > len;
        let summing = exec.doing("computing the covariance");
        let symmetric = if uses_gram {
            mean_outer_product(len, dims, None, &summing, self.columns)?
                * (dims as f64 / len as f64)
        } else {
            mean_outer_product(dims, len, None, &summing, self.rows)?
        };

        let decomposing = exec.doing("finding principal components");
        let (mut variances, vectors) = eigen(symmetric.as_ref())?;
        let negligible = NEGLIGIBLE_VARIANCE * variances[0];
        let available = variances.iter().take_while(|&&v| v > negligible).count().max(1);
        variances.truncate(rank_to_keep(available).min(available));

        let vectors = vectors.get(.., ..variances.len());
        let axes = if uses_gram {
            self.axes_from_gram(vectors, &variances, &decomposing)?
        } else {
            vectors.to_owned()
        };
        Ok((variances, axes))
    }

    /// An eigenvector w of the Gram matrix, with eigenvalue λ, gives the axis Xᵀw / √(nλ).
    fn axes_from_gram(
        &self,
        vectors: MatRef<'_, f64>,
        variances: &[f64],
        exec: &Exec,
    ) -> Result<Mat<f64>> {
        const COLUMNS_PER_TASK: usize = 256;
        let scale = |i, k: usize| vectors[(i, k)] / (self.len as f64 * variances[k]).sqrt();
        let scaled = Mat::from_fn(self.len, variances.len(), scale);

        // A block of X's columns gives a block of the rows of `axes`.
        let mut axes = Mat::zeros(self.dims, variances.len());
        let mut tasks = Vec::new();
        let mut remaining = axes.as_mut();
        for range in blocks(0..self.dims, COLUMNS_PER_TASK) {
            let (part, after) = remaining.split_at_row_mut(range.len());
            tasks.push((range, part));
            remaining = after;
        }
        exec.map(tasks, |(range, part)| {
            multiply_into(part, (self.columns)(range).transpose(), scaled.as_ref());
            Ok(())
        })?;
        Ok(axes)
    }
}

/// Up to `count` principal variances, and their axes, of rows that are already centred.
pub fn principal_axes(rows: &Matrix, count: usize, exec: &Exec) -> Result<(Vec<f64>, Mat<f64>)> {
    let centred = Centred {
        len: rows.len(),
        dims: rows.dims(),
        rows: &|range| widened(rows.view().get(range, ..).transpose()),
        columns: &|range| widened(rows.view().get(.., range)),
    };
    centred.principal(|_| count, exec)
}
