//! A group that one column shows by its nature, and that is therefore no finding.

use serde::{Deserialize, Serialize};

/// The rows that have one level of a flag or a code, or that sit at a spike such as zero or a cap.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PlainGroup {
    /// The name of the column.
    pub column: String,
    /// The value, as the file has it.
    pub value: f64,
    /// How many rows have it.
    pub size: usize,
}
