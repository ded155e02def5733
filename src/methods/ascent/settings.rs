//! The preset's `[ascent]`. docs/presets.md describes each key.

use serde::{Deserialize, Serialize};

use crate::choice::{OrAuto, OrPaper};
use crate::methods::typed::AUTO;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AscentSettings {
    pub eta1: OrPaper<f64>,
    pub eta2: Eta2,
    pub steps: OrPaper<usize>,
    pub starts: OrPaper<usize>,
    pub init: Init,
    pub phi: String,
    pub psi: String,
    pub batches: Batches,
    pub batch_size: OrAuto<usize>,
    pub psi_batch: PsiBatch,
    pub shortcuts: bool,
}

impl Default for AscentSettings {
    fn default() -> Self {
        Self {
            eta1: OrPaper::Given(2.5),
            eta2: Eta2::Auto,
            steps: OrPaper::Given(40),
            starts: OrPaper::Given(400),
            init: Init::Samples,
            phi: AUTO.into(),
            psi: AUTO.into(),
            batches: Batches::Full,
            batch_size: OrAuto::Auto,
            psi_batch: PsiBatch::First,
            shortcuts: true,
        }
    }
}

/// The step size of the second phase. With `Auto`, each start adapts its own.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Eta2 {
    Auto,
    Paper,
    #[serde(untagged)]
    Fixed(f64),
}

/// Whether the starts are normalised rows or random directions.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Init {
    Samples,
    Random,
}

/// Whether a gradient uses all rows, rows drawn with replacement, or rows that no step has seen.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Batches {
    Full,
    Resample,
    Fresh,
}

/// With fresh batches, whether ψ is measured on a phase's first batch or on a separate one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PsiBatch {
    First,
    Own,
}

impl AscentSettings {
    pub const PAPER_ETA2: f64 = 0.5;

    /// The number of steps in each phase. The paper takes ⌈2·log₂d⌉.
    pub fn steps(&self, dims: usize) -> usize {
        self.steps.or(((2.0 * (dims as f64).log2()).ceil() as usize).max(1))
    }

    /// The number of starts. The paper asks for some multiple of 1/p, which is taken to be ten.
    pub fn starts(&self, p: f64) -> usize {
        self.starts.or((10.0 / p).ceil().min(1e6) as usize)
    }

    /// Shortcuts need full batches. The other kinds exist to reproduce the paper, so they follow it.
    pub fn takes_shortcuts(&self) -> bool {
        self.shortcuts && self.batches == Batches::Full
    }

    /// How many fresh batches the two phases use together.
    pub fn fresh_batches(&self, dims: usize) -> usize {
        2 * (self.steps(dims) + usize::from(self.psi_batch == PsiBatch::Own))
    }

    /// The step size of the first phase. The paper takes √d·p.
    pub fn eta1(&self, dims: usize, p: f64) -> f64 {
        self.eta1.or((dims as f64).sqrt() * p)
    }

    /// The step size of the second phase, or `None` if each start adapts its own.
    pub fn eta2(&self) -> Option<f64> {
        match self.eta2 {
            Eta2::Auto => None,
            Eta2::Paper => Some(Self::PAPER_ETA2),
            Eta2::Fixed(eta) => Some(eta),
        }
    }
}
