//! Directions that cost one eigendecomposition. They serve as candidates, and as starts for ascents.

use std::ops::Range;

use faer::{ColRef, Mat};

use crate::error::Result;
use crate::exec::Exec;
use crate::linalg::products::{
    add_scaled, dot, eigen, mean_outer_product, narrowed, normalise, widened,
};
use crate::linalg::{Matrix, sum_blocks};

/// How many invariant coordinates [`moment_directions`] begins with.
pub const INVARIANT_COORDINATES: usize = 3;

/// The unit directions that the third and fourth moments of white rows z suggest, as columns:
///
/// - the top eigenvectors of mean[‖z‖²·zzᵀ], which `ics` and `mao-wein` take for outliers and
///   sparse signals;
/// - its last eigenvector, which `davis-diaz-wang` takes for balanced groups;
/// - mean[‖z‖²·z], which points along a skewed direction.
pub fn moment_directions(rows: &Matrix, exec: &Exec) -> Result<Mat<f32>> {
    let dims = rows.dims();
    // Single precision will do, since these directions are only where a search begins.
    let scaled_by_norm = |range: Range<usize>| {
        let mut block = Mat::zeros(dims, range.len());
        for (place, z) in range.map(|row| rows.row(row)).enumerate() {
            add_scaled(block.col_as_slice_mut(place), dot(z, z).sqrt() as f32, z);
        }
        block
    };
    let fourth_moment = mean_outer_product(dims, rows.len(), None, exec, scaled_by_norm)?;
    let (eigenvectors, skew) = exec
        .join(|| eigen(widened(fourth_moment.as_ref()).as_ref()), || skew_direction(rows, exec));
    let (_, eigenvectors) = eigenvectors?;
    let chosen: Vec<_> =
        (0..dims).filter(|&k| k < INVARIANT_COORDINATES || k == dims - 1).collect();
    let mut directions =
        Mat::from_fn(dims, chosen.len(), |i, k| eigenvectors[(i, chosen[k])] as f32);

    if let Some(skew) = skew? {
        directions.push_col(ColRef::from_slice(&skew));
    }
    Ok(directions)
}

/// The direction of mean[‖z‖²·z], unless that is zero.
pub fn skew_direction(rows: &Matrix, exec: &Exec) -> Result<Option<Vec<f32>>> {
    let dims = rows.dims();
    let sum = sum_blocks(rows, (dims, 1), exec, |range, _, sum| {
        for z in range.map(|row| rows.row(row)) {
            add_scaled(sum.col_as_slice_mut(0), (dot(z, z) - dims as f64) as f32, z);
        }
    })?;
    let mut skew = narrowed(sum.as_ref()).col_as_slice(0).to_vec();
    normalise(&mut skew);
    Ok(skew[0].is_finite().then_some(skew))
}
