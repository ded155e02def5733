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

/// For each batch, how many rows it has and the sum of each column.
#[derive(Default)]
pub struct BatchSums(BTreeMap<String, (usize, Vec<f64>)>);

pub struct BatchCentres {
    pub centres: BTreeMap<String, Vec<f64>>,
    /// The batches that have too few rows for a centre.
    pub too_small: Vec<String>,
}

impl BatchSums {
    /// Adds the columns at `positions` of a block, whose text column `by` names the batches.
    pub fn add(&mut self, block: &Block, by: &str, positions: &[usize]) {
        let Some(batches) = block.text_column(by) else { return };
        for (row, index) in block.numbers.iter().zip(block.numeric_indices()) {
            let batch = batch_name(batches.get(index)).to_owned();
            let (count, sums) =
                self.0.entry(batch).or_insert_with(|| (0, vec![0.0; positions.len()]));
            *count += 1;
            for (sum, &position) in sums.iter_mut().zip(positions) {
                *sum += row[position];
            }
        }
    }

    pub fn into_centres(self) -> BatchCentres {
        let mut result = BatchCentres { centres: BTreeMap::new(), too_small: Vec::new() };
        for (batch, (count, sums)) in self.0 {
            if count < SMALLEST_BATCH {
                result.too_small.push(batch);
            } else {
                result.centres.insert(batch, sums.iter().map(|sum| sum / count as f64).collect());
            }
        }
        result
    }
}
