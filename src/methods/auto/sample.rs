//! The rows that `auto` climbs on: all of a small table, and a sample of a large one.

use std::sync::Arc;

use faer::{Mat, MatRef};

use crate::error::{Error, Result};
use crate::linalg::Matrix;
use crate::linalg::products::{
    inverse_root, multiply_into, narrowed, normalise, product, second_moment,
};
use crate::methods::{Context, starts};

pub struct Sample {
    /// Each row's place among the prepared ones, in random order.
    pub places: Vec<usize>,
    /// Centred and whitened anew: the ascent needs many more rows if they are only nearly white.
    rows: Arc<Matrix>,
    /// From prepared rows to these. It is triangular, so a lower rank is still a prefix.
    whitener: Option<Mat<f32>>,
}

impl Sample {
    pub fn draw(context: &Context<'_>) -> Result<Self> {
        let (all, effort) = (&context.prepared.rows, context.settings.auto.effort);
        let mut places = starts::shuffled_rows(context);
        places.truncate(((8000.0 * effort) as usize).max(2000).max(16 * all.dims()));
        let drawn = all.select(&places);
        if places.len() == all.len() {
            return Ok(Self { places, rows: drawn.into(), whitener: None });
        }
        let (dims, mean) = (all.dims(), drawn.mean());
        let moment = second_moment(&drawn, &vec![1.0; places.len()], context.exec)?;
        // A component may vary only in rows that were not drawn.
        let covariance = Mat::from_fn(dims, dims, |i, j| {
            moment[(i, j)] - f64::from(mean[i] * mean[j]) + if i == j { 0.005 } else { 0.0 }
        });
        let whitener = inverse_root(covariance.as_ref());
        let whitener = whitener.ok_or_else(|| Error::failure("cannot whiten a sample"))?;
        let whitener = narrowed(whitener.as_ref());
        let rows = Matrix::from_blocks(places.len(), dims, context.exec, |range, out| {
            let centred =
                Mat::from_fn(dims, range.len(), |i, j| drawn.row(range.start + j)[i] - mean[i]);
            multiply_into(out.transpose_mut(), whitener.as_ref(), centred.as_ref());
        })?;
        Ok(Self { places, rows: rows.into(), whitener: Some(whitener) })
    }

    pub fn rows(&self) -> &Matrix {
        &self.rows
    }

    pub fn at_rank(&self, rank: usize) -> Arc<Matrix> {
        if rank == self.rows.dims() {
            Arc::clone(&self.rows)
        } else {
            self.rows.leading(rank).into()
        }
    }

    /// Directions among the leading components of these rows, as unit ones among the prepared rows.
    pub fn lifted(&self, directions: MatRef<'_, f32>) -> Mat<f32> {
        let rank = directions.nrows();
        let mut lifted = match &self.whitener {
            Some(whitener) => product(whitener.get(..rank, ..rank).transpose(), directions),
            None => directions.to_owned(),
        };
        (0..lifted.ncols()).for_each(|j| normalise(lifted.col_as_slice_mut(j)));
        lifted
    }
}
