//! Symmetric FastICA with the log cosh contrast (Hyvärinen and Oja), on every whitened component.

use faer::Mat;

use crate::error::Result;
use crate::exec::vectorised;
use crate::judge::Candidate;
use crate::linalg::products::{add_product, dot, eigen, narrowed, product};
use crate::linalg::sum_blocks;
use crate::methods::{Context, Method, Status, starts};
use crate::model::Stop;

/// E[log cosh] of a standard Gaussian.
const GAUSSIAN: f64 = 0.374_567_207_491_438;

pub struct FastIca {
    /// A column for each component, and where the next step takes it.
    unmixing: Mat<f64>,
    target: Mat<f64>,
    /// The components, least Gaussian first.
    ranked: Vec<Candidate>,
    /// The largest 1 − |⟨w, w′⟩| of the last step.
    change: f64,
    taken: usize,
}

impl FastIca {
    pub fn start(context: &Context<'_>) -> Result<Self> {
        let dims = context.prepared.rank();
        Self::at(orthogonalised(&starts::gaussian(dims, dims, 0, context))?, context)
    }

    /// target = mean[tanh(y)·z] − mean[1 − tanh²(y)]·w
    fn at(unmixing: Mat<f64>, context: &Context<'_>) -> Result<Self> {
        let (rows, dims, narrow) =
            (&context.prepared.rows, unmixing.nrows(), narrowed(unmixing.as_ref()));
        // Two more rows hold the sums of 1 − tanh² and of log cosh.
        let sums = sum_blocks(rows, (dims + 2, dims), context.exec, |_, z, sums| {
            let mut y = product(z, narrow.as_ref());
            for k in 0..dims {
                let (slopes, contrasts) = to_tanh(y.col_as_slice_mut(k));
                sums[(dims, k)] += slopes;
                sums[(dims + 1, k)] += contrasts;
            }
            add_product(sums.get_mut(..dims, ..), z.transpose(), y.as_ref());
        })?;
        let means = sums / rows.len() as f64;
        let target =
            Mat::from_fn(dims, dims, |i, k| means[(i, k)] - means[(dims, k)] * unmixing[(i, k)]);
        let component = |k| {
            Candidate::new(
                narrow.col_as_slice(k).to_vec(),
                "negentropy",
                (means[(dims + 1, k)] - GAUSSIAN).powi(2),
            )
        };
        let mut ranked: Vec<_> = (0..dims).map(component).collect();
        ranked.sort_by(|a, b| b.index.value.total_cmp(&a.index.value));
        Ok(Self { unmixing, target, ranked, change: 1.0, taken: 0 })
    }
}

/// Replaces each y by tanh y. Returns Σ(1 − tanh² y), and Σ log cosh y = Σ|y| − log Π(1 + |tanh y|).
fn to_tanh(scores: &mut [f32]) -> (f32, f32) {
    let sizes: f32 = scores.iter().map(|y| y.abs()).sum();
    vectorised(
        #[inline(always)]
        || scores.iter_mut().for_each(|y| *y = tanh(*y)),
    );
    // A hundred factors of at most 2 fit an f32.
    let logs: f32 = scores
        .chunks(100)
        .map(|some| some.iter().map(|t| 1.0 + t.abs()).product::<f32>().ln())
        .sum();
    (scores.len() as f32 - dot(scores, scores) as f32, sizes - logs)
}

/// Unlike the library's, this one vectorises: Lambert's continued fraction at y/16, then
/// tanh 2x = 2t/(1 + t²) four times, on the numerator and denominator.
#[inline(always)]
fn tanh(y: f32) -> f32 {
    let x = y.clamp(-9.0, 9.0) / 16.0;
    let s = x * x;
    let (mut over, mut under) =
        (x * (1.0 + s * (1.0 / 9.0 + s / 945.0)), 1.0 + s * (4.0 / 9.0 + s / 63.0));
    for _ in 0..4 {
        (over, under) = (2.0 * over * under, over * over + under * under);
    }
    over / under
}

/// W·(WᵀW)^−½, the nearest matrix with orthonormal columns.
fn orthogonalised(w: &Mat<f64>) -> Result<Mat<f64>> {
    let (values, vectors) = eigen(product(w.transpose(), w.as_ref()).as_ref())?;
    let scaled = Mat::from_fn(w.ncols(), w.ncols(), |i, k| {
        vectors[(i, k)] / values[k].max(1e-15 * values[0]).sqrt()
    });
    Ok(product(w.as_ref(), product(scaled.as_ref(), vectors.transpose()).as_ref()))
}

impl Method for FastIca {
    fn step(&mut self, context: &Context<'_>) -> Result<()> {
        let next = orthogonalised(&self.target)?;
        let turn = |k| 1.0 - (next.col(k).transpose() * self.unmixing.col(k)).abs();
        let change = (0..next.ncols()).map(turn).fold(0.0, f64::max);
        *self = Self { change, taken: self.taken + 1, ..Self::at(next, context)? };
        Ok(())
    }

    fn stop(&self, context: &Context<'_>) -> Option<Stop> {
        let is_unsettled = self.change >= context.settings.baselines.tolerance;
        (!is_unsettled || self.remaining(context) == 0)
            .then_some(Stop::unless_cut_short(is_unsettled))
    }

    fn remaining(&self, context: &Context<'_>) -> usize {
        context.settings.baselines.iterations.saturating_sub(self.taken)
    }

    fn status(&self) -> Status<'_> {
        Status { gradient: Some(self.change), ..Status::led_by(self.ranked.first()) }
    }

    fn directions(&self, count: usize, _: &Context<'_>) -> Result<Vec<Candidate>> {
        Ok(self.ranked.iter().take(count).cloned().collect())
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
