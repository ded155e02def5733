//! Chooses the clusters of a graph's dendrogram that stand apart best.

use std::ops::RangeInclusive;

use super::cohesion::{CohesionScorer, Isolation};
use super::dendrogram::Dendrogram;
use crate::tuning::MAX_COMMUNITY_OVERLAP;

/// Every cluster of a graph's dendrogram, with its isolation.
pub struct Communities {
    tree: Dendrogram,
    isolations: Vec<Isolation>,
    node_count: usize,
}

impl Communities {
    pub fn new(scorer: &CohesionScorer) -> Self {
        let tree = Dendrogram::new(&scorer.graph);
        Self { isolations: scorer.isolation_of_clusters(&tree), tree, node_count: scorer.len() }
    }

    /// The nodes of up to `count` communities of these sizes, by falling `value`. One is skipped if
    /// too many of its nodes are in those before it.
    pub fn best(
        &self,
        sizes: RangeInclusive<usize>,
        count: usize,
        value: fn(Isolation) -> f64,
    ) -> Vec<Vec<usize>> {
        let has_size = |cluster: &usize| sizes.contains(&self.tree.nodes(*cluster).len());
        let mut clusters: Vec<_> = (0..self.tree.len()).filter(has_size).collect();
        clusters.sort_by(|&a, &b| value(self.isolations[b]).total_cmp(&value(self.isolations[a])));

        let mut is_taken = vec![false; self.node_count];
        let mut chosen = Vec::new();
        for cluster in clusters {
            let nodes = self.tree.nodes(cluster);
            let taken = nodes.iter().filter(|&&node| is_taken[node]).count();
            if chosen.len() < count && taken as f64 <= MAX_COMMUNITY_OVERLAP * nodes.len() as f64 {
                for &node in nodes {
                    is_taken[node] = true;
                }
                chosen.push(nodes.to_vec());
            }
        }
        chosen
    }
}
