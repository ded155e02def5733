//! A preset's `[figure]`: how a sweep is shown. It changes no trial.

use serde::{Deserialize, Serialize};

use crate::choice::OrAuto;

/// docs/presets.md says what each key means.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FigureSettings {
    pub measure: OrAuto<Measure>,
    pub curves: bool,
    pub level: f64,
    pub degree: usize,
}

impl Default for FigureSettings {
    fn default() -> Self {
        Self { measure: OrAuto::Auto, curves: false, level: 0.5, degree: 8 }
    }
}

/// What a sweep records about a method in a trial. docs/sweeps.md defines each.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    Overlap,
    #[serde(rename = "information_gain")]
    Gain,
    BestGain,
    MedianGain,
    Detected,
    #[serde(rename = "clustering_error")]
    Error,
    Angle,
    ExcessRisk,
    Index,
    Steps,
    Seconds,
}

impl Measure {
    /// With `auto`, a sweep shows the first of these that it has values for.
    pub const ALL: [Self; 11] = {
        use Measure::*;
        [
            Overlap, Gain, BestGain, MedianGain, Detected, Error, Angle, ExcessRisk, Index, Steps,
            Seconds,
        ]
    };

    /// The words that `figure.measure` takes: `auto`, and then the names in the order of `ALL`.
    #[rustfmt::skip]
    pub const WORDS: [&str; 12] = [
        "auto", "overlap", "information_gain", "best_gain", "median_gain", "detected",
        "clustering_error", "angle", "excess_risk", "index", "steps", "seconds",
    ];

    pub fn name(self) -> &'static str {
        Self::WORDS[1 + self as usize]
    }

    /// Whether the measure runs from 0 for failure to 1 for success.
    pub fn is_success(self) -> bool {
        matches!(self, Self::Overlap | Self::Detected)
    }

    /// Whether the measure is expected to follow a power law, and so is drawn on a log scale.
    pub fn follows_power_law(self) -> bool {
        matches!(self, Self::Angle | Self::ExcessRisk | Self::Steps | Self::Seconds)
    }
}
