//! Clustering error: the share of rows wrong under the best matching of clusters to labels.

use pathfinding::kuhn_munkres::kuhn_munkres;
use pathfinding::matrix::Matrix;

/// A cluster or a class that is left without a partner is wrong throughout.
pub fn clustering_error(clusters: impl Iterator<Item = u32> + Clone, labels: &[u32]) -> f64 {
    let count = |most: Option<u32>| most.map_or(1, |most| most as usize + 1);
    let rows = count(clusters.clone().max());
    // The assignment wants no more rows than columns.
    let mut together = Matrix::new(rows, count(labels.iter().copied().max()).max(rows), 0i64);
    clusters
        .zip(labels)
        .for_each(|(cluster, &label)| together[(cluster as usize, label as usize)] += 1);
    (labels.len() as i64 - kuhn_munkres(&together).0) as f64 / labels.len() as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_matching_is_the_best_one_and_not_the_greedy_one() {
        // Greedy would pair cluster 0 with label 0, for 3 right; crossing them gets 4.
        assert_eq!(
            clustering_error([0, 0, 0, 0, 0, 1, 1].into_iter(), &[0, 0, 0, 1, 1, 0, 0]),
            3.0 / 7.0
        );
        assert_eq!(clustering_error([2, 2, 0, 1].into_iter(), &[0, 0, 1, 1]), 0.25);
        assert_eq!(clustering_error([0, 0, 1, 1].into_iter(), &[2, 2, 0, 1]), 0.25);
    }
}
