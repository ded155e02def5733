//! Decides whether a replay has reached the findings of a saved run.
//!
//! The findings themselves are compared, not the versions. So a new version that searches in the
//! same way resumes quietly, and a difference between processors is noticed too.

use super::assess::Assessment;
use super::driver::Job;
use super::stored::{StoredMethod, StoredRun};
use crate::error::Result;
use crate::exec::Exec;
use crate::measures::extent;
use crate::model::{Finding, MethodResult, OutlierScorer, TableScorer};
use crate::table::{Table, TableRow};

/// Two scores count as the same if no row's differ by more than this share of their range. It
/// allows for rounding in single precision, and is far below what a histogram can show.
const SCORE_TOLERANCE: f64 = 1e-4;
/// Outlier scores are slow to compute, so they are compared on about this many evenly spaced rows.
const OUTLIER_ROWS_COMPARED: usize = 200;

/// Whether `replay`, at its current step, has the findings, clusters and outlier scores of `stored`.
/// Times, step counts and reasons for stopping may differ.
pub fn has_same_findings(replay: &mut Job, stored: &StoredRun, exec: &Exec) -> Result<bool> {
    for (result, extra) in stored.result.methods.iter().zip(&stored.methods) {
        let count = if stored.has_all_findings { usize::MAX } else { result.findings.len().max(1) };
        replay.assess_first(&result.name, count, exec)?;
        let Some(method) = replay.method(&result.name) else { return Ok(false) };
        let replayed = method.assessment();
        let table = &replay.data().table;

        let has_more = replayed.findings.len() > result.findings.len();
        let has_fewer = replayed.findings.len() < result.findings.len();
        if has_fewer || (has_more && stored.has_all_findings) {
            return Ok(false);
        }
        for (saved, found) in result.findings.iter().zip(replayed.findings.iter()) {
            if !is_same_finding(saved, &found.finding, table, exec)? {
                return Ok(false);
            }
        }
        if !has_same_clusters(result, extra, replayed, table, exec)? {
            return Ok(false);
        }
    }

    // The scorer was saved at `step`, so it cannot be compared at an earlier one.
    let Some(saved) = &stored.result.outlier_scorer else { return Ok(true) };
    if stored.findings_step != stored.step {
        return Ok(true);
    }
    let mut methods_on = replay.methods().iter().filter(|method| method.is_on());
    let replayed = methods_on.find_map(|method| method.outlier_scorer());
    Ok(replayed.is_some_and(|scorer| is_same_scorer(saved, scorer, &replay.data().table)))
}

/// The scores are compared as well as the members, since a finding of noise has no members.
fn is_same_finding(saved: &Finding, found: &Finding, table: &Table, exec: &Exec) -> Result<bool> {
    let verdict_differs = saved.verdict().is_some() && saved.verdict() != found.verdict();
    if verdict_differs || saved.size != found.size {
        return Ok(false);
    }
    let scores =
        TableScorer::new([&saved.direction.score, &found.direction.score], table).all(exec)?;
    let mut pairs = scores[0].iter().zip(&scores[1]);
    let same_members = pairs.all(|(&old, &new)| saved.is_member(old) == found.is_member(new));
    Ok(same_members && are_close(&scores[0], &scores[1]))
}

fn has_same_clusters(
    saved: &MethodResult,
    extra: &StoredMethod,
    replayed: &Assessment,
    table: &Table,
    exec: &Exec,
) -> Result<bool> {
    let Some(clusters) = &saved.clusters else { return Ok(true) };
    if replayed.clusters.as_ref().is_none_or(|replayed| replayed.sizes != clusters.sizes) {
        return Ok(false);
    }
    let of_row = extra.cluster_of_each_row(saved, table, exec)?;
    Ok(of_row.is_none_or(|of_row| *of_row == *replayed.of_row))
}

fn is_same_scorer(saved: &OutlierScorer, replayed: &OutlierScorer, table: &Table) -> bool {
    let mut saved_scores = Vec::new();
    let mut replayed_scores = Vec::new();
    for index in (0..table.len()).step_by(table.len().div_ceil(OUTLIER_ROWS_COMPARED)) {
        let row = table.row(TableRow(index));
        saved_scores.push(saved.score(&row));
        replayed_scores.push(replayed.score(&row));
    }
    are_close(&saved_scores, &replayed_scores)
}

fn are_close(saved: &[f64], replayed: &[f64]) -> bool {
    let (least, greatest) = extent(saved.iter().copied());
    let tolerance = SCORE_TOLERANCE * (greatest - least);
    saved.iter().zip(replayed).all(|(old, new)| old == new || (old - new).abs() <= tolerance)
}
