//! Step sizes: one for all starts, or one that each start finds for itself.
//!
//! The largest stable step near a maximum falls with p, at a rate that depends on the index: at
//! p = 0.1 it is 1.25 for `relu2` and 0.1 for `kurtosis`. No fixed η₂ serves them all.

use crate::linalg::products::dot;

/// `None` adapts.
pub type StepSize = Option<f64>;

/// One start's last step.
#[derive(Clone, Default)]
pub struct Pace {
    pub eta: f64,
    pub gradient_norm: f64,
    gradient: Vec<f32>,
}

impl Pace {
    const FIRST: f64 = 0.5;
    const LARGEST: f64 = 4.0;
    /// In radians: short enough not to leave the hill that the first phase found.
    const LONGEST_MOVE: f64 = 0.3;

    /// The step size to use with this tangent gradient.
    pub fn next(&mut self, eta: StepSize, gradient: &[f32]) -> f32 {
        self.gradient_norm = dot(gradient, gradient).sqrt();
        self.eta = eta
            .unwrap_or_else(|| self.adapted(gradient).min(Self::LONGEST_MOVE / self.gradient_norm));
        self.gradient.clear();
        if eta.is_none() {
            self.gradient.extend_from_slice(gradient);
        }
        self.eta as f32
    }

    /// Whether further steps would not move it, where the index has this value. The gradient of an
    /// index with a corner never vanishes, but there a step size that adapts does.
    pub fn is_on_top(&self, value: f64) -> bool {
        let has_adapted = !self.gradient.is_empty() && self.eta < Self::FIRST;
        self.gradient_norm < 3e-3 * value.abs().min(1.0)
            || (has_adapted && self.eta * self.gradient_norm < 1e-4)
            || !value.is_finite()
    }

    /// A gradient that turns back has overshot the top; one that holds its course can go faster.
    fn adapted(&self, gradient: &[f32]) -> f64 {
        if self.gradient.is_empty() {
            Self::FIRST
        } else if dot(gradient, &self.gradient) < 0.0 {
            self.eta * 0.5
        } else {
            (self.eta * 1.1).min(Self::LARGEST)
        }
    }
}
