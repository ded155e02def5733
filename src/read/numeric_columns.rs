//! Reads the numbers in some columns of a row, and checks them.

use super::row::Row;
use crate::error::{Error, Result};
use crate::exec::vectorised;
use crate::table::{LARGEST, too_large};
use crate::text::quoted;

/// The columns that are read as numbers, and the rules for their cells.
pub struct NumericColumns<'a> {
    /// Their positions in the file, in the order wanted.
    pub positions: Vec<usize>,
    /// The names of all the file's columns.
    names: &'a [String],
    missing_words: &'a [String],
    /// The missing words that are numbers, such as -999.
    missing_numbers: Vec<f64>,
    /// The sorted positions of the columns in which `true` and `false` stand for 1 and 0.
    booleans: Vec<usize>,
}

impl<'a> NumericColumns<'a> {
    pub fn new(
        positions: Vec<usize>,
        booleans: &[usize],
        names: &'a [String],
        missing_words: &'a [String],
    ) -> Self {
        let mut booleans = booleans.to_vec();
        booleans.sort_unstable();
        let missing_numbers = missing_words.iter().filter_map(|word| word.parse().ok()).collect();
        Self { positions, names, missing_words, missing_numbers, booleans }
    }

    /// Replaces the contents of `numbers` with this row's numbers, checked.
    pub fn read(&self, row: &dyn Row, numbers: &mut Vec<f64>) -> Result<()> {
        numbers.clear();
        // The row stops at each cell that is not a number. If that is a word we know, it goes on.
        while let Err(error) = row.append_numbers(&self.positions[numbers.len()..], numbers) {
            let column = self.positions[numbers.len()];
            match self.value_of_word(row.text(column).trim(), column) {
                Some(value) => numbers.push(value),
                None => return Err(self.in_column(error, column)),
            }
        }
        self.check(numbers)
    }

    /// Turns a row's infinities and missing words into NaN, and refuses a number that is too large.
    pub fn check(&self, numbers: &mut [f64]) -> Result<()> {
        if self.accepts_unchanged(numbers) {
            return Ok(());
        }
        for (number, &column) in numbers.iter_mut().zip(&self.positions) {
            if !number.is_finite() || self.missing_numbers.contains(number) {
                *number = f64::NAN;
            } else if number.abs() > LARGEST {
                return Err(self.in_column(too_large(*number), column));
            }
        }
        Ok(())
    }

    /// A quick test, for any number of rows. If it holds, [`check`](Self::check) has nothing to do.
    pub fn accepts_unchanged(&self, numbers: &[f64]) -> bool {
        // A loop with no early exit can use vector instructions.
        self.missing_numbers.is_empty()
            && vectorised(
                #[inline(always)]
                || numbers.iter().fold(true, |all, number| all & (number.abs() <= LARGEST)),
            )
    }

    fn value_of_word(&self, word: &str, column: usize) -> Option<f64> {
        if self.missing_words.iter().any(|missing| missing == word) {
            return Some(f64::NAN);
        }
        if self.booleans.binary_search(&column).is_err() {
            return None;
        }
        word.to_lowercase().parse::<bool>().ok().map(f64::from)
    }

    fn in_column(&self, error: Error, column: usize) -> Error {
        error.at(format!("column {}", quoted(&self.names[column])))
    }
}
