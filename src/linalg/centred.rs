//! A centred table that is read in blocks and never copied whole.

use std::ops::Range;

use faer::Mat;

use super::matrix::Matrix;
use super::products::widened;

/// A component with less than this fraction of the largest variance is the rounding error of a
/// repeated or collinear column.
const NEGLIGIBLE_VARIANCE: f64 = 1e-10;

/// A centred table X of `len` rows and `dims` columns.
pub struct Centred<'a> {
    pub len: usize,
    pub dims: usize,
    /// Gives a range of the rows, as the columns of a matrix.
    pub rows: &'a (dyn Fn(Range<usize>) -> Mat<f64> + Sync),
    /// Gives a range of the columns.
    pub columns: &'a (dyn Fn(Range<usize>) -> Mat<f64> + Sync),
}

impl Centred<'_> {
    /// Lends `work` a view of rows that are already centred.
    pub fn with<T>(rows: &Matrix, work: impl FnOnce(Centred<'_>) -> T) -> T {
        work(Centred {
            len: rows.len(),
            dims: rows.dims(),
            rows: &|range| widened(rows.view().get(range, ..).transpose()),
            columns: &|range| widened(rows.view().get(.., range)),
        })
    }
}

/// How many of these falling variances are not negligible. That is at least one.
pub fn count_real(variances: &[f64]) -> usize {
    let negligible = NEGLIGIBLE_VARIANCE * variances[0];
    variances.iter().take_while(|&&variance| variance > negligible).count().max(1)
}
