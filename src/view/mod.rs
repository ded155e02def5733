//! What people see of a run: snapshots of a job, and the wording that `run`, the dashboard and the
//! report share.

pub mod bounds;
mod description;
mod explanation;
pub mod findings_table;
pub mod inspect;
mod markers;
pub mod reasons;
pub mod row;
pub mod sample;
pub mod snapshot;
pub mod summary;
pub mod suspects;
pub mod tree;
mod verdict;
mod words;

pub use verdict::Claim;
pub use words::{GLOSSARY, ReasonKind};
