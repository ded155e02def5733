//! A finding: a direction with its bounds, and all that was measured about it.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::direction::Direction;
use super::explanation::Explanation;
use crate::names::name_of;
use crate::warning::Warning;

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    /// In the file's units, after any transforms.
    pub direction: Direction,
    pub origin: Origin,
    /// How many components were searched.
    pub rank: usize,
    /// How many rows are members.
    pub size: usize,
    pub index: IndexValue,
    pub metrics: Metrics,
    /// `None` if it was not tested.
    pub test: Option<TestResult>,
    /// From 0 to 1: how alike the members stay when the direction is refitted on resampled rows.
    pub stability: Option<f64>,
    /// Whether it shows more than the columns' own shapes and correlations would give.
    pub beyond_columns: Option<bool>,
    /// Reasons to doubt it.
    pub notes: Vec<Warning>,
    pub explanation: Option<Explanation>,
}

impl Finding {
    /// Whether a row with this score belongs to the group.
    pub fn is_member(&self, score: f64) -> bool {
        self.direction.bounds.is_member(score)
    }

    pub fn verdict(&self) -> Option<Verdict> {
        self.test.map(|test| test.verdict)
    }

    pub fn is_noise(&self) -> bool {
        self.verdict() == Some(Verdict::Noise)
    }
}

/// What led to a direction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// A search that was told nothing about the rows.
    Search,
    /// The example rows that the user named with `--like`.
    Examples,
}

/// An index and its mean over the rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct IndexValue {
    /// Such as `relu2`.
    pub name: String,
    /// Higher is better, except for `loss` and `inertia`.
    pub value: f64,
}

/// How a finding compares with what is known of the rows. They are measured after the search.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Metrics {
    /// The score's correlation with the planted signal, for synthetic rows.
    pub overlap: Option<f64>,
    /// The bits that the best cut of the score tells about the label.
    pub gain: Option<f64>,
    /// The share of rows that are wrong, if each side of the bounds is taken for one label.
    pub error: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TestResult {
    pub verdict: Verdict,
    /// At most the chance that Gaussian rows would give any search a finding as strong.
    pub p_value: f64,
    /// The test that gave `p_value`.
    pub kind: TestKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TestKind {
    /// The members stand apart from the rest.
    #[serde(rename = "group-bound")]
    Group,
    /// The histogram of the scores is not Gaussian.
    #[serde(rename = "shape-bound")]
    Shape,
    /// The members are high or low together in several columns, whatever the shapes of those.
    #[serde(rename = "rank-bound")]
    Rank,
    #[serde(rename = "marker-bound")]
    Markers,
}

/// What kind of group a score shows, if any. docs/verdicts.md has the rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// Members lie beyond a gap on one side.
    Cluster,
    /// Members lie on both sides of the other rows.
    Sparse,
    /// A handful of rows lie far out.
    Outliers,
    /// The score is not Gaussian, but nothing separates the members from the rest.
    Tail,
    /// Gaussian rows could give as much.
    Noise,
}

impl Verdict {
    /// Whether it is clear where the members end and the rest begin.
    pub fn is_clear_cut(self) -> bool {
        matches!(self, Self::Cluster | Self::Sparse)
    }

    /// Whether the members are a clear group, or a handful of far rows.
    pub fn stands_apart(self) -> bool {
        self.is_clear_cut() || self == Self::Outliers
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&name_of(self))
    }
}
