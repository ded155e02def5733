//! The preset's `[baselines]`.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct BaselineSettings {
    /// The most steps of k-means, of FastICA, and of the search for the kernel's eigenvectors.
    pub iterations: usize,
    pub tolerance: f64,
    /// How many times k-means is seeded.
    pub restarts: usize,
    /// Whether PCA and k-means see whitened rows.
    pub whiten: bool,
    /// The width of the kernel, relative to each row's local scale.
    pub bandwidth: f64,
    /// The most rows that the kernel matrix is built on.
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
