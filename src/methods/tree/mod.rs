//! `tree`: splits the rows again and again along directions, for as long as there is evidence.
//!
//! The `sources` cut a node's rows into pieces, and `merging` joins those that show no `separation`.
//! What is left is a `grouping`, which one `division` after another takes apart. A node that holds a
//! single group is searched again. docs/tree.md gives the reasons.

mod bound;
mod bud;
mod division;
mod exchange;
mod group;
mod grouping;
mod merging;
mod separation;
pub(super) mod settings;
mod sources;
mod space;
mod valley;
mod widening;

use std::collections::{BTreeMap, VecDeque};

use super::context::Context;
use super::method::Method;
use super::status::Status;
use crate::error::Result;
use crate::judge::{Candidate, Partition};
use crate::model::{Node, NodeId, Split, Stop, Tree};
use crate::tuning::MAX_NODE_RANK;
use bud::{Bud, Fork};
use settings::TreeSettings;
use space::Components;

/// A step seeks the splits of up to this many nodes, side by side.
const NODES_PER_STEP: usize = 4;

/// Every split that has been sought so far. The settings choose the tree from among them.
pub struct TreeSearch {
    components: Components,
    /// The best split of each node that has been searched, unless it has none.
    splits: BTreeMap<NodeId, Split>,
    /// The nodes that have not been searched.
    buds: BTreeMap<NodeId, Bud>,
}

impl TreeSearch {
    pub fn start(context: &Context<'_>) -> Self {
        Self {
            components: Components::new(MAX_NODE_RANK, context),
            splits: BTreeMap::new(),
            buds: [(NodeId::root(), Bud::root(context.table.len()))].into(),
        }
    }

    /// The tree that these settings make of the splits that are known, level by level.
    fn tree(&self, settings: &TreeSettings) -> Tree {
        let mut nodes = BTreeMap::new();
        let mut pending = VecDeque::from([NodeId::root()]);
        let mut leaves = 0;
        while let Some(id) = pending.pop_front() {
            let mut node = Node { name: settings.name_of(&id).map(Into::into), ..Node::default() };
            // Each pending node will be at least one leaf, and a split makes two of this one.
            let has_room = leaves as usize + pending.len() + 2 <= Tree::MAX_LEAVES;
            if let Some(split) =
                self.splits.get(&id).filter(|_| has_room && !settings.leaves.contains(&id))
            {
                let is_weak = split.evidence.strength * settings.detail < 1.0;
                if !is_weak || settings.splits.contains(&id) {
                    node.split = Some(Split { forced: is_weak, ..split.clone() });
                    pending.extend(id.children());
                }
            }
            if node.split.is_none() {
                node.cluster = Some(leaves);
                leaves += 1;
            }
            nodes.insert(id, node);
        }
        Tree { nodes }
    }

    /// The leaves that may yet be split, largest first.
    fn open_leaves(&self, settings: &TreeSettings) -> Vec<(&NodeId, &Bud)> {
        let tree = self.tree(settings);
        if tree.is_full() {
            return Vec::new();
        }
        let leaves = tree.leaves().filter(|(id, _)| !settings.leaves.contains(id));
        let mut open: Vec<_> = leaves.filter_map(|(id, _)| self.buds.get_key_value(id)).collect();
        open.sort_by_key(|(_, bud)| std::cmp::Reverse(bud.rows.len()));
        open
    }
}

impl Method for TreeSearch {
    fn step(&mut self, context: &Context<'_>) -> Result<()> {
        let open = self.open_leaves(&context.settings.tree).into_iter().take(NODES_PER_STEP);
        let forks = context
            .exec
            .map(open, |(id, bud)| Ok((id.clone(), bud.fork(id, &self.components, context)?)))?;
        for (id, fork) in forks {
            self.buds.remove(&id);
            if let Some(Fork { split, children }) = fork {
                self.buds.extend(id.children().into_iter().zip(children));
                self.splits.insert(id, split);
            }
        }
        Ok(())
    }

    fn stop(&self, context: &Context<'_>) -> Option<Stop> {
        let is_full = || self.tree(&context.settings.tree).is_full();
        (self.remaining(context) == 0)
            .then(|| if is_full() { Stop::StepLimit } else { Stop::Converged })
    }

    fn remaining(&self, context: &Context<'_>) -> usize {
        self.open_leaves(&context.settings.tree).len().div_ceil(NODES_PER_STEP)
    }

    fn status(&self) -> Status<'_> {
        Status { phase: 1, ..Status::default() }
    }

    /// A split holds only within its node, so it is no finding.
    fn directions(&self, _: usize, _: &Context<'_>) -> Result<Vec<Candidate>> {
        Ok(Vec::new())
    }

    fn partition(&self, context: &Context<'_>) -> Option<Partition> {
        Some(Partition::Tree(self.tree(&context.settings.tree)))
    }
}
