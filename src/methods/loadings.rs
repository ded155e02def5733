//! How the standardised columns and the principal components are related.

use faer::{Mat, MatRef};

use crate::linalg::products::{column, narrowed, normalise, product};
use crate::prepare::Prepared;

pub struct Loadings {
    /// The unit principal axes, as columns, with a row for each of the table's columns.
    axes: Mat<f32>,
    /// Each column's correlation with each component.
    correlations: Mat<f32>,
    /// Each component's standard deviation before whitening.
    deviations: Vec<f64>,
}

impl Loadings {
    /// The prepared rows must be whitened principal components.
    pub fn new(prepared: &Prepared) -> Self {
        let rank = prepared.rank();
        let (_, factors) = prepared.standard_units();
        let deviations: Vec<_> = prepared.variances().into_iter().map(f64::sqrt).collect();
        let weights = prepared.weights(Mat::identity(rank, rank).as_ref());
        let axes = Mat::from_fn(factors.len(), rank, |j, k| {
            if factors[j] > 0.0 { weights[(j, k)] / factors[j] * deviations[k] } else { 0.0 }
        });
        let mut correlations =
            Mat::from_fn(factors.len(), rank, |j, k| axes[(j, k)] * deviations[k]);
        for mut of_column in correlations.row_iter_mut() {
            // A standardised column has variance 1. Under a common scale it can have more.
            let deviation = of_column.norm_l2().max(1.0);
            of_column /= deviation;
        }
        Self {
            axes: narrowed(axes.as_ref()),
            correlations: narrowed(correlations.as_ref()),
            deviations,
        }
    }

    pub fn leading_axes(&self, rank: usize) -> MatRef<'_, f32> {
        self.axes.get(.., ..rank)
    }

    /// How the unwhitened components move, on average, as the score along a direction rises. It is a
    /// unit vector.
    pub fn shift(&self, direction: &[f32]) -> Vec<f32> {
        let mut shift: Vec<_> = direction
            .iter()
            .zip(&self.deviations)
            .map(|(weight, &sd)| weight * sd as f32)
            .collect();
        normalise(&mut shift);
        shift
    }

    /// The size of the largest correlation between a column and the score along a unit direction.
    pub fn largest_correlation(&self, direction: &[f32]) -> f64 {
        product(self.correlations.get(.., ..direction.len()), column(direction)).norm_max().into()
    }
}
