//! Some rows of a space, with the moments that a discriminant needs.

use faer::Mat;

use super::space::{Space, centre};
use crate::linalg::Matrix;
use crate::linalg::products::{inverse_root, narrowed, product, widened};
use crate::tuning::{RIDGE_PER_COMPONENT, WITHIN_RIDGE};

pub struct Group {
    /// Positions among the space's rows.
    pub members: Vec<usize>,
    pub mean: Vec<f32>,
    /// The members' rows, less their mean.
    pub residuals: Matrix,
    /// Σ r·rᵀ over the residuals r.
    scatter: Mat<f64>,
}

impl Group {
    pub fn new(members: Vec<usize>, space: &Space) -> Self {
        let mut residuals = space.rows.select(&members);
        let mean = centre(&mut residuals);
        let scatter = widened(product(residuals.view().transpose(), residuals.view()).as_ref());
        Self { members, mean, residuals, scatter }
    }

    pub fn len(&self) -> usize {
        self.members.len()
    }
}

/// A matrix W such that the rows of X·W are white within these groups. Their pooled covariance is
/// first shrunk towards a sphere, the more so if the rows are few.
pub fn within_whitening(groups: &[&Group], space: &Space) -> Mat<f32> {
    /// It keeps the covariance invertible even if each group is a single point.
    const MIN_VARIANCE: f64 = 1e-12;
    let dims = space.rows.dims();
    let len = groups.iter().map(|group| group.len()).sum::<usize>() as f64;
    let mut covariance = space.rounding.clone();
    for group in groups {
        covariance += &group.scatter * (1.0 / len);
    }
    let mean_variance = (0..dims).map(|j| covariance[(j, j)]).sum::<f64>() / dims as f64;
    for j in 0..dims {
        covariance[(j, j)] +=
            mean_variance * (WITHIN_RIDGE + RIDGE_PER_COMPONENT * dims as f64 / len) + MIN_VARIANCE;
    }
    match inverse_root(covariance.as_ref()) {
        Some(root) => narrowed(root.transpose()),
        None => Mat::identity(dims, dims),
    }
}
