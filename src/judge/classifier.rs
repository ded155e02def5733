//! Gives a score its verdict in the light of the table. The shape of the score may suggest a group;
//! the rows must then show that its two sides are one group, and that no code or spike makes it.

use super::distribution::ScoreDistribution;
use super::evidence::SearchSpace;
use super::facts::TableFacts;
use super::few_columns::ColumnChoice;
use super::plain_share::{Members, PlainShare};
use super::verdict::{Classification, Sides, SplitScore};
use crate::linalg::products::{add_scaled, dot};
use crate::model::{Bounds, Side, TestKind, Verdict};
use crate::prepare::Prepared;
use crate::table::Table;

/// Two sides are one group if their mean rows a and b nearly cancel: ‖a + b‖², less its noise, is
/// at most this share of ‖a − b‖². The share is 0 for a sparse signal, and 1 for unrelated groups.
const MAX_UNCANCELLED_SHARE: f64 = 0.25;
/// A smaller block of identical rows hardly changes the spread of the rows that it is among.
const MIN_HIDING_SHARE: f64 = 0.1;

/// The data that scores are classified against.
#[derive(Clone, Copy)]
pub struct Classifier<'a> {
    pub table: &'a Table,
    /// The rows that were searched, centred and whitened. For a score on few columns, they are
    /// those columns alone.
    pub whitened: &'a Prepared,
    pub facts: &'a TableFacts,
}

/// A score that is to be classified.
#[derive(Clone, Copy)]
pub struct Score<'a, T> {
    /// It has an item for every row of the table.
    pub of_rows: &'a [T],
    /// The distribution of `of_rows`, without the stray copies of rows.
    pub distribution: &'a ScoreDistribution,
    /// In the file's units.
    pub weights: &'a [f64],
    /// How many leading components were searched, and the rows' leverages among those.
    pub rank: usize,
    pub leverages: &'a [f32],
    /// Set if the components are those of a few columns that the search chose.
    pub choice: Option<ColumnChoice>,
}

impl<T: Copy + Into<f64>> Score<'_, T> {
    fn members(self, z_bounds: Bounds) -> Members {
        let mut members = Members { lower: Vec::new(), upper: Vec::new() };
        let bounds = self.distribution.raw_bounds(z_bounds);
        for (row, &score) in self.of_rows.iter().enumerate() {
            match bounds.side(score.into()) {
                Side::Lower => members.lower.push(row),
                Side::Upper => members.upper.push(row),
                Side::Between => {}
            }
        }
        members
    }
}

/// The verdict on a score, and what lies behind it.
pub struct Classified {
    pub classification: Classification,
    pub plain_share: PlainShare,
    /// The distribution without the blocks of identical rows, if the group shows only there.
    pub without_blocks: Option<ScoreDistribution>,
}

impl Classifier<'_> {
    /// The distribution that the tests use, which leaves out the stray copies of rows.
    pub fn distribution<T: Copy + Into<f64>>(self, scores: &[T]) -> ScoreDistribution {
        let repeats = self.facts.repeats(self.table);
        if repeats.has_stray_copies {
            ScoreDistribution::new(repeats.counted(scores.iter().map(|&y| y.into()), true))
        } else {
            ScoreDistribution::of(scores)
        }
    }

    /// The verdict on the rows above `cut`, a z-score, or else on the likeliest split of the score.
    pub fn classify<T: Copy + Into<f64>>(
        self,
        score: Score<'_, T>,
        cut: Option<f64>,
    ) -> Classified {
        let mut classified = self.classify_counting(score, cut, true);
        let repeats = self.facts.repeats(self.table);
        let has_large_block = repeats
            .largest_block
            .is_some_and(|block| block.count as f64 >= MIN_HIDING_SHARE * self.table.len() as f64);
        if classified.classification.verdict.is_clear_cut() || !has_large_block {
            return classified;
        }
        // A large block of identical rows can hide a gap among the others, so those are tried alone.
        let all = score.distribution;
        let unique =
            ScoreDistribution::new(repeats.counted(score.of_rows.iter().map(|&y| y.into()), false));
        let cut = cut.map(|cut| unique.z_score(all.raw_score(cut)));
        let mut of_unique =
            self.classify_counting(Score { distribution: &unique, ..score }, cut, false);
        if !of_unique.classification.verdict.is_clear_cut() {
            // The block also narrows the spread, so that any tail of the others looks far out.
            let verdict = &mut classified.classification.verdict;
            if *verdict == Verdict::Outliers
                && of_unique.classification.verdict != Verdict::Outliers
            {
                *verdict = Verdict::Tail;
            }
            return classified;
        }
        of_unique.classification.bounds =
            all.z_bounds(unique.raw_bounds(of_unique.classification.bounds));
        Classified { without_blocks: Some(unique), ..of_unique }
    }

    /// The verdict with the copies in blocks of identical rows counted, or else left out.
    fn classify_counting<T: Copy + Into<f64>>(
        self,
        score: Score<'_, T>,
        cut: Option<f64>,
        with_blocks: bool,
    ) -> Classified {
        let space = SearchSpace::new(score.rank, self.whitened).chosen(score.choice);
        let mut split = SplitScore::likeliest(score.distribution, space);
        if let Some(upper) = cut {
            // A group on the other side stays set apart, or it would blur the other rows.
            let lower = Some(split.bounds.lower).filter(|&lower| lower < upper);
            split.bounds = Bounds::new(lower, Some(upper));
            split.sides = Sides::Upper;
        }
        let classify = |split: SplitScore<'_>| {
            let rows =
                score.of_rows.iter().zip(score.leverages).map(|(&y, &h)| (y.into(), h.into()));
            split.classify(self.facts.repeats(self.table).counted(rows, with_blocks))
        };

        let mut classification = classify(split);
        if classification.verdict == Verdict::Sparse {
            let members = score.members(classification.bounds);
            let plain_share = self.plain_share(&members, score.weights);
            let is_plain_spike = !classification.has_gap && plain_share.may_explain_a_spike();
            if is_plain_spike || !self.sides_cancel(&members, score.rank) {
                split.sides = Sides::Upper;
                classification = classify(split);
            }
        }

        if classification.verdict != Verdict::Noise
            && let Some(test) = self.facts.marker_test(self.table)
        {
            let Members { lower, upper } = score.members(classification.bounds);
            let nats = test.nats(if upper.is_empty() { &lower } else { &upper }, self.table);
            classification.evidence = classification.evidence.limited_by(TestKind::Markers, nats);
            if !classification.evidence.is_significant() {
                classification = split.as_noise(classification.evidence);
            }
        }

        if self.facts.plain_columns(self.table).is_empty() {
            return Classified {
                classification,
                plain_share: PlainShare::default(),
                without_blocks: None,
            };
        }
        let plain_share = self.plain_share(&score.members(classification.bounds), score.weights);
        if classification.has_gap
            && let Some(width) = plain_share.min_gap_width()
        {
            split.min_gap_width = width / score.distribution.deviation();
            if split.sides == Sides::Either {
                split.sides = Sides::Gaps;
            }
            classification = classify(split);
        }
        Classified { classification, plain_share, without_blocks: None }
    }

    fn plain_share(self, members: &Members, weights: &[f64]) -> PlainShare {
        let plain = self.facts.plain_columns(self.table);
        PlainShare::new(members, weights, plain, self.table, self.whitened)
    }

    /// Whether the lower and the upper members lie opposite each other in every direction, and not
    /// only along the score.
    fn sides_cancel(self, members: &Members, rank: usize) -> bool {
        let sides = members.thinned(rank);
        let [lower, upper] = sides.each_ref().map(|rows| {
            let mut mean = vec![0.0; rank];
            for &row in rows {
                add_scaled(
                    &mut mean,
                    1.0 / rows.len() as f32,
                    &self.whitened.rows.row(row)[..rank],
                );
            }
            mean
        });
        let noise: f64 = sides.iter().map(|rows| rank as f64 / rows.len() as f64).sum();
        let squares = dot(&lower, &lower) + dot(&upper, &upper);
        let cross = 2.0 * dot(&lower, &upper);
        squares + cross - noise <= MAX_UNCANCELLED_SHARE * (squares - cross)
    }
}
