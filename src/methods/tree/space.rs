//! The coordinates in which a node's rows are compared, and the way back to the file's units.

use faer::{Mat, MatRef};

use crate::error::Result;
use crate::linalg::products::{add_scaled, column, multiply_into, narrowed, product, widened};
use crate::linalg::{Matrix, principal_axes};
use crate::methods::clipped::ClippedColumns;
use crate::methods::context::Context;
use crate::methods::loadings::Loadings;
use crate::table::{Table, TableRow};

/// The columns' steps are measured on about this many evenly spaced rows.
const ROWS_FOR_STEPS: usize = 2000;
/// A component with less than this share of the first one's variance holds only the rounding of f32.
const MIN_VARIANCE_SHARE: f64 = 1e-10;

/// The table's principal components, which every node starts from.
pub struct Components {
    columns: ClippedColumns,
    /// The unit axes, as columns, with a row for each standardised column.
    axes: Mat<f32>,
    /// See [`Space::rounding`].
    rounding: Mat<f64>,
}

/// Some rows of the table, in coordinates that are linear in its columns but for clipping.
pub struct Space {
    pub rows: Matrix,
    /// The covariance that the rows would have if each column only varied by half of its step. No
    /// group counts as narrower than that, since any column of counts has gaps between its values.
    pub rounding: Mat<f64>,
    /// Each coordinate as a combination of the table's leading components.
    basis: Mat<f32>,
}

impl Components {
    /// Up to `max_rank` leading components.
    pub fn new(max_rank: usize, context: &Context<'_>) -> Self {
        let columns = ClippedColumns::new(context);
        let rank = context.prepared.rank().min(max_rank);
        let axes = Loadings::new(context.prepared).leading_axes(rank).to_owned();
        let steps = column_steps(context.table);
        let half_steps = Mat::from_fn(axes.nrows(), rank, |j, k| {
            0.5 * steps[j] * columns.factors[j] * f64::from(axes[(j, k)])
        });
        Self { columns, axes, rounding: product(half_steps.transpose(), half_steps.as_ref()) }
    }

    /// These rows in up to `max_rank` leading components, centred but not whitened.
    pub fn space(
        &self,
        rows: &[TableRow],
        max_rank: usize,
        context: &Context<'_>,
    ) -> Result<Space> {
        let rank = self.axes.ncols().min(max_rank);
        let mut rows = self.columns.components(rows, self.axes.get(.., ..rank), context)?;
        centre(&mut rows);
        let rounding = self.rounding.get(..rank, ..rank).to_owned();
        Ok(Space { rows, rounding, basis: Mat::identity(rank, rank) })
    }

    /// The weights on the file's columns that give the scores along a direction in `space`.
    pub fn weights(&self, space: &Space, direction: &[f32]) -> Vec<f64> {
        let among_components = product(space.basis.as_ref(), column(direction));
        let axes = self.axes.get(.., ..among_components.nrows());
        let standardised = product(axes, among_components.as_ref());
        let weights = standardised.col_as_slice(0).iter().zip(&self.columns.factors);
        weights.map(|(&weight, factor)| f64::from(weight) * factor).collect()
    }
}

impl Space {
    /// The same rows in up to `max_rank` of their own principal components, whitened. There are none
    /// if the rows are all alike.
    pub fn whitened(&self, max_rank: usize, context: &Context<'_>) -> Result<Option<Self>> {
        if self.rows.iter().all(|row| row == self.rows.row(0)) {
            return Ok(None);
        }
        let rank = max_rank.min(self.rows.dims());
        let (variances, axes) = principal_axes(&self.rows, rank, &context.exec.unwatched())?;
        let is_real = |variance: &&f64| **variance > MIN_VARIANCE_SHARE * variances[0];
        let rank = variances.iter().take_while(is_real).count().min(rank);
        let whitening = Mat::from_fn(axes.nrows(), rank, |i, k| axes[(i, k)] / variances[k].sqrt());
        let whitening = narrowed(whitening.as_ref());
        let wide = widened(whitening.as_ref());
        Ok((rank > 0).then(|| Self {
            rows: transformed(&self.rows, whitening.as_ref()),
            rounding: product(
                wide.transpose(),
                product(self.rounding.as_ref(), wide.as_ref()).as_ref(),
            ),
            basis: product(self.basis.as_ref(), whitening.as_ref()),
        }))
    }
}

/// Subtracts the mean from each row, and returns it.
pub fn centre(rows: &mut Matrix) -> Vec<f32> {
    let mean = rows.mean();
    for row in rows.iter_mut() {
        add_scaled(row, -1.0, &mean);
    }
    mean
}

/// rows · matrix
pub fn transformed(rows: &Matrix, matrix: MatRef<'_, f32>) -> Matrix {
    let mut out = Matrix::zeros(rows.len(), matrix.ncols());
    multiply_into(out.view_mut(), rows.view(), matrix);
    out
}

/// For each column, the mean distance from a row's value to the nearest other value, in the file's
/// units. It counts as 0 where a value is not repeated, so a wild cell makes no step.
fn column_steps(table: &Table) -> Vec<f64> {
    let stride = table.len().div_ceil(ROWS_FOR_STEPS);
    let sample = table.store.select((0..table.len()).step_by(stride), 0..table.dims());
    let step = |column: usize| {
        let mut values: Vec<_> = sample.iter().map(|row| row[column]).collect();
        values.sort_unstable_by(f32::total_cmp);
        let runs: Vec<_> = values.chunk_by(|a, b| a == b).collect();
        let mut sum = 0.0;
        for (place, run) in runs.iter().enumerate().filter(|(_, run)| run.len() > 1) {
            let around = runs[place.saturating_sub(1)..runs.len().min(place + 2)].iter();
            let gaps = around.map(|other| (other[0] - run[0]).abs()).filter(|&gap| gap > 0.0);
            sum += run.len() as f64 * f64::from(gaps.reduce(f32::min).unwrap_or(0.0));
        }
        sum / values.len() as f64 * table.frame.unit[column]
    };
    (0..table.dims()).map(step).collect()
}
