//! The embedding of spectral clustering (Ng, Jordan and Weiss): the top eigenvectors of
//! D^−½·W·D^−½ for a Gaussian kernel W, with each row scaled to unit length.
//!
//! W is n × n, so it is built on a sample of landmarks. Other rows take the kernel-weighted mean of
//! the landmarks' places (Nyström's extension).

use faer::{Mat, MatRef};

use crate::error::Result;
use crate::exec::blocks;
use crate::linalg::Matrix;
use crate::linalg::Subspace;
use crate::linalg::products::{dot, narrowed, normalise, product, widened};
use crate::methods::{Context, starts};

/// Each row's scale is its distance to this neighbour (Zelnik-Manor and Perona).
const NEIGHBOUR: usize = 7;

pub struct Embedding {
    /// Which rows are landmarks, in order, and those rows.
    chosen: Vec<usize>,
    landmarks: Matrix,
    scales: Vec<f32>,
    kernel: Matrix,
    /// D^−½
    damping: Vec<f64>,
    pub subspace: Subspace,
    pub taken: usize,
}

impl Embedding {
    pub fn new(context: &Context<'_>) -> Result<Self> {
        let (rows, settings) = (&context.prepared.rows, &context.settings.baselines);
        let mut chosen = starts::shuffled_rows(context);
        chosen.truncate(settings.landmarks);
        chosen.sort_unstable();
        let (landmarks, len) = (rows.select(&chosen), chosen.len());
        let scales = context.exec.map(blocks(0..len, 128), |range| {
            let distances = squared_distances(&landmarks, range, &landmarks);
            Ok((0..distances.ncols()).map(|j| scale(distances.col_as_slice(j))).collect::<Vec<_>>())
        })?;
        let scales = scales.concat();
        let kernel = Matrix::from_blocks(len, len, context.exec, |range, mut out| {
            let distances = squared_distances(&landmarks, range.clone(), &landmarks);
            for (j, row) in range.enumerate() {
                let weight = |i: usize| {
                    (-exponent(distances[(i, j)], scales[i], scales[row], context)).exp()
                };
                // The floor keeps a far row joined to the rest, so that it is no cluster of its own.
                (0..len)
                    .for_each(|i| out[(j, i)] = if i == row { 0.0 } else { weight(i).max(1e-12) });
            }
        })?;
        let damping = kernel
            .iter()
            .map(|row| row.iter().map(|&weight| f64::from(weight)).sum::<f64>().sqrt().recip())
            .collect();
        let subspace = Subspace::new(starts::gaussian(
            len,
            context.settings.cure.clusters.min(len),
            0,
            context,
        ));
        Ok(Self { chosen, landmarks, scales, kernel, damping, subspace, taken: 0 })
    }

    pub fn step(&mut self, context: &Context<'_>) -> Result<()> {
        self.subspace.step(|vectors| {
            let input = narrowed(damped(vectors, &self.damping).as_ref());
            let output = Matrix::from_blocks(
                input.nrows(),
                input.ncols(),
                context.exec,
                |range, mut out| {
                    out.copy_from(product(self.kernel.view().get(range, ..), input.as_ref()));
                },
            )?;
            Ok(damped(widened(output.view()).as_ref(), &self.damping))
        })?;
        self.taken += 1;
        Ok(())
    }

    /// Every row's place.
    pub fn places(&self, context: &Context<'_>) -> Result<Matrix> {
        let (rows, vectors) = (&context.prepared.rows, &self.subspace.vectors);
        let spread = damped(vectors.as_ref(), &self.damping);
        let spread = Mat::from_fn(spread.nrows(), spread.ncols(), |i, k| {
            (spread[(i, k)] / self.subspace.values[k].abs().max(1e-6)) as f32
        });
        Matrix::from_blocks(rows.len(), vectors.ncols(), context.exec, |range, mut out| {
            let mut distances = (self.chosen.len() < rows.len())
                .then(|| squared_distances(rows, range.clone(), &self.landmarks));
            for (j, row) in range.enumerate() {
                let mut place: Vec<f32> = match (self.chosen.binary_search(&row), &mut distances) {
                    (Err(_), Some(distances)) => {
                        let weights = self.weights(distances.col_as_slice_mut(j), context);
                        (0..spread.ncols())
                            .map(|k| dot(weights, spread.col_as_slice(k)) as f32)
                            .collect()
                    }
                    (Ok(landmark) | Err(landmark), _) => {
                        vectors.row(landmark).iter().map(|&x| x as f32).collect()
                    }
                };
                normalise(&mut place);
                place
                    .into_iter()
                    .enumerate()
                    .for_each(|(k, x)| out[(j, k)] = if x.is_finite() { x } else { 0.0 });
            }
        })
    }

    /// Turns a row's squared distances into kernel weights, the largest being 1.
    fn weights<'a>(&self, distances: &'a mut [f32], context: &Context<'_>) -> &'a [f32] {
        let own = scale(distances);
        distances
            .iter_mut()
            .zip(&self.scales)
            .for_each(|(x, &other)| *x = exponent(*x, own, other, context));
        let least = distances.iter().copied().fold(f32::MAX, f32::min);
        distances.iter_mut().for_each(|x| *x = (least - *x).exp());
        distances
    }
}

fn exponent(squared_distance: f32, scale: f32, other_scale: f32, context: &Context<'_>) -> f32 {
    squared_distance / (scale * other_scale * context.settings.baselines.bandwidth.powi(2) as f32)
}

fn damped(vectors: MatRef<'_, f64>, damping: &[f64]) -> Mat<f64> {
    Mat::from_fn(vectors.nrows(), vectors.ncols(), |i, k| vectors[(i, k)] * damping[i])
}

/// A column for each row in `range`, with its squared distance to every landmark.
fn squared_distances(rows: &Matrix, range: std::ops::Range<usize>, landmarks: &Matrix) -> Mat<f32> {
    let mut distances = product(landmarks.view(), rows.view().get(range.clone(), ..).transpose());
    let squares: Vec<f32> = landmarks.iter().map(|row| dot(row, row) as f32).collect();
    for (j, row) in range.map(|row| rows.row(row)).enumerate() {
        let own = dot(row, row) as f32;
        for (x, other) in distances.col_as_slice_mut(j).iter_mut().zip(&squares) {
            // What is left for equal rows is rounding.
            *x = Some(own + other - 2.0 * *x).filter(|&x| x > 1e-5 * (own + other)).unwrap_or(0.0);
        }
    }
    distances
}

/// Copies of a row are not its neighbours, or a repeated row would have no scale.
fn scale(squared_distances: &[f32]) -> f32 {
    let mut others: Vec<f32> = squared_distances.iter().copied().filter(|&x| x > 0.0).collect();
    match others.len().min(NEIGHBOUR) {
        0 => 1.0,
        count => others.select_nth_unstable_by(count - 1, f32::total_cmp).1.sqrt(),
    }
}
