//! What a preset says about findings.

use serde::{Deserialize, Serialize};

use crate::model::Bounds;

/// The largest `findings.count` that a preset may ask for.
pub const MOST_FINDINGS: usize = 1000;

/// The preset's `[findings]`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FindingSettings {
    /// How many findings each method reports.
    pub count: usize,
    /// Whether to drop a finding whose score nearly repeats a better one's.
    pub distinct: bool,
    /// Whether findings get a verdict and a p-value.
    pub test: bool,
}

impl FindingSettings {
    /// A synthetic model holds one group, and `auto` may find many in a real table.
    pub const DEFAULT_COUNT: usize = 5;
    pub const DEFAULT_COUNT_FOR_FILES: usize = 10;
}

impl Default for FindingSettings {
    fn default() -> Self {
        Self { count: Self::DEFAULT_COUNT, distinct: true, test: true }
    }
}

/// Bounds that the user has set for a finding. They replace those that were computed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MovedBounds {
    pub method: String,
    /// The finding's number, counted from 1.
    pub finding: usize,
    #[serde(flatten)]
    pub bounds: Bounds,
}
