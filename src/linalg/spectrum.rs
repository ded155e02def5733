//! Principal component analysis. A few components of a large table come from a truncated SVD, and
//! all others from the covariance or the Gram matrix, whichever is smaller.

use faer::{Mat, MatRef};

use super::centred::{Centred, count_real};
use super::matrix::Matrix;
use super::products::{eigen, mean_outer_product, multiply_into};
use crate::error::Result;
use crate::exec::{Exec, blocks};

/// A full decomposition of this size takes about half a second, and its cost grows as the cube.
const LARGEST_QUICK_DECOMPOSITION: usize = 1000;
/// The truncated SVD pays if no more than one component in this many is wanted.
const COMPONENTS_PER_WANTED: usize = 4;
/// After this many rounds, a component with 1.3 times the variance of the first that is left out is
/// within 3 degrees of its axis. Weaker ones are hardly told from noise by any decomposition.
pub const MOST_ROUNDS: usize = 12;

/// Whether the truncated SVD is the quicker way to so many components of a table of this shape.
pub fn is_worth_truncating(len: usize, dims: usize, components: usize) -> bool {
    let size = len.min(dims);
    size > LARGEST_QUICK_DECOMPOSITION && components <= size / COMPONENTS_PER_WANTED
}

impl Centred<'_> {
    /// The leading principal variances, and their axes as columns. `rank_to_keep` is told how many
    /// components are not negligible, as far as that is known, and returns how many are wanted.
    /// `expected` is its answer if none is negligible.
    pub fn principal(
        &self,
        expected: usize,
        rank_to_keep: impl FnOnce(usize) -> usize,
        exec: &Exec,
    ) -> Result<(Vec<f64>, Mat<f64>)> {
        if !is_worth_truncating(self.len, self.dims, expected) {
            return self.by_full_decomposition(rank_to_keep, exec);
        }
        let (mut variances, axes) =
            self.leading(expected, MOST_ROUNDS, &exec.doing("finding principal components"))?;
        let real = count_real(&variances);
        let available = if real < variances.len() { real } else { self.len.min(self.dims) };
        variances.truncate(rank_to_keep(available).min(real));
        let axes = axes.get(.., ..variances.len()).to_owned();
        Ok((variances, axes))
    }

    fn by_full_decomposition(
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
        let available = count_real(&variances);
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
    Centred::with(rows, |centred| centred.principal(count, |_| count, exec))
}
