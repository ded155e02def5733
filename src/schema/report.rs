//! The public structs of a result, field for field as `result.json` has them.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::model::explanation::Explanation;
use crate::model::{
    Bounds, ClusterMap, ColumnRange, IndexValue, LinearScore, OutlierScorer, PlainGroup, Tree,
};
use crate::pipeline::{
    Categories, Embedding, GaussianModel, Normalisation, Sentinels, Transform, UnsearchedColumn,
};
use crate::table::Frame;
use crate::warning::Warning;

/// Among a result's reading keys, it says that the values were compensated as they were read.
pub(super) const COMPENSATE_KEY: &str = "data.compensate";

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
    /// A hash by which a saved run recognises its data. For a file, it covers the numbers after any
    /// filling in and transforms, the labels and the carried columns; for synthetic data, the rows
    /// as they were drawn. It is taken before `data.classes` and `data.sample` choose among them.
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
    /// The groups that one column shows by its nature. They are no findings.
    #[serde(default)]
    pub plain: Vec<PlainGroup>,
    /// In the order of the preset.
    pub methods: Vec<MethodReport>,
    /// What gives `outlier_score`, if `auto` ran.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outlier_scorer: Option<OutlierScorer>,
    #[serde(default)]
    pub(crate) reading: Reading,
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
    /// How many more strong findings there are than `findings.count` allows. Only `auto` knows.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub more_findings: usize,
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
    /// A row belongs to the cluster whose score is highest. `None` if the borders are not flat,
    /// and for a tree.
    pub scores: Option<Vec<LinearScore>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) map: Option<ClusterMap>,
    /// From format 4 on, the tree whose leaves they are.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) tree: Option<Tree>,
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
    /// Whether it shows more than the columns' own shapes and correlations would give. It is `None`
    /// for noise, and if the finding was not tested.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub beyond_columns: Option<bool>,
    /// Reasons to doubt it, such as `one-column` or `repeated-rows`.
    #[serde(default)]
    pub notes: Vec<Warning>,
    #[serde(default)]
    pub(crate) explanation: Option<Explanation>,
}

/// How the file was read, so that other files can be read in the same way.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Reading {
    /// The file's format, in words.
    pub form: String,
    /// The preset's keys on how the file is written, where they are not the defaults.
    pub keys: BTreeMap<String, serde_json::Value>,
    /// How many rows are not searched, for each reason.
    pub left_out: BTreeMap<String, usize>,
    /// How many lines among the rows hold only delimiters or a comment.
    pub non_rows: usize,
    pub carried: Vec<UnsearchedColumn>,
    /// From format 4 on, how counts are normalised to give the inputs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counts: Option<Arc<Normalisation>>,
    /// From format 3 on, the numbers that stand for a missing value in each column.
    #[serde(skip_serializing_if = "Sentinels::is_empty")]
    pub sentinels: Sentinels,
    /// From format 3 on, the columns of categories, whose indicators are the last inputs.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub categories: Vec<Categories>,
    /// The columns that are read as numbers, if a transform drops some of them.
    pub inputs: Option<Vec<String>>,
    /// In format 1, the median that stands in for a missing value in each of those.
    pub imputed: Option<Vec<f64>>,
    /// In format 2, the model that missing values are drawn from. With neither, a row that lacks a
    /// value is left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub imputer: Option<GaussianModel>,
    /// For each searched column, where its values lay.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ranges: Vec<ColumnRange>,
    /// The height and width, if each row is an image.
    pub image: Option<[usize; 2]>,
    /// It is there if the rows are embeddings.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub embedding: Option<Embedding>,
    /// Rows are rounded to f32 in this frame before they are scored.
    pub frame: Option<Frame>,
}

impl Clustering {
    /// If the clusters are the leaves of a tree, the one that a row ends in. The row has a value for
    /// each of [`Report::columns`], in the same units as a finding's weights.
    pub fn leaf_of(&self, row: &[f64]) -> Option<usize> {
        self.tree.as_ref().map(|tree| tree.cluster_of(row) as usize)
    }
}

impl Finding {
    /// Whether a row with this score belongs to the group.
    pub fn is_member(&self, score: f64) -> bool {
        Bounds::new(self.lower, self.upper).is_member(score)
    }
}

impl Report {
    /// Whether the rows were transformed before the search, as by `data.transform` or `data.given`.
    /// Weights are then for the transformed rows, and [`score`](Self::score) takes new ones there.
    /// Never so for a report from [`search`](crate::search).
    pub fn has_transforms(&self) -> bool {
        !self.transforms.is_empty()
            || self.reading.counts.is_some()
            || self.reading.keys.contains_key(COMPENSATE_KEY)
    }
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}
