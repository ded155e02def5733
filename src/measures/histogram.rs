//! Histograms that are fine enough to be drawn at any width.

use serde::{Deserialize, Serialize};

use super::order::extent;

/// The counts of scores in equal bins from `low` to `high`, kept separately for each group of rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Histogram {
    pub low: f64,
    pub high: f64,
    /// For each group, the bins that are not empty, with their counts.
    #[serde(rename = "stacks")]
    groups: Vec<Vec<(u16, u32)>>,
}

impl Histogram {
    /// A few bins for each column of the widest screen.
    const BINS: usize = 4096;

    /// `rows` gives each row's score and group.
    pub fn new(rows: impl Iterator<Item = (f64, usize)> + Clone, group_count: usize) -> Self {
        // The ends are multiples of a power of two, which keeps the axis still while the scores
        // move a little.
        let (min, max) = extent(rows.clone().map(|(score, _)| score));
        let unit = if max > min { ((max - min) / 8.0).log2().floor().exp2() } else { 1.0 };
        let low = ((min / unit).ceil() - 1.0) * unit;
        let high = ((max / unit).floor() + 1.0) * unit;

        let mut counts = vec![vec![0; Self::BINS]; group_count];
        for (score, group) in rows {
            let bin = (score - low) / (high - low) * Self::BINS as f64;
            counts[group][(bin as usize).min(Self::BINS - 1)] += 1;
        }
        let non_empty_bins =
            |counts: Vec<u32>| (0..).zip(counts).filter(|&(_, count)| count > 0).collect();
        Self { low, high, groups: counts.into_iter().map(non_empty_bins).collect() }
    }

    /// The centre, the group and the count of every bin that is not empty.
    pub fn bins(&self) -> impl Iterator<Item = (f64, usize, u32)> {
        self.groups.iter().enumerate().flat_map(move |(group, bins)| {
            bins.iter().map(move |&(bin, count)| (self.centre(bin), group, count))
        })
    }

    pub fn group_count(&self) -> usize {
        self.groups.len()
    }

    fn centre(&self, bin: u16) -> f64 {
        self.low + (f64::from(bin) + 0.5) / Self::BINS as f64 * (self.high - self.low)
    }
}
