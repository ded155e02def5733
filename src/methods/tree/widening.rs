//! Turns a boundary into a much wider gap nearby, if there is one.
//!
//! A gap along a direction of little variance is hidden from the neighbour graph, which then puts a
//! few rows in the wrong group. A boundary that is fitted to those groups runs aslant of the gap, and
//! cuts the ends off its clusters. So the rows nearest to the boundary are set aside, and it is fitted
//! again to the others, whitened.

use super::bound::{Vote, best_bound};
use super::space::centre;
use crate::error::Result;
use crate::exec::Exec;
use crate::linalg::products::{column, product};
use crate::linalg::{Matrix, rewhiten};
use crate::measures::ranking;
use crate::methods::boundary::BoundaryFitter;
use crate::tuning::{MIN_COMMUNITY_ROWS, SET_ASIDE_SHARE, WIDENING_ROUNDS, WIDER_MARGIN};

/// It keeps the whitening finite where the rows do not vary at all.
const RIDGE: f64 = 1e-4;

/// A cut of the rows' standardised scores along a direction.
struct Cut {
    /// Each row's score, less the bound.
    offsets: Vec<f64>,
    /// The rows, the farthest from the bound first.
    by_distance: Vec<usize>,
}

impl Cut {
    /// The scores must have a mean of 0.
    fn new(scores: &[f32], bound: f64) -> Self {
        let squares: f64 = scores.iter().map(|&y| f64::from(y).powi(2)).sum();
        let sd = (squares / scores.len() as f64).sqrt();
        let offsets: Vec<_> = scores.iter().map(|&y| (f64::from(y) - bound) / sd).collect();
        let distances: Vec<_> = offsets.iter().map(|offset| offset.abs()).collect();
        Self { offsets, by_distance: ranking(&distances) }
    }

    fn is_above(&self, row: usize) -> bool {
        self.offsets[row] > 0.0
    }

    /// The mean distance of the `count` nearest rows.
    fn margin(&self, count: usize) -> f64 {
        let nearest = self.by_distance.iter().rev().take(count);
        nearest.map(|&row| self.offsets[row].abs()).sum::<f64>() / count as f64
    }
}

/// The direction of a much wider gap between nearly the same rows, or else `direction` itself. The
/// rows must be centred.
pub fn widen(rows: &Matrix, direction: &[f32], bound: f64, exec: &Exec) -> Result<Vec<f32>> {
    let first = Cut::new(product(rows.view(), column(direction)).col_as_slice(0), bound);
    let count_above = (0..rows.len()).filter(|&row| first.is_above(row)).count();
    let near_count = (SET_ASIDE_SHARE * count_above.min(rows.len() - count_above) as f64) as usize;
    if near_count < MIN_COMMUNITY_ROWS {
        return Ok(direction.to_vec());
    }
    let mut best_direction = direction.to_vec();
    let mut margin_to_beat = WIDER_MARGIN * first.margin(near_count);
    let (white, whitening) = rewhiten(rows, RIDGE, exec)?;
    let mut cut = first;
    for _ in 0..WIDENING_ROUNDS {
        let kept = &cut.by_distance[..rows.len() - near_count];
        let above: Vec<_> = (0..kept.len()).filter(|&place| cut.is_above(kept[place])).collect();
        if above.is_empty() || above.len() == kept.len() {
            break;
        }
        let mut kept_rows = white.select(kept);
        centre(&mut kept_rows);
        let normal = BoundaryFitter::new(&kept_rows, &vec![1.0; white.dims()]).normal(&above);
        let scores = product(white.view(), column(&normal));
        let scores = scores.col_as_slice(0);
        let votes = kept.iter().map(|&row| Vote::unweighted(scores[row].into(), cut.is_above(row)));
        let Some(bound) = best_bound(votes) else { break };
        cut = Cut::new(scores, bound);
        if cut.margin(near_count) > margin_to_beat {
            margin_to_beat = cut.margin(near_count);
            best_direction =
                product(whitening.transpose(), column(&normal)).col_as_slice(0).to_vec();
        }
    }
    Ok(best_direction)
}
