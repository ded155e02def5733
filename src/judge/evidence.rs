//! How unlikely it is that Gaussian rows would have *any* direction with such a score.
//!
//! The scores that r components of n Gaussian rows can give, whatever their covariance, form a
//! uniformly random r-dimensional subspace. Both tests bound the chance that this subspace holds a
//! score like the one found. So they allow for any search, and for any number of findings.

use std::f64::consts::{LN_2, PI, TAU};

use libm::lgamma;

use super::profile::{Blurred, Profile};
use crate::model::{Bounds, TestKind};

/// A p-value above this is noise.
const LEVEL: f64 = 0.05;

/// The components that a direction was sought among: the leading `rank` of `all`.
#[derive(Clone, Copy, Debug)]
pub struct Searched {
    pub rank: usize,
    pub all: usize,
}

/// −log p by each test, having paid for making two and for the choice of rank.
#[derive(Clone, Copy, Debug)]
pub struct Evidence {
    group: f64,
    shape: f64,
}

impl Evidence {
    pub fn new(profile: &Profile, bounds: Bounds, Searched { rank, all }: Searched) -> Self {
        let r = rank as f64;
        if r > profile.len() - 2.0 {
            return Self { group: 0.0, shape: 0.0 };
        }
        // Half of the level goes to the full rank, and the lower ones share the rest: Σ 1/r(r+1) = 1.
        let choices = 2.0 * LN_2 + if rank < all { (r * (r + 1.0)).ln() } else { 0.0 };
        Self {
            group: of_group(profile, bounds, r) - choices,
            shape: of_shape(profile, r) - choices,
        }
    }

    /// A quick look, which is true wherever [`shows_a_group`](Self::shows_a_group) is.
    pub fn may_show_a_group(profile: &Profile, bounds: Bounds, rank: usize) -> bool {
        rank as f64 <= profile.len() - 2.0 && of_group(profile, bounds, rank as f64) >= -LEVEL.ln()
    }

    pub fn nats(self) -> f64 {
        self.group.max(self.shape).max(0.0)
    }

    /// Never 0, which no test can show.
    pub fn p_value(self) -> f64 {
        (-self.nats()).exp().max(1e-300)
    }

    pub fn test(self) -> TestKind {
        if self.group >= self.shape { TestKind::GroupBound } else { TestKind::ShapeBound }
    }

    pub fn is_significant(self) -> bool {
        self.p_value() <= LEVEL
    }

    /// Whether the members stand apart from the rest by more than a search could contrive.
    pub fn shows_a_group(self) -> bool {
        self.group >= -LEVEL.ln()
    }
}

/// The R² of a fixed labelling of the rows is Beta(r/2, (n − r − 1)/2), and at least its squared
/// correlation with the score. A union bound pays for every labelling that could have been chosen.
fn of_group(profile: &Profile, bounds: Bounds, rank: f64) -> f64 {
    let ([lower, _, upper], n) = (bounds.parts(profile), profile.len());
    let k = lower.count + upper.count;
    if k == 0.0 || k == n {
        return 0.0;
    }
    // The labels are −1, 0 and +1.
    let covariance = (upper.count * upper.mean() - lower.count * lower.mean()) / n;
    let variance = k / n - ((upper.count - lower.count) / n).powi(2);
    // Beyond this, the score's own rounding would count as evidence.
    let explained = (covariance * covariance / variance).min(1.0 - 1e-4);
    let signs = if lower.count > 0.0 && upper.count > 0.0 { k * LN_2 } else { 0.0 };
    let subsets = lgamma(n + 1.0) - lgamma(k + 1.0) - lgamma(n - k + 1.0);
    let labellings = LN_2 + (k * (k + 1.0)).ln() + subsets + signs;
    -log_beta_tail(rank / 2.0, (n - rank - 1.0) / 2.0, explained) - labellings
}

/// An upper bound on log P(Beta(a, b) ≥ x), which is tight far out: the series of the incomplete
/// beta function, with each ratio of terms replaced by the largest.
fn log_beta_tail(a: f64, b: f64, x: f64) -> f64 {
    let ratio = ((a + b) / (b + 1.0)).max(1.0) * (1.0 - x);
    if ratio >= 1.0 {
        return 0.0;
    }
    let log_beta = lgamma(a) + lgamma(b) - lgamma(a + b);
    (a * x.ln() + b * (1.0 - x).ln() - b.ln() - log_beta - (1.0 - ratio).ln()).min(0.0)
}

/// The likelihood ratio of a random histogram to a Gaussian, averaged over all histograms and all
/// directions, has mean 1 on Gaussian rows, so its inverse is a p-value. The directions within an
/// angle asin(blur) of the one found give a lower bound on that average. Their scores are taken to
/// be this one plus Gaussian noise, which makes the bound an approximate one.
fn of_shape(profile: &Profile, rank: f64) -> f64 {
    const BLURS: i32 = 14;
    const CELLS_IN_A_BAR: [usize; 3] = [1, 3, 8];
    let at_blur = |blur: f64| {
        let (blurred, half) = (profile.blurred(blur), rank / 2.0);
        let share_of_directions =
            (rank - 1.0) * blur.ln() + lgamma(half) - lgamma(half + 0.5) - (2.0 * PI.sqrt()).ln();
        let ratios = CELLS_IN_A_BAR.map(|cells| log_bayes_factor(&blurred, cells, profile.len()));
        ratios.into_iter().fold(f64::MIN, f64::max) + share_of_directions
    };
    let best = (0..BLURS).map(|step| at_blur(0.9 * 0.75f64.powi(step))).fold(f64::MIN, f64::max);
    best - (f64::from(BLURS) * CELLS_IN_A_BAR.len() as f64).ln()
}

/// Of bars with Dirichlet heights, against N(0, 1). The prior's mean is Student's t with three
/// degrees of freedom, so that a far row counts at once.
fn log_bayes_factor(blurred: &Blurred, cells_in_a_bar: usize, len: f64) -> f64 {
    const PRIOR_ROWS: f64 = 16.0;
    let of_bar = |(bar, counts): (usize, &[f64])| {
        let count: f64 = counts.iter().sum();
        if count < 1e-6 {
            return 0.0;
        }
        let mass = |density: fn(f64) -> f64| {
            let cells = (bar * cells_in_a_bar..).take(cells_in_a_bar);
            cells.map(|cell| density(blurred.at(cell))).sum::<f64>() * blurred.width
        };
        let gaussian = mass(|y| (-0.5 * y * y).exp() / TAU.sqrt()).max(f64::MIN_POSITIVE);
        let prior = PRIOR_ROWS * mass(|y| 2.0 / PI / (1.0 + y * y).powi(2));
        lgamma(prior + count) - lgamma(prior) - count * gaussian.ln()
    };
    let bars: f64 = blurred.counts.chunks(cells_in_a_bar).enumerate().map(of_bar).sum();
    bars + lgamma(PRIOR_ROWS) - lgamma(PRIOR_ROWS + len)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::judge::bound::split;
    use crate::judge::profile::tests::bells;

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
        let profile = Profile::new(bells(&[(450, 0.0), (50, 6.0)]).into_iter());
        let at = |rank| Evidence::new(&profile, split(&profile), Searched { rank, all: rank });
        assert!(at(2).nats() > at(50).nats() && at(50).is_significant());
        assert!(!at(300).is_significant());
        assert_eq!(at(499).p_value(), 1.0);
    }
}
