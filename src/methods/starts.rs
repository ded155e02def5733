//! The directions that searches start from.

use std::collections::HashSet;

use faer::Mat;
use rand::RngExt;
use rand::seq::SliceRandom;
use rand_distr::StandardNormal;
use xxhash_rust::xxh3::xxh3_64;

use super::context::Context;
use crate::error::Result;
use crate::linalg::ensure_room;
use crate::linalg::products::{dot, normalise};

/// Starting directions, with the rows that were and were not used to make them.
pub struct InitialDirections {
    /// A unit column for each start.
    pub directions: Mat<f32>,
    /// The row that each start was made from. It is empty for random directions.
    pub source_rows: Vec<usize>,
    /// All other rows, in random order.
    pub unused_rows: Vec<usize>,
}

/// Up to `count` distinct rows, chosen at random and normalised. A row of the hidden group is
/// already correlated with the group's direction.
pub fn from_rows(count: usize, context: &Context<'_>) -> Result<InitialDirections> {
    let rows = &context.prepared.rows;
    let mut hashes = HashSet::new();
    let mut source_rows = Vec::new();
    let mut unused_rows = Vec::new();
    for row in shuffled_rows(context) {
        let values = rows.row(row);
        if source_rows.len() < count
            && dot(values, values) > 0.0
            && hashes.insert(xxh3_64(bytemuck::cast_slice(values)))
        {
            source_rows.push(row);
        } else {
            unused_rows.push(row);
        }
    }
    ensure_room_for(rows.dims(), source_rows.len())?;
    let mut directions =
        Mat::from_fn(rows.dims(), source_rows.len(), |i, j| rows.row(source_rows[j])[i]);
    normalise_columns(&mut directions);
    Ok(InitialDirections { directions, source_rows, unused_rows })
}

/// `count` directions drawn uniformly from the sphere.
pub fn at_random(count: usize, context: &Context<'_>) -> Result<InitialDirections> {
    let dims = context.prepared.rank();
    ensure_room_for(dims, count)?;
    let mut random = context.stream("directions", 0);
    let mut directions = Mat::from_fn(dims, count, |_, _| random.sample(StandardNormal));
    normalise_columns(&mut directions);
    let unused_rows = shuffled_rows(context);
    Ok(InitialDirections { directions, source_rows: Vec::new(), unused_rows })
}

/// A `dims` × `count` matrix of standard Gaussians. Each `number` gives an independent one.
pub fn gaussian(dims: usize, count: usize, number: usize, context: &Context<'_>) -> Mat<f64> {
    let mut random = context.stream("directions", number);
    Mat::from_fn(dims, count, |_, _| random.sample(StandardNormal))
}

/// Fails if the machine has too little memory to run `count` starts in `dims` dimensions.
pub fn ensure_room_for(dims: usize, count: usize) -> Result<()> {
    /// A step holds about this many matrices of that shape, most of them the kernel's partial sums.
    const MATRICES: usize = 40;
    ensure_room(dims, count, MATRICES * size_of::<f32>())
}

/// The numbers of all rows, in a random order that is fixed for a method and a seed.
pub fn shuffled_rows(context: &Context<'_>) -> Vec<usize> {
    let mut order: Vec<_> = (0..context.prepared.rows.len()).collect();
    order.shuffle(&mut context.stream("rows", 0));
    order
}

/// How many of `len` rows the starts take their first steps on, if a sample is worth drawing.
pub fn sample_len(len: usize, dims: usize) -> Option<usize> {
    /// That many rows are nearly white as they are, and hold 50 members of a group of 0.1%.
    const MIN_ROWS: usize = 50_000;
    const ROWS_PER_COMPONENT: usize = 200;
    Some((ROWS_PER_COMPONENT * dims).max(MIN_ROWS)).filter(|sample_len| len > 2 * sample_len)
}

/// Scales each column to unit length.
pub fn normalise_columns(directions: &mut Mat<f32>) {
    for j in 0..directions.ncols() {
        normalise(directions.col_as_slice_mut(j));
    }
}
