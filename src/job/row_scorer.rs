//! What a result makes of some rows: each finding's score, and each method's cluster.

use std::ops::Range;

use faer::Mat;

use crate::model::{ClusterRule, Direction, MethodResult, TableScorer};
use crate::result::RunResult;
use crate::table::{FileRow, Table};

pub struct RowScorer<'a> {
    pub result: &'a RunResult,
    /// One for each finding of each method.
    pub directions: Vec<&'a Direction>,
    /// The methods that give each row a cluster.
    clusterings: Vec<(&'a MethodResult, ClusterSource<'a>)>,
}

enum ClusterSource<'a> {
    Rule(&'a ClusterRule),
    /// The cluster of each row that was searched.
    Listed(&'a [u32]),
}

/// Some rows that have numbers, with all that is known of them.
#[derive(Clone)]
pub struct ScoredRows {
    pub file_rows: Vec<FileRow>,
    /// A column for each finding.
    pub scores: Mat<f64>,
    /// For each of the scorer's [methods](RowScorer::clustering_methods), the cluster of each row.
    pub clusters: Vec<Vec<u32>>,
    /// Each row's `outlier_score`, if the result has a scorer.
    pub outlier_scores: Option<Vec<f64>>,
}

impl<'a> RowScorer<'a> {
    /// `listed` has each method's clusters of the rows searched, if those are the rows to score.
    pub fn new(result: &'a RunResult, listed: &[&'a [u32]]) -> Self {
        let mut clusterings = Vec::new();
        for (index, method) in result.methods.iter().enumerate() {
            let Some(own) = &method.clusters else { continue };
            // A run that version 0.1.0 saved has the sizes of its clusters, but no such list.
            let source = match (listed.get(index).filter(|of_row| !of_row.is_empty()), &own.rule) {
                (Some(of_row), _) => ClusterSource::Listed(of_row),
                (None, Some(rule)) => ClusterSource::Rule(rule),
                (None, None) => continue,
            };
            clusterings.push((method, source));
        }
        let directions = result.findings().map(|finding| &finding.direction).collect();
        Self { result, directions, clusterings }
    }

    pub fn clustering_methods(&self) -> impl Iterator<Item = &'a MethodResult> {
        self.clusterings.iter().map(|&(method, _)| method)
    }

    /// Scores these rows of the table, whose `outlier_scores` are known.
    pub fn score(
        &self,
        table: &Table,
        rows: Range<usize>,
        outlier_scores: Option<Vec<f64>>,
    ) -> ScoredRows {
        let scorer = TableScorer::new(self.directions.iter().map(|own| &own.score), table);
        let clusters = |(_, source): &(_, ClusterSource<'_>)| match source {
            ClusterSource::Rule(rule) => rule.assign(table, rows.clone()),
            ClusterSource::Listed(of_row) => of_row[rows.clone()].to_vec(),
        };
        ScoredRows {
            file_rows: table.file_rows[rows.clone()].to_vec(),
            scores: scorer.block(rows.clone()),
            clusters: self.clusterings.iter().map(clusters).collect(),
            outlier_scores,
        }
    }
}
