//! The fused kernel: one pass over the rows gives the index and its gradient for all starts.
//!
//! A task takes a share of the rows and a tile of the starts. Block by block it projects, sums ψ,
//! takes φ′ and accumulates the gradient while the scores are still in the cache, so no
//! rows × starts matrix ever exists.

use std::ops::Range;

use faer::{Mat, MatMut, MatRef, unzip, zip};

use super::index::Index;
use crate::error::Result;
use crate::exec::{Exec, blocks, shares, vectorised};
use crate::linalg::Rows;
use crate::linalg::products::{LANES, add_product, multiply_into, sum_of_lanes};

/// The number of starts in a tile, and of rows in a block. faer's widest kernel takes 96 starts. The
/// tile, its gradients and the block should fit a second-level cache of 1 MB together.
fn tile_and_block_len(dims: usize) -> (usize, usize) {
    if dims <= 400 { (192, 128) } else { (96, 64) }
}

/// What one pass over the rows is to compute.
#[derive(Clone, Copy)]
pub struct KernelPass<'a> {
    pub rows: &'a dyn Rows,
    /// The index whose gradients are wanted, if any.
    pub phi: Option<&'a dyn Index>,
    /// The index whose values are wanted, if any.
    pub psi: Option<&'a dyn Index>,
    /// How much each row counts in the gradients. The weights have mean 1.
    pub weights: Option<&'a [f32]>,
}

/// The result of a pass, where y = ⟨x, u⟩ is the score of a row x along a direction u.
#[derive(Clone)]
pub struct Means {
    /// mean ψ(y) for each direction.
    pub values: Vec<f64>,
    /// mean[φ′(y)·x], with a column for each direction. It has no rows if there was no φ.
    pub gradients: Mat<f32>,
}

/// The result of one task: Σ ψ(y) and Σ φ′(y)·x over its rows, with a row for each start of its tile.
struct PartialSums {
    values: Vec<f64>,
    gradients: Mat<f32>,
}

impl KernelPass<'_> {
    /// `directions` has a column for each start.
    pub fn run(self, directions: MatRef<'_, f32>, exec: &Exec) -> Result<Means> {
        let len = self.rows.len();
        let starts = directions.ncols();
        if starts == 1 {
            return self.run_one(directions, exec);
        }
        let (tile_len, _) = tile_and_block_len(self.rows.dims());
        let tiles = exec.map(blocks(0..starts, tile_len), |tile| {
            Ok(transposed_and_padded(directions.get(.., tile)))
        })?;
        let shares: Vec<_> = shares(len, 512, 32).collect();
        let tasks =
            tiles.iter().flat_map(|tile| shares.iter().map(move |share| (tile, share.clone())));
        let mut sums = exec.map(tasks, |(tile, share)| self.sums(share, tile.as_ref(), exec))?;

        // Each tile gets its own part of the output, and adds up its shares in a fixed order.
        let mut values = vec![0.0; starts];
        let mut gradients = Mat::zeros(self.gradient_dims(), starts);
        let mut outputs = Vec::new();
        let mut later_columns = gradients.as_mut();
        for tile_values in values.chunks_mut(tile_len) {
            let (tile_gradients, rest) = later_columns.split_at_col_mut(tile_values.len());
            outputs.push((tile_values, tile_gradients));
            later_columns = rest;
        }
        let sums_by_tile = sums.chunks_mut(shares.len());
        exec.map(outputs.into_iter().zip(sums_by_tile), |((values, gradients), sums)| {
            for (j, mean) in values.iter_mut().enumerate() {
                *mean = sums.iter().map(|share| share.values[j]).sum::<f64>() / len as f64;
            }
            let [first, others @ ..] = sums else { return Ok(()) };
            for share in others {
                first.gradients += &share.gradients;
            }
            let total = first.gradients.get(..values.len(), ..).transpose();
            let row_weight = (len as f32).recip();
            zip!(gradients, total).for_each(|unzip!(mean, sum)| *mean = sum * row_weight);
            Ok(())
        })?;
        Ok(Means { values, gradients })
    }

    /// A tile would leave all lanes but one idle, so a single direction has its lanes along the row.
    fn run_one(self, direction: MatRef<'_, f32>, exec: &Exec) -> Result<Means> {
        let len = self.rows.len();
        let mut u: Vec<_> = direction.col(0).iter().copied().collect();
        u.resize(u.len().next_multiple_of(LANES), 0.0);
        let sums = exec.map(shares(len, 512, 32), |share| self.sums_of_one(share, &u, exec))?;
        let value = sums.iter().map(|(value, _)| value).sum::<f64>() / len as f64;
        let mean =
            |i: usize| sums.iter().map(|(_, gradient)| gradient[i]).sum::<f64>() / len as f64;
        let gradients = Mat::from_fn(self.gradient_dims(), 1, |i, _| mean(i) as f32);
        Ok(Means { values: vec![value], gradients })
    }

    /// Σ ψ(y) and Σ φ′(y)·x for one direction, which is padded with zeros to whole vectors. A row is
    /// read in whole vectors too. What they take from the next row meets those zeros, or is dropped.
    fn sums_of_one(self, share: Range<usize>, u: &[f32], exec: &Exec) -> Result<(f64, Vec<f64>)> {
        let dims = self.rows.dims();
        let (_, block_len) = tile_and_block_len(dims);
        let mut value = 0.0;
        let mut gradient = vec![0.0; u.len()];
        let (mut x, mut y, mut scratch) = (Vec::new(), Vec::new(), Vec::new());
        for range in blocks(share, block_len) {
            exec.check()?;
            x.clear();
            x.extend_from_slice(self.rows.values(range.clone(), &mut scratch));
            x.extend([0.0; LANES]);
            y.resize(range.len(), 0.0);
            project(&x, dims, u, &mut y);
            if let Some(psi) = self.psi {
                let mut sum = [0.0];
                psi.add_values(&y, &mut sum);
                value += f64::from(sum[0]);
            }
            if let Some(phi) = self.phi {
                phi.to_slopes(&mut y);
                if let Some(weights) = self.weights {
                    for (slope, weight) in y.iter_mut().zip(&weights[range]) {
                        *slope *= weight;
                    }
                }
                add_weighted_rows(&x, dims, &y, &mut gradient);
            }
        }
        Ok((value, gradient))
    }

    fn gradient_dims(self) -> usize {
        if self.phi.is_some() { self.rows.dims() } else { 0 }
    }

    /// Runs one task. `u` has a row for each start of the tile.
    fn sums(self, share: Range<usize>, u: MatRef<'_, f32>, exec: &Exec) -> Result<PartialSums> {
        let width = u.nrows();
        let (_, block_len) = tile_and_block_len(u.ncols());
        let mut gradients = Mat::zeros(width, self.gradient_dims());
        let mut values = vec![0.0; width];
        let mut block_values = vec![0.0; width];
        // This buffer is a matrix only so that faer aligns it.
        let mut scores = Mat::<f32>::zeros(width * block_len, 1);
        let mut scratch = Vec::new();

        for range in blocks(share, block_len) {
            exec.check()?;
            let x = self.rows.block(range.clone(), &mut scratch);
            let y = &mut scores.col_as_slice_mut(0)[..width * x.nrows()];
            let y_matrix = MatMut::from_column_major_slice_mut(y, width, x.nrows());
            multiply_into(y_matrix, u, x.transpose());
            if let Some(psi) = self.psi {
                // A block is summed in f32, and the blocks in f64.
                block_values.fill(0.0);
                psi.add_values(y, &mut block_values);
                for (sum, &part) in values.iter_mut().zip(&block_values) {
                    *sum += f64::from(part);
                }
            }
            if let Some(phi) = self.phi {
                phi.to_slopes(y);
                if let Some(weights) = self.weights {
                    for (slopes, weight) in y.chunks_mut(width).zip(&weights[range]) {
                        for slope in slopes {
                            *slope *= weight;
                        }
                    }
                }
                let slopes = MatRef::from_column_major_slice(y, width, x.nrows());
                add_product(gradients.as_mut(), slopes, x);
            }
        }
        Ok(PartialSums { values, gradients })
    }
}

/// y = X·u, for padded rows and a padded direction.
fn project(x: &[f32], dims: usize, u: &[f32], y: &mut [f32]) {
    vectorised(
        #[inline(always)]
        || {
            for (row, score) in y.iter_mut().enumerate() {
                let (row, _) = x[row * dims..][..u.len()].as_chunks::<LANES>();
                let mut sums = [0.0; LANES];
                for (values, weights) in row.iter().zip(u.as_chunks::<LANES>().0) {
                    for lane in 0..LANES {
                        sums[lane] += values[lane] * weights[lane];
                    }
                }
                *score = sum_of_lanes(sums);
            }
        },
    );
}

/// sums += Xᵀ·weights, for padded rows and padded sums.
fn add_weighted_rows(x: &[f32], dims: usize, weights: &[f32], sums: &mut [f64]) {
    vectorised(
        #[inline(always)]
        || {
            for (part, sums) in sums.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
                let mut of_block = [0.0; LANES];
                for (row, weight) in weights.iter().enumerate() {
                    let values = &x[row * dims + part * LANES..][..LANES];
                    for lane in 0..LANES {
                        of_block[lane] += weight * values[lane];
                    }
                }
                for lane in 0..LANES {
                    sums[lane] += f64::from(of_block[lane]);
                }
            }
        },
    );
}

/// A tile with a row for each start, padded with zeros to a whole number of vectors. Each start then
/// has a vector lane of its own, so that no sum crosses lanes.
fn transposed_and_padded(tile: MatRef<'_, f32>) -> Mat<f32> {
    let mut u = Mat::zeros(tile.ncols().next_multiple_of(LANES), tile.nrows());
    u.get_mut(..tile.ncols(), ..).copy_from(tile.transpose());
    u
}

#[cfg(test)]
mod tests {
    use rand::RngExt;
    use rand_distr::StandardNormal;

    use super::*;
    use crate::exec::stream;
    use crate::linalg::Matrix;
    use crate::methods::index::BuiltinIndex;

    fn gaussian(len: usize, number: usize) -> Vec<f32> {
        stream(7, "test", number).sample_iter(StandardNormal).take(len).collect()
    }

    #[test]
    fn each_gradient_agrees_with_finite_differences() {
        let dims = 5;
        let h = 2e-3;
        let exec = Exec::new(Some(2)).unwrap();
        // Skewed rows, so that no index has a gradient near zero by symmetry.
        let rows =
            Matrix::new(gaussian(4000 * dims, 0).iter().map(|x| x + 0.3 * x * x).collect(), dims);
        let u = [0.5, -0.1, 0.7, 0.3, -0.4];
        // Column 0 is u; then u ± h along each axis.
        let shift = |i: usize, j: usize| f32::from(j == 2 * i + 1) - f32::from(j == 2 * i + 2);
        let directions = Mat::from_fn(dims, 1 + 2 * dims, |i, j| u[i] + h * shift(i, j));
        for builtin in BuiltinIndex::ALL {
            let name = builtin.name();
            let index = builtin.function();
            let pass =
                KernelPass { rows: &rows, phi: Some(&*index), psi: Some(&*index), weights: None };
            let Means { values, gradients } = pass.run(directions.as_ref(), &exec).unwrap();
            for i in 0..dims {
                let difference = (values[2 * i + 1] - values[2 * i + 2]) / f64::from(2.0 * h);
                let error = (difference - f64::from(gradients[(i, 0)])).abs();
                assert!(
                    error < 3e-3 * f64::from(gradients.col(0).norm_l2()),
                    "{name}, axis {i}: {error}"
                );
            }
        }
    }

    #[test]
    fn it_agrees_with_plain_sums_on_either_side_of_every_block_and_tile() {
        let exec = Exec::new(Some(2)).unwrap();
        let phi = BuiltinIndex::Relu2.function();
        let psi = BuiltinIndex::Abs.function();
        for (len, dims, starts) in [
            (1, 1, 1),
            (1030, 16, 1),
            (129, 35, 1),
            (127, 3, 17),
            (129, 33, 193),
            (1025, 2, 385),
            (2050, 7, 16),
            (65, 401, 97),
        ] {
            let rows = Matrix::new(gaussian(len * dims, 1), dims);
            let u = gaussian(dims * starts, 2);
            let weights: Vec<f32> = (0..len).map(|row| (row % 3) as f32).collect();
            let pass = KernelPass {
                rows: &rows,
                phi: Some(&*phi),
                psi: Some(&*psi),
                weights: Some(&weights),
            };
            let means = pass.run(MatRef::from_column_major_slice(&u, dims, starts), &exec).unwrap();
            for (j, u) in u.chunks(dims).enumerate() {
                let score = |row| {
                    rows.row(row)
                        .iter()
                        .zip(u)
                        .map(|(&x, &u)| f64::from(x) * f64::from(u))
                        .sum::<f64>()
                };
                let y: Vec<f64> = (0..len).map(score).collect();
                let close = |ours: f64, sum: f64| {
                    (ours - sum / len as f64).abs() < 1e-4 * (1.0 + ours.abs())
                };
                assert!(close(means.values[j], y.iter().map(|y| -y.abs()).sum()));
                for i in 0..dims {
                    let terms = (0..len).map(|row| {
                        f64::from(weights[row] * rows.row(row)[i]) * 2.0 * y[row].max(0.0)
                    });
                    assert!(
                        close(means.gradients[(i, j)].into(), terms.sum()),
                        "{len} x {dims} x {starts}"
                    );
                }
            }
        }
    }
}
