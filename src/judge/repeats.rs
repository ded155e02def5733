//! Rows that repeat others. They are no fresh evidence.

use xxhash_rust::xxh3::xxh3_64;

use crate::table::Table;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    First,
    /// A later copy, such as a careless join makes.
    Stray,
    /// A later copy in a block so large that it is a feature of the data.
    OfBlock,
}

pub struct Repeats {
    pub of_row: Vec<Kind>,
    /// How many rows the largest block has.
    pub largest_block: Option<usize>,
}

impl Repeats {
    pub fn new(table: &Table) -> Self {
        let mut hashes = Vec::with_capacity(table.len());
        let hash = |place, row: &[f32]| hashes.push((xxh3_64(bytemuck::cast_slice(row)), place));
        table.store.for_each_row(0..table.len(), hash);
        hashes.sort_unstable();
        let mut repeats = Self { of_row: vec![Kind::First; table.len()], largest_block: None };
        for copies in hashes.chunk_by(|a, b| a.0 == b.0) {
            let is_block = copies.len() >= (table.len() / 100).max(5);
            let kind = if is_block { Kind::OfBlock } else { Kind::Stray };
            copies[1..].iter().for_each(|&(_, row)| repeats.of_row[row] = kind);
            repeats.largest_block = repeats.largest_block.max(is_block.then_some(copies.len()));
        }
        repeats
    }

    /// Of one item for each row, those that a test counts.
    pub fn counted<T>(
        &self,
        items: impl Iterator<Item = T> + Clone,
    ) -> impl Iterator<Item = T> + Clone {
        items.zip(&self.of_row).filter(|(_, kind)| **kind != Kind::Stray).map(|(item, _)| item)
    }
}
