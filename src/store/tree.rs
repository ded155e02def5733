//! What a result folder holds of a tree: a table of its nodes, and its plots.

use std::io::{self, Write};

use super::tables::escaped;
use crate::error::Result;
use crate::explain::leading_profiles;
use crate::job::{Outcome, split_histograms};
use crate::model::{MethodResult, Tree};
use crate::plot::page::TreeFigures;
use crate::plot::{self, figures};

/// The heat map has at most this many columns, which fit the page's width.
const HEAT_MAP_COLUMNS: usize = 30;

/// A line for each node, in the order in which `run` prints them.
pub fn nodes(method: &MethodResult, escape: bool, out: &mut dyn Write) -> io::Result<()> {
    let mut csv = csv::WriterBuilder::new().has_headers(false).from_writer(out);
    csv.write_record(["node", "cluster", "name", "size", "rule", "matches", "strength", "forced"])?;
    let text = |cell: Option<String>| cell.map(|cell| escaped(&cell, escape).into_owned());
    for line in method.tree_lines() {
        let split = line.node.split.as_ref();
        csv.serialize((
            line.id,
            line.node.cluster,
            text(line.node.name.clone()),
            line.size,
            text(line.rule()),
            text(line.label()),
            split.map(|split| split.evidence.strength),
            split.map(|split| u8::from(split.forced)),
        ))?;
    }
    csv.flush()
}

/// `of_row` has the cluster of each row that was searched.
pub fn draw(
    method: &MethodResult,
    tree: &Tree,
    of_row: &[u32],
    outcome: &Outcome,
) -> Result<TreeFigures> {
    let Outcome { data, label_groups, exec, .. } = outcome;
    let lines = method.tree_lines();
    let leaves: Vec<_> = lines.iter().filter(|line| line.node.split.is_none()).collect();
    let order: Vec<_> =
        leaves.iter().filter_map(|leaf| Some(leaf.node.cluster? as usize)).collect();
    let profiles = leading_profiles(of_row, &order, HEAT_MAP_COLUMNS, data);

    let scores = split_histograms(tree, of_row, &data.table, label_groups, exec)?;
    let mut histograms = Vec::new();
    for line in &lines {
        if let (Some(split), Some(scores)) = (&line.node.split, scores.get(line.id)) {
            let title = format!("Split of {} ({})", line.title(), line.id);
            histograms.push(figures::split_histogram(&title, split, scores, label_groups));
        }
    }
    Ok(TreeFigures {
        diagram: plot::tree::diagram(&method.name, &lines),
        heat_map: (!profiles.is_empty()).then(|| plot::tree::heat_map(&leaves, &profiles)),
        histograms,
    })
}
