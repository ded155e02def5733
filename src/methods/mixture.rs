//! Fits a mixture of two Gaussians to a direction's scores, and uses it to improve the direction.

use std::f64::consts::E;

use crate::error::Result;
use crate::exec::{Exec, blocks};
use crate::judge::ScoreDistribution;
use crate::linalg::products::{add_scaled, dot, narrowed, normalise};
use crate::linalg::{Matrix, block_len, sum_blocks};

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
    /// The lower and the upper Gaussian.
    components: [Gaussian; 2],
}

/// One component of the mixture.
#[derive(Clone, Copy)]
struct Gaussian {
    share: f64,
    mean: f64,
    variance: f64,
}

/// The rows in one bin of a histogram of the scores. The mixture is fitted to those, so that its cost
/// does not grow with the rows.
#[derive(Clone, Copy)]
struct ScoreBin {
    score: f64,
    /// Their share of all rows.
    share: f64,
}

impl Gaussian {
    /// Fits it to scores that each belong to it with the probability that `weight` gives.
    fn fit(bins: &[ScoreBin], weight: impl Fn(f64) -> f64) -> Self {
        let weighted: Vec<_> =
            bins.iter().map(|bin| (bin.share * weight(bin.score), bin.score)).collect();
        let share = weighted.iter().map(|(weight, _)| weight).sum::<f64>().max(1e-12);
        let mean = weighted.iter().map(|(weight, y)| weight * y).sum::<f64>() / share;
        let squares: f64 = weighted.iter().map(|(weight, y)| weight * (y - mean).powi(2)).sum();
        Self { share, mean, variance: squares / share }
    }

    /// The function from a score to log(share · density), up to a constant.
    fn log_density(self) -> impl Fn(f64) -> f64 + Copy {
        let at_mean = self.share.ln() - self.variance.ln() / 2.0;
        move |y| at_mean - (y - self.mean).powi(2) / (2.0 * self.variance)
    }
}

impl MixtureFit {
    /// Fits the mixture, beginning with the split of the scores at `cut`.
    pub fn new(
        vector: Vec<f32>,
        cut: f64,
        pools_variances: bool,
        rows: &Matrix,
        exec: &Exec,
    ) -> Result<Self> {
        let bins = histogram_along(&vector, rows, exec)?;
        let components = fit_components(&bins, |y| f64::from(y > cut), pools_variances);
        let fit =
            Self { vector, cut, likelihood_gain: 0.0, last_move: 1.0, pools_variances, components };
        Ok(fit.refitted(&bins))
    }

    /// The function from a row to its log-odds of belonging to the upper Gaussian.
    pub fn log_odds(&self) -> impl Fn(&[f32]) -> f64 + Sync {
        let of_score = log_odds(self.components);
        move |row| of_score(dot(row, &self.vector))
    }

    /// Regresses each row's probability of belonging to the upper Gaussian on the rows, to get a new
    /// direction, and fits the mixture again. The rows must be centred and whitened.
    pub fn polished(&self, rows: &Matrix, exec: &Exec) -> Result<Self> {
        let log_odds = self.log_odds();
        self.regressed(&|row| logistic(log_odds(rows.row(row))), rows, exec)
    }

    /// The same with these probabilities, which are given by the row's number.
    pub fn regressed(
        &self,
        probability: &(dyn Fn(usize) -> f64 + Sync),
        rows: &Matrix,
        exec: &Exec,
    ) -> Result<Self> {
        let sum = sum_blocks(rows, (rows.dims(), 1), exec, |range, _, sum| {
            for row in range {
                // A smaller weight adds nothing, and would make numbers that are slow to compute with.
                let weight = probability(row).max(1e-12) as f32;
                add_scaled(sum.col_as_slice_mut(0), weight, rows.row(row));
            }
        })?;
        let mut vector = narrowed(sum.as_ref()).col_as_slice(0).to_vec();
        normalise(&mut vector);
        if !vector[0].is_finite() {
            return Ok(Self { last_move: 0.0, ..self.clone() });
        }
        let changes = vector.iter().zip(&self.vector).map(|(new, old)| f64::from(new - old));
        let last_move = changes.map(|change| change.powi(2)).sum::<f64>().sqrt();
        let bins = histogram_along(&vector, rows, exec)?;
        Ok(Self { vector, last_move, ..*self }.refitted(&bins))
    }

    /// Runs expectation-maximisation from the current components.
    fn refitted(mut self, bins: &[ScoreBin]) -> Self {
        for _ in 0..EM_ROUNDS {
            let log_odds = log_odds(self.components);
            self.components = fit_components(bins, |y| logistic(log_odds(y)), self.pools_variances);
        }
        let [lower, upper] = self.components.map(Gaussian::log_density);
        let log_likelihood = |bin: &ScoreBin| {
            let (a, b) = (lower(bin.score), upper(bin.score));
            // log(eᵃ + eᵇ), in a form that cannot overflow.
            bin.share * (a.max(b) + (-(a - b).abs()).exp().ln_1p())
        };
        let total_variance = Gaussian::fit(bins, |_| 1.0).variance;
        self.likelihood_gain =
            bins.iter().map(log_likelihood).sum::<f64>() + (E * total_variance).ln() / 2.0;
        self.cut = crossing(self.components[0], self.components[1]);
        self
    }
}

/// The probability that has these log-odds.
pub fn logistic(log_odds: f64) -> f64 {
    (1.0 + (-log_odds).exp()).recip()
}

/// The function from a score to its log-odds of belonging to the upper component.
fn log_odds(components: [Gaussian; 2]) -> impl Fn(f64) -> f64 + Copy {
    let [lower, upper] = components.map(Gaussian::log_density);
    move |y| upper(y) - lower(y)
}

/// The maximisation step: the lower and the upper Gaussian, given each score's probability of
/// belonging to the upper.
fn fit_components(
    bins: &[ScoreBin],
    probability: impl Fn(f64) -> f64,
    pools_variances: bool,
) -> [Gaussian; 2] {
    let mut components =
        [Gaussian::fit(bins, |y| 1.0 - probability(y)), Gaussian::fit(bins, &probability)];
    let total_variance = Gaussian::fit(bins, |_| 1.0).variance;
    let pooled: f64 = components.iter().map(|gaussian| gaussian.share * gaussian.variance).sum();
    for gaussian in &mut components {
        let variance = if pools_variances {
            pooled
        } else {
            gaussian.variance.max(pooled / MAX_VARIANCE_RATIO)
        };
        gaussian.variance = variance.max(MIN_VARIANCE_SHARE * total_variance);
    }
    components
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

fn histogram_along(vector: &[f32], rows: &Matrix, exec: &Exec) -> Result<Vec<ScoreBin>> {
    let scores = exec.map(blocks(0..rows.len(), block_len(rows.dims())), |range| {
        Ok(range.map(|row| dot(rows.row(row), vector) as f32).collect::<Vec<_>>())
    })?;
    let distribution = ScoreDistribution::of(&scores.concat());
    let bins = distribution.bins.iter().map(|bin| ScoreBin {
        score: distribution.raw_score(bin.z),
        share: bin.count / distribution.len(),
    });
    Ok(bins.collect())
}
