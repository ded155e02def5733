//! The top eigenvectors of a symmetric matrix that can only be multiplied by, a step at a time.
//!
//! The search space grows by the residuals of the best vectors in it, which makes it the space of
//! the block Lanczos method.

use faer::{Mat, MatRef};

use super::products::{eigen, product};
use crate::error::Result;

#[derive(Clone)]
pub struct Subspace {
    /// Orthonormal columns, and the matrix times each.
    basis: Mat<f64>,
    images: Mat<f64>,
    /// What the space grows by next.
    next: Mat<f64>,
    /// The best so far, largest first.
    pub vectors: Mat<f64>,
    pub values: Vec<f64>,
    /// The largest ‖Av − λv‖, over the largest λ.
    pub residual: f64,
}

impl Subspace {
    /// Looks for as many eigenvectors as `guesses` has columns.
    pub fn new(guesses: Mat<f64>) -> Self {
        let none = Mat::zeros(guesses.nrows(), 0);
        Self {
            basis: none.clone(),
            images: none,
            vectors: guesses.clone(),
            next: guesses,
            values: Vec::new(),
            residual: f64::INFINITY,
        }
    }

    pub fn step(
        &mut self,
        multiply: impl FnOnce(MatRef<'_, f64>) -> Result<Mat<f64>>,
    ) -> Result<()> {
        let mut basis = self.basis.clone();
        for column in self.next.col_iter() {
            let (mut new, length) = (column.as_mat().to_owned(), column.norm_l2());
            // Twice, since once leaves rounding errors in the old directions.
            for _ in 0..2 {
                new -= product(basis.as_ref(), product(basis.transpose(), new.as_ref()).as_ref());
            }
            if new.norm_l2() > 1e-8 * length {
                basis.push_col((new.col(0) / new.norm_l2()).as_ref());
            }
        }
        if basis.ncols() == self.basis.ncols() {
            self.residual = 0.0;
            return Ok(());
        }
        multiply(basis.get(.., self.basis.ncols()..))?
            .col_iter()
            .for_each(|image| self.images.push_col(image));
        self.basis = basis;

        let (values, mix) = eigen(product(self.basis.transpose(), self.images.as_ref()).as_ref())?;
        let mix = mix.get(.., ..self.next.ncols().min(values.len()));
        (self.vectors, self.values) =
            (product(self.basis.as_ref(), mix), values[..mix.ncols()].to_vec());
        let images = product(self.images.as_ref(), mix);
        self.next = Mat::from_fn(images.nrows(), images.ncols(), |i, k| {
            images[(i, k)] - values[k] * self.vectors[(i, k)]
        });
        self.residual = self.next.col_iter().map(|column| column.norm_l2()).fold(0.0, f64::max)
            / values[0].abs().max(1e-30);
        Ok(())
    }
}
