//! The rows that `auto` climbs on: all of a small table, and a sample of a large one.
//!
//! They are evenly spaced in the order of their norms. So they hold their fair share of far rows,
//! and depend neither on the seed nor on the order of the file.

use std::sync::Arc;

use faer::{Mat, MatRef};

use crate::error::Result;
use crate::linalg::products::{dot, product};
use crate::linalg::{Matrix, rewhiten};
use crate::measures::ranking;
use crate::methods::context::Context;
use crate::methods::starts::normalise_columns;
use crate::prepare::Prepared;
use crate::table::TableRow;
use crate::tuning::{MIN_SAMPLE_ROWS, MIN_SAMPLE_ROWS_PER_COMPONENT, SAMPLE_ROWS};

/// Added to each variance of the sample, since a component may vary only in rows that were not drawn.
const RIDGE: f64 = 0.005;

/// Members are compared on the sample, and on this many of the farthest rows.
const FAR_ROWS: usize = 200;

/// Some of the prepared rows, by falling norm.
pub struct SearchSample {
    /// Which rows were drawn.
    pub table_rows: Vec<TableRow>,
    /// The table's rows of largest norm, largest first. The sample may miss most of them.
    pub far_rows: Vec<TableRow>,
    /// The rows that were drawn, centred and whitened again. The ascent needs many more rows if they
    /// are only nearly white.
    rows: Arc<Matrix>,
    /// The triangular matrix that whitened them, or `None` if the sample is the whole table.
    whitening: Option<Mat<f32>>,
}

impl SearchSample {
    pub fn draw(context: &Context<'_>) -> Result<Self> {
        let all_rows = &context.prepared.rows;
        let size = (SAMPLE_ROWS * context.settings.auto.effort) as usize;
        let size = size.max(MIN_SAMPLE_ROWS).max(MIN_SAMPLE_ROWS_PER_COMPONENT * all_rows.dims());
        let order = by_falling_norm(all_rows);
        let far_rows = order.iter().copied().take(FAR_ROWS).map(TableRow).collect();
        let chosen: Vec<_> = evenly_spaced(&order, size).collect();
        let drawn = all_rows.select(&chosen);
        let table_rows = chosen.into_iter().map(TableRow).collect();
        if drawn.len() == all_rows.len() {
            return Ok(Self { table_rows, far_rows, rows: drawn.into(), whitening: None });
        }
        let (rows, whitening) = rewhiten(&drawn, RIDGE, context.exec)?;
        Ok(Self { table_rows, far_rows, rows: rows.into(), whitening: Some(whitening) })
    }

    /// The sample's rows and the far rows, each once.
    pub fn with_far_rows(&self) -> Vec<TableRow> {
        let mut rows = [&self.table_rows[..], &self.far_rows].concat();
        rows.sort_unstable();
        rows.dedup();
        rows
    }

    /// The sample as prepared rows in their own right, unless it is the whole table.
    pub fn prepared(&self, of_table: &Prepared) -> Option<Prepared> {
        let whitening = self.whitening.as_ref()?;
        Some(of_table.rewhitened_sample(Matrix::clone(&self.rows), whitening.as_ref()))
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

/// The numbers of the rows, the one with the largest norm first.
pub fn by_falling_norm(rows: &Matrix) -> Vec<usize> {
    let squared_norms: Vec<_> = rows.iter().map(|z| dot(z, z)).collect();
    ranking(&squared_norms)
}

/// The middle item of each of `count` equal parts of `items`, or all of them if they are fewer.
pub fn evenly_spaced(items: &[usize], count: usize) -> impl Iterator<Item = usize> {
    let count = count.min(items.len());
    (0..count).map(move |part| items[(2 * part + 1) * items.len() / (2 * count)])
}
