//! How far apart two groups are, along their own linear discriminant.
//!
//! Each row is scored by the discriminant that is fitted without it. In many dimensions, any two
//! small groups would seem far apart on the rows that their discriminant was fitted to.

use faer::Mat;

use super::bound::{Vote, best_bound};
use super::group::{Group, within_whitening};
use super::space::Space;
use super::valley::{Peak, valley_between};
use crate::linalg::products::{column, dot, product, widened};
use crate::model::SplitEvidence;
use crate::tuning::{GAUSSIAN_HANDICAP, MIN_GAIN, MIN_SEPARATION, VALLEY_ON_GRAPH};

/// No row's leverage counts as higher, since its score is divided by 1 − leverage.
const MAX_LEVERAGE: f64 = 0.9;
/// Groups of identical rows are infinitely far apart, and JSON has no infinity.
const MAX_SEPARATION: f64 = 1000.0;

/// A strength that falls just short of a split.
const NEARLY_ENOUGH: f64 = 0.95;

/// The scores of two groups' rows along their discriminant.
pub struct Separation {
    /// The scores of the group that should lie lower, and of the other.
    scores: [Vec<f64>; 2],
    /// The standard deviation that the columns' steps give to the scores.
    rounding: f64,
}

impl Separation {
    pub fn new(lower: &Group, upper: &Group, space: &Space) -> Self {
        let whitening = within_whitening(&[lower, upper], space);
        let shift: Vec<_> = upper.mean.iter().zip(&lower.mean).map(|(a, b)| a - b).collect();
        let white_shift = product(whitening.transpose(), column(&shift));
        let direction = widened(product(whitening.as_ref(), white_shift.as_ref()).as_ref());
        let white_shift = white_shift.col_as_slice(0);
        let half_distance = dot(white_shift, white_shift) / 2.0;
        let len = (lower.len() + upper.len()) as f64;

        // Leaving out a row with the white residual z moves its group's mean by −z / (size − 1). By
        // Sherman and Morrison, it also divides the score of z by 1 − ‖z‖² / len.
        let scores = [(lower, -1.0), (upper, 1.0)].map(|(group, side)| {
            let others = (group.len() - 1).max(1) as f64;
            let white = product(group.residuals.view(), whitening.as_ref());
            let projections = product(white.as_ref(), column(white_shift));
            let held_out_score = |(&projection, square): (&f32, f32)| {
                let square = f64::from(square);
                let residual = f64::from(projection) - side * square / others;
                side * half_distance + residual / (1.0 - (square / len).min(MAX_LEVERAGE))
            };
            projections
                .col_as_slice(0)
                .iter()
                .zip(squared_row_norms(&white))
                .map(held_out_score)
                .collect()
        });
        let rounded = product(space.rounding.as_ref(), direction.as_ref());
        let rounding = product(direction.transpose(), rounded.as_ref())[(0, 0)].max(0.0).sqrt();
        Self { scores, rounding }
    }

    /// Each group's mean and standard deviation.
    fn moments(&self) -> [(f64, f64); 2] {
        self.scores.each_ref().map(|scores| {
            let (mean, sd) = mean_and_sd(scores);
            (mean, sd.max(self.rounding))
        })
    }

    /// The distance between the means, over the sum of the standard deviations. The two halves of a
    /// Gaussian have 1.3, and those of a uniform distribution 1.7.
    fn distance(&self) -> f64 {
        let [(low, low_sd), (high, high_sd)] = self.moments();
        let distance = (high - low) / (low_sd + high_sd);
        if distance > 0.0 { distance.min(MAX_SEPARATION) } else { 0.0 }
    }

    /// The log-likelihood ratio of two Gaussians of one variance against a single Gaussian, less what
    /// it costs to say which row is in which. It is negative wherever a single Gaussian is cut.
    pub fn gain_over_one_gaussian(&self) -> f64 {
        let [(low, low_sd), (high, high_sd)] = self.moments();
        let [low_len, high_len] = self.scores.each_ref().map(|scores| scores.len() as f64);
        let len = low_len + high_len;
        let within = low_len * low_sd.powi(2) + high_len * high_sd.powi(2);
        let between = low_len * high_len / len * (high - low).powi(2);
        let cost = low_len * (len / low_len).ln() + high_len * (len / high_len).ln();
        len / 2.0 * (between / within).ln_1p() - cost
    }

    /// The evidence for two groups, as a multiple of what a split needs. It grows from 0 at a distance
    /// of 1. Groups that one Gaussian would explain must be farther apart, since its tails are.
    pub fn strength(&self) -> f64 {
        let is_gaussian = self.gain_over_one_gaussian() < MIN_GAIN;
        let handicap = if is_gaussian { GAUSSIAN_HANDICAP } else { 0.0 };
        strength_of(self.distance() - handicap)
    }

    /// How many of its own standard deviations the nearer group's mean lies from the best cut, less
    /// two standard errors. A tail begins at the cut, so an exponential one has only 1.
    pub fn clearance(&self) -> f64 {
        let sides = self.scores.iter().zip([false, true]);
        let votes = sides
            .flat_map(|(own, is_above)| own.iter().map(move |&y| Vote::unweighted(y, is_above)));
        let Some(cut) = best_bound(votes) else { return 0.0 };
        let of_group = |((mean, sd), scores): ((f64, f64), &Vec<f64>)| {
            let clearance = ((mean - cut).abs() / sd).min(MAX_SEPARATION);
            clearance - 2.0 * ((1.0 + clearance * clearance / 2.0) / scores.len() as f64).sqrt()
        };
        self.moments().into_iter().zip(&self.scores).map(of_group).fold(f64::INFINITY, f64::min)
    }

    /// For each row of the lower group and then of the upper, whether it is nearer to the upper's mean.
    pub fn nearer_sides(&self) -> impl Iterator<Item = bool> {
        let [(low, _), (high, _)] = self.moments();
        self.scores.iter().flatten().map(move |&score| score > low.midpoint(high))
    }

    /// A valley makes up for the handicap of Gaussian groups, as far as [`NEARLY_ENOUGH`]. So a higher
    /// `tree.detail` splits two large clusters that overlap.
    pub fn evidence(&self) -> SplitEvidence {
        let [(_, low_sd), (_, high_sd)] = self.moments();
        let peaks = [Peak::of(&self.scores[0], low_sd), Peak::of(&self.scores[1], high_sd)];
        let valley = valley_between(peaks, self.scores.concat(), 2.0 * self.rounding);
        let by_valley =
            strength_of(self.distance()).min(NEARLY_ENOUGH) * (valley / VALLEY_ON_GRAPH).min(1.0);
        let strength = self.strength().max(by_valley);
        SplitEvidence {
            separation: self.distance(),
            valley,
            strength: if strength > 0.0 { strength } else { 0.0 },
        }
    }
}

/// It is 0 at a distance of 1, and 1 at the least distance that keeps two groups apart.
fn strength_of(distance: f64) -> f64 {
    (distance - 1.0) / (MIN_SEPARATION - 1.0)
}

pub fn mean_and_sd(scores: &[f64]) -> (f64, f64) {
    let len = scores.len() as f64;
    let mean = scores.iter().sum::<f64>() / len;
    let squares: f64 = scores.iter().map(|y| (y - mean).powi(2)).sum();
    (mean, (squares / (len - 1.0).max(1.0)).sqrt())
}

/// They are summed a column at a time, which lets the compiler use vector instructions.
fn squared_row_norms(matrix: &Mat<f32>) -> Vec<f32> {
    let mut squares = vec![0.0; matrix.nrows()];
    for j in 0..matrix.ncols() {
        for (square, value) in squares.iter_mut().zip(matrix.col_as_slice(j)) {
            *square += value * value;
        }
    }
    squares
}
