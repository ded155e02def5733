//! Finds rows that are exact copies of others. A copy is no independent evidence.

use xxhash_rust::xxh3::xxh3_64;

use crate::table::{Table, TableRow};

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

/// Many identical rows.
#[derive(Clone, Copy)]
pub struct IdenticalRows {
    pub count: usize,
    pub first_row: TableRow,
}

/// The repeated rows of a table.
pub struct Repeats {
    /// An item for each row.
    pub occurrences: Vec<Occurrence>,
    pub largest_block: Option<IdenticalRows>,
    pub has_stray_copies: bool,
}

impl Repeats {
    pub fn new(table: &Table) -> Self {
        let mut hashes = Vec::with_capacity(table.len());
        table.store.for_each_row(0..table.len(), |row, values: &[f32]| {
            hashes.push((xxh3_64(bytemuck::cast_slice(values)), row));
        });
        hashes.sort_unstable();

        let mut occurrences = vec![Occurrence::First; table.len()];
        let mut largest_block: Option<IdenticalRows> = None;
        for identical in hashes.chunk_by(|a, b| a.0 == b.0) {
            let is_block = identical.len() >= (table.len() / 100).max(MIN_BLOCK_ROWS);
            let copy = if is_block { Occurrence::BlockCopy } else { Occurrence::StrayCopy };
            for &(_, row) in &identical[1..] {
                occurrences[row] = copy;
            }
            if is_block && largest_block.is_none_or(|largest| identical.len() > largest.count) {
                let first_row = TableRow(identical[0].1);
                largest_block = Some(IdenticalRows { count: identical.len(), first_row });
            }
        }
        let has_stray_copies = occurrences.contains(&Occurrence::StrayCopy);
        Self { occurrences, largest_block, has_stray_copies }
    }

    /// Takes an item for each row, and leaves out those of the stray copies. The copies in blocks
    /// stay only `with_blocks`.
    pub fn counted<T>(
        &self,
        items: impl Iterator<Item = T>,
        with_blocks: bool,
    ) -> impl Iterator<Item = T> {
        let is_counted = move |occurrence: &Occurrence| match occurrence {
            Occurrence::First => true,
            Occurrence::StrayCopy => false,
            Occurrence::BlockCopy => with_blocks,
        };
        items.zip(&self.occurrences).filter(move |(_, own)| is_counted(own)).map(|(item, _)| item)
    }
}
