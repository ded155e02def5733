//! Notices a row of totals at the end of a table, which is no observation.

use crate::exec::vectorised;
use crate::read::Block;
use crate::text::counted;
use crate::warning::{Warning, WarningKind};

/// A row of totals may be followed by others, such as means. Together they are at most this many.
const MOST_TRAILING_ROWS: usize = 3;
/// With fewer rows above it, a row could be their sum by chance.
const FEWEST_ROWS_ABOVE: usize = 5;
/// Totals are often rounded, so they need only agree to this relative precision.
const TOLERANCE: f64 = 1e-3;

pub struct TotalsDetector {
    /// Each column's sum over the rows so far.
    sums: Vec<f64>,
    rows: usize,
    /// How many rows came before the last one that was the sum of those above it.
    rows_before_totals: Option<usize>,
}

impl TotalsDetector {
    pub fn new(dims: usize) -> Self {
        Self { sums: vec![0.0; dims], rows: 0, rows_before_totals: None }
    }

    pub fn add(&mut self, block: &Block) {
        vectorised(
            #[inline(always)]
            || {
                for row in block.numbers.iter() {
                    let mut equal_to_sum = 0;
                    for (sum, &value) in self.sums.iter_mut().zip(row) {
                        equal_to_sum += usize::from((*sum - value).abs() < TOLERANCE * value.abs());
                        *sum += if value.is_nan() { 0.0 } else { value };
                    }
                    // Most of the columns must agree, and at least two.
                    if self.rows >= FEWEST_ROWS_ABOVE && 2 * equal_to_sum > row.len().max(2) {
                        self.rows_before_totals = Some(self.rows);
                    }
                    self.rows += 1;
                }
            },
        );
    }

    /// How many rows at the end are totals, or follow them.
    pub fn trailing_rows(&self) -> usize {
        let trailing = self.rows_before_totals.map_or(0, |before| self.rows - before);
        if trailing <= MOST_TRAILING_ROWS { trailing } else { 0 }
    }

    pub fn warning(&self) -> Option<Warning> {
        let message = format!(
            "a row is the sum of those above it, so the table is taken to end there; that leaves out {}",
            counted(self.trailing_rows(), "row")
        );
        (self.trailing_rows() > 0).then(|| Warning::new(WarningKind::TotalRow, message))
    }
}
