//! A table's numbers, in memory or, if they are many, in a temporary file.
//!
//! A search works on a prepared copy, and reads the table only to score and explain. The file is
//! read and not mapped, so the system's cache holds it and the process does not.

use std::borrow::Cow;
use std::fs::File;
use std::io::Write;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use super::{Matrix, Rows, block_len};
use crate::exec::{blocks, vectorised};

#[derive(Clone, Debug)]
pub enum Stored {
    Held(Matrix),
    Filed { file: Arc<File>, len: usize, dims: usize },
}

impl Stored {
    /// Moves to a file if it has more than `most` bytes. With no room for one, it stays in memory.
    pub fn file_away(&mut self, most: usize) {
        let Self::Held(matrix) = self else { return };
        let bytes: &[u8] = bytemuck::cast_slice(matrix.as_slice());
        if bytes.len() > most
            && let Ok(mut file) = tempfile::tempfile()
            && file.write_all(bytes).is_ok()
        {
            *self = Self::Filed { file: file.into(), len: matrix.len(), dims: matrix.dims() };
        }
    }

    /// Cells are counted row after row.
    fn cells<'a>(&'a self, cells: Range<usize>, scratch: &'a mut Vec<f32>) -> &'a [f32] {
        match self {
            Self::Held(matrix) => &matrix.as_slice()[cells],
            Self::Filed { file, .. } => {
                scratch.resize(cells.len(), 0.0);
                let at = (cells.start * size_of::<f32>()) as u64;
                file.read_exact_at(bytemuck::cast_slice_mut(scratch), at)
                    .expect("the table's temporary file cannot be read");
                scratch
            }
        }
    }

    pub fn row(&self, row: usize) -> Cow<'_, [f32]> {
        match self {
            Self::Held(matrix) => matrix.row(row).into(),
            Self::Filed { .. } => self.values(row..row + 1, &mut Vec::new()).to_vec().into(),
        }
    }

    /// Visits each row with its place. `visit` is compiled for the widest vector instructions.
    #[inline(always)]
    pub fn each(&self, rows: Range<usize>, mut visit: impl FnMut(usize, &[f32])) {
        let (dims, mut scratch) = (self.dims(), Vec::new());
        for range in blocks(rows, block_len(dims)) {
            let rows = self.values(range.clone(), &mut scratch).chunks_exact(dims);
            vectorised(
                #[inline(always)]
                || {
                    for (place, row) in range.zip(rows) {
                        visit(place, row);
                    }
                },
            );
        }
    }

    pub fn column(&self, column: usize) -> Vec<f32> {
        let mut values = Vec::with_capacity(self.len());
        self.each(0..self.len(), |_, row| values.push(row[column]));
        values
    }

    /// These columns of these rows.
    pub fn part(&self, rows: impl Iterator<Item = usize>, columns: Range<usize>) -> Matrix {
        let (mut values, mut scratch) = (Vec::new(), Vec::new());
        values.reserve(rows.size_hint().0 * columns.len());
        for first in rows.map(|row| row * self.dims()) {
            let cells = first + columns.start..first + columns.end;
            values.extend_from_slice(self.cells(cells, &mut scratch));
        }
        Matrix::new(values, columns.len())
    }
}

impl Rows for Stored {
    fn len(&self) -> usize {
        match self {
            Self::Held(matrix) => matrix.len(),
            Self::Filed { len, .. } => *len,
        }
    }

    fn dims(&self) -> usize {
        match self {
            Self::Held(matrix) => matrix.dims(),
            Self::Filed { dims, .. } => *dims,
        }
    }

    fn values<'a>(&'a self, range: Range<usize>, scratch: &'a mut Vec<f32>) -> &'a [f32] {
        self.cells(range.start * self.dims()..range.end * self.dims(), scratch)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_gives_what_memory_gives() {
        let matrix = Matrix::new((0..7 * 2500).map(|cell| cell as f32).collect(), 7);
        let mut filed = Stored::Held(matrix.clone());
        filed.file_away(0);
        assert!(matches!(filed, Stored::Filed { .. }));
        assert_eq!(filed.part(0..2500, 0..7), matrix);
        assert_eq!(filed.part([9, 2].into_iter(), 5..7).as_slice(), [68.0, 69.0, 19.0, 20.0]);
        assert_eq!(filed.column(3), matrix.iter().map(|row| row[3]).collect::<Vec<_>>());
        filed.each(1000..2500, |place, row| assert_eq!(row, matrix.row(place)));
        assert_eq!(filed.row(2499), matrix.row(2499));
    }
}
