//! The released view of a result: the public structs, which are also the layout of `result.json`.
//!
//! Their fields and types are a promise, so they hold names as strings and metrics in maps. No logic
//! works on them. They are made from a `RunResult`, and read back into one.

mod convert;
mod json;
mod report;

pub use json::from_versioned_json;
pub use report::{Clustering, Finding, MethodReport, Report};
