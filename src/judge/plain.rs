//! Finds the values that make a group by the nature of their column: the levels of a flag or a
//! code, and spikes such as zero, a cap or a value that was filled in.

use super::repeats::{Occurrence, Repeats};
use crate::table::{MOST_LEVELS, Table, TableRow};

/// A spike holds at least this many rows, and this share of them.
const MIN_SPIKE_ROWS: usize = 10;
const MIN_SPIKE_SHARE: f64 = 0.01;
/// A spike is this many times as common as any of so many values on each side of it. The commonest
/// values of counts, or of rounded numbers, are not.
const MIN_SPIKE_RATIO: usize = 3;
const NEARBY_VALUES: usize = 20;
/// Spikes are sought among about this many evenly spaced rows, and then counted among all.
const MAX_SAMPLED_ROWS: usize = 4000;
/// A first look for ties takes at most this many of the sampled rows, and at least half as many.
/// Even the smallest spike nearly always has two rows among them.
const ROWS_TO_SEE_TIES: usize = 1400;

/// A value as the table stores it, and the number of rows that have it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PlainValue {
    pub stored: f32,
    pub count: usize,
    /// One of those rows.
    pub example: TableRow,
}

impl PlainValue {
    fn uncounted(stored: f32) -> Self {
        Self { stored, count: 0, example: TableRow(0) }
    }

    fn add(&mut self, row: usize) {
        self.count += 1;
        self.example = TableRow(row);
    }
}

/// A code, or a column with spikes.
#[derive(Debug)]
pub struct PlainColumn {
    pub column: usize,
    pub is_code: bool,
    /// Every value of a code, or else the spikes. They are in rising order.
    pub values: Vec<PlainValue>,
    /// The width of the gap that such a value makes, in stored units. For a code it is the largest
    /// distance between adjacent values. For spikes it is the harmonic mean of the other rows'
    /// distances from the commonest one, which is small if some rows come close to it.
    pub step: f64,
}

impl PlainColumn {
    /// The values that single out a group: every spike, and each level of a code but its commonest.
    pub fn groups(&self) -> impl Iterator<Item = PlainValue> {
        let commonest = self.values.iter().min_by_key(|value| std::cmp::Reverse(value.count));
        let ordinary = commonest.filter(|_| self.is_code).copied();
        self.values.iter().copied().filter(move |value| Some(*value) != ordinary)
    }
}

/// The codes and the spiked columns of a table, in its order.
pub fn plain_columns(table: &Table, repeats: &Repeats) -> Vec<PlainColumn> {
    // A block of identical rows is no feature of one column, so it counts as a single row here.
    let stride = table.len().div_ceil(MAX_SAMPLED_ROWS);
    let is_first = |row: &usize| repeats.occurrences[*row] == Occurrence::First;
    let sample =
        table.store.select((0..table.len()).step_by(stride).filter(is_first), 0..table.dims());
    let mut tallies: Vec<_> = (0..table.dims())
        .filter_map(|column| Tally::begin(column, sample.iter().map(|row| row[column]).collect()))
        .collect();
    if !tallies.is_empty() {
        table.store.for_each_row(0..table.len(), |number, row| {
            for tally in &mut tallies {
                tally.add(number, row[tally.column]);
            }
        });
    }
    tallies.into_iter().filter_map(|tally| tally.finish(table.len())).collect()
}

/// The counts of a column that may be plain, during the pass over all rows.
struct Tally {
    column: usize,
    /// Each distinct value so far, until there are too many for a code.
    levels: Option<Vec<PlainValue>>,
    /// The commonest comes first.
    spikes: Vec<PlainValue>,
    /// Σ 1/distance from the commonest spike, over the rows that are at no spike.
    inverse_distances: f64,
}

impl Tally {
    /// Returns `None` if a sample of the column shows it to be neither a code nor spiked.
    fn begin(column: usize, mut sample: Vec<f32>) -> Option<Self> {
        // A part of the sample without a single tie rules out both, and is far quicker to sort.
        let mut part: Vec<_> = sample
            .iter()
            .step_by(sample.len().div_ceil(ROWS_TO_SEE_TIES).max(1))
            .map(|x| x.to_bits())
            .collect();
        part.sort_unstable();
        if part.len() > MOST_LEVELS && part.windows(2).all(|pair| pair[0] != pair[1]) {
            return None;
        }
        sample.sort_unstable_by(f32::total_cmp);
        let runs: Vec<_> = sample.chunk_by(|a, b| a == b).collect();
        let min_rows = MIN_SPIKE_ROWS.max((MIN_SPIKE_SHARE * sample.len() as f64) as usize);
        let is_spike = |&index: &usize| {
            let rows = runs[index].len();
            let mut nearby =
                index.saturating_sub(NEARBY_VALUES)..runs.len().min(index + NEARBY_VALUES + 1);
            rows >= min_rows
                && nearby.all(|other| other == index || rows >= MIN_SPIKE_RATIO * runs[other].len())
        };
        let mut spikes: Vec<_> = (0..runs.len()).filter(is_spike).map(|i| runs[i]).collect();
        spikes.sort_by_key(|run| std::cmp::Reverse(run.len()));
        spikes.truncate(MOST_LEVELS);

        let levels = (runs.len() <= MOST_LEVELS).then(Vec::new);
        let spikes: Vec<_> = spikes.iter().map(|run| PlainValue::uncounted(run[0])).collect();
        let may_be_plain = levels.is_some() || !spikes.is_empty();
        may_be_plain.then_some(Self { column, levels, spikes, inverse_distances: 0.0 })
    }

    fn add(&mut self, row: usize, stored: f32) {
        if let Some(levels) = &mut self.levels {
            match levels.iter().position(|level| level.stored == stored) {
                Some(level) => levels[level].add(row),
                None if levels.len() < MOST_LEVELS => {
                    levels.push(PlainValue { stored, count: 1, example: TableRow(row) })
                }
                None => self.levels = None,
            }
        }
        if let Some(spike) = self.spikes.iter_mut().find(|spike| spike.stored == stored) {
            spike.add(row);
        } else if let Some(commonest) = self.spikes.first() {
            self.inverse_distances += f64::from((stored - commonest.stored).abs().recip());
        }
    }

    fn finish(self, rows: usize) -> Option<PlainColumn> {
        // In a table of a few rows every column has few values, so a code's must also repeat.
        let levels = self.levels.filter(|levels| rows >= 2 * levels.len());
        let is_code = levels.is_some();
        let mut values = levels.unwrap_or(self.spikes);
        values.sort_by(|a, b| a.stored.total_cmp(&b.stored));
        let step = if is_code {
            let steps = values.windows(2).map(|pair| f64::from(pair[1].stored - pair[0].stored));
            steps.fold(0.0, f64::max)
        } else {
            let at_spikes: usize = values.iter().map(|value| value.count).sum();
            (rows - at_spikes) as f64 / self.inverse_distances
        };
        // A constant column has no step.
        (!values.is_empty() && step > 0.0).then_some(PlainColumn {
            column: self.column,
            is_code,
            values,
            step,
        })
    }
}
