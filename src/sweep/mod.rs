//! A grid of jobs: its trials, their tally, and the figures with their theory.

pub mod figure;
mod fit;
mod plan;
pub mod tally;
pub mod theory;
pub mod trial;

pub use plan::{Plan, Shard, Slot};
