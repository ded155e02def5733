//! A matrix W with WᵀW = (C + ridge)⁻¹, for the covariance C of centred rows X.

use faer::Mat;

use super::matrix::Matrix;
use super::products::{
    eigen, inverse_root, mean_outer_product, narrowed, product, second_moment, widened,
};
use crate::error::{Error, Result};
use crate::exec::Exec;

/// Added to each variance, so that the faintest components are no axes.
const RIDGE: f64 = 0.1;

pub enum Whitener {
    Triangular(Mat<f64>),
    /// With more columns than rows, W = I/√ridge + Xᵀ·mix·X, which needs no further copy of X.
    Symmetric {
        rows: Matrix,
        mix: Mat<f64>,
    },
}

impl Whitener {
    pub fn new(rows: Matrix, exec: &Exec) -> Result<Self> {
        let (len, dims) = (rows.len(), rows.dims());
        if dims > len {
            let columns = |range| widened(rows.view().get(.., range));
            let (values, vectors) =
                eigen(mean_outer_product(len, dims, None, exec, columns)?.as_ref())?;
            // (1/√(λ + ridge) − 1/√ridge) / nλ, in a form that holds at λ = 0.
            let change = |k: usize| {
                let root = (values[k].max(0.0) * dims as f64 / len as f64 + RIDGE).sqrt();
                -1.0 / (len as f64 * RIDGE.sqrt() * root * (RIDGE.sqrt() + root))
            };
            let scaled = Mat::from_fn(len, len, |i, k| vectors[(i, k)] * change(k));
            return Ok(Self::Symmetric {
                mix: product(scaled.as_ref(), vectors.transpose()),
                rows,
            });
        }
        let mut covariance = second_moment(&rows, &vec![1.0; len], exec)?;
        (0..dims).for_each(|j| covariance[(j, j)] += RIDGE);
        let whitener = inverse_root(covariance.as_ref()).map(Self::Triangular);
        whitener.ok_or_else(|| Error::failure("cannot whiten the ordinary rows"))
    }

    pub fn times(&self, vectors: Mat<f64>, transposed: bool) -> Mat<f64> {
        match self {
            Self::Triangular(w) if transposed => product(w.transpose(), vectors.as_ref()),
            Self::Triangular(w) => product(w.as_ref(), vectors.as_ref()),
            Self::Symmetric { rows, mix } => {
                let along = product(rows.view(), narrowed(vectors.as_ref()).as_ref());
                let mixed =
                    narrowed(product(mix.as_ref(), widened(along.as_ref()).as_ref()).as_ref());
                widened(product(rows.view().transpose(), mixed.as_ref()).as_ref())
                    + vectors / RIDGE.sqrt()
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
            let (rows, exec) = (Matrix::new(values.collect(), dims), Exec::new(Some(1)).unwrap());
            let identity = Mat::<f64>::identity(dims, dims);
            let covariance =
                second_moment(&rows, &vec![1.0; len], &exec).unwrap() + &identity * RIDGE;
            let whitener = Whitener::new(rows, &exec).unwrap();
            let error = whitener.times(whitener.times(covariance, false), true) - identity;
            assert!(error.norm_max() < 1e-4, "{len} x {dims}");
        }
    }
}
