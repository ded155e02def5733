//! A block of a file's rows: what every format is read into, and what the pipeline works on.

use std::sync::Arc;

use super::text_column::TextColumn;
use crate::error::Result;
use crate::linalg::{Matrix, SparseRows};
use crate::table::FileRow;

/// Some rows of a file, in order. A row that is left out of the search loses its numbers but keeps
/// its text, since `scores.csv` has a line for it too.
pub struct Block {
    pub file_rows: Vec<FileRow>,
    /// The columns that were read as text, with a cell for each of `file_rows`.
    pub text: Vec<TextColumn>,
    pub text_names: Arc<[String]>,
    /// For each of `file_rows`, whether `numbers` has a row for it.
    pub has_numbers: Vec<bool>,
    /// The columns that were read as numbers. A missing value is NaN.
    pub numbers: Matrix<f64>,
    /// The columns that were read as sparse rows, if any were, with a row for each of `numbers`.
    /// They must be taken out before any row is removed.
    pub sparse: SparseRows,
}

impl Block {
    /// A block with numbers in every row, and no text.
    pub fn of_numbers(file_rows: Vec<FileRow>, numbers: Matrix<f64>) -> Self {
        let has_numbers = vec![true; file_rows.len()];
        let sparse = SparseRows::default();
        Self {
            file_rows,
            text: Vec::new(),
            text_names: Arc::default(),
            has_numbers,
            numbers,
            sparse,
        }
    }

    pub fn text_column(&self, name: &str) -> Option<&TextColumn> {
        self.text_names.iter().position(|own| own == name).map(|index| &self.text[index])
    }

    /// For each row of `numbers`, its index in `file_rows` and in the text columns.
    pub fn numeric_indices(&self) -> impl Iterator<Item = usize> {
        (0..self.file_rows.len()).filter(|&index| self.has_numbers[index])
    }

    /// For each row of `numbers`, its position in the file.
    pub fn numeric_file_rows(&self) -> impl Iterator<Item = FileRow> {
        self.numeric_indices().map(|index| self.file_rows[index])
    }

    /// Shows `keep` the index and the numbers of each row that has any. It may change them, and
    /// says whether the row keeps them. An error gains the row's number in the file.
    pub fn retain_numbers(
        &mut self,
        mut keep: impl FnMut(usize, &mut [f64]) -> Result<bool>,
    ) -> Result<()> {
        let mut rows = self.has_numbers.iter_mut().enumerate().filter(|(_, has)| **has);
        self.numbers.try_retain(|numbers| {
            let (index, has_numbers) = rows.next().expect("each row of numbers is marked");
            *has_numbers = keep(index, numbers).map_err(|error| error.at(self.file_rows[index]))?;
            Ok(*has_numbers)
        })
    }

    /// Takes the numbers from the rows from `first` on, and returns how many had any.
    pub fn remove_numbers_from(&mut self, first: FileRow) -> Result<usize> {
        let kept = self.file_rows.partition_point(|&row| row < first);
        let before = self.numbers.len();
        self.retain_numbers(|index, _| Ok(index < kept))?;
        Ok(before - self.numbers.len())
    }

    /// Removes the rows that are not `kept`, with their text.
    pub fn retain_rows(&mut self, kept: &[bool]) -> Result<()> {
        if !kept.contains(&false) {
            return Ok(());
        }
        self.retain_numbers(|index, _| Ok(kept[index]))?;
        let indices = (0..kept.len()).filter(|&index| kept[index]);
        for column in &mut self.text {
            *column = indices.clone().map(|index| column.get(index)).collect();
        }
        self.file_rows = indices.clone().map(|index| self.file_rows[index]).collect();
        self.has_numbers = indices.map(|index| self.has_numbers[index]).collect();
        Ok(())
    }
}
