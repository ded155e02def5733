//! A score's distribution as a fine histogram, so that all later work is free of the number of rows.

use std::f64::consts::TAU;

use crate::exec::vectorised;

/// Positions are standard: in standard deviations from the mean.
#[derive(Clone, Debug)]
pub struct Profile {
    mean: f64,
    deviation: f64,
    /// The bins that hold rows, from the lowest up.
    pub bins: Vec<Bin>,
    /// Of the bins before each, and then of all.
    totals: Vec<Part>,
}

#[derive(Clone, Copy, Debug)]
pub struct Bin {
    /// The mean of its rows.
    pub at: f64,
    pub count: f64,
}

/// Some of the rows.
#[derive(Clone, Copy, Debug, Default)]
pub struct Part {
    pub count: f64,
    sum: f64,
    squares: f64,
}

impl Part {
    pub fn mean(self) -> f64 {
        self.sum / self.count.max(1.0)
    }

    /// Σ (y − centre)²
    pub fn squares_about(self, centre: f64) -> f64 {
        (self.squares - 2.0 * centre * self.sum + self.count * centre * centre).max(0.0)
    }

    /// Σ (y − mean)²
    pub fn scatter(self) -> f64 {
        self.squares_about(self.mean())
    }
}

impl Profile {
    pub const BIN_WIDTH: f64 = 1.0 / 128.0;

    pub fn new(scores: impl Iterator<Item = f64>) -> Self {
        Self::of(&scores.collect::<Vec<_>>())
    }

    pub fn of<T: Copy + Into<f64>>(scores: &[T]) -> Self {
        let (len, add) = (scores.len() as f64, |sum: f64, term: f64| sum + term);
        let mean = in_lanes(scores, |y| y, add) / len;
        let squares = in_lanes(scores, |y| (y - mean) * (y - mean), add);
        let reach = in_lanes(scores, |y| (y - mean).abs(), |a, b| if b > a { b } else { a });
        let deviation = Some((squares / len).sqrt()).filter(|deviation| deviation.is_normal());
        let mut bins = vec![Bin { at: 0.0, count: len }];
        if let Some(deviation) = deviation {
            // No row lies beyond √n, which bounds the number of bins.
            let (factor, middle) = (deviation.recip(), reach / deviation / Self::BIN_WIDTH + 1.0);
            bins = vec![Bin { at: 0.0, count: 0.0 }; 2 * middle as usize + 2];
            for at in scores.iter().map(|&y| (y.into() - mean) * factor) {
                // Adding 2⁵² leaves the nearest whole number in the low bits, sooner than a cast.
                let place =
                    (at / Self::BIN_WIDTH + (middle - 0.5) + 2f64.powi(52)).to_bits() as u32;
                let bin = &mut bins[place as usize];
                (bin.at, bin.count) = (bin.at + at, bin.count + 1.0);
            }
            bins.retain(|bin| bin.count > 0.0);
            bins.iter_mut().for_each(|bin| bin.at /= bin.count);
        }
        Self::of_bins(mean, deviation.unwrap_or(1.0), bins)
    }

    fn of_bins(mean: f64, deviation: f64, bins: Vec<Bin>) -> Self {
        let mut totals = vec![Part::default()];
        for &Bin { at, count } in &bins {
            let before = totals[totals.len() - 1];
            totals.push(Part {
                count: before.count + count,
                sum: before.sum + count * at,
                squares: before.squares + count * at * at,
            });
        }
        Self { mean, deviation, bins, totals }
    }

    /// Of the negated score.
    pub fn mirrored(&self) -> Self {
        let bins = self.bins.iter().rev().map(|bin| Bin { at: -bin.at, ..*bin });
        Self::of_bins(-self.mean, self.deviation, bins.collect())
    }

    pub fn len(&self) -> f64 {
        self.totals[self.bins.len()].count
    }

    pub fn position(&self, score: f64) -> f64 {
        (score - self.mean) / self.deviation
    }

    pub fn score(&self, position: f64) -> f64 {
        self.mean + position * self.deviation
    }

    pub fn skewness(&self) -> f64 {
        self.bins.iter().map(|bin| bin.count * bin.at.powi(3)).sum::<f64>() / self.len()
    }

    /// The rows of the bins `start..end`.
    pub fn of_places(&self, start: usize, end: usize) -> Part {
        let (start, end) = (self.totals[start], self.totals[end.max(start)]);
        Part {
            count: end.count - start.count,
            sum: end.sum - start.sum,
            squares: end.squares - start.squares,
        }
    }

    /// The rows above `low`, up to `high`.
    pub fn between(&self, low: f64, high: f64) -> Part {
        let place = |position| self.bins.partition_point(|bin| bin.at <= position);
        self.of_places(place(low), place(high))
    }

    /// The place of the bin that holds the row of this rank, counted from the lowest.
    pub fn place_of_rank(&self, rank: f64) -> usize {
        (self.totals.partition_point(|before| before.count <= rank).max(1) - 1)
            .min(self.bins.len() - 1)
    }

    /// The median of the rows above `low`, up to `high`.
    pub fn median_between(&self, low: f64, high: f64) -> f64 {
        let rank = self.between(f64::MIN, low).count + self.between(low, high).count / 2.0;
        self.bins[self.place_of_rank(rank)].at
    }

    /// The distribution of √(1 − blur²)·y + blur·N(0, 1), on a grid of half that blur.
    pub fn blurred(&self, blur: f64) -> Blurred {
        const REACH: usize = 10;
        let width = blur / 2.0;
        let cell = |bin: &Bin| bin.at * (1.0 - blur * blur).sqrt() / width;
        let first = cell(&self.bins[0]).floor();
        // Sharing a bin between two cells adds a variance of 1/6; the kernel adds the rest of 2².
        let mut sharp = vec![0.0; (cell(&self.bins[self.bins.len() - 1]) - first) as usize + 2];
        for bin in &self.bins {
            let place = cell(bin) - first;
            sharp[place as usize] += bin.count * (1.0 - place.fract());
            sharp[place as usize + 1] += bin.count * place.fract();
        }
        let variance = 4.0 - 1.0 / 6.0;
        let kernel: [f64; 2 * REACH + 1] = std::array::from_fn(|tap| {
            (-(tap as f64 - REACH as f64).powi(2) / (2.0 * variance)).exp()
                / (TAU * variance).sqrt()
        });
        let mut counts = vec![0.0; sharp.len() + 2 * REACH];
        for (place, count) in sharp.into_iter().enumerate().filter(|(_, count)| *count > 0.0) {
            counts[place..].iter_mut().zip(kernel).for_each(|(sum, share)| *sum += count * share);
        }
        Blurred { counts, first: (first - REACH as f64) * width, width, len: self.len() }
    }
}

/// Joins each score's term to 0, in an order that does not depend on the processor.
#[inline(always)]
fn in_lanes<T: Copy + Into<f64>>(
    scores: &[T],
    term: impl Fn(f64) -> f64,
    join: impl Fn(f64, f64) -> f64,
) -> f64 {
    const LANES: usize = 16;
    let (chunks, rest) = scores.as_chunks::<LANES>();
    let lanes = vectorised(
        #[inline(always)]
        || {
            let mut lanes = [0.0; LANES];
            for chunk in chunks {
                for lane in 0..LANES {
                    lanes[lane] = join(lanes[lane], term(chunk[lane].into()));
                }
            }
            lanes
        },
    );
    lanes.into_iter().chain(rest.iter().map(|&y| term(y.into()))).fold(0.0, &join)
}

pub struct Blurred {
    pub counts: Vec<f64>,
    first: f64,
    pub width: f64,
    len: f64,
}

impl Blurred {
    pub fn at(&self, cell: usize) -> f64 {
        self.first + cell as f64 * self.width
    }

    /// Its Kullback-Leibler divergence from N(0, 1), in nats a row.
    pub fn negentropy(&self) -> f64 {
        let term = |(place, &count): (usize, &f64)| {
            let (at, share) = (self.at(place), count / self.len);
            share * ((share / self.width).ln() + 0.5 * (TAU.ln() + at * at))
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

    /// Unit Gaussians of these sizes and means.
    pub fn bells(groups: &[(usize, f64)]) -> Vec<f64> {
        let mut random = stream(1, "test", 0);
        let means = groups.iter().flat_map(|&(size, mean)| std::iter::repeat_n(mean, size));
        means.map(|mean| mean + random.sample::<f64, _>(StandardNormal)).collect()
    }

    #[test]
    fn negentropy_has_its_known_values() {
        let gaussian = Profile::new(bells(&[(200_000, 5.0)]).into_iter());
        for blur in [0.05, 0.3, 0.9] {
            assert!(gaussian.blurred(blur).negentropy().abs() < 2e-4, "{blur}");
        }
        // Two spikes, each blurred to a bell of its own: log(1 / blur) less one bit.
        let spikes = Profile::new([0.0, 7.0].into_iter().cycle().take(1000));
        assert!((spikes.blurred(0.1).negentropy() - (10f64.ln() - 2f64.ln())).abs() < 0.02);
    }

    #[test]
    fn scores_with_no_spread_make_one_bin() {
        for scores in [[2.0; 3], [1.0, f64::NAN, 0.0], [f64::MAX, f64::MIN, 0.0]] {
            assert_eq!(Profile::new(scores.into_iter()).bins.len(), 1);
        }
    }
}
