//! How well clusters match labels.

use std::collections::BTreeMap;

use pathfinding::kuhn_munkres::kuhn_munkres;
use pathfinding::matrix::Matrix;

/// The fraction of rows that are wrong under the best one-to-one matching of clusters to classes.
/// All rows of a cluster or a class that is left without a partner are wrong.
pub fn clustering_error(clusters: impl Iterator<Item = u32> + Clone, labels: &[u32]) -> f64 {
    let cluster_count = clusters.clone().max().unwrap_or(0) as usize + 1;
    let class_count = labels.iter().copied().max().unwrap_or(0) as usize + 1;
    // The Hungarian algorithm needs at least as many columns as rows.
    let mut confusion = Matrix::new(cluster_count, class_count.max(cluster_count), 0i64);
    for (cluster, &label) in clusters.zip(labels) {
        confusion[(cluster as usize, label as usize)] += 1;
    }
    let (correct, _) = kuhn_munkres(&confusion);
    (labels.len() as i64 - correct) as f64 / labels.len() as f64
}

/// The mutual information of clusters and labels, divided by the mean of their entropies. It is 0
/// if they are independent, and 1 if they are the same partition.
pub fn normalised_mutual_information(clusters: &[u32], labels: &[u32]) -> f64 {
    let sum_of_entropies = entropy(clusters.iter().copied()) + entropy(labels.iter().copied());
    if sum_of_entropies > 0.0 {
        let joint_entropy = entropy(clusters.iter().copied().zip(labels.iter().copied()));
        (2.0 * (1.0 - joint_entropy / sum_of_entropies)).clamp(0.0, 1.0)
    } else {
        1.0
    }
}

/// The entropy of the values' empirical distribution, in nats.
fn entropy<T: Ord>(values: impl ExactSizeIterator<Item = T>) -> f64 {
    let len = values.len() as f64;
    let mut counts = BTreeMap::<T, f64>::new();
    for value in values {
        *counts.entry(value).or_default() += 1.0;
    }
    let probabilities = counts.into_values().map(|count| count / len);
    probabilities.map(|p| -p * libm::log(p)).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mutual_information_runs_from_unrelated_to_the_same() {
        let of = |clusters: [u32; 4]| normalised_mutual_information(&clusters, &[0, 0, 1, 1]);
        // A split into singletons has 1 bit in common with the labels, and 2 of its own.
        let expected = [([1, 1, 0, 0], 1.0), ([0, 1, 0, 1], 0.0), ([0, 1, 2, 3], 1.0 / 1.5)];
        for (clusters, nmi) in expected {
            assert!((of(clusters) - nmi).abs() < 1e-12);
        }
    }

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
