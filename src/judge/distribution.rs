//! The distribution of a score, as a fine histogram. It takes a few passes over the rows to build,
//! and after that the cost of thresholds and tests does not depend on the number of rows.

use std::f64::consts::TAU;
use std::sync::OnceLock;

use crate::exec::vectorised;
use crate::model::{Bounds, Side};

/// A histogram of one score over the rows. Its bins, and all bounds that are given to it, are
/// z-scores: standard deviations from the mean.
#[derive(Clone, Debug)]
pub struct ScoreDistribution {
    mean: f64,
    deviation: f64,
    /// The bins that are not empty, in rising order.
    pub bins: Vec<Bin>,
    /// Item i has the moments of `bins[..i]`, so the last item has those of all rows.
    cumulative: Vec<Moments>,
    /// The costly part of the test of its shape, which is kept because one score is tested at
    /// several cuts. It is the same for the negated score.
    pub(super) shape_log_ratios: OnceLock<Vec<f64>>,
}

/// The rows in one bin of a histogram.
#[derive(Clone, Copy, Debug)]
pub struct Bin {
    /// Their mean z-score.
    pub z: f64,
    pub count: f64,
}

/// The count, the sum and the sum of squares of some rows' z-scores.
#[derive(Clone, Copy, Debug, Default)]
pub struct Moments {
    pub count: f64,
    sum: f64,
    sum_of_squares: f64,
}

impl Moments {
    /// The mean, or 0 if there are no rows.
    pub fn mean(self) -> f64 {
        self.sum / self.count.max(1.0)
    }

    /// Σ (z − centre)²
    pub fn squares_about(self, centre: f64) -> f64 {
        (self.sum_of_squares - 2.0 * centre * self.sum + self.count * centre * centre).max(0.0)
    }

    /// Σ (z − mean)²
    pub fn scatter(self) -> f64 {
        self.squares_about(self.mean())
    }
}

impl ScoreDistribution {
    /// The width of a bin, in standard deviations.
    pub const BIN_WIDTH: f64 = 1.0 / 128.0;

    /// The distribution of the scores that an iterator gives.
    pub fn new(scores: impl Iterator<Item = f64>) -> Self {
        Self::of(&scores.collect::<Vec<_>>())
    }

    /// The distribution of these scores. If they are constant or not finite, it has a single bin.
    pub fn of<T: Copy + Into<f64>>(scores: &[T]) -> Self {
        let len = scores.len() as f64;
        let add = |sum: f64, term: f64| sum + term;
        let larger = |a: f64, b: f64| if b > a { b } else { a };
        let mean = fold_in_lanes(scores, |y| y, add) / len;
        let deviation = (fold_in_lanes(scores, |y| (y - mean) * (y - mean), add) / len).sqrt();
        if !deviation.is_normal() {
            return Self::from_bins(mean, 1.0, vec![Bin { z: 0.0, count: len }]);
        }

        // No z-score exceeds √n, which limits the number of bins.
        let farthest = fold_in_lanes(scores, |y| (y - mean).abs(), larger);
        let bins_each_side = farthest / deviation / Self::BIN_WIDTH + 1.0;
        let mut bins = vec![Bin { z: 0.0, count: 0.0 }; 2 * bins_each_side as usize + 2];
        let factor = deviation.recip();
        for &score in scores {
            let z = (score.into() - mean) * factor;
            // Adding 2⁵² leaves the nearest whole number in the low bits. It is faster than a cast.
            let rounded = z / Self::BIN_WIDTH + (bins_each_side - 0.5) + 2f64.powi(52);
            let bin = &mut bins[rounded.to_bits() as u32 as usize];
            bin.z += z;
            bin.count += 1.0;
        }
        bins.retain(|bin| bin.count > 0.0);
        for bin in &mut bins {
            bin.z /= bin.count;
        }
        Self::from_bins(mean, deviation, bins)
    }

    fn from_bins(mean: f64, deviation: f64, bins: Vec<Bin>) -> Self {
        let mut total = Moments::default();
        let mut cumulative = Vec::with_capacity(bins.len() + 1);
        cumulative.push(total);
        for &Bin { z, count } in &bins {
            total.count += count;
            total.sum += count * z;
            total.sum_of_squares += count * z * z;
            cumulative.push(total);
        }
        Self { mean, deviation, bins, cumulative, shape_log_ratios: OnceLock::new() }
    }

    /// The distribution of the negated score.
    pub fn mirrored(&self) -> Self {
        let bins = self.bins.iter().rev().map(|bin| Bin { z: -bin.z, ..*bin });
        let shape_log_ratios = self.shape_log_ratios.clone();
        Self { shape_log_ratios, ..Self::from_bins(-self.mean, self.deviation, bins.collect()) }
    }

    /// The number of rows.
    pub fn len(&self) -> f64 {
        self.cumulative[self.bins.len()].count
    }

    /// How many standard deviations a score lies above the mean.
    pub fn z_score(&self, score: f64) -> f64 {
        (score - self.mean) / self.deviation
    }

    /// The inverse of [`z_score`](Self::z_score).
    pub fn raw_score(&self, z: f64) -> f64 {
        self.mean + z * self.deviation
    }

    /// Converts bounds on the score to bounds on its z-score.
    pub fn z_bounds(&self, bounds: Bounds) -> Bounds {
        Bounds { lower: self.z_score(bounds.lower), upper: self.z_score(bounds.upper) }
    }

    /// The inverse of [`z_bounds`](Self::z_bounds).
    pub fn raw_bounds(&self, z_bounds: Bounds) -> Bounds {
        Bounds { lower: self.raw_score(z_bounds.lower), upper: self.raw_score(z_bounds.upper) }
    }

    /// The standard deviation of the score.
    pub fn deviation(&self) -> f64 {
        self.deviation
    }

    /// The mean distance of the z-scores from their median. It is √(2/π) for a Gaussian.
    pub fn mean_distance_from_median(&self) -> f64 {
        let median = self.median_between(f64::MIN, f64::MAX);
        self.bins.iter().map(|bin| bin.count * (bin.z - median).abs()).sum::<f64>() / self.len()
    }

    pub fn skewness(&self) -> f64 {
        self.bins.iter().map(|bin| bin.count * bin.z.powi(3)).sum::<f64>() / self.len()
    }

    /// The moments of the rows in `bins[start..end]`.
    pub fn moments_of_bins(&self, start: usize, end: usize) -> Moments {
        let before = self.cumulative[start];
        let through = self.cumulative[end.max(start)];
        Moments {
            count: through.count - before.count,
            sum: through.sum - before.sum,
            sum_of_squares: through.sum_of_squares - before.sum_of_squares,
        }
    }

    /// The moments of the rows with `low` < z ≤ `high`.
    pub fn between(&self, low: f64, high: f64) -> Moments {
        let bins_up_to = |z| self.bins.partition_point(|bin| bin.z <= z);
        self.moments_of_bins(bins_up_to(low), bins_up_to(high))
    }

    /// The three parts that bounds make: the lower members, the other rows, and the upper members.
    pub fn parts(&self, bounds: Bounds) -> [Moments; 3] {
        let lower_end = self.bins.partition_point(|bin| bounds.side(bin.z) == Side::Lower);
        let upper_start = self.bins.partition_point(|bin| bounds.side(bin.z) != Side::Upper);
        [
            self.moments_of_bins(0, lower_end),
            self.moments_of_bins(lower_end, upper_start),
            self.moments_of_bins(upper_start, self.bins.len()),
        ]
    }

    /// How much likelier the parts that `bounds` make are than a single Gaussian, in nats per row.
    pub fn split_gain(&self, bounds: Bounds) -> f64 {
        -split_cost(self.parts(bounds), self.len())
    }

    /// The index of the bin that holds the row of this rank. The lowest row has rank 0.
    pub fn bin_of_rank(&self, rank: f64) -> usize {
        let bins_begun = self.cumulative.partition_point(|before| before.count <= rank);
        bins_begun.saturating_sub(1).min(self.bins.len() - 1)
    }

    /// The z-score of the row of this rank, to within a bin.
    pub fn z_of_rank(&self, rank: f64) -> f64 {
        self.bins[self.bin_of_rank(rank)].z
    }

    /// The median of the rows with `low` < z ≤ `high`.
    pub fn median_between(&self, low: f64, high: f64) -> f64 {
        self.z_of_rank(self.between(f64::MIN, low).count + self.between(low, high).count / 2.0)
    }

    /// The distribution of √(1 − b²)·z + b·N(0, 1) for a bandwidth b, on a grid of step b/2. It is a
    /// Gaussian kernel estimate that keeps the variance at 1.
    pub fn smoothed(&self, bandwidth: f64) -> SmoothedHistogram {
        /// The kernel is cut off after this many cells, which is five standard deviations.
        const RADIUS: usize = 10;
        let cell_width = bandwidth / 2.0;
        let in_cells = |bin: &Bin| bin.z * (1.0 - bandwidth * bandwidth).sqrt() / cell_width;
        let first_cell = in_cells(&self.bins[0]).floor();
        let span = in_cells(&self.bins[self.bins.len() - 1]) - first_cell;

        // Each bin is shared between the two nearest cells.
        let mut unsmoothed = vec![0.0; span as usize + 2];
        for bin in &self.bins {
            let cell = in_cells(bin) - first_cell;
            unsmoothed[cell as usize] += bin.count * (1.0 - cell.fract());
            unsmoothed[cell as usize + 1] += bin.count * cell.fract();
        }

        // The variance wanted is 2² cells². Sharing the bins has added 1/6 of a cell² already.
        let variance = 4.0 - 1.0 / 6.0;
        let kernel: [f64; 2 * RADIUS + 1] = std::array::from_fn(|tap| {
            let distance = tap as f64 - RADIUS as f64;
            (-distance.powi(2) / (2.0 * variance)).exp() / (TAU * variance).sqrt()
        });
        let mut counts = vec![0.0; unsmoothed.len() + 2 * RADIUS];
        for (cell, count) in unsmoothed.into_iter().enumerate() {
            if count > 0.0 {
                for (sum, weight) in counts[cell..].iter_mut().zip(kernel) {
                    *sum += count * weight;
                }
            }
        }
        let first_z = (first_cell - RADIUS as f64) * cell_width;
        SmoothedHistogram { counts, first_z, cell_width, len: self.len() }
    }
}

/// The negative log-likelihood per row, if `len` rows in these parts are Gaussians of one variance.
/// The constant is chosen so that a single part costs 0.
#[inline]
pub fn split_cost(parts: [Moments; 3], len: f64) -> f64 {
    let within: f64 = parts.iter().map(|part| part.scatter()).sum();
    0.5 * (within / len).max(1e-9).ln() + entropy(parts.map(|part| part.count / len))
}

/// −Σ p·log p, in nats.
pub fn entropy(shares: impl IntoIterator<Item = f64>) -> f64 {
    shares.into_iter().filter(|&share| share > 0.0).map(|share| -share * share.ln()).sum()
}

/// Folds `term(score)` over the scores with `combine`, starting from 0. Separate lanes let the
/// compiler use vector instructions, in an order that does not depend on the processor.
#[inline(always)]
fn fold_in_lanes<T: Copy + Into<f64>>(
    scores: &[T],
    term: impl Fn(f64) -> f64,
    combine: impl Fn(f64, f64) -> f64,
) -> f64 {
    const LANES: usize = 16;
    let (chunks, rest) = scores.as_chunks::<LANES>();
    let lanes = vectorised(
        #[inline(always)]
        || {
            let mut lanes = [0.0; LANES];
            for chunk in chunks {
                for lane in 0..LANES {
                    lanes[lane] = combine(lanes[lane], term(chunk[lane].into()));
                }
            }
            lanes
        },
    );
    lanes.into_iter().chain(rest.iter().map(|&y| term(y.into()))).fold(0.0, &combine)
}

/// A smoothed distribution of z-scores, on an even grid.
pub struct SmoothedHistogram {
    /// The expected number of rows in each cell.
    pub counts: Vec<f64>,
    first_z: f64,
    pub cell_width: f64,
    len: f64,
}

impl SmoothedHistogram {
    /// The z-score at the centre of a cell.
    pub fn z(&self, cell: usize) -> f64 {
        self.first_z + cell as f64 * self.cell_width
    }

    /// The Kullback-Leibler divergence from N(0, 1), in nats per row.
    pub fn negentropy(&self) -> f64 {
        let term = |(cell, &count): (usize, &f64)| {
            let z = self.z(cell);
            let share = count / self.len;
            share * ((share / self.cell_width).ln() + 0.5 * (TAU.ln() + z * z))
        };
        self.counts.iter().enumerate().filter(|(_, count)| **count > 0.0).map(term).sum()
    }
}

#[cfg(test)]
pub mod tests {
    use rand::RngExt;
    use rand_distr::StandardNormal;

    use super::*;
    use crate::exec::stream;

    /// Scores drawn from Gaussians of variance 1. Each group is given as its size and its mean.
    pub fn gaussian_mixture(groups: &[(usize, f64)]) -> Vec<f64> {
        let mut random = stream(1, "test", 0);
        let means = groups.iter().flat_map(|&(size, mean)| std::iter::repeat_n(mean, size));
        means.map(|mean| mean + random.sample::<f64, _>(StandardNormal)).collect()
    }

    #[test]
    fn negentropy_has_its_known_values() {
        let gaussian = ScoreDistribution::new(gaussian_mixture(&[(200_000, 5.0)]).into_iter());
        for bandwidth in [0.05, 0.3, 0.9] {
            assert!(gaussian.smoothed(bandwidth).negentropy().abs() < 2e-4, "{bandwidth}");
        }
        // Two spikes are smoothed into two Gaussians, which gives log(1 / bandwidth) − log 2.
        let spikes = ScoreDistribution::new([0.0, 7.0].into_iter().cycle().take(1000));
        assert!((spikes.smoothed(0.1).negentropy() - (10f64.ln() - 2f64.ln())).abs() < 0.02);
    }

    #[test]
    fn scores_with_no_spread_make_one_bin() {
        for scores in [[2.0; 3], [1.0, f64::NAN, 0.0], [f64::MAX, f64::MIN, 0.0]] {
            assert_eq!(ScoreDistribution::new(scores.into_iter()).bins.len(), 1);
        }
    }
}
