//! What the methods that make K clusters share.

use faer::Mat;

use super::Context;
use crate::error::{Error, Result};
use crate::judge::Candidate;
use crate::linalg::products::{add_scaled, dot, normalise};

pub fn ensure_enough_rows(context: &Context<'_>) -> Result<()> {
    match (context.settings.cure.clusters, context.prepared.rows.len()) {
        (clusters, len) if clusters >= len => {
            Err(Error::input(format!("cure.clusters is {clusters}, and there are only {len} rows")))
        }
        _ => Ok(()),
    }
}

/// From the other rows towards each cluster but the largest; the smallest first.
pub fn sketches(means: &Mat<f32>, sizes: &[f64], (index, value): (&str, f64)) -> Vec<Candidate> {
    let mut order: Vec<usize> = (0..sizes.len()).filter(|&k| sizes[k] > 0.0).collect();
    order.sort_by(|&a, &b| sizes[a].total_cmp(&sizes[b]));
    order.pop();
    let lines = order.into_iter().map(|k| towards(k, means, sizes));
    lines
        .filter(|(_, cut)| cut.is_finite())
        .map(|(vector, cut)| Candidate { cut: Some(cut), ..Candidate::new(vector, index, value) })
        .collect()
}

/// The line from the other clusters' mean to cluster `k`'s, cut halfway. For two k-means clusters
/// that is exactly their border.
fn towards(k: usize, means: &Mat<f32>, sizes: &[f64]) -> (Vec<f32>, f64) {
    let (mut rest, others) = (vec![0.0; means.nrows()], sizes.iter().sum::<f64>() - sizes[k]);
    (0..sizes.len())
        .filter(|&j| j != k)
        .for_each(|j| add_scaled(&mut rest, (sizes[j] / others) as f32, means.col_as_slice(j)));
    let mut vector = means.col_as_slice(k).to_vec();
    add_scaled(&mut vector, -1.0, &rest);
    normalise(&mut vector);
    let cut = dot(&vector, &rest).midpoint(dot(&vector, means.col_as_slice(k)));
    (vector, cut)
}
