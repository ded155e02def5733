//! Checks of single cells. One asks whether a value is within its column's reach, and another whether
//! it fits what a few other columns predict. Each is a linear score that is beyond ±1 where it fails.
//!
//! The constants are the best of a few values on the design tables of `benches/run suspects` and
//! `benches/run tables`, which pull in opposite directions: a rare class is not made of single errors.

use faer::Mat;

use super::relations::{Relation, relations};
use crate::error::Result;
use crate::exec::Exec;
use crate::measures::{normal_quantile, quantile, ranking};
use crate::model::SparseScore;

/// Residuals are measured by the sizes that these shares of the rows stay within. The first allows
/// for a few errors among the rows, and its ratio to the second tells how long the tail is.
const FAR_SHARE: f64 = 0.985;
const NEAR_SHARE: f64 = 0.75;
/// In a column that mostly has one value, the far size is at least that of this share of the others.
const FAR_SHARE_OF_OTHERS: f64 = 0.9;
/// A relation that is exact is given this share of its column's spread, which allows for rounding.
const LEAST_RESIDUAL: f64 = 0.003;

/// A check fails at the equivalent of between these many Gaussian standard deviations: at this
/// multiple of what this share of the rows stays within in all checks. So it is strict in a tidy table.
const LIMITS: [f64; 2] = [5.0, 8.0];
const LIMIT_RATIO: f64 = 1.5;
const TIDY_SHARE: f64 = 0.99;
/// However long its tail seems, a check also fails at this many plain standard deviations, if that is
/// this many times the size that this share of the rows stays within. A skewed column can end abruptly.
const PLAIN_LIMIT: f64 = 7.0;
const BEYOND_THE_END: f64 = 2.0;
const END_SHARE: f64 = 0.999;

/// Relations are fitted twice, each time without the rows that were worst before: those beyond this
/// many standard deviations, up to this share of all.
const ROUNDS: usize = 2;
const TRIMMED_BEYOND: f64 = 4.0;
const MOST_TRIMMED: f64 = 0.03;

/// Every check is stored with a weight for each column, so their size grows as the square of the
/// width. A wider table has no relations, and keeps only the checks that its own rows come nearest to.
const WIDEST_WITH_RELATIONS: usize = 300;
const MOST_WEIGHTS: usize = 2 * WIDEST_WITH_RELATIONS * WIDEST_WITH_RELATIONS;
/// Fewer rows do not tell how far a column reaches.
const LEAST_ROWS: usize = 20;

/// A relation, with the sizes of its residuals.
struct Check {
    relation: Relation,
    /// The size that `FAR_SHARE` of the residuals stay within.
    far: f64,
    /// 1 for a Gaussian tail, and less for a longer one.
    power: f64,
    /// The size at which it fails whatever its tail.
    utmost: f64,
    /// Each row's residual, as the size of a Gaussian value that is as rare.
    sizes: Vec<f32>,
}

#[derive(Default)]
pub struct Checks {
    /// Each check comes with both signs.
    pub scores: Vec<SparseScore>,
    /// Whether so many rows are far out in some cell that the checks are as lenient as they can be.
    pub is_untidy: bool,
}

/// The checks of these rows, which are in the file's units.
pub fn checks(rows: &Mat<f64>, exec: &Exec) -> Result<Checks> {
    let (len, dims) = rows.shape();
    if len < LEAST_ROWS {
        return Ok(Checks::default());
    }
    let medians: Vec<_> =
        (0..dims).map(|j| quantile(&mut rows.col_as_slice(j).to_vec(), 0.5)).collect();
    let of_column = |column: usize| {
        let relation = Relation { column, others: Vec::new(), intercept: medians[column] };
        Ok(Check::new(relation, 0.0, rows, &medians))
    };
    let of_columns = exec.map(0..dims, of_column)?;

    let mut of_relations = Vec::new();
    for _ in 0..if dims <= WIDEST_WITH_RELATIONS { ROUNDS } else { 0 } {
        let worst = worst_sizes(of_columns.iter().chain(&of_relations).flatten(), len);
        let limit = quantile(&mut worst.clone(), 1.0 - MOST_TRIMMED).max(TRIMMED_BEYOND);
        let ordinary: Vec<_> = (0..len).filter(|&row| worst[row] <= limit).collect();
        of_relations = exec.map(relations(rows, &ordinary, exec)?, |relation| {
            let Some(own) = &of_columns[relation.column] else { return Ok(None) };
            Ok(Check::new(relation, LEAST_RESIDUAL * own.far, rows, &medians))
        })?;
    }

    let checks: Vec<_> = of_columns.into_iter().chain(of_relations).flatten().collect();
    let limit = LIMIT_RATIO * quantile(&mut worst_sizes(checks.iter(), len), TIDY_SHARE);
    let limit = limit.clamp(LIMITS[0], LIMITS[1]);
    let largest = |check: &Check| check.sizes.iter().copied().fold(0.0, f32::max).into();
    let mut kept = ranking(&checks.iter().map(largest).collect::<Vec<_>>());
    kept.truncate(MOST_WEIGHTS / dims);
    kept.sort_unstable();
    let scores = kept.into_iter().filter_map(|place| checks[place].score(limit, dims));
    let scores = scores.flat_map(|score| [score.negated(), score]).collect();
    Ok(Checks { scores, is_untidy: limit == LIMITS[1] })
}

impl Check {
    /// Returns `None` if its residuals are all 0. `least_far` is the smallest `far` that it may have.
    fn new(relation: Relation, least_far: f64, rows: &Mat<f64>, medians: &[f64]) -> Option<Self> {
        let residuals: Vec<_> = relation.residuals(rows).into_iter().map(f64::abs).collect();
        let mut sorted = residuals.clone();
        let [mut near, mut far] = [NEAR_SHARE, FAR_SHARE].map(|share| quantile(&mut sorted, share));
        // Otherwise every value but zero would be far out in a column that is mostly zero.
        let cells = rows.col_as_slice(relation.column).iter().zip(&residuals);
        let mut of_others: Vec<_> = cells
            .filter(|(value, _)| **value != medians[relation.column])
            .map(|(_, &size)| size)
            .collect();
        if (1..residuals.len() / 2).contains(&of_others.len()) {
            near = near.max(quantile(&mut of_others, NEAR_SHARE));
            far = far.max(quantile(&mut of_others, FAR_SHARE_OF_OTHERS));
        }

        let gaussian_ratio = gaussian_size(FAR_SHARE) / gaussian_size(NEAR_SHARE);
        let (near, far) = (near.max(least_far / gaussian_ratio), far.max(least_far));
        let power = gaussian_ratio.ln() / (far / near).max(gaussian_ratio).ln();
        let end = quantile(&mut sorted, END_SHARE).max(far);
        let squares: f64 = residuals.iter().map(|size| size.min(end).powi(2)).sum();
        let utmost =
            (PLAIN_LIMIT * (squares / residuals.len() as f64).sqrt()).max(BEYOND_THE_END * end);
        let gaussian_far = gaussian_size(FAR_SHARE) as f32;
        let size = |residual: f64| gaussian_far * ((residual / far) as f32).powf(power as f32);
        (near > 0.0).then(|| Self {
            relation,
            far,
            power,
            utmost,
            sizes: residuals.into_iter().map(size).collect(),
        })
    }

    /// The residual, as a share of that which counts as `limit` Gaussian standard deviations.
    fn score(&self, limit: f64, dims: usize) -> Option<SparseScore> {
        let bound = self.far * (limit / gaussian_size(FAR_SHARE)).powf(self.power.recip());
        let bound = bound.min(self.utmost);
        let Relation { column, others, intercept } = &self.relation;
        let mut terms: Vec<_> =
            others.iter().map(|&(other, weight)| (other, -weight / bound)).collect();
        terms.push((*column, bound.recip()));
        terms.sort_by_key(|&(column, _)| column);
        let is_usable =
            terms.iter().all(|(_, weight)| weight.is_normal()) && (intercept / bound).is_finite();
        is_usable.then(|| SparseScore { terms, offset: 0.0 - intercept / bound, dims })
    }
}

/// Each row's largest size in any of the checks.
fn worst_sizes<'a>(checks: impl Iterator<Item = &'a Check>, len: usize) -> Vec<f64> {
    let mut worst = vec![0.0f64; len];
    for check in checks {
        for (worst, &size) in worst.iter_mut().zip(&check.sizes) {
            *worst = worst.max(size.into());
        }
    }
    worst
}

/// The size that this share of standard Gaussian values stays within.
fn gaussian_size(share: f64) -> f64 {
    normal_quantile(share.midpoint(1.0))
}
