//! A tree of groups. Each split is a linear score with a bound, and each leaf is a cluster.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::direction::{Bounds, LinearScore};
use super::explanation::{Match, Rule};
use super::node_id::NodeId;
use super::table_scorer::TableScorer;
use crate::table::Table;
use crate::tuning::{VALLEY_ON_DIRECTION, VALLEY_ON_GRAPH};

/// It has a root, and both children of every node that is split.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Tree {
    pub nodes: BTreeMap<NodeId, Node>,
}

/// A group of rows. It has either a `cluster` or a `split`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Node {
    /// The name that the user gave it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// A leaf's number among the clusters.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cluster: Option<u32>,
    /// The label, or the value of a carried column, that goes best with its rows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub matches: Option<Match>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub split: Option<Split>,
}

/// Rows that score above the bound go to the child 1, and all others to the child 0.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Split {
    #[serde(flatten)]
    pub score: LinearScore,
    pub bound: f64,
    pub source: SplitSource,
    pub evidence: SplitEvidence,
    /// Whether it was made only because the user asked for it.
    pub forced: bool,
    /// Thresholds on single columns that pick out, among the node's rows, nearly those above the bound.
    pub rule: Option<Rule>,
}

/// The search that proposed a split.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SplitSource {
    /// A community of the neighbour graph.
    Graph,
    Ascent,
    Cure,
    /// The first principal component, which is the last resort for a split that is forced.
    Component,
}

impl SplitSource {
    /// The nats that prove a valley. A search for a direction can find one in noise, so it needs more.
    pub(crate) fn needed_valley(self) -> f64 {
        if self == Self::Graph { VALLEY_ON_GRAPH } else { VALLEY_ON_DIRECTION }
    }
}

/// How far apart the two closest groups are that a split separates, along their own discriminant.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SplitEvidence {
    /// The distance between their means, over the sum of their standard deviations.
    pub separation: f64,
    /// The log-likelihood ratio of a valley between them against a level density, in nats.
    pub valley: f64,
    /// The evidence as a multiple of what a split needs at a `tree.detail` of 1.
    pub strength: f64,
}

impl Split {
    pub fn bounds(&self) -> Bounds {
        Bounds::above(self.bound)
    }
}

/// Where a row goes next, on its way down.
#[derive(Clone, Copy)]
enum Branch {
    /// The split at this place in the order of the splits.
    Split(usize),
    Leaf(u32),
}

impl Tree {
    /// No tree has more leaves. It bounds the time that a high `tree.detail` takes on a large table.
    pub const MAX_LEAVES: usize = 256;

    /// Whether it has no room for another leaf.
    pub fn is_full(&self) -> bool {
        self.leaves().count() == Self::MAX_LEAVES
    }

    /// The nodes that are split, each before those that descend from it.
    pub fn splits(&self) -> impl Iterator<Item = (&NodeId, &Split)> + Clone {
        self.nodes.iter().filter_map(|(id, node)| Some((id, node.split.as_ref()?)))
    }

    /// The leaves, with their clusters.
    pub fn leaves(&self) -> impl Iterator<Item = (&NodeId, u32)> + Clone {
        self.nodes.iter().filter_map(|(id, node)| Some((id, node.cluster?)))
    }

    /// The clusters of the leaves at or below a node.
    pub fn clusters_in<'a>(&'a self, id: &'a NodeId) -> impl Iterator<Item = usize> + 'a {
        let within = self.nodes.range(id..).take_while(|(other, _)| id.contains(other));
        within.filter_map(|(_, node)| Some(node.cluster? as usize))
    }

    /// For each cluster, whether it is at or below a node.
    pub fn is_cluster_in(&self, id: &NodeId) -> Vec<bool> {
        let mut is_within = vec![false; self.leaves().count()];
        for cluster in self.clusters_in(id) {
            is_within[cluster] = true;
        }
        is_within
    }

    /// The number of rows in a node, given that in each cluster.
    pub fn size_of(&self, id: &NodeId, sizes: &[usize]) -> usize {
        self.clusters_in(id).fold(0, |sum, cluster| sum.saturating_add(sizes[cluster]))
    }

    /// For each cluster, the name of its leaf or else of the nearest node above it that has one.
    pub fn names_of_clusters(&self) -> Vec<Option<&str>> {
        let mut names = vec![None; self.leaves().count()];
        for (leaf, cluster) in self.leaves() {
            names[cluster as usize] = leaf.lineage().find_map(|id| self.nodes[&id].name.as_deref());
        }
        names
    }

    /// Whether it is a whole tree, whose leaves are the clusters from 0 to `clusters` − 1, and whose
    /// scores fit rows of this many columns. Only a stored tree can fail to be.
    pub fn accepts(&self, columns: usize, clusters: usize) -> bool {
        let is_sound = |(id, node): (&NodeId, &Node)| {
            let has_parent = id.parent().is_none_or(|parent| self.nodes.contains_key(&parent));
            let has_children = id.children().map(|child| self.nodes.contains_key(&child));
            has_parent
                && has_children == [node.split.is_some(); 2]
                && node.split.is_some() != node.cluster.is_some()
        };
        let mut numbers: Vec<_> = self.leaves().map(|(_, cluster)| cluster as usize).collect();
        numbers.sort_unstable();
        !self.nodes.is_empty()
            && self.nodes.iter().all(is_sound)
            && numbers.into_iter().eq(0..clusters)
            && self.splits().all(|(_, split)| split.score.weights.len() == columns)
    }

    /// The cluster of each row in `range`.
    pub fn clusters(&self, table: &Table, range: Range<usize>) -> Vec<u32> {
        let scorer = TableScorer::new(self.splits().map(|(_, split)| &split.score), table);
        let scores = scorer.block(range);
        let descend = self.descent();
        (0..scores.nrows()).map(|row| descend(&|split| scores[(row, split)])).collect()
    }

    /// The cluster of one row, which is in the file's units.
    pub fn cluster_of(&self, row: &[f64]) -> u32 {
        let scores: Vec<_> = self.splits().map(|(_, split)| split.score.of(row)).collect();
        self.descent()(&|split| scores[split])
    }

    /// A function that takes a row from the root to its leaf. It is told the row's score at each of
    /// the [`splits`](Self::splits), by that split's place among them.
    fn descent(&self) -> impl Fn(&dyn Fn(usize) -> f64) -> u32 {
        let ids: Vec<_> = self.splits().map(|(id, _)| id).collect();
        let branch = |id: &NodeId| match self.nodes[id].cluster {
            Some(cluster) => Branch::Leaf(cluster),
            None => Branch::Split(ids.partition_point(|&other| other < id)),
        };
        let root = branch(&NodeId::root());
        let fork = |(id, split): (&NodeId, &Split)| {
            (split.bounds(), id.children().map(|child| branch(&child)))
        };
        let forks: Vec<_> = self.splits().map(fork).collect();
        move |score_at| {
            let mut next = root;
            loop {
                match next {
                    Branch::Leaf(cluster) => return cluster,
                    Branch::Split(place) => {
                        let (bounds, children) = forks[place];
                        next = children[usize::from(bounds.is_member(score_at(place)))];
                    }
                }
            }
        }
    }
}
