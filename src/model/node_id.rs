//! The name of a place in a tree of groups.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::text::quoted;

/// The way from the root to a node: `r`, followed by a 0 for each split that is left below its
/// bound and a 1 for each that is left above it. It stays the same whatever happens to other
/// branches. In the order of these ids, a node is followed by all that descend from it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct NodeId(String);

impl NodeId {
    pub fn root() -> Self {
        Self("r".into())
    }

    pub fn is_root(&self) -> bool {
        self.0.len() == 1
    }

    /// The child below the bound, and the one above it.
    pub fn children(&self) -> [Self; 2] {
        ['0', '1'].map(|side| Self(format!("{}{side}", self.0)))
    }

    pub fn parent(&self) -> Option<Self> {
        (!self.is_root()).then(|| Self(self.0[..self.0.len() - 1].into()))
    }

    /// Whether it is the child above its parent's bound.
    pub fn is_above(&self) -> bool {
        self.0.ends_with('1')
    }

    /// Whether `other` is this node, or descends from it.
    pub fn contains(&self, other: &Self) -> bool {
        other.0.starts_with(&self.0)
    }

    /// This node, its parent, and so on up to the root.
    pub fn lineage(&self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self.clone()), Self::parent)
    }
}

impl TryFrom<String> for NodeId {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        let sides = text.strip_prefix('r');
        if sides.is_some_and(|sides| sides.chars().all(|side| matches!(side, '0' | '1'))) {
            return Ok(Self(text));
        }
        Err(Error::input(format!(
            "{} is no node: write r for the root, and then a 0 or a 1 for each split, as in r01",
            quoted(&text)
        )))
    }
}

impl fmt::Display for NodeId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}
