//! One pass over the rows for all starts at once.
//!
//! A task takes a share of the rows and a tile of the starts. Block by block it projects, sums ψ,
//! takes φ′ and accumulates the gradient while the scores are still in the cache, so no
//! rows × starts matrix ever exists.

use std::ops::Range;

use faer::{Mat, MatMut, MatRef, unzip, zip};

use super::index::Index;
use crate::error::Result;
use crate::exec::{Exec, blocks, shares};
use crate::linalg::Rows;
use crate::linalg::products::{add_product, multiply_into};

/// f32 lanes in the widest vector, and in a cache line.
const LANES: usize = 16;

/// Starts in a tile, and rows in a block. faer's widest kernel takes 96 starts; the tile, its
/// gradients and the block should fit a second-level cache of 1 MB together.
fn tile_and_block(dims: usize) -> (usize, usize) {
    if dims <= 400 { (192, 128) } else { (96, 64) }
}

/// What to take from the rows.
#[derive(Clone, Copy)]
pub struct Pass<'a> {
    pub rows: &'a dyn Rows,
    /// Gives the gradients.
    pub phi: Option<&'a dyn Index>,
    /// Gives the values.
    pub psi: Option<&'a dyn Index>,
    /// How much each row counts in the gradients; the weights have mean 1.
    pub weights: Option<&'a [f32]>,
}

#[derive(Clone)]
pub struct Means {
    /// mean ψ(y), for each direction.
    pub values: Vec<f64>,
    /// mean φ′(y)·x, a column for each direction; no rows without φ.
    pub gradients: Mat<f32>,
}

impl Pass<'_> {
    /// `directions` has a column for each start.
    pub fn run(self, directions: MatRef<'_, f32>, exec: &Exec) -> Result<Means> {
        let (len, starts) = (self.rows.len(), directions.ncols());
        let (tile_len, _) = tile_and_block(self.rows.dims());
        let tiles = exec
            .map(blocks(0..starts, tile_len), |tile| Ok(along_lanes(directions.get(.., tile))))?;
        let shares: Vec<_> = shares(len, 512, 32).collect();
        let tasks =
            tiles.iter().flat_map(|tile| shares.iter().map(move |share| (tile, share.clone())));
        let mut sums = exec.map(tasks, |(tile, share)| self.sums(share, tile.as_ref(), exec))?;

        // Each tile adds up its shares, in order.
        let mut values = vec![0.0; starts];
        let mut gradients =
            Mat::zeros(if self.phi.is_some() { self.rows.dims() } else { 0 }, starts);
        let mut rest = Some(gradients.as_mut());
        let outputs = values.chunks_mut(tile_len).filter_map(|values| {
            let (gradients, later) = rest.take()?.split_at_col_mut(values.len());
            rest = Some(later);
            Some((values, gradients))
        });
        exec.map(outputs.zip(sums.chunks_mut(shares.len())), |((values, gradients), sums)| {
            for (j, mean) in values.iter_mut().enumerate() {
                *mean = sums.iter().map(|(values, _)| values[j]).sum::<f64>() / len as f64;
            }
            let [(_, total), others @ ..] = sums else { return Ok(()) };
            others.iter().for_each(|(_, part)| *total += part);
            let (total, share) = (total.get(..values.len(), ..).transpose(), (len as f32).recip());
            zip!(gradients, total).for_each(|unzip!(mean, sum)| *mean = sum * share);
            Ok(())
        })?;
        Ok(Means { values, gradients })
    }

    /// Σ ψ(y) and Σ φ′(y)·x over a share of the rows; `u` has a row for each start.
    fn sums(
        self,
        share: Range<usize>,
        u: MatRef<'_, f32>,
        exec: &Exec,
    ) -> Result<(Vec<f64>, Mat<f32>)> {
        let ((width, dims), (_, block_len)) = (u.shape(), tile_and_block(u.ncols()));
        let mut gradients = Mat::zeros(width, if self.phi.is_some() { dims } else { 0 });
        let (mut values, mut block_values) = (vec![0.0; width], vec![0.0; width]);
        let mut scores = Mat::<f32>::zeros(width * block_len, 1); // faer aligns it for us
        let mut scratch = Vec::new();

        for range in blocks(share, block_len) {
            exec.check()?;
            let x = self.rows.block(range.clone(), &mut scratch);
            let y = &mut scores.col_as_slice_mut(0)[..width * x.nrows()];
            multiply_into(
                MatMut::from_column_major_slice_mut(y, width, x.nrows()),
                u,
                x.transpose(),
            );
            if let Some(psi) = self.psi {
                block_values.fill(0.0);
                psi.add_values(y, &mut block_values);
                values
                    .iter_mut()
                    .zip(&block_values)
                    .for_each(|(sum, &part)| *sum += f64::from(part));
            }
            if let Some(phi) = self.phi {
                phi.to_slopes(y);
                for (slopes, weight) in
                    y.chunks_mut(width).zip(self.weights.map_or(&[][..], |all| &all[range]))
                {
                    slopes.iter_mut().for_each(|slope| *slope *= weight);
                }
                add_product(
                    gradients.as_mut(),
                    MatRef::from_column_major_slice(y, width, x.nrows()),
                    x,
                );
            }
        }
        Ok((values, gradients))
    }
}

/// Starts run along the vector lanes, padded with zeros, so that no sum crosses lanes.
fn along_lanes(tile: MatRef<'_, f32>) -> Mat<f32> {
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
    use crate::methods::index::index_named;

    fn gaussian(len: usize, number: usize) -> Vec<f32> {
        stream(7, "test", number).sample_iter(StandardNormal).take(len).collect()
    }

    #[test]
    fn each_gradient_agrees_with_finite_differences() {
        let (dims, exec, h) = (5, Exec::new(Some(2)).unwrap(), 2e-3);
        // Skewed rows, so that no index has a gradient near zero by symmetry.
        let rows =
            Matrix::new(gaussian(4000 * dims, 0).iter().map(|x| x + 0.3 * x * x).collect(), dims);
        let u = [0.5, -0.1, 0.7, 0.3, -0.4];
        // Column 0 is u; then u ± h along each axis.
        let shift = |i: usize, j: usize| f32::from(j == 2 * i + 1) - f32::from(j == 2 * i + 2);
        let directions = Mat::from_fn(dims, 1 + 2 * dims, |i, j| u[i] + h * shift(i, j));
        for name in ["relu2", "kurtosis", "abs", "absmax", "skewness"] {
            let index = index_named(name).unwrap();
            let pass = Pass { rows: &rows, phi: Some(&*index), psi: Some(&*index), weights: None };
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
        let (exec, phi, psi) = (
            Exec::new(Some(2)).unwrap(),
            index_named("relu2").unwrap(),
            index_named("abs").unwrap(),
        );
        for (len, dims, starts) in
            [(1, 1, 1), (127, 3, 17), (129, 33, 193), (1025, 2, 385), (2050, 7, 16), (65, 401, 97)]
        {
            let (rows, u) =
                (Matrix::new(gaussian(len * dims, 1), dims), gaussian(dims * starts, 2));
            let weights: Vec<f32> = (0..len).map(|row| (row % 3) as f32).collect();
            let pass =
                Pass { rows: &rows, phi: Some(&*phi), psi: Some(&*psi), weights: Some(&weights) };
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
