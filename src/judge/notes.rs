//! Dull explanations for a significant finding: a single column, or repeated rows.

use super::distribution::ScoreDistribution;
use super::evidence::Evidence;
use super::judged::Judged;
use super::repeats::{Occurrence, Repeats};
use super::threshold::best_split;
use super::verdict::SplitScore;
use crate::error::Result;
use crate::exec::Exec;
use crate::model::Bounds;
use crate::table::Table;
use crate::text::{counted, quoted};
use crate::warning::{Warning, WarningKind};

/// One column explains a finding if its correlation with the score, or the share of the members
/// that it picks out alone, is at least this.
pub const NEARLY_ONE_COLUMN: f64 = 0.9;

/// For each finding, a note if one column explains it by itself.
pub fn one_column_notes(
    findings: &[&Judged],
    table: &Table,
    names: &[String],
    exec: &Exec,
) -> Result<Vec<Option<Warning>>> {
    if table.dims() < 2 || findings.is_empty() {
        return Ok(vec![None; findings.len()]);
    }
    let scores: Vec<_> = findings.iter().map(|judged| &judged.scores[..]).collect();
    let correlations = table.correlations(&scores, exec)?;
    exec.map(findings.iter().zip(&correlations), |(judged, correlations)| {
        Ok(one_column_note(judged, correlations, table, names))
    })
}

/// A note if the column that is most correlated with the score explains the finding by itself.
fn one_column_note(
    judged: &Judged,
    correlations: &[f64],
    table: &Table,
    names: &[String],
) -> Option<Warning> {
    let strongest =
        correlations.iter().enumerate().max_by(|(_, a), (_, b)| a.abs().total_cmp(&b.abs()));
    let (column, correlation) = strongest?;

    // The column is signed so that it rises with the score.
    let mut values = table.store.column(column);
    let sign = correlation.signum() as f32;
    for value in &mut values {
        *value *= sign;
    }
    let distribution = ScoreDistribution::of(&values);
    let column_bounds = bounds_with_same_shares(&distribution, judged);
    let is_member_of_both = |&(&value, &score): &(&f32, &f64)| {
        judged.finding.is_member(score)
            && column_bounds.is_member(distribution.z_score(value.into()))
    };
    let shared = values.iter().zip(&judged.scores).filter(is_member_of_both).count();

    let explains = correlation.abs() >= NEARLY_ONE_COLUMN
        || shared as f64 >= NEARLY_ONE_COLUMN * judged.finding.size as f64;
    let message = format!("column {} alone picks out nearly these rows", quoted(&names[column]));
    explains.then(|| Warning::new(WarningKind::OneColumn, message))
}

/// Bounds on a column that cut off the same share of the rows at each end as the finding's do. Each
/// is moved outwards by a bin, so that values which are tied at a quantile are no members.
fn bounds_with_same_shares(column: &ScoreDistribution, judged: &Judged) -> Bounds {
    let Judged { finding, scores, .. } = judged;
    let upper_count = Bounds::above(finding.direction.bounds.upper).count_members(scores);
    let [lower_share, upper_share] =
        [finding.size - upper_count, upper_count].map(|count| count as f64 / scores.len() as f64);
    let quantile = |share: f64| column.z_of_rank(share * column.len());
    let mut bounds = Bounds::NONE;
    if lower_share > 0.0 {
        bounds.lower = quantile(lower_share) - ScoreDistribution::BIN_WIDTH;
    }
    if upper_share > 0.0 {
        let half_a_row = 0.5 / column.len();
        bounds.upper = quantile(1.0 - upper_share - half_a_row) + ScoreDistribution::BIN_WIDTH;
    }
    bounds
}

/// A note if blocks of identical rows make up half of the members, or most of the evidence.
pub fn repeated_rows_note(
    judged: &Judged,
    split: SplitScore<'_>,
    evidence: Evidence,
    repeats: &Repeats,
) -> Option<Warning> {
    let block_size = repeats.largest_block?.count;
    let scores_of = |wanted: Occurrence| {
        let rows = judged.scores.iter().zip(&repeats.occurrences);
        rows.filter(move |(_, occurrence)| **occurrence == wanted).map(|(&score, _)| score)
    };
    let copied_members =
        scores_of(Occurrence::BlockCopy).filter(|&score| judged.finding.is_member(score)).count();
    let unique = ScoreDistribution::new(scores_of(Occurrence::First));
    let unique_evidence = Evidence::new(&unique, best_split(&unique), split.space);

    let are_most_members = 2 * copied_members >= judged.finding.size;
    let are_most_evidence =
        unique_evidence.nats() / unique.len() < 0.5 * evidence.nats() / split.distribution.len();
    let message = format!("repeated rows explain it: {} are identical", counted(block_size, "row"));
    (are_most_members || are_most_evidence)
        .then(|| Warning::new(WarningKind::RepeatedRows, message))
}
