//! Why a finding's members stand out.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Explanation {
    /// How far the members' scores lie from the rest's mean, in its standard deviations; `None`
    /// if the rest have no spread.
    pub separation: Option<f64>,
    /// Those that carry most of it.
    pub columns: Vec<ColumnContrast>,
    pub rule: Option<Rule>,
    pub matches: Option<Match>,
    /// The ids or row numbers of the first few members.
    pub most_extreme: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ColumnContrast {
    pub name: String,
    #[serde(flatten)]
    pub contrast: Contrast,
}

/// The members against the rest in one column, in the file's own units.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Contrast {
    /// Its part of the distance between their scores. The parts add up to 1.
    pub share: f64,
    /// Means. With members on both sides, `members` are the upper ones.
    pub members: f64,
    pub lower_members: Option<f64>,
    pub rest: f64,
    pub rest_sd: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    pub thresholds: Vec<Threshold>,
    /// Whether one of them is enough.
    pub any: bool,
    pub precision: f64,
    pub recall: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Threshold {
    pub column: String,
    pub above: bool,
    pub value: f64,
}

/// The rows whose carried cell runs from `first` to `last`, which may be one value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Match {
    pub column: String,
    pub first: String,
    pub last: String,
    pub precision: f64,
    pub recall: f64,
}
