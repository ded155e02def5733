//! Histograms fine enough to be drawn at any width.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Histogram {
    pub low: f64,
    pub high: f64,
    /// For each stack, the bins that hold rows, with their counts.
    stacks: Vec<Vec<(u16, u32)>>,
}

impl Histogram {
    const BINS: usize = 4096;

    /// `rows` gives each row's score and stack.
    pub fn new(rows: impl Iterator<Item = (f64, usize)> + Clone, stacks: usize) -> Self {
        let (least, most) = super::extent(rows.clone().map(|(y, _)| y));
        // Round ends keep the axis still while the scores move.
        let grain = if most > least { ((most - least) / 8.0).log2().floor().exp2() } else { 1.0 };
        let (low, high) =
            (((least / grain).ceil() - 1.0) * grain, ((most / grain).floor() + 1.0) * grain);
        let mut counts = vec![vec![0; Self::BINS]; stacks];
        for (y, stack) in rows {
            let bin = (y - low) / (high - low) * Self::BINS as f64;
            counts[stack][(bin as usize).min(Self::BINS - 1)] += 1;
        }
        let filled = |counts: Vec<u32>| (0..).zip(counts).filter(|&(_, count)| count > 0).collect();
        Self { low, high, stacks: counts.into_iter().map(filled).collect() }
    }

    /// Every filled bin's centre, stack and count.
    pub fn bins(&self) -> impl Iterator<Item = (f64, usize, u32)> {
        let centre =
            |bin| self.low + (f64::from(bin) + 0.5) / Self::BINS as f64 * (self.high - self.low);
        let stacks = self.stacks.iter().enumerate();
        stacks.flat_map(move |(stack, bins)| {
            bins.iter().map(move |&(bin, count)| (centre(bin), stack, count))
        })
    }

    pub fn stack_count(&self) -> usize {
        self.stacks.len()
    }
}
