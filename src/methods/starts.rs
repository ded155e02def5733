//! Where searches begin.

use std::collections::HashSet;

use faer::Mat;
use rand::RngExt;
use rand::seq::SliceRandom;
use rand_distr::StandardNormal;
use xxhash_rust::xxh3::xxh3_64;

use super::Context;
use crate::error::Result;
use crate::linalg::ensure_room;
use crate::linalg::products::{dot, normalise};

/// Unit directions, a column each, and the rows that they were or were not made from.
pub struct Beginnings {
    pub directions: Mat<f32>,
    pub origins: Vec<usize>,
    /// In random order.
    pub unused: Vec<usize>,
}

/// Distinct rows, each normalised. A row of the hidden group already leans its way.
pub fn from_rows(count: usize, context: &Context<'_>) -> Result<Beginnings> {
    let rows = &context.prepared.rows;
    let mut seen = HashSet::new();
    let (origins, unused): (Vec<_>, Vec<_>) =
        shuffled_rows(context).into_iter().partition(|&row| {
            let row = rows.row(row);
            seen.len() < count
                && dot(row, row) > 0.0
                && seen.insert(xxh3_64(bytemuck::cast_slice(row)))
        });
    let directions = unit_columns(rows.dims(), origins.len(), |i, j| rows.row(origins[j])[i])?;
    Ok(Beginnings { directions, origins, unused })
}

/// Directions uniform on the sphere.
pub fn at_random(count: usize, context: &Context<'_>) -> Result<Beginnings> {
    let mut random = context.stream("directions", 0);
    let directions =
        unit_columns(context.prepared.rank(), count, |_, _| random.sample(StandardNormal))?;
    Ok(Beginnings { directions, origins: Vec::new(), unused: shuffled_rows(context) })
}

/// The method's `number`-th matrix of standard Gaussians.
pub fn gaussian(dims: usize, count: usize, number: usize, context: &Context<'_>) -> Mat<f64> {
    let mut random = context.stream("directions", number);
    Mat::from_fn(dims, count, |_, _| random.sample(StandardNormal))
}

/// A step holds a few dozen matrices of this shape, most of them the tasks' partial sums.
pub fn ensure_room_for(dims: usize, count: usize) -> Result<()> {
    ensure_room(dims, count, 40 * size_of::<f32>())
}

pub fn shuffled_rows(context: &Context<'_>) -> Vec<usize> {
    let mut order: Vec<_> = (0..context.prepared.rows.len()).collect();
    order.shuffle(&mut context.stream("rows", 0));
    order
}

fn unit_columns(
    dims: usize,
    count: usize,
    entry: impl FnMut(usize, usize) -> f32,
) -> Result<Mat<f32>> {
    ensure_room_for(dims, count)?;
    let mut directions = Mat::from_fn(dims, count, entry);
    (0..count).for_each(|j| normalise(directions.col_as_slice_mut(j)));
    Ok(directions)
}
