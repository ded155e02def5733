//! Keeps directions that do not repeat each other.

use faer::MatRef;

use crate::error::Result;
use crate::exec::Exec;
use crate::prepare::Prepared;
use crate::rows::products::dot;

/// Just inside the promised 0.95, so that rounding cannot cross it.
const MOST_CORRELATION: f64 = 0.949;

/// Goes through the columns of `directions` in order, and keeps up to `count` whose scores
/// correlate with no kept one's beyond ±0.95.
pub fn distinct(
    directions: MatRef<'_, f32>,
    count: usize,
    prepared: &Prepared,
    exec: &Exec,
) -> Result<Vec<usize>> {
    let (spread, directions) =
        (prepared.covariance_times(directions, exec)?, directions.to_owned());
    let covariance = |a, b| dot(directions.col_as_slice(a), spread.col_as_slice(b));
    let variances: Vec<f64> = (0..directions.ncols()).map(|a| covariance(a, a)).collect();
    let mut kept: Vec<usize> = Vec::new();
    for next in 0..directions.ncols() {
        let is_new = |&other: &usize| {
            covariance(next, other).abs()
                <= MOST_CORRELATION * (variances[next] * variances[other]).sqrt()
        };
        if kept.len() < count && variances[next] > 0.0 && kept.iter().all(is_new) {
            kept.push(next);
        }
    }
    Ok(kept)
}
