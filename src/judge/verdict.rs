//! Decides what kind of group a score shows, if any.

use super::distribution::ScoreDistribution;
use super::evidence::{Evidence, SearchSpace};
use super::shape::{Gap, are_similar_counts, find_gap, find_spike};
use super::threshold::best_split;
use crate::model::{Bounds, Verdict};

/// The members of a tail whose best split takes only a handful of rows are those above this quantile.
const TAIL_QUANTILE: f64 = 0.95;
/// Groups on opposite sides may be one if the nearer lies at least this share of the other's
/// distance from the remaining rows.
const SIMILAR_DISTANCE: f64 = 0.8;
/// Leverages are capped here, so that a leave-one-out residual stays finite.
const MAX_LEVERAGE: f64 = 0.9;

/// A score that a search has found, with a split of it into members and other rows.
#[derive(Clone, Copy)]
pub struct SplitScore<'a> {
    pub distribution: &'a ScoreDistribution,
    /// The split, as z-scores.
    pub bounds: Bounds,
    pub sides: Sides,
    pub space: SearchSpace,
    /// A narrower gap does not count. It is in standard deviations.
    pub min_gap_width: f64,
}

/// Where the members may lie.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sides {
    /// Only above the upper bound. The lower one merely sets another group apart.
    Upper,
    /// Beyond a gap on either side, or on both.
    Gaps,
    /// As for `Gaps`, or on both sides of a spike.
    Either,
}

/// The verdict on a score, with its evidence and its members.
#[derive(Clone, Copy, Debug)]
pub struct Classification {
    pub verdict: Verdict,
    pub evidence: Evidence,
    /// The members' bounds, as z-scores. Only a sparse signal and noise can have two.
    pub bounds: Bounds,
    /// Whether the members lie beyond a gap. Those outside a spike need not.
    pub has_gap: bool,
    /// From 0 to 1: how much of the proof that a gap needs there is.
    pub gap_proof: f64,
}

impl<'a> SplitScore<'a> {
    /// The split of a score at these bounds, with no limit on where its members lie.
    pub fn new(distribution: &'a ScoreDistribution, bounds: Bounds, space: SearchSpace) -> Self {
        Self { distribution, bounds, sides: Sides::Either, space, min_gap_width: 0.0 }
    }

    /// The same at the likeliest bounds.
    pub fn likeliest(distribution: &'a ScoreDistribution, space: SearchSpace) -> Self {
        Self::new(distribution, best_split(distribution), space)
    }

    /// A cheap check. If it is false, then the verdict is not `cluster`.
    pub fn may_show_a_gap(self) -> bool {
        self.gaps(self.distribution, self.bounds).iter().flatten().any(|gap| gap.is_proved())
    }

    /// Gives the score its verdict. `rows` yields each row's score and leverage.
    pub fn classify(self, rows: impl Iterator<Item = (f64, f64)>) -> Classification {
        let evidence = Evidence::new(self.distribution, self.bounds, self.space);
        if !evidence.is_significant() {
            return self.as_noise(evidence);
        }
        let gaps = self.confirmed_gaps(evidence, rows);
        let [lower, upper] = gaps.map(|gap| gap.filter(|gap| gap.is_proved()).map(|gap| gap.cut));
        let has_gap = lower.or(upper).is_some();
        // A long tail makes no gap, so a gap needs no test of ranks.
        let evidence = if has_gap { evidence } else { evidence.limited_by_ranks(self.space) };
        if !evidence.is_significant() {
            return self.as_noise(evidence);
        }
        let (verdict, bounds) = if has_gap && self.has_two_similar_sides() {
            let lower = lower.unwrap_or(self.bounds.lower);
            (Verdict::Sparse, Bounds { lower, upper: upper.unwrap_or(self.bounds.upper) })
        } else if let Some(upper) = upper {
            (Verdict::Cluster, Bounds::above(upper))
        } else if has_gap {
            (Verdict::Cluster, Bounds::new(lower, None))
        } else {
            self.verdict_without_gaps(evidence)
        };
        let gap_proof =
            if verdict.is_clear_cut() { 1.0 } else { gaps[1].map_or(0.0, |gap| gap.proof) };
        Classification { verdict, evidence, bounds, has_gap, gap_proof }
    }

    pub fn as_noise(self, evidence: Evidence) -> Classification {
        let bounds = match self.sides {
            Sides::Upper => Bounds::above(self.bounds.upper),
            Sides::Gaps | Sides::Either => self.bounds,
        };
        Classification { verdict: Verdict::Noise, evidence, bounds, has_gap: false, gap_proof: 0.0 }
    }

    /// The verdict and the bounds for a significant score that has no gap.
    fn verdict_without_gaps(self, evidence: Evidence) -> (Verdict, Bounds) {
        let len = self.distribution.len();
        let [lower, _, upper] = self.distribution.parts(self.bounds);
        let is_handful = upper.count <= largest_handful(len);
        let above = Bounds::above(self.bounds.upper);
        if is_handful && lower.count <= largest_handful(len) && evidence.shows_a_group() {
            (Verdict::Outliers, above)
        } else if self.sides == Sides::Either
            && let Some(edges) = find_spike(self.distribution)
        {
            (Verdict::Sparse, edges)
        } else if is_handful && self.sides != Sides::Upper {
            // The evidence comes from the whole shape and not from these few rows, so take more.
            let last_non_member = self.distribution.z_of_rank(TAIL_QUANTILE * len - 1.0);
            let upper = (last_non_member + ScoreDistribution::BIN_WIDTH).min(self.bounds.upper);
            (Verdict::Tail, Bounds::above(upper))
        } else {
            (Verdict::Tail, above)
        }
    }

    /// The lower and the upper gap, with no more proof than the leave-one-out scores give them.
    ///
    /// A search can line up unrelated far rows so that they look like a cluster. Each of them is
    /// then far out only because it pulled the direction towards itself, and leaving it out of the
    /// fit brings it back.
    fn confirmed_gaps(
        self,
        evidence: Evidence,
        rows: impl Iterator<Item = (f64, f64)>,
    ) -> [Option<Gap>; 2] {
        let apparent = self.gaps(self.distribution, self.bounds);
        if apparent.iter().all(Option::is_none) || !evidence.shows_a_group() {
            return [None; 2];
        }
        let residual = self.leave_one_out_residual();
        let left_out = ScoreDistribution::new(rows.map(|(score, leverage)| {
            let z = self.distribution.z_score(score);
            z - leverage * residual(z, leverage)
        }));
        let confirmed = self.gaps(&left_out, left_out.z_bounds(self.bounds));
        [0, 1].map(|side| {
            let gap = apparent[side]?;
            Some(Gap { proof: gap.proof.min(confirmed[side]?.proof), ..gap })
        })
    }

    /// The gap near the lower bound, and that near the upper one.
    fn gaps(self, distribution: &ScoreDistribution, bounds: Bounds) -> [Option<Gap>; 2] {
        let lower = if self.sides == Sides::Upper || bounds.lower.is_infinite() {
            None
        } else {
            find_gap(&distribution.mirrored(), bounds.mirrored(), self.min_gap_width)
        };
        let upper = find_gap(distribution, bounds, self.min_gap_width);
        [lower.map(|gap| Gap { cut: -gap.cut, ..gap }), upper]
    }

    /// Whether a majority has a group on each side, and those are alike in size and distance.
    fn has_two_similar_sides(self) -> bool {
        let [lower, rest, upper] = self.distribution.parts(self.bounds);
        let below = (lower.mean() - rest.mean()).abs();
        let above = (upper.mean() - rest.mean()).abs();
        self.sides != Sides::Upper
            && rest.count >= self.distribution.len() / 2.0
            && are_similar_counts(lower.count, upper.count)
            && below.min(above) >= SIMILAR_DISTANCE * below.max(above)
    }

    /// A function from a row's z-score and leverage h to its leave-one-out residual, e / (1 − h).
    ///
    /// The score is treated as the fit of a least-squares regression, whose target for a row is the
    /// mean of that row's part, scaled so that the fit has variance 1.
    pub fn leave_one_out_residual(self) -> impl Fn(f64, f64) -> f64 + Copy {
        let bounds = self.bounds;
        let parts = self.distribution.parts(bounds);
        let between: f64 = parts.iter().map(|part| part.count * part.mean().powi(2)).sum();
        let targets = parts.map(|part| part.mean() * self.distribution.len() / between.max(1e-9));
        move |z, leverage| {
            (targets[bounds.side(z) as usize] - z) / (1.0 - leverage.min(MAX_LEVERAGE))
        }
    }
}

/// The most members that count as a handful among `len` rows. That is 20, or 0.1% of a large table,
/// or 5% of a small one, and never under 2.
fn largest_handful(len: f64) -> f64 {
    (len / 1000.0).max(20.0).min(len / 20.0).max(2.0)
}

#[cfg(test)]
mod tests {
    use rand::RngExt;
    use rand_distr::{Exp1, Poisson};

    use super::*;
    use crate::exec::stream;
    use crate::judge::distribution::tests::gaussian_mixture;

    fn verdict(scores: &[f64], leverage: impl Fn(f64) -> f64 + Copy) -> Verdict {
        let distribution = ScoreDistribution::new(scores.iter().copied());
        let space = SearchSpace::of_all(5);
        let split = SplitScore::likeliest(&distribution, space);
        split.classify(scores.iter().map(|&y| (y, leverage(y)))).verdict
    }

    #[test]
    fn each_shape_gets_its_verdict() {
        let random = || stream(2, "test", 0);
        let mut spiked = gaussian_mixture(&[(2000, 0.0)]);
        spiked[200..].iter_mut().for_each(|y| *y *= 0.02);
        let cases = [
            (gaussian_mixture(&[(2000, 0.0)]), Verdict::Noise),
            (gaussian_mixture(&[(1800, 0.0), (200, 7.0)]), Verdict::Cluster),
            (gaussian_mixture(&[(1000, 0.0), (1000, 5.0)]), Verdict::Cluster),
            (gaussian_mixture(&[(50, 0.0), (10, 20.0)]), Verdict::Cluster),
            (gaussian_mixture(&[(100, -9.0), (1800, 0.0), (100, 9.0)]), Verdict::Sparse),
            (gaussian_mixture(&[(30, -9.0), (1800, 0.0), (150, 9.0)]), Verdict::Cluster),
            (spiked, Verdict::Sparse),
            (gaussian_mixture(&[(2000, 0.0), (2, 10.0)]), Verdict::Outliers),
            (gaussian_mixture(&[(1800, 0.0), (200, 3.0)]), Verdict::Tail),
            (random().sample_iter(Exp1).take(2000).collect(), Verdict::Tail),
            (random().random_iter().take(2000).collect(), Verdict::Tail),
            (random().sample_iter(Poisson::new(1.0).unwrap()).take(2000).collect(), Verdict::Tail),
        ];
        for (number, (scores, expected)) in cases.iter().enumerate() {
            assert_eq!(verdict(scores, |_| 0.003), *expected, "case {number}");
        }
    }

    #[test]
    fn a_heavy_tail_is_no_spike() {
        let gaussian = gaussian_mixture(&[(4000, 0.0)]);
        let ratios: Vec<_> = gaussian.chunks(2).map(|pair| pair[0] / pair[1]).collect();
        let cubes: Vec<_> = gaussian.iter().map(|y| y.powi(3)).collect();
        for scores in [ratios, cubes] {
            assert!(find_spike(&ScoreDistribution::of(&scores)).is_none());
        }
    }

    #[test]
    fn rows_that_are_far_out_only_by_their_leverage_are_no_cluster() {
        let scores = gaussian_mixture(&[(1000, 0.0), (40, 9.0)]);
        assert_eq!(verdict(&scores, |_| 0.01), Verdict::Cluster);
        assert_eq!(verdict(&scores, |y| if y > 5.0 { 0.75 } else { 0.01 }), Verdict::Tail);
    }
}
