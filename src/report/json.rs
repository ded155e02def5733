//! The text of `result.json`, and the versions of all that is stored as JSON.

use std::io::{self, Write};

use serde::Deserialize;

use super::Report;
use crate::error::{Error, Result};
use crate::rows::Recipe;

impl Report {
    pub(crate) const FORMAT: u32 = 1;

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
        let report: Self = from_versioned_json(text, "result", Self::FORMAT)?;
        match report.hangs_together() {
            true => Ok(report),
            false => {
                Err(Error::input("not a result of pursuit: its weights do not match its columns"))
            }
        }
    }

    /// Whether every list has an item for each column.
    fn hangs_together(&self) -> bool {
        let Recipe { inputs, imputed, frame, .. } = &self.reading;
        let clusterings = self.methods.iter().flat_map(|method| &method.clustering);
        let mut maps = clusterings.clone().flat_map(|clustering| &clustering.map);
        let mut lists = (self.numbered_findings().map(|numbered| &numbered.finding.weights))
            .chain(
                clusterings
                    .flat_map(|clustering| &clustering.scores)
                    .flatten()
                    .map(|score| &score.weights),
            )
            .chain(frame.iter().flat_map(|frame| [&frame.shift, &frame.unit]))
            .chain(self.outlier_scorer.iter().flat_map(|scorer| [&scorer.centre, &scorer.factor]));
        !self.columns.is_empty()
            && maps.all(|map| map.suits(self.columns.len()))
            && lists.all(|list| list.len() == self.columns.len())
            && imputed
                .iter()
                .all(|list| list.len() == inputs.as_ref().unwrap_or(&self.columns).len())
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
