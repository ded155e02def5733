//! Things that a user should know about a run that nonetheless went on.

use serde::{Deserialize, Serialize};

/// Something that was left out, changed or ignored, and why.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Warning {
    /// A stable name for its kind, such as `constant-column`.
    pub code: String,
    /// What happened, for a person.
    pub message: String,
}

impl Warning {
    pub(crate) fn new(code: &str, message: impl Into<String>) -> Self {
        Self { code: code.into(), message: message.into() }
    }
}
