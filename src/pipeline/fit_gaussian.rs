//! Fits a [`GaussianModel`] to rows with missing values, by stochastic EM: fill the rows from the
//! model, estimate the model from the filled rows, and repeat.

use std::ops::Range;

use faer::Mat;

use super::column_stats::FEWEST_ROWS_PER_LEVEL;
use super::gaussian_model::{ColumnGroup, GaussianModel};
use super::imputer::count_missing;
use super::raw_rows::Passes;
use super::row_noise::{RowNoise, seed_of};
use super::steps::Pipeline;
use crate::error::Result;
use crate::exec::{Exec, blocks};
use crate::linalg::Matrix;
use crate::linalg::products::{inverse_root, mean_outer_product, product};
use crate::measures::median;
use crate::table::MOST_LEVELS;

/// The model is fitted to a sample of about this many cells, which take 16 MB, within these limits
/// on its rows. The most rows give each variance to about 1%.
const SAMPLE_CELLS: usize = 1 << 21;
const FEWEST_SAMPLE_ROWS: usize = 100;
const MOST_SAMPLE_ROWS: usize = 1 << 14;

/// A group has at most this many columns, for which the sample has eight rows each.
const MOST_GROUP_COLUMNS: usize = 512;
/// The groups' triangles hold at most about this many numbers, or 9 MB of `result.json`.
const MOST_STORED_NUMBERS: usize = 1 << 18;
/// A row lacks at most this many of a group's cells on average, since the cost of filling them
/// grows with the cube of their number.
const MOST_MISSING_PER_GROUP: f64 = 64.0;

/// The standard deviation of a Gaussian, over its median absolute deviation.
const DEVIATIONS_PER_MAD: f64 = 1.4826;
/// A row with a cell beyond this many scales is weighted down, until it counts as if that cell lay
/// here. One Gaussian cell in 500 million does.
const FULL_WEIGHT_WITHIN: f64 = 6.0;
/// The ridges that are tried in turn, to make the covariance invertible. The first is all that
/// blurs an exact relation, and is far below the 10⁻¹⁰ at which `prepare` ignores a component.
const RIDGES: [f64; 4] = [1e-13, 1e-11, 1e-8, 1e-4];

/// The fit ends once, over this many iterations, no residual variance has fallen by this factor.
/// That of an exact relation falls in each iteration by the share of rows that show it whole, so it
/// is followed to its end if about one row in twenty does.
const ITERATIONS_PER_CHECK: usize = 5;
const SETTLED_FACTOR: f64 = 1.25;
/// The fit also ends after about this many multiplications, which take a few seconds, within these
/// limits on the number of checks.
const MOST_MULTIPLICATIONS: f64 = 4e9;
const FEWEST_CHECKS: usize = 3;
const MOST_CHECKS: usize = 120;

/// A model of the rows as they are when they reach the pipeline's imputer.
pub fn fit_gaussian(pipeline: &Pipeline, passes: &Passes<'_>) -> Result<GaussianModel> {
    let sample = sample_rows(pipeline, passes)?;
    let exec = passes.exec().doing("relating the columns");
    let mut groups = Vec::new();
    for columns in column_groups(&sample) {
        exec.report(Some(columns.start as f64 / sample.dims() as f64));
        let budget = MOST_MULTIPLICATIONS * columns.len() as f64 / sample.dims() as f64;
        let rows = sample.select_columns(&Vec::from_iter(columns));
        groups.push(fit_group(&rows, budget, &exec.silent())?);
    }
    Ok(GaussianModel { groups })
}

/// A random sample of the rows, or all if they are few enough. They are sorted by a hash of their
/// values, so that the same rows in any order give the same model.
fn sample_rows(pipeline: &Pipeline, passes: &Passes<'_>) -> Result<Matrix<f64>> {
    let dims = pipeline.inputs().len();
    let wanted = (SAMPLE_CELLS / dims).clamp(FEWEST_SAMPLE_ROWS, MOST_SAMPLE_ROWS);
    let share = wanted as f64 / passes.len() as f64;
    let mut sample = Matrix::with_capacity(wanted.min(passes.len()), dims);
    let mut random = RowNoise::from_seed(0);
    passes.for_each(&|block| pipeline.apply_until_imputer(block), &mut |block| {
        for row in block.numbers.iter() {
            if random.uniform() < share {
                sample.push(row);
            }
        }
        Ok(())
    })?;
    let mut order = Vec::from_iter(0..sample.len());
    order.sort_by_cached_key(|&row| seed_of(sample.row(row)));
    Ok(sample.select(&order))
}

/// Divides the columns into as few runs of equal length as the limits allow. Like `prepare`, it asks
/// for two rows a column, since with fewer any column seems to be a combination of the others.
fn column_groups(sample: &Matrix<f64>) -> impl Iterator<Item = Range<usize>> {
    let dims = sample.dims();
    let cells = sample.as_slice();
    let missing_share = count_missing(cells) as f64 / cells.len().max(1) as f64;
    let most_columns = MOST_GROUP_COLUMNS
        .min(sample.len() / 2)
        .min(2 * MOST_STORED_NUMBERS / dims)
        .min((MOST_MISSING_PER_GROUP / missing_share) as usize)
        .max(1);
    blocks(0..dims, dims.div_ceil(dims.div_ceil(most_columns)))
}

/// Fits one group to its columns of the sample, in about `budget` multiplications at most.
fn fit_group(rows: &Matrix<f64>, budget: f64, exec: &Exec) -> Result<ColumnGroup> {
    let mut group = independent_columns(rows);
    let root_weight = |row| (FULL_WEIGHT_WITHIN / group.most_extreme(row)).min(1.0);
    let root_weights = rows.iter().map(root_weight).collect();
    let em = StochasticEm { rows, root_weights, prior_shares: prior_shares(rows), exec };
    if count_missing(rows.as_slice()) == 0 {
        em.improve(&mut group, 0)?;
        return Ok(group);
    }

    let affordable = budget / (ITERATIONS_PER_CHECK as f64 * multiplications_per_iteration(rows));
    for check in 0..(affordable as usize).clamp(FEWEST_CHECKS, MOST_CHECKS) {
        let before = group.residual_variances();
        for iteration in 0..ITERATIONS_PER_CHECK {
            em.improve(&mut group, check * ITERATIONS_PER_CHECK + iteration)?;
        }
        let after = group.residual_variances();
        if before.iter().zip(after).all(|(&before, after)| before < SETTLED_FACTOR * after) {
            break;
        }
    }
    Ok(group)
}

/// A row that lacks m of d cells takes m·d + m³/6 to fill, and d²/2 to add to the covariance.
fn multiplications_per_iteration(rows: &Matrix<f64>) -> f64 {
    let dims = rows.dims() as f64;
    let of_row = |missing: f64| missing * dims + missing.powi(3) / 6.0 + dims * dims / 2.0;
    rows.iter().map(|row| of_row(count_missing(row) as f64)).sum()
}

/// The model that the fit starts from: each column's median, scale and levels, and no correlation.
fn independent_columns(rows: &Matrix<f64>) -> ColumnGroup {
    let mut group = ColumnGroup {
        mean: Vec::new(),
        scale: Vec::new(),
        levels: Vec::new(),
        precision: Vec::new(),
    };
    for j in 0..rows.dims() {
        let mut values: Vec<f64> = rows.iter().map(|row| row[j]).filter(|x| !x.is_nan()).collect();
        let centre = median(&mut values).unwrap_or(0.0);
        // Cells at the median are passed over, so that a column of mostly zeros has a scale too.
        let distances = values.iter().map(|value| (value - centre).abs());
        let mad = median(&mut distances.filter(|distance| distance.is_normal()).collect());
        group.mean.push(centre);
        group.scale.push(mad.map_or(1.0, |mad| DEVIATIONS_PER_MAD * mad));
        group.levels.push(if mad.is_some() { few_levels(&values) } else { vec![centre] });
        group.precision.push((0..=j).map(|i| if i == j { 1.0 } else { 0.0 }).collect());
    }
    group
}

/// The distinct values in rising order if they are few, as those of a code are, and else none.
fn few_levels(values: &[f64]) -> Vec<f64> {
    let most_levels = MOST_LEVELS.min(values.len() / FEWEST_ROWS_PER_LEVEL);
    let mut levels = Vec::new();
    for &value in values {
        if !levels.contains(&value) {
            levels.push(value);
        }
        if levels.len() > most_levels {
            return Vec::new();
        }
    }
    levels.sort_unstable_by(f64::total_cmp);
    levels
}

/// For each column, the multiple of its residual variance that is added to its variance.
///
/// Any k columns satisfy a linear relation in fewer than k rows. So if they are seldom observed
/// together, plain EM drifts to a relation that is not there. This prior resists that, and yet
/// vanishes with the residual variance, so a relation that many rows show stays exact. For a column
/// that lacks a share f of n rows of d columns, it weighs as much as f·(2 + 4d²/n) rows. Those two
/// numbers come from simulations of 40 to 400 Gaussian rows with a tenth to a third missing.
fn prior_shares(rows: &Matrix<f64>) -> Vec<f64> {
    const LEAST_PRIOR_ROWS: f64 = 2.0;
    const PRIOR_ROWS_FOR_WIDTH: f64 = 4.0;
    let len = rows.len().max(1) as f64;
    let prior_rows = LEAST_PRIOR_ROWS + PRIOR_ROWS_FOR_WIDTH * (rows.dims() as f64).powi(2) / len;
    let missing_share = |j: usize| rows.iter().filter(|row| row[j].is_nan()).count() as f64 / len;
    (0..rows.dims()).map(|j| missing_share(j) * prior_rows / len).collect()
}

struct StochasticEm<'a> {
    rows: &'a Matrix<f64>,
    /// The square root of each row's weight.
    root_weights: Vec<f64>,
    prior_shares: Vec<f64>,
    exec: &'a Exec,
}

impl StochasticEm<'_> {
    /// One iteration. It leaves the model as it is if the rows give no covariance, as when there
    /// are none.
    fn improve(&self, group: &mut ColumnGroup, iteration: usize) -> Result<()> {
        let dims = group.dims();
        let filled = |range| self.filled_rows(group, range, iteration);
        let moments = mean_outer_product(dims + 1, self.rows.len(), None, self.exec, filled)?;
        let weight = moments[(dims, dims)];
        let shift: Vec<f64> = (0..dims).map(|j| moments[(dims, j)] / weight).collect();
        let mut covariance = Mat::from_fn(dims, dims, |i, j| {
            moments[(i.max(j), i.min(j))] / weight - shift[i] * shift[j]
        });
        for (j, residual_variance) in group.residual_variances().into_iter().enumerate() {
            covariance[(j, j)] += self.prior_shares[j] * residual_variance;
        }
        if let Some(precision) = inverse(&covariance) {
            group.precision = precision;
            for ((mean, scale), shift) in group.mean.iter_mut().zip(&group.scale).zip(shift) {
                *mean += scale * shift;
            }
        }
        Ok(())
    }

    /// The vectors √weight·(z, 1) of these rows once they are filled, as columns. Their outer
    /// products hold the weighted sums of 1, z and z·zᵀ.
    fn filled_rows(&self, group: &ColumnGroup, range: Range<usize>, iteration: usize) -> Mat<f64> {
        let dims = group.dims();
        let mut vectors = Mat::zeros(dims + 1, range.len());
        for (column, row) in range.enumerate() {
            let vector = vectors.col_as_slice_mut(column);
            vector[..dims].copy_from_slice(self.rows.row(row));
            // The noise is new in each iteration. If it were not, the model would come to fit it.
            let mut noise = RowNoise::from_seed((iteration * self.rows.len() + row) as u64);
            group.fill(&mut vector[..dims], &mut noise);
            for (j, value) in vector[..dims].iter_mut().enumerate() {
                *value = self.root_weights[row] * group.standardised(*value, j);
            }
            vector[dims] = self.root_weights[row];
        }
        vectors
    }
}

/// The rows of the lower triangle of a covariance's inverse, with the least ridge that gives one.
fn inverse(covariance: &Mat<f64>) -> Option<Vec<Vec<f64>>> {
    let dims = covariance.nrows();
    if !covariance.is_all_finite() {
        return None;
    }
    let root = RIDGES.into_iter().find_map(|ridge| {
        let mut ridged = covariance.clone();
        for j in 0..dims {
            ridged[(j, j)] += ridge;
        }
        inverse_root(ridged.as_ref())
    })?;
    let inverse = product(root.transpose(), root.as_ref());
    let lower_row = |i: usize| (0..=i).map(|j| inverse[(i, j)]).collect();
    inverse.is_all_finite().then(|| (0..dims).map(lower_row).collect())
}
