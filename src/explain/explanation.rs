//! Puts the parts of a finding's explanation together.

use super::contrast::{ColumnComparison, ScoredFinding};
use super::description::describe;
use super::differences::{MAX_COLUMNS, by_effect_size, differences};
use super::markers::markers;
use super::{contrast, matching, rule};
use crate::data::Dataset;
use crate::error::Result;
use crate::exec::{Exec, blocks};
use crate::model::Finding;
use crate::model::explanation::{ColumnContrast, Contrast, Explanation};
use crate::table::TableRow;

/// How many members an explanation names at most.
const MAX_NAMED_MEMBERS: usize = 5;
/// A column is named only if it contributes at least this fraction of what the first one does.
const MIN_RELATIVE_SHARE: f64 = 0.01;

/// An explanation, with the contrast of every column.
pub type Explained = (Explanation, Vec<Contrast>);

/// Explains each finding. There is nothing to explain if no row is a member, or if all are.
pub fn explain(
    findings: &[ScoredFinding<'_>],
    data: &Dataset,
    exec: &Exec,
) -> Result<Vec<Option<Explained>>> {
    let splits_the_rows =
        |(finding, scores): &ScoredFinding<'_>| (1..scores.len()).contains(&finding.size);
    let splitting: Vec<_> = findings.iter().copied().filter(splits_the_rows).collect();
    if splitting.is_empty() {
        return Ok(vec![None; findings.len()]);
    }
    let mut comparisons = contrast::compare_columns(&splitting, data, exec)?.into_iter();
    let tasks = findings.iter().map(|own| (own, splits_the_rows(own).then(|| comparisons.next())));
    exec.map(tasks, |(&(finding, scores), comparisons)| {
        Ok(comparisons.flatten().map(|own| explain_one(finding, scores, &own, data)))
    })
}

fn explain_one(
    finding: &Finding,
    scores: &[f64],
    comparisons: &[ColumnComparison],
    data: &Dataset,
) -> Explained {
    let is_member: Vec<bool> = scores.iter().map(|&score| finding.is_member(score)).collect();
    let contrasts: Vec<Contrast> = comparisons.iter().map(|column| column.contrast).collect();
    let (marker_columns, markers): (Vec<_>, _) = markers(&is_member, data).into_iter().unzip();
    let mut ranked_columns = by_effect_size(comparisons);
    ranked_columns.retain(|column| !marker_columns.contains(column));
    ranked_columns.splice(0..0, marker_columns);
    let ranked = most_extreme(finding, scores, finding.size + rule::NEAR_MISSES);
    let (members, near_misses) = ranked.split_at(finding.size);
    let named_members = members.iter().take(MAX_NAMED_MEMBERS);
    let mut explanation = Explanation {
        separation: contrast::separation(scores, &is_member),
        columns: Vec::new(),
        differences: Vec::new(),
        markers,
        members_searched: Some(finding.size),
        rule: None,
        mixed_rule: None,
        matches: matching::best_match(data, &is_member),
        most_extreme: named_members.map(|&row| data.name_of(row)).collect(),
        description: None,
    };
    if data.summary.embedding.is_some() {
        explanation.description = Some(describe(&is_member, data));
        return (explanation, contrasts);
    }
    explanation.columns = largest_shares(&contrasts, data.columns());
    (explanation.rule, explanation.mixed_rule) =
        rule::best_rules(data, &is_member, near_misses, &ranked_columns);
    let in_rules = explanation.columns_in_rules();
    explanation.differences =
        differences(comparisons, data.columns(), &ranked_columns, &in_rules, finding.size);
    (explanation, contrasts)
}

/// The columns with the largest shares of the separation, largest first.
fn largest_shares(contrasts: &[Contrast], names: &[String]) -> Vec<ColumnContrast> {
    let mut order: Vec<usize> = (0..contrasts.len()).collect();
    order.sort_by(|&a, &b| contrasts[b].share.total_cmp(&contrasts[a].share));
    let mut leading = Vec::new();
    for &column in order.iter().take(MAX_COLUMNS) {
        let contrast = contrasts[column];
        if contrast.share >= MIN_RELATIVE_SHARE * contrasts[order[0]].share.min(1.0) {
            leading.push(ColumnContrast { name: names[column].clone(), contrast });
        }
    }
    leading
}

/// The `count` rows that lie furthest beyond a bound, most extreme first. The members therefore
/// come before all other rows. If there is no bound, the highest scores come first.
pub fn most_extreme(finding: &Finding, scores: &[f64], count: usize) -> Vec<TableRow> {
    const MIN_BLOCK_LEN: usize = 1 << 16;
    let bounds = finding.direction.bounds.finite();
    let excess = |score: f64| match bounds {
        [Some(lower), Some(upper)] => (score - upper).max(lower - score),
        [Some(lower), None] => lower - score,
        [None, Some(upper)] => score - upper,
        [None, None] => score,
    };
    let by_falling_excess =
        |a: &(f64, TableRow), b: &(f64, TableRow)| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1));

    // The candidates are cut back after each block, so memory is in proportion to `count`.
    let block_len = (count.min(scores.len()) / 2).max(MIN_BLOCK_LEN);
    let mut candidates = Vec::new();
    for block in blocks(0..scores.len(), block_len) {
        candidates.extend(block.map(|row| (excess(scores[row]), TableRow(row))));
        if candidates.len() > count {
            candidates.select_nth_unstable_by(count, by_falling_excess);
            candidates.truncate(count);
        }
    }
    candidates.sort_unstable_by(by_falling_excess);
    candidates.into_iter().map(|(_, row)| row).collect()
}
