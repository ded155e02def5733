//! Counts missing values, to decide whether they are filled in and to warn of them.

use super::imputer::{Imputer, count_missing};
use super::settings::MissingPolicy;
use crate::exec::vectorised;
use crate::read::Block;
use crate::table::FileRow;
use crate::text::{counted, quoted, thousands};
use crate::warning::{Warning, WarningKind};

pub struct MissingCounts {
    /// For each column, how many values are missing and in which row the first is.
    of_column: Vec<(usize, Option<FileRow>)>,
    rows: usize,
    /// How many rows lack a value.
    incomplete_rows: usize,
    /// How many of those could be filled in, and how many values they lack.
    fillable_rows: usize,
    fillable_values: usize,
}

impl MissingCounts {
    pub fn new(dims: usize) -> Self {
        Self {
            of_column: vec![(0, None); dims],
            rows: 0,
            incomplete_rows: 0,
            fillable_rows: 0,
            fillable_values: 0,
        }
    }

    pub fn add(&mut self, block: &Block) {
        self.rows += block.numbers.len();
        if !has_missing_values(block) {
            return;
        }
        for (row, file_row) in block.numbers.iter().zip(block.numeric_file_rows()) {
            let missing = count_missing(row);
            if missing == 0 {
                continue;
            }
            self.incomplete_rows += 1;
            if Imputer::can_fill(missing, row.len()) {
                self.fillable_rows += 1;
                self.fillable_values += missing;
            }
            for ((count, first), value) in self.of_column.iter_mut().zip(row) {
                if value.is_nan() {
                    *count += 1;
                    first.get_or_insert(file_row);
                }
            }
        }
    }

    /// How many rows were counted.
    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn is_mostly_empty(&self, column: usize) -> bool {
        2 * self.of_column[column].0 > self.rows
    }

    pub fn should_impute(&self, policy: MissingPolicy) -> bool {
        policy.imputes(self.fillable_rows as f64 / self.rows.max(1) as f64)
    }

    /// Says how many rows are left out, and how many values are filled in.
    pub fn warnings(&self, imputes: bool, names: &[String]) -> Vec<Warning> {
        // Of columns that lack equally many, `max_by_key` takes the last, so they are reversed.
        let worst = self.of_column.iter().zip(names).rev().max_by_key(|((count, _), _)| *count);
        let Some((&(count, Some(first)), name)) = worst else { return Vec::new() };
        let worst = format!(
            "column {} has {}, the first in {first}; data.missing can be drop or impute",
            quoted(name),
            thousands(count)
        );
        let filled_rows = if imputes { self.fillable_rows } else { 0 };
        let dropped_rows = self.incomplete_rows - filled_rows;
        let mut warnings = Vec::new();
        if dropped_rows > 0 {
            let message = format!(
                "missing or infinite values leave out {} of {}; {worst}",
                thousands(dropped_rows),
                counted(self.rows, "row")
            );
            warnings.push(Warning::new(WarningKind::MissingValues, message));
        }
        if filled_rows > 0 {
            let message = format!(
                "the other columns are used to fill in {} in {}; {worst}",
                counted(self.fillable_values, "missing or infinite value"),
                counted(filled_rows, "row")
            );
            warnings.push(Warning::new(WarningKind::Imputed, message));
        }
        warnings
    }
}

/// A quick look at a whole block, which spares most blocks a look at each row.
pub fn has_missing_values(block: &Block) -> bool {
    vectorised(
        #[inline(always)]
        || count_missing(block.numbers.as_slice()) > 0,
    )
}
