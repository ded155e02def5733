//! Scores on a few columns that a search chose, and what that choice costs their tests.
//!
//! The tests of `evidence` hold for a set of columns that is fixed in advance. A union bound then
//! allows for every set that could have been chosen. Those tests take the rows to be Gaussian, and
//! among thousands of columns some always have a long tail. So the ranks are tested too, which no
//! column's own shape can affect.

use std::f64::consts::LN_2;

use statrs::function::factorial::ln_binomial;

use crate::model::LinearScore;
use crate::tuning::MIN_COPULA_SHARE;

/// A score whose weights are zero outside a few columns.
#[derive(Clone, Debug)]
pub struct FewColumns {
    /// In the file's units, with mean 0 and variance 1.
    pub score: LinearScore,
    pub choice: ColumnChoice,
}

/// How the columns of a score were chosen.
#[derive(Clone, Copy, Debug)]
pub struct ColumnChoice {
    /// −log of the share of the level that this set of columns gets.
    pub cost: f64,
    /// What the members' ranks show, if the columns were chosen for those.
    pub ranks: Option<RankEvidence>,
}

/// What the members' ranks in the chosen columns show.
#[derive(Clone, Copy, Debug)]
pub struct RankEvidence {
    /// −log p against independent columns of any shape, allowing for all choices.
    pub nats: f64,
    /// −log p by the group bound on the columns' normal scores, before the choice of columns is paid
    /// for. The tails of correlated columns pass the test of ranks, and get little here.
    pub on_normal_scores: f64,
}

impl ColumnChoice {
    /// The choice of `chosen` among `dims` columns, and of a sign for each. A size s gets
    /// 1/s(s + 1) of the level, since those shares sum to 1.
    pub fn new(chosen: usize, dims: usize) -> Self {
        let size = chosen as f64;
        let sets = ln_binomial(dims as u64, chosen as u64);
        Self { cost: sets + size * LN_2 + (size * (size + 1.0)).ln(), ranks: None }
    }

    /// By how many nats the ranks show more than both the columns' shapes and their correlations can
    /// give. It is negative if they do not.
    pub fn margin(self) -> f64 {
        let over_both = |ranks: RankEvidence| {
            ranks.nats.min(ranks.on_normal_scores - MIN_COPULA_SHARE * self.cost)
        };
        self.ranks.map_or(f64::NEG_INFINITY, over_both)
    }

    pub fn is_beyond_columns(self) -> bool {
        self.margin() > 0.0
    }

    /// From 0 to 1: how much of the choice's cost the normal scores make up for.
    pub fn proof(self) -> f64 {
        self.ranks.map_or(0.0, |ranks| (ranks.on_normal_scores / self.cost).clamp(0.0, 1.0))
    }
}

/// −log of a bound on the chance that some `members` of `len` rows are as high in each of `columns`
/// independent columns as those found. `shortfall` counts, over all the columns, the pairs of a
/// member and another row in which the other row is the higher.
///
/// In one column the shortfall D is a Mann–Whitney statistic, so E exp(−tD) is a Gaussian binomial
/// coefficient divided by the ordinary one. Chernoff's bound is taken at its best t, and a union
/// bound allows for every set of members.
pub fn rank_test(shortfall: f64, members: usize, len: usize, columns: usize) -> f64 {
    /// The range of log t that is searched, and the rounds, each of which keeps two thirds of it.
    const LOG_T: [f64; 2] = [-16.0, 3.0];
    const ROUNDS: usize = 16;
    let subsets = ln_binomial(len as u64, members as u64);
    let log_bound = |log_t: f64| {
        let t = log_t.exp();
        let factor =
            |i: usize| (-t * (len - members + i) as f64).exp_m1() / (-t * i as f64).exp_m1();
        let log_moment = (1..=members).map(|i| factor(i).ln()).sum::<f64>() - subsets;
        t * shortfall + columns as f64 * log_moment
    };
    let [mut left, mut right] = LOG_T;
    for _ in 0..ROUNDS {
        let third = (right - left) / 3.0;
        if log_bound(left + third) < log_bound(right - third) {
            right -= third;
        } else {
            left += third;
        }
    }
    let sizes = ((members * (members + 1)) as f64).ln();
    -log_bound(left.midpoint(right)).min(0.0) - subsets - sizes
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Three members among twelve rows, in two columns, can be enumerated.
    #[test]
    fn the_rank_test_bounds_the_exact_chance_closely() {
        let subsets = (0u32..1 << 12).filter(|set| set.count_ones() == 3);
        let shortfall = |set: u32| (0..12).filter(|bit| set >> bit & 1 == 1).sum::<u32>() - 3;
        let shortfalls: Vec<_> = subsets.map(shortfall).collect();
        let union = (shortfalls.len() as f64 * 12.0).ln();
        for most in [0, 2, 6, 12] {
            let pairs = shortfalls.iter().flat_map(|a| shortfalls.iter().map(move |b| a + b));
            let exact = pairs.filter(|&sum| sum <= most).count() as f64 / 220.0 / 220.0;
            let slack = -exact.ln() - (rank_test(most.into(), 3, 12, 2) + union);
            assert!((-1e-9..2.0).contains(&slack), "{most}: {slack}");
        }
    }
}
