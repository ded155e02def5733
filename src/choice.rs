//! Settings that take a value, or a word that leaves it to us or to the paper.

use serde::{Deserialize, Serialize};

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

    pub fn or(self, own: T) -> T {
        self.given().unwrap_or(own)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum OrPaper<T> {
    Paper,
    #[serde(untagged)]
    Given(T),
}

impl<T> OrPaper<T> {
    pub fn or(self, of_paper: T) -> T {
        if let Self::Given(value) = self { value } else { of_paper }
    }
}
