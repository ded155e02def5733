//! CURE's objective, mean f(α + βᵀx) + ½(α + βᵀx̄ − (2π − 1))², for many θ = (β, α) at once.

use std::ops::Range;
use std::sync::Arc;

use faer::Mat;

use super::loss::QuarticLoss;
use crate::error::Result;
use crate::linalg::products::{add_scaled, dot};
use crate::linalg::{Matrix, Rows};
use crate::methods::context::Context;
use crate::methods::kernel::{KernelPass, Means};

/// Each row x is extended by a constant, so that α + βᵀx is a dot product with θ.
#[derive(Clone)]
pub struct CureObjective {
    /// f
    pub loss: QuarticLoss,
    /// The rows that it is measured on, if not all.
    pub sample: Option<Arc<Matrix>>,
    /// Vanilla CURE has no intercept. Its constant is 0, so α stays at 0, and it has no penalty.
    has_intercept: bool,
    /// The mean of the extended rows.
    mean: Vec<f32>,
}

impl CureObjective {
    pub fn new(sample: Option<Arc<Matrix>>, context: &Context<'_>) -> Self {
        let settings = &context.settings.cure;
        let mut mean = sample.as_deref().unwrap_or(&context.prepared.rows).mean();
        mean.push(f32::from(settings.intercept));
        Self { loss: QuarticLoss::new(settings), sample, has_intercept: settings.intercept, mean }
    }

    /// α + βᵀx̄
    pub fn mean_score(&self, theta: &[f32]) -> f64 {
        dot(theta, &self.mean)
    }

    /// The objective and its gradient at each column of `theta`. `shares` has each column's π.
    pub fn at(&self, theta: &Mat<f32>, shares: &[f64], context: &Context<'_>) -> Result<Means> {
        let rows = self.sample.as_deref().unwrap_or(&context.prepared.rows);
        let rows = ExtendedRows { rows, constant: f32::from(self.has_intercept) };
        let pass =
            KernelPass { rows: &rows, phi: Some(&self.loss), psi: Some(&self.loss), weights: None };
        let mut means = pass.run(theta.as_ref(), context.exec)?;
        if self.has_intercept {
            for (j, share) in shares.iter().enumerate() {
                let excess = self.mean_score(theta.col_as_slice(j)) - (2.0 * share - 1.0);
                means.values[j] += excess * excess / 2.0;
                add_scaled(means.gradients.col_as_slice_mut(j), excess as f32, &self.mean);
            }
        }
        Ok(means)
    }
}

/// Rows with a constant appended to each. They are made a block at a time, to save a copy.
struct ExtendedRows<'a> {
    rows: &'a Matrix,
    constant: f32,
}

impl Rows for ExtendedRows<'_> {
    fn len(&self) -> usize {
        self.rows.len()
    }

    fn dims(&self) -> usize {
        self.rows.dims() + 1
    }

    fn values<'a>(&'a self, range: Range<usize>, scratch: &'a mut Vec<f32>) -> &'a [f32] {
        scratch.clear();
        for row in range {
            scratch.extend_from_slice(self.rows.row(row));
            scratch.push(self.constant);
        }
        scratch
    }
}
