//! Where a finding's bound goes when the user moves it.

use super::inspect::{Focus, RankingCache, finding_at};
use crate::error::Result;
use crate::exec::Exec;
use crate::job::Job;
use crate::judge::{MovedBounds, between_rows};
use crate::measures::extent;
use crate::model::{Bounds, Side};
use crate::preset::Nudge;

/// This many moves take a bound across the whole range of the scores.
const MOVES_ACROSS_THE_RANGE: f64 = 100.0;

/// What the user does to a finding's bounds. `Nudge::Up` asks for more members.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BoundMove {
    Upper(Nudge),
    Lower(Nudge),
    /// Goes back to the bounds that the search gave.
    Reset,
}

/// The job's `bounds` setting after this move of the finding in focus.
pub fn after_move(
    job: &Job,
    focus: &Focus,
    movement: BoundMove,
    rankings: &mut RankingCache,
    exec: &Exec,
) -> Result<Vec<MovedBounds>> {
    let mut all = job.settings().bounds.clone();
    let Some((index, finding)) = finding_at(job, &focus.method, focus.finding) else {
        return Ok(all);
    };
    let number = index + 1;
    all.retain(|moved| moved.method != focus.method || moved.finding != number);
    let bounds = finding.direction.bounds;
    let bounds = match movement {
        BoundMove::Reset => return Ok(all),
        BoundMove::Upper(nudge) => {
            with_upper_moved(bounds, nudge, &rankings.get(finding, job.data(), exec)?.scores)
        }
        BoundMove::Lower(nudge) => {
            // The lower bound is the upper bound of the negated score.
            let scores = &rankings.get(finding, job.data(), exec)?.scores;
            let negated: Vec<f64> = scores.iter().map(|score| -score).collect();
            with_upper_moved(bounds.mirrored(), nudge, &negated).mirrored()
        }
    };
    all.push(MovedBounds { method: focus.method.clone(), finding: number, bounds });
    Ok(all)
}

fn with_upper_moved(bounds: Bounds, nudge: Nudge, scores: &[f64]) -> Bounds {
    let [lower, _] = bounds.finite();
    Bounds::new(lower, moved_upper(bounds, nudge, scores))
}

/// The upper bound, moved by one stride and past at least one row. It never crosses the lower
/// bound. It is `None` if no row is left above it.
fn moved_upper(bounds: Bounds, nudge: Nudge, scores: &[f64]) -> Option<f64> {
    let (least, greatest) = extent(scores.iter().copied());
    let stride = (greatest - least) / MOVES_ACROSS_THE_RANGE;
    let is_upper_member = |score: &f64| bounds.side(*score) == Side::Upper;
    let each_score = scores.iter().copied();
    match nudge {
        Nudge::Up => {
            let highest_other = each_score.filter(|y| !is_upper_member(y)).reduce(f64::max)?;
            let cut = highest_other.next_down().min(bounds.upper - stride);
            let [_, unmoved] = bounds.finite();
            between_rows(cut, scores).filter(|&cut| cut > bounds.lower).or(unmoved)
        }
        Nudge::Down => {
            let lowest_member = each_score.filter(is_upper_member).reduce(f64::min)?;
            between_rows(lowest_member.max(bounds.upper + stride), scores)
        }
    }
}
