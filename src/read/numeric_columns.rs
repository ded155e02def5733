//! Reads the numbers in some columns of a row, and checks them.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use super::row::Row;
use crate::error::{Error, Result};
use crate::exec::vectorised;
use crate::table::{LARGEST, too_large};
use crate::text::{counted, quoted, some_of};
use crate::warning::{Warning, WarningKind};

/// The columns that are read as numbers, and the rules for their cells.
pub struct NumericColumns<'a> {
    /// Their positions in the file, in the order wanted.
    pub positions: Vec<usize>,
    /// The names of all the file's columns.
    names: &'a [String],
    pub missing_words: &'a [String],
    /// The missing words that are numbers, such as -999.
    missing_numbers: Vec<f64>,
    /// The sorted positions of the columns in which `true` and `false` stand for 1 and 0.
    booleans: Vec<usize>,
    /// For each of `positions`, how many cells so far gave only a limit.
    limits: Vec<AtomicUsize>,
    has_met_unreadable_cell: AtomicBool,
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
        // A file of f32 holds the nearest f32 to a code such as -99.9.
        let in_both_widths = |number: f64| [number, f64::from(number as f32)];
        let numbers = missing_words.iter().filter_map(|word| word.parse().ok());
        Self {
            missing_numbers: numbers.flat_map(in_both_widths).collect(),
            limits: positions.iter().map(|_| AtomicUsize::new(0)).collect(),
            has_met_unreadable_cell: AtomicBool::new(false),
            positions,
            names,
            missing_words,
            booleans,
        }
    }

    /// Replaces the contents of `numbers` with this row's numbers, checked.
    pub fn read(&self, row: &dyn Row, numbers: &mut Vec<f64>) -> Result<()> {
        numbers.clear();
        // The row stops at each cell that is not a number. If that is a word we know, it goes on.
        while let Err(error) = row.append_numbers(&self.positions[numbers.len()..], numbers) {
            let column = self.positions[numbers.len()];
            if let Some(value) = self.value_of_word(row.text(column).trim(), column) {
                numbers.push(value);
            } else if let Some(limit) = row.limit(column) {
                self.limits[numbers.len()].fetch_add(1, Relaxed);
                numbers.push(limit);
            } else {
                self.has_met_unreadable_cell.store(true, Relaxed);
                return Err(self.in_column(error, column));
            }
        }
        self.check(numbers)
    }

    pub fn has_met_unreadable_cell(&self) -> bool {
        self.has_met_unreadable_cell.load(Relaxed)
    }

    /// The positions of all the cells of a row at which [`read`](Self::read) would fail.
    pub fn unreadable_in(&self, row: &dyn Row) -> impl Iterator<Item = usize> {
        self.positions.iter().copied().filter(move |&column| {
            row.number(column).is_err()
                && self.value_of_word(row.text(column).trim(), column).is_none()
                && row.limit(column).is_none()
        })
    }

    /// Says where the rows so far gave only a limit.
    pub fn limits_warning(&self) -> Option<Warning> {
        let mut cells = 0;
        let mut names = Vec::new();
        for (count, &column) in self.limits.iter().zip(&self.positions) {
            if count.load(Relaxed) > 0 {
                cells += count.load(Relaxed);
                names.push(&self.names[column]);
            }
        }
        let message = format!(
            "a value that is only known to be below (<) or above (>) a limit counts as that limit: {} of {}",
            counted(cells, "cell"),
            some_of(&names)
        );
        (cells > 0).then(|| Warning::new(WarningKind::Censored, message))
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
