//! A preset's `[figure]`: how a sweep is shown. It changes no trial.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FigureSettings {
    /// A measure's name, or `auto`.
    pub measure: String,
    pub curves: bool,
    pub level: f64,
    pub degree: usize,
}

impl Default for FigureSettings {
    fn default() -> Self {
        Self { measure: "auto".into(), curves: false, level: 0.5, degree: 8 }
    }
}

/// What a sweep records of a method in a trial.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Measure {
    Overlap,
    Gain,
    BestGain,
    MedianGain,
    Detected,
    Error,
    Angle,
    ExcessRisk,
    Index,
    Steps,
    Seconds,
}

impl Measure {
    /// The first that a sweep has is the one shown, unless another is asked for.
    pub const ALL: [Self; 11] = {
        use Measure::*;
        [
            Overlap, Gain, BestGain, MedianGain, Detected, Error, Angle, ExcessRisk, Index, Steps,
            Seconds,
        ]
    };

    /// `auto`, then the name of each.
    #[rustfmt::skip]
    pub const WORDS: [&str; 12] = [
        "auto", "overlap", "information_gain", "best_gain", "median_gain", "detected",
        "clustering_error", "angle", "excess_risk", "index", "steps", "seconds",
    ];

    pub fn name(self) -> &'static str {
        Self::WORDS[1 + self as usize]
    }

    /// Whether it runs from 0 for failure to 1 for success.
    pub fn is_success(self) -> bool {
        matches!(self, Self::Overlap | Self::Detected)
    }

    /// Whether it is expected to follow a power law, and so is drawn on a log scale.
    pub fn is_power(self) -> bool {
        matches!(self, Self::Angle | Self::ExcessRisk | Self::Steps | Self::Seconds)
    }
}
