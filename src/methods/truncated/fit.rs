//! Fits a score on the file's own columns to a group that was found in the cleaned ones.
//!
//! Cleaning subtracts factors that are made of every column, so a score on a few cleaned columns is
//! no score on a few of the file's. A few further columns stand in for the factors instead.

use fixedbitset::FixedBitSet;

use super::cleaned::Cleaned;
use super::group::Group;
use crate::judge::FewColumns;
use crate::linalg::ForwardRegression;
use crate::linalg::products::{add_scaled, dot};
use crate::methods::column_sample::combination;
use crate::tuning::{MAX_FACTOR_SHARE, MOST_STAND_INS};

/// A group as a score on few columns, with the cut that gives its members.
#[derive(Clone)]
pub struct FittedGroup {
    pub few: FewColumns,
    pub cut: f64,
    /// Whether its members differ in more columns than it was allowed.
    pub has_more_columns: bool,
}

/// Fits a score with at most `most_columns` weights.
pub fn fit(group: &Group, most_columns: usize, cleaned: &Cleaned) -> Option<FittedGroup> {
    let room = most_columns.saturating_sub(group.terms.len()).min(MOST_STAND_INS);
    let mut regression = ForwardRegression::new(&cleaned.sample.values, group.indicator());
    let own_columns = group.terms.iter().map(|&(column, _)| column);
    for column in own_columns.chain(stand_ins(group, room, cleaned)) {
        regression.add(column);
    }
    let (scores, score) = cleaned.sample.score(&regression.coefficients());
    let cut = best_cut(&scores, &group.members)?;
    Some(FittedGroup {
        few: FewColumns { score, choice: group.choice },
        cut,
        has_more_columns: group.has_more_columns,
    })
}

/// Up to `room` other columns that together cancel the factors in the sum of the group's columns.
///
/// They depend only on those columns, their signs and the table's covariance, and not on the
/// members. So they add to the rank of the tests, and cost no further choice.
fn stand_ins(group: &Group, room: usize, cleaned: &Cleaned) -> Vec<usize> {
    let values = &cleaned.sample.values;
    let signed = |&(column, z): &(usize, f64)| (column, z.signum() * cleaned.gains[column]);
    let terms: Vec<_> = group.terms.iter().map(signed).collect();
    let factor_part = cleaned.factor_part(&terms);
    let mut own_part = combination(values, &terms);
    add_scaled(&mut own_part, -1.0, &factor_part);
    let tolerated = MAX_FACTOR_SHARE * dot(&own_part, &own_part) / own_part.len() as f64;

    let is_other = |column: usize| terms.iter().all(|&(own, _)| own != column);
    let mut regression = ForwardRegression::new(values, factor_part);
    while regression.chosen().len() < room
        && regression.mean_squared_residual() > tolerated
        && regression.add_best(is_other)
    {}
    regression.chosen().to_vec()
}

/// The cut whose upper side agrees best with `members`, by F1.
pub fn best_cut(scores: &[f32], members: &FixedBitSet) -> Option<f64> {
    let mut order: Vec<_> = (0..scores.len()).collect();
    order.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
    let size = members.count_ones(..);
    let mut best = (0.0, None);
    let mut hits = 0;
    for (taken, pair) in (1..=scores.len() / 2).zip(order.windows(2)) {
        hits += usize::from(members[pair[0]]);
        let f1 = 2.0 * hits as f64 / (taken + size) as f64;
        let [last, next] = [pair[0], pair[1]].map(|row| f64::from(scores[row]));
        if f1 > best.0 && last > next {
            best = (f1, Some(last.midpoint(next)));
        }
    }
    best.1
}
