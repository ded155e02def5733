//! The preset's `[ascent]`.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AscentSettings {
    pub eta1: Eta1,
    pub eta2: Eta2,
    pub steps: Count,
    pub starts: Count,
    pub init: Init,
    pub phi: String,
    pub psi: String,
    pub batches: Batches,
    pub batch_size: BatchSize,
    pub psi_batch: PsiBatch,
    pub shortcuts: bool,
}

impl Default for AscentSettings {
    fn default() -> Self {
        Self {
            eta1: Eta1::Fixed(2.5),
            eta2: Eta2::Auto,
            steps: Count::Fixed(40),
            starts: Count::Fixed(400),
            init: Init::Samples,
            phi: "auto".into(),
            psi: "auto".into(),
            batches: Batches::Full,
            batch_size: BatchSize::Auto,
            psi_batch: PsiBatch::First,
            shortcuts: true,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Eta1 {
    Paper,
    #[serde(untagged)]
    Fixed(f64),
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
pub enum Count {
    Paper,
    #[serde(untagged)]
    Fixed(usize),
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
pub enum BatchSize {
    Auto,
    #[serde(untagged)]
    Fixed(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PsiBatch {
    First,
    Own,
}

impl BatchSize {
    pub fn given(self) -> Option<usize> {
        if let Self::Fixed(size) = self { Some(size) } else { None }
    }
}

impl AscentSettings {
    pub const PAPER_ETA2: f64 = 0.5;

    /// Steps in each phase. The paper's are ⌈2·log₂d⌉.
    pub fn steps(&self, dims: usize) -> usize {
        match self.steps {
            Count::Paper => ((2.0 * (dims as f64).log2()).ceil() as usize).max(1),
            Count::Fixed(steps) => steps,
        }
    }

    /// The paper asks for some multiple of 1/p, which we take to be ten.
    pub fn starts(&self, p: f64) -> usize {
        match self.starts {
            Count::Paper => (10.0 / p).ceil().min(1e6) as usize,
            Count::Fixed(starts) => starts,
        }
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
        match self.eta1 {
            Eta1::Paper => (dims as f64).sqrt() * p,
            Eta1::Fixed(eta) => eta,
        }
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
