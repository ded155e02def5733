//! The preset's `[auto]`.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct AutoSettings {
    /// Multiplies the work: the size of the sample, and the starts and steps of the ascents.
    pub effort: f64,
    /// Whether a finding that holds another is cut down to the rest of its members.
    pub split_nested: bool,
}

impl Default for AutoSettings {
    fn default() -> Self {
        Self { effort: 1.0, split_nested: false }
    }
}
