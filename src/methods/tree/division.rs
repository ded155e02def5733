//! Divides some groups in two with a flat boundary that cuts through none of them, if it can.
//!
//! The sets that single linkage makes are tried from the best separated down. A set in the middle of
//! the others has no such boundary, so each group goes to the side that has most of its rows, and
//! the boundary is fitted again.

use super::bound::{Vote, best_bound};
use super::group::within_whitening;
use super::grouping::Grouping;
use super::space::{centre, transformed};
use super::widening::widen;
use crate::error::Result;
use crate::exec::Exec;
use crate::linalg::Matrix;
use crate::linalg::products::{column, product};
use crate::methods::boundary::BoundaryFitter;
use crate::tuning::{DIVISION_COST, DIVISION_TRIES, SMALL_LOSS};

/// A boundary between two sets of groups.
pub struct Division {
    /// The groups below it, and those above.
    pub sides: [Vec<usize>; 2],
    /// Its normal in the grouping's space.
    pub direction: Vec<f32>,
}

/// A boundary that is tried, among the white rows of a [`Divider`].
struct Boundary {
    /// The groups that have most of their rows below it, and those above.
    sides: [Vec<usize>; 2],
    normal: Vec<f32>,
    /// Where it cuts the rows' scores along the normal.
    bound: f64,
    /// The sum, over the groups, of the share of their rows that is on the wrong side.
    loss: f64,
}

/// The rows of some groups, one group after another, whitened within the groups.
struct Divider<'a> {
    grouping: &'a Grouping,
    groups: &'a [usize],
    /// The group of each row.
    group_of: Vec<usize>,
    white: Matrix,
    fitter: BoundaryFitter,
}

/// The division of at least two `groups` that loses least, or the first that loses little.
pub fn divide(grouping: &Grouping, groups: &[usize], exec: &Exec) -> Result<Option<Division>> {
    let chosen: Vec<_> = groups.iter().map(|&group| &grouping.groups[group]).collect();
    let whitening = within_whitening(&chosen, &grouping.space);
    let members: Vec<_> = chosen.iter().flat_map(|group| group.members.iter().copied()).collect();
    let mut white = transformed(&grouping.space.rows.select(&members), whitening.as_ref());
    centre(&mut white);
    let group_of = groups.iter().zip(&chosen).flat_map(|(&group, own)| vec![group; own.len()]);
    let fitter = BoundaryFitter::new(&white, &vec![DIVISION_COST; white.dims()]);
    let divider = Divider { grouping, groups, group_of: group_of.collect(), white, fitter };

    let mut sets: Vec<_> =
        grouping.junctions(groups).into_iter().flat_map(|own| own.sides).collect();
    // The two sides of the last junction are one division.
    sets.pop();
    let mut best: Option<Boundary> = None;
    for set in sets.iter().rev().take(DIVISION_TRIES) {
        let Some(mut boundary) = divider.fit(set) else { continue };
        let above = &boundary.sides[1];
        let has_set_above = above.len() == set.len() && set.iter().all(|own| above.contains(own));
        if !has_set_above {
            boundary = divider.fit(above).unwrap_or(boundary);
        }
        if best.as_ref().is_none_or(|best| boundary.loss < best.loss) {
            best = Some(boundary);
        }
        if best.as_ref().is_some_and(|best| best.loss <= SMALL_LOSS) {
            break;
        }
    }
    let Some(Boundary { sides, normal, bound, .. }) = best else { return Ok(None) };
    let normal = widen(&divider.white, &normal, bound, exec)?;
    let direction = product(whitening.as_ref(), column(&normal)).col_as_slice(0).to_vec();
    Ok(Some(Division { sides, direction }))
}

impl Divider<'_> {
    /// The boundary that best separates `set` from the other groups. Returns `None` if it leaves
    /// all groups on one side.
    fn fit(&self, set: &[usize]) -> Option<Boundary> {
        let is_in_set: Vec<_> = self.group_of.iter().map(|group| set.contains(group)).collect();
        let rows: Vec<_> = (0..is_in_set.len()).filter(|&row| is_in_set[row]).collect();
        let normal = self.fitter.normal(&rows);
        let scores = product(self.white.view(), column(&normal));
        let scores = scores.col_as_slice(0);
        let labelled = scores.iter().zip(&self.group_of).zip(is_in_set);
        let bound = best_bound(labelled.map(|((&score, &group), is_above)| {
            Vote::new(score.into(), is_above, self.grouping.groups[group].len())
        }))?;

        let mut counts_above = vec![0.0; self.grouping.groups.len()];
        for (&score, &group) in scores.iter().zip(&self.group_of) {
            counts_above[group] += f64::from(f64::from(score) > bound);
        }
        let mut boundary = Boundary { sides: Default::default(), normal, bound, loss: 0.0 };
        for &group in self.groups {
            let share = counts_above[group] / self.grouping.groups[group].len() as f64;
            boundary.sides[usize::from(share > 0.5)].push(group);
            boundary.loss += share.min(1.0 - share);
        }
        boundary.sides.iter().all(|side| !side.is_empty()).then_some(boundary)
    }
}
