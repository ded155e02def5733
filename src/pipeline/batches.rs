//! The centre of each batch, for `data.adjust`.

use std::collections::BTreeMap;

use crate::read::Block;

/// The mean of fewer rows than this says too little about their batch.
pub const SMALLEST_BATCH: usize = 5;

/// The batch that a cell names. pandas writes 1 as 1.0 once its column has a missing value, so
/// those are one batch.
pub fn batch_name(cell: &str) -> &str {
    let cell = cell.trim();
    cell.strip_suffix(".0").filter(|whole| whole.parse::<i64>().is_ok()).unwrap_or(cell)
}

/// The sums that give each batch's centre.
#[derive(Default)]
pub struct BatchSums(BTreeMap<String, Sums>);

struct Sums {
    rows: usize,
    /// For each column, the number and the sum of the values that are not missing.
    of_column: Vec<(usize, f64)>,
}

#[derive(Default)]
pub struct BatchCentres {
    pub centres: BTreeMap<String, Vec<f64>>,
    /// The batches that have too few rows for a centre.
    pub too_small: Vec<String>,
    /// The rows of all batches, whether or not they have a centre.
    pub rows: usize,
}

impl BatchSums {
    /// Adds the columns at `positions` of a block, whose text column `by` names the batches.
    pub fn add(&mut self, block: &Block, by: &str, positions: &[usize]) {
        let Some(batches) = block.text_column(by) else { return };
        for (row, index) in block.numbers.iter().zip(block.numeric_indices()) {
            let batch = batch_name(batches.get(index)).to_owned();
            let empty = || Sums { rows: 0, of_column: vec![(0, 0.0); positions.len()] };
            let sums = self.0.entry(batch).or_insert_with(empty);
            sums.rows += 1;
            for ((count, sum), &position) in sums.of_column.iter_mut().zip(positions) {
                if !row[position].is_nan() {
                    *count += 1;
                    *sum += row[position];
                }
            }
        }
    }

    /// A column that a batch lacks altogether has nothing to centre, and gets 0.
    pub fn into_centres(self) -> BatchCentres {
        let mut result = BatchCentres::default();
        let mean = |(count, sum): (usize, f64)| sum / count.max(1) as f64;
        for (batch, Sums { rows, of_column }) in self.0 {
            result.rows += rows;
            if rows < SMALLEST_BATCH {
                result.too_small.push(batch);
            } else {
                result.centres.insert(batch, of_column.into_iter().map(mean).collect());
            }
        }
        result
    }
}
