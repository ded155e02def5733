//! Measures whether a score separates rows that the neighbour graph separates too.
//!
//! The rows of a class are mostly each other's neighbours. The rows in an ordinary tail have most
//! of their neighbours outside the tail.

use super::graph::NeighbourGraph;
use crate::error::Result;
use crate::exec::Exec;
use crate::linalg::Matrix;
use crate::table::TableRow;

/// The neighbours of each row. With more the measure is steadier, but a small group's rows must then
/// find some of them outside the group.
const NEIGHBOURS: usize = 5;
/// A tail is this share of the rows. A larger share suits larger groups, and dilutes rare ones.
const TAIL_SHARE: f64 = 0.08;
/// The fewest rows in a tail, unless that is more than half of the graph.
const MIN_TAIL_ROWS: usize = 5;
/// Every set of rows is given this many extra edges that leave it, so that two nearly identical
/// rows do not count as an isolated group.
const PRIOR_OUTER_EDGES: usize = 2 * NEIGHBOURS;

/// How well one score agrees with the neighbour graph.
pub struct GraphSeparation {
    /// From 0 to 1: how far the rows in one tail are outlying and are each other's neighbours. It
    /// is that of the more isolated tail.
    pub isolation: f64,
    /// 1 if sorting by the score puts neighbours side by side, and 0 if it does no better than chance.
    pub smoothness: f64,
    /// The nodes in the outer half of that tail, sorted by number.
    extreme_nodes: Vec<usize>,
}

impl GraphSeparation {
    /// The share of this score's extreme rows that are extreme rows of `other` too.
    pub fn overlap_with(&self, other: &Self) -> f64 {
        let is_shared = |node: &&usize| other.extreme_nodes.binary_search(node).is_ok();
        self.extreme_nodes.iter().filter(is_shared).count() as f64 / self.extreme_nodes.len() as f64
    }
}

/// The neighbour graph of a sample of a table's rows, ready to measure any score on.
pub struct SeparationScorer {
    graph: NeighbourGraph,
    /// The row of the table that each node stands for.
    table_rows: Vec<TableRow>,
    /// For each node, the share of the nodes that have a lower outlier score.
    outlier_quantiles: Vec<f64>,
}

impl SeparationScorer {
    /// `table_rows` and `outlier_scores` have an item for each of `rows`.
    pub fn new(
        rows: &Matrix,
        table_rows: &[TableRow],
        outlier_scores: &[f64],
        exec: &Exec,
    ) -> Result<Self> {
        let graph = NeighbourGraph::new(rows, NEIGHBOURS, exec)?;
        let mut sorted = outlier_scores.to_vec();
        sorted.sort_by(f64::total_cmp);
        let quantile =
            |score: &f64| sorted.partition_point(|other| other < score) as f64 / rows.len() as f64;
        let outlier_quantiles = outlier_scores.iter().map(quantile).collect();
        Ok(Self { graph, table_rows: table_rows.to_vec(), outlier_quantiles })
    }

    pub fn graph(&self) -> &NeighbourGraph {
        &self.graph
    }

    /// Measures a score. `scores` has an item for every row of the table.
    pub fn separation(&self, scores: &[f32]) -> GraphSeparation {
        let len = self.graph.len();
        let mut scored: Vec<(f32, usize)> =
            self.table_rows.iter().map(|row| scores[row.0]).zip(0..).collect();
        scored.sort_by(|a, b| a.0.total_cmp(&b.0));
        let rising: Vec<usize> = scored.into_iter().map(|(_, node)| node).collect();

        // Both tails are listed from the most extreme node inwards.
        let tail_len = ((TAIL_SHARE * len as f64) as usize).max(MIN_TAIL_ROWS).min(len.div_ceil(2));
        let upper_tail: Vec<usize> = rising.iter().rev().take(tail_len).copied().collect();
        let lower_tail = &rising[..tail_len];
        let upper_isolation = self.isolation(&upper_tail);
        let lower_isolation = self.isolation(lower_tail);
        let (isolation, tail) = if upper_isolation >= lower_isolation {
            (upper_isolation, &upper_tail[..])
        } else {
            (lower_isolation, lower_tail)
        };

        let mut extreme_nodes = tail[..tail_len.div_ceil(2)].to_vec();
        extreme_nodes.sort_unstable();
        GraphSeparation { isolation, smoothness: self.smoothness(&rising), extreme_nodes }
    }

    /// One less the mean distance between neighbours in this order of the nodes, relative to that in
    /// a random order, where it is a third of the number of nodes.
    fn smoothness(&self, order: &[usize]) -> f64 {
        let ranks = self.ranks(order);
        let distance: usize = self.graph.edges().map(|(a, b)| ranks[a].abs_diff(ranks[b])).sum();
        let by_chance = (self.graph.edges().count() * order.len()) as f64 / 3.0;
        (1.0 - distance as f64 / by_chance).max(0.0)
    }

    /// The mean of cohesion × (mean outlier quantile)² over the first 1, 2, 3, … nodes of `tail`.
    /// A set's cohesion is one less its conductance: the share of its degree that stays within it.
    fn isolation(&self, tail: &[usize]) -> f64 {
        // An edge becomes an inner one when the later of its two nodes joins the set.
        let ranks = self.ranks(tail);
        let mut new_inner_edges = vec![0; tail.len()];
        for (rank, &node) in tail.iter().enumerate() {
            for &neighbour in self.graph.neighbours(node) {
                if let Some(count) = new_inner_edges.get_mut(ranks[neighbour].max(rank)) {
                    *count += 1;
                }
            }
        }

        let mut inner_degree = 0;
        let mut total_degree = PRIOR_OUTER_EDGES;
        let mut quantile_sum = 0.0;
        let mut sum = 0.0;
        for (rank, &node) in tail.iter().enumerate() {
            inner_degree += 2 * new_inner_edges[rank];
            total_degree += self.graph.degree(node);
            quantile_sum += self.outlier_quantiles[node];
            let cohesion = f64::from(inner_degree) / total_degree as f64;
            let mean_quantile = quantile_sum / (rank + 1) as f64;
            sum += cohesion * mean_quantile.powi(2);
        }
        sum / tail.len() as f64
    }

    /// Each node's position in `nodes`, or `usize::MAX` if it is not among them.
    fn ranks(&self, nodes: &[usize]) -> Vec<usize> {
        let mut ranks = vec![usize::MAX; self.graph.len()];
        for (rank, &node) in nodes.iter().enumerate() {
            ranks[node] = rank;
        }
        ranks
    }
}
