//! The embedding of spectral clustering (Ng, Jordan and Weiss): the top eigenvectors of
//! D^−½·W·D^−½ for a Gaussian kernel W with degrees D, with each row scaled to unit length.
//!
//! W would be n × n, so it is built on a sample of landmarks. Any other row gets the kernel-weighted
//! mean of the landmarks' coordinates (Nyström's extension).

use faer::{Mat, MatRef};

use super::landmarks::{Landmarks, distances_to_weights, local_scale};
use crate::error::Result;
use crate::exec::blocks;
use crate::linalg::products::{dot, narrowed, normalise, product, widened};
use crate::linalg::{Matrix, Subspace};
use crate::methods::context::Context;
use crate::methods::starts;

/// The least kernel weight. It keeps a far row connected, so that it is no cluster of its own.
const MIN_WEIGHT: f32 = 1e-12;
/// The distances of this many rows are taken at once, which keeps them in the cache.
const ROWS_PER_BLOCK: usize = 32;

/// The kernel of the landmarks, and the search for its top eigenvectors.
pub struct SpectralEmbedding {
    /// The numbers of the rows that are landmarks, in rising order.
    landmark_rows: Vec<usize>,
    landmarks: Landmarks,
    /// The local scale of each landmark.
    scales: Vec<f32>,
    /// W
    kernel: Matrix,
    /// The diagonal of D^−½.
    inverse_root_degrees: Vec<f64>,
    lanczos: Subspace,
    pub steps_taken: usize,
}

impl SpectralEmbedding {
    pub fn new(context: &Context<'_>) -> Result<Self> {
        let mut landmark_rows = starts::shuffled_rows(context);
        landmark_rows.truncate(context.settings.baselines.landmarks);
        landmark_rows.sort_unstable();
        let rows = context.prepared.rows.select(&landmark_rows);
        let len = rows.len();
        let landmarks = Landmarks::new(&rows);
        let width = context.settings.baselines.bandwidth.powi(2) as f32;

        let scales_by_block = context.exec.map(blocks(0..len, 128), |range| {
            let distances = landmarks.squared_distances(&rows, range);
            let scales = (0..distances.ncols()).map(|j| local_scale(distances.col_as_slice(j)));
            Ok(scales.collect::<Vec<_>>())
        })?;
        let scales = scales_by_block.concat();
        let kernel = Matrix::from_blocks(len, len, context.exec, |range, mut out| {
            let distances = landmarks.squared_distances(&rows, range.clone());
            for (j, row) in range.enumerate() {
                for i in 0..len {
                    let exponent = distances[(i, j)] / (scales[i] * scales[row] * width);
                    out[(j, i)] = if i == row { 0.0 } else { (-exponent).exp().max(MIN_WEIGHT) };
                }
            }
        })?;
        let degree = |weights: &[f32]| weights.iter().map(|&weight| f64::from(weight)).sum::<f64>();
        let inverse_root_degrees = kernel.iter().map(|row| degree(row).sqrt().recip()).collect();

        let clusters = context.settings.cure.clusters.min(len);
        let lanczos = Subspace::new(starts::gaussian(len, clusters, 0, context));
        Ok(Self {
            landmark_rows,
            landmarks,
            scales,
            kernel,
            inverse_root_degrees,
            lanczos,
            steps_taken: 0,
        })
    }

    /// How far the current vectors are from being eigenvectors.
    pub fn residual(&self) -> f64 {
        self.lanczos.residual
    }

    /// Takes one Lanczos step, which multiplies some vectors by D^−½·W·D^−½.
    pub fn step(&mut self, context: &Context<'_>) -> Result<()> {
        self.lanczos.step(|vectors| {
            let input = narrowed(scale_rows(vectors, &self.inverse_root_degrees).as_ref());
            let (len, count) = input.shape();
            let output = Matrix::from_blocks(len, count, context.exec, |range, mut out| {
                out.copy_from(product(self.kernel.view().get(range, ..), input.as_ref()));
            })?;
            Ok(scale_rows(widened(output.view()).as_ref(), &self.inverse_root_degrees))
        })?;
        self.steps_taken += 1;
        Ok(())
    }

    /// The coordinates of every row in the embedding.
    pub fn coordinates(&self, context: &Context<'_>) -> Result<Matrix> {
        let rows = &context.prepared.rows;
        let vectors = &self.lanczos.vectors;
        // A row with kernel weights w has coordinates proportional to wᵀ·D^−½·V·Λ⁻¹.
        let scaled = scale_rows(vectors.as_ref(), &self.inverse_root_degrees);
        let extension = Mat::from_fn(scaled.nrows(), scaled.ncols(), |i, k| {
            (scaled[(i, k)] / self.lanczos.values[k].abs().max(1e-6)) as f32
        });
        let all_are_landmarks = self.landmark_rows.len() == rows.len();
        let width = context.settings.baselines.bandwidth.powi(2) as f32;
        let inverse_scales: Vec<_> =
            self.scales.iter().map(|scale| (scale * width).recip()).collect();
        Matrix::from_blocks(rows.len(), vectors.ncols(), context.exec, |block, mut out| {
            for range in blocks(block.clone(), ROWS_PER_BLOCK) {
                let mut distances = if all_are_landmarks {
                    Mat::new()
                } else {
                    self.landmarks.squared_distances(rows, range.clone())
                };
                for (j, row) in range.enumerate() {
                    let mut point: Vec<f32> = match self.landmark_rows.binary_search(&row) {
                        Ok(landmark) => vectors.row(landmark).iter().map(|&x| x as f32).collect(),
                        Err(_) => {
                            let weights = distances.col_as_slice_mut(j);
                            distances_to_weights(weights, &inverse_scales);
                            let coordinate = |k| dot(weights, extension.col_as_slice(k)) as f32;
                            (0..extension.ncols()).map(coordinate).collect()
                        }
                    };
                    normalise(&mut point);
                    for (k, x) in point.into_iter().enumerate() {
                        out[(row - block.start, k)] = if x.is_finite() { x } else { 0.0 };
                    }
                }
            }
        })
    }
}

/// diag(factors)·matrix
fn scale_rows(matrix: MatRef<'_, f64>, factors: &[f64]) -> Mat<f64> {
    Mat::from_fn(matrix.nrows(), matrix.ncols(), |i, k| matrix[(i, k)] * factors[i])
}
