//! Projected power iteration on an index: v ← mean[φ′(⟨z, v⟩)·z], normalised.

use super::space::DeflatedSpace;
use crate::error::Result;
use crate::judge::Candidate;
use crate::linalg::products::{column, dot, narrowed, normalise, product};
use crate::methods::context::Context;
use crate::methods::index::BuiltinIndex;
use crate::methods::kernel::{KernelPass, Means};

/// A step is accepted if it lowers the index by less than this share, which may be rounding.
const ROUNDING: f64 = 1e-6;

/// The current iterate of a power iteration.
#[derive(Clone)]
pub struct PowerIteration {
    index: BuiltinIndex,
    vector: Vec<f32>,
    /// The mean of the index along `vector`.
    value: f64,
    /// Where a full step would lead.
    target: Vec<f32>,
    /// The fraction of a full step to take. Skewness is not convex, so a full step can lower it.
    fraction: f32,
}

impl PowerIteration {
    /// Measures the index at a unit vector within `space`, and finds where the next step leads.
    pub fn at(
        vector: Vec<f32>,
        index: BuiltinIndex,
        space: &DeflatedSpace,
        context: &Context<'_>,
    ) -> Result<Self> {
        let means = match &space.third_moments {
            Some(k) if index == BuiltinIndex::Skewness => {
                let third_of_gradient =
                    product(narrowed(k.times(&vector).as_ref()).as_ref(), column(&vector));
                let value = dot(third_of_gradient.col_as_slice(0), &vector);
                Means { values: vec![value], gradients: third_of_gradient * 3.0 }
            }
            _ => {
                let function = index.function();
                let rows = &context.prepared.rows;
                let pass = KernelPass {
                    rows,
                    phi: Some(&*function),
                    psi: Some(&*function),
                    weights: None,
                };
                pass.run(column(&vector), context.exec)?
            }
        };
        let gradient = space.coordinates(means.gradients.col_as_slice(0));
        let mut target = space.to_full(gradient.col(0));
        normalise(&mut target);
        // On perfectly symmetric rows the gradient is zero, and the vector stays where it is.
        if !target[0].is_finite() {
            target.clone_from(&vector);
        }
        Ok(Self { index, vector, value: means.values[0], target, fraction: 1.0 })
    }

    /// Tries one step, and returns its length. If it lowers the index, the vector is left as it was
    /// and later steps are half as long.
    pub fn step(&mut self, space: &DeflatedSpace, context: &Context<'_>) -> Result<f64> {
        let mut vector = self.vector.clone();
        for (v, target) in vector.iter_mut().zip(&self.target) {
            *v += self.fraction * (target - *v);
        }
        normalise(&mut vector);
        let change: Vec<f32> =
            vector.iter().zip(&self.vector).map(|(new, old)| new - old).collect();
        let next = Self::at(vector, self.index, space, context)?;
        if next.value >= self.value - ROUNDING * self.value.abs() {
            *self = Self { fraction: self.fraction, ..next };
        } else {
            self.fraction /= 2.0;
        }
        Ok(dot(&change, &change).sqrt())
    }

    /// Negates the vector if its index is negative. The index must be odd, as skewness is: its
    /// gradient is then the same at −v, so the target stays right.
    pub fn make_value_positive(&mut self) {
        let sign = self.value.signum();
        self.value *= sign;
        for v in &mut self.vector {
            *v *= sign as f32;
        }
    }

    pub fn candidate(&self) -> Candidate {
        Candidate::new(self.vector.clone(), self.index.name(), self.value)
    }
}
