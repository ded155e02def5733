//! Tests findings, and looks for reasons to doubt those that pass.

use std::collections::btree_map::{BTreeMap, Entry};

use super::distribution::ScoreDistribution;
use super::evidence::SearchSpace;
use super::judged::Judged;
use super::notes::{one_column_note, repeated_rows_note};
use super::repeats::Repeats;
use super::stability::stability;
use super::verdict::SplitScore;
use crate::error::Result;
use crate::exec::Exec;
use crate::model::{TestResult, Verdict};
use crate::prepare::Prepared;
use crate::table::Table;

/// The data that findings are tested against.
#[derive(Clone, Copy)]
pub struct SignificanceTest<'a> {
    pub table: &'a Table,
    /// The names of the table's columns.
    pub columns: &'a [String],
    /// The rows that were searched, centred and whitened.
    pub whitened: &'a Prepared,
    pub repeats: &'a Repeats,
    pub seed: u64,
    /// Whether to add stability and notes, which cost several passes over the rows.
    pub thorough: bool,
}

impl SignificanceTest<'_> {
    /// Gives each finding a verdict and a p-value. Its bounds may move into a gap, unless the
    /// method chose them.
    pub fn test(self, findings: &mut [Judged], exec: &Exec) -> Result<()> {
        let mut leverages_by_rank = BTreeMap::new();
        for judged in findings.iter_mut() {
            let rank = judged.finding.rank.min(self.whitened.rank());
            judged.finding.rank = rank;
            if let Entry::Vacant(entry) = leverages_by_rank.entry(rank) {
                entry.insert(self.whitened.leverages(rank, exec)?);
            }
        }
        exec.map(findings, |judged| {
            self.test_one(judged, &leverages_by_rank[&judged.finding.rank], exec)
        })?;
        Ok(())
    }

    fn test_one(self, judged: &mut Judged, leverages: &[f32], exec: &Exec) -> Result<()> {
        let scores = self.repeats.without_stray_copies(judged.scores.iter().copied());
        let distribution = ScoreDistribution::new(scores);
        let mut split = SplitScore {
            distribution: &distribution,
            bounds: judged.z_bounds(&distribution),
            space: SearchSpace::new(judged.finding.rank, self.whitened),
        };
        let rows = judged.scores.iter().zip(leverages).map(|(&y, &h)| (y, f64::from(h)));
        let classification = split.classify(self.repeats.without_stray_copies(rows));
        let evidence = classification.evidence;
        if !judged.is_cut_by_method {
            judged.set_z_bounds(classification.bounds, &distribution);
        }
        judged.finding.test = Some(TestResult {
            verdict: classification.verdict,
            p_value: evidence.p_value(),
            kind: evidence.stronger_test(),
        });

        if self.thorough && classification.verdict != Verdict::Noise {
            split.bounds = judged.z_bounds(&distribution);
            let rows = &self.whitened.rows;
            judged.finding.stability =
                Some(stability(&judged.scores, split, rows, leverages, self.seed, exec)?);
            let notes = [
                one_column_note(judged, split, self.table, self.columns, exec)?,
                repeated_rows_note(judged, split, evidence, self.repeats),
            ];
            judged.finding.notes = notes.into_iter().flatten().collect();
        }
        judged.put_minority_above();
        Ok(())
    }
}
