//! The keys of `[data]` that describe a synthetic model.

use serde::{Deserialize, Serialize};

use crate::names::name_of;

/// The choice of a synthetic model, with its parameters. docs/presets.md describes them in full.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SyntheticSettings {
    pub model: ModelKind,
    pub rows: usize,
    pub dims: usize,
    /// The probability of the rare class, or of a signal that is not zero.
    pub p: f64,
    /// The standard deviation of the Gaussian noise within the signal, whose variance stays 1.
    pub noise: f64,
    /// The condition number of a random linear map that is applied to every row.
    pub stretch: f64,
    /// The outcomes of the `discrete` model, and their relative probabilities.
    pub values: Vec<f64>,
    pub probabilities: Vec<f64>,
    /// In the `stretched` model, the distance of each class's mean from the midpoint.
    pub separation: f64,
    /// In the `stretched` model, the largest standard deviation across the planted direction.
    pub spread: f64,
    pub tails: Tails,
    /// In the `few-columns` model, how many columns the group is shifted in, and by how many of
    /// their own standard deviations.
    pub group_columns: usize,
    pub shift: f64,
    /// In the `few-columns` model, how many common factors are added to the columns.
    pub factors: usize,
    pub shape: ColumnShape,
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
            group_columns: 5,
            shift: 3.0,
            factors: 0,
            shape: ColumnShape::Gaussian,
        }
    }
}

impl SyntheticSettings {
    /// The keys that have no effect when the data come from a file. `p` is not among them, because
    /// the paper's step size depends on it too.
    #[rustfmt::skip]
    pub const KEYS: [&str; 14] = [
        "model", "rows", "dims", "noise", "stretch", "values", "probabilities", "separation", "spread", "tails",
        "group_columns", "shift", "factors", "shape",
    ];

    /// The tails that the rows have. Only the `stretched` model heeds the key.
    pub(super) fn effective_tails(&self) -> Tails {
        if self.model == ModelKind::Stretched { self.tails } else { Tails::Gaussian }
    }

    /// Whether any of [`KEYS`](Self::KEYS) is not at its default.
    pub fn is_customised(&self) -> bool {
        *self != Self { p: self.p, ..Self::default() }
    }
}

/// The distribution of the signal along the planted direction, before it is standardised.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ModelKind {
    /// 1 with probability p, and 0 otherwise.
    Imbalanced,
    /// +1 or −1 with probability p/2 each, and 0 otherwise.
    BernoulliRademacher,
    /// A standard Gaussian with probability p, and 0 otherwise.
    BernoulliGaussian,
    /// The given values, with the given probabilities.
    Discrete,
    /// A standard Gaussian, so that there is nothing to find.
    Gaussian,
    /// Two classes that are narrow along the planted direction and wide across it.
    Stretched,
    /// As `Imbalanced`, but the group is shifted in only a few columns.
    FewColumns,
}

impl ModelKind {
    /// Its name in a preset.
    pub fn name(self) -> String {
        name_of(self)
    }
}

/// The shape of each column in the `few-columns` model, before it is standardised.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ColumnShape {
    Gaussian,
    /// Student's t with five degrees of freedom.
    Heavy,
    /// exp(z/2), for a standard Gaussian z.
    Skewed,
}

/// The shape of each class in the `stretched` model.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Tails {
    Gaussian,
    /// A mixture of a narrower and a wider Gaussian, which has heavier tails.
    Mixture,
}

impl Tails {
    /// A row's Gaussian part has one of these two standard deviations, with equal probability.
    pub fn scales(self) -> [f64; 2] {
        match self {
            Self::Gaussian => [1.0; 2],
            Self::Mixture => [0.5, 1.5].map(f64::sqrt),
        }
    }
}
