//! The columns as the truncated ascent sees them: without their common factors, clipped and ranked.

use std::sync::Arc;

use faer::Mat;

use crate::error::Result;
use crate::exec::{Exec, blocks};
use crate::linalg::products::{add_product, column, narrowed, product, widened};
use crate::linalg::{Centred, Matrix, ensure_room};
use crate::measures::{normal_quantile, rising};
use crate::methods::column_sample::{ColumnSample, Terms, standardise};
use crate::tuning::{COLUMN_CLIP, FACTOR_VARIANCE_RATIO, MIN_FACTOR_COLUMNS, MOST_FACTORS};

/// Factors stand well above the noise, so a few rounds of the truncated SVD find them.
const FACTOR_ROUNDS: usize = 4;
/// If the factors leave a column less than this standard deviation, what is left is rounding.
const NEGLIGIBLE_DEVIATION: f64 = 1e-3;

pub struct Cleaned {
    pub sample: Arc<ColumnSample>,
    /// What the factors leave of each column: standardised, clipped, and standardised again.
    pub clipped: Mat<f32>,
    /// Twice each cell's rank in its column before clipping, from 0. Ties share their mean rank.
    pub half_ranks: Matrix<u16>,
    /// The Gaussian quantile of each half rank.
    quantiles: Vec<f32>,
    /// The factors' unit axes, and the rows' scores along them, as columns.
    axes: Mat<f32>,
    factor_scores: Mat<f32>,
    /// For each column, the inverse of the standard deviation that the factors leave it.
    pub gains: Vec<f64>,
}

impl Cleaned {
    pub fn new(sample: Arc<ColumnSample>, exec: &Exec) -> Result<Self> {
        const COLUMNS_PER_TASK: usize = 32;
        let (len, dims) = sample.values.shape();
        ensure_room(len, dims, size_of::<f32>() + 2 * size_of::<u16>())?;
        let axes = factor_axes(&sample.values, &exec.doing("finding common factors"))?;
        let factor_scores = product(sample.values.as_ref(), axes.as_ref());
        let negated_axes = -&axes;

        let mut clipped = sample.values.clone();
        let tasks = clipped.as_mut().col_iter_mut().enumerate();
        let cleaned = exec.doing("ranking columns").map(tasks, |(j, mut values)| {
            let loadings = negated_axes.row(j).transpose();
            add_product(values.as_mut().as_mat_mut(), factor_scores.as_ref(), loadings.as_mat());
            let values = values.try_as_col_major_mut().expect("it is contiguous").as_slice_mut();
            let (_, gain) = standardise(values, NEGLIGIBLE_DEVIATION);
            let ranks = half_ranks(values);
            for value in values.iter_mut() {
                *value = value.clamp(-COLUMN_CLIP, COLUMN_CLIP);
            }
            standardise(values, NEGLIGIBLE_DEVIATION);
            Ok((gain, ranks))
        })?;

        let mut half_ranks = Matrix::new(vec![0; len * dims], dims);
        for columns in blocks(0..dims, COLUMNS_PER_TASK) {
            for (i, row) in half_ranks.iter_mut().enumerate() {
                for j in columns.clone() {
                    row[j] = cleaned[j].1[i];
                }
            }
        }
        let gains = cleaned.into_iter().map(|(gain, _)| gain).collect();
        let quantiles = (1..2 * len)
            .map(|half| normal_quantile(half as f64 / (2 * len) as f64) as f32)
            .collect();
        Ok(Self { sample, clipped, half_ranks, quantiles, axes, factor_scores, gains })
    }

    pub fn normal_score(&self, row: usize, column: usize) -> f32 {
        self.quantiles[usize::from(self.half_ranks.row(row)[column])]
    }

    /// The part that the factors make of a weighted sum of the sample's columns.
    pub fn factor_part(&self, terms: &Terms) -> Vec<f32> {
        let loading =
            |k: usize| terms.iter().map(|&(j, weight)| weight as f32 * self.axes[(j, k)]).sum();
        let loadings: Vec<f32> = (0..self.axes.ncols()).map(loading).collect();
        product(self.factor_scores.as_ref(), column(&loadings)).col_as_slice(0).to_vec()
    }
}

/// The principal axes that stand well above the noise and are spread over many columns. An axis on
/// few columns may be the group itself, so it stays.
fn factor_axes(values: &Mat<f32>, exec: &Exec) -> Result<Mat<f32>> {
    let (len, dims) = values.shape();
    let centred = Centred {
        len,
        dims,
        rows: &|range| widened(values.get(range, ..)).transpose().to_owned(),
        columns: &|range| widened(values.get(.., range)),
    };
    let count = MOST_FACTORS.min(len.min(dims) / 4);
    let (variances, axes) = centred.leading(count, FACTOR_ROUNDS, exec)?;
    // Independent columns give no variance above the edge of the Marchenko–Pastur law.
    let noise_edge = (1.0 + (dims as f64 / len as f64).sqrt()).powi(2);
    let is_factor = |&k: &usize| {
        let effective_columns = axes.col(k).iter().map(|x| x.powi(4)).sum::<f64>().recip();
        variances[k] > FACTOR_VARIANCE_RATIO * noise_edge
            && effective_columns > MIN_FACTOR_COLUMNS.min(dims as f64 / 4.0)
    };
    let factors: Vec<_> = (0..count).filter(is_factor).collect();
    Ok(narrowed(Mat::from_fn(dims, factors.len(), |j, k| axes[(j, factors[k])]).as_ref()))
}

fn half_ranks(values: &[f32]) -> Vec<u16> {
    let order = rising(values.iter().copied());
    let mut half_ranks = vec![0; values.len()];
    let mut first_rank = 0;
    for tied in order.chunk_by(|a, b| a.0 == b.0) {
        for &(_, row) in tied {
            half_ranks[row as usize] = (2 * first_rank + tied.len() - 1) as u16;
        }
        first_rank += tied.len();
    }
    half_ranks
}
