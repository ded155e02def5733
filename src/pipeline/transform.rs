//! The fitted transforms, and what each does to a block of rows. A result stores them as they are.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::batches::batch_name;
use crate::error::{Error, Result};
use crate::model::{Direction, LinearScore};
use crate::read::Block;
use crate::text::quoted;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Transform {
    #[serde(flatten)]
    pub operation: Operation,
    /// The columns that it reads or changes.
    pub columns: Vec<String>,
}

/// Every list in an operation has an item for each of the transform's columns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Operation {
    Log,
    Log1p,
    Asinh {
        cofactor: f64,
    },
    /// Interpolates linearly between the points (value, score), and is constant beyond them.
    Rank {
        values: Vec<Vec<f64>>,
        scores: Vec<Vec<f64>>,
    },
    /// Subtracts the centre of the row's batch, which the column `by` names. A row whose batch has
    /// no centre is left out.
    Adjust {
        by: String,
        centres: BTreeMap<String, Vec<f64>>,
    },
    /// Subtracts what the columns `on` explain: for each, its `slopes` times its distance from its
    /// centre. Those columns are then not searched. Unlike other lists, `centres` and the outer list
    /// of `slopes` have an item for each of `on`.
    Regress {
        on: Vec<String>,
        centres: Vec<f64>,
        slopes: Vec<Vec<f64>>,
    },
    /// Keeps the members of an earlier finding or, if `members` is false, the other rows.
    Keep {
        members: bool,
        #[serde(flatten)]
        direction: Direction,
    },
    /// Subtracts `loadings` times the score of an earlier finding.
    Remove {
        #[serde(flatten)]
        score: LinearScore,
        loadings: Vec<f64>,
    },
    /// The columns are not searched.
    Drop,
}

impl Transform {
    /// Whether it changes any number, and does not just leave rows or columns out.
    pub fn changes_values(&self) -> bool {
        !matches!(self.operation, Operation::Keep { .. } | Operation::Drop)
    }

    /// Whether it changes each cell without regard to the rest of its row, and so can be applied to
    /// a row that lacks values. The others come after the imputer.
    pub fn is_cell_by_cell(&self) -> bool {
        match self.operation {
            Operation::Log
            | Operation::Log1p
            | Operation::Asinh { .. }
            | Operation::Rank { .. }
            | Operation::Adjust { .. } => true,
            Operation::Regress { .. }
            | Operation::Keep { .. }
            | Operation::Remove { .. }
            | Operation::Drop => false,
        }
    }

    /// The columns whose effects it takes out of its own.
    pub fn given_columns(&self) -> &[String] {
        if let Operation::Regress { on, .. } = &self.operation { on } else { &[] }
    }

    /// The columns that are not searched after it.
    pub fn dropped_columns(&self) -> &[String] {
        if self.operation == Operation::Drop { &self.columns } else { self.given_columns() }
    }

    /// Checks the lists of a transform that a user may have written or edited.
    pub fn validate(&self) -> Result<()> {
        let len = self.columns.len();
        let fits = match &self.operation {
            Operation::Log | Operation::Log1p | Operation::Asinh { .. } | Operation::Drop => true,
            Operation::Rank { values, scores } => {
                values.len() == len
                    && scores.len() == len
                    && values.iter().zip(scores).all(|(x, y)| x.len() == y.len() && !x.is_empty())
            }
            Operation::Adjust { centres, .. } => centres.values().all(|centre| centre.len() == len),
            Operation::Regress { on, centres, slopes } => {
                centres.len() == on.len()
                    && slopes.len() == on.len()
                    && slopes.iter().all(|own| own.len() == len)
            }
            Operation::Keep { direction, .. } => direction.score.weights.len() == len,
            Operation::Remove { score, loadings } => {
                score.weights.len() == len && loadings.len() == len
            }
        };
        if fits {
            Ok(())
        } else {
            Err(Error::input("a transform's lists do not match its columns"))
        }
    }

    /// Transforms a block, in which its columns and then its given ones are at `positions`.
    pub fn apply(&self, block: &mut Block, positions: &[usize]) -> Result<()> {
        let mut selected = Vec::new();
        match &self.operation {
            Operation::Log => self.map_cells(block, positions, |_, x| libm::log(x)),
            Operation::Log1p => self.map_cells(block, positions, |_, x| libm::log1p(x)),
            Operation::Asinh { cofactor } => {
                self.map_cells(block, positions, |_, x| libm::asinh(x / cofactor))
            }
            Operation::Rank { values, scores } => {
                self.map_cells(block, positions, |k, x| interpolate(x, &values[k], &scores[k]))
            }
            Operation::Adjust { by, centres } => {
                let batches = block.text_column(by).ok_or_else(|| no_such_column(by))?;
                let centre_of: Vec<_> =
                    batches.iter().map(|batch| centres.get(batch_name(batch))).collect();
                block.retain_numbers(|index, row| {
                    let Some(centre) = centre_of[index] else { return Ok(false) };
                    self.map_row(row, positions, |k, x| x - centre[k])?;
                    Ok(true)
                })
            }
            Operation::Regress { centres, slopes, .. } => {
                let (positions, given) = positions.split_at(self.columns.len());
                let mut explained = vec![0.0; positions.len()];
                block.retain_numbers(|_, row| {
                    explained.fill(0.0);
                    for ((&position, centre), slopes) in given.iter().zip(centres).zip(slopes) {
                        let distance = row[position] - centre;
                        if distance != 0.0 {
                            for (sum, slope) in explained.iter_mut().zip(slopes) {
                                *sum += slope * distance;
                            }
                        }
                    }
                    self.map_row(row, positions, |k, x| x - explained[k])?;
                    Ok(true)
                })
            }
            Operation::Keep { members, direction } => block.retain_numbers(|_, row| {
                let score = direction.score.of(select(row, positions, &mut selected));
                Ok(direction.bounds.is_member(score) == *members)
            }),
            Operation::Remove { score, loadings } => block.retain_numbers(|_, row| {
                let score = score.of(select(row, positions, &mut selected));
                self.map_row(row, positions, |k, x| x - loadings[k] * score)?;
                Ok(true)
            }),
            // The pipeline leaves the columns out of its output.
            Operation::Drop => Ok(()),
        }
    }

    /// The value in its k-th column whose image is `change` above that of `value`. Returns `None` if
    /// it moves all values of a row alike, or none.
    pub fn value_after_change(&self, k: usize, value: f64, change: f64) -> Option<f64> {
        match &self.operation {
            Operation::Log => Some(value * change.exp()),
            Operation::Log1p => Some((value.ln_1p() + change).exp_m1()),
            Operation::Asinh { cofactor } => {
                Some(cofactor * ((value / cofactor).asinh() + change).sinh())
            }
            Operation::Rank { values, scores } => {
                let score = interpolate(value, &values[k], &scores[k]) + change;
                Some(interpolate(score, &scores[k], &values[k]))
            }
            Operation::Adjust { .. }
            | Operation::Regress { .. }
            | Operation::Keep { .. }
            | Operation::Remove { .. }
            | Operation::Drop => None,
        }
    }

    /// Replaces each value x in the transform's k-th column by `change(k, x)`. A missing value
    /// stays missing.
    fn map_cells(
        &self,
        block: &mut Block,
        positions: &[usize],
        change: impl Fn(usize, f64) -> f64,
    ) -> Result<()> {
        block.retain_numbers(|_, row| self.map_row(row, positions, &change).map(|()| true))
    }

    /// The same for one row.
    fn map_row(
        &self,
        row: &mut [f64],
        positions: &[usize],
        change: impl Fn(usize, f64) -> f64,
    ) -> Result<()> {
        for (k, &position) in positions.iter().enumerate() {
            if row[position].is_nan() {
                continue;
            }
            let changed = change(k, row[position]);
            if !changed.is_finite() {
                let column = format!("column {}", quoted(&self.columns[k]));
                return Err(self.undefined_at(row[position]).at(column));
            }
            row[position] = changed;
        }
        Ok(())
    }

    fn undefined_at(&self, value: f64) -> Error {
        Error::input(match self.operation {
            Operation::Log => format!(
                "{value} has no logarithm; the transform log1p takes zeros, and asinh any number"
            ),
            Operation::Log1p => {
                format!("log1p needs numbers above -1, not {value}; the transform asinh takes any")
            }
            Operation::Asinh { .. }
            | Operation::Rank { .. }
            | Operation::Adjust { .. }
            | Operation::Regress { .. }
            | Operation::Keep { .. }
            | Operation::Remove { .. }
            | Operation::Drop => format!("{value:e} is too large to transform"),
        })
    }
}

pub fn no_such_column(name: &str) -> Error {
    Error::input(format!("there is no column {}", quoted(name)))
}

/// The row's values at these positions, which are copied to `buffer`.
pub fn select<'a>(row: &[f64], positions: &[usize], buffer: &'a mut Vec<f64>) -> &'a [f64] {
    buffer.clear();
    buffer.extend(positions.iter().map(|&position| row[position]));
    buffer
}

fn interpolate(x: f64, xs: &[f64], ys: &[f64]) -> f64 {
    let next = xs.partition_point(|&known| known <= x);
    if next == 0 {
        return ys[0];
    }
    let last = next - 1;
    if next == xs.len() {
        return ys[last];
    }
    ys[last] + (ys[next] - ys[last]) * (x - xs[last]) / (xs[next] - xs[last])
}
