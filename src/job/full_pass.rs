//! Counts members and clusters among all rows of a file that was searched by a sample.

use super::plain_groups::PlainGroups;
use crate::error::Result;
use crate::exec::Exec;
use crate::model::TableScorer;
use crate::pipeline::{DataSettings, NewRows};
use crate::read::FileStamp;
use crate::result::RunResult;
use crate::table::Table;
use crate::warning::{Warning, WarningKind};

/// What one block of rows adds to a result.
struct BlockCounts {
    rows: usize,
    /// For each finding, how many of the rows are members.
    members: Vec<usize>,
    /// For each plain group, how many of the rows are in it.
    plain: Vec<usize>,
    /// For each method whose clusters have a rule, the cluster of each row.
    clusters: Vec<Vec<u32>>,
}

/// The result of the sample, with the sizes that its findings and clusters have in the whole file.
pub fn with_sizes_of_all_rows(
    sampled: &RunResult,
    plain: &PlainGroups,
    settings: &DataSettings,
    stamp: &FileStamp,
    exec: &Exec,
) -> Result<RunResult> {
    let mut whole = RunResult { rows: 0, rows_searched: Some(sampled.rows), ..sampled.clone() };
    let mut plain_groups = plain.groups.to_vec();
    for group in &mut plain_groups {
        group.size = 0;
    }
    for method in &mut whole.methods {
        for finding in &mut method.findings {
            finding.size = 0;
        }
        if let Some(clusters) = method.clusters.as_mut().filter(|clusters| clusters.rule.is_some())
        {
            clusters.sizes.fill(0);
        }
    }
    for name in sampled.methods_without_a_rule() {
        let message =
            format!("the clusters of {name} are of the sample alone, and are not in scores.csv");
        whole.warnings.push(Warning::new(WarningKind::SampledClusters, message));
    }

    let exec = exec.doing("scoring every row");
    NewRows::open(&sampled.pipeline, settings, stamp.clone(), &exec)?.map_blocks(
        |_, table, _| Ok(count(table, sampled, plain)),
        |counts| {
            for (group, rows) in plain_groups.iter_mut().zip(&counts.plain) {
                group.size += rows;
            }
            add(counts, &mut whole);
            Ok(())
        },
    )?;
    whole.plain = plain_groups.into();
    whole.input.left_out.clear();
    let unscored = whole.input.rows.saturating_sub(whole.rows);
    whole.input.leave_out(unscored, "by data.where, a transform or missing values");
    Ok(whole)
}

fn count(table: &Table, result: &RunResult, plain: &PlainGroups) -> BlockCounts {
    let directions = result.findings().map(|finding| &finding.direction);
    let scorer = TableScorer::new(directions.clone().map(|direction| &direction.score), table);
    let scores = scorer.block(0..table.len());
    let members = directions
        .enumerate()
        .map(|(k, direction)| direction.bounds.count_members(scores.col_as_slice(k)));
    let rules = result.methods.iter().filter_map(|method| method.clusters.as_ref()?.rule.as_ref());
    let mut in_plain_groups = vec![0; plain.cells.len()];
    table.store.for_each_row(0..table.len(), |_, row| {
        for (count, &(column, stored)) in in_plain_groups.iter_mut().zip(&plain.cells) {
            *count += usize::from(row[column] == stored);
        }
    });
    BlockCounts {
        plain: in_plain_groups,
        rows: table.len(),
        members: members.collect(),
        clusters: rules.map(|rule| rule.assign(table, 0..table.len())).collect(),
    }
}

fn add(counts: BlockCounts, result: &mut RunResult) {
    result.rows += counts.rows;
    let findings = result.methods.iter_mut().flat_map(|method| &mut method.findings);
    for (finding, members) in findings.zip(counts.members) {
        finding.size += members;
    }
    let clusterings = result.methods.iter_mut().filter_map(|method| method.clusters.as_mut());
    for (clusters, of_row) in
        clusterings.filter(|clusters| clusters.rule.is_some()).zip(counts.clusters)
    {
        for cluster in of_row {
            clusters.sizes[cluster as usize] += 1;
        }
    }
}
