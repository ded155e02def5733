//! How well clusters match labels.

use std::collections::BTreeMap;

use pathfinding::kuhn_munkres::kuhn_munkres;
use pathfinding::matrix::Matrix;

/// The share of rows wrong under the best matching. A cluster or a class that is left without a partner is wrong throughout.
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

/// Their mutual information, over the mean of their entropies: 1 if they are the same.
pub fn normalised_mutual_information(clusters: &[u32], labels: &[u32]) -> f64 {
    let entropy = |of: fn((u32, u32)) -> (u32, u32)| {
        let mut counts = BTreeMap::<_, f64>::new();
        let pairs = clusters.iter().copied().zip(labels.iter().copied());
        pairs.for_each(|pair| *counts.entry(of(pair)).or_default() += 1.0);
        let shares = counts.into_values().map(|count| count / labels.len() as f64);
        shares.map(|share| -share * libm::log(share)).sum::<f64>()
    };
    let apart = entropy(|(cluster, _)| (cluster, 0)) + entropy(|(_, label)| (0, label));
    if apart > 0.0 { (2.0 * (1.0 - entropy(|both| both) / apart)).clamp(0.0, 1.0) } else { 1.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mutual_information_runs_from_unrelated_to_the_same() {
        let of = |clusters: [u32; 4]| normalised_mutual_information(&clusters, &[0, 0, 1, 1]);
        // A split into singletons has 1 bit in common with the labels, and 2 of its own.
        let expected = [([1, 1, 0, 0], 1.0), ([0, 1, 0, 1], 0.0), ([0, 1, 2, 3], 1.0 / 1.5)];
        expected
            .into_iter()
            .for_each(|(clusters, nmi)| assert!((of(clusters) - nmi).abs() < 1e-12));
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
