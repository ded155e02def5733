//! Sets findings beside the labels and the truth, once the search has made them.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::label_groups::LabelGroups;
use super::stage::Stage;
use crate::data::{Dataset, Labels};
use crate::error::Result;
use crate::exec::Exec;
use crate::explain::{ClusterSummary, explain};
use crate::judge::{Candidate, Judged, Partition, SignificanceTest, clusters, judge};
use crate::linalg::products::column;
use crate::measures::{
    Histogram, Labelled, clustering_error, information_gain, normalised_mutual_information,
    two_fold_gain,
};
use crate::model::explanation::Contrast;
use crate::model::{Bounds, Clusters, Finding, LabelAgreement, Metrics, Origin, TableScorer};
use crate::prepare::Prepared;
use crate::text::{counted, some_of};
use crate::warning::{Warning, WarningKind};

/// How much of a method's findings is wanted.
#[derive(Clone, Copy)]
pub struct Depth {
    pub count: usize,
    /// Whether with their stability, notes and explanations.
    pub thorough: bool,
}

impl Depth {
    pub const WHOLE: Self = Self { count: usize::MAX, thorough: true };

    pub fn covers(self, other: Self) -> bool {
        self.count >= other.count && (self.thorough || !other.thorough)
    }
}

/// All that a method has found at one step.
#[derive(Clone, Default)]
pub struct Assessed {
    pub found: Arc<[AssessedFinding]>,
    pub clusters: Option<Clusters>,
    /// Each row's cluster, if there are clusters.
    pub of_row: Arc<[u32]>,
    pub cluster_summary: Option<Arc<ClusterSummary>>,
}

/// A finding, with what the dashboard shows of it.
#[derive(Clone, Debug)]
pub struct AssessedFinding {
    pub finding: Finding,
    pub picture: Option<ScoreHistogram>,
    /// For every column, if the finding is explained.
    pub contrasts: Arc<[Contrast]>,
}

impl AssessedFinding {
    fn new(mut finding: Finding, scores: &[f64], explains: bool, stage: &Stage) -> Self {
        let (explanation, contrasts) =
            explains.then(|| explain(&finding, scores, &stage.data)).flatten().unzip();
        finding.notes.extend(
            explanation.as_ref().and_then(|_| stray_examples(&finding, scores, &stage.data)),
        );
        finding.explanation = explanation;
        Self {
            picture: stage
                .watched
                .then(|| ScoreHistogram::new(&finding, scores, &stage.label_groups)),
            contrasts: contrasts.unwrap_or_default().into(),
            finding,
        }
    }

    /// With the user's bounds. Noise that is given members has no verdict.
    pub(super) fn moved(&self, bounds: Bounds, stage: &Stage, exec: &Exec) -> Result<Self> {
        let mut finding = Finding { stability: None, ..self.finding.clone() };
        finding.direction.bounds = bounds;
        let scores = finding.direction.score.of_table(&stage.data.table, exec)?;
        finding.size = bounds.count_members(&scores);
        finding.metrics.error = split_error(&finding, &scores, &stage.data);
        let message =
            format!("the bound was moved; its own gave {}", counted(self.finding.size, "member"));
        finding.notes = vec![Warning::new(WarningKind::MovedBound, message)];
        if finding.is_noise() {
            finding.test = None;
        }
        Ok(Self::new(finding, &scores, true, stage))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ScoreHistogram {
    pub histogram: Histogram,
    /// How many members each stack has.
    pub members: Vec<usize>,
}

pub fn assess(
    directions: &[Candidate],
    partition: Option<Partition>,
    trial: Option<SignificanceTest<'_>>,
    depth: Depth,
    prepared: &Prepared,
    stage: &Stage,
    exec: &Exec,
) -> Result<Assessed> {
    let found = findings(directions, trial, depth, prepared, stage, exec)?.into();
    let Some(partition) = partition else { return Ok(Assessed { found, ..Assessed::default() }) };
    let (mut clustering, of_row) = clusters(partition, prepared, &stage.data.table, exec)?;
    if let Some(Labels { of_row: labels, .. }) = &stage.data.labels {
        clustering.agreement = Some(LabelAgreement {
            error: clustering_error(of_row.iter().copied(), labels),
            nmi: normalised_mutual_information(&of_row, labels),
        });
    }
    let label_groups = &stage.label_groups;
    let cluster_summary = ClusterSummary::new(
        &of_row,
        &label_groups.names,
        |row| label_groups.of_row(row),
        &stage.data,
    );
    Ok(Assessed {
        found,
        clusters: Some(clustering),
        of_row: of_row.into(),
        cluster_summary: Some(cluster_summary.into()),
    })
}

fn findings(
    directions: &[Candidate],
    trial: Option<SignificanceTest<'_>>,
    depth: Depth,
    prepared: &Prepared,
    stage: &Stage,
    exec: &Exec,
) -> Result<Vec<AssessedFinding>> {
    let data = &*stage.data;
    /// Nobody reads the reasons for more.
    const EXPLAINED: usize = 30;
    let mut found: Vec<AssessedFinding> = Vec::new();
    // A few at a time, since each holds a score for every row.
    for some in directions.chunks((5_000_000 / data.table.len()).clamp(2, 32)) {
        let mut judged = judge(some, prepared, &data.table, exec)?;
        trial.map(|trial| trial.test(&mut judged, exec)).transpose()?;
        let held_out = match &data.holdout {
            Some(holdout) => TableScorer::new(
                judged.iter().map(|judged| &judged.finding.direction.score),
                &holdout.table,
            )
            .all(exec)?,
            None => vec![Vec::new(); judged.len()],
        };
        let more = exec.map(
            judged.into_iter().zip(held_out).zip(found.len()..),
            |((Judged { mut finding, scores, .. }, held_out), place)| {
                let weights = column(&finding.direction.score.weights);
                finding.metrics = Metrics {
                    overlap: data.model.as_ref().map(|model| model.overlaps(weights)[0]),
                    gain: gain(&scores, &held_out, data),
                    error: split_error(&finding, &scores, data),
                };
                // Only now, so that a weak method's split can still be compared with the others'.
                if finding.is_noise() {
                    finding.direction.bounds = Bounds::NONE;
                    finding.size = 0;
                }
                Ok(AssessedFinding::new(
                    finding,
                    &scores,
                    depth.thorough && place < EXPLAINED,
                    stage,
                ))
            },
        )?;
        found.extend(more);
    }
    // A direction among constant columns alone, or an overflow, leaves nothing to report.
    found.retain(|found| {
        let Metrics { overlap, gain, error } = found.finding.metrics;
        let weights = found.finding.direction.score.weights.iter().copied();
        weights.chain([overlap, gain, error].into_iter().flatten()).all(f64::is_finite)
    });
    Ok(found)
}

fn stray_examples(finding: &Finding, scores: &[f64], data: &Dataset) -> Option<Warning> {
    let strays = data
        .examples
        .iter()
        .filter(|&&row| finding.origin == Origin::Examples && !finding.is_member(scores[row.0]));
    let names: Vec<_> = strays.map(|&row| data.name_of(row)).collect();
    let message = format!("examples that are no members: {}", some_of(&names));
    (!names.is_empty()).then(|| Warning::new(WarningKind::StrayExamples, message))
}

fn gain(scores: &[f64], held_out: &[f64], data: &Dataset) -> Option<f64> {
    let paired = |scores: &[f64], labels: &[u32]| -> Vec<Labelled> {
        scores.iter().copied().zip(labels.iter().copied()).collect()
    };
    let labels = data.labels.as_ref()?;
    let (searched, classes) = (paired(scores, &labels.of_row), labels.names.len());
    Some(match &data.holdout {
        Some(holdout) => information_gain(searched, &paired(held_out, &holdout.labels), classes),
        None => two_fold_gain(&searched, classes),
    })
}

/// The rest, the upper members and the lower ones are up to three clusters.
fn split_error(finding: &Finding, scores: &[f64], data: &Dataset) -> Option<f64> {
    let sides = scores.iter().map(|&score| finding.direction.bounds.side(score) as u32);
    Some(clustering_error(sides, &data.labels.as_ref()?.of_row))
}

impl ScoreHistogram {
    fn new(finding: &Finding, scores: &[f64], label_groups: &LabelGroups) -> Self {
        let rows = scores.iter().enumerate().map(|(row, &score)| (score, label_groups.of_row(row)));
        let mut members = vec![0; label_groups.names.len().max(1)];
        rows.clone()
            .filter(|&(score, _)| finding.is_member(score))
            .for_each(|(_, stack)| members[stack] += 1);
        Self { histogram: Histogram::new(rows, members.len()), members }
    }
}
