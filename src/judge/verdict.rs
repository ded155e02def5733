//! Decides what kind of group a score shows, if any.

use super::distribution::ScoreDistribution;
use super::evidence::{Evidence, SearchSpace};
use super::shape::{find_gap, find_spike};
use crate::model::{Bounds, Verdict};

/// The members of a tail whose best split takes only a handful of rows are those above this quantile.
const TAIL_QUANTILE: f64 = 0.95;
/// Groups on opposite sides are similar if the smaller has at least this share of the larger's rows,
const SIMILAR_SIZE: f64 = 0.5;
/// and if the nearer lies at least this share of the other's distance from the remaining rows.
const SIMILAR_DISTANCE: f64 = 0.8;
/// Leverages are capped here, so that a leave-one-out residual stays finite.
const MAX_LEVERAGE: f64 = 0.9;

/// A score that a search has found, with a split of it into members and other rows.
#[derive(Clone, Copy)]
pub struct SplitScore<'a> {
    pub distribution: &'a ScoreDistribution,
    /// The split, as z-scores.
    pub bounds: Bounds,
    pub space: SearchSpace,
}

/// The verdict on a score, with its evidence and its members.
#[derive(Clone, Copy, Debug)]
pub struct Classification {
    pub verdict: Verdict,
    pub evidence: Evidence,
    /// The members' bounds, as z-scores. They mean nothing if the verdict is noise.
    pub bounds: Bounds,
    /// Whether the members lie beyond a gap. Those outside a spike need not.
    pub has_gap: bool,
}

impl SplitScore<'_> {
    /// Gives the score its verdict. `rows` yields each row's score and leverage.
    pub fn classify(self, rows: impl Iterator<Item = (f64, f64)>) -> Classification {
        let evidence = Evidence::new(self.distribution, self.bounds, self.space);
        if !evidence.is_significant() {
            let verdict = Verdict::Noise;
            return Classification { verdict, evidence, bounds: self.bounds, has_gap: false };
        }
        let gaps = self.with_opposite_group(self.confirmed_gaps(evidence, rows));
        let has_gap = gaps != Bounds::NONE;
        let (verdict, bounds) = if has_gap {
            (self.verdict_with_gaps(gaps), gaps)
        } else {
            self.verdict_without_gaps(evidence)
        };
        Classification { verdict, evidence, bounds, has_gap }
    }

    /// A majority with a group on each side is a sparse signal. Any other gap makes a cluster.
    fn verdict_with_gaps(self, gaps: Bounds) -> Verdict {
        let [lower, rest, upper] = self.distribution.parts(gaps);
        if lower.count > 0.0 && upper.count > 0.0 && rest.count >= self.distribution.len() / 2.0 {
            Verdict::Sparse
        } else {
            Verdict::Cluster
        }
    }

    /// The verdict and the bounds for a significant score that has no gap.
    fn verdict_without_gaps(self, evidence: Evidence) -> (Verdict, Bounds) {
        let len = self.distribution.len();
        let [_, rest, _] = self.distribution.parts(self.bounds);
        let is_handful = len - rest.count <= largest_handful(len);
        if is_handful && evidence.shows_a_group() {
            (Verdict::Outliers, self.bounds)
        } else if let Some(edges) = find_spike(self.distribution) {
            (Verdict::Sparse, edges)
        } else if is_handful {
            // The evidence comes from the whole shape and not from these few rows, so take more.
            let last_non_member = self.distribution.z_of_rank(TAIL_QUANTILE * len - 1.0);
            let upper = (last_non_member + ScoreDistribution::BIN_WIDTH).min(self.bounds.upper);
            (Verdict::Tail, Bounds { upper, ..self.bounds })
        } else {
            (Verdict::Tail, self.bounds)
        }
    }

    /// The bounds that lie in a gap which also shows in the leave-one-out scores.
    ///
    /// A search can line up unrelated far rows so that they look like a cluster. Each of them is
    /// then far out only because it pulled the direction towards itself, and leaving it out of the
    /// fit brings it back.
    fn confirmed_gaps(self, evidence: Evidence, rows: impl Iterator<Item = (f64, f64)>) -> Bounds {
        let apparent = bounds_in_gaps(self.distribution, self.bounds);
        if apparent == Bounds::NONE || !evidence.shows_a_group() {
            return Bounds::NONE;
        }
        let residual = self.leave_one_out_residual();
        let left_out = ScoreDistribution::new(rows.map(|(score, leverage)| {
            let z = self.distribution.z_score(score);
            z - leverage * residual(z, leverage)
        }));
        let confirmed = bounds_in_gaps(&left_out, left_out.z_bounds(self.bounds));
        Bounds {
            lower: if confirmed.lower.is_finite() { apparent.lower } else { confirmed.lower },
            upper: if confirmed.upper.is_finite() { apparent.upper } else { confirmed.upper },
        }
    }

    /// If one side has a gap, a group of similar size and distance on the other side is accepted too.
    fn with_opposite_group(self, gaps: Bounds) -> Bounds {
        let [lower, rest, upper] = self.distribution.parts(self.bounds);
        let below = (lower.mean() - rest.mean()).abs();
        let above = (upper.mean() - rest.mean()).abs();
        let are_similar = lower.count.min(upper.count)
            >= SIMILAR_SIZE * lower.count.max(upper.count)
            && below.min(above) >= SIMILAR_DISTANCE * below.max(above);
        match (gaps.lower.is_finite(), gaps.upper.is_finite()) {
            (true, false) if are_similar => Bounds { upper: self.bounds.upper, ..gaps },
            (false, true) if are_similar => Bounds { lower: self.bounds.lower, ..gaps },
            _ => gaps,
        }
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

/// Moves each bound into the gap near it, and drops a bound that has none.
fn bounds_in_gaps(distribution: &ScoreDistribution, bounds: Bounds) -> Bounds {
    let lower = find_gap(&distribution.mirrored(), bounds.mirrored()).map(|cut| -cut);
    Bounds::new(lower, find_gap(distribution, bounds))
}

#[cfg(test)]
mod tests {
    use rand::RngExt;
    use rand_distr::{Exp1, Poisson};

    use super::*;
    use crate::exec::stream;
    use crate::judge::distribution::tests::gaussian_mixture;
    use crate::judge::threshold::best_split;

    fn verdict(scores: &[f64], leverage: impl Fn(f64) -> f64 + Copy) -> Verdict {
        let distribution = ScoreDistribution::new(scores.iter().copied());
        let space = SearchSpace { rank: 5, full_rank: 5, means: 1 };
        let split =
            SplitScore { distribution: &distribution, bounds: best_split(&distribution), space };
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
    fn rows_that_are_far_out_only_by_their_leverage_are_no_cluster() {
        let scores = gaussian_mixture(&[(1000, 0.0), (40, 9.0)]);
        assert_eq!(verdict(&scores, |_| 0.01), Verdict::Cluster);
        assert_eq!(verdict(&scores, |y| if y > 5.0 { 0.75 } else { 0.01 }), Verdict::Tail);
    }
}
