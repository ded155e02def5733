//! Makes entries of directions and communities: chooses where to cut each, and measures the group.

use std::sync::OnceLock;

use fixedbitset::FixedBitSet;

use super::entry::Entry;
use super::graph::Community;
use super::interest::MeasuredGroup;
use super::nodes::GraphNodes;
use crate::judge::{Classification, Classified, NEARLY_ONE_COLUMN, Twin};
use crate::methods::context::Context;
use crate::methods::loadings::Loadings;
use crate::methods::projection::Projection;
use crate::model::Verdict;
use crate::table::TableRow;
use crate::tuning::{BROAD_TAIL_SHARE, MAX_ORDINARY_DISTANCE, MIN_COHESION};

/// All that entries of one rank are measured with.
#[derive(Clone, Copy)]
pub struct Measurer<'a> {
    pub graph: &'a GraphNodes,
    pub twin: &'a Twin,
    pub loadings: &'a Loadings,
    /// The rows on which entries' members are compared.
    pub compared_rows: &'a [TableRow],
    pub leverages: &'a [f32],
    pub context: &'a Context<'a>,
}

/// What a score is made of.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    /// In the file's units.
    pub weights: &'a [f64],
    /// How many components were searched for it.
    pub rank: usize,
    /// The size of its largest correlation with a column.
    pub largest_correlation: f64,
    /// Its interest is at least that of a gap with this share of its proof.
    pub least_proof: f64,
}

impl Measurer<'_> {
    /// The groups that a direction shows: one, or two if both of its ends stand apart. If
    /// `with_tails` is not set, a direction that shows only a tail or noise gives none.
    pub fn of_direction(self, projection: Projection, with_tails: bool) -> Vec<Entry> {
        let stands_apart = |own: &Classified| own.classification.verdict.stands_apart();
        let classified = self.classify(&projection, None);
        let verdict = classified.classification.verdict;
        let mut entries = Vec::new();
        if verdict != Verdict::Sparse
            && verdict != Verdict::Noise
            && let Some(cut) = projection.likeliest_lower_cut()
        {
            let mirrored = projection.mirrored();
            let of_lower_end = self.classify(&mirrored, Some(-cut));
            if stands_apart(&of_lower_end) {
                entries.push(self.entry(&mirrored, of_lower_end, None));
            }
        }
        let is_only_below = classified.classification.bounds.upper.is_infinite();
        if stands_apart(&classified) && !is_only_below {
            entries.push(self.entry(&projection, classified, None));
        } else if with_tails && !is_only_below {
            entries.push(self.best_cut_of_tail(&projection, classified));
        }
        // A few rows can be the farthest along many directions. Each of those may still have a
        // broader tail of its own.
        let is_narrow = |entry: &Entry| {
            matches!(entry.verdict, Verdict::Tail | Verdict::Outliers)
                && entry.share < BROAD_TAIL_SHARE / 2.0
        };
        if with_tails
            && entries.last().is_some_and(is_narrow)
            && let Some(cut) = self.graph.most_isolating_cut(&projection.scores, BROAD_TAIL_SHARE)
        {
            entries.push(self.entry(&projection, self.classify(&projection, Some(cut)), None));
        }
        entries
    }

    /// The entry for a community, along its own direction.
    pub fn of_community(self, projection: &Projection, community: &Community) -> Option<Entry> {
        let cut = self.graph.cut_for(&community.nodes, &projection.scores)?;
        // The members of a finding are the smaller side of its split.
        let distribution = &projection.distribution;
        if distribution.between(distribution.z_score(cut), f64::MAX).count
            > distribution.len() / 2.0
        {
            let mirrored = projection.mirrored();
            return Some(self.entry(&mirrored, self.classify(&mirrored, Some(-cut)), None));
        }
        let classified = self.classify(projection, Some(cut));
        Some(self.entry(projection, classified, Some(community)))
    }

    /// A tail has no gap to cut in. It is cut where its members are most isolated on the graph, if
    /// the graph sees a group there and that is better than the likeliest cut.
    fn best_cut_of_tail(self, projection: &Projection, likeliest: Classified) -> Entry {
        let at_likeliest = self.entry(projection, likeliest, None);
        let Some(cut) = self.graph.most_isolating_cut(&projection.scores, 0.0) else {
            return at_likeliest;
        };
        let isolation = self.graph.isolation(|row| f64::from(projection.scores[row.0]) > cut);
        if at_likeliest.verdict == Verdict::Noise || isolation.cohesion < MIN_COHESION {
            return at_likeliest;
        }
        let at_cut = self.entry(projection, self.classify(projection, Some(cut)), None);
        let is_better = at_cut.verdict != Verdict::Noise && at_cut.interest > at_likeliest.interest;
        if is_better && !at_likeliest.plain.restates_a_value { at_cut } else { at_likeliest }
    }

    fn classify(self, projection: &Projection, cut: Option<f64>) -> Classified {
        projection.classify(cut, self.leverages, self.context)
    }

    /// `community` is the one that the entry stands for, if it does.
    fn entry(
        self,
        projection: &Projection,
        classified: Classified,
        community: Option<&Community>,
    ) -> Entry {
        let source = Source {
            weights: &projection.weights(self.context),
            rank: projection.vector.len(),
            largest_correlation: self.loadings.largest_correlation(&projection.vector),
            least_proof: 0.0,
        };
        self.entry_from(source, projection, classified, community)
    }

    pub fn entry_from(
        self,
        source: Source<'_>,
        projection: &Projection,
        classified: Classified,
        community: Option<&Community>,
    ) -> Entry {
        let Classified { classification, plain_share: plain, .. } = classified;
        let distribution = &projection.distribution;
        let bounds = distribution.raw_bounds(classification.bounds);
        let is_member = |row: TableRow| bounds.is_member(projection.scores[row.0].into());
        let mut members = FixedBitSet::with_capacity(self.compared_rows.len());
        members.extend((0..members.len()).filter(|&place| is_member(self.compared_rows[place])));

        let mut isolation = self.graph.isolation(is_member);
        if let Some(community) = community {
            // A flat boundary only approximates a community, so the two are averaged.
            isolation.cohesion = isolation.cohesion.midpoint(community.cohesion);
        }
        let gap_proof = classification.gap_proof.max(source.least_proof);
        let credited = Classification { gap_proof, ..classification };
        let group = MeasuredGroup { distribution, classification: credited, isolation };
        let is_community = community.is_some() && isolation.cohesion >= MIN_COHESION;
        let [.., upper] = distribution.parts(classification.bounds);
        Entry {
            vector: projection.vector.clone(),
            on_columns: None,
            simpler: OnceLock::new(),
            shift: self.loadings.shift(&projection.vector),
            bounds,
            verdict: classification.verdict,
            interest: group.interest(),
            evidence: classification.evidence.nats(),
            cohesion: isolation.cohesion,
            share: group.share(),
            r_squared: upper.count * upper.mean().powi(2) / (distribution.len() - upper.count),
            members,
            is_community,
            is_subgroup: is_community && community.is_some_and(|own| own.is_subgroup),
            is_beyond_columns: self.twin.is_exceeded_by(
                source.weights,
                distribution,
                classification,
                source.rank,
            ),
            plain,
            is_end_of_a_column: group.typical_member() < MAX_ORDINARY_DISTANCE
                && source.largest_correlation >= NEARLY_ONE_COLUMN,
        }
    }
}
