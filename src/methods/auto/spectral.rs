//! Directions that cost one eigendecomposition. They serve as candidates, and as starts for ascents.

use faer::{ColRef, Mat};

use crate::error::Result;
use crate::exec::Exec;
use crate::linalg::Matrix;
use crate::linalg::products::{add_scaled, dot, eigen, normalise, second_moment};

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
    let squared_norms: Vec<_> = rows.iter().map(|z| dot(z, z)).collect();
    let (_, eigenvectors) = eigen(second_moment(rows, &squared_norms, exec)?.as_ref())?;
    let chosen: Vec<_> =
        (0..dims).filter(|&k| k < INVARIANT_COORDINATES || k == dims - 1).collect();
    let mut directions =
        Mat::from_fn(dims, chosen.len(), |i, k| eigenvectors[(i, chosen[k])] as f32);

    let mut skew = vec![0.0; dims];
    for (z, squared_norm) in rows.iter().zip(squared_norms) {
        add_scaled(&mut skew, squared_norm as f32 - dims as f32, z);
    }
    normalise(&mut skew);
    if skew[0].is_finite() {
        directions.push_col(ColRef::from_slice(&skew));
    }
    Ok(directions)
}
