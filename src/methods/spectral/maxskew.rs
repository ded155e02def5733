//! The start of Loperfido's MaxSkew: the top right singular vector of K = mean[(z ⊗ z)·zᵀ].
//!
//! K has d³ entries, so it is formed only if d is small. Otherwise KᵀKv = mean[(zᵀMz)·z], where M = mean[⟨z, v⟩·zzᵀ].

use faer::Mat;

use super::power::PowerIteration;
use super::space::DeflatedSpace;
use crate::error::Result;
use crate::linalg::products::{add_scaled, dot, narrowed, product, second_moment};
use crate::linalg::{Subspace, sum_blocks};
use crate::methods::context::Context;
use crate::methods::index::BuiltinIndex;
use crate::methods::starts;

/// A Lanczos search for the top eigenvector of KᵀK.
#[derive(Clone)]
pub struct SingularVector {
    lanczos: Subspace,
}

impl SingularVector {
    /// Begins from a random vector. `number` counts the directions that were found before.
    pub fn new(space: &DeflatedSpace, number: usize, context: &Context<'_>) -> Self {
        Self { lanczos: Subspace::new(starts::gaussian(space.dims(), 1, number, context)) }
    }

    /// How far the vector is from being an eigenvector.
    pub fn residual(&self) -> f64 {
        self.lanczos.residual
    }

    /// Improves the vector. Returns a power iteration that begins there, with positive skewness.
    pub fn step(&mut self, space: &DeflatedSpace, context: &Context<'_>) -> Result<PowerIteration> {
        self.lanczos.step(|v| k_transpose_k_times(&space.to_full(v.col(0)), space, context))?;
        let vector = space.to_full(self.lanczos.vectors.col(0));
        let mut iteration = PowerIteration::at(vector, BuiltinIndex::Skewness, space, context)?;
        iteration.make_value_positive();
        Ok(iteration)
    }
}

/// KᵀKv, in the coordinates of `space`. Without K, it takes two passes over the rows.
fn k_transpose_k_times(
    v: &[f32],
    space: &DeflatedSpace,
    context: &Context<'_>,
) -> Result<Mat<f64>> {
    let projected = |m: &Mat<f64>| space.matrix_to_full(&space.matrix_within(m));
    if let Some(k) = &space.third_moments {
        let product = narrowed(k.transpose_times(&projected(&k.times(v))).as_ref());
        return Ok(space.coordinates(product.col_as_slice(0)));
    }
    let rows = &context.prepared.rows;
    let scores: Vec<f64> = rows.iter().map(|z| dot(z, v)).collect();
    let m = narrowed(projected(&second_moment(rows, &scores, context.exec)?).as_ref());
    let sum = sum_blocks(rows, (rows.dims(), 1), context.exec, |range, z, sum| {
        let mz = product(m.as_ref(), z.transpose());
        for (j, z) in range.map(|row| rows.row(row)).enumerate() {
            add_scaled(sum.col_as_slice_mut(0), dot(z, mz.col_as_slice(j)) as f32, z);
        }
    })?;
    Ok(space.coordinates(narrowed(sum.as_ref()).col_as_slice(0)) / rows.len() as f64)
}
