//! The preset's `[spectral]`.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SpectralSettings {
    /// The most steps of each iteration, for each direction.
    pub steps: usize,
    /// An iteration ends once its residual or its move is this small.
    pub tolerance: f64,
}

impl Default for SpectralSettings {
    fn default() -> Self {
        Self { steps: 100, tolerance: 1e-4 }
    }
}
