//! A table of numbers in a file's own units.

use std::sync::Arc;

use faer::{Mat, MatRef};

use super::frame::Frame;
use super::row_numbers::{FileRow, TableRow};
use crate::error::Result;
use crate::exec::{Exec, blocks, shares, vectorised};
use crate::linalg::products::{product, widened};
use crate::linalg::{Matrix, Rows, Store, block_len};

#[derive(Clone, Debug)]
pub struct Table {
    /// The numbers in f32. `frame` maps them to the file's units.
    pub store: Store,
    pub frame: Frame,
    /// Where each row came from. They rise, except in a table of held-out rows.
    pub file_rows: Arc<Vec<FileRow>>,
}

impl Table {
    /// A table larger than this is spilled to disk, to leave the memory to its prepared copy. A
    /// smaller one is about the size of the program itself, so spilling it would gain little.
    const MOST_BYTES_IN_MEMORY: usize = 40_000_000;

    /// A table of numbers that are f32 to begin with, and have no row left out.
    pub fn from_matrix(matrix: Matrix) -> Self {
        Self {
            frame: Frame::identity(matrix.dims()),
            file_rows: Arc::new((0..matrix.len()).map(FileRow).collect()),
            store: matrix.into(),
        }
    }

    pub fn len(&self) -> usize {
        self.store.len()
    }

    pub fn dims(&self) -> usize {
        self.store.dims()
    }

    pub fn file_row(&self, row: TableRow) -> FileRow {
        self.file_rows[row.0]
    }

    /// Where a row of the file is in the table, unless it was left out.
    pub fn find(&self, row: FileRow) -> Option<TableRow> {
        self.file_rows.binary_search(&row).ok().map(TableRow)
    }

    /// A row in the file's units.
    pub fn row(&self, row: TableRow) -> Vec<f64> {
        self.frame.widen(&self.store.row(row.0))
    }

    /// A cell in the file's units.
    pub fn value(&self, row: TableRow, column: usize) -> f64 {
        self.frame.value(self.store.row(row.0)[column], column)
    }

    pub fn spill_if_large(&mut self) {
        self.store.spill_beyond(Self::MOST_BYTES_IN_MEMORY);
    }

    /// A copy of these rows, in this order.
    pub fn select(&self, rows: &[TableRow]) -> Self {
        Self {
            store: self.store.select(rows.iter().map(|row| row.0), 0..self.dims()).into(),
            frame: self.frame.clone(),
            file_rows: Arc::new(rows.iter().map(|&row| self.file_row(row)).collect()),
        }
    }

    /// Keeps these columns of these rows. Both must be in the table's order.
    pub fn restricted_to(self, rows: &Arc<Vec<FileRow>>, columns: &[usize]) -> Self {
        if rows.len() == self.len() && columns.len() == self.dims() {
            return Self { file_rows: Arc::clone(rows), ..self };
        }
        let mut values = Vec::with_capacity(rows.len() * columns.len());
        let mut wanted = rows.iter().peekable();
        self.store.for_each_row(0..self.len(), |index, row| {
            if wanted.next_if_eq(&&self.file_rows[index]).is_some() {
                values.extend(columns.iter().map(|&column| row[column]));
            }
        });
        Self {
            store: Matrix::new(values, columns.len()).into(),
            frame: self.frame.select(columns),
            file_rows: Arc::clone(rows),
        }
    }

    /// For each of the scores, its correlation with each column, or 0 if the column is constant.
    pub fn correlations(&self, scores: &[&[f64]], exec: &Exec) -> Result<Vec<Vec<f64>>> {
        let len = self.len() as f64;
        let dims = self.dims();
        let mean_and_deviation = |scores: &&[f64]| {
            let mean = scores.iter().sum::<f64>() / len;
            (mean, (scores.iter().map(|y| (y - mean).powi(2)).sum::<f64>() / len).sqrt())
        };
        let moments: Vec<_> = scores.iter().map(mean_and_deviation).collect();
        // Sums are taken about the first row, so that those of a constant column are exactly zero.
        let first_row = self.store.row(0);
        let partial_sums = exec.map(shares(self.len(), 1024, 16), |share| {
            let mut sums = vec![0.0; dims];
            let mut squares = vec![0.0; dims];
            let mut products = Mat::<f64>::zeros(dims, scores.len());
            let mut scratch = Vec::new();
            for range in blocks(share, block_len(dims)) {
                let values = self.store.values(range.clone(), &mut scratch);
                vectorised(
                    #[inline(always)]
                    || {
                        for row in values.chunks_exact(dims) {
                            let totals = sums.iter_mut().zip(&mut squares);
                            for ((sum, square), (&x, &first)) in
                                totals.zip(row.iter().zip(&*first_row))
                            {
                                let difference = f64::from(x) - f64::from(first);
                                *sum += difference;
                                *square += difference * difference;
                            }
                        }
                    },
                );
                let standardised = Mat::from_fn(range.len(), scores.len(), |i, k| {
                    let (mean, deviation) = moments[k];
                    ((scores[k][range.start + i] - mean) / deviation / len) as f32
                });
                let columns = MatRef::from_column_major_slice(values, dims, range.len());
                products += widened(product(columns, standardised.as_ref()).as_ref());
            }
            Ok((sums, squares, products))
        })?;
        let correlation = |column: usize, score: usize| {
            let sum: f64 = partial_sums.iter().map(|part| part.0[column]).sum();
            let squares: f64 = partial_sums.iter().map(|part| part.1[column]).sum();
            let covariance: f64 = partial_sums.iter().map(|part| part.2[(column, score)]).sum();
            let correlation = covariance / ((squares - sum * sum / len) / len).sqrt();
            if correlation.is_finite() { correlation } else { 0.0 }
        };
        let of_score = |score| (0..dims).map(|column| correlation(column, score)).collect();
        Ok((0..scores.len()).map(of_score).collect())
    }

    /// Identifies the numbers, whatever file format they came in.
    pub fn hash(&self) -> String {
        let mut hasher = xxhash_rust::xxh3::Xxh3::new();
        hasher.update(bytemuck::cast_slice(&self.frame.shift));
        hasher.update(bytemuck::cast_slice(&self.frame.unit));
        for range in blocks(0..self.len(), block_len(self.dims())) {
            hasher.update(bytemuck::cast_slice(&self.store.read(range)));
        }
        format!("{:032x}", hasher.digest128())
    }
}
