//! The keys of `[data]` that describe a synthetic model.

use serde::{Deserialize, Serialize};

use crate::names::name_of;

/// docs/presets.md says what each key means.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SyntheticSettings {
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

impl Default for SyntheticSettings {
    fn default() -> Self {
        Self {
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

impl SyntheticSettings {
    /// The keys that do nothing to a file. `p` is not among them, since the paper's step size
    /// reads it too.
    #[rustfmt::skip]
    pub const KEYS: [&str; 10] = [
        "model", "rows", "dims", "noise", "stretch", "values", "probabilities", "separation", "spread", "tails",
    ];

    /// Whether any of [`KEYS`](Self::KEYS) is not at its default.
    pub fn is_customised(&self) -> bool {
        *self != Self { p: self.p, ..Self::default() }
    }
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
    /// Its name in a preset.
    pub fn name(self) -> String {
        name_of(self)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Tails {
    Gaussian,
    Mixture,
}

impl Tails {
    /// A row's Gaussian part has one of these two standard deviations, with even chances.
    pub fn scales(self) -> [f64; 2] {
        if self == Self::Mixture { [0.5, 1.5].map(f64::sqrt) } else { [1.0; 2] }
    }
}
