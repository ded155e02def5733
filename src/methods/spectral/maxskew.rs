//! The start of Loperfido's MaxSkew: the top right singular vector of K = mean[(z ⊗ z)·zᵀ].
//!
//! K has d³ entries and is never formed: KᵀKv = mean[(zᵀMz)·z], where M = mean[⟨z, v⟩·zzᵀ].

use faer::Mat;

use super::Climber;
use super::space::Space;
use crate::error::Result;
use crate::linalg::Subspace;
use crate::linalg::products::{add_scaled, dot, narrowed, product};
use crate::linalg::sum_blocks;
use crate::methods::{Context, starts};

#[derive(Clone)]
pub struct Singular(Subspace);

impl Singular {
    /// For the `number`-th direction.
    pub fn new(space: &Space, number: usize, context: &Context<'_>) -> Self {
        Self(Subspace::new(starts::gaussian(space.dims(), 1, number, context)))
    }

    pub fn residual(&self) -> f64 {
        self.0.residual
    }

    /// Improves the vector, and returns it signed for positive skewness, ready to climb.
    pub fn step(&mut self, space: &Space, context: &Context<'_>) -> Result<Climber> {
        self.0.step(|v| times_k_transpose_k(&space.lift(v.col(0)), space, context))?;
        let climber = Climber::at(space.lift(self.0.vectors.col(0)), "skewness", space, context)?;
        // The gradient of y³ is the same at −v.
        let sign = climber.value.signum();
        Ok(Climber {
            vector: climber.vector.iter().map(|v| v * sign as f32).collect(),
            value: climber.value * sign,
            ..climber
        })
    }
}

fn times_k_transpose_k(v: &[f32], space: &Space, context: &Context<'_>) -> Result<Mat<f64>> {
    let rows = &context.prepared.rows;
    let scores: Vec<f64> = rows.iter().map(|z| dot(z, v)).collect();
    let m = narrowed(space.lift_matrix(&space.moment(&scores, context)?).as_ref());
    let sum = sum_blocks(rows, (rows.dims(), 1), context.exec, |range, z, sum| {
        let mz = product(m.as_ref(), z.transpose());
        for (j, z) in range.map(|row| rows.row(row)).enumerate() {
            add_scaled(sum.col_as_slice_mut(0), dot(z, mz.col_as_slice(j)) as f32, z);
        }
    })?;
    Ok(space.lower(narrowed(sum.as_ref()).col_as_slice(0)) / rows.len() as f64)
}
