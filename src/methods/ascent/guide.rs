//! Pulls the starts of an ascent towards where the third moments of the rows suggest a rare group.
//!
//! With few rows for each component, a start feels a group's direction u only once its cosine with u
//! is about a third, and gets there by luck. Two contractions of the third moments T = mean[z ⊗ z ⊗ z]
//! know something of u wherever the start is:
//!
//! - the vector v = Σₖ T(eₖ, eₖ, ·), which has a cosine of about 0.2 with u;
//! - the matrix A = KᵀK, where K is T unfolded, for which uᵀAu is larger than is typical.
//!
//! Neither finds the group by itself. But their noise is nearly independent of the gradient's, so
//! adding v and A·u to the gradient makes a start many times as likely to arrive.

use faer::Mat;

use crate::error::Result;
use crate::exec::{Exec, blocks, shares};
use crate::linalg::Matrix;
use crate::linalg::products::{add_product, add_scaled, dot, narrowed, product, widened};
use crate::tuning::{SKEW_PULL, THIRD_MOMENT_PULL};

/// A takes rows² · components operations, so it is only used with at most this many rows, and this many
/// for each component. It then costs less than the ascent, which seldom needs it with more rows.
const MOST_ROWS: usize = 8000;
const MOST_ROWS_PER_COMPONENT: usize = 16;

/// The pull on a direction u is `constant` + `linear`·u.
pub struct Guide {
    constant: Vec<f32>,
    linear: Option<Mat<f32>>,
}

impl Guide {
    /// The guide for these white rows. `skew` is v as a unit vector.
    pub fn new(rows: &Matrix, skew: &[f32], exec: &Exec) -> Result<Self> {
        // This is the size of a gradient's own noise.
        let noise = (rows.dims() as f64 / rows.len() as f64).sqrt();
        let mut linear = None;
        if rows.len() <= MOST_ROWS.min(MOST_ROWS_PER_COMPONENT * rows.dims()) {
            let spread = with_unit_spread(unfolded_square(rows, exec)?);
            linear = spread.map(|own| narrowed((own * (THIRD_MOMENT_PULL * noise)).as_ref()));
        }
        let constant = skew.iter().map(|weight| weight * (SKEW_PULL * noise) as f32).collect();
        Ok(Self { constant, linear })
    }

    /// Adds the pull on each column of `u` to its gradient, times that start's strength.
    pub fn pull(&self, u: &Mat<f32>, strengths: &[f32], gradients: &mut Mat<f32>) {
        let linear_parts = self.linear.as_ref().map(|linear| product(linear.as_ref(), u.as_ref()));
        for (start, &strength) in strengths.iter().enumerate() {
            let gradient = gradients.col_as_slice_mut(start);
            add_scaled(gradient, strength, &self.constant);
            if let Some(linear_parts) = &linear_parts {
                add_scaled(gradient, strength, linear_parts.col_as_slice(start));
            }
        }
    }
}

/// Σ wᵢⱼ·zᵢzⱼᵀ over the pairs of different rows, where wᵢⱼ is ⟨zᵢ, zⱼ⟩² less what the two norms explain.
///
/// With every pair and nothing taken off, that is n²·KᵀK. A row's term with itself would swamp the rest,
/// and the part of the norms would repeat v. On white rows, ⟨zᵢ, zⱼ⟩² has the mean ‖zᵢ‖² over j.
fn unfolded_square(rows: &Matrix, exec: &Exec) -> Result<Mat<f64>> {
    const ROWS_PER_BLOCK: usize = 192;
    let dims = rows.dims();
    let z = rows.view().to_owned();
    let squares: Vec<_> = rows.iter().map(|row| dot(row, row) as f32).collect();
    let sums = exec.map(shares(rows.len(), ROWS_PER_BLOCK, 8), |share| {
        let mut sum = Mat::zeros(dims, dims);
        for range in blocks(share, ROWS_PER_BLOCK) {
            exec.check()?;
            let block = rows.view().get(range.clone(), ..);
            let mut weights = product(z.as_ref(), block.transpose());
            for (place, j) in range.enumerate() {
                let weights = weights.col_as_slice_mut(place);
                for (weight, square) in weights.iter_mut().zip(&squares) {
                    *weight = *weight * *weight - (square + squares[j] - dims as f32);
                }
                weights[j] = 0.0;
            }
            let weighted_sums = product(rows.view().transpose(), weights.as_ref());
            add_product(sum.as_mut(), weighted_sums.as_ref(), block);
        }
        Ok(widened(sum.as_ref()))
    })?;
    Ok(sums.into_iter().fold(Mat::zeros(dims, dims), |total, sum| total + sum))
}

/// A symmetric matrix, shifted and scaled so that its eigenvalues have mean 0 and variance 1. Returns
/// `None` if they are all equal.
fn with_unit_spread(mut matrix: Mat<f64>) -> Option<Mat<f64>> {
    let dims = matrix.nrows();
    let mean = matrix.diagonal().column_vector().sum() / dims as f64;
    for k in 0..dims {
        matrix[(k, k)] -= mean;
    }
    let deviation = matrix.norm_l2() / (dims as f64).sqrt();
    deviation.is_normal().then(|| matrix / deviation)
}
