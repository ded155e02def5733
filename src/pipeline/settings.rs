//! The preset's `[data]`: where the rows come from, and what is done to them before the search.

use serde::{Deserialize, Serialize};

use crate::choice::OrAuto;
use crate::error::{Error, Result};
use crate::model::Direction;
use crate::read::{Held, ReadSettings, source};
use crate::synthetic::SyntheticSettings;
use crate::text::{printable, quoted, some_of};

/// The words that `data.sentinels` takes, besides entries of the form `COLUMN=NUMBER`.
const DETECT_SENTINELS: &str = "auto";
const NO_SENTINELS: &str = "none";

/// The cofactor of asinh that is usual in mass cytometry.
pub const MASS_COFACTOR: f64 = 5.0;

/// docs/presets.md says what each key means. An empty text stands for "none".
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DataSettings {
    /// The file to read. Without one, the rows are drawn from the synthetic model.
    pub path: String,
    /// A table that a program holds. If there is one, `path` is only what messages call it.
    #[serde(skip)]
    pub held: Option<Held>,
    /// Further FCS files, which are searched together with the first.
    pub more_paths: Vec<String>,
    pub meta: String,
    #[serde(flatten)]
    pub reading: ReadSettings,
    pub label: String,
    pub label_file: String,
    pub label_names: Vec<String>,
    pub id: Vec<String>,
    pub columns: Vec<String>,
    pub exclude: Vec<String>,
    pub channels: Channels,
    pub embedding: bool,
    pub text: String,
    #[serde(rename = "where")]
    pub conditions: Vec<String>,
    pub missing: MissingPolicy,
    pub sentinels: Vec<String>,
    pub counts: OrAuto<bool>,
    pub genes: usize,
    pub min_counts: usize,
    pub transform: TransformKind,
    pub transform_columns: Vec<String>,
    pub cofactor: OrAuto<f64>,
    pub adjust: String,
    pub given: Vec<String>,
    pub dig: Vec<Dig>,
    pub like: Vec<String>,
    pub classes: Vec<String>,
    pub sample: Sample,
    pub memory_gb: OrAuto<f64>,
    #[serde(flatten)]
    pub synthetic: SyntheticSettings,
}

impl Default for DataSettings {
    fn default() -> Self {
        Self {
            path: String::new(),
            held: None,
            more_paths: Vec::new(),
            meta: String::new(),
            reading: ReadSettings::default(),
            label: String::new(),
            label_file: String::new(),
            label_names: Vec::new(),
            id: Vec::new(),
            columns: Vec::new(),
            exclude: Vec::new(),
            channels: Channels::All,
            embedding: false,
            text: String::new(),
            conditions: Vec::new(),
            missing: MissingPolicy::Auto,
            sentinels: vec![DETECT_SENTINELS.into()],
            counts: OrAuto::Auto,
            genes: 2000,
            min_counts: 0,
            transform: TransformKind::None,
            transform_columns: vec!["*".into()],
            cofactor: OrAuto::Given(MASS_COFACTOR),
            adjust: String::new(),
            given: Vec::new(),
            dig: Vec::new(),
            like: Vec::new(),
            classes: Vec::new(),
            sample: Sample::All,
            memory_gb: OrAuto::Auto,
            synthetic: SyntheticSettings::default(),
        }
    }
}

impl DataSettings {
    /// Whether another seed gives other rows.
    pub fn is_random(&self) -> bool {
        self.path.is_empty() || self.sample != Sample::All
    }

    /// Whether the pipeline will have any transform.
    pub fn has_transforms(&self) -> bool {
        self.transform != TransformKind::None
            || !self.adjust.is_empty()
            || !self.given.is_empty()
            || !self.dig.is_empty()
    }

    pub fn detects_sentinels(&self) -> bool {
        self.sentinels.iter().any(|entry| entry == DETECT_SENTINELS)
    }

    /// The sentinels that the user has named, each with the name or pattern of its columns.
    pub fn named_sentinels(&self) -> Result<Vec<(&str, f64)>> {
        let mut named = Vec::new();
        for entry in self
            .sentinels
            .iter()
            .filter(|entry| ![DETECT_SENTINELS, NO_SENTINELS].contains(&entry.as_str()))
        {
            if let Some((column, code)) = entry.rsplit_once('=')
                && let Ok(code) = code.trim().parse::<f64>()
                && code.is_finite()
            {
                named.push((column.trim(), code));
            } else {
                let entry = quoted(entry);
                return Err(Error::input(format!(
                    "data.sentinels takes auto, none and COLUMN=NUMBER, not {entry}"
                )));
            }
        }
        Ok(named)
    }

    /// What messages call the data.
    pub fn source_name(&self) -> String {
        match self.more_paths.len() {
            _ if self.path.is_empty() => "the synthetic data".into(),
            0 => source::name(&self.path),
            more => format!("{} and {more} more", source::name(&self.path).trim_end_matches('/')),
        }
    }

    /// The same name without its folders.
    pub fn short_name(&self) -> String {
        self.source_name().trim_end_matches('/').rsplit('/').next().unwrap_or_default().into()
    }
}

/// `data.channels`: which of a cytometer's channels are searched.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Channels {
    All,
    /// Scatter and the shape of the pulse are carried.
    Markers,
}

/// `data.missing`: what becomes of a row with missing values.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum MissingPolicy {
    /// Such rows are dropped, unless that would lose more than a tenth of all rows.
    Auto,
    Drop,
    Impute,
}

impl MissingPolicy {
    /// Whether values are filled in, if this share of the rows lacks some.
    pub fn imputes(self, incomplete_share: f64) -> bool {
        match self {
            Self::Auto => incomplete_share > 0.1,
            Self::Drop => false,
            Self::Impute => true,
        }
    }
}

/// `data.transform`: a function that is applied to each chosen column.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TransformKind {
    None,
    Asinh,
    Log,
    Log1p,
    Rank,
}

/// A step that narrows the search by a finding of an earlier run, which the manual calls digging.
/// It stores that finding's direction, so the earlier run need not be repeated.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Dig {
    pub action: DigAction,
    /// What to call the finding.
    #[serde(default)]
    pub of: String,
    /// The columns that the direction's weights are for, or the columns to drop.
    pub columns: Vec<String>,
    #[serde(flatten)]
    pub direction: Direction,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DigAction {
    /// Search only the finding's members.
    Within,
    /// Search only the other rows.
    Without,
    /// Project the finding's direction out of the rows.
    Remove,
    /// Leave the columns out.
    Drop,
}

impl Dig {
    /// Completes the sentence "searching …".
    pub fn words(&self) -> String {
        let of = printable(&self.of);
        match self.action {
            DigAction::Within => format!("within the members of {of}"),
            DigAction::Without => format!("without the members of {of}"),
            DigAction::Remove => format!("with the direction of {of} removed"),
            DigAction::Drop => format!("without column {}", some_of(&self.columns)),
        }
    }
}

/// `data.sample`: how many rows to take at random.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Sample {
    All,
    #[serde(untagged)]
    Rows(usize),
    /// A count for each of `data.classes`.
    #[serde(untagged)]
    OfEachClass(Vec<usize>),
}
