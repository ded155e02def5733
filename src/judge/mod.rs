//! Turns the directions that a method proposes into findings: distinct, in the file's units, with
//! bounds, verdicts and p-values. docs/verdicts.md describes the tests.

mod candidate;
mod classifier;
mod distinct;
mod distribution;
mod evidence;
mod facts;
mod few_columns;
mod judged;
mod marker_test;
mod notes;
mod partition;
mod plain;
mod plain_share;
mod repeats;
mod settings;
mod shape;
mod significance;
mod stability;
mod threshold;
mod twin;
mod verdict;

pub use candidate::Candidate;
pub use classifier::{Classified, Classifier, Score};
pub use distinct::{MAX_CORRELATION, distinct};
pub use distribution::ScoreDistribution;
pub use evidence::{Evidence, SIGNIFICANCE_LEVEL, SearchSpace, group_bound};
pub use facts::TableFacts;
pub use few_columns::{ColumnChoice, FewColumns, RankEvidence, rank_test};
pub use judged::{Judged, judge};
pub use notes::NEARLY_ONE_COLUMN;
pub use partition::{Partition, clusters};
pub use plain::PlainValue;
pub use plain_share::PlainShare;
pub use repeats::Occurrence;
pub use settings::{FindingSettings, MOST_FINDINGS, MovedBounds};
pub use shape::binomial_log_ratio;
pub use significance::SignificanceTest;
pub use threshold::{best_split, between_rows};
pub use twin::Twin;
pub use verdict::{Classification, SplitScore};
