//! What is left of the whitened space once some directions are projected out.

use faer::{ColRef, Mat};

use crate::error::Result;
use crate::linalg::Matrix;
use crate::linalg::products::{column, dot, eigen, product, second_moment, widened};
use crate::methods::Context;

#[derive(Clone)]
pub struct Space {
    /// Orthonormal columns.
    basis: Mat<f64>,
    /// Each row's squared norm within it.
    squares: Vec<f64>,
}

impl Space {
    pub fn whole(rows: &Matrix) -> Self {
        Self {
            basis: Mat::identity(rows.dims(), rows.dims()),
            squares: rows.iter().map(|row| dot(row, row)).collect(),
        }
    }

    pub fn dims(&self) -> usize {
        self.basis.ncols()
    }

    /// From this space's coordinates to the rows'.
    pub fn lift(&self, vector: ColRef<'_, f64>) -> Vec<f32> {
        product(self.basis.as_ref(), vector.as_mat())
            .col(0)
            .iter()
            .map(|&value| value as f32)
            .collect()
    }

    /// A vector's part in this space, in its coordinates.
    pub fn lower(&self, vector: &[f32]) -> Mat<f64> {
        product(self.basis.transpose(), widened(column(vector)).as_ref())
    }

    /// mean[weight·zzᵀ], for z in this space's coordinates.
    pub fn moment(&self, weights: &[f64], context: &Context<'_>) -> Result<Mat<f64>> {
        let whole = second_moment(&context.prepared.rows, weights, context.exec)?;
        Ok(product(self.basis.transpose(), product(whole.as_ref(), self.basis.as_ref()).as_ref()))
    }

    /// The matrix that acts on whole rows as `matrix` does on their parts in this space.
    pub fn lift_matrix(&self, matrix: &Mat<f64>) -> Mat<f64> {
        product(self.basis.as_ref(), product(matrix.as_ref(), self.basis.transpose()).as_ref())
    }

    /// The eigenvalues and eigenvectors of mean[weight(‖z‖²)·zzᵀ].
    pub fn weighted_eigen(
        &self,
        weight: impl Fn(f64) -> f64,
        context: &Context<'_>,
    ) -> Result<(Vec<f64>, Mat<f64>)> {
        eigen(
            self.moment(&self.squares.iter().copied().map(weight).collect::<Vec<_>>(), context)?
                .as_ref(),
        )
    }

    /// Reflects the basis so that its first column is `direction`, and drops that column.
    pub fn project_out(&mut self, direction: &[f32], rows: &Matrix) {
        self.squares
            .iter_mut()
            .zip(rows.iter())
            .for_each(|(square, row)| *square -= dot(row, direction).powi(2));
        let mut mirror = self.lower(direction);
        mirror[(0, 0)] += mirror.norm_l2().copysign(mirror[(0, 0)]);
        let along =
            product(self.basis.as_ref(), mirror.as_ref()) * (2.0 / mirror.squared_norm_l2());
        self.basis =
            (&self.basis - product(along.as_ref(), mirror.transpose())).get(.., 1..).to_owned();
    }
}
