//! Whitens rows that are nearly white already, such as a sample of whitened rows.

use faer::Mat;

use super::matrix::Matrix;
use super::products::{inverse_root, multiply_into, narrowed, second_moment};
use crate::error::{Error, Result};
use crate::exec::Exec;

/// Centres and whitens `rows`, with `ridge` added to each variance. Returns the new rows, and the
/// matrix W for which new row = W·(row − mean).
///
/// W is lower triangular, so the first r new components depend only on the first r old ones. The
/// mean is taken out after the products are summed, which is accurate only if it is small.
pub fn rewhiten(rows: &Matrix, ridge: f64, exec: &Exec) -> Result<(Matrix, Mat<f32>)> {
    let dims = rows.dims();
    let mean = rows.mean();
    let moment = second_moment(rows, &vec![1.0; rows.len()], exec)?;
    let covariance = Mat::from_fn(dims, dims, |i, j| {
        moment[(i, j)] - f64::from(mean[i] * mean[j]) + if i == j { ridge } else { 0.0 }
    });
    let Some(whitening) = inverse_root(covariance.as_ref()) else {
        return Err(Error::failure("cannot whiten a sample"));
    };
    let whitening = narrowed(whitening.as_ref());
    let whitened = Matrix::from_blocks(rows.len(), dims, exec, |range, out| {
        let centred =
            Mat::from_fn(dims, range.len(), |i, j| rows.row(range.start + j)[i] - mean[i]);
        multiply_into(out.transpose_mut(), whitening.as_ref(), centred.as_ref());
    })?;
    Ok((whitened, whitening))
}
