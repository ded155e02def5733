//! What is ordinary in a table. A direction's interest is measured against it.

use crate::error::Result;
use crate::judge::ScoreDistribution;
use crate::linalg::{block_len, columns_from_blocks};
use crate::methods::context::Context;
use crate::methods::outliers::{OutlierFit, clipped_rows};
use crate::neighbours::SeparationScorer;
use crate::table::TableRow;

/// The most rows in the neighbour graph. More would show rarer groups, but the work grows as their
/// square.
const MAX_GRAPH_ROWS: usize = 4000;
/// The columns' distributions are taken from evenly spaced rows, with about this many cells in all.
const MAX_COLUMN_CELLS: usize = 4_000_000;
/// The bandwidth at which negentropy is measured, in standard deviations. Finer detail earns
/// nothing, which keeps tied values from outranking real groups.
const BANDWIDTH: f64 = 0.15;
/// A column is tied if one bin holds this share of its rows. Such a column has gaps merely because
/// it has few values.
const TIED_SHARE: f64 = 0.2;
/// A direction stands out if its negentropy exceeds the columns' mean times this factor, plus the
/// margin divided by the number of rows. Higher values leave more of the ranking to the neighbour
/// graph. The margin matters only when the columns are nearly Gaussian.
const THRESHOLD_FACTOR: f64 = 8.0;
const THRESHOLD_MARGIN: f64 = 20.0;

/// The negentropy of a score, as `auto` measures it for columns and directions alike.
pub fn negentropy(distribution: &ScoreDistribution) -> f64 {
    distribution.smoothed(BANDWIDTH).negentropy().max(0.0)
}

/// A table's neighbour graph, and how far its columns are from Gaussian.
pub struct Baseline {
    pub separation: SeparationScorer,
    /// The negentropy that a direction must exceed to stand out.
    pub negentropy_threshold: f64,
    columns: Vec<ColumnShape>,
}

struct ColumnShape {
    negentropy: f64,
    is_tied: bool,
    /// The factor that standardises the column, or 0 if it is constant.
    factor: f64,
}

impl Baseline {
    /// `sample` must be the one that `outliers` was fitted to.
    pub fn new(sample: &[TableRow], outliers: &OutlierFit, context: &Context<'_>) -> Result<Self> {
        let table = context.table;
        let exec = context.exec;
        let graph_len = outliers.scores.len().min(MAX_GRAPH_ROWS);
        let separation = SeparationScorer::new(
            &clipped_rows(&outliers.scorer, &sample[..graph_len], context)?,
            &sample[..graph_len],
            &outliers.scores[..graph_len],
            exec,
        )?;

        let rows_wanted = (MAX_COLUMN_CELLS / table.dims()).max(graph_len);
        let stride = (table.len() / rows_wanted).max(1);
        let shape = (table.len().div_ceil(stride), table.dims());
        let values = columns_from_blocks(shape, block_len(table.dims()), exec, |range| {
            table.store.select(range.map(|k| k * stride), 0..table.dims()).view().to_owned()
        })?;
        let columns =
            exec.map(values.iter().zip(&outliers.scorer.factor), |(values, &factor)| {
                let distribution = ScoreDistribution::of(values);
                let tied_count = TIED_SHARE * distribution.len();
                let is_tied = distribution.bins.iter().any(|bin| bin.count >= tied_count);
                Ok(ColumnShape { negentropy: negentropy(&distribution), is_tied, factor })
            })?;

        let varying = columns.iter().filter(|column| column.factor > 0.0);
        let total: f64 = varying.clone().map(|column| column.negentropy).sum();
        let mean = total / varying.count() as f64;
        let negentropy_threshold = THRESHOLD_FACTOR * mean + THRESHOLD_MARGIN / table.len() as f64;
        Ok(Self { separation, negentropy_threshold, columns })
    }

    /// The negentropy that a score with these weights may simply have inherited from its columns.
    ///
    /// For independent columns with standardised weights a of unit norm, that is at most
    /// Σ aⱼ²·J(column j). A column without ties counts by half, since a gap in it is worth reporting.
    pub fn negentropy_from_columns(&self, weights: &[f64]) -> f64 {
        let mut weighted_sum = 0.0;
        let mut sum_of_squares = f64::MIN_POSITIVE;
        for (weight, column) in weights.iter().zip(&self.columns) {
            let square = if column.factor > 0.0 { (weight / column.factor).powi(2) } else { 0.0 };
            let negentropy =
                if column.is_tied { column.negentropy } else { column.negentropy / 2.0 };
            weighted_sum += square * negentropy;
            sum_of_squares += square;
        }
        weighted_sum / sum_of_squares
    }
}
