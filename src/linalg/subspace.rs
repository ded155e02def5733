//! Finds the top eigenvectors of a symmetric matrix A that is known only through its products.
//!
//! Each step takes the best approximations within a subspace (the Rayleigh–Ritz method), and then
//! extends the subspace by their residuals. This gives the same subspace as block Lanczos.

use faer::{Mat, MatRef};

use super::products::{eigen, product};
use crate::error::Result;

/// A new vector lies in the subspace already if less than this fraction of its length is outside.
const DEPENDENCE_TOLERANCE: f64 = 1e-8;

/// The state of the iteration.
#[derive(Clone)]
pub struct Subspace {
    /// An orthonormal basis Q of the subspace, as columns.
    basis: Mat<f64>,
    /// The product A·Q.
    a_times_basis: Mat<f64>,
    /// The vectors by which the next step extends the subspace.
    extension: Mat<f64>,
    /// The current estimates of the eigenvectors, as columns, and of their eigenvalues, largest first.
    pub vectors: Mat<f64>,
    pub values: Vec<f64>,
    /// The largest ‖Av − λv‖ among them, divided by the largest eigenvalue.
    pub residual: f64,
}

impl Subspace {
    /// Starts a search for as many eigenvectors as `guesses` has columns.
    pub fn new(guesses: Mat<f64>) -> Self {
        let no_columns = Mat::zeros(guesses.nrows(), 0);
        Self {
            basis: no_columns.clone(),
            a_times_basis: no_columns,
            vectors: guesses.clone(),
            extension: guesses,
            values: Vec::new(),
            residual: f64::INFINITY,
        }
    }

    /// Improves the estimates. `multiply` must return A times its argument.
    pub fn step(
        &mut self,
        multiply: impl FnOnce(MatRef<'_, f64>) -> Result<Mat<f64>>,
    ) -> Result<()> {
        let basis = self.extended_basis();
        let new_columns = basis.get(.., self.basis.ncols()..);
        if new_columns.ncols() == 0 {
            // A maps the subspace into itself, so the estimates are exact.
            self.residual = 0.0;
            return Ok(());
        }
        for column in multiply(new_columns)?.col_iter() {
            self.a_times_basis.push_col(column);
        }
        self.basis = basis;
        self.update_estimates()
    }

    /// Extends the basis by Gram–Schmidt, leaving out vectors that add nothing new.
    fn extended_basis(&self) -> Mat<f64> {
        let mut basis = self.basis.clone();
        for column in self.extension.col_iter() {
            let mut vector = column.as_mat().to_owned();
            // One projection would leave rounding errors along the basis, so there are two.
            for _ in 0..2 {
                let coordinates = product(basis.transpose(), vector.as_ref());
                vector -= product(basis.as_ref(), coordinates.as_ref());
            }
            let length = vector.norm_l2();
            if length > DEPENDENCE_TOLERANCE * column.norm_l2() {
                basis.push_col((vector.col(0) / length).as_ref());
            }
        }
        basis
    }

    /// Each eigenvector y of QᵀAQ gives the estimate v = Q·y. Its residual is Av − λv.
    fn update_estimates(&mut self) -> Result<()> {
        let projected = product(self.basis.transpose(), self.a_times_basis.as_ref());
        let (values, coordinates) = eigen(projected.as_ref())?;
        let count = self.extension.ncols().min(values.len());
        let coordinates = coordinates.get(.., ..count);
        self.vectors = product(self.basis.as_ref(), coordinates);
        self.values = values[..count].to_vec();

        let a_times_vectors = product(self.a_times_basis.as_ref(), coordinates);
        let residuals = Mat::from_fn(a_times_vectors.nrows(), count, |i, k| {
            a_times_vectors[(i, k)] - values[k] * self.vectors[(i, k)]
        });
        let largest = residuals.col_iter().map(|column| column.norm_l2()).fold(0.0, f64::max);
        self.residual = largest / values[0].abs().max(1e-30);
        self.extension = residuals;
        Ok(())
    }
}
