//! Drops candidates that nearly repeat a better one.

use faer::Mat;

use super::candidate::Candidate;
use super::settings::FindingSettings;
use crate::error::Result;
use crate::exec::Exec;
use crate::linalg::products::dot;
use crate::prepare::Prepared;

/// The largest correlation between the scores of distinct findings. The manual promises 0.95, and
/// this is just below it so that rounding cannot break the promise.
pub const MAX_CORRELATION: f64 = 0.949;

/// Keeps the first `count` candidates. If `settings` asks for distinct findings, it skips any whose
/// score is too strongly correlated with that of one already kept.
pub fn distinct(
    mut candidates: Vec<Candidate>,
    count: usize,
    settings: FindingSettings,
    prepared: &Prepared,
    exec: &Exec,
) -> Result<Vec<Candidate>> {
    if !settings.distinct || count == 1 || candidates.len() < 2 {
        candidates.truncate(count);
        return Ok(candidates);
    }
    // The covariance of the scores along u and v is uᵀCv.
    let vectors = Mat::from_fn(prepared.rank(), candidates.len(), |i, j| candidates[j].vector[i]);
    let c_times_vectors = prepared.covariance_times(vectors.as_ref(), exec)?;
    let covariance = |a: usize, b| dot(&candidates[a].vector, c_times_vectors.col_as_slice(b));
    let variances: Vec<f64> = (0..candidates.len()).map(|a| covariance(a, a)).collect();
    let are_distinct = |a: usize, b: usize| {
        variances[a] > 0.0
            && covariance(a, b).abs() <= MAX_CORRELATION * (variances[a] * variances[b]).sqrt()
    };

    let mut kept: Vec<usize> = Vec::new();
    for next in 0..candidates.len() {
        if kept.len() < count && kept.iter().all(|&earlier| are_distinct(next, earlier)) {
            kept.push(next);
        }
    }
    Ok(kept.into_iter().map(|index| candidates[index].clone()).collect())
}
