//! Settings that take either a value, or a word that lets the program choose one.

use serde::{Deserialize, Serialize};

/// A value, or `"auto"` for one that is chosen to suit the data.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum OrAuto<T> {
    Auto,
    #[serde(untagged)]
    Given(T),
}

impl<T> OrAuto<T> {
    pub fn given(self) -> Option<T> {
        if let Self::Given(value) = self { Some(value) } else { None }
    }

    pub fn or(self, automatic: T) -> T {
        self.given().unwrap_or(automatic)
    }
}

/// A value, or `"paper"` for the one that the method's paper uses.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum OrPaper<T> {
    Paper,
    #[serde(untagged)]
    Given(T),
}

impl<T> OrPaper<T> {
    pub fn or(self, papers_value: T) -> T {
        if let Self::Given(value) = self { value } else { papers_value }
    }
}
