//! The axes that the most remote rows share.
//!
//! Each of those rows x is whitened by the covariance C of the ordinary rows, and normalised to a
//! direction v. The axes are the top eigenvectors of mean[vvᵀ], weighted by their eigenvalues. They come
//! from the inner products of the v, which are those of the x under C⁻¹, so no row is ever whitened.

use faer::Mat;

use crate::error::Result;
use crate::exec::Exec;
use crate::linalg::products::{add_scaled, eigen, product, widened};
use crate::linalg::{Matrix, count_real, ridge_solve};
use crate::measures::ranking;
use crate::model::LinearScore;

/// The number of shared axes. More can hold more groups, and add more noise to the score.
const AXES: usize = 8;
/// The axes are fitted to the most remote row in this many. More rows would dilute a rare group.
const ROWS_PER_REMOTE_ROW: usize = 20;
/// This is added to every variance, so that the faintest components are not magnified without
/// limit. A larger ridge is steadier with few rows, and whitens less completely.
const RIDGE: f64 = 0.1;

pub fn shared_axes(rows: &Matrix, remoteness: &[f64], exec: &Exec) -> Result<Vec<LinearScore>> {
    let order = ranking(remoteness);
    let (remote, ordinary) = order.split_at(order.len().div_ceil(ROWS_PER_REMOTE_ROW));
    let (mut remote, mut ordinary) = (rows.select(remote), rows.select(ordinary));
    let mean = ordinary.mean();
    for row in remote.iter_mut().chain(ordinary.iter_mut()) {
        add_scaled(row, -1.0, &mean);
    }
    let solved = ridge_solve(&ordinary, RIDGE, remote.view().transpose(), exec)?;
    let inner_products = product(widened(remote.view()).as_ref(), solved.as_ref());

    // A row at the mean has no direction, and counts as 0.
    let count = remote.len();
    let scale = |i: usize| (inner_products[(i, i)] * count as f64).sqrt().recip();
    let scales: Vec<_> =
        (0..count).map(scale).map(|own| if own.is_finite() { own } else { 0.0 }).collect();
    let gram = Mat::from_fn(count, count, |i, j| inner_products[(i, j)] * scales[i] * scales[j]);
    let (eigenvalues, eigenvectors) = eigen(gram.as_ref())?;

    // An eigenvector e of the Gram matrix gives the unit axis Σ eᵢ·scaleᵢ·xᵢ / √λ among whitened rows.
    let axis_count = count_real(&eigenvalues).min(AXES).min(rows.dims());
    let coefficient = |i, k: usize| eigenvectors[(i, k)] * scales[i] * eigenvalues[k].sqrt();
    let weights = product(solved.as_ref(), Mat::from_fn(count, axis_count, coefficient).as_ref());
    let mut axes = Vec::new();
    for weights in weights.col_iter() {
        let mut score = LinearScore { weights: weights.iter().copied().collect(), offset: 0.0 };
        score.offset = -score.of(&mean);
        if score.offset.is_finite() {
            axes.push(score);
        }
    }
    Ok(axes)
}
