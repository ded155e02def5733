//! Fits two Gaussians to a direction's scores, and improves the direction by them.

use std::f64::consts::E;

use crate::error::Result;
use crate::linalg::products::{add_scaled, dot, narrowed, normalise};
use crate::linalg::sum_blocks;
use crate::methods::Context;

#[derive(Clone)]
pub struct Fit {
    pub vector: Vec<f32>,
    /// The score at which the two Gaussians are equally likely.
    pub cut: f64,
    /// The gain in mean log-likelihood over one Gaussian. Unlike CURE's loss, it can be compared
    /// from one share to another.
    pub likelihood: f64,
    /// How far the last step turned the vector.
    pub moved: f64,
    one_variance: bool,
    /// Each row's probability of belonging to the upper Gaussian.
    posterior: Vec<f64>,
}

#[derive(Clone, Copy)]
struct Bell {
    share: f64,
    mean: f64,
    variance: f64,
}

impl Bell {
    fn of(scores: &[f64], weights: impl Iterator<Item = f64> + Clone) -> Self {
        let total = weights.clone().sum::<f64>().max(1e-9);
        let mean = weights.clone().zip(scores).map(|(weight, y)| weight * y).sum::<f64>() / total;
        let variance =
            weights.zip(scores).map(|(weight, y)| weight * (y - mean).powi(2)).sum::<f64>() / total;
        Self { share: total / scores.len() as f64, mean, variance }
    }

    /// Up to a constant, as a function of the score.
    fn log_density(self) -> impl Fn(f64) -> f64 {
        let height = self.share.ln() - self.variance.ln() / 2.0;
        move |y| height - (y - self.mean).powi(2) / (2.0 * self.variance)
    }
}

impl Fit {
    /// Begins from the split at `cut`.
    pub fn new(vector: Vec<f32>, cut: f64, one_variance: bool, context: &Context<'_>) -> Self {
        let scores = scores(&vector, context);
        let posterior = scores.iter().map(|&y| f64::from(y > cut)).collect();
        Self { vector, cut, likelihood: 0.0, moved: 1.0, one_variance, posterior }.refitted(&scores)
    }

    /// Regresses the posterior on the rows, which must be centred and whitened, and refits.
    pub fn polished(&self, context: &Context<'_>) -> Result<Self> {
        let rows = &context.prepared.rows;
        let sum = sum_blocks(rows, (rows.dims(), 1), context.exec, |range, _, sum| {
            range.for_each(|row| {
                add_scaled(sum.col_as_slice_mut(0), self.posterior[row] as f32, rows.row(row))
            });
        })?;
        let mut vector = narrowed(sum.as_ref()).col_as_slice(0).to_vec();
        normalise(&mut vector);
        if !vector[0].is_finite() {
            return Ok(Self { moved: 0.0, ..self.clone() });
        }
        let moved = vector
            .iter()
            .zip(&self.vector)
            .map(|(new, old)| f64::from(new - old).powi(2))
            .sum::<f64>()
            .sqrt();
        let scores = scores(&vector, context);
        Ok(Self { vector, moved, ..self.clone() }.refitted(&scores))
    }

    /// A few rounds of expectation-maximisation.
    fn refitted(mut self, scores: &[f64]) -> Self {
        let whole = Bell::of(scores, scores.iter().map(|_| 1.0));
        for _ in 0..3 {
            let mut bells = [
                Bell::of(scores, self.posterior.iter().map(|p| 1.0 - p)),
                Bell::of(scores, self.posterior.iter().copied()),
            ];
            let pooled: f64 = bells.iter().map(|bell| bell.share * bell.variance).sum();
            for bell in &mut bells {
                // The floor keeps a bell from collapsing on a few equal rows.
                bell.variance =
                    if self.one_variance { pooled } else { bell.variance.max(pooled / 20.0) }
                        .max(1e-6 * whole.variance);
            }
            let [lower, upper] = bells.map(Bell::log_density);
            let mut total = 0.0;
            for (posterior, &y) in self.posterior.iter_mut().zip(scores) {
                let (lower, upper) = (lower(y), upper(y));
                let both = lower.max(upper) + (-(lower - upper).abs()).exp().ln_1p();
                *posterior = (upper - both).exp();
                total += both;
            }
            self.likelihood = total / scores.len() as f64 + (E * whole.variance).ln() / 2.0;
            let halve = |(low, high): (f64, f64), _| match low.midpoint(high) {
                middle if upper(middle) > lower(middle) => (low, middle),
                middle => (middle, high),
            };
            self.cut = (0..40).fold((bells[0].mean, bells[1].mean), halve).0;
        }
        self
    }
}

fn scores(vector: &[f32], context: &Context<'_>) -> Vec<f64> {
    context.prepared.rows.iter().map(|row| dot(row, vector)).collect()
}
