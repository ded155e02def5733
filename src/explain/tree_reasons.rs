//! Gives each split of a tree its rule, and each node the label that matches it.

use super::matching::best_match;
use super::rule_search::{
    CANDIDATE_COLUMNS, CandidateRule, Connective, MIN_CORRELATION, RuleSearch, SampledRow,
};
use super::selection::SelectionCounts;
use crate::data::{Dataset, Labels};
use crate::error::Result;
use crate::exec::Exec;
use crate::linalg::Matrix;
use crate::model::explanation::{Match, Rule, Threshold};
use crate::model::{NodeId, Tree};
use crate::pipeline::ColumnRole;
use crate::table::TableRow;

/// A rule is sought on up to this many rows of each side of a split, and then measured on all.
const SAMPLED_ROWS: usize = 2000;

/// A rule whose conditions are about these columns of the table.
struct FittedRule {
    rule: CandidateRule,
    columns: Vec<usize>,
}

/// Fills in the `rule` of every split and the `matches` of every node. `of_row` has the cluster of
/// each row of the table.
pub fn explain_tree(tree: &mut Tree, of_row: &[u32], data: &Dataset, exec: &Exec) -> Result<()> {
    let splits: Vec<NodeId> = tree.splits().map(|(id, _)| id.clone()).collect();
    let sides: Vec<_> = splits.iter().map(|id| side_of_each_cluster(tree, id)).collect();
    let fitted = exec.map(&sides, |sides| Ok(fit_rule(sides, of_row, data)))?;
    let counts = count_picked_rows(&fitted, &sides, of_row, data);
    for ((id, fitted), [picked, all]) in splits.iter().zip(fitted).zip(counts) {
        if let Some(split) = tree.nodes.get_mut(id).and_then(|node| node.split.as_mut()) {
            let fitted = fitted.filter(|_| picked.correlation(all) >= MIN_CORRELATION);
            split.rule = fitted.map(|fitted| fitted.with_quality(picked, all, data));
        }
    }

    let matches = exec.map(tree.nodes.keys(), |id| Ok(node_match(tree, id, of_row, data)))?;
    for (node, matches) in tree.nodes.values_mut().zip(matches) {
        node.matches = matches;
    }
    Ok(())
}

/// For each cluster, whether it lies above the bound of a split, or `None` if it is not in that node.
fn side_of_each_cluster(tree: &Tree, id: &NodeId) -> Vec<Option<bool>> {
    let mut sides = vec![None; tree.leaves().count()];
    for child in id.children() {
        for cluster in tree.clusters_in(&child) {
            sides[cluster] = Some(child.is_above());
        }
    }
    sides
}

/// The best rule for the rows above a split's bound, on a sample of the node's rows.
fn fit_rule(sides: &[Option<bool>], of_row: &[u32], data: &Dataset) -> Option<FittedRule> {
    let mut table_rows = Vec::new();
    let mut sample = Vec::new();
    for is_member in [true, false] {
        let is_on_side = |row: &usize| sides[of_row[*row] as usize] == Some(is_member);
        let rows: Vec<_> = (0..of_row.len()).filter(is_on_side).collect();
        for chunk in rows.chunks(rows.len().div_ceil(SAMPLED_ROWS).max(1)) {
            // The search is given the sample as its table, so rows are numbered within that.
            let row = TableRow(sample.len());
            sample.push(SampledRow { row, is_member, weight: chunk.len() as f64 });
            table_rows.push(chunk[0]);
        }
    }
    let table = data.before_transforms();
    let stored = table.store.select(table_rows.into_iter(), 0..table.dims());
    let columns = most_different_columns(&stored, &sample);
    if columns.is_empty() {
        return None;
    }
    let mut search = RuleSearch::new(sample);
    search.add_candidates(columns.len(), |row, values| {
        let cells = stored.row(row.0);
        values.extend(columns.iter().map(|&own| (table.frame.value(cells[own], own), cells[own])));
    });
    Some(FittedRule { rule: search.run()?, columns })
}

/// The columns that correlate most with being a member. The rows are not weighted, so that a small
/// side counts for more.
fn most_different_columns(rows: &Matrix, sample: &[SampledRow]) -> Vec<usize> {
    let mean = rows.mean();
    let mut member_sums = vec![0.0; rows.dims()];
    let mut squares = vec![0.0; rows.dims()];
    for (row, sampled) in rows.iter().zip(sample) {
        for column in 0..rows.dims() {
            let centred = f64::from(row[column] - mean[column]);
            squares[column] += centred * centred;
            if sampled.is_member {
                member_sums[column] += centred;
            }
        }
    }
    let merit = |column: usize| member_sums[column].powi(2) / squares[column];
    let mut columns: Vec<_> = (0..rows.dims()).filter(|&column| squares[column] > 0.0).collect();
    columns.sort_by(|&a, &b| merit(b).total_cmp(&merit(a)));
    columns.truncate(CANDIDATE_COLUMNS);
    columns
}

/// For each split, the counts of the rows of its node that its rule picks, and of all of them.
fn count_picked_rows(
    rules: &[Option<FittedRule>],
    sides: &[Vec<Option<bool>>],
    of_row: &[u32],
    data: &Dataset,
) -> Vec<[SelectionCounts; 2]> {
    let table = data.before_transforms();
    let mut counts = vec![[SelectionCounts::default(); 2]; rules.len()];
    table.store.for_each_row(0..of_row.len(), |row, stored| {
        for ((fitted, sides), [picked, all]) in rules.iter().zip(sides).zip(&mut counts) {
            let (Some(fitted), Some(is_member)) = (fitted, sides[of_row[row] as usize]) else {
                continue;
            };
            let value = |candidate: usize| {
                let column = fitted.columns[candidate];
                table.frame.value(stored[column], column)
            };
            let is_picked = fitted.rule.connective.picks(&fitted.rule.conditions, value);
            picked.add_row(is_member, f64::from(is_picked));
            all.add_row(is_member, 1.0);
        }
    });
    counts
}

impl FittedRule {
    fn with_quality(self, picked: SelectionCounts, all: SelectionCounts, data: &Dataset) -> Rule {
        let thresholds = self.rule.conditions.iter().map(|condition| Threshold {
            column: data.columns()[self.columns[condition.candidate]].clone(),
            above: condition.above,
            value: condition.threshold,
        });
        Rule {
            thresholds: thresholds.collect(),
            any: self.rule.connective == Connective::Or,
            precision: picked.precision(),
            recall: picked.recall(all),
        }
    }
}

/// With labels every node but the root has a match. Without them, a carried column may give one.
fn node_match(tree: &Tree, id: &NodeId, of_row: &[u32], data: &Dataset) -> Option<Match> {
    if id.is_root() || (data.labels.is_none() && data.carried.columns.is_empty()) {
        return None;
    }
    let is_within = tree.is_cluster_in(id);
    let is_member: Vec<_> = of_row.iter().map(|&cluster| is_within[cluster as usize]).collect();
    match &data.labels {
        Some(labels) => best_label(labels, &is_member, data),
        None => best_match(data, &is_member),
    }
}

/// The label with the highest F1 against the members. The commonest one would hide a rare class
/// that makes up a third of a small leaf.
fn best_label(labels: &Labels, is_member: &[bool], data: &Dataset) -> Option<Match> {
    let mut by_label = vec![SelectionCounts::default(); labels.names.len()];
    let mut all = SelectionCounts::default();
    for (&label, &is_member) in labels.of_row.iter().zip(is_member) {
        by_label[label as usize].add_row(is_member, 1.0);
        all.add_row(is_member, 1.0);
    }
    let half_f1 = |counts: &SelectionCounts| counts.members / (counts.rows + all.members);
    let present = labels.names.iter().zip(&by_label).filter(|(_, counts)| counts.members > 0.0);
    let (name, counts) = present.max_by(|a, b| half_f1(a.1).total_cmp(&half_f1(b.1)))?;
    let column = data.carried.with_role(ColumnRole::Label);
    Some(Match {
        column: column.map_or("label", |column| &column.name).into(),
        first: name.clone(),
        last: name.clone(),
        precision: counts.precision(),
        recall: counts.recall(all),
    })
}
