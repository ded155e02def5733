//! How a file's cells became the rows searched, so that new rows can go the same way.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Frame;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Recipe {
    /// The file's format, in words.
    pub form: String,
    /// The preset's keys on how the file is written, where they are not the defaults.
    pub keys: BTreeMap<String, serde_json::Value>,
    /// How many rows are not searched, for each reason.
    pub left_out: BTreeMap<String, usize>,
    /// Lines among the rows that hold only delimiters or a comment.
    pub non_rows: usize,
    /// The columns that are not searched.
    pub carried: Vec<Aside>,
    /// The columns read as numbers, if a transform drops some of them.
    pub inputs: Option<Vec<String>>,
    /// For each of those, what stands in for a missing value; without it, the row is left out.
    pub imputed: Option<Vec<f64>>,
    /// The height and width, if each row is an image.
    pub image: Option<[usize; 2]>,
    /// Rows are rounded to f32 in this frame before they are scored.
    pub frame: Option<Frame>,
}

impl Recipe {
    /// The columns that are read as numbers, given those that are left to search.
    pub fn inputs_or<'a>(&'a self, searched: &'a [String]) -> &'a [String] {
        self.inputs.as_deref().unwrap_or(searched)
    }

    pub fn leave_out(&mut self, rows: usize, why: &str) {
        if rows > 0 {
            *self.left_out.entry(why.into()).or_default() += rows;
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Aside {
    pub name: String,
    pub why: String,
    /// How many of the columns read as numbers come before it.
    pub after: usize,
}
