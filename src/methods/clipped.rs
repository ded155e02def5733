//! The rows as a neighbour graph sees them: standardised, clipped, and without a few codes.

use faer::MatRef;

use super::context::Context;
use crate::error::Result;
use crate::linalg::Matrix;
use crate::linalg::products::multiply_into;
use crate::table::TableRow;
use crate::tuning::GRAPH_CLIP;

/// Standardises each column as (x − centre) · factor, and clips it. Without clipping, a few wild
/// cells would decide which distance is learned.
pub struct ClippedColumns {
    centres: Vec<f64>,
    /// It is 0 for a column that is left out.
    pub factors: Vec<f64>,
}

impl ClippedColumns {
    pub fn new(context: &Context<'_>) -> Self {
        let (centres, mut factors) = context.prepared.standard_units();
        // A few codes would cut every class into a piece for each of their levels, so they are left
        // out. If codes are most of the table, it is they that make its groups.
        let plain = context.facts.plain_columns(context.table);
        let codes: Vec<_> = plain.iter().filter(|own| own.is_code).map(|own| own.column).collect();
        if 2 * codes.len() <= factors.len() {
            for column in codes {
                factors[column] = 0.0;
            }
        }
        Self { centres, factors }
    }

    /// The components of these rows along `axes`, which has a row for each column of the table.
    pub fn components(
        &self,
        rows: &[TableRow],
        axes: MatRef<'_, f32>,
        context: &Context<'_>,
    ) -> Result<Matrix> {
        Matrix::from_blocks(rows.len(), axes.ncols(), context.exec, |range, out| {
            let mut clipped = Matrix::zeros(range.len(), self.factors.len());
            for (clipped, &row) in clipped.iter_mut().zip(&rows[range]) {
                let units = self.centres.iter().zip(&self.factors);
                let cells = context.table.row(row).into_iter().zip(units);
                for (clipped, (value, (centre, factor))) in clipped.iter_mut().zip(cells) {
                    *clipped = ((value - centre) * factor).clamp(-GRAPH_CLIP, GRAPH_CLIP) as f32;
                }
            }
            multiply_into(out, clipped.view(), axes);
        })
    }
}
