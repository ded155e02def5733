//! Centres and scales each column.

use std::ops::Range;

use faer::traits::RealField;
use faer::traits::math_utils::from_f64;
use faer::{Mat, MatMut};

use super::settings::{PrepareInput, PrepareSettings, Scale};
use crate::error::{Error, Result};
use crate::exec::{Exec, shares, vectorised};
use crate::linalg::Rows;
use crate::table::{ColumnKind, Frame, Table};
use crate::text::{counted, some_of};
use crate::warning::{Warning, WarningKind};

/// A column whose standard deviation is at most this fraction of its mean varies only in the last
/// bits of an f64. That is rounding, not data, so the column counts as constant.
const CONSTANT_TOLERANCE: f64 = 4.0 * f64::EPSILON;

/// standardised value = (stored value − centre) · factor
#[derive(Clone)]
pub struct Standardiser {
    centre: Vec<f64>,
    factor: Vec<f64>,
    /// The mean of each stored column, whether or not it is used as the centre.
    mean: Vec<f64>,
    /// The table's map from stored values to the file's units.
    frame: Frame,
    /// How many columns are not constant.
    pub varying: usize,
}

impl Standardiser {
    /// Measures the columns. It warns of constant ones, and it is an error if all are constant.
    pub fn fit(
        input: PrepareInput<'_>,
        settings: PrepareSettings,
        warnings: &mut Vec<Warning>,
        exec: &Exec,
    ) -> Result<Self> {
        let frame = &input.table.frame;
        let dims = input.table.dims();
        let (mean, sd) = means_and_sds(input.table, exec)?;
        let is_constant = |j: usize| {
            let magnitude = (frame.shift[j] / frame.unit[j] + mean[j]).abs();
            sd[j] <= CONSTANT_TOLERANCE * magnitude
        };
        let constant_columns: Vec<_> =
            (0..dims).filter(|&j| is_constant(j)).map(|j| &input.columns[j]).collect();
        if constant_columns.len() == dims {
            return Err(Error::input("every column is constant, so there is nothing to search"));
        }
        // If the rows are to be searched exactly as they are, constant columns stay too.
        let keeps_constants = !settings.center && !settings.whiten && settings.scale == Scale::None;
        if !constant_columns.is_empty() && !input.kind.is_noisy() {
            let message = format!(
                "{}{}: {}",
                counted(constant_columns.len(), "constant column"),
                if keeps_constants { "" } else { ", given weight 0" },
                some_of(&constant_columns)
            );
            warnings.push(Warning::new(WarningKind::ConstantColumn, message));
        }

        let total_variance: f64 = (0..dims).map(|j| (sd[j] * frame.unit[j]).powi(2)).sum();
        let common_sd = (total_variance / dims as f64).sqrt();
        let unclipped_sd =
            |j: usize| input.unclipped_sds.get(j).copied().flatten().filter(|&sd| sd > 0.0);
        let factor = |j: usize| {
            if is_constant(j) && !keeps_constants {
                return 0.0;
            }
            match settings.scale {
                Scale::None => frame.unit[j],
                Scale::Common => frame.unit[j] / common_sd,
                Scale::Auto if input.kind == ColumnKind::Pixels => frame.unit[j] / common_sd,
                // The clipped values' own SD would undo the clipping of a gene that few cells express.
                Scale::Auto => unclipped_sd(j).map_or(sd[j].recip(), |sd| frame.unit[j] / sd),
                Scale::Columns => sd[j].recip(),
            }
        };
        // Without centring, the centre is the stored value that stands for the file's zero.
        let centre =
            |j: usize| if settings.center { mean[j] } else { -frame.shift[j] / frame.unit[j] };
        Ok(Self {
            centre: (0..dims).map(centre).collect(),
            factor: (0..dims).map(factor).collect(),
            varying: dims - constant_columns.len(),
            frame: frame.clone(),
            mean,
        })
    }

    /// A copy that centres on the mean whatever the settings say, as a covariance requires.
    pub fn centred(&self) -> Self {
        Self { centre: self.mean.clone(), ..self.clone() }
    }

    /// Standardises one stored value.
    pub fn value(&self, stored: f32, column: usize) -> f64 {
        (f64::from(stored) - self.centre[column]) * self.factor[column]
    }

    /// The standardised rows in `range`, as the columns of a new matrix.
    pub fn block<T: RealField>(&self, rows: &dyn Rows, range: Range<usize>) -> Mat<T> {
        let mut block = Mat::zeros(rows.dims(), range.len());
        self.fill(rows, range, block.as_mut());
        block
    }

    /// Writes the standardised rows in `range` to the columns of `block`, which must be contiguous.
    pub fn fill<T: RealField>(&self, rows: &dyn Rows, range: Range<usize>, block: MatMut<'_, T>) {
        let mut scratch = Vec::new();
        let rows = rows.values(range, &mut scratch).chunks(rows.dims());
        vectorised(
            #[inline(always)]
            || {
                for (row, column) in rows.zip(block.col_iter_mut()) {
                    let column = column.try_as_col_major_mut().expect("it is contiguous");
                    let cells = row.iter().zip(&self.centre).zip(&self.factor);
                    for (out, ((&stored, centre), factor)) in
                        column.as_slice_mut().iter_mut().zip(cells)
                    {
                        *out = from_f64((f64::from(stored) - centre) * factor);
                    }
                }
            },
        );
    }

    /// The centres and the factors that standardise the file's own numbers.
    pub fn in_file_units(&self) -> (Vec<f64>, Vec<f64>) {
        let Frame { shift, unit } = &self.frame;
        let centres = (0..unit.len()).map(|j| shift[j] + unit[j] * self.centre[j]).collect();
        let factors = (0..unit.len()).map(|j| self.factor[j] / unit[j]).collect();
        (centres, factors)
    }

    /// Turns each column of weights on the standardised values into weights on the file's.
    pub fn to_file_units(&self, weights: &mut Mat<f64>) {
        let (_, factors) = self.in_file_units();
        for k in 0..weights.ncols() {
            for (weight, factor) in weights.col_as_slice_mut(k).iter_mut().zip(&factors) {
                *weight *= factor;
            }
        }
    }

    /// The offset that gives the centre a score of zero, for weights in the file's units.
    pub fn offset(&self, weights: &[f64]) -> f64 {
        let (centres, _) = self.in_file_units();
        // Subtracting from zero never gives −0, which would be stored with its sign.
        0.0 - weights.iter().zip(centres).map(|(weight, centre)| weight * centre).sum::<f64>()
    }
}

/// Each stored column's mean and standard deviation (with divisor n). The sums are taken about the
/// first row, which makes the standard deviation of a constant column exactly zero.
fn means_and_sds(table: &Table, exec: &Exec) -> Result<(Vec<f64>, Vec<f64>)> {
    const MIN_ROWS_PER_TASK: usize = 1024;
    const MAX_TASKS: usize = 64;
    let len = table.len();
    let dims = table.dims();
    let first_row = table.store.row(0);
    let partial_sums = exec.map(shares(len, MIN_ROWS_PER_TASK, MAX_TASKS), |rows| {
        let mut sums = vec![0.0; dims];
        let mut squares = vec![0.0; dims];
        table.store.for_each_row(
            rows,
            #[inline(always)]
            |_, row| {
                let totals = sums.iter_mut().zip(&mut squares);
                for ((sum, square), (&value, &first)) in totals.zip(row.iter().zip(&*first_row)) {
                    let difference = f64::from(value) - f64::from(first);
                    *sum += difference;
                    *square += difference * difference;
                }
            },
        );
        Ok((sums, squares))
    })?;

    let mut means = Vec::with_capacity(dims);
    let mut sds = Vec::with_capacity(dims);
    for j in 0..dims {
        let sum: f64 = partial_sums.iter().map(|(sums, _)| sums[j]).sum();
        let sum_of_squares: f64 = partial_sums.iter().map(|(_, squares)| squares[j]).sum();
        let mean_difference = sum / len as f64;
        let variance = sum_of_squares / len as f64 - mean_difference * mean_difference;
        means.push(f64::from(first_row[j]) + mean_difference);
        sds.push(variance.max(0.0).sqrt());
    }
    Ok((means, sds))
}
