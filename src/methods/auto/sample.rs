//! The rows that `auto` climbs on: all of a small table, and a sample of a large one.

use std::sync::Arc;

use faer::{Mat, MatRef};

use crate::error::Result;
use crate::linalg::products::product;
use crate::linalg::{Matrix, rewhiten};
use crate::methods::context::Context;
use crate::methods::starts::{normalise_columns, shuffled_rows};
use crate::table::TableRow;

/// The size of the sample at an effort of 1. A larger one holds more members of a rare group, and
/// makes every step of an ascent slower.
const ROWS_AT_UNIT_EFFORT: f64 = 8000.0;
/// The smallest sample at any effort, in all and for each component. An ascent on fewer rows would
/// mostly fit noise.
const MIN_ROWS: usize = 2000;
const MIN_ROWS_PER_COMPONENT: usize = 16;
/// Added to each variance of the sample, since a component may vary only in rows that were not drawn.
const RIDGE: f64 = 0.005;

/// Some of the prepared rows, in random order.
pub struct SearchSample {
    /// Which rows were drawn.
    pub table_rows: Vec<TableRow>,
    /// Those rows, centred and whitened again. The ascent needs many more rows if they are only
    /// nearly white.
    rows: Arc<Matrix>,
    /// The triangular matrix that whitened them, or `None` if the sample is the whole table.
    whitening: Option<Mat<f32>>,
}

impl SearchSample {
    pub fn draw(context: &Context<'_>) -> Result<Self> {
        let all_rows = &context.prepared.rows;
        let size = (ROWS_AT_UNIT_EFFORT * context.settings.auto.effort) as usize;
        let mut chosen = shuffled_rows(context);
        chosen.truncate(size.max(MIN_ROWS).max(MIN_ROWS_PER_COMPONENT * all_rows.dims()));
        let drawn = all_rows.select(&chosen);
        let table_rows = chosen.into_iter().map(TableRow).collect();
        if drawn.len() == all_rows.len() {
            return Ok(Self { table_rows, rows: drawn.into(), whitening: None });
        }
        let (rows, whitening) = rewhiten(&drawn, RIDGE, context.exec)?;
        Ok(Self { table_rows, rows: rows.into(), whitening: Some(whitening) })
    }

    pub fn rows(&self) -> &Matrix {
        &self.rows
    }

    /// The first `rank` components of the rows.
    pub fn at_rank(&self, rank: usize) -> Arc<Matrix> {
        if rank == self.rows.dims() {
            Arc::clone(&self.rows)
        } else {
            self.rows.leading(rank).into()
        }
    }

    /// Converts directions among the sample's leading components to unit directions among as many
    /// leading components of the prepared rows.
    pub fn to_prepared(&self, directions: MatRef<'_, f32>) -> Mat<f32> {
        let rank = directions.nrows();
        let mut converted = match &self.whitening {
            Some(whitening) => product(whitening.get(..rank, ..rank).transpose(), directions),
            None => directions.to_owned(),
        };
        normalise_columns(&mut converted);
        converted
    }
}
