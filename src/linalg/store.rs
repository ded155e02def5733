//! Rows that spill from memory to a temporary file.
//!
//! The file is read and not mapped, so the system's cache holds it and the process does not.

use std::borrow::Cow;
use std::fs::File;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use bytemuck::Pod;

use super::matrix::Matrix;
use super::rows::{Rows, block_len};
use crate::exec::{blocks, vectorised};

/// The first `spilled` rows are in the file, and the others in memory. A clone shares the file.
#[derive(Clone, Debug)]
pub struct Store<T = f32> {
    file: Option<Arc<File>>,
    spilled: usize,
    memory: Matrix<T>,
}

impl<T> From<Matrix<T>> for Store<T> {
    fn from(memory: Matrix<T>) -> Self {
        Self { file: None, spilled: 0, memory }
    }
}

impl<T: Pod> Store<T> {
    pub fn len(&self) -> usize {
        self.spilled + self.memory.len()
    }

    pub fn dims(&self) -> usize {
        self.memory.dims()
    }

    pub fn append(&mut self, rows: &Matrix<T>) {
        self.memory.append(rows);
    }

    pub fn shrink_to_fit(&mut self) {
        self.memory.shrink_to_fit();
    }

    /// Moves the rows in memory to the file, if they take more than `most_bytes`. They stay where
    /// they are if the disk has no room, or if a clone shares the file.
    pub fn spill_beyond(&mut self, most_bytes: usize) {
        let bytes: &[u8] = bytemuck::cast_slice(self.memory.as_slice());
        if bytes.len() <= most_bytes {
            return;
        }
        if self.file.is_none() {
            self.file = tempfile::tempfile().ok().map(Arc::new);
        }
        let end = self.spilled * self.dims() * size_of::<T>();
        if let Some(file) = self.file.as_mut().and_then(Arc::get_mut)
            && file.write_all_at(bytes, end as u64).is_ok()
        {
            self.spilled += self.memory.len();
            self.memory = Matrix::with_capacity(0, self.dims());
        }
    }

    /// The cells in this range, counted row after row. Any from the file are put in `scratch`.
    fn cells<'a>(&'a self, cells: Range<usize>, scratch: &'a mut Vec<T>) -> &'a [T] {
        let in_file = self.spilled * self.dims();
        let of_memory = cells.start.saturating_sub(in_file)..cells.end.saturating_sub(in_file);
        let of_memory = &self.memory.as_slice()[of_memory];
        let Some(file) = self.file.as_ref().filter(|_| cells.start < in_file) else {
            return of_memory;
        };
        scratch.resize(cells.len() - of_memory.len(), T::zeroed());
        let offset = cells.start * size_of::<T>();
        file.read_exact_at(bytemuck::cast_slice_mut(scratch), offset as u64)
            .expect("a temporary file of rows cannot be read");
        scratch.extend_from_slice(of_memory);
        scratch
    }

    /// The values of these rows, one row after another.
    pub fn read(&self, rows: Range<usize>) -> Cow<'_, [T]> {
        let dims = self.dims();
        if let Some(first) = rows.start.checked_sub(self.spilled) {
            return self.memory.as_slice()[first * dims..][..rows.len() * dims].into();
        }
        let mut values = Vec::new();
        self.cells(rows.start * dims..rows.end * dims, &mut values);
        values.into()
    }

    pub fn row(&self, row: usize) -> Cow<'_, [T]> {
        self.read(row..row + 1)
    }

    /// A copy of these columns of these rows.
    pub fn select(&self, rows: impl Iterator<Item = usize>, columns: Range<usize>) -> Matrix<T> {
        let mut selected = Matrix::with_capacity(rows.size_hint().0, columns.len());
        let mut scratch = Vec::new();
        for row in rows {
            let first = row * self.dims();
            selected.push(self.cells(first + columns.start..first + columns.end, &mut scratch));
        }
        selected
    }
}

impl Store {
    /// Visits each row with its index. `visit` is compiled for the widest vector instructions.
    #[inline(always)]
    pub fn for_each_row(&self, rows: Range<usize>, mut visit: impl FnMut(usize, &[f32])) {
        let dims = self.dims();
        let mut scratch = Vec::new();
        for range in blocks(rows, block_len(dims)) {
            let rows = self.values(range.clone(), &mut scratch).chunks_exact(dims);
            vectorised(
                #[inline(always)]
                || {
                    for (index, row) in range.zip(rows) {
                        visit(index, row);
                    }
                },
            );
        }
    }

    pub fn column(&self, column: usize) -> Vec<f32> {
        let mut values = Vec::with_capacity(self.len());
        self.for_each_row(0..self.len(), |_, row| values.push(row[column]));
        values
    }
}

impl Rows for Store {
    fn len(&self) -> usize {
        Store::len(self)
    }

    fn dims(&self) -> usize {
        Store::dims(self)
    }

    fn values<'a>(&'a self, range: Range<usize>, scratch: &'a mut Vec<f32>) -> &'a [f32] {
        self.cells(range.start * self.dims()..range.end * self.dims(), scratch)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_read_the_same_from_the_file_from_memory_and_across_both() {
        let matrix = Matrix::new((0..7 * 2500).map(|cell| cell as f32).collect(), 7);
        let mut store = Store::from(Matrix::with_capacity(0, 7));
        for range in blocks(0..2500, 700) {
            store.append(&matrix.select(&Vec::from_iter(range)));
            store.spill_beyond(500 * 7 * size_of::<f32>());
        }
        assert_eq!((store.spilled, store.len()), (2100, 2500));

        assert_eq!(store.select(0..2500, 0..7), matrix);
        assert_eq!(store.select([9, 2].into_iter(), 5..7).as_slice(), [68.0, 69.0, 19.0, 20.0]);
        assert_eq!(store.column(3), matrix.iter().map(|row| row[3]).collect::<Vec<_>>());
        assert_eq!(*store.read(2000..2200), matrix.as_slice()[7 * 2000..7 * 2200]);
        assert_eq!(store.row(2499), matrix.row(2499));
    }
}
