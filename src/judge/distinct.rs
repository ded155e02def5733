//! Keeps directions that do not repeat each other.

use faer::Mat;

use super::{Candidate, FindingSettings};
use crate::error::Result;
use crate::exec::Exec;
use crate::linalg::products::dot;
use crate::prepare::Prepared;

/// Just inside the promised 0.95, so that rounding cannot cross it.
pub const MOST_CORRELATION: f64 = 0.949;

/// Keeps the first `count` directions; if they are to be distinct, the first whose scores correlate
/// with no kept one's beyond ±0.95.
pub fn distinct(
    mut directions: Vec<Candidate>,
    count: usize,
    settings: FindingSettings,
    prepared: &Prepared,
    exec: &Exec,
) -> Result<Vec<Candidate>> {
    if !settings.distinct || count == 1 || directions.len() < 2 {
        directions.truncate(count);
        return Ok(directions);
    }
    let vectors = Mat::from_fn(prepared.rank(), directions.len(), |i, j| directions[j].vector[i]);
    let spread = prepared.covariance_times(vectors.as_ref(), exec)?;
    let covariance = |a: usize, b| dot(&directions[a].vector, spread.col_as_slice(b));
    let variances: Vec<f64> = (0..directions.len()).map(|a| covariance(a, a)).collect();
    let mut kept: Vec<usize> = Vec::new();
    for next in 0..directions.len() {
        let is_new = |&other: &usize| {
            covariance(next, other).abs()
                <= MOST_CORRELATION * (variances[next] * variances[other]).sqrt()
        };
        if kept.len() < count
            && (kept.is_empty() || (variances[next] > 0.0 && kept.iter().all(is_new)))
        {
            kept.push(next);
        }
    }
    Ok(kept.into_iter().map(|place| directions[place].clone()).collect())
}
