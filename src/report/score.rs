//! The one function that scores rows, for the screen and the exports alike.

use std::ops::Range;

use faer::Mat;

use super::{Finding, LinearScore};
use crate::error::Result;
use crate::exec::Exec;
use crate::rows::products::{add_product, widened};
use crate::rows::{Rows, Table, block_len, columns_from_blocks};

/// Some findings, ready to score the rows of one table.
pub struct Scorer<'a> {
    table: &'a Table,
    /// In the units that the table is stored in, a column for each finding.
    weights: Mat<f64>,
    offsets: Vec<f64>,
}

impl<'a> Scorer<'a> {
    pub fn new<'f>(findings: impl IntoIterator<Item = &'f Finding>, table: &'a Table) -> Self {
        Self::linear(
            findings.into_iter().map(|finding| (&finding.weights[..], finding.offset)),
            table,
        )
    }

    pub fn of_clusters(scores: &[LinearScore], table: &'a Table) -> Self {
        Self::linear(scores.iter().map(|score| (&score.weights[..], score.offset)), table)
    }

    /// For each row in `range`, which score is highest.
    pub fn highest(&self, range: Range<usize>) -> Vec<u32> {
        let highest = |row: faer::RowRef<'_, f64>| {
            (0..).zip(row.iter()).max_by(|a, b| a.1.total_cmp(b.1)).map_or(0, |(k, _)| k)
        };
        self.block(range).row_iter().map(highest).collect()
    }

    /// From weights and offsets in the file's units.
    fn linear<'f>(scores: impl Iterator<Item = (&'f [f64], f64)>, table: &'a Table) -> Self {
        let (scores, frame): (Vec<_>, _) = (scores.collect(), &table.frame);
        let weights =
            Mat::from_fn(table.dims(), scores.len(), |i, k| scores[k].0[i] * frame.unit[i]);
        let offset = |(weights, offset): &(&[f64], f64)| {
            offset + weights.iter().zip(&frame.shift).map(|(w, shift)| w * shift).sum::<f64>()
        };
        Self { table, weights, offsets: scores.iter().map(offset).collect() }
    }

    /// weights · row + offset: a row for each row in `range`, a column for each finding.
    pub fn block(&self, range: Range<usize>) -> Mat<f64> {
        let mut scores = Mat::from_fn(range.len(), self.offsets.len(), |_, k| self.offsets[k]);
        let rows = widened(self.table.stored.block(range, &mut Vec::new()).transpose());
        add_product(scores.as_mut(), rows.transpose(), self.weights.as_ref());
        scores
    }

    /// Each finding's scores for all rows.
    pub fn all(&self, exec: &Exec) -> Result<Vec<Vec<f64>>> {
        let shape = (self.table.len(), self.offsets.len());
        columns_from_blocks(shape, block_len(self.table.dims()), exec, |range| self.block(range))
    }
}
