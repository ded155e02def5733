//! Algorithm 2 of Eppert, Mukherjee and Ghoshdastidar: gradient ascent on the sphere, for all
//! starts at once.

use faer::Mat;

use super::batches::Batch;
use super::step_size::{LastStep, StepSize};
use crate::error::Result;
use crate::linalg::products::{add_scaled, dot, normalise};

/// The iterates of many starts. Each matrix has a column for each start, and each vector an item.
#[derive(Clone)]
pub struct Climb {
    /// The current iterates.
    pub u: Mat<f32>,
    /// The mean of ψ at `u`.
    pub values: Vec<f64>,
    /// Each start's iterate with the highest mean ψ so far.
    pub best: Mat<f32>,
    /// The mean of ψ at `best`. It is NaN for a start that has been dropped.
    pub best_values: Vec<f64>,
    pub last_steps: Vec<LastStep>,
    /// The gradients at `u`, if the pass that gave `values` could compute them too.
    pub cached_gradients: Option<Mat<f32>>,
}

impl Climb {
    /// Begins at the unit columns of `u`.
    pub fn begin(u: Mat<f32>, batch: &Batch<'_>) -> Result<Self> {
        let (values, cached_gradients) = batch.values_and_gradients(&u)?;
        let best_values =
            values.iter().map(|&value| if value.is_finite() { value } else { f64::NAN }).collect();
        Ok(Self {
            best: u.clone(),
            best_values,
            last_steps: vec![LastStep::default(); u.ncols()],
            u,
            values,
            cached_gradients,
        })
    }

    /// Takes one step from every start. It works on copies, so that it can be cancelled.
    pub fn step(&mut self, step_size: StepSize, batch: &Batch<'_>) -> Result<()> {
        // g = mean[φ′(⟨x, u⟩)·x]
        let mut gradients = match self.cached_gradients.take() {
            Some(gradients) => gradients,
            None => batch.gradients(&self.u)?,
        };
        let mut next = self.u.clone();
        let mut last_steps = self.last_steps.clone();
        for (j, last_step) in last_steps.iter_mut().enumerate() {
            let u = next.col_as_slice_mut(j);
            let g = gradients.col_as_slice_mut(j);
            // g ← (I − uuᵀ)·g
            add_scaled(g, -dot(g, u) as f32, u);
            // u ← (u + ηg) / ‖u + ηg‖
            let eta = last_step.next_eta(step_size, g);
            add_scaled(u, eta, g);
            normalise(u);
        }
        (self.values, self.cached_gradients) = batch.next().values_and_gradients(&next)?;
        self.u = next;
        self.last_steps = last_steps;

        // Each start remembers its iterate with the highest mean ψ.
        for (j, &value) in self.values.iter().enumerate() {
            if !value.is_finite() {
                self.best_values[j] = f64::NAN;
            } else if value > self.best_values[j] {
                self.best_values[j] = value;
                self.best.col_mut(j).copy_from(self.u.col(j));
            }
        }
        Ok(())
    }
}
