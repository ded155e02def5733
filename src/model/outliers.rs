//! `outlier_score`: a function of one row, stored in full in `result.json`.

use std::sync::Arc;

use serde::{Deserialize, Serialize, Serializer};

use super::direction::LinearScore;
use super::sparse_score::SparseScore;
use crate::exec::vectorised;
use crate::network::on_one_line;

/// Scores how outlying a row is. `docs/suspects.md` gives the formula.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OutlierScorer {
    /// A row is first made into c = (row − centre) · factor, clipped to ±`clip`.
    pub(crate) centre: Vec<f64>,
    pub(crate) factor: Vec<f64>,
    pub(crate) clip: f64,
    /// The landmarks are sample rows, made into c, from which a row's distance is measured. They
    /// are stored by column: `landmarks[j][i]` is column j of landmark i.
    #[serde(serialize_with = "a_line_each")]
    pub(crate) landmarks: Arc<[Vec<f32>]>,
    /// How many of the nearest landmarks a row's remoteness is averaged over.
    pub(crate) neighbours: usize,
    /// Directions along which the most remote rows lie. Their weights apply to c.
    pub(crate) axes: Vec<LinearScore>,
    pub(crate) remoteness_weight: f64,
    pub(crate) axes_weight: f64,
    pub(crate) offset: f64,
    /// Checks that nearly all rows pass: of single cells, and of directions in which a few rows lie
    /// far beyond all others. Their weights apply to the unclipped row, and it fails one above 1.
    pub(crate) lone: Vec<SparseScore>,
    pub(crate) lone_weight: f64,
    /// A row that scores above this is a suspect. A scorer without one flags none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) threshold: Option<f64>,
}

fn a_line_each<S: Serializer>(lists: &[Vec<f32>], out: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct Line<'a>(#[serde(serialize_with = "on_one_line")] &'a [f32]);
    out.collect_seq(lists.iter().map(|list| Line(list)))
}

impl OutlierScorer {
    /// Higher is more outlying. `row` is in the file's own units, in the order of
    /// [`Report::columns`](crate::Report::columns), after any [transforms](crate::Report::has_transforms).
    /// A row of another length, or with a NaN, gives NaN.
    pub fn score(&self, row: &[f64]) -> f64 {
        if row.len() != self.centre.len() || row.iter().any(|x| x.is_nan()) {
            return f64::NAN;
        }
        let clipped = self.clipped(row);
        let lone =
            self.lone.iter().map(|lone| lone.of(row)).filter(|&y| y > 1.0).fold(0.0, f64::max);
        self.blend(self.remoteness(&clipped), self.along_axes(&clipped)) + self.lone_weight * lone
    }

    pub(crate) fn is_suspect(&self, score: f64) -> bool {
        self.threshold.is_some_and(|threshold| score > threshold)
    }

    /// Whether all of its parts are for rows of this many columns, and its landmarks are whole.
    pub(crate) fn accepts(&self, columns: usize) -> bool {
        let landmark_count = self.landmarks.first().map_or(0, Vec::len);
        self.centre.len() == columns
            && self.factor.len() == columns
            && self.landmarks.len() == columns
            && landmark_count > 0
            && self.landmarks.iter().all(|column| column.len() == landmark_count)
            && self.axes.iter().all(|score| score.weights.len() == columns)
            && self.lone.iter().all(|score| score.dims == columns)
    }

    pub(crate) fn blend(&self, remoteness: f64, along_axes: f64) -> f64 {
        self.remoteness_weight * remoteness + self.axes_weight * along_axes + self.offset
    }

    pub(crate) fn clipped(&self, row: &[f64]) -> Vec<f32> {
        let cells = row.iter().zip(&self.centre).zip(&self.factor);
        cells
            .map(|((x, centre), factor)| {
                ((x - centre) * factor).max(-self.clip).min(self.clip) as f32
            })
            .collect()
    }

    /// The L1 distance to each landmark.
    pub(crate) fn distances_to_landmarks(&self, clipped: &[f32]) -> Vec<f32> {
        let mut distances = vec![0f32; self.landmarks.first().map_or(0, Vec::len)];
        vectorised(
            #[inline(always)]
            || {
                for (column, &value) in self.landmarks.iter().zip(clipped) {
                    distances.iter_mut().zip(column).for_each(|(sum, x)| *sum += (x - value).abs());
                }
            },
        );
        distances
    }

    /// The mean distance to the nearest landmarks. The very nearest is skipped, since it may be the
    /// row itself.
    pub(crate) fn remoteness(&self, clipped: &[f32]) -> f64 {
        let mut distances = self.distances_to_landmarks(clipped);
        if self.neighbours < distances.len() {
            distances.select_nth_unstable_by_key(self.neighbours, |distance| distance.to_bits());
            distances.truncate(self.neighbours + 1);
        }
        let nearest = distances.iter().copied().reduce(f32::min).unwrap_or(0.0);
        let sum: f64 = distances.into_iter().map(f64::from).sum();
        (sum - f64::from(nearest)) / self.neighbours.max(1) as f64
    }

    pub(crate) fn along_axes(&self, clipped: &[f32]) -> f64 {
        self.axes.iter().map(|axis| axis.of(clipped).powi(2)).sum::<f64>().sqrt()
    }
}
