//! What a search finds, as types: everything that scores a row, and what is known about it.
//!
//! `schema` turns these into the stored JSON and the public structs, and reads them back.

mod cluster_map;
mod clusters;
pub mod description;
mod direction;
pub mod explanation;
mod finding;
mod method;
mod node_id;
mod odd_cell;
mod outliers;
mod plain;
mod ranges;
mod remoteness;
mod sparse_score;
mod table_scorer;
mod tree;

pub use cluster_map::{ClusterMap, MapInput, Pixels};
pub use clusters::{ClusterRule, Clusters, LabelAgreement};
pub use direction::{Bounds, Direction, LinearScore, Side};
pub use finding::{Finding, IndexValue, Metrics, Origin, TestKind, TestResult, Verdict};
pub use method::{MethodResult, MethodState, NumberedFinding, Stop, stem};
pub use node_id::NodeId;
pub use odd_cell::OddCell;
pub use outliers::OutlierScorer;
pub use plain::PlainGroup;
pub use ranges::{ColumnRange, MARKS};
pub use sparse_score::SparseScore;
pub use table_scorer::TableScorer;
pub use tree::{Node, Split, SplitEvidence, SplitSource, Tree};
