//! What users would try first.

mod axes;
mod clusters;
mod embedding;
mod fastica;
mod lloyd;

use serde::{Deserialize, Serialize};

pub use axes::Axes;
pub use clusters::{Clusters, Features};
pub use fastica::FastIca;

/// The preset's `[baselines]`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct BaselineSettings {
    pub iterations: usize,
    pub tolerance: f64,
    pub restarts: usize,
    pub whiten: bool,
    pub bandwidth: f64,
    pub landmarks: usize,
}

impl Default for BaselineSettings {
    fn default() -> Self {
        Self {
            iterations: 200,
            tolerance: 1e-4,
            restarts: 10,
            whiten: false,
            bandwidth: 0.5,
            landmarks: 3000,
        }
    }
}
