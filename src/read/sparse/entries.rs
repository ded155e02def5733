//! Sorts the cells of a matrix into rows, when a file has them by column or in no order.
//!
//! This is an external merge sort. The cells are sorted in runs that fit the memory, and each run
//! goes to a temporary file. A range of rows is then one piece of every run.

use std::ops::Range;

use super::stored::{Shape, StoredMatrix};
use crate::error::{Error, Result};
use crate::exec::{Exec, blocks};
use crate::linalg::{Matrix, SparseRows, Store};
use crate::text::{counted, thousands};

/// A cell's row in the upper half of a key and its column in the lower, and the bits of its value.
type Entry = [u64; 2];

/// The cells in a run, which take 32 MB.
const RUN_LEN: usize = 1 << 21;
/// A run's index has the key of one cell in this many.
const INDEX_STEP: usize = 256;
/// A matrix is transposed by as many rows at a time as could hold this many cells.
const CELLS_AT_ONCE: usize = 1 << 22;
/// A matrix may declare this many more rows than it has cells. The raw matrix of a 10x run has 7
/// million rows, which are mostly empty. Far more is a damaged header, and would be read for hours.
const MOST_EMPTY_ROWS: usize = 10_000_000;

fn key(row: usize, column: usize) -> u64 {
    (row as u64) << 32 | column as u64
}

/// Collects cells in any order.
pub struct EntrySorter {
    sorted: SortedEntries,
    waiting: Vec<Entry>,
    run_len: usize,
}

pub struct SortedEntries {
    shape: Shape,
    store: Store<u64>,
    runs: Vec<Run>,
}

/// Some cells of the store, in the order of their keys.
struct Run {
    cells: Range<usize>,
    index: Vec<u64>,
}

impl EntrySorter {
    pub fn new(shape: Shape) -> Self {
        let store = Matrix::with_capacity(0, 2).into();
        let sorted = SortedEntries { shape, store, runs: Vec::new() };
        Self { sorted, waiting: Vec::new(), run_len: RUN_LEN }
    }

    /// The cell must lie within the shape.
    pub fn push(&mut self, row: usize, column: usize, value: f64) {
        if value != 0.0 {
            self.waiting.push([key(row, column), value.to_bits()]);
        }
        if self.waiting.len() == self.run_len {
            self.end_run();
            self.sorted.store.spill_beyond(0);
        }
    }

    fn end_run(&mut self) {
        let SortedEntries { store, runs, .. } = &mut self.sorted;
        // A stable sort is the quicker here, since it merges the stretches that are in order.
        self.waiting.sort_by_key(|&[key, _]| key);
        let index = self.waiting.iter().step_by(INDEX_STEP).map(|&[key, _]| key).collect();
        runs.push(Run { cells: store.len()..store.len() + self.waiting.len(), index });
        store.append(&Matrix::new(std::mem::take(&mut self.waiting).into_flattened(), 2));
    }

    pub fn finish(mut self) -> Result<SortedEntries> {
        self.end_run();
        let (rows, cells) = (self.sorted.shape.rows, self.sorted.store.len());
        if rows > cells + MOST_EMPTY_ROWS {
            return Err(Error::input(format!(
                "the matrix declares {}, but only {} of its cells are not zero",
                counted(rows, "row"),
                thousands(cells)
            )));
        }
        Ok(self.sorted)
    }
}

/// The matrix with its columns as rows.
pub fn transposed(matrix: &dyn StoredMatrix, exec: &Exec) -> Result<SortedEntries> {
    let shape = matrix.shape();
    let mut sorter = EntrySorter::new(shape.transposed());
    for rows in blocks(0..shape.rows, CELLS_AT_ONCE.div_ceil(shape.columns.max(1))) {
        exec.check()?;
        exec.report(Some(rows.start as f64 / shape.rows as f64));
        for (cells, row) in matrix.read(rows.clone())?.iter().zip(rows) {
            for (column, value) in cells.iter() {
                sorter.push(column, row, value);
            }
        }
    }
    sorter.finish()
}

impl Run {
    /// A range of the store that has all of the run's cells with these keys, and a few more.
    fn around(&self, keys: &Range<u64>) -> Range<usize> {
        let steps_below = |limit: u64| self.index.partition_point(|&key| key < limit);
        let first = self.cells.start + INDEX_STEP * steps_below(keys.start).saturating_sub(1);
        first..self.cells.end.min(self.cells.start + INDEX_STEP * steps_below(keys.end))
    }
}

impl StoredMatrix for SortedEntries {
    fn shape(&self) -> Shape {
        self.shape
    }

    fn read(&self, rows: Range<usize>) -> Result<SparseRows> {
        let keys = key(rows.start, 0)..key(rows.end, 0);
        let mut entries: Vec<Entry> = Vec::new();
        for run in &self.runs {
            let piece = self.store.read(run.around(&keys));
            entries.extend(piece.as_chunks().0.iter().filter(|[key, _]| keys.contains(key)));
        }
        entries.sort_by_key(|&[key, _]| key);

        let mut sparse = SparseRows::default();
        sparse.reserve(entries.len());
        let mut entries = entries.into_iter().peekable();
        for row in rows {
            while let Some([key, bits]) = entries.next_if(|[key, _]| key >> 32 == row as u64) {
                sparse.push(key as u32, f64::from_bits(bits));
            }
            sparse.end_unsorted_row();
        }
        Ok(sparse)
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::exec::stream;

    #[test]
    fn cells_in_any_order_and_many_runs_add_up_to_their_rows() {
        let mut random = stream(1, "test", 0);
        let mut sorter = EntrySorter::new(Shape { rows: 90, columns: 40 });
        sorter.run_len = 700;
        let mut dense = vec![[0.0; 40]; 90];
        for _ in 0..3000 {
            let (row, column) = (random.random_range(2..85), random.random_range(0..40));
            let value = f64::from(random.random_range(0..4));
            dense[row][column] += value;
            sorter.push(row, column, value);
        }
        let sorted = sorter.finish().unwrap();
        assert!(sorted.runs.len() > 3);
        for rows in [0..90, 0..2, 7..8, 30..61, 84..90] {
            let mut expected = SparseRows::default();
            for row in &dense[rows.clone()] {
                expected.push_dense(row);
            }
            assert_eq!(sorted.read(rows).unwrap(), expected);
        }
    }
}
