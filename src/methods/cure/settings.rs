//! The preset's `[cure]`.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CureSettings {
    pub clusters: usize,
    pub share: Auto,
    pub eta: Auto,
    pub steps: usize,
    pub starts: usize,
    pub descent: DescentKind,
    pub intercept: bool,
    pub loss: LossKind,
    pub clip_start: f64,
    pub clip_width: f64,
    pub polish: bool,
}

impl Default for CureSettings {
    fn default() -> Self {
        Self {
            clusters: 2,
            share: Auto::Given(0.5),
            eta: Auto::Auto,
            steps: 150,
            starts: 48,
            descent: DescentKind::Random,
            intercept: true,
            loss: LossKind::Clipped,
            clip_start: 2.0,
            clip_width: 2.0,
            polish: true,
        }
    }
}

/// A number, or the word that leaves it to the method.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Auto {
    Auto,
    #[serde(untagged)]
    Given(f64),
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
