//! The model `few-columns`: a group that is shifted in a few of many columns.
//!
//! A row is x = e + L·f + shift·m·s. Each cell of e has variance 1, f holds the common factors, m is
//! 1 for a member and 0 otherwise, and s is 1 in the group's columns and 0 in the others.

use faer::{Mat, MatRef};
use rand::RngExt;
use rand::seq::index;
use rand_distr::{StandardNormal, StudentT};

use super::settings::{ColumnShape, SyntheticSettings};
use crate::error::{Error, Result};
use crate::exec::{Stream, stream};
use crate::linalg::ensure_room;
use crate::linalg::products::{add_scaled, inverse_root, product, widened};

pub struct ColumnModel {
    /// The group's columns.
    columns: Vec<usize>,
    shift: f64,
    /// The variance of shift·m.
    signal_variance: f64,
    shape: ColumnShape,
    /// L has a column of standard Gaussians for each factor.
    loadings: Mat<f32>,
    /// The weights that tell the members best, (I + LLᵀ)⁻¹·s, as a column.
    pub true_weights: Mat<f64>,
}

impl ColumnModel {
    pub fn new(settings: &SyntheticSettings, seed: u64) -> Result<Self> {
        let SyntheticSettings { dims, factors, shift, p, .. } = *settings;
        ensure_room(dims, factors, 3 * size_of::<f64>())?;
        let mut random = stream(seed, "planted", 0);
        let columns = index::sample(&mut random, dims, settings.group_columns).into_vec();
        let loadings = Mat::from_fn(dims, factors, |_, _| random.sample(StandardNormal));

        // By Woodbury's identity, (I + LLᵀ)⁻¹ = I − L·(I + LᵀL)⁻¹·Lᵀ.
        let mut true_weights = Mat::zeros(dims, 1);
        for &column in &columns {
            true_weights[(column, 0)] = 1.0;
        }
        let wide = widened(loadings.as_ref());
        let inner =
            product(wide.transpose(), wide.as_ref()) + Mat::<f64>::identity(factors, factors);
        let root = inverse_root(inner.as_ref())
            .ok_or_else(|| Error::failure("the factors cannot be inverted"))?;
        let whitened = product(wide.as_ref(), root.transpose());
        true_weights -= product(
            whitened.as_ref(),
            product(whitened.transpose(), true_weights.as_ref()).as_ref(),
        );

        let signal_variance = shift * shift * p * (1.0 - p);
        Ok(Self { columns, shift, signal_variance, shape: settings.shape, loadings, true_weights })
    }

    /// Draws one row.
    pub fn fill(&self, is_member: bool, random: &mut Stream, row: &mut [f32]) {
        let student = StudentT::new(5f32).expect("its degrees of freedom are positive");
        // The mean and the variance of exp(z/2) are e^(1/8) and e^(1/2) − e^(1/4).
        let (mean, deviation) = (0.125f32.exp(), (0.5f32.exp() - 0.25f32.exp()).sqrt());
        row.fill_with(|| match self.shape {
            ColumnShape::Gaussian => random.sample(StandardNormal),
            ColumnShape::Heavy => random.sample(student) * 0.6f32.sqrt(),
            ColumnShape::Skewed => {
                ((random.sample::<f32, _>(StandardNormal) / 2.0).exp() - mean) / deviation
            }
        });
        for factor in 0..self.loadings.ncols() {
            add_scaled(row, random.sample(StandardNormal), self.loadings.col_as_slice(factor));
        }
        if is_member {
            for &column in &self.columns {
                row[column] += self.shift as f32;
            }
        }
    }

    /// For each column of weights, the absolute correlation of its score with that of the true ones.
    pub fn overlaps(&self, weights: MatRef<'_, f64>) -> Vec<f64> {
        // With Σ the rows' covariance, Σ·true_weights is a multiple of s. So a score's covariance with
        // the true one is in proportion to w·s.
        let loadings = widened(self.loadings.as_ref());
        let standardised_lead = |weights: MatRef<'_, f64>| {
            let lead: f64 = self.columns.iter().map(|&column| weights[(column, 0)]).sum();
            let by_factors = product(loadings.transpose(), weights).squared_norm_l2();
            let variance =
                weights.squared_norm_l2() + by_factors + self.signal_variance * lead * lead;
            lead.abs() / variance.sqrt()
        };
        let best = standardised_lead(self.true_weights.as_ref());
        weights
            .col_iter()
            .map(|weights| (standardised_lead(weights.as_mat()) / best).min(1.0))
            .collect()
    }
}
