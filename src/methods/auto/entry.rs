//! One group that `auto` has found.

use std::sync::OnceLock;

use fixedbitset::FixedBitSet;

use crate::exec::vectorised;
use crate::judge::{Candidate, FewColumns, PlainShare};
use crate::linalg::products::dot;
use crate::methods::projection::correlation;
use crate::model::{Bounds, Verdict};
use crate::tuning::LARGE_SHARE;

/// A direction with its bounds, measured on all rows.
pub struct Entry {
    /// A unit vector, with a weight for each of the leading components that were searched. For a
    /// score on few columns it holds the score's correlation with each component, and may be shorter
    /// than 1.
    pub vector: Vec<f32>,
    /// Set if its score is on a few of the file's columns.
    pub on_columns: Option<OnColumns>,
    /// The same group on few columns, once that has been tried.
    pub simpler: OnceLock<Option<Box<Entry>>>,
    /// The unit direction in which its members' mean lies, before whitening.
    pub shift: Vec<f32>,
    /// On the score itself. Only a sparse signal and noise have two.
    pub bounds: Bounds,
    /// What the score shows by itself.
    pub verdict: Verdict,
    pub interest: f64,
    /// −log p. Of several views of one group, that with the most evidence is the sharpest.
    pub evidence: f64,
    /// The members' cohesion on the graph.
    pub cohesion: f64,
    /// The share of the table's rows that are members.
    pub share: f64,
    /// The squared correlation between the score and being above the upper bound.
    pub r_squared: f64,
    /// Which of the compared rows are members.
    pub members: FixedBitSet,
    /// Whether the graph proposed it, and its members are cohesive.
    pub is_community: bool,
    /// Whether it lies beyond a gap within a large group, if not in the whole table.
    pub is_subgroup: bool,
    /// Whether it shows more than the columns' own shapes and correlations give.
    pub is_beyond_columns: bool,
    pub plain: PlainShare,
    /// Whether the members are merely the highest or lowest rows of one column, and not far out.
    pub is_end_of_a_column: bool,
}

pub struct OnColumns {
    pub few: FewColumns,
    /// How many components were searched for its group.
    pub rank: usize,
    /// The rows' standardised scores, unless the components span them.
    pub scores: Option<Vec<f32>>,
}

impl Entry {
    /// The correlation between the two entries' scores.
    pub fn correlation_with(&self, other: &Self) -> f64 {
        match [self, other].map(|entry| entry.on_columns.as_ref()?.scores.as_ref()) {
            [Some(own), Some(others)] => dot(own, others) / own.len() as f64,
            _ => correlation(&self.vector, &other.vector),
        }
    }

    /// Whether single columns show the same by their nature. A proved group is plain only if it
    /// restates one of their values.
    pub fn is_plain(&self) -> bool {
        let is_unrelated_steps = self.plain.is_large() && !self.is_beyond_columns;
        let is_trivial = is_unrelated_steps || self.plain.leans_on_one_code();
        self.plain.restates_a_value || (is_trivial && !self.verdict.is_clear_cut())
    }

    /// How many of the compared rows are members.
    pub fn size(&self) -> f64 {
        self.shared_with(self)
    }

    /// How many of the compared rows are members of both.
    pub fn shared_with(&self, other: &Self) -> f64 {
        count_common(&self.members, &other.members)
    }

    /// Whether it is large enough to hold a rare group that is news in its own right.
    pub fn may_hold_a_rare_group(&self) -> bool {
        self.share > 2.0 * LARGE_SHARE
    }

    /// The entry as a candidate among `rank` components.
    pub fn candidate(&self, interest: f64, keeps_members: bool, rank: usize) -> Candidate {
        let mut vector = self.vector.clone();
        vector.resize(rank, 0.0);
        let [lower, upper] = self.bounds.finite();
        Candidate {
            rank: Some(self.on_columns.as_ref().map_or(self.vector.len(), |own| own.rank)),
            // The judge finds two bounds again by itself.
            cut: upper.filter(|_| lower.is_none()),
            is_vouched_for: keeps_members,
            few: self.on_columns.as_ref().map(|own| own.few.clone()),
            ..Candidate::new(vector, "interest", interest)
        }
    }
}

/// The size of the intersection. Every pair of entries is compared, and the set's own count would not
/// use the processor's instruction for counting bits.
pub fn count_common(a: &FixedBitSet, b: &FixedBitSet) -> f64 {
    let words = a.as_slice().iter().zip(b.as_slice());
    vectorised(
        #[inline(always)]
        || f64::from(words.map(|(a, b)| (a & b).count_ones()).sum::<u32>()),
    )
}
