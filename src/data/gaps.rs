//! Missing values, and a last row of totals: which rows are left out, and what is filled in.

use serde::{Deserialize, Serialize};

use super::exact::{Exact, keep_rows};
use crate::error::Result;
use crate::exec::{Exec, vectorised};
use crate::rows::median;
use crate::text::{counted, quoted, thousands};
use crate::warning::Warning;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Missing {
    /// Drops rows, unless that loses more than a tenth of them.
    Auto,
    Drop,
    Impute,
}

pub struct Gaps {
    /// For each column, how many cells are missing, and the row of the first, from 1.
    of_column: Vec<(usize, usize)>,
    of_row: Vec<u32>,
    sums: Vec<f64>,
    /// The last row that was the sum of those above it.
    totals: Option<usize>,
}

/// What is to be done about them.
pub struct Mending {
    pub keeps: Vec<bool>,
    pub imputes: bool,
    /// How many rows at the end are totals, and what follows them, such as means.
    pub totals: usize,
    pub warnings: Vec<Warning>,
}

/// A row that lacks most of its cells is left out even where others are filled in.
pub fn can_impute(missing: usize, dims: usize) -> bool {
    2 * missing <= dims
}

impl Gaps {
    /// How many rows at the end can be totals.
    pub const MOST_TOTALS: usize = 3;

    pub fn new(dims: usize) -> Self {
        Self {
            of_column: vec![(0, 0); dims],
            of_row: Vec::new(),
            sums: vec![0.0; dims],
            totals: None,
        }
    }

    /// `number` counts from 1.
    pub fn add(&mut self, row: &[f64], number: usize) {
        let (missing, totals) = vectorised(
            #[inline(always)]
            || {
                let (mut missing, mut totals) = (0, 0);
                for (sum, &x) in self.sums.iter_mut().zip(row) {
                    totals += usize::from((*sum - x).abs() < 1e-3 * x.abs());
                    missing += usize::from(x.is_nan());
                    *sum += if x.is_nan() { 0.0 } else { x };
                }
                (missing, totals)
            },
        );
        if self.of_row.len() >= 5 && 2 * totals > row.len().max(2) {
            self.totals = Some(self.of_row.len());
        }
        self.of_row.push(missing as u32);
        if missing > 0 {
            for ((count, first), _) in
                self.of_column.iter_mut().zip(row).filter(|(_, x)| x.is_nan())
            {
                (*count, *first) = (*count + 1, if *count == 0 { number } else { *first });
            }
        }
    }

    pub fn has_none(&self) -> bool {
        self.of_row.iter().all(|&gaps| gaps == 0)
    }

    pub fn is_mostly_empty(&self, column: usize) -> bool {
        2 * self.of_column[column].0 > self.of_row.len()
    }

    pub fn mending(&self, policy: Missing, columns: &[String]) -> Mending {
        let (len, dims) = (self.of_row.len(), columns.len());
        let mendable =
            self.of_row.iter().filter(|&&gaps| gaps > 0 && can_impute(gaps as usize, dims));
        let (rows, cells) =
            mendable.fold((0, 0), |(rows, cells), &gaps| (rows + 1, cells + gaps as usize));
        let imputes = policy == Missing::Impute || (policy == Missing::Auto && 10 * rows > len);
        let keeps = |&gaps: &u32| gaps == 0 || (imputes && can_impute(gaps as usize, dims));
        let mut mending = Mending {
            keeps: self.of_row.iter().map(keeps).collect(),
            imputes,
            totals: self
                .totals
                .map(|row| len - row)
                .filter(|&rows| rows <= Self::MOST_TOTALS)
                .unwrap_or(0),
            warnings: Vec::new(),
        };

        let worst = self.of_column.iter().zip(columns).rev().max_by_key(|((count, _), _)| *count);
        let worst = worst.map_or(String::new(), |(&(count, first), name)| {
            format!(
                "column {} has {}, the first in row {first}; data.missing can be drop or impute",
                quoted(name),
                thousands(count)
            )
        });
        let dropped = mending.keeps.iter().filter(|&&is_kept| !is_kept).count();
        if dropped > 0 {
            let (dropped, all) = (thousands(dropped), counted(len, "row"));
            let message =
                format!("missing or infinite values leave out {dropped} of {all}; {worst}");
            mending.warnings.push(Warning::new("missing-values", message));
        }
        if imputes && cells > 0 {
            let (cells, rows) = (counted(cells, "missing or infinite value"), counted(rows, "row"));
            let message = format!("the column's median stands in for {cells} in {rows}; {worst}");
            mending.warnings.push(Warning::new("imputed", message));
        }
        if mending.totals > 0 {
            mending.keeps[len - mending.totals..].fill(false);
            let message = format!(
                "a row is the sum of those above it, so the table is taken to end there; that leaves out {}",
                counted(mending.totals, "row")
            );
            mending.warnings.push(Warning::new("total-row", message));
        }
        mending
    }
}

impl Mending {
    /// Drops rows and fills gaps. Gives the columns' medians, if they stand in.
    pub fn apply(&self, cells: &mut Vec<f32>, dims: usize) -> Option<Vec<f32>> {
        keep_rows(cells, dims, &self.keeps);
        let median = |j: usize| stand_in(cells.iter().skip(j).step_by(dims).copied().collect());
        let medians: Vec<_> = self.imputes.then(|| (0..dims).map(median).collect())?;
        cells.chunks_mut(dims).for_each(|row| fill(row, &medians));
        Some(medians)
    }

    pub fn apply_exactly(
        &self,
        rows: &mut Exact,
        dims: usize,
        exec: &Exec,
    ) -> Result<Option<Vec<f64>>> {
        if self.keeps.contains(&false) {
            rows.rewrite(exec, |place, _| Ok(self.keeps[place]))?;
        }
        if !self.imputes {
            return Ok(None);
        }
        let medians = rows.of_columns(&Vec::from_iter(0..dims), exec, stand_in)?;
        rows.rewrite(exec, |_, row| {
            fill(row, &medians);
            Ok(true)
        })?;
        Ok(Some(medians))
    }
}

fn stand_in<T: Copy + Default + Into<f64>>(mut column: Vec<T>) -> T {
    median(&mut column).unwrap_or_default()
}

pub fn fill<T: Copy + Into<f64>>(row: &mut [T], stand_ins: &[T]) {
    row.iter_mut()
        .zip(stand_ins)
        .filter(|(x, _)| (**x).into().is_nan())
        .for_each(|(x, with)| *x = *with);
}
