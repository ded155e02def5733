//! What a pass over a table has counted, and how that differs from the rows that were searched.

use super::row_scorer::{RowScorer, ScoredRows};
use crate::explain::{RangeCounts, Suspects, leaf_drift, share_drift};
use crate::result::RunResult;
use crate::text::quoted;
use crate::warning::Warning;

#[derive(Default)]
pub struct Tally {
    /// How many rows were scored.
    pub rows: usize,
    /// For each finding, how many of them are members.
    members: Vec<usize>,
    /// For each of the scorer's methods with clusters, how many of them are in each.
    cluster_sizes: Vec<Vec<usize>>,
    pub suspects: Suspects,
    pub(super) ranges: RangeCounts,
    /// What the pass has noticed, such as how many rows could not be scored.
    pub(super) warnings: Vec<Warning>,
}

/// A finding or a leaf, with its size among the rows of a pass and among those that were searched.
pub struct CountedGroup {
    pub title: String,
    pub size: usize,
    pub searched_size: usize,
}

impl Tally {
    pub(super) fn new(scorer: &RowScorer<'_>) -> Self {
        let clusterings = scorer.clustering_methods().flat_map(|method| &method.clusters);
        Self {
            members: vec![0; scorer.directions.len()],
            cluster_sizes: clusterings.map(|own| vec![0; own.sizes.len()]).collect(),
            ..Self::default()
        }
    }

    pub(super) fn add(&mut self, scored: &ScoredRows, scorer: &RowScorer<'_>) {
        self.rows += scored.file_rows.len();
        for (k, (total, direction)) in self.members.iter_mut().zip(&scorer.directions).enumerate() {
            *total += direction.bounds.count_members(scored.scores.col_as_slice(k));
        }
        for (sizes, of_row) in self.cluster_sizes.iter_mut().zip(&scored.clusters) {
            for &cluster in of_row {
                sizes[cluster as usize] += 1;
            }
        }
    }

    /// Gives the result that was scored, and its findings and clusters, the sizes that were counted.
    pub(super) fn set_sizes(self, result: &mut RunResult) {
        result.rows = self.rows;
        let findings = result.methods.iter_mut().flat_map(|method| &mut method.findings);
        for (finding, members) in findings.zip(self.members) {
            finding.size = members;
        }
        let clusterings = result.methods.iter_mut().filter_map(|method| method.clusters.as_mut());
        for (clusters, sizes) in
            clusterings.filter(|own| own.rule.is_some()).zip(self.cluster_sizes)
        {
            clusters.sizes = sizes;
        }
    }

    /// What the pass has noticed, and then what has drifted since the search.
    pub fn warnings(&self, scorer: &RowScorer<'_>) -> Vec<Warning> {
        let result = scorer.result;
        let mut warnings = [self.warnings.clone(), self.ranges.warnings(result)].concat();
        for (numbered, &members) in result.numbered_findings().zip(&self.members) {
            warnings.extend(share_drift(numbered, members, self.rows, result.rows));
        }
        for CountedGroup { title, size, searched_size } in self.leaves(scorer) {
            warnings.extend(leaf_drift(&title, (size, self.rows), (searched_size, result.rows)));
        }
        warnings
    }

    /// The findings, and then the leaves of each tree.
    pub fn groups(&self, scorer: &RowScorer<'_>) -> Vec<CountedGroup> {
        let findings = scorer.result.numbered_findings().zip(&self.members);
        let findings = findings.map(|(numbered, &size)| CountedGroup {
            title: numbered.title(),
            size,
            searched_size: numbered.finding.size,
        });
        findings.chain(self.leaves(scorer)).collect()
    }

    fn leaves(&self, scorer: &RowScorer<'_>) -> Vec<CountedGroup> {
        let mut leaves = Vec::new();
        for (method, sizes) in scorer.clustering_methods().zip(&self.cluster_sizes) {
            let (Some(tree), Some(searched)) = (method.tree(), &method.clusters) else { continue };
            for (cluster, name) in tree.names_of_clusters().into_iter().enumerate() {
                let name = name.map(|name| format!(" {}", quoted(name))).unwrap_or_default();
                leaves.push(CountedGroup {
                    title: format!("{} leaf {cluster}{name}", method.name),
                    size: sizes[cluster],
                    searched_size: searched.sizes[cluster],
                });
            }
        }
        leaves
    }
}
