//! Whitening in f32, at half the cost, where the components kept are far above its rounding.

use faer::Mat;

use super::standardise::Standardiser;
use crate::error::Result;
use crate::exec::Exec;
use crate::linalg::products::{eigen, inverse_root, mean_outer_product, widened};
use crate::table::Table;

/// The most that the largest variance may exceed a kept one. The rows are then white to 1e-4.
const CONDITION: f64 = 1e3;

pub struct Covariance(Mat<f64>);

impl Covariance {
    pub fn new(table: &Table, centred: &Standardiser, exec: &Exec) -> Result<Self> {
        let (rows, exec) = (&table.store, exec.doing("computing the covariance"));
        let block = |range| centred.block::<f32>(rows, range);
        Ok(Self(widened(mean_outer_product(rows.dims(), rows.len(), None, &exec, block)?.as_ref())))
    }

    /// Of all dimensions, by Cholesky's method, which takes a tenth of an eigendecomposition's time.
    pub fn any_basis(&self) -> Option<Mat<f64>> {
        // No variance is below 1 / tr C⁻¹, and rounding is in proportion to the columns' own.
        let mean = self.0.diagonal().column_vector().sum() / self.0.nrows() as f64;
        let is_sound = |inverse: &Mat<f64>| mean * inverse.squared_norm_l2() < 10.0 * CONDITION;
        inverse_root(self.0.as_ref()).filter(is_sound).map(|inverse| inverse.transpose().to_owned())
    }

    /// Of the leading `rank` components.
    pub fn leading_basis(&self, rank: usize, exec: &Exec) -> Option<Mat<f64>> {
        exec.doing("finding principal components");
        let (variances, axes) = eigen(self.0.as_ref()).ok()?;
        let scaled = |i, k: usize| axes[(i, k)] / variances[k].sqrt();
        (CONDITION * variances[rank - 1] > variances[0])
            .then(|| Mat::from_fn(axes.nrows(), rank, scaled))
    }
}
