//! Directions that cost one eigendecomposition, as candidates and as starts.

use faer::Mat;

use crate::error::Result;
use crate::exec::Exec;
use crate::linalg::Matrix;
use crate::linalg::products::{add_scaled, dot, eigen, normalise, second_moment};

/// How many of `directions` are the leading invariant coordinates.
pub const LEADING: usize = 3;

/// For each rank, the directions along which linked rows differ least: the locality preserving
/// projections of He and Niyogi. They lie across the table's large divisions.
pub fn smoothest(
    rows: &Matrix,
    links: impl Iterator<Item = (usize, usize)>,
    ranks: &[usize],
    exec: &Exec,
) -> Result<Vec<Mat<f32>>> {
    let Some(&dims) = ranks.last() else { return Ok(Vec::new()) };
    let difference = |(a, b)| rows.row(a)[..dims].iter().zip(rows.row(b)).map(|(a, b)| a - b);
    let differences = Matrix::new(links.flat_map(difference).collect(), dims);
    let moment = second_moment(&differences, &vec![1.0; differences.len()], exec)?;
    let at_rank = |&rank: &usize| {
        let (_, axes) = eigen(moment.get(..rank, ..rank))?;
        Ok(Mat::from_fn(rank, rank.min(4), |i, k| axes[(i, rank - 1 - k)] as f32))
    };
    ranks.iter().map(at_rank).collect()
}

/// The top eigenvectors of mean[‖z‖²·zzᵀ], which `ics` and `mao-wein` take for outliers and sparse
/// signals; its last, which `davis-diaz-wang` takes for balanced groups; and mean[‖z‖²·z], which
/// leans towards a skewed direction.
pub fn directions(rows: &Matrix, exec: &Exec) -> Result<Mat<f32>> {
    let (dims, squares) = (rows.dims(), rows.iter().map(|z| dot(z, z)).collect::<Vec<_>>());
    let (_, axes) = eigen(second_moment(rows, &squares, exec)?.as_ref())?;
    let chosen: Vec<_> = (0..dims).filter(|&k| k < LEADING || k == dims - 1).collect();
    let mut directions = Mat::from_fn(dims, chosen.len(), |i, k| axes[(i, chosen[k])] as f32);

    let mut skew = vec![0.0; dims];
    rows.iter()
        .zip(squares)
        .for_each(|(z, square)| add_scaled(&mut skew, square as f32 - dims as f32, z));
    normalise(&mut skew);
    if skew[0].is_finite() {
        directions.push_col(faer::ColRef::from_slice(&skew));
    }
    Ok(directions)
}
