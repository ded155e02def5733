//! A pilot run: a few starts go first. If they find one clear group and nothing else, the other
//! starts never begin.

use faer::Mat;

use super::batches::Batch;
use super::start_pool::StartPool;
use crate::error::Result;
use crate::judge::{Evidence, ScoreDistribution, SearchSpace, SplitScore, best_split};
use crate::linalg::Matrix;
use crate::linalg::products::{add_scaled, column, dot, product};
use crate::measures::ranking;
use crate::model::{Bounds, Verdict};

/// The number of starts in the pilot. More are likelier to notice a second group, and save less time.
pub const PILOT_STARTS: usize = 48;
/// A start whose cosine with a clear group is above this is taken to be climbing to that group.
pub const SAME_GROUP_COSINE: f32 = 0.7;
/// The pilot is checked for a clear group from the first of these steps, and given up at the second.
const FIRST_CHECK: usize = 4;
const LAST_CHECK: usize = 20;
/// How many of the best other starts are tested for a second group.
const RUNNERS_UP: usize = 4;

/// What the pilot has shown so far.
#[derive(Clone, Copy, PartialEq)]
pub enum Pilot {
    Searching,
    /// The best start first showed a clear group after this many steps.
    GroupSeenAt(usize),
    /// There is that one group and nothing else, so the first phase can end.
    OneGroup,
    /// It was not conclusive, or there is no pilot.
    AllStartsNeeded,
}

/// Which of `count` starts go first: those that were made from the rows with the largest norms.
///
/// A member of a group of share p has a squared norm about 1/p above that of other rows. So the
/// farthest rows include members of the rarest groups, and any few rows include a large group's.
pub fn choose_starts(count: usize, source_rows: &[usize], rows: &Matrix) -> Vec<usize> {
    let squared_norm =
        |j: usize| source_rows.get(j).map_or(0.0, |&row| dot(rows.row(row), rows.row(row)));
    let squared_norms: Vec<_> = (0..count).map(squared_norm).collect();
    let mut starts = ranking(&squared_norms);
    starts.truncate(PILOT_STARTS);
    starts
}

impl Pilot {
    /// The state of the pilot after `steps_taken` steps of the first phase.
    pub fn next(
        self,
        steps_taken: usize,
        is_phase_over: bool,
        pool: &StartPool,
        batch: &Batch<'_>,
    ) -> Result<Self> {
        let ranked = pool.ranked();
        let Some(&leader) = ranked.first() else {
            return Ok(if self == Self::OneGroup { self } else { Self::AllStartsNeeded });
        };
        let best_iterate = |j: usize| pool.climb.best.col_as_slice(j);
        let leader = best_iterate(leader);
        let is_clear = || Scores::along(leader, batch.rows).shows_a_clear_group();
        Ok(match self {
            Self::Searching if is_phase_over => Self::AllStartsNeeded,
            Self::Searching if steps_taken >= FIRST_CHECK && is_clear() => {
                Self::GroupSeenAt(steps_taken)
            }
            Self::Searching if steps_taken >= LAST_CHECK => Self::AllStartsNeeded,
            // A second group is given as many steps again as the first one needed.
            Self::GroupSeenAt(step) if is_phase_over || steps_taken >= 2 * step => {
                let others = ranked.iter().map(|&j| best_iterate(j));
                if others_show_only_noise(leader, others, batch)? && is_clear() {
                    Self::OneGroup
                } else {
                    Self::AllStartsNeeded
                }
            }
            _ => self,
        })
    }
}

/// Whether the best few starts that are far from the leader are noise, once they have been made
/// orthogonal to it. `others` must be in order, best first.
fn others_show_only_noise<'a>(
    leader: &[f32],
    others: impl Iterator<Item = &'a [f32]>,
    batch: &Batch<'_>,
) -> Result<bool> {
    let is_far = |other: &&[f32]| dot(other, leader).abs() < SAME_GROUP_COSINE.into();
    let verdicts = batch.context.exec.map(others.filter(is_far).take(RUNNERS_UP), |other| {
        let mut orthogonal = other.to_vec();
        add_scaled(&mut orthogonal, -dot(other, leader) as f32, leader);
        Ok(Scores::along(&orthogonal, batch.rows).verdict())
    })?;
    Ok(verdicts.into_iter().all(|verdict| verdict == Verdict::Noise))
}

/// The scores of some rows along one direction, with their best split.
struct Scores {
    values: Mat<f32>,
    distribution: ScoreDistribution,
    bounds: Bounds,
    rank: usize,
}

impl Scores {
    fn along(direction: &[f32], rows: &Matrix) -> Self {
        let values = product(rows.view(), column(direction));
        let distribution = ScoreDistribution::of(values.col_as_slice(0));
        Self { values, bounds: best_split(&distribution), distribution, rank: rows.dims() }
    }

    fn shows_a_clear_group(&self) -> bool {
        Evidence::may_show_a_group(&self.distribution, self.bounds, self.rank)
            && self.verdict().is_clear_cut()
    }

    /// The verdict that a finding would get, except that every row is given the mean leverage.
    fn verdict(&self) -> Verdict {
        let space = SearchSpace::of_all(self.rank);
        let split = SplitScore::new(&self.distribution, self.bounds, space);
        let leverage = (self.rank + 1) as f64 / self.distribution.len();
        split.classify(self.values.col_as_slice(0).iter().map(|&y| (y.into(), leverage))).verdict
    }
}
