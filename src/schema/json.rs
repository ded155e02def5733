//! The text of `result.json`, and the versions of all that is stored as JSON.

use std::io::{self, Write};

use serde::Deserialize;

use super::report::{Reading, Report};
use crate::error::{Error, Result};

impl Report {
    /// A result has the lowest format that can hold it, so that earlier versions read all that they
    /// would score rightly.
    pub(super) const FIRST_FORMAT: u32 = 1;
    pub(super) const FORMAT_WITH_IMPUTER: u32 = 2;
    const NEWEST_FORMAT: u32 = Self::FORMAT_WITH_IMPUTER;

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

    /// Checks that every list has an item for each column, so that scoring cannot go out of range.
    pub(super) fn validate(&self) -> Result<()> {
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
        if let Some(scorer) = &self.outlier_scorer {
            lists.extend([&scorer.centre, &scorer.factor]);
        }
        let dims = self.columns.len();
        let input_dims = inputs.as_ref().map_or(dims, Vec::len);
        let fits = dims > 0
            && lists.iter().all(|list| list.len() == dims)
            && maps.iter().all(|map| map.accepts(dims))
            && imputed.as_ref().is_none_or(|medians| medians.len() == input_dims)
            && imputer.as_ref().is_none_or(|model| model.accepts(input_dims));
        if fits {
            Ok(())
        } else {
            Err(Error::input("not a result of pursuit: its weights do not match its columns"))
        }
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
