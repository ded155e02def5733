//! What a format must provide of its matrix.

use std::ops::Range;

use crate::error::{Error, Result};
use crate::linalg::SparseRows;
use crate::text::thousands;

/// A matrix in a file. Any thread may read any of its rows.
pub trait StoredMatrix: Send + Sync {
    fn shape(&self) -> Shape;

    /// These rows, each with its cells in the order of their columns.
    fn read(&self, rows: Range<usize>) -> Result<SparseRows>;
}

/// The size of a matrix. Both lengths fit in 32 bits.
#[derive(Clone, Copy, PartialEq)]
pub struct Shape {
    pub rows: usize,
    pub columns: usize,
}

impl Shape {
    /// Checks the lengths that a file declares.
    pub fn new(lengths: &[f64]) -> Result<Self> {
        let as_length = |length: f64| as_index(length, u32::MAX as usize);
        if let [rows, columns] = *lengths
            && let (Some(rows), Some(columns)) = (as_length(rows), as_length(columns))
        {
            return Ok(Self { rows, columns });
        }
        Err(Error::input(format!(
            "the matrix has shape {lengths:?}; a table has two axes, of at most {} each",
            thousands(u32::MAX as usize - 1)
        )))
    }

    pub fn transposed(self) -> Self {
        Self { rows: self.columns, columns: self.rows }
    }
}

/// The number as an index below `len`, if it is one.
pub fn as_index(number: f64, len: usize) -> Option<usize> {
    // A cast saturates, so a number that is negative, too large or NaN does not come back.
    let index = number as u32;
    (f64::from(index) == number && (index as usize) < len).then_some(index as usize)
}

/// The error for a stored index that lies outside the matrix.
pub fn outside(index: f64, len: usize) -> Error {
    Error::input(format!(
        "the matrix is damaged: it has the index {index} on an axis of length {}",
        thousands(len)
    ))
}

/// Checks the list that CSR and CSC call `indptr`. It says where each of `len` rows or columns
/// begins among the `cells` that are stored, and where the last one ends.
pub fn checked_starts(indptr: &[f64], len: usize, cells: usize) -> Result<Vec<usize>> {
    let starts: Vec<usize> = indptr.iter().map(|&start| start as usize).collect();
    let are_whole = starts.iter().zip(indptr).all(|(&start, &stored)| start as f64 == stored);
    if are_whole && starts.len() == len + 1 && starts.is_sorted() && starts[len] <= cells {
        return Ok(starts);
    }
    Err(Error::input("the matrix is damaged: `indptr` does not fit its shape and its values"))
}
