//! Whitening from products in single precision, which costs half as much. It is used only if
//! the variances that are kept lie far above the rounding error.

use faer::{Mat, MatRef};

use super::standardise::Standardiser;
use crate::error::Result;
use crate::exec::Exec;
use crate::linalg::products::{eigen, inverse_root, mean_outer_product, narrowed, widened};
use crate::linalg::{MOST_ROUNDS, covariance_times, leading_eigenvectors};
use crate::table::Table;

/// The largest allowed ratio of the greatest variance to one that is kept. The covariance of the
/// whitened rows is then within 1e-4 of the identity.
const MAX_CONDITION: f64 = 1e3;

/// The lower triangle of a covariance C that was summed in single precision.
pub struct QuickCovariance(Mat<f64>);

impl QuickCovariance {
    /// The covariance of the standardised rows. The standardiser must centre them.
    pub fn new(table: &Table, standardiser: &Standardiser, exec: &Exec) -> Result<Self> {
        let exec = exec.doing("computing the covariance");
        let rows = &table.store;
        let block = |range| standardiser.block::<f32>(rows, range);
        let covariance = mean_outer_product(rows.dims(), rows.len(), None, &exec, block)?;
        Ok(Self(widened(covariance.as_ref())))
    }

    /// A basis that whitens all dimensions, from the Cholesky factor. That takes a tenth of the
    /// time of an eigendecomposition. Returns `None` if C is badly conditioned.
    pub fn cholesky_basis(&self) -> Option<Mat<f64>> {
        let whitener = inverse_root(self.0.as_ref())?;
        // No eigenvalue is below 1 / tr C⁻¹, and tr C⁻¹ is the whitener's squared norm. It is
        // compared with the columns' mean variance, to which the rounding error is proportional.
        let mean_variance = self.0.diagonal().column_vector().sum() / self.0.nrows() as f64;
        let is_well_conditioned = mean_variance * whitener.squared_norm_l2() < 10.0 * MAX_CONDITION;
        is_well_conditioned.then(|| whitener.transpose().to_owned())
    }

    pub fn principal_basis(&self, rank: usize, exec: &Exec) -> Option<Mat<f64>> {
        exec.doing("finding principal components");
        principal_basis(self.0.as_ref(), rank)
    }
}

/// A basis that whitens the first `rank` principal components. Returns `None` if the last of them is
/// too faint.
pub fn principal_basis(covariance: MatRef<'_, f64>, rank: usize) -> Option<Mat<f64>> {
    let (variances, axes) = eigen(covariance).ok()?;
    whitening(&variances, &axes, rank)
}

/// The same by the truncated SVD, which needs no covariance. The standardiser must centre the rows.
pub fn truncated_basis(
    table: &Table,
    standardiser: &Standardiser,
    rank: usize,
    exec: &Exec,
) -> Result<Option<Mat<f64>>> {
    let exec = exec.doing("finding principal components");
    let rows = |range| standardiser.block::<f32>(&table.store, range);
    let multiply = |vectors: MatRef<'_, f64>| {
        let product =
            covariance_times(&rows, table.len(), narrowed(vectors).as_ref(), &exec.silent())?;
        Ok(widened(product.as_ref()))
    };
    let (variances, axes) =
        leading_eigenvectors(&multiply, table.dims(), rank, MOST_ROUNDS, &exec)?;
    Ok(whitening(&variances, &axes, rank))
}

fn whitening(variances: &[f64], axes: &Mat<f64>, rank: usize) -> Option<Mat<f64>> {
    let is_well_conditioned = MAX_CONDITION * variances[rank - 1] > variances[0];
    let whitened = |i, k: usize| axes[(i, k)] / variances[k].sqrt();
    is_well_conditioned.then(|| Mat::from_fn(axes.nrows(), rank, whitened))
}
