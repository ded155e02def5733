//! Tells counts from their logs and from other numbers.

use crate::error::Result;
use crate::read::Sheet;

/// ln(1 + x) of counts that add up to a million is below 14, and log₂ below 20.
const LARGEST_LOG: f64 = 20.0;

/// What the numbers in some columns are like.
#[derive(Default)]
pub struct ValueSummary {
    cells: usize,
    zeros: usize,
    has_fractions: bool,
    has_negatives: bool,
    largest: f64,
}

impl ValueSummary {
    pub fn of(numbers: &[f64]) -> Self {
        let mut values = Self::default();
        for &number in numbers {
            values.add(number);
        }
        values
    }

    /// Summarises these columns in the first rows of a file.
    pub fn of_head(sheet: &Sheet, columns: &[usize]) -> Result<Self> {
        let mut values = Self::default();
        sheet.for_each_head_row(&mut |row| {
            // A cell that cannot be read is reported by the pass that follows.
            let numbers = columns.iter().filter_map(|&column| row.number(column).ok());
            numbers.filter(|number| number.is_finite()).for_each(|number| values.add(number));
            Ok(())
        })?;
        Ok(values)
    }

    fn add(&mut self, number: f64) {
        self.cells += 1;
        self.zeros += usize::from(number == 0.0);
        self.has_fractions |= number.fract() != 0.0;
        self.has_negatives |= number < 0.0;
        self.largest = self.largest.max(number);
    }

    pub fn are_counts(&self) -> bool {
        !self.has_fractions && !self.has_negatives
    }

    pub fn look_logged(&self) -> bool {
        self.has_fractions && !self.has_negatives && self.largest <= LARGEST_LOG
    }

    pub fn are_mostly_zero(&self) -> bool {
        2 * self.zeros >= self.cells
    }

    pub fn has_negatives(&self) -> bool {
        self.has_negatives
    }

    pub fn largest(&self) -> f64 {
        self.largest
    }
}
