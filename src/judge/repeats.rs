//! Finds rows that are exact copies of others. A copy is no independent evidence.

use xxhash_rust::xxh3::xxh3_64;

use crate::table::Table;

/// Identical rows form a block if there are at least this many, and they are 1% of the table.
const MIN_BLOCK_ROWS: usize = 5;

/// Whether a row is a copy of an earlier one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Occurrence {
    First,
    /// One of a few copies, such as a careless join makes. The tests ignore it.
    StrayCopy,
    /// One of so many copies that they are a feature of the data. The tests count it.
    BlockCopy,
}

/// The repeated rows of a table.
pub struct Repeats {
    /// An item for each row.
    pub occurrences: Vec<Occurrence>,
    /// The number of rows in the largest block of identical rows, if there is a block.
    pub largest_block: Option<usize>,
}

impl Repeats {
    pub fn new(table: &Table) -> Self {
        let mut hashes = Vec::with_capacity(table.len());
        table.store.for_each_row(0..table.len(), |row, values: &[f32]| {
            hashes.push((xxh3_64(bytemuck::cast_slice(values)), row));
        });
        hashes.sort_unstable();

        let mut occurrences = vec![Occurrence::First; table.len()];
        let mut largest_block = None;
        for identical in hashes.chunk_by(|a, b| a.0 == b.0) {
            let is_block = identical.len() >= (table.len() / 100).max(MIN_BLOCK_ROWS);
            let copy = if is_block { Occurrence::BlockCopy } else { Occurrence::StrayCopy };
            for &(_, row) in &identical[1..] {
                occurrences[row] = copy;
            }
            if is_block {
                largest_block = largest_block.max(Some(identical.len()));
            }
        }
        Self { occurrences, largest_block }
    }

    /// Takes an item for each row, and leaves out those of the stray copies.
    pub fn without_stray_copies<T>(
        &self,
        items: impl Iterator<Item = T>,
    ) -> impl Iterator<Item = T> {
        items
            .zip(&self.occurrences)
            .filter(|(_, occurrence)| **occurrence != Occurrence::StrayCopy)
            .map(|(item, _)| item)
    }
}
