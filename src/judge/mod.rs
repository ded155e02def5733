//! Turns the directions that a method proposes into findings: distinct, in the file's units, with
//! bounds, verdicts and p-values. docs/verdicts.md describes the tests.

mod candidate;
mod distinct;
mod distribution;
mod evidence;
mod judged;
mod notes;
mod partition;
mod repeats;
mod settings;
mod shape;
mod significance;
mod stability;
mod threshold;
mod verdict;

pub use candidate::Candidate;
pub use distinct::{MAX_CORRELATION, distinct};
pub use distribution::ScoreDistribution;
pub use evidence::{Evidence, SearchSpace};
pub use judged::{Judged, judge};
pub use partition::{Partition, clusters};
pub use repeats::Repeats;
pub use settings::{FindingSettings, MOST_FINDINGS, MovedBounds};
pub use significance::SignificanceTest;
pub use threshold::{best_split, between_rows};
pub use verdict::{Classification, SplitScore};
