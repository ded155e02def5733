//! The truncated ascent. It climbs mean max(y − 1, 0)² over scores y of variance 1, and after each
//! step keeps only the largest weights.

use faer::Mat;

use crate::error::Result;
use crate::exec::Exec;
use crate::linalg::products::{dot, product};
use crate::measures::ranking;
use crate::methods::column_sample::combination;
use crate::tuning::{FIRST_STEP_INERTIA, SURVIVORS};

/// The gradients of this many starts are one product.
const STARTS_PER_TASK: usize = 64;
/// A start has arrived once a step raises its index by less than this share.
const TOLERANCE: f64 = 1e-3;

/// One point of the climb.
#[derive(Clone)]
pub struct Start {
    /// Its columns, with weights that give the score variance 1. The largest come first.
    pub terms: Vec<(usize, f64)>,
    pub index: f64,
    /// The share by which its last step changed the index.
    pub change: f64,
}

/// The starts that keep one number of columns.
#[derive(Clone)]
pub struct Lane {
    pub size: usize,
    /// Best first.
    pub starts: Vec<Start>,
}

impl Start {
    fn new(mut terms: Vec<(usize, f64)>, previous_index: f64, columns: &Mat<f32>) -> Option<Self> {
        let scores = combination(columns, &terms);
        let len = scores.len() as f64;
        let deviation = (dot(&scores, &scores) / len).sqrt();
        for (_, weight) in &mut terms {
            *weight /= deviation;
        }
        let excess: Vec<_> = scores.iter().map(|y| (y - deviation as f32).max(0.0)).collect();
        let index = dot(&excess, &excess) / len / deviation.powi(2);
        (index > 0.0).then(|| Self { terms, index, change: (1.0 - previous_index / index).abs() })
    }

    /// How many columns the two have in common, with the same sign.
    pub fn shared_with(&self, other: &Self) -> usize {
        self.signed_columns()
            .filter(|&own| other.signed_columns().any(|others| own == others))
            .count()
    }

    /// Its columns, each numbered together with the sign of its weight.
    fn signed_columns(&self) -> impl Iterator<Item = usize> {
        self.terms.iter().map(|&(column, weight)| 2 * column + usize::from(weight < 0.0))
    }
}

impl Lane {
    /// Keeps the best `count` starts, but none that shares most of its columns with a better one.
    fn of_best(size: usize, mut starts: Vec<Start>, count: usize, dims: usize) -> Self {
        starts.sort_by(|a, b| b.index.total_cmp(&a.index));
        let mut users = vec![Vec::new(); 2 * dims];
        let mut kept = Vec::new();
        for start in starts {
            let mut sharers: Vec<usize> =
                start.signed_columns().flat_map(|column| &users[column]).copied().collect();
            sharers.sort_unstable();
            if sharers.chunk_by(usize::eq).all(|shared| 2 * shared.len() <= start.terms.len()) {
                start.signed_columns().for_each(|column| users[column].push(kept.len()));
                kept.push(start);
            }
            if kept.len() == count {
                break;
            }
        }
        Self { size, starts: kept }
    }

    /// How far its best start stands above a typical one. Indices of different sizes are not
    /// comparable, since more columns fit more noise.
    pub fn lead(&self) -> f64 {
        let typical = self.starts.get(self.starts.len() / 2);
        typical.map_or(0.0, |typical| self.starts[0].index / typical.index)
    }

    pub fn has_arrived(&self) -> bool {
        self.starts.iter().all(|start| start.change < TOLERANCE)
    }
}

/// Takes the first step, from each end of each column, or from the `count` with the highest index.
pub fn first_step(
    sizes: &[usize],
    count: usize,
    columns: &Mat<f32>,
    exec: &Exec,
) -> Result<Vec<Lane>> {
    let ends = (0..columns.ncols()).flat_map(|column| [(column, 1.0), (column, -1.0)]);
    let mut starts: Vec<_> = ends.filter_map(|end| Start::new(vec![end], 0.0, columns)).collect();
    starts.sort_by(|a, b| b.index.total_cmp(&a.index));
    starts.truncate(count);

    let largest = sizes.iter().copied().max().unwrap_or(1);
    let moved = moved(&starts, largest, FIRST_STEP_INERTIA, columns, exec)?;
    exec.silent().map(sizes, |&size| {
        let truncated =
            |terms: &Vec<_>| Start::new(terms.iter().copied().take(size).collect(), 0.0, columns);
        let starts = moved.iter().filter_map(truncated).collect();
        Ok(Lane::of_best(size, starts, SURVIVORS[0], columns.ncols()))
    })
}

/// Takes a later step from `starts`, keeping `size` columns. `steps` have been taken before it.
pub fn next_step(
    starts: &[Start],
    size: usize,
    steps: usize,
    columns: &Mat<f32>,
    exec: &Exec,
) -> Result<Lane> {
    let moved = moved(starts, size, 1.0, columns, exec)?.into_iter().zip(starts);
    let starts =
        exec.silent().map(moved, |(terms, from)| Ok(Start::new(terms, from.index, columns)))?;
    let starts = starts.into_iter().flatten().collect();
    Ok(Lane::of_best(size, starts, SURVIVORS[steps.min(SURVIVORS.len() - 1)], columns.ncols()))
}

/// The `size` largest weights of each start after a step, largest first.
///
/// With the score y = Zu, its excess e = max(y − 1, 0) and β = mean(e·y), the gradient among scores
/// of variance 1 is Zᵀ(e − βy)/n. Taking βy out keeps columns from entering merely because they are
/// correlated with the score. The step adds that gradient to inertia·β·u.
fn moved(
    starts: &[Start],
    size: usize,
    inertia: f64,
    columns: &Mat<f32>,
    exec: &Exec,
) -> Result<Vec<Vec<(usize, f64)>>> {
    let len = columns.nrows();
    let per_task = STARTS_PER_TASK.min(starts.len().div_ceil(2)).max(1);
    let moved = exec.map(starts.chunks(per_task), |starts| {
        let mut responses = Mat::zeros(len, starts.len());
        let mut slopes = Vec::new();
        for (k, start) in starts.iter().enumerate() {
            let scores = combination(columns, &start.terms);
            let excess: Vec<_> = scores.iter().map(|y| (y - 1.0).max(0.0)).collect();
            let slope = dot(&excess, &scores) / len as f64;
            for ((response, e), y) in
                responses.col_as_slice_mut(k).iter_mut().zip(excess).zip(scores)
            {
                *response = (e - slope as f32 * y) / len as f32;
            }
            slopes.push(slope);
        }
        // faer copies the left factor. In a tall table it is quicker to copy the responses, and then
        // the gradients to transpose them.
        let mut gradients = if len > columns.ncols() {
            product(responses.transpose(), columns.as_ref()).transpose().to_owned()
        } else {
            product(columns.transpose(), responses.as_ref())
        };
        let step = |(k, start): (usize, &Start)| {
            let weights = gradients.col_as_slice_mut(k);
            for &(column, weight) in &start.terms {
                weights[column] += (inertia * slopes[k] * weight) as f32;
            }
            largest_terms(weights, size)
        };
        Ok(starts.iter().enumerate().map(step).collect::<Vec<_>>())
    })?;
    Ok(moved.concat())
}

/// The `count` weights of largest size that are not zero, with their columns, largest first.
pub fn largest_terms(weights: &[f32], count: usize) -> Vec<(usize, f64)> {
    let mut sizes: Vec<_> = weights.iter().map(|weight| weight.abs()).collect();
    let last = count.min(sizes.len()) - 1;
    let least = *sizes.select_nth_unstable_by(last, |a, b| b.total_cmp(a)).1;
    let is_large = |&column: &usize| weights[column].abs() >= least && weights[column] != 0.0;
    let large: Vec<_> = (0..weights.len()).filter(is_large).collect();
    let sizes: Vec<_> = large.iter().map(|&column| f64::from(weights[column].abs())).collect();
    let order = ranking(&sizes).into_iter().take(count);
    order.map(|place| (large[place], weights[large[place]].into())).collect()
}
