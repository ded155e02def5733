//! What a run found: the contents of `result.json`.

mod cluster_map;
pub mod explanation;
mod json;
mod outliers;
mod score;
mod words;

use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

pub use cluster_map::{ClusterMap, MapInput, Pixels};
pub use json::from_versioned_json;
pub use outliers::OutlierScorer;
pub use score::Scorer;
pub use words::GLOSSARY;

use crate::error::{Error, Result};
use crate::rows::transform::Transform;
use crate::rows::{Recipe, Table};
use crate::warning::Warning;

/// The outcome of a run. Read a saved one with [`from_json`](Self::from_json), which checks it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    /// The version of this layout.
    pub format: u32,
    /// The version of `pursuit` that wrote it.
    pub version: String,
    /// The seed of the run.
    pub seed: u64,
    /// Identifies the rows that were held, after any transforms and before `data.classes` and `data.sample`.
    pub data_hash: String,
    /// Rows in the input.
    pub rows_read: usize,
    /// Rows used.
    pub rows: usize,
    /// How many of those were searched, if the memory had no room for all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rows_searched: Option<usize>,
    /// The columns searched, in the order of each finding's weights.
    pub columns: Vec<String>,
    pub(crate) transforms: Vec<Transform>,
    /// What was left out or changed on the way.
    pub warnings: Vec<Warning>,
    /// In the order of the preset.
    pub methods: Vec<MethodReport>,
    /// What gives `outlier_score`, if `auto` ran.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outlier_scorer: Option<OutlierScorer>,
    #[serde(default)]
    pub(crate) reading: Recipe,
}

/// What one method found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MethodReport {
    /// Its name in the preset's `methods`.
    pub name: String,
    /// Time in its own steps; reading and preparing the rows is not counted.
    pub seconds: f64,
    /// Steps taken.
    pub steps: usize,
    /// Why it stopped, such as `converged`, `step-limit`, `diverged`, `unfinished` or `failed`.
    pub stop: String,
    /// Why it failed, if it did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// Best first.
    pub findings: Vec<Finding>,
    /// Of a method that puts every row in a cluster.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub clustering: Option<Clustering>,
}

/// Clusters of the rows, numbered from 0 by falling size.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Clustering {
    /// How many of [`Report::rows`] each has.
    pub sizes: Vec<usize>,
    /// `clustering_error` and `nmi`, where there are labels.
    pub metrics: BTreeMap<String, f64>,
    /// A row belongs to the cluster whose score is highest. `None` if the borders are not flat.
    pub scores: Option<Vec<LinearScore>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) map: Option<ClusterMap>,
}

impl Clustering {
    /// Whether it has a rule that places any row.
    pub(crate) fn extends(&self) -> bool {
        self.scores.is_some() || self.map.is_some()
    }

    /// The cluster of each row in `range`, if it extends.
    pub(crate) fn of_rows(&self, table: &Table, range: Range<usize>) -> Option<Vec<u32>> {
        match &self.scores {
            Some(scores) => Some(Scorer::of_clusters(scores, table).highest(range)),
            None => Some(self.map.as_ref()?.clusters(table, range)),
        }
    }
}

/// `weights · row + offset`, in the file's own units.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LinearScore {
    /// One for each column.
    pub weights: Vec<f64>,
    /// Added to the product.
    pub offset: f64,
}

impl MethodReport {
    pub(crate) fn numbered(&self) -> impl Iterator<Item = Numbered<'_>> {
        (1..).zip(&self.findings).map(|(number, finding)| Numbered {
            method: &self.name,
            number,
            finding,
        })
    }

    /// Whether its findings' bounds are not the borders of its clusters.
    pub(crate) fn has_curved_clusters(&self) -> bool {
        self.clustering.as_ref().is_some_and(|clustering| clustering.scores.is_none())
    }

    /// The error of its clusters or, if it has none, of the split that its first finding makes.
    pub(crate) fn clustering_error(&self) -> Option<f64> {
        match &self.clustering {
            Some(clustering) => clustering.metrics.get(metric::ERROR).copied(),
            None => self.findings.first()?.metric(metric::ERROR),
        }
    }
}

/// A direction in the data, with the bounds that split off its group.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    /// `direction`.
    pub kind: String,
    /// One for each column, in the file's own units unless the report [has transforms](Report::has_transforms).
    pub weights: Vec<f64>,
    /// A row's score is `weights · row + offset`.
    pub offset: f64,
    /// How many components were searched.
    pub rank: usize,
    /// Rows that score below this are members.
    pub lower: Option<f64>,
    /// Rows that score above this are members.
    pub upper: Option<f64>,
    /// How many of [`Report::rows`] are members.
    pub size: usize,
    /// The index that it was chosen by.
    pub index: IndexValue,
    /// `overlap` where the truth is known, and `information_gain` and `clustering_error` where
    /// there are labels.
    pub metrics: BTreeMap<String, f64>,
    /// `cluster`, `sparse`, `outliers`, `tail`, or `noise`, which has no members; where it was tested.
    pub verdict: Option<String>,
    /// At most the chance that Gaussian rows would give any search a finding as strong.
    pub p_value: Option<f64>,
    /// The name of that test.
    pub test: Option<String>,
    /// From 0 to 1: how alike the members stay when the direction is refitted on resampled rows.
    #[serde(default)]
    pub stability: Option<f64>,
    /// Reasons to doubt it, such as `one-column` or `repeated-rows`.
    #[serde(default)]
    pub notes: Vec<Warning>,
    #[serde(default)]
    pub(crate) explanation: Option<explanation::Explanation>,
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

/// The keys of [`Finding::metrics`].
pub mod metric {
    pub const OVERLAP: &str = "overlap";
    pub const ERROR: &str = "clustering_error";
    pub const NMI: &str = "nmi";
    pub const GAIN: &str = "information_gain";
}

impl Finding {
    /// Whether a row with this score belongs to the group.
    pub fn is_member(&self, score: f64) -> bool {
        self.lower.is_some_and(|lower| score < lower)
            || self.upper.is_some_and(|upper| score > upper)
    }

    pub(crate) fn is_noise(&self) -> bool {
        self.verdict.as_deref() == Some("noise")
    }

    pub(crate) fn metric(&self, name: &str) -> Option<f64> {
        self.metrics.get(name).copied()
    }
}

impl Report {
    /// Whether the command line transformed the rows, as by `data.transform` or `--adjust`, before
    /// the search. Weights are then for the transformed rows, and `pursuit apply` scores new ones.
    /// Never so for a report from [`search`](crate::search).
    pub fn has_transforms(&self) -> bool {
        !self.transforms.is_empty()
    }

    /// Those whose clusters have no rule that places other rows.
    pub(crate) fn methods_that_cannot_extend(&self) -> impl Iterator<Item = &str> {
        let is_bound = |method: &&MethodReport| method.clustering.iter().any(|own| !own.extends());
        self.methods.iter().filter(is_bound).map(|method| &*method.name)
    }

    pub(crate) fn ensure_a_method_ran(&self) -> Result<()> {
        let errors: Option<Vec<_>> =
            self.methods.iter().map(|method| method.error.as_ref()).collect();
        match errors.as_deref() {
            Some([first, ..]) => Err(Error::failure(format!("no method could run: {first}"))),
            _ => Ok(()),
        }
    }

    /// Why a column that was dug away is not searched.
    pub(crate) const DROPPED: &str = "dropped";

    /// The columns that are read as numbers, of which a dig may have dropped some.
    pub(crate) fn inputs(&self) -> &[String] {
        self.reading.inputs_or(&self.columns)
    }

    /// The file's columns in its own order, each with why it is not searched.
    pub(crate) fn all_columns(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        let mut carried = self.reading.carried.iter().peekable();
        let mut read = self.inputs().iter().enumerate().peekable();
        let mut searched = self.columns.iter().peekable();
        std::iter::from_fn(move || {
            let next = read.peek().map_or(usize::MAX, |(place, _)| *place);
            if let Some(aside) = carried.next_if(|aside| aside.after <= next) {
                return Some((&*aside.name, Some(&*aside.why)));
            }
            let (_, name) = read.next()?;
            Some((&**name, searched.next_if_eq(&name).is_none().then_some(Self::DROPPED)))
        })
    }

    pub(crate) fn numbered_findings(&self) -> impl Iterator<Item = Numbered<'_>> {
        self.methods.iter().flat_map(MethodReport::numbered)
    }
}

/// A finding, with its place in the report.
#[derive(Clone, Copy)]
pub struct Numbered<'a> {
    pub method: &'a str,
    /// From 1.
    pub number: usize,
    pub finding: &'a Finding,
}

impl Numbered<'_> {
    /// How the names of its columns and files begin.
    pub fn stem(self) -> String {
        format!("{}_{}", stem(self.method), self.number)
    }

    pub fn title(self) -> String {
        format!("{} #{}", self.method, self.number)
    }
}

/// A method's name, as those of columns and files have it.
pub fn stem(method: &str) -> String {
    method.replace('-', "_")
}
