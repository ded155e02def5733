//! The scores of a table's rows, as numbers.

use super::control::Control;
use super::input::Input;
use crate::error::Result;
use crate::job::{ScoredBlock, ScoringPass};
use crate::model::stem;
use crate::schema::Report;
use crate::warning::Warning;

/// What `scores.csv` and `suspects.csv` have. Each list of values has one for every row of the input,
/// even a row that was left out.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Scores {
    /// How many rows the input has.
    pub rows: usize,
    /// One for each finding of each method, in the order of the report.
    pub findings: Vec<FindingScores>,
    /// One for each method that puts the rows in clusters, such as `tree`.
    pub clusters: Vec<ClusterLabels>,
    /// Higher is more outlying, and NaN is a row that was left out. It is `None` unless `auto` ran.
    pub outlier_scores: Option<Vec<f64>>,
    /// The rows that are odd by themselves, worst first. It is `None` if the result flags none.
    pub suspects: Option<Vec<Suspect>>,
    /// Of new rows: what was left out, and what has drifted since the search.
    pub warnings: Vec<Warning>,
}

/// The rows along one finding.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FindingScores {
    /// The method and the finding's number, such as `auto_1`.
    pub name: String,
    /// A row that was left out has NaN.
    pub scores: Vec<f64>,
    /// Whether each row is in the group.
    pub members: Vec<bool>,
}

/// The rows in the clusters of one method.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ClusterLabels {
    /// The method, such as `tree`.
    pub name: String,
    /// A row that was left out has `None`.
    pub labels: Vec<Option<u32>>,
}

/// A row that is odd by itself, with the cell that is most to blame.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Suspect {
    /// Its position in the input, from 0.
    pub row: usize,
    /// Its outlier score.
    pub score: f64,
    /// The column of that cell.
    pub column: String,
    /// What the row has there. It is NaN if the cell was missing.
    pub value: f64,
    /// What rows like it have there.
    pub expected: f64,
}

impl Report {
    /// Scores new rows as `pursuit apply` does. Their columns are found by name, and go through the
    /// same transforms as those that were searched.
    ///
    /// # Errors
    /// If the input lacks a column or cannot be read, or the call is cancelled.
    pub fn score(&self, input: impl Into<Input>, control: &Control) -> Result<Scores> {
        self.score_input(input.into(), control)
    }

    fn score_input(&self, input: Input, control: &Control) -> Result<Scores> {
        control.run(|exec| {
            let result = self.checked_result()?;
            let preset = input.in_preset(result.reading_preset()?)?;
            let exec = exec.doing("scoring the rows");
            let (pass, warnings) = ScoringPass::of_new_rows(&result, &preset.settings.data, &exec)?;
            let mut scores = Scores::of(&pass, true)?;
            scores.warnings.splice(0..0, warnings);
            Ok(scores)
        })
    }
}

impl Scores {
    pub(super) fn of(pass: &ScoringPass<'_>, are_new_rows: bool) -> Result<Self> {
        let (scorer, result) = (&pass.scorer, pass.scorer.result);
        let mut all = Self {
            findings: (result.numbered_findings())
                .map(|own| FindingScores { name: own.stem(), ..FindingScores::default() })
                .collect(),
            clusters: (scorer.clustering_methods())
                .map(|method| ClusterLabels { name: stem(&method.name), labels: Vec::new() })
                .collect(),
            outlier_scores: result.outlier_scorer.as_ref().map(|_| Vec::new()),
            ..Self::default()
        };
        let keep =
            |block: ScoredBlock<'_>| Ok((block.scored_indices().collect(), block.scored.clone()));
        let tally = pass.run(&keep, &mut |(indices, scored): (Vec<_>, _)| {
            all.rows += indices.len();
            let in_lines = |values: &[f64]| {
                Vec::from_iter(indices.iter().map(|own| own.map_or(f64::NAN, |own| values[own])))
            };
            for (k, (own, direction)) in all.findings.iter_mut().zip(&scorer.directions).enumerate()
            {
                let scores = in_lines(scored.scores.col_as_slice(k));
                let is_member = |&score: &f64| !score.is_nan() && direction.bounds.is_member(score);
                own.members.extend(scores.iter().map(is_member));
                own.scores.extend(scores);
            }
            for (own, of_row) in all.clusters.iter_mut().zip(&scored.clusters) {
                own.labels.extend(indices.iter().map(|index| index.map(|index| of_row[index])));
            }
            if let (Some(own), Some(scores)) = (&mut all.outlier_scores, &scored.outlier_scores) {
                own.extend(in_lines(scores));
            }
            Ok(())
        })?;

        let suspects = tally.suspects.rows.iter().map(|own| Suspect {
            row: own.row.0,
            score: own.score,
            column: result.columns()[own.column].clone(),
            value: own.value,
            expected: own.expected,
        });
        all.suspects = result.flags_suspects().then(|| suspects.collect());
        if are_new_rows {
            all.warnings = tally.warnings(scorer);
        }
        Ok(all)
    }
}
