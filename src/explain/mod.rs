//! Says why a finding's members stand out: which columns contribute, which simple rule picks them,
//! and which label or carried column matches them. It also describes the clusters of a clustering,
//! says why a row is a suspect, and notices drift in new rows.

mod carried_tests;
mod cluster_summary;
mod contrast;
mod description;
mod differences;
mod drift;
mod explanation;
mod image;
mod leaf_profiles;
mod markers;
mod matching;
mod rule;
mod rule_search;
mod selection;
mod suspects;
mod telling;
mod tree_reasons;

pub use cluster_summary::ClusterSummary;
pub use drift::{RangeCounts, leaf_drift, share_drift};
pub use explanation::{Explained, explain, most_extreme};
pub use image::{Image, downsampled_size, finding_images};
pub use leaf_profiles::{ColumnProfile, leading_profiles};
pub use suspects::{Suspect, Suspects};
pub use tree_reasons::explain_tree;
