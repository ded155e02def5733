//! What is left of the whitened space once some directions are projected out.

use std::sync::Arc;

use faer::{ColRef, Mat};

use super::third_moments::ThirdMoments;
use crate::error::Result;
use crate::linalg::Matrix;
use crate::linalg::products::{column, dot, eigen, product, second_moment, widened};
use crate::methods::context::Context;

/// A subspace of the prepared rows' space. The rows themselves are never copied into it.
#[derive(Clone)]
pub struct DeflatedSpace {
    /// Orthonormal columns that span it.
    basis: Mat<f64>,
    /// The squared norm of each row's projection on it.
    squared_norms: Arc<[f64]>,
    /// Those of the full space, if they have been formed.
    pub third_moments: Option<Arc<ThirdMoments>>,
}

impl DeflatedSpace {
    /// The space of `rows`, with nothing projected out.
    pub fn whole(rows: &Matrix) -> Self {
        Self {
            basis: Mat::identity(rows.dims(), rows.dims()),
            squared_norms: rows.iter().map(|row| dot(row, row)).collect(),
            third_moments: None,
        }
    }

    pub fn dims(&self) -> usize {
        self.basis.ncols()
    }

    /// Converts coordinates in this space to a vector in the full one.
    pub fn to_full(&self, coordinates: ColRef<'_, f64>) -> Vec<f32> {
        let vector = product(self.basis.as_ref(), coordinates.as_mat());
        vector.col(0).iter().map(|&value| value as f32).collect()
    }

    /// The coordinates of a vector's projection on this space.
    pub fn coordinates(&self, vector: &[f32]) -> Mat<f64> {
        product(self.basis.transpose(), widened(column(vector)).as_ref())
    }

    /// The matrix that acts on coordinates in this space as `full` does on their vectors.
    pub fn matrix_within(&self, full: &Mat<f64>) -> Mat<f64> {
        product(self.basis.transpose(), product(full.as_ref(), self.basis.as_ref()).as_ref())
    }

    /// The matrix that acts on full rows as `matrix` does on their coordinates in this space.
    pub fn matrix_to_full(&self, matrix: &Mat<f64>) -> Mat<f64> {
        product(self.basis.as_ref(), product(matrix.as_ref(), self.basis.transpose()).as_ref())
    }

    /// The eigenvalues and eigenvectors of mean[(‖z‖² − shift)·zzᵀ] in this space, largest first.
    pub fn fourth_moment_eigen(
        &self,
        shift: f64,
        context: &Context<'_>,
    ) -> Result<(Vec<f64>, Mat<f64>)> {
        let weights: Vec<_> = self.squared_norms.iter().map(|square| square - shift).collect();
        let moment = second_moment(&context.prepared.rows, &weights, context.exec)?;
        eigen(self.matrix_within(&moment).as_ref())
    }

    /// Removes a unit direction from the space. A Householder reflection makes it the first column
    /// of the basis, and that column is dropped.
    pub fn project_out(&mut self, direction: &[f32], rows: &Matrix) {
        let rows = self.squared_norms.iter().zip(rows.iter());
        self.squared_norms =
            rows.map(|(square, row)| square - dot(row, direction).powi(2)).collect();
        // basis ← basis·(I − 2vvᵀ/‖v‖²)
        let mut v = self.coordinates(direction);
        v[(0, 0)] += v.norm_l2().copysign(v[(0, 0)]);
        let scaled = product(self.basis.as_ref(), v.as_ref()) * (2.0 / v.squared_norm_l2());
        let reflected = &self.basis - product(scaled.as_ref(), v.transpose());
        self.basis = reflected.get(.., 1..).to_owned();
    }
}
