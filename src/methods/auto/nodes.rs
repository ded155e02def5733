//! Measures and cuts a group on the neighbour graph, whatever proposed it.

use std::sync::Arc;

use crate::neighbours::{CohesionScorer, Isolation};
use crate::table::TableRow;
use crate::tuning::{EXTRA_RARE_ROWS, MAX_RARE_SHARE};

/// Scores that are closer than this differ by rounding alone, so no cut is put between them.
const ROUNDING: f32 = 1e-4;

/// The nodes of the graph, as rows of one table.
#[derive(Clone)]
pub struct GraphNodes {
    /// The row that each node stands for.
    pub table_rows: Arc<[TableRow]>,
    pub scorer: Arc<CohesionScorer>,
}

impl GraphNodes {
    /// The most nodes that a rare group has.
    pub fn max_rare_size(&self) -> usize {
        let len = self.table_rows.len();
        ((MAX_RARE_SHARE * len as f64) as usize + EXTRA_RARE_ROWS).min(len / 2)
    }

    pub fn nodes_where(&self, is_member: impl Fn(TableRow) -> bool) -> Vec<usize> {
        (0..self.table_rows.len()).filter(|&node| is_member(self.table_rows[node])).collect()
    }

    /// The isolation of the nodes whose rows pass this test.
    pub fn isolation(&self, is_member: impl Fn(TableRow) -> bool) -> Isolation {
        self.scorer.isolation(&self.nodes_where(is_member))
    }

    /// The cut above which lies the rare group that stands apart best, among those of at least this
    /// share of the nodes. `scores` has an item for every row of the table.
    pub fn most_isolating_cut(&self, scores: &[f32], min_share: f64) -> Option<f64> {
        let min_size = min_share * self.table_rows.len() as f64;
        let top = self.top_nodes(scores, self.max_rare_size());
        let isolations = self.scorer.isolation_of_prefixes(&top).into_iter().zip(1..);
        let merits = isolations
            .map(|(own, size)| if f64::from(size) < min_size { 0.0 } else { own.merit() });
        self.best_cut(&top, merits, scores)
    }

    /// The cut above which the nodes are most nearly the community, by F1.
    pub fn cut_for(&self, community: &[usize], scores: &[f32]) -> Option<f64> {
        let size = community.len();
        let mut is_in_community = vec![false; self.table_rows.len()];
        for &node in community {
            is_in_community[node] = true;
        }
        let top = self.top_nodes(scores, 3 * size);
        let mut hits = 0;
        let f1 = top.iter().zip(1..).map(|(&node, taken)| {
            hits += usize::from(is_in_community[node]);
            (2 * hits) as f64 / (size + taken) as f64
        });
        self.best_cut(&top, f1, scores)
    }

    /// The `count` nodes of highest score and the one after them, highest first.
    fn top_nodes(&self, scores: &[f32], count: usize) -> Vec<usize> {
        let mut scored: Vec<_> = self.table_rows.iter().map(|row| scores[row.0]).zip(0..).collect();
        let falling = |a: &(f32, usize), b: &(f32, usize)| b.0.total_cmp(&a.0);
        if count + 1 < scored.len() {
            scored.select_nth_unstable_by(count + 1, falling);
            scored.truncate(count + 1);
        }
        scored.sort_unstable_by(falling);
        scored.into_iter().map(|(_, node)| node).collect()
    }

    /// The cut below the first 1, 2, 3, … of the `top` nodes, whichever has the highest of `values`.
    fn best_cut(
        &self,
        top: &[usize],
        values: impl Iterator<Item = f64>,
        scores: &[f32],
    ) -> Option<f64> {
        let score = |node: usize| scores[self.table_rows[node].0];
        let cuts = top.windows(2).map(|pair| (score(pair[0]), score(pair[1]))).zip(values);
        let ((above, below), _) = cuts
            .filter(|((above, below), _)| above - below > ROUNDING)
            .max_by(|a, b| a.1.total_cmp(&b.1))?;
        Some(above.midpoint(below).into())
    }
}
