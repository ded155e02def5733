//! Solves (C + ridge·I)·s = v, where C is the covariance of centred rows X.

use std::ops::Range;

use faer::linalg::solvers::Solve;
use faer::{Mat, MatRef, Side};

use super::matrix::Matrix;
use super::products::{mean_outer_product, narrowed, product, widened};
use crate::error::{Error, Result};
use crate::exec::Exec;

/// A column s for each column v of `vectors`. The products with X are in single precision, as X is, so
/// the ridge must be well above the rounding of C.
pub fn ridge_solve(
    rows: &Matrix,
    ridge: f64,
    vectors: MatRef<'_, f32>,
    exec: &Exec,
) -> Result<Mat<f64>> {
    let x = rows.view();
    let (len, dims) = x.shape();
    if dims <= len {
        let block = |range: Range<usize>| x.get(range, ..).transpose().to_owned();
        let covariance = mean_outer_product(dims, len, None, exec, block)?;
        return solve(widened(covariance.as_ref()), ridge, vectors);
    }
    // With more columns than rows, Woodbury's identity needs only the Gram matrix G = XXᵀ/n:
    // s = (v − Xᵀ·(G + ridge·I)⁻¹·Xv/n) / ridge.
    let gram = mean_outer_product(len, dims, None, exec, |range| x.get(.., range).to_owned())?;
    let gram = widened(gram.as_ref()) * (dims as f64 / len as f64);
    let weights = solve(gram, ridge, product(x, vectors).as_ref())? / len as f64;
    let explained = product(x.transpose(), narrowed(weights.as_ref()).as_ref());
    Ok((widened(vectors) - widened(explained.as_ref())) / ridge)
}

/// Only the lower triangle of the matrix is read.
fn solve(mut matrix: Mat<f64>, ridge: f64, vectors: MatRef<'_, f32>) -> Result<Mat<f64>> {
    for j in 0..matrix.nrows() {
        matrix[(j, j)] += ridge;
    }
    let cholesky =
        matrix.llt(Side::Lower).map_err(|_| Error::failure("a covariance is singular"))?;
    Ok(cholesky.solve(widened(vectors)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::linalg::products::second_moment;

    #[test]
    fn it_inverts_the_covariance_of_tall_and_wide_rows() {
        for (len, dims) in [(9, 4), (4, 9)] {
            let values = (0..len * dims).map(|n| (n as f32).powi(2).sin());
            let rows = Matrix::new(values.collect(), dims);
            let exec = Exec::new(Some(1)).unwrap();
            let identity = Mat::<f64>::identity(dims, dims);
            let matrix = second_moment(&rows, &vec![1.0; len], &exec).unwrap() + &identity * 0.1;
            let solved =
                ridge_solve(&rows, 0.1, narrowed(matrix.as_ref()).as_ref(), &exec).unwrap();
            assert!((solved - identity).norm_max() < 1e-4, "{len} x {dims}");
        }
    }
}
