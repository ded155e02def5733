//! What the members of a finding among embeddings are like. A single coordinate says nothing of that.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Description {
    /// The members nearest to the members' mean, nearest first. No two have the same text.
    pub typical: Vec<TypicalMember>,
    /// The words that set the members' texts apart, the most telling first.
    pub words: Vec<TellingWord>,
    /// The same for the values of carried columns.
    pub values: Vec<TellingValue>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TypicalMember {
    /// Its id or its row number.
    pub name: String,
    /// The beginning of its text, if the rows have texts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TellingWord {
    /// In lower case.
    pub word: String,
    #[serde(flatten)]
    pub shares: Shares,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TellingValue {
    pub column: String,
    pub value: String,
    #[serde(flatten)]
    pub shares: Shares,
}

/// The share of the members that have something, and that of the other rows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shares {
    pub members: f64,
    pub rest: f64,
}
