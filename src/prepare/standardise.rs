//! Centring and scaling, column by column.

use std::ops::Range;

use faer::traits::RealField;
use faer::traits::math_utils::from_f64;
use faer::{Mat, MatMut};

use super::{Input, PrepareSettings, Scale};
use crate::error::{Error, Result};
use crate::exec::{Exec, shares, vectorised};
use crate::linalg::Rows;
use crate::table::{Frame, Table};
use crate::text::{counted, some_of};
use crate::warning::{Warning, WarningKind};

/// standardised = (stored − centre) · factor
#[derive(Clone)]
pub struct Standardiser {
    centre: Vec<f64>,
    factor: Vec<f64>,
    mean: Vec<f64>,
    frame: Frame,
    /// How many columns are not constant.
    pub varying: usize,
}

impl Standardiser {
    pub fn fit(
        input: Input<'_>,
        settings: PrepareSettings,
        warnings: &mut Vec<Warning>,
        exec: &Exec,
    ) -> Result<Self> {
        let (frame, dims) = (&input.table.frame, input.table.dims());
        let (mean, deviation) = moments(input.table, exec)?;
        // A column that varies only in the last bits of its f64 holds rounding, not data.
        let level = |j: usize| (frame.shift[j] / frame.unit[j] + mean[j]).abs();
        let is_constant = |j: usize| deviation[j] <= 4.0 * f64::EPSILON * level(j);
        let constant: Vec<_> =
            (0..dims).filter(|&j| is_constant(j)).map(|j| &input.columns[j]).collect();
        if constant.len() == dims {
            return Err(Error::input("every column is constant, so there is nothing to search"));
        }

        let total_variance: f64 = (0..dims).map(|j| (deviation[j] * frame.unit[j]).powi(2)).sum();
        let common = (total_variance / dims as f64).sqrt();
        let as_given = !settings.center && !settings.whiten && settings.scale == Scale::None;
        let factor = |j: usize| match settings.scale {
            _ if is_constant(j) && !as_given => 0.0,
            Scale::None => frame.unit[j],
            Scale::Common => frame.unit[j] / common,
            Scale::Auto if input.images => frame.unit[j] / common,
            Scale::Auto | Scale::Columns => deviation[j].recip(),
        };
        if !constant.is_empty() && !input.images {
            let fate = if as_given { "" } else { ", given weight 0" };
            let message = format!(
                "{}{fate}: {}",
                counted(constant.len(), "constant column"),
                some_of(&constant)
            );
            warnings.push(Warning::new(WarningKind::ConstantColumn, message));
        }
        let centre =
            |j: usize| if settings.center { mean[j] } else { -frame.shift[j] / frame.unit[j] };
        Ok(Self {
            centre: (0..dims).map(centre).collect(),
            factor: (0..dims).map(factor).collect(),
            varying: dims - constant.len(),
            frame: frame.clone(),
            mean,
        })
    }

    /// The same scales about the mean, as a covariance needs them.
    pub fn centred(&self) -> Self {
        Self { centre: self.mean.clone(), ..self.clone() }
    }

    pub fn value(&self, stored: f32, column: usize) -> f64 {
        (f64::from(stored) - self.centre[column]) * self.factor[column]
    }

    /// The standardised rows in `range`, as columns.
    pub fn block<T: RealField>(&self, rows: &dyn Rows, range: Range<usize>) -> Mat<T> {
        let mut block = Mat::zeros(rows.dims(), range.len());
        self.fill(rows, range, block.as_mut());
        block
    }

    /// The same into `block`, whose columns must be contiguous.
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

    /// The centres and factors that standardise the file's own numbers.
    pub fn in_file_units(&self) -> (Vec<f64>, Vec<f64>) {
        let Frame { shift, unit } = &self.frame;
        let of_column = |j: usize| (shift[j] + unit[j] * self.centre[j], self.factor[j] / unit[j]);
        (0..unit.len()).map(of_column).unzip()
    }

    /// Turns weights on standardised columns into weights on the file's.
    pub fn to_file_units(&self, weights: &mut Mat<f64>) {
        let (_, factors) = self.in_file_units();
        for k in 0..weights.ncols() {
            weights
                .col_as_slice_mut(k)
                .iter_mut()
                .zip(&factors)
                .for_each(|(w, factor)| *w *= factor);
        }
    }

    pub fn offset(&self, weights: &[f64]) -> f64 {
        let (centres, _) = self.in_file_units();
        0.0 - weights.iter().zip(centres).map(|(weight, centre)| weight * centre).sum::<f64>()
    }
}

/// Each stored column's mean and standard deviation (divisor n). Sums are taken about the first
/// row, which makes the deviation of a constant column exactly zero.
fn moments(table: &Table, exec: &Exec) -> Result<(Vec<f64>, Vec<f64>)> {
    let (len, dims, origin) = (table.len(), table.dims(), table.store.row(0));
    let parts = exec.map(shares(len, 1024, 64), |share| {
        let mut sums = [(); 2].map(|()| vec![0.0; dims]);
        let [plain, squares] = &mut sums;
        table.store.for_each_row(
            share,
            #[inline(always)]
            |_, row| {
                let sums = plain.iter_mut().zip(&mut *squares);
                for ((sum, square), (&value, &origin)) in sums.zip(row.iter().zip(&*origin)) {
                    let value = f64::from(value) - f64::from(origin);
                    (*sum, *square) = (*sum + value, *square + value * value);
                }
            },
        );
        Ok(sums)
    })?;
    let moments = |j: usize| {
        let [mean, square] =
            [0, 1].map(|k| parts.iter().map(|sums| sums[k][j]).sum::<f64>() / len as f64);
        (f64::from(origin[j]) + mean, (square - mean * mean).max(0.0).sqrt())
    };
    Ok((0..dims).map(moments).unzip())
}
