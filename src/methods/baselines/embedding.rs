//! The embedding of spectral clustering (Ng, Jordan and Weiss): the top eigenvectors of
//! D^−½·W·D^−½ for a Gaussian kernel W with degrees D, with each row scaled to unit length.
//!
//! W would be n × n, so it is built on a sample of landmarks. Any other row gets the kernel-weighted
//! mean of the landmarks' coordinates (Nyström's extension).

use std::ops::Range;

use faer::{Mat, MatRef};

use crate::error::Result;
use crate::exec::blocks;
use crate::linalg::products::{dot, narrowed, normalise, product, widened};
use crate::linalg::{Matrix, Subspace};
use crate::methods::context::Context;
use crate::methods::starts;

/// A row's local scale is its distance to this neighbour, as in Zelnik-Manor and Perona.
const SCALE_NEIGHBOUR: usize = 7;
/// The least kernel weight. It keeps a far row connected, so that it is no cluster of its own.
const MIN_WEIGHT: f32 = 1e-12;
/// A squared distance below this share of the two squared norms is rounding, and is taken as 0.
const ROUNDING: f32 = 1e-5;

/// The kernel of the landmarks, and the search for its top eigenvectors.
pub struct SpectralEmbedding {
    /// The numbers of the rows that are landmarks, in rising order.
    landmark_rows: Vec<usize>,
    landmarks: Matrix,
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
        let landmarks = context.prepared.rows.select(&landmark_rows);
        let len = landmarks.len();

        let scales_by_block = context.exec.map(blocks(0..len, 128), |range| {
            let distances = squared_distances(&landmarks, range, &landmarks);
            let scales = (0..distances.ncols()).map(|j| local_scale(distances.col_as_slice(j)));
            Ok(scales.collect::<Vec<_>>())
        })?;
        let scales = scales_by_block.concat();
        let kernel = Matrix::from_blocks(len, len, context.exec, |range, mut out| {
            let distances = squared_distances(&landmarks, range.clone(), &landmarks);
            for (j, row) in range.enumerate() {
                for i in 0..len {
                    let exponent = exponent(distances[(i, j)], scales[i], scales[row], context);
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
        Matrix::from_blocks(rows.len(), vectors.ncols(), context.exec, |range, mut out| {
            let mut distances = if all_are_landmarks {
                Mat::new()
            } else {
                squared_distances(rows, range.clone(), &self.landmarks)
            };
            for (j, row) in range.enumerate() {
                let mut point: Vec<f32> = match self.landmark_rows.binary_search(&row) {
                    Ok(landmark) => vectors.row(landmark).iter().map(|&x| x as f32).collect(),
                    Err(_) => {
                        let weights = distances.col_as_slice_mut(j);
                        self.distances_to_weights(weights, context);
                        let coordinate = |k| dot(weights, extension.col_as_slice(k)) as f32;
                        (0..extension.ncols()).map(coordinate).collect()
                    }
                };
                normalise(&mut point);
                for (k, x) in point.into_iter().enumerate() {
                    out[(j, k)] = if x.is_finite() { x } else { 0.0 };
                }
            }
        })
    }

    /// Replaces a row's squared distances to the landmarks by its kernel weights. They are scaled
    /// so that the largest is 1, since those of a far row would otherwise all underflow.
    fn distances_to_weights(&self, values: &mut [f32], context: &Context<'_>) {
        let scale = local_scale(values);
        for (value, &landmark_scale) in values.iter_mut().zip(&self.scales) {
            *value = exponent(*value, scale, landmark_scale, context);
        }
        let smallest = values.iter().copied().fold(f32::MAX, f32::min);
        for value in values {
            *value = (smallest - *value).exp();
        }
    }
}

/// The kernel weight of two rows with these local scales is exp(−exponent).
fn exponent(squared_distance: f32, scale: f32, other_scale: f32, context: &Context<'_>) -> f32 {
    squared_distance / (scale * other_scale * context.settings.baselines.bandwidth.powi(2) as f32)
}

/// diag(factors)·matrix
fn scale_rows(matrix: MatRef<'_, f64>, factors: &[f64]) -> Mat<f64> {
    Mat::from_fn(matrix.nrows(), matrix.ncols(), |i, k| matrix[(i, k)] * factors[i])
}

/// A column for each row in `range`, with its squared distance to every landmark.
fn squared_distances(rows: &Matrix, range: Range<usize>, landmarks: &Matrix) -> Mat<f32> {
    let mut distances = product(landmarks.view(), rows.view().get(range.clone(), ..).transpose());
    let landmark_squares: Vec<f32> = landmarks.iter().map(|row| dot(row, row) as f32).collect();
    for (j, row) in range.map(|row| rows.row(row)).enumerate() {
        let row_square = dot(row, row) as f32;
        for (cell, square) in distances.col_as_slice_mut(j).iter_mut().zip(&landmark_squares) {
            let squares = row_square + square;
            let distance = squares - 2.0 * *cell;
            *cell = if distance > ROUNDING * squares { distance } else { 0.0 };
        }
    }
    distances
}

/// The distance from a row to its [`SCALE_NEIGHBOUR`]-th nearest landmark. Copies of the row do not
/// count, or a repeated row would have a scale of 0.
fn local_scale(squared_distances: &[f32]) -> f32 {
    let mut others: Vec<f32> = squared_distances.iter().copied().filter(|&x| x > 0.0).collect();
    if others.is_empty() {
        return 1.0;
    }
    let position = others.len().min(SCALE_NEIGHBOUR) - 1;
    let (_, squared_distance, _) = others.select_nth_unstable_by(position, f32::total_cmp);
    squared_distance.sqrt()
}
