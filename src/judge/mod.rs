//! Turns a method's directions into findings: distinct, in the file's units, with bounds.

mod bound;
mod distinct;
mod partition;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use distinct::distinct;
pub use partition::{Partition, clusters};

use crate::error::Result;
use crate::exec::Exec;
use crate::prepare::Prepared;
use crate::report::{Finding, IndexValue, Scorer};
use crate::rows::Table;
use crate::rows::products::column;

pub const MOST_FINDINGS: usize = 1000;

/// The preset's `[findings]`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FindingSettings {
    pub count: usize,
    pub distinct: bool,
    pub test: bool,
}

impl Default for FindingSettings {
    fn default() -> Self {
        Self { count: 5, distinct: true, test: true }
    }
}

/// A direction among the prepared rows, as a method proposes it.
#[derive(Clone, Debug)]
pub struct Direction {
    pub vector: Vec<f32>,
    pub index: IndexValue,
    /// Whether the index chose the sign. If not, the longer tail is made the positive one.
    pub signed: bool,
    /// The score at which the method itself splits the rows, if it does.
    pub cut: Option<f64>,
}

impl Direction {
    pub fn new(vector: Vec<f32>, index: &str, value: f64) -> Self {
        Self { vector, index: IndexValue { name: index.into(), value }, signed: false, cut: None }
    }
}

/// A finding, with the score of every row.
pub struct Judged {
    pub finding: Finding,
    pub scores: Vec<f64>,
}

pub fn judge(
    directions: &[Direction],
    prepared: &Prepared,
    table: &Table,
    exec: &Exec,
) -> Result<Vec<Judged>> {
    let findings: Vec<_> =
        directions.iter().map(|direction| in_file_units(direction, prepared)).collect();
    let scores = Scorer::new(&findings, table).all(exec)?;
    exec.map(findings.into_iter().zip(scores).zip(directions), |((finding, scores), direction)| {
        let mut judged = Judged { finding, scores };
        if direction.cut.is_none() && !direction.signed && third_moment(&judged.scores) < 0.0 {
            judged.turn_round();
        }
        let mut bounds = direction
            .cut
            .map_or_else(|| bound::split(&judged.scores), |cut| bound::near(cut, &judged.scores));
        // The rare side is the positive one, whichever the skew or the method pointed to.
        if 2 * judged
            .scores
            .iter()
            .filter(|&&y| bounds.upper.is_some_and(|upper| y > upper))
            .count()
            > table.len()
        {
            judged.turn_round();
            bounds = bounds.negated();
        }
        (judged.finding.lower, judged.finding.upper) = (bounds.lower, bounds.upper);
        judged.finding.size =
            judged.scores.iter().filter(|&&y| judged.finding.is_member(y)).count();
        Ok(judged)
    })
}

impl Judged {
    fn turn_round(&mut self) {
        let Finding { weights, offset, .. } = &mut self.finding;
        weights
            .iter_mut()
            .chain([offset])
            .chain(&mut self.scores)
            .for_each(|value| *value = 0.0 - *value);
    }
}

fn in_file_units(direction: &Direction, prepared: &Prepared) -> Finding {
    let weights = prepared.weights(column(&direction.vector));
    let weights = weights.col_as_slice(0).to_vec();
    Finding {
        kind: "direction".into(),
        offset: prepared.offset(&weights),
        weights,
        rank: prepared.rank(),
        lower: None,
        upper: None,
        size: 0,
        index: direction.index.clone(),
        metrics: BTreeMap::new(),
        verdict: None,
        p_value: None,
        test: None,
    }
}

fn third_moment(scores: &[f64]) -> f64 {
    let mean = scores.iter().sum::<f64>() / scores.len() as f64;
    scores.iter().map(|y| (y - mean).powi(3)).sum()
}
