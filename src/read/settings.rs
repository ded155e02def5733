//! The keys of `[data]` that say how a file is written.

use serde::{Deserialize, Serialize};

use crate::choice::OrAuto;
use crate::error::Error;
use crate::text::{quoted, some_of, suggestion};

/// How to read a file. docs/presets.md describes each key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReadSettings {
    pub header: OrAuto<bool>,
    /// How many records stand above the table, not counting blank ones.
    pub skip: OrAuto<usize>,
    /// How many records stand between the header and the rows.
    pub skip_below: OrAuto<usize>,
    pub non_rows: NonRowPolicy,
    pub delimiter: OrAuto<Delimiter>,
    /// Whether a quote at the start of a cell opens a quoted cell.
    pub quotes: OrAuto<bool>,
    pub decimal: OrAuto<Decimal>,
    pub encoding: String,
    /// The sheet of a workbook, the array of an NPZ file, or the file in a zip archive. If it is
    /// empty, one is chosen.
    pub key: String,
    pub transpose: bool,
    pub missing_words: Vec<String>,
    /// Whether an FCS file's spillover matrix is applied.
    pub compensate: bool,
    /// This and the next are no keys. They follow from what the file is opened for.
    #[serde(skip)]
    pub lists: WantedLists,
    /// Whether the table may hold nothing but text, so that its numbers cannot show its delimiter.
    #[serde(skip)]
    pub is_text_table: bool,
}

/// Which of a Parquet file's columns of lists are read, each as a column for each item.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct WantedLists {
    /// Names of lists, or of their items. Any other name is passed over.
    pub names: Vec<String>,
    /// Whether the list that looks most like an embedding is read too.
    pub embedding: bool,
}

impl Default for ReadSettings {
    fn default() -> Self {
        Self {
            header: OrAuto::Auto,
            skip: OrAuto::Auto,
            skip_below: OrAuto::Auto,
            non_rows: NonRowPolicy::Skip,
            delimiter: OrAuto::Auto,
            quotes: OrAuto::Auto,
            decimal: OrAuto::Auto,
            encoding: "utf-8".into(),
            key: String::new(),
            transpose: false,
            missing_words: Vec::new(),
            compensate: false,
            lists: WantedLists::default(),
            is_text_table: false,
        }
    }
}

/// `data.non_rows`: what becomes of lines that look like units, headers, totals or footers.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum NonRowPolicy {
    Skip,
    Keep,
}

/// What separates the cells of a text file.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Delimiter {
    Comma,
    Semicolon,
    Tab,
    Pipe,
    Space,
}

impl Delimiter {
    pub(super) fn byte(self) -> u8 {
        match self {
            Self::Comma => b',',
            Self::Semicolon => b';',
            Self::Tab => b'\t',
            Self::Pipe => b'|',
            Self::Space => b' ',
        }
    }
}

/// The mark between a number's whole part and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Decimal {
    Point,
    Comma,
}

/// The error for a `data.key` that is none of the file's `names`. `kind` is such as "sheet".
pub fn unknown_key<S: AsRef<str>>(kind: &str, key: &str, names: &[S]) -> Error {
    Error::input(format!(
        "data.key: there is no {kind} {} (there are {}){}",
        quoted(key),
        some_of(names),
        suggestion(key, names)
    ))
}
