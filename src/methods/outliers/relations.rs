//! Predicts each column from a few of the others.

use faer::Mat;

use crate::error::Result;
use crate::exec::Exec;
use crate::linalg::ForwardRegression;
use crate::linalg::products::{eigen, mean_outer_product};

/// Twice as many found no more errors in the design tables of `benches/run suspects`.
const MOST_PREDICTORS: usize = 8;
/// A relation that leaves this share of a column's variance is exact, as far as single precision tells.
const EXACT: f64 = 1e-8;

/// column ≈ intercept + Σ weight · other
pub struct Relation {
    pub column: usize,
    pub others: Vec<(usize, f64)>,
    pub intercept: f64,
}

impl Relation {
    pub fn residuals(&self, rows: &Mat<f64>) -> Vec<f64> {
        let mut residuals: Vec<_> =
            rows.col_as_slice(self.column).iter().map(|value| value - self.intercept).collect();
        for &(other, weight) in &self.others {
            for (residual, value) in residuals.iter_mut().zip(rows.col_as_slice(other)) {
                *residual -= weight * value;
            }
        }
        residuals
    }
}

/// The relations among the `fitted` rows, by forward selection. A column that nothing predicts has none.
pub fn relations(rows: &Mat<f64>, fitted: &[usize], exec: &Exec) -> Result<Vec<Relation>> {
    let (len, dims) = (fitted.len() as f64, rows.ncols());
    let moments = |j: usize| {
        let first = rows[(fitted[0], j)];
        let mean = first + fitted.iter().map(|&i| rows[(i, j)] - first).sum::<f64>() / len;
        let variance = fitted.iter().map(|&i| (rows[(i, j)] - mean).powi(2)).sum::<f64>() / len;
        (mean, if variance.is_normal() { variance.sqrt().recip() } else { 0.0 })
    };
    let (means, factors): (Vec<_>, Vec<_>) = (0..dims).map(moments).unzip();
    let correlations = mean_outer_product(dims, fitted.len(), None, exec, |range| {
        Mat::from_fn(dims, range.len(), |j, i| {
            (rows[(fitted[range.start + i], j)] - means[j]) * factors[j]
        })
    })?;
    // A square root of the correlations has the same regressions as the rows, and is far shorter.
    let (variances, axes) = eigen(correlations.as_ref())?;
    let root = Mat::from_fn(dims, dims, |k, j| {
        (axes[(j, k)] * (variances[k].max(0.0) * dims as f64).sqrt()) as f32
    });

    // A predictor must pay for itself by the extended Bayesian information criterion.
    let least_ratio = (-(len.ln() + 2.0 * (dims as f64).ln()) / len).exp();
    let relations = exec.map((0..dims).filter(|&column| factors[column] > 0.0), |column| {
        let mut regression = ForwardRegression::new(&root, root.col_as_slice(column).to_vec());
        let mut coefficients = Vec::new();
        let mut left = 1.0;
        while coefficients.len() < MOST_PREDICTORS
            && left > EXACT
            && regression.add_best(|other| other != column && factors[other] > 0.0)
            && regression.mean_squared_residual() < least_ratio * left
        {
            left = regression.mean_squared_residual();
            coefficients = regression.coefficients();
        }
        let in_file_units =
            |(other, weight): (usize, f64)| (other, weight * factors[other] / factors[column]);
        let others: Vec<_> = coefficients.into_iter().map(in_file_units).collect();
        let intercept = means[column]
            - others.iter().map(|&(other, weight)| weight * means[other]).sum::<f64>();
        Ok((!others.is_empty()).then_some(Relation { column, others, intercept }))
    })?;
    Ok(relations.into_iter().flatten().collect())
}
