//! How unlikely it is that Gaussian rows would have *any* direction with such a score.
//!
//! The scores that r components of n Gaussian rows can give, whatever their covariance, form a
//! uniformly random r-dimensional subspace. Both tests bound the chance that this subspace holds a
//! score like the one found. So they allow for any search, and for any number of findings.
//!
//! That subspace lies among the n − 1 dimensions of centred scores, or among n − b if the means of b
//! batches were subtracted.

use std::f64::consts::{LN_2, PI, TAU};

use libm::lgamma;
use statrs::function::beta::ln_beta;
use statrs::function::factorial::ln_binomial;

use super::distribution::{ScoreDistribution, SmoothedHistogram};
use super::few_columns::ColumnChoice;
use crate::model::{Bounds, TestKind};
use crate::prepare::Prepared;

/// A finding with a p-value above this is noise.
pub const SIGNIFICANCE_LEVEL: f64 = 0.05;

/// The components that were searched for a direction: the leading `rank` of `full_rank`.
#[derive(Clone, Copy, Debug)]
pub struct SearchSpace {
    pub rank: usize,
    pub full_rank: usize,
    /// How many means were subtracted from the rows: 1, or one for each batch.
    pub means: usize,
    /// Set if the components are those of a few columns that the search chose.
    pub choice: Option<ColumnChoice>,
}

impl SearchSpace {
    /// The leading `rank` components of these rows.
    pub fn new(rank: usize, prepared: &Prepared) -> Self {
        Self {
            rank,
            full_rank: prepared.rank(),
            means: prepared.rows.len() - prepared.degrees_of_freedom,
            choice: None,
        }
    }

    /// All `rank` components of rows that have one mean.
    pub fn of_all(rank: usize) -> Self {
        Self { rank, full_rank: rank, means: 1, choice: None }
    }

    /// The same, if its columns were chosen in this way.
    pub fn chosen(self, choice: Option<ColumnChoice>) -> Self {
        Self { choice, ..self }
    }
}

/// −log p by each of the two tests, corrected for making both and for the choice of rank.
#[derive(Clone, Copy, Debug)]
pub struct Evidence {
    group: f64,
    shape: f64,
    /// A further test that must be passed too, if it gives less evidence than these.
    limit: Option<(TestKind, f64)>,
}

impl Evidence {
    /// Makes both tests. `bounds` are z-scores, and define the members for the group test.
    pub fn new(distribution: &ScoreDistribution, bounds: Bounds, space: SearchSpace) -> Self {
        let rank = space.rank as f64;
        let freedom = distribution.len() - space.means as f64;
        // With so many components, the rows can be given any score at all.
        if rank >= freedom {
            return Self { group: 0.0, shape: 0.0, limit: None };
        }
        // A Bonferroni correction. Each test gets half of the level. Half of that goes to the full
        // rank, and a lower rank r gets 1/r(r + 1) of the other half, since those shares sum to 1.
        let for_lower_rank =
            if space.rank < space.full_rank { (rank * (rank + 1.0)).ln() } else { 0.0 };
        // Scores on few columns take as much again, and share it among the sets of columns.
        let for_columns = space.choice.map_or(0.0, |choice| LN_2 + choice.cost);
        let correction = 2.0 * LN_2 + for_lower_rank + for_columns;
        Self {
            group: group_test(distribution, bounds, rank, freedom) - correction,
            shape: shape_test(distribution, rank, freedom) - correction,
            limit: None,
        }
    }

    /// The evidence against the columns' own shapes too, which is no more than their ranks give.
    pub fn limited_by_ranks(self, space: SearchSpace) -> Self {
        let ranks = space.choice.and_then(|choice| choice.ranks);
        ranks.map_or(self, |ranks| self.limited_by(TestKind::Rank, ranks.nats))
    }

    /// The evidence if this further test must be passed too.
    pub fn limited_by(self, test: TestKind, nats: f64) -> Self {
        if nats < self.deciding_nats() { Self { limit: Some((test, nats)), ..self } } else { self }
    }

    /// It is negative if the corrections outweigh the evidence.
    fn deciding_nats(self) -> f64 {
        self.limit.map_or(self.group.max(self.shape), |(_, nats)| nats)
    }

    /// A cheap check. If it is false, then so is [`shows_a_group`](Self::shows_a_group).
    pub fn may_show_a_group(distribution: &ScoreDistribution, bounds: Bounds, rank: usize) -> bool {
        let rank = rank as f64;
        let freedom = distribution.len() - 1.0;
        rank < freedom
            && group_test(distribution, bounds, rank, freedom) >= -SIGNIFICANCE_LEVEL.ln()
    }

    /// −log p by the test that decides.
    pub fn nats(self) -> f64 {
        self.deciding_nats().max(0.0)
    }

    /// The p-value. It is kept from underflowing to 0, which would claim certainty.
    pub fn p_value(self) -> f64 {
        (-self.nats()).exp().max(1e-300)
    }

    pub fn deciding_test(self) -> TestKind {
        match self.limit {
            Some((test, _)) => test,
            None if self.group >= self.shape => TestKind::Group,
            None => TestKind::Shape,
        }
    }

    pub fn is_significant(self) -> bool {
        self.p_value() <= SIGNIFICANCE_LEVEL
    }

    /// Whether the members stand further from the other rows than a search could achieve by chance.
    pub fn shows_a_group(self) -> bool {
        self.group >= -SIGNIFICANCE_LEVEL.ln()
    }
}

/// −log p for the separation of the members from the other rows.
fn group_test(distribution: &ScoreDistribution, bounds: Bounds, rank: f64, freedom: f64) -> f64 {
    let [lower, _, upper] = distribution.parts(bounds);
    let n = distribution.len();
    let members = lower.count + upper.count;
    if members == 0.0 || members == n {
        return 0.0;
    }
    // The labels are −1 for a lower member, +1 for an upper member, and 0 for the other rows.
    let covariance = (upper.count * upper.mean() - lower.count * lower.mean()) / n;
    let label_variance = members / n - ((upper.count - lower.count) / n).powi(2);
    // With members on both sides, each one's side is a choice too.
    let log_signs = if lower.count > 0.0 && upper.count > 0.0 { members * LN_2 } else { 0.0 };
    group_bound(covariance * covariance / label_variance, members, n, rank, freedom) - log_signs
}

/// −log p for a labelling of `members` among `len` rows that has this R² on `rank` components.
///
/// With f degrees of `freedom`, the R² of a fixed labelling of the rows is at most Beta(r/2,
/// (f − r)/2), and is at least the labelling's squared correlation with any score. A union bound
/// then allows for every labelling that could have been chosen.
pub fn group_bound(r_squared: f64, members: f64, len: f64, rank: f64, freedom: f64) -> f64 {
    /// Above this R², the rounding of the score would count as evidence.
    const MAX_R_SQUARED: f64 = 1.0 - 1e-4;
    if rank >= freedom {
        return 0.0;
    }
    // A labelling is a choice of one side or two, of a size k (weighted 1/k(k + 1)), and of k rows.
    let log_subsets = ln_binomial(len as u64, members as u64);
    let log_labellings = LN_2 + (members * (members + 1.0)).ln() + log_subsets;
    let r_squared = r_squared.clamp(0.0, MAX_R_SQUARED);
    -log_beta_tail(rank / 2.0, (freedom - rank) / 2.0, r_squared) - log_labellings
}

/// An upper bound on log P(Beta(a, b) ≥ x), which is tight far out in the tail. It sums the series
/// of the incomplete beta function, with each ratio of successive terms replaced by the largest.
fn log_beta_tail(a: f64, b: f64, x: f64) -> f64 {
    let ratio = ((a + b) / (b + 1.0)).max(1.0) * (1.0 - x);
    if ratio >= 1.0 {
        return 0.0;
    }
    (a * x.ln() + b * (1.0 - x).ln() - b.ln() - ln_beta(a, b) - (1.0 - ratio).ln()).min(0.0)
}

/// −log p for a score of any shape other than Gaussian.
///
/// The likelihood ratio of a random histogram to a Gaussian, averaged over all histograms and all
/// directions, has mean 1 on Gaussian rows, so its inverse is a p-value. The directions within an
/// angle asin(bandwidth) of the one found give a lower bound on that average. Their scores are taken
/// to be this one plus Gaussian noise, which makes the bound an approximate one. Rows that
/// were centred in batches count in proportion to their degrees of `freedom`.
fn shape_test(distribution: &ScoreDistribution, rank: f64, freedom: f64) -> f64 {
    /// The bandwidths that are tried fall geometrically from the largest.
    const BANDWIDTHS: i32 = 14;
    const LARGEST_BANDWIDTH: f64 = 0.9;
    const BANDWIDTH_FACTOR: f64 = 0.75;
    /// The widths that are tried for the random histogram's bars.
    const CELLS_PER_BAR: [usize; 3] = [1, 3, 8];

    let half_rank = rank / 2.0;
    let free_share = freedom / (distribution.len() - 1.0);
    let bandwidths = (0..BANDWIDTHS).map(|step| LARGEST_BANDWIDTH * BANDWIDTH_FACTOR.powi(step));
    let best_log_ratio = |bandwidth: f64| {
        let smoothed = distribution.smoothed(bandwidth);
        let log_ratios =
            CELLS_PER_BAR.map(|cells| log_bayes_factor(&smoothed, cells, distribution.len()));
        log_ratios.into_iter().fold(f64::MIN, f64::max)
    };
    let log_ratios = distribution
        .shape_log_ratios
        .get_or_init(|| bandwidths.clone().map(best_log_ratio).collect());
    let mut best = f64::MIN;
    for (bandwidth, log_ratio) in bandwidths.zip(log_ratios) {
        let log_share_of_directions = (rank - 1.0) * bandwidth.ln() + lgamma(half_rank)
            - lgamma(half_rank + 0.5)
            - (2.0 * PI.sqrt()).ln();
        best = best.max(free_share * log_ratio + log_share_of_directions);
    }
    // Taking the best of these tries needs a Bonferroni correction too.
    best - (f64::from(BANDWIDTHS) * CELLS_PER_BAR.len() as f64).ln()
}

/// The log Bayes factor of a histogram with Dirichlet heights against N(0, 1), for `len` rows. The
/// prior's mean is Student's t with three degrees of freedom, so that even one far row is evidence.
fn log_bayes_factor(smoothed: &SmoothedHistogram, cells_per_bar: usize, len: f64) -> f64 {
    /// The prior weighs as much as this many rows.
    const PRIOR_ROWS: f64 = 16.0;
    let gaussian_density = |z: f64| (-0.5 * z * z).exp() / TAU.sqrt();
    let student_density = |z: f64| 2.0 / PI / (1.0 + z * z).powi(2);
    let term_of_bar = |(bar, counts): (usize, &[f64])| {
        let count: f64 = counts.iter().sum();
        if count < 1e-6 {
            return 0.0;
        }
        let centres = (bar * cells_per_bar..).take(cells_per_bar).map(|cell| smoothed.z(cell));
        let gaussian = centres.clone().map(gaussian_density).sum::<f64>() * smoothed.cell_width;
        let student = centres.map(student_density).sum::<f64>() * smoothed.cell_width;
        let prior = PRIOR_ROWS * student;
        lgamma(prior + count) - lgamma(prior) - count * gaussian.max(f64::MIN_POSITIVE).ln()
    };
    let bars: f64 = smoothed.counts.chunks(cells_per_bar).enumerate().map(term_of_bar).sum();
    bars + lgamma(PRIOR_ROWS) - lgamma(PRIOR_ROWS + len)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::judge::distribution::tests::gaussian_mixture;
    use crate::judge::threshold::best_split;

    #[test]
    fn the_beta_tail_is_bounded_closely_from_above() {
        // P(Beta(1, b) ≥ x) = (1 − x)^b, and P(Beta(2, b) ≥ x) = (1 − x)^b·(1 + bx).
        for (b, x) in [(3.0, 0.9), (50.0, 0.3), (5000.0, 0.02)] {
            let plain = b * f64::ln(1.0 - x);
            for (a, exact) in [(1.0, plain), (2.0, plain + f64::ln(1.0 + b * x))] {
                let excess = log_beta_tail(a, b, x) - exact;
                assert!((-1e-8..0.02).contains(&excess), "{a} {b} {x}: {excess}");
            }
        }
    }

    #[test]
    fn the_same_histogram_counts_for_less_the_more_was_searched() {
        let distribution =
            ScoreDistribution::new(gaussian_mixture(&[(450, 0.0), (50, 6.0)]).into_iter());
        let at = |rank| {
            Evidence::new(&distribution, best_split(&distribution), SearchSpace::of_all(rank))
        };
        assert!(at(2).nats() > at(50).nats() && at(50).is_significant());
        assert!(!at(300).is_significant());
        assert_eq!(at(499).p_value(), 1.0);
    }
}
