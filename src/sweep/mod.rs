//! A sweep runs one preset over a grid of values, with several trials in each cell.
//!
//! `plan` lists the trials and `runner` runs them. Each gives a `trial` record, `summary` keeps their
//! means, and `figure` lays those out beside what `theory` predicts.

pub mod figure;
mod fit;
mod plan;
pub mod runner;
pub mod summary;
pub mod theory;
pub mod trial;

pub use plan::{Plan, Shard, TrialId};
