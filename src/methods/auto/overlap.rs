//! When two of `auto`'s entries are the same finding.

use fixedbitset::FixedBitSet;

use super::entry::{Entry, count_common};
use crate::judge::MAX_CORRELATION;
use crate::methods::projection::correlation;
use crate::model::Verdict;
use crate::tuning::{
    LARGE_SHARE, MAX_SHARED_BY_PROVED, MAX_SHARED_MEMBERS, MAX_TAKEN_BY_TAIL, MAX_UNION_SHARE,
    MAX_UNRELATED_COSINE,
};

/// This share of a set counts as all of it, which allows for a few rows on the wrong side of a cut.
const NEARLY_ALL: f64 = 0.85;
/// One side of a sparse signal has at least this share of its members.
const MIN_SIDE_SHARE: f64 = 0.25;

impl Entry {
    /// Whether the two have nearly the same score, or mostly the same members.
    pub fn repeats(&self, other: &Self) -> bool {
        self.has_the_score_of(other) || self.has_the_members_of(other)
    }

    /// Whether it shows the group of `other`, as a proved group, as the same outliers, or by the
    /// few columns in which it differs.
    pub fn is_clear_view_of(&self, other: &Self) -> bool {
        match self.verdict {
            Verdict::Tail | Verdict::Outliers if self.on_columns.is_some() => {
                !other.verdict.is_clear_cut() && self.has_the_members_of(other)
            }
            Verdict::Cluster => self.has_the_members_of(other),
            Verdict::Sparse => {
                let is_a_side =
                    other.is_within(self) && other.size() > MIN_SIDE_SHARE * self.size();
                is_a_side || self.has_the_members_of(other)
            }
            Verdict::Outliers => {
                other.verdict == Verdict::Outliers && other.members == self.members
            }
            Verdict::Tail | Verdict::Noise => false,
        }
    }

    /// Whether it is rare, and most of its members are among `taken`.
    pub fn is_piece_of(&self, taken: &FixedBitSet) -> bool {
        // The same far rows end many tails, so a tail is known by its direction too, and may share more.
        let is_group = self.is_community || self.verdict.is_clear_cut();
        let max_share = if is_group { MAX_SHARED_MEMBERS } else { MAX_TAKEN_BY_TAIL };
        !self.may_hold_a_rare_group()
            && count_common(&self.members, taken) > max_share * self.size()
    }

    /// Whether it merely joins two unrelated `clusters`, which are better listed one by one. The
    /// large divisions of a table are of use even so, and a sparse signal is one group.
    pub fn is_union_of_two(&self, clusters: &[&Self]) -> bool {
        if self.share > MAX_UNION_SHARE || self.verdict == Verdict::Sparse {
            return false;
        }
        let parts: Vec<_> = clusters.iter().filter(|part| part.is_within(self)).collect();
        let make_it_up = |a: &Self, b: &Self| {
            correlation(&a.shift, &b.shift) < MAX_UNRELATED_COSINE
                && a.shared_with(b) < (1.0 - NEARLY_ALL) * a.size().min(b.size())
                && a.shared_with(self) + b.shared_with(self) > NEARLY_ALL * self.size()
        };
        parts.iter().any(|a| parts.iter().any(|b| make_it_up(a, b)))
    }

    pub fn is_within(&self, other: &Self) -> bool {
        self.shared_with(other) > NEARLY_ALL * self.size()
    }

    /// One direction can show two groups: one at each end, or a rare one beyond a large one.
    fn has_the_score_of(&self, other: &Self) -> bool {
        let correlation = self.correlation_with(other);
        let stands_apart = |own: &Self| matches!(own.verdict, Verdict::Cluster | Verdict::Outliers);
        let are_at_opposite_ends = correlation < 0.0
            && stands_apart(self)
            && stands_apart(other)
            && self.members.is_disjoint(&other.members);
        let is_beyond = |rare: &Self, large: &Self| {
            (rare.verdict == Verdict::Cluster || rare.is_subgroup)
                && rare.share < LARGE_SHARE
                && large.verdict == Verdict::Cluster
                && large.may_hold_a_rare_group()
        };
        let are_two_groups =
            are_at_opposite_ends || is_beyond(self, other) || is_beyond(other, self);
        correlation.abs() > MAX_CORRELATION && !are_two_groups
    }

    fn has_the_members_of(&self, other: &Self) -> bool {
        let both = self.shared_with(other);
        let either = self.size() + other.size() - both;
        // The two sides of one split are the same finding too.
        let is_other_side = either - both > NEARLY_ALL * self.members.len() as f64;
        // A proved group that is half of another is a class within a class, and not a second view.
        let are_proved = self.verdict.is_clear_cut() && other.verdict.is_clear_cut();
        let max_shared = if are_proved { MAX_SHARED_BY_PROVED } else { MAX_SHARED_MEMBERS };
        both > max_shared * either || is_other_side
    }
}
