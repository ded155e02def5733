//! The nearest-neighbour graph of some rows, and how well a score separates rows on it.

mod graph;
mod separation;

pub use graph::NeighbourGraph;
pub use separation::{GraphSeparation, SeparationScorer};
