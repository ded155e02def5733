//! The histograms of a tree's splits, each over the rows of its own node.

use std::collections::BTreeMap;

use super::label_groups::LabelGroups;
use super::score_histogram::ScoreHistogram;
use crate::error::Result;
use crate::exec::Exec;
use crate::model::{NodeId, Tree};
use crate::table::{Table, TableRow};

pub type SplitHistograms = BTreeMap<NodeId, ScoreHistogram>;

/// `of_row` has the cluster of each row of the table.
pub fn split_histograms(
    tree: &Tree,
    of_row: &[u32],
    table: &Table,
    label_groups: &LabelGroups,
    exec: &Exec,
) -> Result<SplitHistograms> {
    let mut histograms = SplitHistograms::new();
    for (id, split) in tree.splits() {
        let is_within = tree.is_cluster_in(id);
        let rows = (0..of_row.len()).filter(|&row| is_within[of_row[row] as usize]);
        let rows: Vec<_> = rows.map(TableRow).collect();
        let scores = split.score.of_table_rows(table, &rows, exec)?;
        let rows = rows.iter().map(|row| row.0).zip(scores.iter().copied());
        histograms.insert(id.clone(), ScoreHistogram::of_rows(rows, split.bounds(), label_groups));
    }
    Ok(histograms)
}
