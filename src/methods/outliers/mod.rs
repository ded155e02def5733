//! Fits `outlier_score`, which has three terms.
//!
//! - A row's *remoteness* is its mean distance to the nearest of some fixed rows, the landmarks.
//! - The second term is how far the row lies along the axes that the most remote rows share. The
//!   rows of a rare group share an axis, and unrelated outliers do not.
//! - The third is a bonus for a row that fails one of the `checks` of its cells, or for a *lone row*,
//!   which is far beyond all others in some direction.
//!
//! The constants were tuned on the design tables of `benches/run tables`.

mod axes;
mod checks;
mod relations;

use faer::Mat;
use statrs::distribution::{Beta, ContinuousCDF};

use super::context::Context;
use crate::error::Result;
use crate::exec::Exec;
use crate::linalg::Matrix;
use crate::linalg::products::{column, product};
use crate::measures::quantile;
use crate::model::{LinearScore, OutlierScorer};
use crate::table::{ColumnKind, TableRow};
use axes::shared_axes;
use checks::Checks;

/// Standardised values are clipped to ± this, so that one wild cell does not make its row remote.
const CLIP: f64 = 3.0;
/// The standard deviations of the first two terms. The axes count for more, since the checks find
/// many of the rows that are remote by themselves.
const REMOTENESS_DEVIATION: f64 = 0.4;
const AXES_DEVIATION: f64 = 1.6;

/// The fit uses at most this many cells, since it holds several copies of them.
const MAX_FITTED_CELLS: usize = 3_200_000;
/// It uses this many rows however wide they are, since fewer would hold too few of a rare group.
const MIN_FITTED_ROWS: usize = 1000;

/// The landmarks hold about this many cells, within the two limits on their number. More landmarks
/// cover the table better, but make scoring slower and `result.json` larger.
const LANDMARK_CELLS: usize = 100_000;
const MIN_LANDMARKS: usize = 256;
const MAX_LANDMARKS: usize = 512;
/// Remoteness averages over the nearest landmark in this many. A group with a larger share of the
/// rows than that has enough landmarks of its own, and is not remote.
const LANDMARKS_PER_NEIGHBOUR: usize = 10;

/// A row is a suspect above a score in this range: the least that leaves this share of the rows
/// unflagged by the first two terms alone. In a narrow table those rise together.
const SUSPECT_SCORES: [f64; 2] = [7.0, 10.0];
const UNFLAGGED_SHARE: f64 = 0.997;
/// The bonus of a row that just fails a check. It lifts such a row to about the score of a
/// suspect. A larger one would put the long tails of a table before its rare class.
const BONUS: f64 = 5.5;

/// How many times as far out as the next rows a lone row must be, along the first invariant
/// coordinate and along the later ones. A lower ratio catches milder outliers, but also the last
/// row of any heavy tail, so the later coordinates ask for more.
const LONE_RATIO_FIRST: f32 = 1.225;
const LONE_RATIO_LATER: f32 = 2.0;
/// Gaussian rows must have less than this chance of any row that is as far out.
const LONE_LEVEL: f64 = 0.01;
/// At most one row in this many can be a lone row along one direction. Two rows always can.
const ROWS_PER_LONE_ROW: usize = 500;

/// An outlier scorer while it is being fitted.
#[derive(Clone)]
pub struct OutlierFit {
    pub scorer: OutlierScorer,
    /// In an untidy table some row is far out in nearly any direction, so none counts as lone.
    is_untidy: bool,
}

impl OutlierFit {
    /// Fits all of the score but its lone rows. `sample` must be in random order.
    pub fn new(sample: &[TableRow], context: &Context<'_>) -> Result<Self> {
        let exec = context.exec;
        let (centre, factor) = context.prepared.standard_units();
        let dims = centre.len();
        let landmark_count =
            (LANDMARK_CELLS / dims).clamp(MIN_LANDMARKS, MAX_LANDMARKS).min(sample.len());
        let mut scorer = OutlierScorer {
            centre,
            factor,
            clip: CLIP,
            landmarks: [].into(),
            neighbours: (landmark_count / LANDMARKS_PER_NEIGHBOUR).max(2),
            axes: Vec::new(),
            remoteness_weight: 0.0,
            axes_weight: 0.0,
            offset: 0.0,
            lone: Vec::new(),
            lone_weight: BONUS,
            threshold: None,
        };
        let fitted_len = sample.len().min((MAX_FITTED_CELLS / dims).max(MIN_FITTED_ROWS));
        let rows = clipped_rows(&scorer, &sample[..fitted_len], context)?;

        // The landmarks are the first rows, rounded to two decimals to keep result.json small.
        let landmark_column = |j: usize| {
            (0..landmark_count).map(|i| (rows.row(i)[j] * 100.0).round() / 100.0).collect()
        };
        scorer.landmarks = (0..dims).map(landmark_column).collect();
        let remoteness = map_rows(&rows, exec, &|block| scorer.remoteness_of_each(block))?;
        scorer.axes = shared_axes(&rows, &remoteness, exec)?;
        let along_axes = map_rows(&rows, exec, &|block| scorer.along_axes_of_each(block))?;

        let remoteness_scaling = Scaling::of(&remoteness, REMOTENESS_DEVIATION);
        let axes_scaling = Scaling::of(&along_axes, AXES_DEVIATION);
        scorer.remoteness_weight = remoteness_scaling.factor;
        scorer.axes_weight = axes_scaling.factor;
        scorer.offset = remoteness_scaling.offset + axes_scaling.offset;
        let mut scores: Vec<_> =
            remoteness.iter().zip(&along_axes).map(|(&a, &b)| scorer.blend(a, b)).collect();
        // The share is rounded up by a row, since one row of a small table is more than it allows.
        let share = (UNFLAGGED_SHARE + 1.0 / scores.len() as f64).min(1.0);
        let threshold = quantile(&mut scores, share).ceil();
        let [lowest, highest] = SUSPECT_SCORES;
        // A suspect is told by the one value that is wrong, and no single count is.
        scorer.threshold = (context.column_kind != ColumnKind::Genes)
            .then_some(threshold.max(lowest).min(highest));

        let mut checks = Checks::default();
        if !context.column_kind.is_noisy() {
            let table = context.table;
            let stored = table.store.select(sample[..fitted_len].iter().map(|row| row.0), 0..dims);
            let unclipped =
                Mat::from_fn(fitted_len, dims, |i, j| table.frame.value(stored.row(i)[j], j));
            checks = checks::checks(&unclipped, exec)?;
        }
        scorer.lone = checks.scores;
        Ok(Self { scorer, is_untidy: checks.is_untidy })
    }

    /// Gives the bonus to the few rows, if any, that lie much farther along an invariant coordinate
    /// than the rows after them. The other terms miss such rows: clipping hides them, one or two
    /// rows make no shared axis, and no single cell need be odd.
    pub fn add_lone_rows(&mut self, direction: &[f32], is_first: bool, context: &Context<'_>) {
        if self.is_untidy {
            return;
        }
        let min_ratio = if is_first { LONE_RATIO_FIRST } else { LONE_RATIO_LATER };
        let prepared = context.prepared;
        let scores = product(prepared.rows.view().get(.., ..direction.len()), column(direction));
        let scores = scores.col_as_slice(0);
        let Some(bound) = lone_row_bound(scores, direction.len(), min_ratio) else { return };
        let weights = prepared.weights(column(direction));
        for sign in [1.0, -1.0] {
            if scores.iter().any(|&y| sign * f64::from(y) > bound) {
                // The stored score is scaled to be 1 at the bound.
                let weights: Vec<_> = weights.col(0).iter().map(|w| w * sign / bound).collect();
                self.scorer
                    .lone
                    .push(LinearScore { offset: prepared.offset(&weights), weights }.into());
            }
        }
    }
}

/// The size of score above which the lone rows lie, if there are any. The direction was chosen among
/// `rank` whitened components.
fn lone_row_bound(scores: &[f32], rank: usize, min_ratio: f32) -> Option<f64> {
    let max_lone = (scores.len() / ROWS_PER_LONE_ROW).max(2);
    if scores.len() < 10 * max_lone {
        return None;
    }
    let mut sizes: Vec<f32> = scores.iter().map(|y| y.abs()).collect();
    sizes.select_nth_unstable_by(max_lone + 2, |a, b| b.total_cmp(a));
    sizes[..max_lone + 2].sort_unstable_by(|a, b| b.total_cmp(a));
    // A Gaussian row's squared norm, divided by n − 1, has this distribution. No score exceeds the norm.
    let len = scores.len() as f64;
    let norms = Beta::new(rank as f64 / 2.0, (len - 1.0 - rank as f64) / 2.0).ok()?;
    let is_beyond_chance =
        |size: f32| len * norms.sf(f64::from(size).powi(2) / (len - 1.0)) < LONE_LEVEL;
    // A row is compared with the second after it, so that one row inside the gap does not hide it.
    let last_lone = (0..max_lone)
        .rev()
        .find(|&k| sizes[k] > min_ratio * sizes[k + 2] && is_beyond_chance(sizes[k]))?;
    Some(f64::from(sizes[last_lone].midpoint(sizes[last_lone + 1])))
}

/// These rows of the table, standardised and clipped as the scorer does it.
fn clipped_rows(
    scorer: &OutlierScorer,
    rows: &[TableRow],
    context: &Context<'_>,
) -> Result<Matrix> {
    Matrix::from_blocks(rows.len(), context.table.dims(), context.exec, |range, out| {
        for (mut out, &row) in out.row_iter_mut().zip(&rows[range]) {
            let clipped = scorer.clipped(&context.table.row(row));
            out.copy_from(faer::RowRef::from_slice(&clipped));
        }
    })
}

/// A value for every row, which `of_block` gives for some rows at a time, on all threads.
fn map_rows(
    rows: &Matrix,
    exec: &Exec,
    of_block: &(dyn Fn(&[f32]) -> Vec<f64> + Sync),
) -> Result<Vec<f64>> {
    let blocks = rows.as_slice().chunks(128 * rows.dims());
    let values_by_block = exec.map(blocks, |block| Ok(of_block(block)))?;
    Ok(values_by_block.concat())
}

/// The map value · factor + offset that gives some values mean 0 and a chosen standard deviation.
struct Scaling {
    factor: f64,
    offset: f64,
}

impl Scaling {
    /// If the values are constant, it maps them all to 0.
    fn of(values: &[f64], deviation: f64) -> Self {
        let len = values.len() as f64;
        let mean = values.iter().sum::<f64>() / len;
        let variance = values.iter().map(|y| (y - mean).powi(2)).sum::<f64>() / len;
        let factor = if variance > 1e-12 * mean * mean { deviation / variance.sqrt() } else { 0.0 };
        Self { factor, offset: -mean * factor }
    }
}
