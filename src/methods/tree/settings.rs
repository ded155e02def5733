//! The preset's `[tree]`.

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::model::NodeId;
use crate::text::quoted;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TreeSettings {
    /// A split is made if its strength times this is at least 1.
    pub detail: f64,
    /// The nodes that are never split.
    pub leaves: Vec<NodeId>,
    /// The nodes that are split whatever the evidence, unless they are among the `leaves`.
    pub splits: Vec<NodeId>,
    pub names: Vec<NodeName>,
}

/// A user's name for a node. It is stored as `NODE=NAME`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct NodeName {
    pub node: NodeId,
    pub name: String,
}

impl Default for TreeSettings {
    fn default() -> Self {
        Self { detail: 1.0, leaves: Vec::new(), splits: Vec::new(), names: Vec::new() }
    }
}

impl TreeSettings {
    /// The range of `detail`.
    pub const MIN_DETAIL: f64 = 0.1;
    pub const MAX_DETAIL: f64 = 4.0;
    /// The keys that name nodes, and so belong to one tree.
    pub const EDIT_KEYS: [&str; 3] = ["tree.leaves", "tree.splits", "tree.names"];

    /// If a node is named twice, the later name counts.
    pub fn name_of(&self, node: &NodeId) -> Option<&str> {
        self.names.iter().rfind(|own| own.node == *node).map(|own| &*own.name)
    }

    /// Takes a node out of `leaves` and `splits`.
    pub fn leave_to_evidence(&mut self, node: &NodeId) {
        self.leaves.retain(|other| other != node);
        self.splits.retain(|other| other != node);
    }

    /// Every node that is named in any of the [`EDIT_KEYS`](Self::EDIT_KEYS).
    pub fn edited_nodes(&self) -> impl Iterator<Item = &NodeId> {
        self.leaves.iter().chain(&self.splits).chain(self.names.iter().map(|own| &own.node))
    }
}

impl TryFrom<String> for NodeName {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        let Some((node, name)) = text.split_once('=').filter(|(_, name)| !name.trim().is_empty())
        else {
            let message =
                format!("{} names no node: write NODE=NAME, as in r01=large", quoted(&text));
            return Err(Error::input(message));
        };
        Ok(Self { node: node.trim().to_owned().try_into()?, name: name.trim().into() })
    }
}

impl From<NodeName> for String {
    fn from(NodeName { node, name }: NodeName) -> Self {
        format!("{node}={name}")
    }
}
