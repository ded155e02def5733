//! Algorithm 2 of Eppert, Mukherjee and Ghoshdastidar: gradient ascent on the sphere, for all
//! starts at once.

use faer::Mat;

use super::batches::Batch;
use super::step_size::{Pace, StepSize};
use crate::error::Result;
use crate::linalg::products::{add_scaled, dot, normalise};

/// Every matrix has a column for each start.
#[derive(Clone)]
pub struct Climb {
    pub u: Mat<f32>,
    /// mean ψ at `u`
    pub values: Vec<f64>,
    /// Each start's iterate with the highest mean ψ, and that mean; NaN once it is dropped.
    pub best: Mat<f32>,
    pub best_values: Vec<f64>,
    pub paces: Vec<Pace>,
    /// The gradients at `u`, where the pass that gave `values` could take them too.
    pub(super) ahead: Option<Mat<f32>>,
}

impl Climb {
    pub fn begin(u: Mat<f32>, batch: &Batch<'_>) -> Result<Self> {
        let (values, ahead) = batch.values_and_gradients(&u)?;
        let best_values =
            values.iter().map(|&value| if value.is_finite() { value } else { f64::NAN }).collect();
        Ok(Self {
            best: u.clone(),
            best_values,
            paces: vec![Pace::default(); u.ncols()],
            u,
            values,
            ahead,
        })
    }

    pub fn step(&mut self, eta: StepSize, batch: &Batch<'_>) -> Result<()> {
        let (mut next, mut paces) = (self.u.clone(), self.paces.clone());
        // g = mean[φ′(⟨x, u⟩)·x]
        let mut gradients = self.ahead.take().map_or_else(|| batch.gradients(&self.u), Ok)?;
        for (j, pace) in paces.iter_mut().enumerate() {
            let (u, g) = (next.col_as_slice_mut(j), gradients.col_as_slice_mut(j));
            // g ← (I − uuᵀ)·g
            add_scaled(g, -dot(g, u) as f32, u);
            // u ← (u + ηg) / ‖u + ηg‖
            add_scaled(u, pace.next(eta, g), g);
            normalise(u);
        }
        (self.values, self.ahead) = batch.following().values_and_gradients(&next)?;
        (self.u, self.paces) = (next, paces);

        for (j, (best, &value)) in self.best_values.iter_mut().zip(&self.values).enumerate() {
            if !value.is_finite() {
                *best = f64::NAN;
            } else if value > *best {
                *best = value;
                self.best.col_mut(j).copy_from(self.u.col(j));
            }
        }
        Ok(())
    }
}
