//! Makes candidates into findings: puts each in the file's units, and chooses its sign and bounds.

use super::candidate::Candidate;
use super::distribution::ScoreDistribution;
use super::few_columns::ColumnChoice;
use super::threshold::{best_split, between_rows};
use crate::error::Result;
use crate::exec::Exec;
use crate::linalg::products::column;
use crate::model::{Bounds, Direction, Finding, LinearScore, Metrics, Origin, TableScorer};
use crate::prepare::Prepared;
use crate::table::Table;

/// A finding, with the score of every row of the table.
pub struct Judged {
    pub finding: Finding,
    pub scores: Vec<f64>,
    /// Whether the method chose the bound. The tests then leave it where it is.
    pub(super) is_cut_by_method: bool,
    /// See [`Candidate::is_vouched_for`].
    pub(super) is_vouched_for: bool,
    /// How its columns were chosen, if it is on few.
    pub(super) choice: Option<ColumnChoice>,
}

/// Puts the candidates in the file's units, and gives each its sign and bounds.
pub fn judge(
    candidates: &[Candidate],
    prepared: &Prepared,
    table: &Table,
    exec: &Exec,
) -> Result<Vec<Judged>> {
    let findings: Vec<_> =
        candidates.iter().map(|candidate| without_members(candidate, prepared)).collect();
    let linear_scores = findings.iter().map(|finding| &finding.direction.score);
    let scores = TableScorer::new(linear_scores, table).all(exec)?;
    exec.map(findings.into_iter().zip(scores).zip(candidates), |((finding, scores), candidate)| {
        Ok(Judged::new(finding, scores, candidate))
    })
}

impl Judged {
    fn new(finding: Finding, scores: Vec<f64>, candidate: &Candidate) -> Self {
        let mut judged = Self {
            finding,
            scores,
            is_cut_by_method: candidate.cut.is_some(),
            is_vouched_for: candidate.is_vouched_for,
            choice: candidate.few.as_ref().map(|few| few.choice),
        };
        if let Some(cut) = candidate.cut {
            judged.set_bounds(Bounds::above(cut));
        } else {
            let mut distribution = ScoreDistribution::of(&judged.scores);
            if !candidate.signed && distribution.skewness() < 0.0 {
                judged.negate();
                distribution = distribution.mirrored();
            }
            judged.set_z_bounds(best_split(&distribution), &distribution);
        }
        judged.put_minority_above();
        judged
    }

    /// Negates every score, and keeps the members.
    fn negate(&mut self) {
        self.finding.direction.negate();
        for score in &mut self.scores {
            *score = 0.0 - *score;
        }
    }

    /// If there is only one bound, makes the smaller side the members, and puts them above it. The
    /// side of the user's examples stays the members, whatever its size.
    pub(super) fn put_minority_above(&mut self) {
        let [mut lower, mut upper] = self.finding.direction.bounds.finite();
        let has_one_bound = lower.is_some() != upper.is_some();
        let is_of_examples = self.finding.origin == Origin::Examples;
        if has_one_bound && !is_of_examples && 2 * self.finding.size > self.scores.len() {
            std::mem::swap(&mut lower, &mut upper);
            self.finding.direction.bounds = Bounds::new(lower, upper);
            self.finding.size = self.scores.len() - self.finding.size;
        }
        if has_one_bound && lower.is_some() {
            self.negate();
        }
    }

    /// The finding's bounds as z-scores of this distribution.
    pub(super) fn z_bounds(&self, distribution: &ScoreDistribution) -> Bounds {
        distribution.z_bounds(self.finding.direction.bounds)
    }

    /// Sets the finding's bounds from z-scores of this distribution.
    pub(super) fn set_z_bounds(&mut self, z_bounds: Bounds, distribution: &ScoreDistribution) {
        self.set_bounds(distribution.raw_bounds(z_bounds));
    }

    /// Sets the finding's bounds, each moved midway between two rows, and counts the members.
    fn set_bounds(&mut self, bounds: Bounds) {
        let lower = between_rows(bounds.lower, &self.scores);
        let upper = between_rows(bounds.upper, &self.scores);
        self.finding.direction.bounds = Bounds::new(lower, upper);
        self.finding.size = self.finding.direction.bounds.count_members(&self.scores);
    }
}

/// A finding with the candidate's score as a function of the file's columns, and no members yet.
fn without_members(candidate: &Candidate, prepared: &Prepared) -> Finding {
    let (score, rank) = if let Some(few) = &candidate.few {
        (few.score.clone(), candidate.rank.unwrap_or_else(|| few.score.columns().len()))
    } else {
        let weights = prepared.weights(column(&candidate.vector));
        let weights = weights.col_as_slice(0).to_vec();
        let score = LinearScore { offset: prepared.offset(&weights), weights };
        (score, candidate.rank.unwrap_or(prepared.rank()))
    };
    Finding {
        direction: Direction { score, bounds: Bounds::NONE },
        origin: candidate.origin,
        rank,
        size: 0,
        index: candidate.index.clone(),
        metrics: Metrics::default(),
        test: None,
        stability: None,
        beyond_columns: None,
        notes: Vec::new(),
        explanation: None,
    }
}
