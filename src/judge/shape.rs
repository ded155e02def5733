//! Looks for two shapes in the distribution of a score: a gap, and a spike.

use super::distribution::{Moments, ScoreDistribution, entropy};
use crate::model::Bounds;

/// The log-likelihood ratio against an even density that a gap must reach. It is high enough to
/// allow for the many intervals that are tried.
const MIN_GAP_LOG_RATIO: f64 = 8.0;
/// The density in a gap is at most this share of the density at the lower of the two peaks.
const MAX_GAP_DENSITY: f64 = 0.5;
/// The widths of gap that are tried, as shares of the distance between the peaks. None is taken to
/// be narrower than a peak, so 0 stands for that width.
const GAP_WIDTHS: [f64; 3] = [0.0, 0.45, 0.7];
/// An interval slides from one peak to the other in this many steps.
const GAP_STEPS: usize = 32;

/// The rows outside a spike have at least this many times the standard deviation of those in it.
const MIN_SPIKE_RATIO: f64 = 10.0;
/// Each side of a spike holds at least this many rows.
const MIN_SIDE_ROWS: f64 = 5.0;
/// Of the rows outside a spike, more than this share lie beyond twice its half-width, by this
/// log-likelihood ratio. A mere heavy tail has fewer there: even Cauchy's has only half.
const MIN_FAR_SHARE: f64 = 2.0 / 3.0;
const MIN_FAR_LOG_RATIO: f64 = 3.0;
/// Their mean distance is at least this share of their root mean square. It is 0.8 for a Gaussian,
/// and 0.71 for Laplace's distribution.
const MIN_OUTER_EVENNESS: f64 = 0.68;
/// The two sides of one group differ in size by at most this many standard errors.
const MAX_SIDE_DIFFERENCE: f64 = 3.5;
/// How many half-widths of a spike are tried, and the factor from one to the next.
const SPIKE_WIDTHS: i32 = 30;
const SPIKE_GROWTH: f64 = 1.2;

/// An interval of z-scores that holds few rows.
struct Valley {
    start: f64,
    end: f64,
    /// The log-likelihood ratio of its count and a peak's, against one density for both.
    log_ratio: f64,
}

/// The deepest valley between a group and the other rows.
#[derive(Clone, Copy, Debug)]
pub struct Gap {
    /// The cut in it that is nearest to the bound that was given.
    pub cut: f64,
    /// Its log-likelihood ratio, as a share of what proves a gap. It is at most 1.
    pub proof: f64,
}

impl Gap {
    pub fn is_proved(self) -> bool {
        self.proof >= 1.0
    }
}

/// Looks for a gap between the rows above `bounds.upper` and those below.
///
/// A gap is an interval, as wide as either part, whose density is at most half that of both parts,
/// by more than chance. Narrower intervals do not count, since any column of counts has them.
pub fn find_gap(distribution: &ScoreDistribution, bounds: Bounds, min_width: f64) -> Option<Gap> {
    let Bounds { lower, upper } = bounds;
    if distribution.between(upper, f64::MAX).count == 0.0 {
        return None;
    }
    let low_peak = distribution.median_between(lower, upper);
    let high_peak = distribution.median_between(upper, f64::MAX);
    let distance = high_peak - low_peak;

    // Rows more than three such distances away are left out, so that no outlier widens its part.
    let low_part = distribution.between(lower.max(low_peak - 3.0 * distance), upper);
    let high_part = distribution.between(upper, high_peak + 3.0 * distance);
    let peak_width =
        (2.0 * deviation(low_part).max(deviation(high_part))).max(distance / 8.0).max(min_width);
    let count_around =
        |peak: f64| distribution.between(peak - peak_width / 2.0, peak + peak_width / 2.0).count;
    let peak_count = count_around(low_peak).min(count_around(high_peak));

    let mut valleys = Vec::new();
    let widths = GAP_WIDTHS.map(|share| peak_width.max(share * distance));
    for width in widths.into_iter().filter(|&width| width < distance) {
        for step in 1..GAP_STEPS {
            let start = low_peak + (distance - width) * step as f64 / GAP_STEPS as f64;
            let end = start + width;
            let count = distribution.between(start, end).count;
            if count / (end - start) <= MAX_GAP_DENSITY * peak_count / peak_width {
                let peak_share = peak_width / (peak_width + end - start);
                let log_ratio = binomial_log_ratio(peak_count, count, peak_share);
                valleys.push(Valley { start, end, log_ratio });
            }
        }
    }
    let deepest = valleys.into_iter().max_by(|a, b| a.log_ratio.total_cmp(&b.log_ratio))?;
    let proof = (deepest.log_ratio / MIN_GAP_LOG_RATIO).min(1.0);
    Some(Gap { cut: upper.clamp(deepest.start, deepest.end), proof })
}

/// Whether two sides could have these sizes if each member's side were a coin toss.
pub fn are_similar_counts(lower: f64, upper: f64) -> bool {
    lower.min(upper) > 0.0 && (lower - upper).abs() <= MAX_SIDE_DIFFERENCE * (lower + upper).sqrt()
}

fn deviation(part: Moments) -> f64 {
    (part.scatter() / part.count.max(1.0)).sqrt()
}

/// The log-likelihood ratio of two counts, against the hypothesis that each row falls in the first
/// with probability `first_share`.
pub fn binomial_log_ratio(first: f64, second: f64, first_share: f64) -> f64 {
    let total = first + second;
    let null_cost = -first * first_share.ln() - second * (1.0 - first_share).ln();
    null_cost - total * entropy([first / total, second / total])
}

/// A fit of two Gaussians with one centre: a narrow one between `edges`, and a wide one outside.
struct SpikeFit {
    edges: Bounds,
    /// The negative log-likelihood per row, up to a constant.
    cost: f64,
    is_spike: bool,
}

/// The edges of a spike that holds most rows, if the other rows lie on both sides of it and are
/// spread far wider.
pub fn find_spike(distribution: &ScoreDistribution) -> Option<Bounds> {
    let centre = distribution.median_between(f64::MIN, f64::MAX);
    let best = (0..SPIKE_WIDTHS)
        .map(|step| 2.0 * ScoreDistribution::BIN_WIDTH * SPIKE_GROWTH.powi(step))
        .filter_map(|half_width| fit_spike(distribution, centre, half_width))
        .min_by(|a, b| a.cost.total_cmp(&b.cost))?;
    best.is_spike.then_some(best.edges)
}

/// Returns `None` unless some rows lie outside the edges, and at least half lie inside.
fn fit_spike(distribution: &ScoreDistribution, centre: f64, half_width: f64) -> Option<SpikeFit> {
    let edges = Bounds { lower: centre - half_width, upper: centre + half_width };
    let [lower, inner, upper] = distribution.parts(edges);
    let outer_count = lower.count + upper.count;
    if outer_count == 0.0 || inner.count < outer_count {
        return None;
    }
    // The histogram hides the variance within a bin, which is width² / 12.
    let inner_variance =
        inner.squares_about(centre) / inner.count + ScoreDistribution::BIN_WIDTH.powi(2) / 12.0;
    let outer_variance = (lower.squares_about(centre) + upper.squares_about(centre)) / outer_count;
    let inner_share = inner.count / distribution.len();
    let outer_share = outer_count / distribution.len();
    let cost = 0.5 * (inner_share * inner_variance.ln() + outer_share * outer_variance.ln())
        + entropy([inner_share, outer_share]);
    let is_narrow = outer_variance >= MIN_SPIKE_RATIO.powi(2) * inner_variance;
    let is_two_sided = lower.count.min(upper.count) >= MIN_SIDE_ROWS
        && are_similar_counts(lower.count, upper.count);
    let near_count =
        distribution.between(centre - 2.0 * half_width, centre + 2.0 * half_width).count
            - inner.count;
    let far_count = outer_count - near_count;
    let mean_distance = (upper.count * (upper.mean() - centre)
        + lower.count * (centre - lower.mean()))
        / outer_count;
    let is_more_than_a_heavy_tail = far_count > MIN_FAR_SHARE * outer_count
        && binomial_log_ratio(far_count, near_count, MIN_FAR_SHARE) >= MIN_FAR_LOG_RATIO
        && mean_distance >= MIN_OUTER_EVENNESS * outer_variance.sqrt();
    Some(SpikeFit { edges, cost, is_spike: is_narrow && is_two_sided && is_more_than_a_heavy_tail })
}
