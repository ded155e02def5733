//! The preset's `[ascent]`.

use serde::{Deserialize, Serialize};

use crate::choice::{OrAuto, OrPaper};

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
            phi: "auto".into(),
            psi: "auto".into(),
            batches: Batches::Full,
            batch_size: OrAuto::Auto,
            psi_batch: PsiBatch::First,
            shortcuts: true,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Eta2 {
    Auto,
    Paper,
    #[serde(untagged)]
    Fixed(f64),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Init {
    Samples,
    Random,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Batches {
    Full,
    Resample,
    Fresh,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PsiBatch {
    First,
    Own,
}

impl AscentSettings {
    pub const PAPER_ETA2: f64 = 0.5;

    /// Steps in each phase. The paper's are ⌈2·log₂d⌉.
    pub fn steps(&self, dims: usize) -> usize {
        self.steps.or(((2.0 * (dims as f64).log2()).ceil() as usize).max(1))
    }

    /// The paper asks for some multiple of 1/p, which we take to be ten.
    pub fn starts(&self, p: f64) -> usize {
        self.starts.or((10.0 / p).ceil().min(1e6) as usize)
    }

    /// Batches are the paper's way, so they are taken as the paper takes them.
    pub fn takes_shortcuts(&self) -> bool {
        self.shortcuts && self.batches == Batches::Full
    }

    /// How many fresh batches both phases use.
    pub fn fresh_batches(&self, dims: usize) -> usize {
        2 * (self.steps(dims) + usize::from(self.psi_batch == PsiBatch::Own))
    }

    /// The paper's is √d·p.
    pub fn eta1(&self, dims: usize, p: f64) -> f64 {
        self.eta1.or((dims as f64).sqrt() * p)
    }

    /// `None` if each start is to find its own.
    pub fn eta2(&self) -> Option<f64> {
        match self.eta2 {
            Eta2::Auto => None,
            Eta2::Paper => Some(Self::PAPER_ETA2),
            Eta2::Fixed(eta) => Some(eta),
        }
    }
}
