//! Fits a mixture of two Gaussians to a direction's scores, and uses it to improve the direction.

use std::f64::consts::E;

use crate::error::Result;
use crate::linalg::products::{add_scaled, dot, narrowed, normalise};
use crate::linalg::sum_blocks;
use crate::methods::context::Context;

/// The rounds of expectation-maximisation after each change of direction.
const EM_ROUNDS: usize = 3;
/// A Gaussian's variance is at least the pooled one divided by this, and at least this share of the
/// scores' variance. Otherwise it could collapse on a few equal rows.
const MAX_VARIANCE_RATIO: f64 = 20.0;
const MIN_VARIANCE_SHARE: f64 = 1e-6;
/// The steps of bisection that find the cut.
const BISECTIONS: usize = 40;

/// A direction, with two Gaussians fitted to the scores along it.
#[derive(Clone)]
pub struct MixtureFit {
    pub vector: Vec<f32>,
    /// The score at which the two Gaussians are equally likely.
    pub cut: f64,
    /// The gain in mean log-likelihood over one Gaussian. Unlike CURE's loss, it can be compared
    /// from one share to another.
    pub likelihood_gain: f64,
    /// How far the last step of polishing moved the vector.
    pub last_move: f64,
    /// Whether the two Gaussians have the same variance.
    pools_variances: bool,
    /// Each row's probability of belonging to the upper Gaussian.
    posterior: Vec<f64>,
}

/// One component of the mixture.
#[derive(Clone, Copy)]
struct Gaussian {
    share: f64,
    mean: f64,
    variance: f64,
}

impl Gaussian {
    /// Fits it to scores that each belong to it with the given probability.
    fn fit(scores: &[f64], weights: impl Iterator<Item = f64> + Clone) -> Self {
        let total = weights.clone().sum::<f64>().max(1e-9);
        let mean = weights.clone().zip(scores).map(|(weight, y)| weight * y).sum::<f64>() / total;
        let variance =
            weights.zip(scores).map(|(weight, y)| weight * (y - mean).powi(2)).sum::<f64>() / total;
        Self { share: total / scores.len() as f64, mean, variance }
    }

    /// The function from a score to log(share · density), up to a constant.
    fn log_density(self) -> impl Fn(f64) -> f64 {
        let at_mean = self.share.ln() - self.variance.ln() / 2.0;
        move |y| at_mean - (y - self.mean).powi(2) / (2.0 * self.variance)
    }
}

impl MixtureFit {
    /// Fits the mixture, beginning with the split of the scores at `cut`.
    pub fn new(vector: Vec<f32>, cut: f64, pools_variances: bool, context: &Context<'_>) -> Self {
        let scores = scores_along(&vector, context);
        let posterior = scores.iter().map(|&y| f64::from(y > cut)).collect();
        let mut fit =
            Self { vector, cut, likelihood_gain: 0.0, last_move: 1.0, pools_variances, posterior };
        fit.refit(&scores);
        fit
    }

    /// Regresses the posterior on the rows to get a new direction, and fits the mixture again. The
    /// rows must be centred and whitened.
    pub fn polished(&self, context: &Context<'_>) -> Result<Self> {
        let rows = &context.prepared.rows;
        let sum = sum_blocks(rows, (rows.dims(), 1), context.exec, |range, _, sum| {
            for row in range {
                add_scaled(sum.col_as_slice_mut(0), self.posterior[row] as f32, rows.row(row));
            }
        })?;
        let mut vector = narrowed(sum.as_ref()).col_as_slice(0).to_vec();
        normalise(&mut vector);
        if !vector[0].is_finite() {
            return Ok(Self { last_move: 0.0, ..self.clone() });
        }
        let changes = vector.iter().zip(&self.vector).map(|(new, old)| f64::from(new - old));
        let last_move = changes.map(|change| change.powi(2)).sum::<f64>().sqrt();
        let scores = scores_along(&vector, context);
        let mut fit = Self { vector, last_move, ..self.clone() };
        fit.refit(&scores);
        Ok(fit)
    }

    /// Runs expectation-maximisation from the current posterior.
    fn refit(&mut self, scores: &[f64]) {
        let total_variance = Gaussian::fit(scores, scores.iter().map(|_| 1.0)).variance;
        for _ in 0..EM_ROUNDS {
            let [lower, upper] = self.fit_components(scores, total_variance);
            let log_lower = lower.log_density();
            let log_upper = upper.log_density();
            let mut log_likelihood = 0.0;
            for (posterior, &y) in self.posterior.iter_mut().zip(scores) {
                let (a, b) = (log_lower(y), log_upper(y));
                // log(eᵃ + eᵇ), in a form that cannot overflow.
                let log_mixture = a.max(b) + (-(a - b).abs()).exp().ln_1p();
                *posterior = (b - log_mixture).exp();
                log_likelihood += log_mixture;
            }
            self.likelihood_gain =
                log_likelihood / scores.len() as f64 + (E * total_variance).ln() / 2.0;
            self.cut = crossing(lower, upper);
        }
    }

    /// The maximisation step: the lower and the upper Gaussian, given the posterior.
    fn fit_components(&self, scores: &[f64], total_variance: f64) -> [Gaussian; 2] {
        let mut components = [
            Gaussian::fit(scores, self.posterior.iter().map(|p| 1.0 - p)),
            Gaussian::fit(scores, self.posterior.iter().copied()),
        ];
        let pooled: f64 =
            components.iter().map(|gaussian| gaussian.share * gaussian.variance).sum();
        for gaussian in &mut components {
            let variance = if self.pools_variances {
                pooled
            } else {
                gaussian.variance.max(pooled / MAX_VARIANCE_RATIO)
            };
            gaussian.variance = variance.max(MIN_VARIANCE_SHARE * total_variance);
        }
        components
    }
}

/// The score between the two means at which both components are equally likely.
fn crossing(lower: Gaussian, upper: Gaussian) -> f64 {
    let log_lower = lower.log_density();
    let log_upper = upper.log_density();
    let mut low = lower.mean;
    let mut high = upper.mean;
    for _ in 0..BISECTIONS {
        let middle = low.midpoint(high);
        if log_upper(middle) > log_lower(middle) {
            high = middle;
        } else {
            low = middle;
        }
    }
    low
}

fn scores_along(vector: &[f32], context: &Context<'_>) -> Vec<f64> {
    context.prepared.rows.iter().map(|row| dot(row, vector)).collect()
}
