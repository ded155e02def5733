//! Where to cut a score so that its group is split off.
//!
//! The cut is the likeliest one if the parts are Gaussians of one variance. It minimises
//! ½·log(variance within the parts) + entropy(their sizes), as in Kittler and Illingworth's
//! minimum-error thresholding. Unlike the least variance alone, that finds 20 rows among 100,000.

use std::ops::Range;

use super::distribution::{ScoreDistribution, split_cost};
use crate::model::Bounds;

/// The upper cut is sought above this share of the rows, and the lower cut below it. It is under a
/// half because the upper of two balanced groups may be slightly the larger.
const MIN_SHARE_BELOW_UPPER_CUT: f64 = 0.4;
/// A lower cut is considered only if more than this share of the rows is below the upper one.
const MIN_SHARE_FOR_LOWER_CUT: f64 = 0.6;
/// Z-scores that are closer than this differ by rounding alone, so no cut is put between them.
const ROUNDING: f64 = 1e-5;

/// A cut between two bins, and the cost of the split that it makes.
#[derive(Clone, Copy)]
struct Cut {
    /// The first bin above the cut.
    bin: usize,
    cost: f64,
}

/// The likeliest bounds, as z-scores. They split off an upper group, and also a lower one if it
/// stands clearly apart.
pub fn best_split(distribution: &ScoreDistribution) -> Bounds {
    let bins = &distribution.bins;
    let len = distribution.len();
    // A lower cut at bin 0 is the same as none.
    let cost_of = |lower: usize, upper: usize| {
        let parts = [
            distribution.moments_of_bins(0, lower),
            distribution.moments_of_bins(lower, upper),
            distribution.moments_of_bins(upper, bins.len()),
        ];
        split_cost(parts, len)
    };
    let cheapest = |range: Range<usize>, cost: &dyn Fn(usize) -> f64| {
        range
            .filter(|&bin| bin > 0 && bins[bin].z - bins[bin - 1].z > ROUNDING)
            .map(|bin| Cut { bin, cost: cost(bin) })
            .min_by(|a, b| a.cost.total_cmp(&b.cost))
    };
    let z_of = |cut: Cut| bins[cut.bin - 1].z.midpoint(bins[cut.bin].z);

    let middle = distribution.bin_of_rank(MIN_SHARE_BELOW_UPPER_CUT * len) + 1;
    let single = cheapest(middle..bins.len(), &|upper| cost_of(0, upper))
        .or_else(|| cheapest(0..bins.len(), &|upper| cost_of(0, upper)));
    let Some(single) = single else { return Bounds::NONE };

    // Once a lower group is split off, the upper cut can be placed better.
    if let Some(lower) = cheapest(0..middle.min(single.bin), &|lower| cost_of(lower, single.bin))
        && let Some(upper) = cheapest(middle..bins.len(), &|upper| cost_of(lower.bin, upper))
    {
        // The Bayesian information criterion charges log n for the two further parameters.
        let is_worth_it = (single.cost - upper.cost) * len > len.ln();
        let rows_below_upper = distribution.moments_of_bins(0, upper.bin).count;
        if is_worth_it && rows_below_upper > MIN_SHARE_FOR_LOWER_CUT * len {
            return Bounds { lower: z_of(lower), upper: z_of(upper) };
        }
    }
    Bounds::above(z_of(single))
}

/// Moves `cut` midway between the scores on either side of it, which keeps the split as it is.
/// Returns `None` if all scores are on one side.
pub fn between_rows(cut: f64, scores: &[f64]) -> Option<f64> {
    let mut below = f64::NEG_INFINITY;
    let mut above = f64::INFINITY;
    // With `&` each test is one branch. It is seldom taken, so the processor predicts it well.
    for &y in scores {
        if (y > below) & (y <= cut) {
            below = y;
        } else if (y < above) & (y > cut) {
            above = y;
        }
    }
    Some(below.midpoint(above)).filter(|between| between.is_finite())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::judge::distribution::tests::gaussian_mixture;

    /// How many rows fall below and above the bounds.
    fn members(scores: Vec<f64>) -> (f64, f64) {
        let distribution = ScoreDistribution::new(scores.into_iter());
        let [lower, _, upper] = distribution.parts(best_split(&distribution));
        (lower.count, upper.count)
    }

    #[test]
    fn groups_of_any_size_are_split_off() {
        assert_eq!(members(gaussian_mixture(&[(900, 0.0), (100, 10.0)])), (0.0, 100.0));
        assert_eq!(members(gaussian_mixture(&[(100_000, 0.0), (20, 9.0)])), (0.0, 20.0));
        assert_eq!(members(gaussian_mixture(&[(480, 0.0), (520, 10.0)])), (0.0, 520.0));
        assert_eq!(members(gaussian_mixture(&[(60, -12.0), (900, 0.0), (40, 12.0)])), (60.0, 40.0));
    }

    #[test]
    fn equal_scores_are_never_separated() {
        assert_eq!(members(vec![2.0; 9]), (0.0, 0.0));
        assert_eq!(members(vec![0.0, 1.0, 1.0, 1.0, 1.0, 1.0]), (0.0, 5.0));
    }
}
