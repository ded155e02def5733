//! The nearest-neighbour graph of some rows, and its communities.

mod cohesion;
mod communities;
mod dendrogram;
mod graph;
mod metric;
mod pieces;

pub use cohesion::{CohesionScorer, Isolation};
pub use communities::Communities;
pub use graph::NeighbourGraph;
pub use metric::graph_in_learned_metric;
pub use pieces::Pieces;
