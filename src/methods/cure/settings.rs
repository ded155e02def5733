//! The preset's `[cure]`, which `cure` and `cure-general` share. docs/presets.md describes each key.

use serde::{Deserialize, Serialize};

use crate::choice::OrAuto;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CureSettings {
    pub clusters: usize,
    pub share: OrAuto<f64>,
    pub eta: OrAuto<f64>,
    pub steps: usize,
    pub starts: OrAuto<usize>,
    pub descent: DescentKind,
    pub intercept: bool,
    pub loss: LossKind,
    pub clip_start: f64,
    pub clip_width: f64,
    pub polish: bool,
    // Only `cure-general` reads the remaining keys.
    pub map: MapKind,
    pub shares: Vec<f64>,
    pub discrepancy: Discrepancy,
    pub decay: OrAuto<f64>,
}

impl Default for CureSettings {
    fn default() -> Self {
        Self {
            clusters: 2,
            share: OrAuto::Given(0.5),
            eta: OrAuto::Auto,
            steps: 150,
            starts: OrAuto::Auto,
            descent: DescentKind::Random,
            intercept: true,
            loss: LossKind::Clipped,
            clip_start: 2.0,
            clip_width: 2.0,
            polish: true,
            map: MapKind::Linear,
            shares: Vec::new(),
            discrepancy: Discrepancy::W1,
            decay: OrAuto::Auto,
        }
    }
}

impl CureSettings {
    /// How many starts `cure` takes for each share.
    pub fn starts(&self) -> usize {
        self.starts.or(48)
    }

    /// How many starts `cure-general` takes.
    pub fn general_starts(&self) -> usize {
        self.starts.or(16)
    }

    /// The strength of the weight decay in `cure-general`.
    pub fn decay(&self) -> f64 {
        self.decay.or(match self.map {
            MapKind::Hidden => 0.01,
            MapKind::Linear | MapKind::Conv => 0.001,
        })
    }
}

/// The network that `cure-general` learns: linear, with one hidden layer, or convolutional.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum MapKind {
    Linear,
    Hidden,
    Conv,
}

impl MapKind {
    /// Adam's step size, unless one is given.
    pub fn eta(self) -> f64 {
        match self {
            Self::Linear => 0.1,
            Self::Hidden => 0.02,
            Self::Conv => 0.003,
        }
    }
}

/// How outputs are compared with the target: by Wasserstein distance or maximum mean discrepancy.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Discrepancy {
    W1,
    Mmd,
}

/// Whether `cure` descends from random starts, or from 0 with random perturbations.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DescentKind {
    Random,
    Perturbed,
}

/// Whether the quartic loss becomes linear far from its minima.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LossKind {
    Clipped,
    Plain,
}
