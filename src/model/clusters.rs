//! A partition of all rows into clusters.

use std::ops::Range;

use super::cluster_map::ClusterMap;
use super::direction::LinearScore;
use super::table_scorer::TableScorer;
use super::tree::Tree;
use crate::error::Result;
use crate::exec::{Exec, blocks};
use crate::linalg::block_len;
use crate::table::Table;

/// Clusters are numbered from 0 by falling size.
#[derive(Clone, Debug, PartialEq)]
pub struct Clusters {
    /// How many rows each has.
    pub sizes: Vec<usize>,
    /// `None` if no rule is short enough to store, so that new rows cannot be placed.
    pub rule: Option<ClusterRule>,
    /// `None` without labels.
    pub agreement: Option<LabelAgreement>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LabelAgreement {
    /// The share of rows that are wrong under the best matching of clusters to labels.
    pub error: f64,
    /// The normalised mutual information of clusters and labels.
    pub nmi: f64,
}

/// How any row is put in a cluster.
#[derive(Clone, Debug, PartialEq)]
pub enum ClusterRule {
    /// Each cluster has a score, and a row belongs to the one that is highest.
    Highest(Vec<LinearScore>),
    Network(ClusterMap),
    /// Each cluster is a leaf.
    Tree(Tree),
}

impl Clusters {
    /// The tree whose leaves they are, if there is one.
    pub fn tree(&self) -> Option<&Tree> {
        if let Some(ClusterRule::Tree(tree)) = &self.rule { Some(tree) } else { None }
    }
}

impl ClusterRule {
    /// The cluster of each row in `range`.
    pub fn assign(&self, table: &Table, range: Range<usize>) -> Vec<u32> {
        match self {
            Self::Highest(scores) => TableScorer::new(scores, table).highest(range),
            Self::Network(map) => map.clusters(table, range),
            Self::Tree(tree) => tree.clusters(table, range),
        }
    }

    /// The cluster of every row.
    pub fn assign_all(&self, table: &Table, exec: &Exec) -> Result<Vec<u32>> {
        let ranges = blocks(0..table.len(), block_len(table.dims()));
        Ok(exec.map(ranges, |range| Ok(self.assign(table, range)))?.concat())
    }
}
