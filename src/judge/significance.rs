//! Tests findings, and looks for reasons to doubt those that pass.

use std::collections::btree_map::{BTreeMap, Entry};

use super::classifier::{Classified, Classifier, Score};
use super::evidence::SearchSpace;
use super::few_columns::ColumnChoice;
use super::judged::Judged;
use super::notes::{one_column_notes, repeated_rows_note};
use super::repeats::Occurrence;
use super::stability::stability;
use super::verdict::SplitScore;
use crate::error::Result;
use crate::exec::Exec;
use crate::model::{TestResult, Verdict};

/// The data that findings are tested against.
#[derive(Clone, Copy)]
pub struct SignificanceTest<'a> {
    pub classifier: Classifier<'a>,
    /// The names of the table's columns.
    pub columns: &'a [String],
    pub seed: u64,
    /// Whether to add stability, notes and the comparison with the twin, which cost several passes
    /// over the rows.
    pub thorough: bool,
}

impl SignificanceTest<'_> {
    /// Gives each finding a verdict and a p-value. Its bounds may move into a gap, unless the
    /// method chose them.
    pub fn test(self, findings: &mut [Judged], exec: &Exec) -> Result<()> {
        let Classifier { table, whitened, facts } = self.classifier;
        if self.thorough {
            // It is made on all threads, which it could not be from within the loop below.
            facts.twin(table, exec)?;
        }
        let mut leverages_by_rank = BTreeMap::new();
        for judged in findings.iter_mut().filter(|judged| judged.choice.is_none()) {
            let rank = judged.finding.rank.min(whitened.rank());
            judged.finding.rank = rank;
            if let Entry::Vacant(entry) = leverages_by_rank.entry(rank) {
                entry.insert(whitened.leverages(rank, exec)?);
            }
        }
        exec.map(&mut *findings, |judged| {
            if judged.choice.is_none() {
                return self.test_one(judged, &leverages_by_rank[&judged.finding.rank], exec);
            }
            let own =
                whitened.on_columns(&judged.finding.direction.score.columns(), table, exec)?;
            let classifier = Classifier { whitened: &own, ..self.classifier };
            SignificanceTest { classifier, ..self }.test_one(
                judged,
                &own.leverages(own.rank(), exec)?,
                exec,
            )
        })?;
        if self.thorough {
            self.add_one_column_notes(findings, exec)?;
        }
        Ok(())
    }

    /// It is done for all findings at once, since it takes a pass over the whole table.
    fn add_one_column_notes(self, findings: &mut [Judged], exec: &Exec) -> Result<()> {
        let is_significant = |judged: &Judged| !judged.finding.is_noise();
        let significant: Vec<_> = findings.iter().filter(|judged| is_significant(judged)).collect();
        let notes = one_column_notes(&significant, self.classifier.table, self.columns, exec)?;
        for (judged, note) in findings.iter_mut().filter(|judged| is_significant(judged)).zip(notes)
        {
            judged.finding.notes.splice(0..0, note);
        }
        Ok(())
    }

    fn test_one(self, judged: &mut Judged, leverages: &[f32], exec: &Exec) -> Result<()> {
        let Classifier { table, whitened, facts } = self.classifier;
        let distribution = &self.classifier.distribution(&judged.scores);
        let choice = judged.choice;
        let rank = if choice.is_some() { whitened.rank() } else { judged.finding.rank };
        let weights = &judged.finding.direction.score.weights;
        let score =
            Score { of_rows: &judged.scores, distribution, weights, rank, leverages, choice };
        let cut = judged.is_cut_by_method.then(|| judged.z_bounds(distribution).upper);
        let Classified { classification, without_blocks, .. } =
            self.classifier.classify(score, cut);
        let evidence = classification.evidence;
        if !judged.is_cut_by_method {
            judged.set_z_bounds(classification.bounds, distribution);
        }
        let verdict = match classification.verdict {
            Verdict::Noise if judged.is_vouched_for => Verdict::Tail,
            verdict => verdict,
        };
        judged.finding.test = Some(TestResult {
            verdict,
            p_value: evidence.p_value(),
            kind: evidence.deciding_test(),
        });

        if self.thorough && verdict != Verdict::Noise {
            let space = SearchSpace::new(rank, whitened).chosen(choice);
            let split_of =
                |distribution| SplitScore::new(distribution, judged.z_bounds(distribution), space);
            let split = split_of(distribution);
            let tested = split_of(without_blocks.as_ref().unwrap_or(distribution));
            let weights = &judged.finding.direction.score.weights;
            let twin = facts.twin(table, exec)?;
            judged.finding.beyond_columns = Some(
                choice.is_some_and(ColumnChoice::is_beyond_columns)
                    || twin.is_exceeded_by(weights, distribution, classification, rank),
            );
            let repeats = facts.repeats(table);
            let is_resampled = |row: usize| {
                without_blocks.is_none() || repeats.occurrences[row] == Occurrence::First
            };
            judged.finding.stability = Some(stability(
                &judged.scores,
                tested,
                &whitened.rows,
                leverages,
                &is_resampled,
                self.seed,
                exec,
            )?);
            if without_blocks.is_none() {
                let note = repeated_rows_note(judged, split, evidence, repeats);
                judged.finding.notes.extend(note);
            }
        }
        judged.put_minority_above();
        Ok(())
    }
}
