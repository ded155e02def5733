//! Symmetric FastICA with the log cosh contrast (Hyvärinen and Oja), on every whitened component.

use faer::Mat;

use crate::error::Result;
use crate::exec::{Exec, blocks, vectorised};
use crate::judge::Candidate;
use crate::linalg::products::{LANES, add_product, eigen, multiply_into, narrowed, product};
use crate::linalg::{Matrix, sum_blocks};
use crate::methods::context::Context;
use crate::methods::method::{Method, converged_or_step_limit};
use crate::methods::starts;
use crate::methods::status::Status;
use crate::model::Stop;

/// E[log cosh y] for a standard Gaussian y.
const GAUSSIAN_LOG_COSH: f64 = 0.374_567_207_491_438;

/// A product of this many factors of at most 2 fits an f32.
const ROWS_PER_BLOCK: usize = 104;

/// The state of FastICA.
pub struct FastIca {
    /// An orthonormal column w for each independent component.
    unmixing: Mat<f64>,
    /// The fixed-point update of each column, before they are made orthonormal again.
    update: Mat<f64>,
    /// The components, least Gaussian first.
    candidates: Vec<Candidate>,
    /// The largest 1 − |⟨new w, old w⟩| in the last step.
    change: f64,
    steps_taken: usize,
}

impl FastIca {
    pub fn start(context: &Context<'_>) -> Result<Self> {
        let dims = context.prepared.rank();
        let unmixing = orthonormalised(&starts::gaussian(dims, dims, 0, context))?;
        Self::at(unmixing, &context.prepared.rows, context.exec)
    }

    /// The independent components of white rows, as unit columns. The iteration begins at the rows'
    /// own axes, and ends at the tolerance or after `max_steps`.
    pub fn components(
        rows: &Matrix,
        max_steps: usize,
        tolerance: f64,
        exec: &Exec,
    ) -> Result<Mat<f32>> {
        let mut ica = Self::at(Mat::identity(rows.dims(), rows.dims()), rows, exec)?;
        while ica.steps_taken < max_steps && ica.change >= tolerance {
            ica = ica.next(rows, exec)?;
        }
        Ok(narrowed(ica.unmixing.as_ref()))
    }

    fn next(&self, rows: &Matrix, exec: &Exec) -> Result<Self> {
        let next = orthonormalised(&self.update)?;
        let change_of = |k| 1.0 - (next.col(k).transpose() * self.unmixing.col(k)).abs();
        let change = (0..next.ncols()).map(change_of).fold(0.0, f64::max);
        Ok(Self { change, steps_taken: self.steps_taken + 1, ..Self::at(next, rows, exec)? })
    }

    /// Measures these components, and computes the update mean[tanh(y)·z] − mean[1 − tanh²(y)]·w,
    /// where y = ⟨z, w⟩.
    fn at(unmixing: Mat<f64>, rows: &Matrix, exec: &Exec) -> Result<Self> {
        let dims = unmixing.nrows();
        let unmixing_f32 = narrowed(unmixing.as_ref());
        // Each component has a vector lane of its own, as in the ascent's kernel.
        let width = dims.next_multiple_of(LANES);
        let mut padded = Mat::zeros(width, dims);
        padded.get_mut(..dims, ..).copy_from(unmixing_f32.transpose());
        // After Σ tanh(y)·z, two more columns hold Σ (1 − tanh² y) and Σ log cosh y.
        let derivative_column = dims;
        let contrast_column = dims + 1;
        let sums = sum_blocks(rows, (width, dims + 2), exec, |_, z, sums| {
            let mut scores = Mat::zeros(width, ROWS_PER_BLOCK);
            for range in blocks(0..z.nrows(), ROWS_PER_BLOCK) {
                let len = range.len();
                let z = z.get(range, ..);
                multiply_into(scores.get_mut(.., ..len), padded.as_ref(), z.transpose());
                for first in (0..width).step_by(LANES) {
                    let [derivatives, contrasts] = to_tanh(&mut scores, first, len);
                    for lane in 0..LANES {
                        sums[(first + lane, derivative_column)] += derivatives[lane];
                        sums[(first + lane, contrast_column)] += contrasts[lane];
                    }
                }
                add_product(sums.get_mut(.., ..dims), scores.get(.., ..len), z);
            }
        })?;
        let means = sums / rows.len() as f64;
        let update = Mat::from_fn(dims, dims, |i, k| {
            means[(k, i)] - means[(k, derivative_column)] * unmixing[(i, k)]
        });

        let mut candidates = Vec::new();
        for k in 0..dims {
            let vector = unmixing_f32.col_as_slice(k).to_vec();
            let negentropy = (means[(k, contrast_column)] - GAUSSIAN_LOG_COSH).powi(2);
            candidates.push(Candidate::new(vector, "negentropy", negentropy));
        }
        candidates.sort_by(|a, b| b.index.value.total_cmp(&a.index.value));
        Ok(Self { unmixing, update, candidates, change: 1.0, steps_taken: 0 })
    }
}

/// Replaces each y by tanh y, for a vector of components from `first` on, in the first `len` columns.
/// Returns Σ (1 − tanh² y) and Σ log cosh y of each component.
fn to_tanh(scores: &mut Mat<f32>, first: usize, len: usize) -> [[f32; LANES]; 2] {
    // log cosh y = |y| − log(1 + |tanh y|), and one logarithm serves the product of a whole block.
    let mut derivatives = [0.0; LANES];
    let mut sizes = [0.0; LANES];
    let mut products = [1f32; LANES];
    vectorised(
        #[inline(always)]
        || {
            for row in 0..len {
                let scores = &mut scores.col_as_slice_mut(row)[first..first + LANES];
                for lane in 0..LANES {
                    let t = tanh(scores[lane]);
                    derivatives[lane] += 1.0 - t * t;
                    sizes[lane] += scores[lane].abs();
                    products[lane] *= 1.0 + t.abs();
                    scores[lane] = t;
                }
            }
        },
    );
    [derivatives, std::array::from_fn(|lane| sizes[lane] - products[lane].ln())]
}

/// A tanh that vectorises, which the standard library's does not. It takes seven terms of Lambert's
/// continued fraction at y/2, and then doubles the argument by tanh 2x = 2t/(1 + t²).
#[inline(always)]
fn tanh(y: f32) -> f32 {
    let x = y.clamp(-9.0, 9.0) / 2.0;
    let square = x * x;
    let top = x * (square + 378.0).mul_add(square, 17_325.0).mul_add(square, 135_135.0);
    let bottom = square.mul_add(28.0, 3150.0).mul_add(square, 62_370.0).mul_add(square, 135_135.0);
    (top + top) * bottom / top.mul_add(top, bottom * bottom)
}

/// W·(WᵀW)^−½, the nearest matrix with orthonormal columns.
fn orthonormalised(w: &Mat<f64>) -> Result<Mat<f64>> {
    let (values, vectors) = eigen(product(w.transpose(), w.as_ref()).as_ref())?;
    let scaled = Mat::from_fn(w.ncols(), w.ncols(), |i, k| {
        vectors[(i, k)] / values[k].max(1e-15 * values[0]).sqrt()
    });
    Ok(product(w.as_ref(), product(scaled.as_ref(), vectors.transpose()).as_ref()))
}

impl Method for FastIca {
    fn step(&mut self, context: &Context<'_>) -> Result<()> {
        *self = self.next(&context.prepared.rows, context.exec)?;
        Ok(())
    }

    fn stop(&self, context: &Context<'_>) -> Option<Stop> {
        let has_converged = self.change < context.settings.baselines.tolerance;
        let is_over = has_converged || self.remaining(context) == 0;
        is_over.then_some(converged_or_step_limit(has_converged))
    }

    fn remaining(&self, context: &Context<'_>) -> usize {
        context.settings.baselines.iterations.saturating_sub(self.steps_taken)
    }

    fn status(&self) -> Status<'_> {
        Status { gradient: Some(self.change), ..Status::with_leader(self.candidates.first()) }
    }

    fn directions(&self, count: usize, _: &Context<'_>) -> Result<Vec<Candidate>> {
        Ok(self.candidates.iter().take(count).cloned().collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fast_tanh_and_log_cosh_agree_with_the_librarys() {
        let score = |lane: usize, row: usize| (row as f32 - 50.0) * 0.02 * (lane + 1) as f32;
        let mut ours = Mat::from_fn(LANES, ROWS_PER_BLOCK, score);
        let [_, contrasts] = to_tanh(&mut ours, 0, ROWS_PER_BLOCK);
        for (lane, contrast) in contrasts.into_iter().enumerate() {
            let scores = (0..ROWS_PER_BLOCK).map(|row| score(lane, row));
            assert!(
                ours.row(lane).iter().zip(scores.clone()).all(|(t, y)| (t - y.tanh()).abs() < 1e-6)
            );
            assert!((contrast / scores.map(|y| y.cosh().ln()).sum::<f32>() - 1.0).abs() < 1e-5);
        }
    }
}
