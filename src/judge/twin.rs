//! A twin of the table, which has its columns' shapes and correlations and nothing more: a draw
//! from its Gaussian copula. What a score shows in the twin too is no more than the columns give.

use rand::RngExt;

use super::distribution::ScoreDistribution;
use super::shape::binomial_log_ratio;
use super::verdict::Classification;
use crate::error::Result;
use crate::exec::{Exec, blocks, stream};
use crate::linalg::Matrix;
use crate::linalg::products::{add_scaled, column, normalise, product};
use crate::measures::{normal_quantile, rising};
use crate::table::Table;
use crate::tuning::{TWIN_DISTANCE_RATIO, TWIN_NATS, TWIN_NATS_PER_COMPONENT, TWIN_SHARE_RATIO};

/// The twin has this many rows for each of the table's, so that its own noise is small,
const ROWS_PER_TABLE_ROW: usize = 4;
/// within these limits on its rows and cells.
const MIN_ROWS: usize = 200;
const MAX_ROWS: usize = 8000;
const MAX_CELLS: usize = 500_000;
/// A Gaussian row is made as a sum of this many rows of normal scores, each with a random sign.
/// That has their covariance exactly, and needs no matrix of columns × columns.
const TERMS: usize = 16;
/// This many columns are ranked at a time, which limits the memory for a very wide table.
const COLUMNS_AT_ONCE: usize = 256;
/// In standard deviations. The two tables' z-scores of one value differ by less than this.
const MIN_RAMP_WIDTH: f64 = 0.3;
/// From this share of its proof a gap counts here. A group of 20 rows often falls a little short.
const MIN_GAP_PROOF: f64 = 0.5;

pub struct Twin {
    /// In the table's stored units.
    rows: Matrix,
    /// The file's units for each stored one.
    units: Vec<f64>,
}

impl Twin {
    pub fn new(table: &Table, exec: &Exec) -> Result<Self> {
        let dims = table.dims();
        let most_rows = (MAX_CELLS / dims).clamp(MIN_ROWS, MAX_ROWS);
        let sampled = (0..table.len()).step_by(table.len().div_ceil(most_rows));
        let mut source = table.store.select(sampled, 0..dims);
        let quantile = |half_rank: usize| (half_rank as f64 + 1.0) / (2 * source.len()) as f64;
        let score_of_half_rank: Vec<_> =
            (0..2 * source.len() - 1).map(|half| normal_quantile(quantile(half)) as f32).collect();
        let mut sorted = Vec::new();
        for block in blocks(0..dims, COLUMNS_AT_ONCE) {
            let rank = |j| Ok(RankedColumn::new(&source, j, &score_of_half_rank));
            let columns = exec.map(block.clone(), rank)?;
            for (i, row) in source.iter_mut().enumerate() {
                for (cell, column) in row[block.clone()].iter_mut().zip(&columns) {
                    *cell = column.normal_scores[i];
                }
            }
            sorted.extend(columns.into_iter().map(|column| column.sorted));
        }

        // The draw does not depend on the run's seed, so that no other seed changes the answer.
        let mut random = stream(0, "twin", 0);
        let mut rows = Matrix::zeros((ROWS_PER_TABLE_ROW * table.len()).min(most_rows), dims);
        for row in rows.iter_mut() {
            for _ in 0..TERMS {
                let sign = if random.random() { 1.0 } else { -1.0 };
                add_scaled(row, sign, source.row(random.random_range(0..source.len())));
            }
        }
        drop(source);

        // A sample lacks the farthest values, and they would then seem to be more than a shape.
        let [least, greatest] = extremes(table);
        let len = rows.len();
        for block in blocks(0..dims, COLUMNS_AT_ONCE) {
            let orders = exec.map(block.clone(), |j| Ok(rising(rows.iter().map(|row| row[j]))))?;
            for (j, order) in block.zip(orders) {
                for (rank, (_, row)) in order.into_iter().enumerate() {
                    rows.row_mut(row as usize)[j] = match rank {
                        0 => least[j],
                        _ if rank == len - 1 => greatest[j],
                        _ => sorted[j][rank * sorted[j].len() / len],
                    };
                }
            }
        }
        Ok(Self { rows, units: table.frame.unit.clone() })
    }

    /// Whether a score shows more in the table than in the twin. `rank` is the number of components
    /// in which the search could fit the table's noise. The test of a gap has allowed for that.
    pub fn is_exceeded_by(
        &self,
        weights: &[f64],
        real: &ScoreDistribution,
        classification: Classification,
        rank: usize,
    ) -> bool {
        let bounds = classification.bounds;
        let rank = if classification.gap_proof >= MIN_GAP_PROOF { 0 } else { rank };
        let mut stored: Vec<_> =
            weights.iter().zip(&self.units).map(|(weight, unit)| (weight * unit) as f32).collect();
        normalise(&mut stored);
        let twin =
            ScoreDistribution::of(product(self.rows.view(), column(&stored)).col_as_slice(0));
        let sides = [
            compare_above(bounds.upper, real, &twin),
            compare_above(-bounds.lower, &real.mirrored(), &twin.mirrored()),
        ];
        let nats: f64 = sides.iter().map(|side| side.nats).sum();
        nats >= TWIN_NATS + TWIN_NATS_PER_COMPONENT * rank as f64
            || sides.iter().any(|side| side.is_out_of_reach)
    }
}

/// How the members on one side of a score differ from the twin's rows there.
#[derive(Default)]
struct Difference {
    /// The log-likelihood ratio of the counts well beyond the bound, and of those around it.
    nats: f64,
    /// Whether the typical member is far beyond every row of the twin. Counts cannot show that for
    /// a few rows of a table that is much longer than the twin.
    is_out_of_reach: bool,
}

fn compare_above(bound: f64, real: &ScoreDistribution, twin: &ScoreDistribution) -> Difference {
    if real.between(bound, f64::MAX).count == 0.0 {
        return Difference::default();
    }
    let typical_member = real.median_between(bound, f64::MAX).max(bound + MIN_RAMP_WIDTH);
    let real_share = real.len() / (real.len() + twin.len());
    let mut nats = 0.0;
    // Rows are weighted by ramps, since a score of flags has many rows at a single value, which a
    // sharp edge could take in one table and miss in the other.
    let width = typical_member - bound;
    let beyond = |z: f64| ((z - bound) / width).clamp(0.0, 1.0);
    let around = |z: f64| (1.0 - (z - bound).abs() / width).max(0.0).powi(2);
    for weight in [&beyond as &dyn Fn(f64) -> f64, &around] {
        let [in_real, in_twin] = [real, twin]
            .map(|scores| scores.bins.iter().map(|bin| bin.count * weight(bin.z)).sum::<f64>());
        // No copula fits exactly, so on many rows even a small difference would be significant.
        let ratio = (in_real / real.len()) / (in_twin / twin.len());
        if ratio.max(ratio.recip()) >= TWIN_SHARE_RATIO {
            nats += binomial_log_ratio(in_real, in_twin, real_share);
        }
    }
    let farthest_in_twin = twin.z_of_rank(twin.len());
    Difference { nats, is_out_of_reach: typical_member > TWIN_DISTANCE_RATIO * farthest_in_twin }
}

/// One column of the sample that the twin is made from.
struct RankedColumn {
    sorted: Vec<f32>,
    /// Each row's Gaussian quantile, centred. Tied rows share that of their mean rank.
    normal_scores: Vec<f32>,
}

impl RankedColumn {
    fn new(rows: &Matrix, column: usize, score_of_half_rank: &[f32]) -> Self {
        let order = rising(rows.iter().map(|row| row[column]));
        let mut normal_scores = vec![0.0; rows.len()];
        let mut first_rank = 0;
        for tied in order.chunk_by(|a, b| a.0 == b.0) {
            for &(_, row) in tied {
                normal_scores[row as usize] = score_of_half_rank[2 * first_rank + tied.len() - 1];
            }
            first_rank += tied.len();
        }
        let mean = normal_scores.iter().sum::<f32>() / rows.len() as f32;
        for score in &mut normal_scores {
            *score -= mean;
        }
        Self { sorted: order.into_iter().map(|(value, _)| value).collect(), normal_scores }
    }
}

/// The least and the greatest value of each column.
fn extremes(table: &Table) -> [Vec<f32>; 2] {
    let mut least = table.store.row(0).to_vec();
    let mut greatest = least.clone();
    table.store.for_each_row(
        0..table.len(),
        #[inline(always)]
        |_, row| {
            for ((least, greatest), &value) in least.iter_mut().zip(&mut greatest).zip(row) {
                *least = least.min(value);
                *greatest = greatest.max(value);
            }
        },
    );
    [least, greatest]
}
