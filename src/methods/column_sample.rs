//! Some rows of the table, column by column, for searches that choose among the columns themselves.

use faer::Mat;

use crate::error::Result;
use crate::exec::{Exec, blocks};
use crate::linalg::ensure_room;
use crate::linalg::products::{add_scaled, dot};
use crate::model::LinearScore;
use crate::table::{Table, TableRow};

/// The sample has at most this many rows and cells, which bounds its memory to about 130 MB,
const MOST_ROWS: usize = 20_000;
const MOST_CELLS: usize = 32_000_000;
/// but a very wide table still gives it this many rows.
const LEAST_ROWS: usize = 1000;

/// Some columns, each with its weight.
pub type Terms = [(usize, f64)];

pub struct ColumnSample {
    pub rows: Vec<TableRow>,
    /// Each column has mean 0 and variance 1, or is 0 if it is constant.
    pub values: Mat<f32>,
    /// In the file's units, a value is (x − centre) · factor.
    centres: Vec<f64>,
    factors: Vec<f64>,
}

impl ColumnSample {
    /// The most rows that a sample of this table has.
    pub fn capacity(table: &Table) -> usize {
        (MOST_CELLS / table.dims()).clamp(LEAST_ROWS, MOST_ROWS)
    }

    /// Takes `offered`, or evenly spaced ones among them if they are too many.
    pub fn new(offered: &[TableRow], table: &Table, exec: &Exec) -> Result<Self> {
        const ROWS_PER_BLOCK: usize = 64;
        let len = offered.len().min(Self::capacity(table));
        let rows: Vec<_> = (0..len).map(|place| offered[place * offered.len() / len]).collect();
        let dims = table.dims();
        ensure_room(len, dims, size_of::<f32>())?;
        let mut values = Mat::zeros(len, dims);
        for range in blocks(0..len, ROWS_PER_BLOCK) {
            exec.check()?;
            let block = table.store.select(rows[range.clone()].iter().map(|row| row.0), 0..dims);
            values.get_mut(range, ..).copy_from(block.view());
        }
        let frame = &table.frame;
        let (centres, factors) = (0..dims)
            .map(|j| {
                let (mean, factor) = standardise(values.col_as_slice_mut(j), 0.0);
                (frame.shift[j] + frame.unit[j] * mean, factor / frame.unit[j])
            })
            .unzip();
        Ok(Self { rows, values, centres, factors })
    }

    pub fn len(&self) -> usize {
        self.values.nrows()
    }

    pub fn dims(&self) -> usize {
        self.values.ncols()
    }

    /// The score that these weights on the standardised columns give, scaled to variance 1: first
    /// for the rows of the sample, and then as a function of the file's columns.
    pub fn score(&self, terms: &Terms) -> (Vec<f32>, LinearScore) {
        let mut scores = combination(&self.values, terms);
        let (_, scale) = standardise(&mut scores, 0.0);
        let mut score = LinearScore { weights: vec![0.0; self.dims()], offset: 0.0 };
        for &(column, weight) in terms {
            score.weights[column] = weight * scale * self.factors[column];
            score.offset -= score.weights[column] * self.centres[column];
        }
        (scores, score)
    }
}

/// The weighted sum of some columns.
pub fn combination(columns: &Mat<f32>, terms: &Terms) -> Vec<f32> {
    let mut sum = vec![0.0; columns.nrows()];
    for &(column, weight) in terms {
        add_scaled(&mut sum, weight as f32, columns.col_as_slice(column));
    }
    sum
}

/// Gives the values mean 0 and variance 1, or makes them 0 if their standard deviation is at most
/// `negligible`. Returns the mean that they had, and the factor that they got.
pub fn standardise(values: &mut [f32], negligible: f64) -> (f64, f64) {
    let len = values.len() as f64;
    // Sums about the first value make the deviation of a constant column exactly zero.
    let first = values[0];
    let mean_difference = values.iter().map(|&value| f64::from(value - first)).sum::<f64>() / len;
    for value in values.iter_mut() {
        *value = *value - first - mean_difference as f32;
    }
    let deviation = (dot(values, values) / len).sqrt();
    let factor = if deviation > negligible { deviation.recip() } else { 0.0 };
    for value in values {
        *value = (f64::from(*value) * factor) as f32;
    }
    (f64::from(first) + mean_difference, factor)
}
