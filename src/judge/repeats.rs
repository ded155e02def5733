//! Rows that repeat others. They are no fresh evidence.

use std::collections::HashMap;

use xxhash_rust::xxh3::xxh3_64;

use crate::rows::Table;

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
        let hashes: Vec<_> =
            table.stored.iter().map(|row| xxh3_64(bytemuck::cast_slice(row))).collect();
        let mut copies = HashMap::with_capacity(hashes.len());
        for (row, &hash) in hashes.iter().enumerate() {
            copies.entry(hash).or_insert((row, 0)).1 += 1;
        }
        let is_block = |count| count >= (hashes.len() / 100).max(5);
        let kind = |(row, hash)| match copies[hash] {
            (first, _) if first == row => Kind::First,
            (_, count) if is_block(count) => Kind::OfBlock,
            _ => Kind::Stray,
        };
        let blocks = copies.values().map(|&(_, count)| count).filter(|&count| is_block(count));
        Self { of_row: hashes.iter().enumerate().map(kind).collect(), largest_block: blocks.max() }
    }

    /// Of one item for each row, those that a test counts.
    pub fn counted<T>(
        &self,
        items: impl Iterator<Item = T> + Clone,
    ) -> impl Iterator<Item = T> + Clone {
        items.zip(&self.of_row).filter(|(_, kind)| **kind != Kind::Stray).map(|(item, _)| item)
    }
}
