//! Fits the rank transform, which takes each column to the Gaussian quantiles of its ranks.
//!
//! Those quantiles are evenly spaced where a sample's own values are not, so ranking moves each
//! value a little: by about 0.3 standard deviations at the extremes, however many rows there are.
//! Where the other columns predict a column more closely than that, these moves make outliers of
//! Gaussian rows. Such a column is therefore given a smooth curve, if one fits its ranks.

use super::fit_gaussian::fit_gaussian;
use super::raw_rows::Passes;
use super::steps::Pipeline;
use super::transform::{Operation, Transform};
use crate::error::Result;
use crate::measures::{normal_below, normal_quantile};
use crate::text::some_of;
use crate::warning::{Warning, WarningKind};

/// A line through this many knots is smooth, and keeps `result.json` small.
const KNOTS: usize = 200;
/// A column is given a smooth curve if the others leave less than this share of its variance, and
/// is warned of if none fits and they leave less than this. In simulations of 200 to 20,000
/// Gaussian rows, ranks made outliers at 0.02 and none at 0.05.
const SMOOTHED_BELOW: f64 = 0.1;
const WARNED_BELOW: f64 = 0.03;
/// A curve fits n values if their correlation r with the Gaussian quantiles has n·(1 − r²) below
/// this. That is the Shapiro–Francia test, at a level that none of 180,000 simulated Gaussian
/// samples of 30 to 1,000 values reached.
const MOST_MISFIT: f64 = 10.0;
/// It also fits if 1 − r² is below this, which rounding to a thirtieth of a standard deviation gives.
const ROUNDING_MISFIT: f64 = 1e-4;
/// A smooth curve is drawn out to this score on each side, which one value in 500 million exceeds.
const CURVE_REACH: f64 = 6.0;

/// The points (value, score) that a column's transform goes through, as two lists.
type Knots = (Vec<f64>, Vec<f64>);

/// The rank transform of the columns at `positions`, as `pipeline` leaves them. The warning names
/// the columns in which it may make outliers.
pub fn fit_ranks(
    pipeline: &Pipeline,
    passes: &Passes<'_>,
    positions: &[usize],
) -> Result<(Transform, Option<Warning>)> {
    let names = pipeline.inputs();
    let transform_through = |knots: Vec<Knots>| {
        let (values, scores) = knots.into_iter().unzip();
        let columns = positions.iter().map(|&position| names[position].clone()).collect();
        Transform { operation: Operation::Rank { values, scores }, columns }
    };
    let unranked = |block| pipeline.apply_until_imputer(block);
    let maps = passes.summarise_columns(&unranked, positions, ColumnMaps::fit)?;

    // The correlations are measured along the curves, since the ranks would blur the closest ones.
    let mut smoothed = pipeline.clone();
    let smoothest = maps.iter().map(|maps| maps.curve.as_ref().unwrap_or(&maps.ranks).clone());
    smoothed.push(transform_through(smoothest.collect()))?;
    let residual_variances = fit_gaussian(&smoothed, passes)?.residual_variances();

    let mut knots = Vec::new();
    let mut rough = Vec::new();
    for (ColumnMaps { ranks, curve }, &position) in maps.into_iter().zip(positions) {
        let residual_variance = residual_variances[position];
        let is_constant = ranks.0.len() == 1;
        if curve.is_none() && residual_variance < WARNED_BELOW && !is_constant {
            rough.push(&names[position]);
        }
        knots.push(curve.filter(|_| residual_variance < SMOOTHED_BELOW).unwrap_or(ranks));
    }
    let message = format!(
        "other columns predict these so closely that ranking them can itself make outliers: {}",
        some_of(&rough)
    );
    let warning = (!rough.is_empty()).then(|| Warning::new(WarningKind::CloseRanks, message));
    Ok((transform_through(knots), warning))
}

/// The two ways in which a column may be transformed.
struct ColumnMaps {
    ranks: Knots,
    curve: Option<Knots>,
}

impl ColumnMaps {
    fn fit(mut column: Vec<f64>) -> Self {
        column.retain(|value| !value.is_nan());
        column.sort_unstable_by(f64::total_cmp);
        Self { ranks: normal_scores(&column), curve: smooth_curve(&column) }
    }
}

/// Some of a sorted column's values, each with the Gaussian quantile of its rank. They are evenly
/// spaced in that score, so the tails are drawn as finely as the middle.
fn normal_scores(column: &[f64]) -> Knots {
    if column.is_empty() {
        // The column is empty, or no row is left, which is reported once the table is made.
        return (vec![0.0], vec![0.0]);
    }
    let len = column.len() as f64;
    let highest_score = -normal_quantile(0.5 / len);
    let value_at =
        |score: f64| column[((normal_below(score) * len) as usize).min(column.len() - 1)];
    let mut values: Vec<_> = even_scores(highest_score).map(value_at).collect();
    values.dedup();
    let mid_rank = |x: &f64| {
        (column.partition_point(|y| y < x) + column.partition_point(|y| y <= x)) as f64 / 2.0
    };
    let scores = values.iter().map(|x| normal_quantile(mid_rank(x) / len)).collect();
    (values, scores)
}

/// A score for each knot, from −`highest` to `highest`.
fn even_scores(highest: f64) -> impl Iterator<Item = f64> {
    (0..=KNOTS).map(move |knot| highest * (2.0 * knot as f64 / KNOTS as f64 - 1.0))
}

/// The straight line that standardises a Gaussian column, or else the logarithm that does so for a
/// log-normal one. The column must be sorted. Returns `None` if it is neither.
fn smooth_curve(column: &[f64]) -> Option<Knots> {
    if let Some((mean, deviation)) = gaussian_fit(column) {
        let ends = [-CURVE_REACH, CURVE_REACH];
        return Some((ends.map(|score| mean + deviation * score).into(), ends.into()));
    }
    let logs: Vec<f64> = column.iter().copied().map(libm::log).collect();
    let (mean, deviation) = gaussian_fit(&logs)?;
    let knots = even_scores(CURVE_REACH).map(|score| (libm::exp(mean + deviation * score), score));
    Some(knots.filter(|(value, _)| value.is_finite()).unzip())
}

/// The mean and standard deviation of sorted values, if they could be a sample of a Gaussian.
fn gaussian_fit(sorted: &[f64]) -> Option<(f64, f64)> {
    let len = sorted.len() as f64;
    let mean = sorted.iter().sum::<f64>() / len;
    let mut value_squares = 0.0;
    let mut score_squares = 0.0;
    let mut products = 0.0;
    for (rank, value) in sorted.iter().enumerate() {
        let score = normal_quantile((rank as f64 + 0.5) / len);
        value_squares += (value - mean).powi(2);
        score_squares += score * score;
        products += (value - mean) * score;
    }
    let misfit = 1.0 - products * products / (value_squares * score_squares);
    let fits = value_squares.is_normal() && misfit < (MOST_MISFIT / len).max(ROUNDING_MISFIT);
    fits.then(|| (mean, (value_squares / len).sqrt()))
}
