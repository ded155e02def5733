//! The course of a run in bounded memory, however long it is.

use std::sync::Arc;

/// Where a method stood after a step; NaN for what it does not have. Every step's is kept for
/// `trace.csv`, so it is small.
#[derive(Clone, Copy, Debug, Default)]
pub struct TracePoint {
    pub phase: u32,
    pub eta: f32,
    pub index: f32,
    pub gradient: f32,
    pub agreeing: f32,
    pub overlap: f32,
}

/// The most buckets or frames that are kept; beyond that, neighbours merge.
const KEPT: usize = 512;

/// One quantity over the steps. Each bucket has its least and greatest value, so no spike is lost.
#[derive(Clone, Debug, Default)]
pub struct Series {
    buckets: Vec<Option<(f64, f64)>>,
    /// A bucket spans 2 to this power steps.
    merges: u32,
    pub last: Option<f64>,
}

fn joined(a: Option<(f64, f64)>, b: Option<(f64, f64)>) -> Option<(f64, f64)> {
    a.into_iter().chain(b).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}

impl Series {
    /// `done` steps came before this one.
    fn push(&mut self, done: usize, value: f32) {
        if done >> self.merges == KEPT {
            self.buckets = self.buckets.chunks(2).map(|pair| joined(pair[0], pair[1])).collect();
            self.merges += 1;
        }
        let bucket = done >> self.merges;
        self.buckets.resize(bucket + 1, None);
        self.last = value.is_finite().then_some(value.into());
        self.buckets[bucket] = joined(self.buckets[bucket], self.last.map(|value| (value, value)));
    }

    /// The least and greatest value over these steps, counted from 0.
    pub fn extent(&self, steps: std::ops::Range<usize>) -> Option<(f64, f64)> {
        let buckets = steps.start >> self.merges
            ..steps.end.div_ceil(1 << self.merges).min(self.buckets.len());
        self.buckets.get(buckets)?.iter().copied().fold(None, joined)
    }

    pub fn whole_extent(&self) -> Option<(f64, f64)> {
        self.buckets.iter().copied().fold(None, joined)
    }
}

#[derive(Clone, Debug, Default)]
pub struct History {
    pub steps: usize,
    pub phase: u32,
    /// How many starts could agree.
    pub starts: usize,
    pub index: Series,
    pub gradient: Series,
    pub agreeing: Series,
    pub overlap: Series,
    /// The steps after which a phase ended, and after which a setting changed.
    pub phase_ends: Vec<usize>,
    pub tweaks: Vec<usize>,
}

impl History {
    pub fn push(&mut self, point: TracePoint) {
        if self.steps > 0 && point.phase != self.phase {
            self.phase_ends.push(self.steps);
        }
        self.index.push(self.steps, point.index);
        self.gradient.push(self.steps, point.gradient);
        self.agreeing.push(self.steps, point.agreeing);
        self.overlap.push(self.steps, point.overlap);
        (self.steps, self.phase) = (self.steps + 1, point.phase);
    }
}

/// Every start's overlap, or its index where the truth is not known, at evenly spaced steps.
#[derive(Clone, Debug, Default)]
pub struct Race {
    pub frames: Vec<(usize, Arc<[f32]>)>,
    /// The stack of the row that each start began at; empty for random starts.
    pub groups: Arc<[usize]>,
    merges: u32,
}

impl Race {
    pub fn record(
        &mut self,
        step: usize,
        groups: impl FnOnce() -> Arc<[usize]>,
        values: impl FnOnce() -> Vec<f64>,
    ) {
        if self.frames.is_empty() {
            self.groups = groups();
        } else if self.frames.len() == KEPT / 2 {
            self.merges += 1;
            self.frames.retain(|(step, _)| step.trailing_zeros() >= self.merges);
        }
        if step.trailing_zeros() >= self.merges {
            self.frames.push((step, values().into_iter().map(|value| value as f32).collect()));
        }
    }

    pub fn starts(&self) -> usize {
        self.frames.first().map_or(0, |(_, values)| values.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_run_stays_small_and_keeps_its_spikes() {
        let (mut history, mut race) = (History::default(), Race::default());
        for step in 0..100_000 {
            history.push(TracePoint {
                index: if step == 31_337 { 9.0 } else { 1.0 },
                ..TracePoint::default()
            });
            race.record(step, Arc::default, || vec![0.0]);
        }
        assert!(history.index.buckets.len() <= KEPT && race.frames.len() <= KEPT);
        assert_eq!(history.index.extent(31_000..32_000), Some((1.0, 9.0)));
        assert_eq!(history.index.extent(40_000..41_000), Some((1.0, 1.0)));
        assert!(race.frames.last().unwrap().0 > 99_000);
    }
}
