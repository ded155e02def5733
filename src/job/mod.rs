//! One preset on one data set. The dashboard, `run`, a sweep and the library all drive a `Job`.
//!
//! A job is a function of its preset, its data, and the changes stamped with their steps. Nothing
//! in it branches on the clock, so one version on one kind of processor replays a steered run
//! exactly. `spec` deals with a saved run that does not replay to the same findings.

mod assess;
mod compare;
mod driver;
mod full_pass;
pub mod history;
mod label_groups;
mod method_run;
mod outcome;
mod plain_groups;
mod row_scorer;
mod score_histogram;
mod scoring;
mod shared_data;
mod spec;
mod split_histograms;
mod stored;
mod tally;

pub use assess::AssessedFinding;
pub use driver::Job;
pub use history::TracePoint;
pub use label_groups::LabelGroups;
pub use method_run::MethodRun;
pub use outcome::Outcome;
pub use row_scorer::RowScorer;
pub use score_histogram::ScoreHistogram;
pub use scoring::{ScoredBlock, ScoringPass};
pub use spec::{JobSpec, Opened};
pub use split_histograms::{SplitHistograms, split_histograms};
pub use stored::{StoredMethod, StoredRun};
pub use tally::{CountedGroup, Tally};
