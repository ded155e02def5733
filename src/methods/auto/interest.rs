//! The one criterion that ranks `auto`'s findings, whatever index and rank they came from.
//!
//! interest = (separation + prominence) × novelty
//!
//! - *Separation* is how well the score agrees with the neighbour graph. It decides on real tables,
//!   where nearly every direction is far from Gaussian.
//! - *Prominence* is how far its negentropy exceeds that of the columns. It decides for a group that
//!   is hidden among nearly Gaussian columns.
//! - *Novelty* falls with its correlation with the findings that rank above it.

use super::baseline::{Baseline, negentropy};
use crate::judge::Classification;
use crate::linalg::products::column;
use crate::methods::context::Context;
use crate::methods::projection::Projection;
use crate::model::Verdict;
use crate::neighbours::GraphSeparation;

/// The share of its interest that a direction loses for a perfect correlation with a better one.
/// A higher value makes the findings more varied, at the cost of their strength.
const CORRELATION_PENALTY: f64 = 0.5;
/// The share of its isolation that a direction loses if a better one has the same extreme rows.
const OVERLAP_PENALTY: f64 = 0.8;
/// The separation of a perfectly smooth score with no isolated tail. A higher value favours large
/// classes over rare groups.
const SMOOTHNESS_WEIGHT: f64 = 0.5;
/// Subtracted from the interest of noise, which puts it below 0.
const NOISE_PENALTY: f64 = 1.0;
/// Subtracted if better findings account for all of a direction's negentropy. That puts it below
/// noise, since its verdict only repeats theirs.
const REDUNDANT_PENALTY: f64 = 2.0;

/// The measurements of one direction that its interest is computed from.
pub struct Interest {
    verdict: Verdict,
    graph: GraphSeparation,
    negentropy: f64,
    /// The part of the negentropy that the significance test supports. A search could have got
    /// the rest from noise.
    significant_negentropy: f64,
    negentropy_from_columns: f64,
    negentropy_threshold: f64,
}

/// How much of a direction the findings that rank above it have shown already.
#[derive(Clone, Copy, Default)]
pub struct Redundancy {
    /// Its largest correlation with one of them.
    correlation: f64,
    /// The largest share of its extreme rows that one of them has too.
    overlap: f64,
    /// The negentropy that it may owe to the prominent ones: Σ correlation²·J.
    negentropy: f64,
}

impl Redundancy {
    /// Updates the redundancy of `direction` for one more finding above it.
    pub fn add(&mut self, direction: &Interest, better: &Interest, correlation: f64) {
        self.correlation = self.correlation.max(correlation);
        self.overlap = self.overlap.max(direction.graph.overlap_with(&better.graph));
        if better.prominence(better.significant_negentropy) > 0.0 {
            self.negentropy += correlation.powi(2) * better.negentropy;
        }
    }
}

impl Interest {
    pub fn new(
        projection: &Projection,
        classification: Classification,
        baseline: &Baseline,
        context: &Context<'_>,
    ) -> Self {
        let weights = context.prepared.weights(column(&projection.vector));
        let negentropy = negentropy(&projection.distribution);
        let evidence_per_row = classification.evidence.nats() / projection.distribution.len();
        Self {
            verdict: classification.verdict,
            graph: baseline.separation.separation(&projection.scores),
            negentropy,
            significant_negentropy: negentropy.min(evidence_per_row),
            negentropy_from_columns: baseline.negentropy_from_columns(weights.col_as_slice(0)),
            negentropy_threshold: baseline.negentropy_threshold,
        }
    }

    /// The direction's interest as the first finding.
    pub fn value(&self) -> f64 {
        self.value_given(Redundancy::default())
    }

    /// The direction's interest after the findings that `redundancy` sums up.
    pub fn value_given(&self, redundancy: Redundancy) -> f64 {
        let novelty = 1.0 - CORRELATION_PENALTY * redundancy.correlation.powi(2);
        let isolation = self.graph.isolation * (1.0 - OVERLAP_PENALTY * redundancy.overlap);
        let separation = isolation.max(SMOOTHNESS_WEIGHT * self.graph.smoothness.powi(2));
        let new_negentropy = self.significant_negentropy - redundancy.negentropy;
        if self.verdict == Verdict::Noise {
            separation * novelty - NOISE_PENALTY
        } else if new_negentropy <= 0.0 {
            separation * novelty - REDUNDANT_PENALTY
        } else {
            (separation + self.prominence(new_negentropy)) * novelty
        }
    }

    /// The log of the factor by which `negentropy` exceeds the table's threshold. A cluster also
    /// earns whatever negentropy it has not inherited from its columns.
    fn prominence(&self, negentropy: f64) -> f64 {
        let above_threshold = (negentropy / self.negentropy_threshold).max(1.0).ln();
        if self.verdict == Verdict::Cluster {
            above_threshold + (negentropy - self.negentropy_from_columns).max(0.0)
        } else {
            above_threshold
        }
    }
}
