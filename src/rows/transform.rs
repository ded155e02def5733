//! Changes that are made to a row before it is scored. A result stores them, for new rows.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::text::{counted, quoted};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Transform {
    #[serde(flatten)]
    pub operation: Operation,
    pub columns: Vec<String>,
}

/// Lists have an item for each of the transform's columns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Operation {
    Log,
    Log1p,
    Asinh {
        cofactor: f64,
    },
    /// A line through the points (value, score), level beyond them.
    Rank {
        values: Vec<Vec<f64>>,
        scores: Vec<Vec<f64>>,
    },
    /// Subtracts the centre of the batch that the column `by` names.
    Adjust {
        by: String,
        centres: BTreeMap<String, Vec<f64>>,
    },
    /// Keeps the members of an earlier finding, or the others.
    Keep {
        members: bool,
        weights: Vec<f64>,
        offset: f64,
        lower: Option<f64>,
        upper: Option<f64>,
    },
    /// Subtracts loadings × an earlier finding's score.
    Remove {
        weights: Vec<f64>,
        offset: f64,
        loadings: Vec<f64>,
    },
    /// The columns take no further part.
    Drop,
}

impl Transform {
    /// `None` for a step of digging, which has a warning of its own.
    pub fn words(&self) -> Option<String> {
        let change = match &self.operation {
            Operation::Log => "log".into(),
            Operation::Log1p => "log1p".into(),
            Operation::Asinh { cofactor } => format!("asinh(x / {cofactor})"),
            Operation::Rank { .. } => "ranks".into(),
            Operation::Adjust { by, .. } => {
                return Some(format!("centred within each {}", quoted(by)));
            }
            _ => return None,
        };
        Some(format!("{change} of {}", counted(self.columns.len(), "column")))
    }

    /// Where its columns are among `names`.
    pub fn places(&self, names: &[String]) -> Result<Vec<usize>> {
        if !self.operation.suits(self.columns.len()) {
            return Err(Error::input("a transform's lists do not match its columns"));
        }
        places(&self.columns, names)
    }
}

pub fn places(wanted: &[String], names: &[String]) -> Result<Vec<usize>> {
    let known: HashMap<_, _> = names.iter().zip(0..).collect();
    let place = |name: &String| {
        known
            .get(name)
            .copied()
            .ok_or_else(|| Error::input(format!("there is no column {}", quoted(name))))
    };
    wanted.iter().map(place).collect()
}

impl Operation {
    fn suits(&self, len: usize) -> bool {
        match self {
            Self::Rank { values, scores } => {
                (values.len(), scores.len()) == (len, len)
                    && values.iter().zip(scores).all(|(x, y)| x.len() == y.len() && !x.is_empty())
            }
            Self::Adjust { centres, .. } => centres.values().all(|centre| centre.len() == len),
            Self::Keep { weights, .. } => weights.len() == len,
            Self::Remove { weights, loadings, .. } => (weights.len(), loadings.len()) == (len, len),
            _ => true,
        }
    }

    /// Changes the cells at `places`, and says whether the row is kept. `names` are of the row.
    pub fn apply(
        &self,
        row: &mut [f64],
        places: &[usize],
        batch: &str,
        names: &[String],
    ) -> Result<bool> {
        let mut each = |change: &dyn Fn(usize, f64) -> f64| {
            (0..).zip(places).try_for_each(|(k, &place)| match change(k, row[place]) {
                changed if changed.is_finite() => {
                    row[place] = changed;
                    Ok(())
                }
                _ => Err(self
                    .undefined_at(row[place])
                    .at(format!("column {}", quoted(&names[place])))),
            })
        };
        match self {
            Self::Log => each(&|_, x| libm::log(x))?,
            Self::Log1p => each(&|_, x| libm::log1p(x))?,
            Self::Asinh { cofactor } => each(&|_, x| libm::asinh(x / cofactor))?,
            Self::Rank { values, scores } => each(&|k, x| interpolated(x, &values[k], &scores[k]))?,
            Self::Adjust { centres, .. } => match centres.get(batch_name(batch)) {
                Some(centre) => each(&|k, x| x - centre[k])?,
                None => return Ok(false),
            },
            Self::Keep { members, weights, offset, lower, upper } => {
                let y = score(row, places, weights, *offset);
                let is_member =
                    lower.is_some_and(|lower| y < lower) || upper.is_some_and(|upper| y > upper);
                return Ok(is_member == *members);
            }
            Self::Remove { weights, offset, loadings } => {
                let y = score(row, places, weights, *offset);
                places.iter().zip(loadings).for_each(|(&place, loading)| row[place] -= loading * y);
            }
            Self::Drop => {}
        }
        Ok(true)
    }

    fn undefined_at(&self, value: f64) -> Error {
        Error::input(match self {
            Self::Log => format!(
                "{value} has no logarithm; the transform log1p takes zeros, and asinh any number"
            ),
            Self::Log1p => {
                format!("log1p needs numbers above -1, not {value}; the transform asinh takes any")
            }
            _ => format!("{value:e} is too large to transform"),
        })
    }
}

/// pandas writes 1 as 1.0 once its column has a gap.
pub fn batch_name(cell: &str) -> &str {
    cell.trim()
        .strip_suffix(".0")
        .filter(|whole| whole.parse::<i64>().is_ok())
        .unwrap_or(cell.trim())
}

pub fn score(row: &[f64], places: &[usize], weights: &[f64], offset: f64) -> f64 {
    offset + places.iter().zip(weights).map(|(&place, weight)| weight * row[place]).sum::<f64>()
}

fn interpolated(x: f64, xs: &[f64], ys: &[f64]) -> f64 {
    match xs.partition_point(|&known| known <= x) {
        0 => ys[0],
        next if next == xs.len() => ys[next - 1],
        next => {
            ys[next - 1]
                + (ys[next] - ys[next - 1]) * (x - xs[next - 1]) / (xs[next] - xs[next - 1])
        }
    }
}
