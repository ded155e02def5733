//! Notices totals and other statistics at the end of a table, which are no observations.
//!
//! `read` has already left out the lines that show by themselves what they are. These here look
//! like rows, and are told by their sums or by standing last.

use super::carried::CarriedColumns;
use super::role::ColumnRole;
use crate::exec::vectorised;
use crate::read::{Block, KEEP_THEM, SummaryLabel};
use crate::table::FileRow;
use crate::text::{counted, quoted};
use crate::warning::{Warning, WarningKind};

/// A row of totals may be followed by others, such as means. Together they are at most this many.
const MOST_TRAILING_ROWS: usize = 3;
/// With fewer rows above it, a row could be their sum by chance.
const FEWEST_ROWS_ABOVE: usize = 5;
/// Totals are often rounded, so they need only agree to this relative precision.
const TOLERANCE: f64 = 1e-3;

/// Where the observations end, and how that is known.
pub struct TableEnd {
    /// The first row that is no observation.
    pub row: FileRow,
    reason: String,
}

impl TableEnd {
    pub fn warning(&self, rows_left_out: usize) -> Warning {
        let message = format!(
            "{} {}, so the table is taken to end there; that leaves out {}; {KEEP_THEM}",
            self.row,
            self.reason,
            counted(rows_left_out, "row")
        );
        Warning::new(WarningKind::TotalRow, message)
    }
}

pub struct TotalsDetector {
    /// Each column's sum over the rows so far.
    sums: Vec<f64>,
    rows: usize,
    /// The last row that was the sum of those above it, and how many those were.
    last_sum: Option<(FileRow, usize)>,
    last_row: Option<FileRow>,
}

impl TotalsDetector {
    pub fn new(dims: usize) -> Self {
        Self { sums: vec![0.0; dims], rows: 0, last_sum: None, last_row: None }
    }

    pub fn add(&mut self, block: &Block) {
        // Only the last rows of a block can be the last of the file, so no others are tested.
        let untested = block.numbers.len().saturating_sub(MOST_TRAILING_ROWS);
        vectorised(
            #[inline(always)]
            || block.numbers.iter().take(untested).for_each(|row| self.add_to_sums(row)),
        );
        for (row, file_row) in block.numbers.iter().zip(block.numeric_file_rows()).skip(untested) {
            let is_sum =
                |(sum, value): &(&f64, &f64)| (*sum - *value).abs() < TOLERANCE * value.abs();
            let equal_to_sum = self.sums.iter().zip(row).filter(is_sum).count();
            // Most of the columns must agree, and at least two.
            if self.rows >= FEWEST_ROWS_ABOVE && 2 * equal_to_sum > self.sums.len().max(2) {
                self.last_sum = Some((file_row, self.rows));
            }
            self.add_to_sums(row);
            self.last_row = Some(file_row);
        }
    }

    #[inline(always)]
    fn add_to_sums(&mut self, row: &[f64]) {
        for (sum, &value) in self.sums.iter_mut().zip(row) {
            *sum += if value.is_nan() { 0.0 } else { value };
        }
        self.rows += 1;
    }

    /// Where the table ends, if it does so before its last row with numbers. `carried` must hold
    /// every row of the file.
    pub fn table_end(&self, carried: &CarriedColumns) -> Option<TableEnd> {
        let by_sum = self.last_sum.filter(|(_, above)| self.rows - above <= MOST_TRAILING_ROWS);
        let by_sum =
            by_sum.map(|(row, _)| TableEnd { row, reason: "is the sum of those above it".into() });
        let by_label = end_by_label(carried).filter(|end| Some(end.row) <= self.last_row);
        by_sum.into_iter().chain(by_label).min_by_key(|end| end.row)
    }
}

/// The last rows are statistics if the first column of text labels them so, beginning with a total
/// or an average. A label that an earlier row has too is a category.
fn end_by_label(carried: &CarriedColumns) -> Option<TableEnd> {
    use ColumnRole::{Id, RowNames, Text};
    let column = carried.columns.iter().find(|own| matches!(own.role, Id | RowNames | Text))?;
    let cells = &column.cells;
    let mut end = None;
    for row in (FEWEST_ROWS_ABOVE..cells.len()).rev() {
        let cell = cells.get(row);
        match SummaryLabel::of(cell) {
            None | Some(SummaryLabel::QualifiedTotal) => break,
            Some(_) if cells.iter().take(row).any(|earlier| earlier == cell) => break,
            Some(SummaryLabel::OtherStatistic) => {}
            Some(_) => {
                let reason = format!("is labelled {}", quoted(cell.trim()));
                end = Some(TableEnd { row: FileRow(row), reason });
            }
        }
    }
    end
}
