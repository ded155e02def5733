//! One pass over the rows for all starts at once.
//!
//! A task takes a share of the rows and a tile of the starts. Block by block it projects, sums ψ,
//! takes φ′ and accumulates the gradient while the scores are still in the cache, so no
//! rows × starts matrix ever exists.

use std::ops::Range;

use faer::{Mat, MatMut, MatRef};

use super::index::Index;
use crate::error::Result;
use crate::exec::{Exec, blocks, shares};
use crate::rows::Rows;
use crate::rows::products::{add_product, multiply_into};

/// Starts in a task: two panels of faer's widest kernel.
const TILE: usize = 192;
/// Rows in a block. Its scores take 96 kB, and stay in the second-level cache.
const BLOCK: usize = 128;
/// f32 lanes in the widest vector, and in a cache line.
const LANES: usize = 16;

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
        let dims = if self.phi.is_some() { self.rows.dims() } else { 0 };
        let tiles = blocks(0..starts, TILE);
        let shares = shares(len, 512, 32);
        let tasks: Vec<_> =
            shares.flat_map(|share| tiles.clone().map(move |tile| (share.clone(), tile))).collect();
        let sums = exec.map(&tasks, |(share, tile)| {
            self.sums(share.clone(), directions.get(.., tile.clone()), exec)
        })?;

        let mut values = vec![0.0; starts];
        let mut gradients = Mat::zeros(starts, dims);
        for ((_, tile), (value_sums, gradient_sums)) in tasks.iter().zip(sums) {
            values[tile.clone()]
                .iter_mut()
                .zip(value_sums)
                .for_each(|(mean, sum)| *mean += sum / len as f64);
            let mut total = gradients.get_mut(tile.clone(), ..);
            total += gradient_sums;
        }
        let gradients = Mat::from_fn(dims, starts, |i, j| gradients[(j, i)] / len as f32);
        Ok(Means { values, gradients })
    }

    fn sums(
        self,
        share: Range<usize>,
        tile: MatRef<'_, f32>,
        exec: &Exec,
    ) -> Result<(Vec<f64>, Mat<f32>)> {
        // Starts run along the vector lanes, padded with zeros, so no sum crosses lanes.
        let (dims, starts) = tile.shape();
        let width = starts.next_multiple_of(LANES);
        let mut u = Mat::zeros(width, dims);
        u.get_mut(..starts, ..).copy_from(tile.transpose());
        let mut gradients = Mat::zeros(width, if self.phi.is_some() { dims } else { 0 });
        let (mut values, mut block_values) = (vec![0.0; starts], vec![0.0; width]);
        let mut scores = Mat::<f32>::zeros(width * BLOCK, 1); // faer aligns it for us
        let mut scratch = Vec::new();

        for range in blocks(share, BLOCK) {
            exec.check()?;
            let x = self.rows.block(range.clone(), &mut scratch);
            let y = &mut scores.col_as_slice_mut(0)[..width * x.nrows()];
            multiply_into(
                MatMut::from_column_major_slice_mut(y, width, x.nrows()),
                u.as_ref(),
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
        gradients.truncate(starts, gradients.ncols());
        Ok((values, gradients))
    }
}
