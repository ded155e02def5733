//! Counts missing values, to decide whether they are filled in and to warn of them.

use super::imputer::{Imputer, count_missing};
use super::settings::MissingPolicy;
use crate::exec::vectorised;
use crate::read::Block;
use crate::table::FileRow;
use crate::text::{counted, quoted, thousands};
use crate::warning::{Warning, WarningKind};

pub struct MissingCounts {
    rows: usize,
    /// The incomplete rows that could be filled in, and those that lack too much for that.
    fillable: IncompleteRows,
    unfillable: IncompleteRows,
}

#[derive(Clone)]
struct IncompleteRows {
    rows: usize,
    /// For each column, how many values they lack and in which row the first is.
    of_column: Vec<(usize, Option<FileRow>)>,
}

impl IncompleteRows {
    fn add(&mut self, row: &[f64], file_row: FileRow) {
        self.rows += 1;
        for ((count, first), value) in self.of_column.iter_mut().zip(row) {
            if value.is_nan() {
                *count += 1;
                first.get_or_insert(file_row);
            }
        }
    }

    fn joined_with(&self, others: &Self) -> Self {
        let columns = self.of_column.iter().zip(&others.of_column);
        let of_column = columns.map(|(a, b)| (a.0 + b.0, a.1.into_iter().chain(b.1).min()));
        Self { rows: self.rows + others.rows, of_column: of_column.collect() }
    }

    /// Names the column that lacks most values in these rows, if there are any.
    fn worst_column(&self, names: &[String]) -> Option<String> {
        // Of columns that lack equally many, `max_by_key` takes the last, so they are reversed.
        let columns = self.of_column.iter().zip(names).rev();
        let (&(count, first), name) = columns.max_by_key(|((count, _), _)| *count)?;
        Some(format!("column {} has {}, the first in {}", quoted(name), thousands(count), first?))
    }
}

impl MissingCounts {
    pub fn new(dims: usize) -> Self {
        let none = IncompleteRows { rows: 0, of_column: vec![(0, None); dims] };
        Self { rows: 0, fillable: none.clone(), unfillable: none }
    }

    pub fn add(&mut self, block: &Block) {
        self.rows += block.numbers.len();
        if !has_missing_values(block) {
            return;
        }
        for (row, file_row) in block.numbers.iter().zip(block.numeric_file_rows()) {
            // Indicators follow the columns that were read. They must not make a row look fuller.
            let row = &row[..self.fillable.of_column.len()];
            match count_missing(row) {
                0 => {}
                missing if Imputer::can_fill(missing, row.len()) => {
                    self.fillable.add(row, file_row)
                }
                _ => self.unfillable.add(row, file_row),
            }
        }
    }

    /// How many rows were counted.
    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn is_mostly_empty(&self, column: usize) -> bool {
        2 * (self.fillable.of_column[column].0 + self.unfillable.of_column[column].0) > self.rows
    }

    pub fn should_impute(&self, policy: MissingPolicy) -> bool {
        policy.imputes(self.fillable.rows as f64 / self.rows.max(1) as f64)
    }

    /// Says how many rows are left out, and how many values are filled in.
    pub fn warnings(&self, imputes: bool, names: &[String]) -> Vec<Warning> {
        const POLICIES: &str = "data.missing can be drop or impute";
        let mut warnings = Vec::new();
        let (dropped, advice) = if imputes {
            (self.unfillable.clone(), "a row that lacks most of its values is not filled in")
        } else {
            (self.unfillable.joined_with(&self.fillable), POLICIES)
        };
        if let Some(worst) = dropped.worst_column(names) {
            let message = format!(
                "missing or infinite values leave out {} of {}; {worst}; {advice}",
                thousands(dropped.rows),
                counted(self.rows, "row")
            );
            warnings.push(Warning::new(WarningKind::MissingValues, message));
        }
        if imputes && let Some(worst) = self.fillable.worst_column(names) {
            let values = self.fillable.of_column.iter().map(|(count, _)| count).sum();
            let message = format!(
                "the other columns are used to fill in {} in {}; {worst}; {POLICIES}",
                counted(values, "missing or infinite value"),
                counted(self.fillable.rows, "row")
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
