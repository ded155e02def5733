//! Counts members and clusters among all rows of a file that was searched by a sample.

use super::plain_groups::PlainGroups;
use super::row_scorer::RowScorer;
use super::tally::Tally;
use crate::error::Result;
use crate::exec::Exec;
use crate::pipeline::{DataSettings, NewRows};
use crate::read::FileStamp;
use crate::result::RunResult;
use crate::table::Table;
use crate::warning::{Warning, WarningKind};

/// The result of the sample, with the sizes that its findings and clusters have in the whole file.
pub fn with_sizes_of_all_rows(
    sampled: &RunResult,
    plain: &PlainGroups,
    settings: &DataSettings,
    stamp: &FileStamp,
    exec: &Exec,
) -> Result<RunResult> {
    let mut whole = RunResult { rows_searched: Some(sampled.rows), ..sampled.clone() };
    let mut plain_groups = plain.groups.to_vec();
    for group in &mut plain_groups {
        group.size = 0;
    }
    for name in sampled.methods_without_a_rule() {
        let message =
            format!("the clusters of {name} are of the sample alone, and are not in scores.csv");
        whole.warnings.push(Warning::new(WarningKind::SampledClusters, message));
    }

    let exec = exec.doing("scoring every row");
    let scorer = RowScorer::new(sampled, &[]);
    let mut tally = Tally::new(&scorer);
    NewRows::open(&sampled.pipeline, settings, stamp.clone(), &exec)?.map_blocks(
        |_, table, _| Ok((scorer.score(table, 0..table.len(), None), count(table, plain))),
        |(scored, in_plain_groups)| {
            for (group, rows) in plain_groups.iter_mut().zip(in_plain_groups) {
                group.size += rows;
            }
            tally.add(&scored, &scorer);
            Ok(())
        },
    )?;
    tally.set_sizes(&mut whole);
    whole.plain = plain_groups.into();
    whole.input.left_out.clear();
    let unscored = whole.input.rows.saturating_sub(whole.rows);
    whole.input.leave_out(unscored, "by data.where, a transform or missing values");
    Ok(whole)
}

/// For each plain group, how many of the table's rows are in it.
fn count(table: &Table, plain: &PlainGroups) -> Vec<usize> {
    let mut counts = vec![0; plain.cells.len()];
    table.store.for_each_row(0..table.len(), |_, row| {
        for (count, &(column, stored)) in counts.iter_mut().zip(&plain.cells) {
            *count += usize::from(row[column] == stored);
        }
    });
    counts
}
