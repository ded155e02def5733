//! A few hundred rows and columns of a table, from which advice is worked out at no noticeable cost.

use crate::table::{FileRow, Table};

/// At most this many rows, evenly spaced, and this many of the first columns are taken.
const SAMPLE_SIZE: usize = 400;

pub struct AdviceSample {
    pub file_rows: Vec<FileRow>,
    /// The positions of the columns in the table.
    pub positions: Vec<usize>,
    /// For each of those, its values in the file's units.
    pub columns: Vec<Vec<f64>>,
}

impl AdviceSample {
    /// `positions` are the columns that advice may be about, in rising order.
    pub fn of(table: &Table, positions: &[usize]) -> Self {
        let positions = positions[..positions.len().min(SAMPLE_SIZE)].to_vec();
        let rows = (0..table.len()).step_by(table.len().div_ceil(SAMPLE_SIZE).max(1));
        let stored =
            table.store.select(rows.clone(), 0..positions.last().map_or(1, |last| last + 1));
        let values = |&column: &usize| {
            stored.iter().map(|row| table.frame.value(row[column], column)).collect()
        };
        Self {
            file_rows: rows.map(|row| table.file_rows[row]).collect(),
            columns: positions.iter().map(values).collect(),
            positions,
        }
    }

    pub fn len(&self) -> usize {
        self.file_rows.len()
    }
}

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The values less their mean.
pub fn centred(values: &[f64]) -> Vec<f64> {
    let mean = mean(values);
    values.iter().map(|value| value - mean).collect()
}

/// The values that these percentages of them lie below. There must be some.
pub fn percentiles<const N: usize>(values: &[f64], percents: [usize; N]) -> [f64; N] {
    let mut sorted = values.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    percents.map(|percent| sorted[sorted.len() * percent / 100])
}
