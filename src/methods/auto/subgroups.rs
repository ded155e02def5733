//! Searches within one large group. A part of it can lie beyond a gap there, and still be hidden in
//! the whole table by the spread of the other groups.

use std::sync::Arc;

use faer::Mat;

use super::sample::{by_falling_norm, evenly_spaced};
use crate::error::Result;
use crate::judge::{ScoreDistribution, SearchSpace, SplitScore};
use crate::linalg::products::{add_scaled, dot, product};
use crate::linalg::{Matrix, rewhiten};
use crate::methods::ascent::run::{AscentRun, Objective, STEPS_PER_ROUND};
use crate::methods::context::Context;
use crate::model::Verdict;
use crate::tuning::{ROWS_PER_SUBGROUP_COMPONENT, SUBGROUP_RIDGE, SUBGROUP_STARTS};

/// The parts of a group that are proved to be clusters within it, each as positions among its rows.
///
/// `components` are the group's rows, as principal components of the whole table. They are whitened
/// with a ridge on that scale, since a group's own scale would make outliers of single rows.
pub fn subgroups(components: &Matrix, context: &Context<'_>) -> Result<Vec<Vec<usize>>> {
    let len = components.len();
    let rank = components.dims().min(len / ROWS_PER_SUBGROUP_COMPONENT);
    if rank == 0 {
        return Ok(Vec::new());
    }
    let mut centred = components.leading(rank);
    let mean = centred.mean();
    for row in centred.iter_mut() {
        add_scaled(row, -1.0, &mean);
    }
    let rows = Arc::new(rewhiten(&centred, SUBGROUP_RIDGE, context.exec)?.0);

    let mut farther_half = by_falling_norm(&rows);
    farther_half.truncate(len / 2);
    farther_half.retain(|&row| dot(rows.row(row), rows.row(row)) > 0.0);
    let chosen: Vec<_> = evenly_spaced(&farther_half, SUBGROUP_STARTS).collect();
    if chosen.is_empty() {
        return Ok(Vec::new());
    }
    let starts = Mat::from_fn(rank, chosen.len(), |i, j| rows.row(chosen[j])[i]);
    let ascent = AscentRun::begin(
        Objective::RARE_GROUPS,
        Arc::clone(&rows),
        starts,
        STEPS_PER_ROUND,
        context,
    )?;
    let scores = product(rows.view(), ascent.finish(context)?.as_ref());

    let leverages: Vec<_> = rows.iter().map(|z| (1.0 + dot(z, z)) / len as f64).collect();
    let cluster_along = |direction: usize| {
        let scores = scores.col_as_slice(direction);
        let distribution = ScoreDistribution::of(scores);
        let split = SplitScore::likeliest(&distribution, SearchSpace::of_all(rank));
        if !split.may_show_a_gap() {
            return None;
        }
        let classification =
            split.classify(scores.iter().map(|&y| y.into()).zip(leverages.iter().copied()));
        let bounds = distribution.raw_bounds(classification.bounds);
        let members = (0..len).filter(|&row| bounds.is_member(scores[row].into()));
        (classification.verdict == Verdict::Cluster).then(|| members.collect())
    };
    Ok((0..scores.ncols()).filter_map(cluster_along).collect())
}
