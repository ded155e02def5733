//! An account of what was read, for people. Nothing in it changes a score.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::role::ColumnRole;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct InputSummary {
    /// The file's format, in words. It is empty if the rows came from no file.
    pub format: String,
    /// How many rows the input has.
    pub rows: usize,
    /// How many of them are not searched, under each reason in words.
    pub left_out: BTreeMap<String, usize>,
    /// How many lines among the rows hold only delimiters or a comment.
    pub non_rows: usize,
    pub unsearched: Vec<UnsearchedColumn>,
    /// The height and width, if each row is an image.
    pub image: Option<[usize; 2]>,
    pub embedding: Option<Embedding>,
}

/// Says that the rows are embeddings, whose single coordinates explain nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Embedding {
    /// The carried column that holds what was embedded.
    pub text: Option<String>,
}

impl InputSummary {
    /// `reason` completes the sentence "these rows were left out …".
    pub fn leave_out(&mut self, rows: usize, reason: &str) {
        if rows > 0 {
            *self.left_out.entry(reason.into()).or_default() += rows;
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UnsearchedColumn {
    pub name: String,
    #[serde(rename = "why")]
    pub role: ColumnRole,
    /// How many of the columns that are read as numbers come before it in the file.
    #[serde(rename = "after")]
    pub inputs_before: usize,
}
