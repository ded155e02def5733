//! mean f(α + βᵀx) + ½(α + βᵀx̄ − (2π − 1))², for many θ = (β, α) at once.

use std::ops::Range;

use faer::Mat;

use super::loss::Loss;
use crate::error::Result;
use crate::linalg::products::{add_scaled, dot};
use crate::linalg::{Matrix, Rows};
use crate::methods::Context;
use crate::methods::kernel::{Means, Pass};

#[derive(Clone)]
pub struct Objective {
    pub loss: Loss,
    /// The last entry of each row: 1, or 0 for vanilla CURE, whose α then stays at 0.
    last: f32,
    /// (x̄, last)
    mean: Vec<f32>,
}

impl Objective {
    pub fn new(context: &Context<'_>) -> Self {
        let (settings, last) = (&context.settings.cure, f32::from(context.settings.cure.intercept));
        let mean = context.prepared.rows.mean().into_iter().chain([last]).collect();
        Self { loss: Loss::new(settings), last, mean }
    }

    /// α + βᵀx̄
    pub fn mean_score(&self, theta: &[f32]) -> f64 {
        dot(theta, &self.mean)
    }

    /// `shares` has each column's π.
    pub fn at(&self, theta: &Mat<f32>, shares: &[f64], context: &Context<'_>) -> Result<Means> {
        let rows = Extended { rows: &context.prepared.rows, last: self.last };
        let pass =
            Pass { rows: &rows, phi: Some(&self.loss), psi: Some(&self.loss), weights: None };
        let mut means = pass.run(theta.as_ref(), context.exec)?;
        for (j, share) in shares.iter().enumerate().filter(|_| self.last != 0.0) {
            let excess = self.mean_score(theta.col_as_slice(j)) - (2.0 * share - 1.0);
            means.values[j] += excess * excess / 2.0;
            add_scaled(means.gradients.col_as_slice_mut(j), excess as f32, &self.mean);
        }
        Ok(means)
    }
}

struct Extended<'a> {
    rows: &'a Matrix,
    last: f32,
}

impl Rows for Extended<'_> {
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
            scratch.push(self.last);
        }
        scratch
    }
}
