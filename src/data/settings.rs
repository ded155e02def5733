//! The preset's `[data]`.

use serde::{Deserialize, Serialize};

/// An empty text stands for "none".
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DataSettings {
    pub path: String,
    pub header: Header,
    pub label: String,
    pub label_file: String,
    pub label_names: Vec<String>,
    pub id: Vec<String>,
    pub classes: Vec<String>,
    pub sample: Sample,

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
            header: Header::Auto,
            label: String::new(),
            label_file: String::new(),
            label_names: Vec::new(),
            id: Vec::new(),
            classes: Vec::new(),
            sample: Sample::All,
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
    /// Whether another seed gives other rows.
    pub fn is_random(&self) -> bool {
        self.path.is_empty() || self.sample != Sample::All
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Header {
    Auto,
    #[serde(untagged)]
    Present(bool),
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

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Tails {
    Gaussian,
    Mixture,
}
