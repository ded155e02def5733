//! Symmetric FastICA with the log cosh contrast (Hyvärinen and Oja), on every whitened component.

use faer::Mat;

use crate::error::Result;
use crate::exec::{Exec, vectorised};
use crate::judge::Candidate;
use crate::linalg::products::{add_product, dot, eigen, narrowed, product};
use crate::linalg::{Matrix, sum_blocks};
use crate::methods::context::Context;
use crate::methods::method::{Method, converged_or_step_limit};
use crate::methods::starts;
use crate::methods::status::Status;
use crate::model::Stop;

/// E[log cosh y] for a standard Gaussian y.
const GAUSSIAN_LOG_COSH: f64 = 0.374_567_207_491_438;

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
        // Below Σ tanh(y)·z, two more rows hold Σ (1 − tanh² y) and Σ log cosh y.
        let derivative_row = dims;
        let contrast_row = dims + 1;
        let sums = sum_blocks(rows, (dims + 2, dims), exec, |_, z, sums| {
            let mut y = product(z, unmixing_f32.as_ref());
            for k in 0..dims {
                let (derivatives, contrasts) = to_tanh(y.col_as_slice_mut(k));
                sums[(derivative_row, k)] += derivatives;
                sums[(contrast_row, k)] += contrasts;
            }
            add_product(sums.get_mut(..dims, ..), z.transpose(), y.as_ref());
        })?;
        let means = sums / rows.len() as f64;
        let update = Mat::from_fn(dims, dims, |i, k| {
            means[(i, k)] - means[(derivative_row, k)] * unmixing[(i, k)]
        });

        let mut candidates = Vec::new();
        for k in 0..dims {
            let vector = unmixing_f32.col_as_slice(k).to_vec();
            let negentropy = (means[(contrast_row, k)] - GAUSSIAN_LOG_COSH).powi(2);
            candidates.push(Candidate::new(vector, "negentropy", negentropy));
        }
        candidates.sort_by(|a, b| b.index.value.total_cmp(&a.index.value));
        Ok(Self { unmixing, update, candidates, change: 1.0, steps_taken: 0 })
    }
}

/// Replaces each y by tanh y. Returns Σ (1 − tanh² y) and Σ log cosh y.
fn to_tanh(scores: &mut [f32]) -> (f32, f32) {
    let sum_of_sizes: f32 = scores.iter().map(|y| y.abs()).sum();
    vectorised(
        #[inline(always)]
        || {
            for y in scores.iter_mut() {
                *y = tanh(*y);
            }
        },
    );
    // log cosh y = |y| − log(1 + |tanh y|). One logarithm serves a hundred factors, since each is at
    // most 2 and so their product fits an f32.
    let log_of_product = |chunk: &[f32]| chunk.iter().map(|t| 1.0 + t.abs()).product::<f32>().ln();
    let sum_of_logs: f32 = scores.chunks(100).map(log_of_product).sum();
    (scores.len() as f32 - dot(scores, scores) as f32, sum_of_sizes - sum_of_logs)
}

/// A tanh that vectorises, which the standard library's does not. It takes Lambert's continued
/// fraction at y/16, and then doubles the argument four times by tanh 2x = 2t/(1 + t²).
#[inline(always)]
fn tanh(y: f32) -> f32 {
    let x = y.clamp(-9.0, 9.0) / 16.0;
    let square = x * x;
    let mut numerator = x * (1.0 + square * (1.0 / 9.0 + square / 945.0));
    let mut denominator = 1.0 + square * (4.0 / 9.0 + square / 63.0);
    for _ in 0..4 {
        let next_numerator = 2.0 * numerator * denominator;
        denominator = numerator * numerator + denominator * denominator;
        numerator = next_numerator;
    }
    numerator / denominator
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
    use super::to_tanh;

    #[test]
    fn the_fast_tanh_and_log_cosh_agree_with_the_librarys() {
        let scores: Vec<f32> = (-250..250).map(|step| step as f32 * 0.05).collect();
        let mut ours = scores.clone();
        let (_, contrasts) = to_tanh(&mut ours);
        assert!(ours.iter().zip(&scores).all(|(ours, y)| (ours - y.tanh()).abs() < 1e-6));
        assert!((contrasts / scores.iter().map(|y| y.cosh().ln()).sum::<f32>() - 1.0).abs() < 1e-5);
    }
}
