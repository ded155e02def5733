//! Measures how well a set of rows stands apart on the neighbour graph.
//!
//! A set's *cohesion* is the share of the edges into it that come from within it. The rows of a
//! rare class point outwards for want of neighbours, but few other rows point at them. The rows of
//! an ordinary tail are pointed at by the rows next to the tail.

use std::ops::AddAssign;

use super::dendrogram::Dendrogram;
use super::graph::NeighbourGraph;
use crate::tuning::{NEIGHBOURS, SMALLNESS_POWER, SPARSENESS_POWER};

/// A set of this share of the rows gains nothing and loses nothing by its size.
const TYPICAL_SHARE: f64 = 0.02;
/// A set gains nothing more by being rarer than this, or by lying in a denser place than this
/// quantile. Without these floors its rarity would be unbounded, or 0.
const MIN_SHARE: f64 = 0.002;
const MIN_SPARSENESS: f64 = 0.05;

/// How well one set of rows stands apart.
#[derive(Clone, Copy, Debug)]
pub struct Isolation {
    /// From 0 to 1.
    pub cohesion: f64,
    /// About 1. It is higher for a small set in a sparse place, as a rare class is, than for a
    /// piece of a large class.
    pub rarity: f64,
}

impl Isolation {
    pub fn merit(self) -> f64 {
        self.cohesion * self.rarity
    }
}

/// The sums over a set of nodes that its isolation is computed from.
#[derive(Clone, Copy, Default)]
struct Sums {
    nodes: f64,
    /// The weight of the edges within the set.
    inner: f64,
    /// The weight of all edges that end in the set.
    incoming: f64,
    /// The sum of the nodes' quantiles of distance to their neighbours.
    sparseness: f64,
}

impl AddAssign for Sums {
    fn add_assign(&mut self, other: Self) {
        self.nodes += other.nodes;
        self.inner += other.inner;
        self.incoming += other.incoming;
        self.sparseness += other.sparseness;
    }
}

/// A neighbour graph, ready to measure any set of its nodes on.
pub struct CohesionScorer {
    pub(super) graph: NeighbourGraph,
    /// The sums of each node alone.
    of_node: Vec<Sums>,
}

/// The weight of the edge to a node's nearest neighbour, its second nearest, and so on. The weights
/// fall evenly, so that a group with fewer rows than a node has neighbours can still be cohesive.
/// A node's edges weigh 1 in all.
fn edge_weight(position: usize) -> f64 {
    (2 * (NEIGHBOURS - position)) as f64 / (NEIGHBOURS * (NEIGHBOURS + 1)) as f64
}

impl CohesionScorer {
    pub fn new(graph: NeighbourGraph) -> Self {
        let len = graph.len();
        let distance = |node| graph.neighbours(node).iter().map(|other| other.distance).sum();
        let distances: Vec<f32> = (0..len).map(distance).collect();
        let mut sorted = distances.clone();
        sorted.sort_by(f32::total_cmp);

        let mut of_node = vec![Sums { nodes: 1.0, ..Sums::default() }; len];
        for node in 0..len {
            let not_above = sorted.partition_point(|&other| other <= distances[node]);
            of_node[node].sparseness = not_above as f64 / len as f64;
            for (position, neighbour) in graph.neighbours(node).iter().enumerate() {
                of_node[neighbour.node].incoming += edge_weight(position);
            }
        }
        Self { graph, of_node }
    }

    /// The number of nodes.
    pub fn len(&self) -> usize {
        self.graph.len()
    }

    pub fn isolation(&self, nodes: &[usize]) -> Isolation {
        let whole = self.sums_of_prefixes(nodes).pop();
        // Rows that are too few to be in the graph's sample are as rare and remote as any can be.
        self.isolation_of(whole.unwrap_or(Sums { nodes: 1.0, sparseness: 1.0, ..Sums::default() }))
    }

    /// The isolation of the first 1, 2, 3, … of these nodes.
    pub fn isolation_of_prefixes(&self, nodes: &[usize]) -> Vec<Isolation> {
        self.sums_of_prefixes(nodes).into_iter().map(|sums| self.isolation_of(sums)).collect()
    }

    /// The isolation of each cluster of the graph's dendrogram.
    pub(super) fn isolation_of_clusters(&self, tree: &Dendrogram) -> Vec<Isolation> {
        let mut sums = self.of_node.clone();
        sums.resize(tree.len(), Sums::default());
        for node in 0..self.len() {
            for (position, neighbour) in self.graph.neighbours(node).iter().enumerate() {
                if let Some(cluster) = tree.smallest_common_cluster(node, neighbour.node) {
                    sums[cluster].inner += edge_weight(position);
                }
            }
        }
        for cluster in 0..tree.len() {
            if let Some(parent) = tree.parent(cluster) {
                let own = sums[cluster];
                sums[parent] += own;
            }
        }
        sums.into_iter().map(|sums| self.isolation_of(sums)).collect()
    }

    fn sums_of_prefixes(&self, nodes: &[usize]) -> Vec<Sums> {
        let mut places = vec![usize::MAX; self.len()];
        for (place, &node) in nodes.iter().enumerate() {
            places[node] = place;
        }
        // An edge becomes an inner one when the later of its two nodes joins the set.
        let mut sums: Vec<_> = nodes.iter().map(|&node| self.of_node[node]).collect();
        for (place, &node) in nodes.iter().enumerate() {
            for (position, neighbour) in self.graph.neighbours(node).iter().enumerate() {
                if let Some(later) = sums.get_mut(places[neighbour.node].max(place)) {
                    later.inner += edge_weight(position);
                }
            }
        }
        for place in 1..sums.len() {
            let before = sums[place - 1];
            sums[place] += before;
        }
        sums
    }

    /// Every set counts as if one more row outside pointed at it, so that a few nearly identical
    /// rows are no isolated group.
    fn isolation_of(&self, sums: Sums) -> Isolation {
        let sparseness = sums.sparseness / sums.nodes + MIN_SPARSENESS;
        let smallness = TYPICAL_SHARE / (sums.nodes / self.len() as f64).max(MIN_SHARE);
        Isolation {
            cohesion: sums.inner / (sums.incoming + 1.0),
            rarity: sparseness.powf(SPARSENESS_POWER) * smallness.powf(SMALLNESS_POWER),
        }
    }
}
