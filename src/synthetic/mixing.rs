//! The affine map x = A·x₀ + mean, which gives the rows a covariance other than the identity.

use faer::Mat;
use rand::RngExt;
use rand_distr::StandardNormal;

use super::settings::{ModelKind, SyntheticSettings};
use crate::error::Result;
use crate::exec::stream;
use crate::linalg::ensure_room;
use crate::linalg::products::{column, eigen, narrowed, product, widened};

/// The map that a model applies to its rows.
pub struct MixingMap {
    /// The matrix A, in double and in single precision.
    pub matrix: Mat<f64>,
    pub matrix_f32: Mat<f32>,
    pub mean: Vec<f32>,
    /// A column in the direction of A⁻ᵀ·u*. These weights on x recover ν, up to scale and shift.
    pub true_weights: Mat<f64>,
}

impl MixingMap {
    /// Returns `None` if the settings ask for no map. `planted` is the direction u*.
    pub fn new(settings: &SyntheticSettings, planted: &[f32], seed: u64) -> Result<Option<Self>> {
        let dims = settings.dims;
        let has_stretched_classes = settings.model == ModelKind::Stretched;
        if !has_stretched_classes && settings.stretch == 1.0 {
            return Ok(None);
        }
        // Several matrices of this size exist at once.
        ensure_room(dims, dims, 8 * size_of::<f64>())?;
        let planted = widened(column(planted));
        let mut matrix = Mat::identity(dims, dims);
        let mut mean = Mat::zeros(dims, 1);
        let mut true_weights = planted.clone();

        if has_stretched_classes {
            // The class means are ±separation·u*. Each class has variance 1 along u*, and
            // variances from 1 to spread² on random axes across it.
            let SyntheticSettings { p, separation, spread, .. } = *settings;
            let project_along = product(planted.as_ref(), planted.transpose());
            let project_across = &matrix - &project_along;
            let axes = random_rotation(dims, seed, 0)?;
            let spreading = with_singular_values(&axes, &axes, &|t| spread.powf(1.0 - t));
            let spread_across = product(spreading.as_ref(), project_across.as_ref());
            // This undoes the standardisation of ν.
            let signal_sd = (1.0 + 4.0 * p * (1.0 - p) * separation * separation).sqrt();
            matrix = product(project_across.as_ref(), spread_across.as_ref())
                + project_along * signal_sd;
            mean = &planted * ((2.0 * p - 1.0) * separation);
        }
        if settings.stretch != 1.0 {
            let left = random_rotation(dims, seed, 1)?;
            let right = random_rotation(dims, seed, 2)?;
            let stretching = with_singular_values(&left, &right, &|t| settings.stretch.powf(t));
            let inverse_transpose =
                with_singular_values(&left, &right, &|t| settings.stretch.powf(-t));
            matrix = product(stretching.as_ref(), matrix.as_ref());
            mean = product(stretching.as_ref(), mean.as_ref());
            true_weights = product(inverse_transpose.as_ref(), true_weights.as_ref());
        }
        let mean = mean.col(0).iter().map(|&mean| mean as f32).collect();
        Ok(Some(Self { matrix_f32: narrowed(matrix.as_ref()), matrix, mean, true_weights }))
    }
}

/// Orthonormal axes in uniformly random directions: the eigenvectors of a symmetric Gaussian matrix.
/// Each `number` gives an independent one.
fn random_rotation(dims: usize, seed: u64, number: usize) -> Result<Mat<f64>> {
    let mut random = stream(seed, "rotation", number);
    let gaussian = Mat::<f64>::from_fn(dims, dims, |_, _| random.sample(StandardNormal));
    let (_, axes) = eigen((&gaussian + gaussian.transpose()).as_ref())?;
    Ok(axes)
}

/// left · diag(value(t)) · rightᵀ, where t runs evenly from 0 to 1.
fn with_singular_values(left: &Mat<f64>, right: &Mat<f64>, value: &dyn Fn(f64) -> f64) -> Mat<f64> {
    let dims = left.ncols();
    let values: Vec<f64> = (0..dims).map(|k| value(k as f64 / (dims - 1).max(1) as f64)).collect();
    let scaled = Mat::from_fn(dims, dims, |i, k| left[(i, k)] * values[k]);
    product(scaled.as_ref(), right.transpose())
}
