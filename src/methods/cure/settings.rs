//! The preset's `[cure]`.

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
    // The rest are `cure-general`'s alone.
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
    /// Of `cure`, for each share.
    pub fn starts(&self) -> usize {
        self.starts.or(48)
    }

    /// Of `cure-general`.
    pub fn general_starts(&self) -> usize {
        self.starts.or(16)
    }

    pub fn decay(&self) -> f64 {
        self.decay.or(match self.map {
            MapKind::Hidden => 0.01,
            MapKind::Linear | MapKind::Conv => 0.001,
        })
    }
}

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

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Discrepancy {
    W1,
    Mmd,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DescentKind {
    Random,
    Perturbed,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LossKind {
    Clipped,
    Plain,
}
