//! Turns a method's directions into findings: it bounds and tests them, explains them, and compares
//! them with the labels and the planted truth. All of this happens after the search.

use std::sync::Arc;

use super::score_histogram::ScoreHistogram;
use super::shared_data::SharedData;
use super::split_histograms::{SplitHistograms, split_histograms};
use super::stored::StoredMethod;
use crate::data::Dataset;
use crate::error::Result;
use crate::exec::Exec;
use crate::explain::{ClusterSummary, Explained, explain, explain_tree};
use crate::judge::{Candidate, Judged, MovedBounds, Partition, SignificanceTest, clusters, judge};
use crate::linalg::products::column;
use crate::measures::{
    Labelled, clustering_error, information_gain, normalised_mutual_information, two_fold_gain,
};
use crate::model::explanation::Contrast;
use crate::model::{
    Bounds, ClusterRule, Clusters, Finding, LabelAgreement, MethodResult, MethodState, Metrics,
    Origin, TableScorer,
};
use crate::prepare::Prepared;
use crate::text::{counted, some_of};
use crate::warning::{Warning, WarningKind};

/// Only this many of a method's findings are explained, since each takes passes over the table.
const MOST_EXPLAINED: usize = 30;
/// A direction that is being judged holds a score for every row. Directions are judged in batches
/// of about this many scores, which trades memory for passes over the table.
const SCORES_PER_BATCH: usize = 5_000_000;
const SMALLEST_BATCH: usize = 2;
const LARGEST_BATCH: usize = 32;

/// How many of a method's findings are wanted, and in how much detail.
#[derive(Clone, Copy)]
pub struct FindingsRequest {
    pub count: usize,
    /// Whether their stability, notes and explanations are wanted too.
    pub thorough: bool,
}

impl FindingsRequest {
    pub const ALL: Self = Self { count: usize::MAX, thorough: true };

    /// Whether an answer to this request also answers `other`.
    pub fn covers(self, other: Self) -> bool {
        self.count >= other.count && (self.thorough || !other.thorough)
    }
}

/// All that a method has found at one step. It is cheap to clone.
#[derive(Clone, Default)]
pub struct Assessment {
    /// Best first.
    pub findings: Arc<[AssessedFinding]>,
    /// How many more strong findings the method has.
    pub more_findings: usize,
    pub clusters: Option<Clusters>,
    /// Each row's cluster. It is empty if there are no clusters.
    pub of_row: Arc<[u32]>,
    pub cluster_summary: Option<Arc<ClusterSummary>>,
    /// It is empty unless the clusters are a tree's and the job is watched.
    pub split_histograms: Arc<SplitHistograms>,
}

/// A finding, with the summaries that are made while its scores are in memory.
#[derive(Clone, Debug)]
pub struct AssessedFinding {
    pub finding: Finding,
    /// `None` unless the job is watched.
    pub picture: Option<ScoreHistogram>,
    /// How the members differ from the rest in each column. It is empty unless the finding is
    /// explained.
    pub contrasts: Arc<[Contrast]>,
}

impl AssessedFinding {
    fn new(
        mut finding: Finding,
        scores: &[f64],
        explained: Option<Explained>,
        shared: &SharedData,
    ) -> Self {
        let mut contrasts = Vec::new();
        finding.explanation = None;
        if let Some((explanation, of_columns)) = explained {
            finding.explanation = Some(explanation);
            contrasts = of_columns;
            if let Some(note) = stray_examples(&finding, scores, &shared.data) {
                finding.notes.push(note);
            }
        }
        let picture =
            shared.watched.then(|| ScoreHistogram::new(&finding, scores, &shared.label_groups));
        Self { finding, picture, contrasts: contrasts.into() }
    }

    /// The finding with the user's bounds. Noise that is given members loses its verdict.
    fn with_bounds(&self, bounds: Bounds, shared: &SharedData, exec: &Exec) -> Result<Self> {
        let mut finding = Finding { stability: None, beyond_columns: None, ..self.finding.clone() };
        finding.direction.bounds = bounds;
        let scores = finding.direction.score.of_table(&shared.data.table, exec)?;
        finding.size = bounds.count_members(&scores);
        finding.metrics.error = split_error(&finding, &scores, &shared.data);
        let message =
            format!("the bound was moved; its own gave {}", counted(self.finding.size, "member"));
        finding.notes = vec![Warning::new(WarningKind::MovedBound, message)];
        if finding.is_noise() {
            finding.test = None;
        }
        let explained = explain(&[(&finding, &scores)], &shared.data, exec)?.remove(0);
        Ok(Self::new(finding, &scores, explained, shared))
    }
}

impl Assessment {
    pub(super) fn with_moved_bounds(
        self,
        moved: &[MovedBounds],
        shared: &SharedData,
        exec: &Exec,
    ) -> Result<Self> {
        let mut findings = Vec::new();
        for (number, found) in (1..).zip(self.findings.iter()) {
            findings.push(match moved.iter().find(|moved| moved.finding == number) {
                Some(moved) => found.with_bounds(moved.bounds, shared, exec)?,
                None => found.clone(),
            });
        }
        Ok(Self { findings: findings.into(), ..self })
    }

    /// A saved method's findings and clusters as they were saved. Only what a saved run leaves out
    /// is worked out from the rows.
    pub(super) fn of_stored(
        result: &MethodResult,
        extra: &StoredMethod,
        shared: &SharedData,
        exec: &Exec,
    ) -> Result<Self> {
        let table = &shared.data.table;
        let mut findings = Vec::new();
        for (index, stored) in result.findings.iter().enumerate() {
            let scores = stored.direction.score.of_table(table, exec)?;
            // The members are counted again, since `explain` indexes rows by their number.
            let size = stored.direction.bounds.count_members(&scores);
            let recounted = Finding { size, ..stored.clone() };
            let mut explained = None;
            if index < MOST_EXPLAINED {
                explained = explain(&[(&recounted, &scores)], &shared.data, exec)?.remove(0);
            }
            let mut found = AssessedFinding::new(recounted, &scores, explained, shared);
            let new_explanation = found.finding.explanation.take();
            found.finding = stored.clone();
            // A method that was still running was saved before its findings were explained.
            if result.state == MethodState::Running && stored.explanation.is_none() {
                found.finding.explanation = new_explanation;
            }
            findings.push(found);
        }
        let mut assessment = Self {
            findings: findings.into(),
            more_findings: result.more_findings,
            clusters: result.clusters.clone(),
            ..Self::default()
        };
        if let Some(of_row) = extra.cluster_of_each_row(result, table, exec)? {
            assessment.set_cluster_of_each_row(of_row, shared, exec)?;
        }
        Ok(assessment)
    }

    fn set_cluster_of_each_row(
        &mut self,
        of_row: Vec<u32>,
        shared: &SharedData,
        exec: &Exec,
    ) -> Result<()> {
        let groups = &shared.label_groups;
        if let Some(tree) =
            self.clusters.as_ref().and_then(Clusters::tree).filter(|_| shared.watched)
        {
            self.split_histograms =
                split_histograms(tree, &of_row, &shared.data.table, groups, exec)?.into();
        }
        let summary =
            ClusterSummary::new(&of_row, &groups.names, |row| groups.of_row(row), &shared.data);
        self.cluster_summary = Some(summary.into());
        self.of_row = of_row.into();
        Ok(())
    }
}

/// Assesses a method's directions and, if it clusters the rows, its partition.
pub fn assess(
    directions: &[Candidate],
    partition: Option<Partition>,
    test: Option<SignificanceTest<'_>>,
    request: FindingsRequest,
    prepared: &Prepared,
    shared: &SharedData,
    exec: &Exec,
) -> Result<Assessment> {
    let findings = assess_directions(directions, test, request, prepared, shared, exec)?;
    let mut assessment = Assessment { findings: findings.into(), ..Assessment::default() };
    if let Some(partition) = partition {
        let (mut clustering, of_row) = clusters(partition, prepared, &shared.data.table, exec)?;
        if let Some(labels) = &shared.data.labels {
            clustering.agreement = Some(LabelAgreement {
                error: clustering_error(of_row.iter().copied(), &labels.of_row),
                nmi: normalised_mutual_information(&of_row, &labels.of_row),
            });
        }
        if let Some(ClusterRule::Tree(tree)) = &mut clustering.rule {
            explain_tree(tree, &of_row, &shared.data, exec)?;
        }
        assessment.clusters = Some(clustering);
        assessment.set_cluster_of_each_row(of_row, shared, exec)?;
    }
    Ok(assessment)
}

fn assess_directions(
    directions: &[Candidate],
    test: Option<SignificanceTest<'_>>,
    request: FindingsRequest,
    prepared: &Prepared,
    shared: &SharedData,
    exec: &Exec,
) -> Result<Vec<AssessedFinding>> {
    let data = &*shared.data;
    let batch_len = (SCORES_PER_BATCH / data.table.len()).clamp(SMALLEST_BATCH, LARGEST_BATCH);
    let mut findings: Vec<AssessedFinding> = Vec::new();
    for batch in directions.chunks(batch_len) {
        let mut judged = judge(batch, prepared, &data.table, exec)?;
        if let Some(test) = test {
            test.test(&mut judged, exec)?;
        }
        let held_out = held_out_scores(&judged, data, exec)?;
        exec.map(judged.iter_mut().zip(held_out), |(Judged { finding, scores, .. }, held_out)| {
            finding.metrics = metrics(finding, scores, &held_out, data);
            // Noise loses its members only after the metrics are taken, so that a weak method's
            // split can still be compared with the others'.
            if finding.is_noise() {
                finding.direction.bounds = Bounds::NONE;
                finding.size = 0;
            }
            Ok(())
        })?;
        let wanted =
            if request.thorough { MOST_EXPLAINED.saturating_sub(findings.len()) } else { 0 };
        let scored = judged.iter().take(wanted).map(|own| (&own.finding, &own.scores[..]));
        let mut explained = explain(&Vec::from_iter(scored), data, exec)?;
        explained.resize(judged.len(), None);
        let assessed = exec.map(judged.into_iter().zip(explained), |(judged, explained)| {
            Ok(AssessedFinding::new(judged.finding, &judged.scores, explained, shared))
        })?;
        findings.extend(assessed);
    }
    findings.retain(|found| is_finite(&found.finding));
    Ok(findings)
}

/// A direction among constant columns alone, or an overflow, gives numbers that are not finite.
fn is_finite(finding: &Finding) -> bool {
    let Metrics { overlap, gain, error } = finding.metrics;
    finding.direction.score.weights.iter().all(|weight| weight.is_finite())
        && [overlap, gain, error].into_iter().flatten().all(f64::is_finite)
}

/// For each finding, the scores of the held-out rows. They are empty if no rows are held out.
fn held_out_scores(judged: &[Judged], data: &Dataset, exec: &Exec) -> Result<Vec<Vec<f64>>> {
    let Some(holdout) = &data.holdout else { return Ok(vec![Vec::new(); judged.len()]) };
    let scores = judged.iter().map(|judged| &judged.finding.direction.score);
    TableScorer::new(scores, &holdout.table).all(exec)
}

fn metrics(finding: &Finding, scores: &[f64], held_out: &[f64], data: &Dataset) -> Metrics {
    let weights = column(&finding.direction.score.weights);
    Metrics {
        overlap: data.model.as_ref().map(|model| model.overlaps(weights)[0]),
        gain: gain(scores, held_out, data),
        error: split_error(finding, scores, data),
    }
}

/// A note, if a finding that began from the user's examples does not have all of them as members.
fn stray_examples(finding: &Finding, scores: &[f64], data: &Dataset) -> Option<Warning> {
    if finding.origin != Origin::Examples {
        return None;
    }
    let strays = data.examples.iter().filter(|row| !finding.is_member(scores[row.0]));
    let names: Vec<_> = strays.map(|&row| data.name_of(row)).collect();
    if names.is_empty() {
        return None;
    }
    let message = format!("examples that are no members: {}", some_of(&names));
    Some(Warning::new(WarningKind::StrayExamples, message))
}

/// The information gain about the label, on held-out rows or else by two-fold cross-validation.
fn gain(scores: &[f64], held_out: &[f64], data: &Dataset) -> Option<f64> {
    let with_labels = |scores: &[f64], labels: &[u32]| -> Vec<Labelled> {
        scores.iter().copied().zip(labels.iter().copied()).collect()
    };
    let labels = data.labels.as_ref()?;
    let searched = with_labels(scores, &labels.of_row);
    let classes = labels.names.len();
    Some(match &data.holdout {
        Some(holdout) => {
            information_gain(searched, &with_labels(held_out, &holdout.labels), classes)
        }
        None => two_fold_gain(&searched, classes),
    })
}

/// The clustering error, taking the upper members, the lower members and the rest as clusters.
fn split_error(finding: &Finding, scores: &[f64], data: &Dataset) -> Option<f64> {
    let sides = scores.iter().map(|&score| finding.direction.bounds.side(score) as u32);
    Some(clustering_error(sides, &data.labels.as_ref()?.of_row))
}
