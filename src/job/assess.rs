//! Sets findings beside the labels and the truth, once the search has made them.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::stacks::Stacks;
use super::stage::Stage;
use crate::data::{Dataset, Labels};
use crate::error::Result;
use crate::exec::Exec;
use crate::explain::{Portrait, explain};
use crate::judge::{Direction, Judged, MovedBounds, Partition, Trial, clusters, judge};
use crate::measures::{
    Histogram, Labelled, clustering_error, information_gain, normalised_mutual_information,
    two_fold_gain,
};
use crate::prepare::Prepared;
use crate::report::explanation::Contrast;
use crate::report::{Clustering, Finding, Scorer, metric};
use crate::rows::products::column;
use crate::text::{counted, some_of};
use crate::warning::Warning;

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
    pub found: Arc<[Found]>,
    pub clustering: Option<Clustering>,
    /// Each row's cluster, if there is a clustering.
    pub clusters: Arc<[u32]>,
    pub portrait: Option<Arc<Portrait>>,
}

/// A finding, with what the dashboard shows of it.
#[derive(Clone, Debug)]
pub struct Found {
    pub finding: Finding,
    pub picture: Option<Picture>,
    /// For every column, if the finding is explained.
    pub contrasts: Arc<[Contrast]>,
}

impl Found {
    fn new(mut finding: Finding, scores: &[f64], explains: bool, stage: &Stage) -> Self {
        let (explanation, contrasts) =
            explains.then(|| explain(&finding, scores, &stage.data)).flatten().unzip();
        finding.notes.extend(
            explanation.as_ref().and_then(|_| stray_examples(&finding, scores, &stage.data)),
        );
        finding.explanation = explanation;
        Self {
            picture: stage.watched.then(|| Picture::new(&finding, scores, &stage.stacks)),
            contrasts: contrasts.unwrap_or_default().into(),
            finding,
        }
    }

    /// With the user's bounds. Noise that is given members has no verdict.
    pub(super) fn moved(&self, bounds: &MovedBounds, stage: &Stage, exec: &Exec) -> Result<Self> {
        let mut finding = Finding {
            lower: bounds.lower,
            upper: bounds.upper,
            stability: None,
            ..self.finding.clone()
        };
        let scores = Scorer::new([&finding], &stage.data.table).all(exec)?.remove(0);
        finding.size = scores.iter().filter(|&&y| finding.is_member(y)).count();
        finding.metrics.extend(
            split_error(&finding, &scores, &stage.data).map(|(name, error)| (name.into(), error)),
        );
        let message =
            format!("the bound was moved; its own gave {}", counted(self.finding.size, "member"));
        finding.notes = vec![Warning::new("moved-bound", message)];
        if finding.is_noise() {
            (finding.verdict, finding.p_value, finding.test) = (None, None, None);
        }
        Ok(Self::new(finding, &scores, true, stage))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Picture {
    pub histogram: Histogram,
    /// How many members each stack has.
    pub members: Vec<usize>,
}

pub fn assess(
    directions: &[Direction],
    partition: Option<Partition>,
    trial: Option<Trial<'_>>,
    depth: Depth,
    prepared: &Prepared,
    stage: &Stage,
    exec: &Exec,
) -> Result<Assessed> {
    let found = findings(directions, trial, depth, prepared, stage, exec)?.into();
    let Some(partition) = partition else { return Ok(Assessed { found, ..Assessed::default() }) };
    let (mut clustering, of_row) = clusters(partition, prepared, &stage.data.table, exec)?;
    if let Some(Labels { of_row: labels, .. }) = &stage.data.labels {
        clustering.metrics.extend([
            (metric::ERROR.into(), clustering_error(of_row.iter().copied(), labels)),
            (metric::NMI.into(), normalised_mutual_information(&of_row, labels)),
        ]);
    }
    let stacks = &stage.stacks;
    let portrait = Portrait::new(&of_row, &stacks.names, |row| stacks.of_row(row), &stage.data);
    Ok(Assessed {
        found,
        clustering: Some(clustering),
        clusters: of_row.into(),
        portrait: Some(portrait.into()),
    })
}

fn findings(
    directions: &[Direction],
    trial: Option<Trial<'_>>,
    depth: Depth,
    prepared: &Prepared,
    stage: &Stage,
    exec: &Exec,
) -> Result<Vec<Found>> {
    let data = &*stage.data;
    /// Nobody reads the reasons for more.
    const EXPLAINED: usize = 30;
    let mut found: Vec<Found> = Vec::new();
    // A few at a time, since each holds a score for every row.
    for some in directions.chunks((5_000_000 / data.table.len()).clamp(2, 32)) {
        let mut judged = judge(some, prepared, &data.table, exec)?;
        trial.map(|trial| trial.test(&mut judged, exec)).transpose()?;
        let held_out = match &data.holdout {
            Some(holdout) => {
                Scorer::new(judged.iter().map(|judged| &judged.finding), &holdout.table)
                    .all(exec)?
            }
            None => vec![Vec::new(); judged.len()],
        };
        let more = exec.map(
            judged.into_iter().zip(held_out).zip(found.len()..),
            |((Judged { mut finding, scores, .. }, held_out), place)| {
                let weights = column(&finding.weights);
                let overlap =
                    data.model.as_ref().map(|model| (metric::OVERLAP, model.overlaps(weights)[0]));
                let gain = gain(&scores, &held_out, data).map(|gain| (metric::GAIN, gain));
                let error = split_error(&finding, &scores, data);
                let metrics = overlap.into_iter().chain(gain).chain(error);
                finding.metrics.extend(metrics.map(|(name, value)| (name.into(), value)));
                // Only now, so that a weak method's split can still be compared with the others'.
                if finding.is_noise() {
                    (finding.lower, finding.upper, finding.size) = (None, None, 0);
                }
                Ok(Found::new(finding, &scores, depth.thorough && place < EXPLAINED, stage))
            },
        )?;
        found.extend(more);
    }
    // A direction among constant columns alone, or an overflow, leaves nothing to report.
    found.retain(|found| {
        found
            .finding
            .weights
            .iter()
            .chain(found.finding.metrics.values())
            .all(|value| value.is_finite())
    });
    Ok(found)
}

fn stray_examples(finding: &Finding, scores: &[f64], data: &Dataset) -> Option<Warning> {
    let strays = data
        .examples
        .iter()
        .filter(|&&row| finding.index.name == "like" && !finding.is_member(scores[row]));
    let names: Vec<_> = strays.map(|&row| data.name_of(row)).collect();
    let message = format!("examples that are no members: {}", some_of(&names));
    (!names.is_empty()).then(|| Warning::new("stray-examples", message))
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
fn split_error(finding: &Finding, scores: &[f64], data: &Dataset) -> Option<(&'static str, f64)> {
    let part = |&y: &f64| {
        u32::from(finding.is_member(y)) + u32::from(finding.lower.is_some_and(|lower| y < lower))
    };
    Some((metric::ERROR, clustering_error(scores.iter().map(part), &data.labels.as_ref()?.of_row)))
}

impl Picture {
    fn new(finding: &Finding, scores: &[f64], stacks: &Stacks) -> Self {
        let rows = scores.iter().enumerate().map(|(row, &score)| (score, stacks.of_row(row)));
        let mut members = vec![0; stacks.names.len().max(1)];
        rows.clone()
            .filter(|&(score, _)| finding.is_member(score))
            .for_each(|(_, stack)| members[stack] += 1);
        Self { histogram: Histogram::new(rows, members.len()), members }
    }
}
