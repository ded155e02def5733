//! The text of `result.json`, and the versions of all that is stored as JSON.

use std::io::{self, Write};

use serde::Deserialize;

use super::report::{Clustering, Reading, Report};
use crate::error::{Error, Result};
use crate::result::RunResult;

impl Report {
    /// A result has the lowest format that can hold it, so that earlier versions read all that they
    /// would score rightly.
    pub(super) const FIRST_FORMAT: u32 = 1;
    pub(super) const FORMAT_WITH_IMPUTER: u32 = 2;
    /// With sentinels, categories or a regression on given columns.
    pub(super) const FORMAT_WITH_CODING: u32 = 3;
    /// With normalised counts, compensated values, embeddings or a tree.
    pub(super) const FORMAT_WITH_RECIPE_OR_TREE: u32 = 4;
    pub(crate) const NEWEST_FORMAT: u32 = Self::FORMAT_WITH_RECIPE_OR_TREE;

    pub(crate) fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        serde_json::to_writer_pretty(&mut *out, self)?;
        writeln!(out)
    }

    /// The text of `result.json`.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a report has only string keys") + "\n"
    }

    /// Reads the text of a `result.json` from this or an earlier version.
    ///
    /// # Errors
    /// If it is no result, or comes from a later version.
    pub fn from_json(text: &str) -> Result<Self> {
        let report: Self = from_versioned_json(text, "result", Self::NEWEST_FORMAT)?;
        report.validate()?;
        Ok(report)
    }

    /// The result that it is a view of. A program may have changed its fields, so they are checked.
    pub(crate) fn checked_result(&self) -> Result<RunResult> {
        self.validate()?;
        self.clone().into_result()
    }

    /// Checks that the lengths of its lists fit together. Otherwise scoring could go out of range,
    /// or silently leave terms out.
    pub(super) fn validate(&self) -> Result<()> {
        let dims = self.columns.len();
        let mut clusterings = self.methods.iter().flat_map(|method| &method.clustering);
        let mismatch = if !self.has_weights_for_each_column() {
            "its weights do not match its columns"
        } else if self.outlier_scorer.as_ref().is_some_and(|scorer| !scorer.accepts(dims)) {
            "the lists of its outlier_scorer do not match its columns, or each other"
        } else if ![0, dims].contains(&self.reading.ranges.len()) {
            "its ranges do not match its columns"
        } else if !clusterings.clone().all(|clustering| clustering.has_sound_tree(dims)) {
            "the nodes of its tree do not match its columns, its sizes, or each other"
        } else if !clusterings.all(Clustering::rule_matches_sizes) {
            "the scores or outputs of a clustering do not match its sizes"
        } else if self
            .reading
            .image
            .is_some_and(|[height, width]| height.checked_mul(width) != Some(dims))
        {
            "the height and width of its images do not match its columns"
        } else {
            return Ok(());
        };
        Err(Error::input(format!("not a result of pursuit: {mismatch}")))
    }

    fn has_weights_for_each_column(&self) -> bool {
        let Reading { inputs, imputed, imputer, frame, .. } = &self.reading;
        let mut lists = Vec::new();
        let mut maps = Vec::new();
        for method in &self.methods {
            lists.extend(method.findings.iter().map(|finding| &finding.weights));
            if let Some(clustering) = &method.clustering {
                lists.extend(clustering.scores.iter().flatten().map(|score| &score.weights));
                maps.extend(&clustering.map);
            }
        }
        if let Some(frame) = frame {
            lists.extend([&frame.shift, &frame.unit]);
        }
        let dims = self.columns.len();
        let input_dims = inputs.as_ref().map_or(dims, Vec::len);
        dims > 0
            && lists.iter().all(|list| list.len() == dims)
            && maps.iter().all(|map| map.accepts(dims))
            && imputed.as_ref().is_none_or(|medians| medians.len() == input_dims)
            && imputer.as_ref().is_none_or(|model| model.accepts(input_dims))
    }
}

impl Clustering {
    /// Whether its tree, if it has one, takes rows of `dims` columns to the clusters that it lists.
    fn has_sound_tree(&self, dims: usize) -> bool {
        self.tree.as_ref().is_none_or(|tree| tree.accepts(dims, self.sizes.len()))
    }

    /// Whether its rule, if it has one, gives exactly the clusters whose sizes it lists.
    fn rule_matches_sizes(&self) -> bool {
        let count = self.sizes.len();
        count > 0
            && self.scores.as_ref().is_none_or(|scores| scores.len() == count)
            && self.map.as_ref().is_none_or(|map| map.outputs.len() == count)
    }
}

/// Reads JSON whose `format` is at most `newest`.
pub fn from_versioned_json<T: serde::de::DeserializeOwned>(
    text: &str,
    what: &str,
    newest: u32,
) -> Result<T> {
    #[derive(Deserialize)]
    struct Versioned {
        format: u32,
    }
    let unreadable = |error| Error::input(format!("not a {what} of pursuit: {error}"));
    match serde_json::from_str(text).map_err(unreadable)? {
        Versioned { format } if format > newest => Err(Error::input(format!(
            "this {what} has format {format}, and this version reads up to {newest}; upgrade pursuit"
        ))),
        _ => serde_json::from_str(text).map_err(unreadable),
    }
}
