//! `outlier_score`: a function of one row, stored in full in `result.json`.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize, Serializer};

use super::direction::LinearScore;
use super::remoteness::{distances, mean_of_nearest, sum_below};
use super::sparse_score::SparseScore;
use crate::exec::vectorised;
use crate::linalg::products::LANES;
use crate::network::on_one_line;
use crate::table::{Table, TableRow};

/// This many f64 fill the widest vector register.
const ROWS_AT_ONCE: usize = 8;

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
        self.score_rows(row.as_chunks::<1>().0, None)[0]
    }

    /// The score of each of these rows of a table. Each is the same as by [`score`](Self::score).
    pub(crate) fn of_table(&self, table: &Table, rows: Range<usize>) -> Vec<f64> {
        let value = |stored, column| table.frame.value(stored, column);
        in_groups(&table.store.read(rows), table.dims(), value, |rows| self.score_rows(rows, None))
    }

    /// The suspects among these rows of a table. It is much quicker than scoring them all.
    pub(crate) fn suspects(&self, table: &Table, rows: Range<usize>) -> Vec<TableRow> {
        let value = |stored, column| table.frame.value(stored, column);
        let of_rows = |rows: &[_]| self.score_rows(rows, self.threshold);
        let scores = in_groups(&table.store.read(rows.clone()), table.dims(), value, of_rows);
        let flagged = rows.zip(scores).filter(|&(_, score)| self.is_suspect(score));
        flagged.map(|(row, _)| TableRow(row)).collect()
    }

    /// The remoteness of each of these clipped rows, which come one after another.
    pub(crate) fn remoteness_of_each(&self, clipped: &[f32]) -> Vec<f64> {
        in_groups(clipped, self.centre.len(), |value, _| value, |rows| self.remoteness(rows))
    }

    /// How far each of these clipped rows lies along the axes.
    pub(crate) fn along_axes_of_each(&self, clipped: &[f32]) -> Vec<f64> {
        in_groups(clipped, self.centre.len(), |value, _| value, |rows| self.along_axes(rows))
    }

    pub(crate) fn is_suspect(&self, score: f64) -> bool {
        self.threshold.is_some_and(|threshold| score > threshold)
    }

    /// Whether all of its parts are for rows of this many columns, and its landmarks are whole.
    pub(crate) fn accepts(&self, columns: usize) -> bool {
        let landmark_count = self.landmark_count();
        self.centre.len() == columns
            && self.factor.len() == columns
            && self.landmarks.len() == columns
            && landmark_count > 0
            && self.landmarks.iter().all(|column| column.len() == landmark_count)
            && self.axes.iter().all(|score| score.weights.len() == columns)
            && self.lone.iter().all(|score| score.dims == columns)
    }

    fn landmark_count(&self) -> usize {
        self.landmarks.first().map_or(0, Vec::len)
    }

    pub(crate) fn blend(&self, remoteness: f64, along_axes: f64) -> f64 {
        self.remoteness_weight * remoteness + self.axes_weight * along_axes + self.offset
    }

    pub(crate) fn clipped(&self, row: &[f64]) -> Vec<f32> {
        self.clip_rows(row.as_chunks::<1>().0).into_flattened()
    }

    /// The L1 distance to each landmark.
    pub(crate) fn distances_to_landmarks(&self, clipped: &[f32]) -> Vec<f32> {
        let [distances] =
            distances(&self.landmarks, self.landmark_count(), clipped.as_chunks::<1>().0);
        distances
    }

    /// The scores of `N` rows. Here and below, rows are given by column. If all of them are sure to be
    /// within `limit`, other numbers within it may stand in.
    fn score_rows<const N: usize>(&self, rows: &[[f64; N]], limit: Option<f64>) -> [f64; N] {
        let clipped = self.clip_rows(rows);
        let along_axes = self.along_axes(&clipped);
        let mut worst_check = [0.0; N];
        vectorised(
            #[inline(always)]
            || {
                for check in &self.lone {
                    for (worst, y) in worst_check.iter_mut().zip(check.of_rows(rows)) {
                        *worst = if y > *worst { y } else { *worst };
                    }
                }
            },
        );
        let scores = |remoteness: [f64; N]| -> [f64; N] {
            std::array::from_fn(|row| {
                let lone = if worst_check[row] > 1.0 { worst_check[row] } else { 0.0 };
                self.blend(remoteness[row], along_axes[row]) + self.lone_weight * lone
            })
        };
        if let Some(limit) = limit.filter(|_| self.remoteness_weight >= 0.0) {
            let highest = scores(self.most_remoteness(&clipped));
            if highest.iter().all(|&score| score <= limit) {
                return highest;
            }
        }
        scores(self.remoteness(&clipped))
    }

    fn clip_rows<const N: usize>(&self, rows: &[[f64; N]]) -> Vec<[f32; N]> {
        let mut clipped = vec![[0.0; N]; rows.len()];
        vectorised(
            #[inline(always)]
            || {
                let units = self.centre.iter().zip(&self.factor);
                for ((clipped, values), (centre, factor)) in clipped.iter_mut().zip(rows).zip(units)
                {
                    for row in 0..N {
                        let standardised = (values[row] - centre) * factor;
                        clipped[row] = standardised.max(-self.clip).min(self.clip) as f32;
                    }
                }
            },
        );
        clipped
    }

    /// Each row's mean distance to its nearest landmarks.
    fn remoteness<const N: usize>(&self, clipped: &[[f32; N]]) -> [f64; N] {
        let distances = distances(&self.landmarks, self.landmark_count(), clipped);
        distances.map(|own| mean_of_nearest(&own, self.neighbours))
    }

    /// A number that each row's remoteness does not exceed, from a few landmarks. The nearest of all are
    /// no farther than those.
    fn most_remoteness<const N: usize>(&self, clipped: &[[f32; N]]) -> [f64; N] {
        let count = self.neighbours.saturating_add(1).max(LANES).min(self.landmark_count());
        let distances = distances(&self.landmarks, count, clipped);
        distances.map(|own| sum_below(&own, f32::INFINITY) / (count - 1) as f64)
    }

    fn along_axes<const N: usize>(&self, clipped: &[[f32; N]]) -> [f64; N] {
        let mut squares = [0.0; N];
        vectorised(
            #[inline(always)]
            || {
                for axis in &self.axes {
                    let scores = axis.of_rows(clipped.iter().map(|values| values.map(f64::from)));
                    for row in 0..N {
                        squares[row] += scores[row] * scores[row];
                    }
                }
            },
        );
        squares.map(f64::sqrt)
    }
}

/// A number for each row of `values`. `of_rows` is given the rows a group at a time, by column, and
/// after `cell` has been applied to each value and its column.
fn in_groups<T: Copy + Default>(
    values: &[f32],
    dims: usize,
    cell: impl Fn(f32, usize) -> T,
    of_rows: impl Fn(&[[T; ROWS_AT_ONCE]]) -> [f64; ROWS_AT_ONCE],
) -> Vec<f64> {
    let mut results = Vec::with_capacity(values.len() / dims);
    let mut columns = vec![[T::default(); ROWS_AT_ONCE]; dims];
    for group in values.chunks(ROWS_AT_ONCE * dims) {
        for (lane, row) in group.chunks_exact(dims).enumerate().take(ROWS_AT_ONCE) {
            for (j, (column, &value)) in columns.iter_mut().zip(row).enumerate() {
                column[lane] = cell(value, j);
            }
        }
        // The last group may be short. The results of its unused lanes are dropped.
        results.extend_from_slice(&of_rows(&columns)[..group.len() / dims]);
    }
    results
}
