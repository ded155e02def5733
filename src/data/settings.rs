//! The preset's `[data]`.

use serde::{Deserialize, Serialize};

use super::gaps::Missing;
use super::read::ReadSettings;
use crate::choice::OrAuto;
use crate::text::some_of;

/// An empty text stands for "none".
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DataSettings {
    pub path: String,
    #[serde(flatten)]
    pub reading: ReadSettings,
    pub label: String,
    pub label_file: String,
    pub label_names: Vec<String>,
    pub id: Vec<String>,
    pub columns: Vec<String>,
    pub exclude: Vec<String>,
    #[serde(rename = "where")]
    pub conditions: Vec<String>,
    pub missing: Missing,
    pub transform: Scaling,
    pub transform_columns: Vec<String>,
    pub cofactor: f64,
    pub adjust: String,
    pub dig: Vec<Dig>,
    pub like: Vec<String>,
    pub classes: Vec<String>,
    pub sample: Sample,
    pub memory_gb: OrAuto<f64>,

    pub model: ModelKind,
    pub rows: usize,
    pub dims: usize,
    pub p: f64,
    pub noise: f64,
    pub stretch: f64,
    pub values: Vec<f64>,
    pub probabilities: Vec<f64>,
    pub separation: f64,
    pub spread: f64,
    pub tails: Tails,
}

impl Default for DataSettings {
    fn default() -> Self {
        Self {
            path: String::new(),
            reading: ReadSettings::default(),
            label: String::new(),
            label_file: String::new(),
            label_names: Vec::new(),
            id: Vec::new(),
            columns: Vec::new(),
            exclude: Vec::new(),
            conditions: Vec::new(),
            missing: Missing::Auto,
            transform: Scaling::None,
            transform_columns: vec!["*".into()],
            cofactor: 5.0,
            adjust: String::new(),
            dig: Vec::new(),
            like: Vec::new(),
            classes: Vec::new(),
            sample: Sample::All,
            memory_gb: OrAuto::Auto,
            model: ModelKind::Imbalanced,
            rows: 2400,
            dims: 300,
            p: 0.1,
            noise: 0.0,
            stretch: 1.0,
            values: vec![0.0, 1.0],
            probabilities: vec![0.9, 0.1],
            separation: 2.5,
            spread: 20.0,
            tails: Tails::Gaussian,
        }
    }
}

impl DataSettings {
    /// Those that shape synthetic rows, and do nothing to a file.
    #[rustfmt::skip]
    pub const MODEL_KEYS: [&str; 10] = [
        "model", "rows", "dims", "noise", "stretch", "values", "probabilities", "separation", "spread", "tails",
    ];

    /// Whether another seed gives other rows.
    pub fn is_random(&self) -> bool {
        self.path.is_empty() || self.sample != Sample::All
    }

    /// Whether any of the model's keys is not at its default.
    pub(super) fn shapes_a_model(&self) -> bool {
        let [own, plain] = [self, &Self::default()].map(|settings| serde_json::json!(settings));
        Self::MODEL_KEYS.iter().any(|key| own[key] != plain[key])
    }

    pub(super) fn reshapes(&self) -> bool {
        self.transform != Scaling::None || !self.adjust.is_empty() || !self.dig.is_empty()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scaling {
    None,
    Asinh,
    Log,
    Log1p,
    Rank,
}

/// A step further into an earlier finding. It holds that finding whole, so it needs no replay.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Dig {
    pub action: DigAction,
    /// What to call the finding.
    #[serde(default)]
    pub of: String,
    pub columns: Vec<String>,
    #[serde(default)]
    pub weights: Vec<f64>,
    #[serde(default)]
    pub offset: f64,
    pub lower: Option<f64>,
    pub upper: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DigAction {
    Within,
    Without,
    /// Its direction.
    Remove,
    /// The columns.
    Drop,
}

impl Dig {
    pub fn words(&self) -> String {
        let of = crate::text::printable(&self.of);
        match self.action {
            DigAction::Within => format!("within the members of {of}"),
            DigAction::Without => format!("without the members of {of}"),
            DigAction::Remove => format!("with the direction of {of} removed"),
            DigAction::Drop => format!("without column {}", some_of(&self.columns)),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Sample {
    All,
    #[serde(untagged)]
    Rows(usize),
    /// A count for each of `classes`.
    #[serde(untagged)]
    OfEachClass(Vec<usize>),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ModelKind {
    Imbalanced,
    BernoulliRademacher,
    BernoulliGaussian,
    Discrete,
    Gaussian,
    Stretched,
}

impl ModelKind {
    /// As a preset writes it.
    pub fn name(self) -> String {
        toml::Value::try_from(self).ok().and_then(|name| name.try_into().ok()).unwrap_or_default()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Tails {
    Gaussian,
    Mixture,
}

impl Tails {
    /// A row's Gaussian part has either of these deviations, with even chances.
    pub fn scales(self) -> [f64; 2] {
        if self == Self::Mixture { [0.5, 1.5].map(f64::sqrt) } else { [1.0; 2] }
    }
}
