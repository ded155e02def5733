//! Regularised whitening: a matrix W with WᵀW = (C + ridge·I)⁻¹, where C is the covariance of
//! centred rows X.

use faer::Mat;

use super::matrix::Matrix;
use super::products::{
    eigen, inverse_root, mean_outer_product, narrowed, product, second_moment, widened,
};
use crate::error::{Error, Result};
use crate::exec::Exec;

/// This is added to every variance, so that the faintest components are not magnified without
/// limit. A larger ridge is steadier with few rows, and whitens less completely.
const RIDGE: f64 = 0.1;

/// The matrix W, in the form that is cheaper for the shape of X.
pub enum Whitener {
    /// The inverse of the Cholesky factor of C + ridge·I.
    Triangular(Mat<f64>),
    /// W = I/√ridge + Xᵀ·core·X, for X with more columns than rows. It needs no matrix as large as C.
    Symmetric { rows: Matrix, core: Mat<f64> },
}

impl Whitener {
    /// The rows must be centred.
    pub fn new(rows: Matrix, exec: &Exec) -> Result<Self> {
        if rows.dims() > rows.len() {
            return Self::symmetric(rows, exec);
        }
        let mut covariance = second_moment(&rows, &vec![1.0; rows.len()], exec)?;
        for j in 0..rows.dims() {
            covariance[(j, j)] += RIDGE;
        }
        match inverse_root(covariance.as_ref()) {
            Some(matrix) => Ok(Self::Triangular(matrix)),
            None => Err(Error::failure("cannot whiten the ordinary rows")),
        }
    }

    /// The core has the eigenvectors of the Gram matrix XXᵀ/n. For an eigenvalue λ of that, its own
    /// is (1/√(λ + ridge) − 1/√ridge) / nλ.
    fn symmetric(rows: Matrix, exec: &Exec) -> Result<Self> {
        let len = rows.len();
        let dims = rows.dims();
        let columns = |range| widened(rows.view().get(.., range));
        let (values, vectors) =
            eigen(mean_outer_product(len, dims, None, exec, columns)?.as_ref())?;
        let core_value = |k: usize| {
            let lambda = values[k].max(0.0) * dims as f64 / len as f64;
            // The formula is rearranged so that it holds at λ = 0 too.
            let root = (lambda + RIDGE).sqrt();
            -1.0 / (len as f64 * RIDGE.sqrt() * root * (RIDGE.sqrt() + root))
        };
        let scaled = Mat::from_fn(len, len, |i, k| vectors[(i, k)] * core_value(k));
        let core = product(scaled.as_ref(), vectors.transpose());
        Ok(Self::Symmetric { rows, core })
    }

    /// W·vectors, or Wᵀ·vectors if `transposed` is set.
    pub fn times(&self, vectors: Mat<f64>, transposed: bool) -> Mat<f64> {
        match self {
            Self::Triangular(w) if transposed => product(w.transpose(), vectors.as_ref()),
            Self::Triangular(w) => product(w.as_ref(), vectors.as_ref()),
            Self::Symmetric { rows, core } => {
                // The products with X are in single precision, as X is.
                let scores = product(rows.view(), narrowed(vectors.as_ref()).as_ref());
                let weights = product(core.as_ref(), widened(scores.as_ref()).as_ref());
                let correction =
                    product(rows.view().transpose(), narrowed(weights.as_ref()).as_ref());
                widened(correction.as_ref()) + vectors / RIDGE.sqrt()
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_inverts_the_covariance_of_tall_and_wide_rows() {
        for (len, dims) in [(9, 4), (4, 9)] {
            let values = (0..len * dims).map(|n| (n as f32).powi(2).sin());
            let rows = Matrix::new(values.collect(), dims);
            let exec = Exec::new(Some(1)).unwrap();
            let identity = Mat::<f64>::identity(dims, dims);
            let covariance =
                second_moment(&rows, &vec![1.0; len], &exec).unwrap() + &identity * RIDGE;
            let whitener = Whitener::new(rows, &exec).unwrap();
            let error = whitener.times(whitener.times(covariance, false), true) - identity;
            assert!(error.norm_max() < 1e-4, "{len} x {dims}");
        }
    }
}
