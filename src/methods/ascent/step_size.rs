//! Step sizes: one for all starts, or one that each start adapts for itself.
//!
//! The largest stable step near a maximum falls with p, at a rate that depends on the index. At
//! p = 0.1 it is 1.25 for `relu2` and 0.1 for `kurtosis`, so no fixed η₂ suits them all.

use crate::linalg::products::dot;

/// An adaptive step size begins at the paper's η₂, and never exceeds the maximum.
const INITIAL_ETA: f64 = 0.5;
const MAX_ETA: f64 = 4.0;
/// It is multiplied by the first of these after overshooting, and by the second otherwise.
const SHRINK: f64 = 0.5;
const GROW: f64 = 1.1;
/// The longest adaptive move, in radians. It keeps a start near the maximum that phase 1 found.
const MAX_MOVE: f64 = 0.3;
/// A start has converged if its gradient is shorter than this, relative to an index of up to 1,
const GRADIENT_TOLERANCE: f64 = 3e-3;
/// or if its step size has shrunk until it moves by less than this many radians.
const MOVE_TOLERANCE: f64 = 1e-4;

/// How η is chosen.
#[derive(Clone, Copy)]
pub enum StepSize {
    Fixed(f64),
    Adaptive,
}

/// What one start remembers of its last step.
#[derive(Clone, Default)]
pub struct LastStep {
    pub eta: f64,
    pub gradient_norm: f64,
    /// The gradient itself. It is empty unless that step was adaptive.
    gradient: Vec<f32>,
}

impl LastStep {
    /// Chooses η for a step along this tangent gradient, and records that step.
    pub fn next_eta(&mut self, step_size: StepSize, gradient: &[f32]) -> f32 {
        self.gradient_norm = dot(gradient, gradient).sqrt();
        match step_size {
            StepSize::Fixed(eta) => {
                self.eta = eta;
                self.gradient.clear();
            }
            StepSize::Adaptive => {
                self.eta = self.adapted_eta(gradient).min(MAX_MOVE / self.gradient_norm);
                gradient.clone_into(&mut self.gradient);
            }
        }
        self.eta as f32
    }

    /// Whether further steps would not move a start whose index has this value. The gradient of an
    /// index with a corner never vanishes, but there an adaptive step size does.
    pub fn has_converged(&self, value: f64) -> bool {
        let is_flat = self.gradient_norm < GRADIENT_TOLERANCE * value.abs().min(1.0);
        let has_shrunk = !self.gradient.is_empty() && self.eta < INITIAL_ETA;
        let is_still = has_shrunk && self.eta * self.gradient_norm < MOVE_TOLERANCE;
        is_flat || is_still || !value.is_finite()
    }

    /// A gradient that points back against the last one shows that the step overshot the maximum.
    fn adapted_eta(&self, gradient: &[f32]) -> f64 {
        if self.gradient.is_empty() {
            INITIAL_ETA
        } else if dot(gradient, &self.gradient) < 0.0 {
            self.eta * SHRINK
        } else {
            (self.eta * GROW).min(MAX_ETA)
        }
    }
}
