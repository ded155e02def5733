//! The one criterion that ranks `auto`'s groups, whatever proposed them.
//!
//! interest = cohesion × rarity × distance + heavy tail
//!
//! - *Cohesion* and *rarity* are the members' isolation on the neighbour graph. A gap counts as
//!   high cohesion even where the graph sees nothing, as among many columns of noise.
//! - *Distance* is a little above 1 for members that lie far out.
//! - *Heavy tail* is for a score whose far rows dwarf the spread of the others. Such rows need not
//!   be each other's neighbours.

use std::f64::consts::FRAC_2_PI;

use crate::judge::{Classification, ScoreDistribution};
use crate::neighbours::Isolation;
use crate::tuning::{
    DISTANCE_POWER, GAP_COHESION, HEAVY_TAIL_WEIGHT, LARGE_GROUP_POWER, LARGE_SHARE,
    MAX_ORDINARY_DISTANCE, MIN_COHESION, TYPICAL_NEGENTROPY,
};

/// The bandwidth at which negentropy is measured, in standard deviations. Finer detail earns
/// nothing, which keeps tied values from outranking real groups.
const BANDWIDTH: f64 = 0.15;

/// A score with its verdict, and its members' isolation on the graph.
#[derive(Clone, Copy)]
pub struct MeasuredGroup<'a> {
    pub distribution: &'a ScoreDistribution,
    pub classification: Classification,
    pub isolation: Isolation,
}

impl MeasuredGroup<'_> {
    pub fn interest(self) -> f64 {
        let distance = (self.typical_member() / MAX_ORDINARY_DISTANCE).clamp(1.0, 2.0);
        let spread_of_most = self.distribution.mean_distance_from_median() / FRAC_2_PI.sqrt();
        self.cohesion() * self.isolation.rarity * distance.powf(DISTANCE_POWER)
            + HEAVY_TAIL_WEIGHT * (1.0 - spread_of_most).max(0.0)
    }

    /// The share of the rows that are members.
    pub fn share(self) -> f64 {
        let [_, others, _] = self.distribution.parts(self.classification.bounds);
        1.0 - others.count / self.distribution.len()
    }

    /// The median z-score of the upper members.
    pub fn typical_member(self) -> f64 {
        self.distribution.median_between(self.classification.bounds.upper, f64::MAX)
    }

    /// The cohesion that the group is ranked by.
    fn cohesion(self) -> f64 {
        // Where the graph sees no group, cohesion is mostly chance, and the score's shape says more.
        let cohesion = if self.isolation.cohesion < MIN_COHESION {
            let negentropy = self.distribution.smoothed(BANDWIDTH).negentropy();
            MIN_COHESION * negentropy / (negentropy + TYPICAL_NEGENTROPY)
        } else {
            self.isolation.cohesion
        };
        let by_gap = GAP_COHESION * self.classification.gap_proof;
        // A large set is cohesive by its size alone. So the edges that a proved one loses count for
        // more, and an unproved one counts for little.
        let largeness = (self.share() / LARGE_SHARE).max(1.0);
        if self.classification.verdict.is_clear_cut() {
            (1.0 - (1.0 - cohesion) * largeness).max(by_gap / largeness.powf(LARGE_GROUP_POWER))
        } else {
            cohesion.max(by_gap) / largeness
        }
    }
}
