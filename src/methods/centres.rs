//! What the methods that make K clusters share.

use faer::Mat;

use super::context::Context;
use crate::error::{Error, Result};
use crate::judge::Candidate;
use crate::linalg::products::{add_scaled, dot, normalise};

/// Fails unless there are more rows than clusters.
pub fn ensure_enough_rows(context: &Context<'_>) -> Result<()> {
    let clusters = context.settings.cure.clusters;
    let len = context.prepared.rows.len();
    if clusters >= len {
        let message = format!("cure.clusters is {clusters}, and there are only {len} rows");
        return Err(Error::input(message));
    }
    Ok(())
}

/// A candidate that illustrates each cluster but the largest, the smallest cluster first. `means`
/// has a column for each cluster. All candidates get the same index.
pub fn cluster_candidates(
    means: &Mat<f32>,
    sizes: &[f64],
    index_name: &str,
    index_value: f64,
) -> Vec<Candidate> {
    let mut by_size: Vec<usize> = (0..sizes.len()).filter(|&k| sizes[k] > 0.0).collect();
    by_size.sort_by(|&a, &b| sizes[a].total_cmp(&sizes[b]));
    by_size.pop();
    let mut candidates = Vec::new();
    for cluster in by_size {
        let (vector, cut) = one_against_rest(cluster, means, sizes);
        if cut.is_finite() {
            let candidate = Candidate::new(vector, index_name, index_value);
            candidates.push(Candidate { cut: Some(cut), ..candidate });
        }
    }
    candidates
}

/// The unit direction from the mean of all other rows to this cluster's mean, and the score halfway
/// between the two. For two k-means clusters that is exactly their border.
fn one_against_rest(cluster: usize, means: &Mat<f32>, sizes: &[f64]) -> (Vec<f32>, f64) {
    let rest_size = sizes.iter().sum::<f64>() - sizes[cluster];
    let mut rest_mean = vec![0.0; means.nrows()];
    for (other, size) in sizes.iter().enumerate() {
        if other != cluster {
            add_scaled(&mut rest_mean, (size / rest_size) as f32, means.col_as_slice(other));
        }
    }
    let cluster_mean = means.col_as_slice(cluster);
    let mut vector = cluster_mean.to_vec();
    add_scaled(&mut vector, -1.0, &rest_mean);
    normalise(&mut vector);
    let cut = dot(&vector, &rest_mean).midpoint(dot(&vector, cluster_mean));
    (vector, cut)
}
