//! The course of a run in bounded memory, however long it is.

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;

/// Where a method stood after a step. A quantity that the method does not have is NaN. One point
/// is kept for every step, for `trace.csv`, so it is small.
#[derive(Clone, Copy, Debug, Default)]
pub struct TracePoint {
    pub phase: u32,
    pub eta: f32,
    pub index: f32,
    pub gradient: f32,
    pub agreeing: f32,
    pub overlap: f32,
}

/// A series with more buckets than this merges them in pairs. It is more than a chart has columns.
const MOST_BUCKETS: usize = 512;
/// A race with more frames than this drops every other one.
const MOST_FRAMES: usize = 256;
/// A trail of columns keeps this many of the latest steps.
const MOST_TRAIL_STEPS: usize = 100;

/// One quantity over the steps. Each bucket has its least and greatest value, so no spike is lost.
#[derive(Clone, Debug, Default)]
pub struct Series {
    buckets: Vec<Option<(f64, f64)>>,
    /// A bucket spans 2 to this power steps.
    merges: u32,
    /// The latest value, if it is finite.
    pub last: Option<f64>,
}

/// The smallest interval that holds both of these.
fn union(a: Option<(f64, f64)>, b: Option<(f64, f64)>) -> Option<(f64, f64)> {
    match (a, b) {
        (Some(a), Some(b)) => Some((a.0.min(b.0), a.1.max(b.1))),
        _ => a.or(b),
    }
}

impl Series {
    /// Adds the value of a step, counted from 0.
    fn push(&mut self, step: usize, value: f32) {
        if step >> self.merges == MOST_BUCKETS {
            self.buckets = self.buckets.chunks(2).map(|pair| union(pair[0], pair[1])).collect();
            self.merges += 1;
        }
        let bucket = step >> self.merges;
        self.buckets.resize(bucket + 1, None);
        self.last = value.is_finite().then_some(value.into());
        self.buckets[bucket] = union(self.buckets[bucket], self.last.map(|value| (value, value)));
    }

    /// The least and greatest value over these steps, counted from 0.
    pub fn extent(&self, steps: std::ops::Range<usize>) -> Option<(f64, f64)> {
        let first = steps.start >> self.merges;
        let end = steps.end.div_ceil(1 << self.merges).min(self.buckets.len());
        self.buckets.get(first..end)?.iter().copied().fold(None, union)
    }

    /// The least and greatest value over all steps.
    pub fn whole_extent(&self) -> Option<(f64, f64)> {
        self.buckets.iter().copied().fold(None, union)
    }
}

/// A method's trace, thinned out for charts.
#[derive(Clone, Debug, Default)]
pub struct History {
    pub steps: usize,
    pub phase: u32,
    /// How many starts there are, which is the most that `agreeing` can be.
    pub starts: usize,
    pub index: Series,
    pub gradient: Series,
    pub agreeing: Series,
    pub overlap: Series,
    /// The steps after which a phase ended.
    pub phase_ends: Vec<usize>,
    /// The steps after which a setting changed.
    pub changes: Vec<usize>,
    pub columns: ColumnTrail,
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
        self.steps += 1;
        self.phase = point.phase;
    }
}

/// The leading direction's columns over the latest steps, for a method that chooses a few.
#[derive(Clone, Debug, Default)]
pub struct ColumnTrail {
    /// Each step has its columns, largest first, with their weights as shares of the largest.
    pub steps: VecDeque<Arc<[(usize, f64)]>>,
}

impl ColumnTrail {
    /// Adds a step, if it has columns. The largest weight must come first.
    pub fn push(&mut self, terms: &[(usize, f64)]) {
        let Some(&(_, largest)) = terms.first() else { return };
        if self.steps.len() == MOST_TRAIL_STEPS {
            self.steps.pop_front();
        }
        self.steps.push_back(
            terms.iter().map(|&(column, weight)| (column, weight / largest.abs())).collect(),
        );
    }

    /// Every column of these steps: those of the latest, and then the others as they last left.
    pub fn columns(&self) -> Vec<usize> {
        let mut seen = HashSet::new();
        let terms = self.steps.iter().rev().flat_map(|terms| terms.iter());
        terms.map(|&(column, _)| column).filter(|&column| seen.insert(column)).collect()
    }

    /// A column's weight at each step at which it had one.
    pub fn weights(&self, column: usize) -> Vec<Option<f64>> {
        let weight = |terms: &[(usize, f64)]| Some(terms.iter().find(|term| term.0 == column)?.1);
        self.steps.iter().map(|terms| weight(terms)).collect()
    }
}

/// Every start's overlap, or its index where the truth is not known, at evenly spaced steps.
#[derive(Clone, Debug, Default)]
pub struct Race {
    /// Each frame is a step, with a value for each start.
    pub frames: Vec<(usize, Arc<[f32]>)>,
    /// The label group of the row that each start began at. It is empty for random starts.
    pub groups: Arc<[usize]>,
    /// Only steps that are multiples of 2 to this power are kept.
    merges: u32,
}

impl Race {
    /// Adds a frame, if this step is one that is kept. The closures are only called when needed.
    pub fn record(
        &mut self,
        step: usize,
        groups: impl FnOnce() -> Arc<[usize]>,
        values: impl FnOnce() -> Vec<f64>,
    ) {
        if self.frames.is_empty() {
            self.groups = groups();
        } else if self.frames.len() == MOST_FRAMES {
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
        let mut history = History::default();
        let mut race = Race::default();
        for step in 0..100_000 {
            history.push(TracePoint {
                index: if step == 31_337 { 9.0 } else { 1.0 },
                ..TracePoint::default()
            });
            race.record(step, Arc::default, || vec![0.0]);
        }
        assert!(history.index.buckets.len() <= MOST_BUCKETS && race.frames.len() <= MOST_FRAMES);
        assert_eq!(history.index.extent(31_000..32_000), Some((1.0, 9.0)));
        assert_eq!(history.index.extent(40_000..41_000), Some((1.0, 1.0)));
        assert!(race.frames.last().unwrap().0 > 99_000);
    }
}
