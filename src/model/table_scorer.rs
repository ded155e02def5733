//! Gives the scores of many rows of a table.

use std::ops::Range;

use faer::Mat;

use super::direction::LinearScore;
use crate::error::Result;
use crate::exec::{Exec, vectorised};
use crate::linalg::{block_len, columns_from_blocks};
use crate::table::{Table, TableRow};

impl LinearScore {
    /// The score of every row of a table.
    pub(crate) fn of_table(&self, table: &Table, exec: &Exec) -> Result<Vec<f64>> {
        Ok(TableScorer::new([self], table).all(exec)?.remove(0))
    }

    /// The scores of some rows of a table.
    pub(crate) fn of_table_rows(
        &self,
        table: &Table,
        rows: &[TableRow],
        exec: &Exec,
    ) -> Result<Vec<f64>> {
        /// Fetching a single row of a table that has spilled costs as much as scoring about this many.
        const COST_OF_FETCHING: usize = 12;
        if rows.len() * COST_OF_FETCHING < table.len() {
            return self.of_table(&table.select(rows), exec);
        }
        let scores = self.of_table(table, exec)?;
        Ok(rows.iter().map(|row| scores[row.0]).collect())
    }
}

/// Some linear scores, converted to the units that one table is stored in.
pub struct TableScorer<'a> {
    table: &'a Table,
    scores: Vec<LinearScore>,
}

impl<'a> TableScorer<'a> {
    pub fn new<'s>(scores: impl IntoIterator<Item = &'s LinearScore>, table: &'a Table) -> Self {
        let scores = scores.into_iter().map(|score| score.in_frame(&table.frame)).collect();
        Self { table, scores }
    }

    /// A matrix with a row for each row in `range`, and a column for each score.
    pub fn block(&self, range: Range<usize>) -> Mat<f64> {
        /// This many f64 fill two of the widest vector registers.
        const ROWS_AT_ONCE: usize = 16;
        let dims = self.table.dims();
        let mut block = Mat::zeros(range.len(), self.scores.len());
        let values = self.table.store.read(range);
        let mut columns = vec![[0.0; ROWS_AT_ONCE]; dims];
        vectorised(
            #[inline(always)]
            || {
                for (part, rows) in values.chunks(ROWS_AT_ONCE * dims).enumerate() {
                    for (lane, row) in rows.chunks_exact(dims).enumerate().take(ROWS_AT_ONCE) {
                        for (column, &value) in columns.iter_mut().zip(row) {
                            column[lane] = f64::from(value);
                        }
                    }
                    // The last part may be short. The scores of its unused lanes are dropped.
                    let len = rows.len() / dims;
                    for (index, score) in self.scores.iter().enumerate() {
                        let scores = score.of_rows(columns.iter().copied());
                        let out = &mut block.col_as_slice_mut(index)[part * ROWS_AT_ONCE..];
                        out[..len].copy_from_slice(&scores[..len]);
                    }
                }
            },
        );
        block
    }

    /// For each score, its value in every row.
    pub fn all(&self, exec: &Exec) -> Result<Vec<Vec<f64>>> {
        let shape = (self.table.len(), self.scores.len());
        columns_from_blocks(shape, block_len(self.table.dims()), exec, |range| self.block(range))
    }

    /// For each row in `range`, which score is highest.
    pub fn highest(&self, range: Range<usize>) -> Vec<u32> {
        let highest = |row: faer::RowRef<'_, f64>| {
            (0..).zip(row.iter()).max_by(|a, b| a.1.total_cmp(b.1)).map_or(0, |(index, _)| index)
        };
        self.block(range).row_iter().map(highest).collect()
    }
}
