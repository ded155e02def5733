//! Where to cut a score so that its group is split off.
//!
//! The cut is the likeliest one if the parts are Gaussians of one variance: it minimises
//! ½·log(variance within the parts) + entropy(their sizes), as in Kittler and Illingworth's
//! minimum-error thresholding. Unlike the least variance alone, that finds 20 rows among 100,000.

use super::profile::{Part, Profile};
use crate::model::Bounds;

impl Bounds {
    /// The lower members, the rest, and the upper members.
    pub fn parts(self, profile: &Profile) -> [Part; 3] {
        [(f64::MIN, self.lower), (self.lower, self.upper), (self.upper, f64::MAX)]
            .map(|(low, high)| profile.between(low, high))
    }

    /// How much likelier the parts are than one Gaussian, in nats a row.
    pub fn gain(self, profile: &Profile) -> f64 {
        -cost(self.parts(profile), profile.len())
    }
}

fn cost(parts: [Part; 3], len: f64) -> f64 {
    let within: f64 = parts.iter().map(|part| part.scatter()).sum();
    0.5 * (within / len).max(1e-9).ln() + entropy(parts.map(|part| part.count / len))
}

pub fn entropy(shares: impl IntoIterator<Item = f64>) -> f64 {
    shares.into_iter().filter(|&share| share > 0.0).map(|share| -share * share.ln()).sum()
}

/// Cuts off the upper group, and a lower one too where it stands clearly apart.
pub fn split(profile: &Profile) -> Bounds {
    let (bins, len) = (&profile.bins, profile.len());
    let cost = |lower, upper| {
        let parts = [(0, lower), (lower, upper), (upper, bins.len())];
        cost(parts.map(|(start, end)| profile.of_places(start, end)), len)
    };
    // No cut parts rows whose scores differ by rounding alone.
    let cheapest = |cuts: std::ops::Range<usize>, cost: &dyn Fn(usize) -> f64| {
        cuts.filter(|&cut| cut > 0 && bins[cut].at - bins[cut - 1].at > 1e-5)
            .map(|cut| (cut, cost(cut)))
            .min_by(|a, b| a.1.total_cmp(&b.1))
    };
    // The upper group may hold a little over half of the rows, since two groups can be balanced.
    let middle = profile.place_of_rank(0.4 * len) + 1;
    let upper_cut = |lower| cheapest(middle..bins.len(), &|upper| cost(lower, upper));
    let Some((upper, one_cost)) =
        upper_cut(0).or_else(|| cheapest(0..bins.len(), &|upper| cost(0, upper)))
    else {
        return Bounds::NONE;
    };
    // With the lower group out of the way, the upper cut can be placed better.
    let both = cheapest(0..middle.min(upper), &|lower| cost(lower, upper))
        .and_then(|(lower, _)| Some((lower, upper_cut(lower)?)));
    let between = |cut: usize| bins[cut - 1].at.midpoint(bins[cut].at);
    match both {
        // Two more parameters must earn their keep, as in the Bayesian information criterion.
        Some((lower, (upper, both_cost)))
            if (one_cost - both_cost) * len > len.ln()
                && profile.of_places(0, upper).count > 0.6 * len =>
        {
            Bounds { lower: between(lower), upper: between(upper) }
        }
        _ => Bounds::above(between(upper)),
    }
}

/// The same split as `cut`, made midway between two rows; none if all are on one side.
pub fn between_rows(cut: f64, scores: &[f64]) -> Option<f64> {
    let (mut below, mut above) = (f64::NEG_INFINITY, f64::INFINITY);
    // A nearer row is soon rare, so these branches are foreseen.
    for &y in scores {
        if (y > below) & (y <= cut) {
            below = y;
        } else if (y < above) & (y > cut) {
            above = y;
        }
    }
    Some(below.midpoint(above)).filter(|between| between.is_finite())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::judge::profile::tests::bells;

    /// How many rows fall below and above the bounds.
    fn members(scores: Vec<f64>) -> (f64, f64) {
        let profile = Profile::new(scores.into_iter());
        let [lower, _, upper] = split(&profile).parts(&profile);
        (lower.count, upper.count)
    }

    #[test]
    fn groups_of_any_size_are_split_off() {
        assert_eq!(members(bells(&[(900, 0.0), (100, 10.0)])), (0.0, 100.0));
        assert_eq!(members(bells(&[(100_000, 0.0), (20, 9.0)])), (0.0, 20.0));
        assert_eq!(members(bells(&[(480, 0.0), (520, 10.0)])), (0.0, 520.0));
        assert_eq!(members(bells(&[(60, -12.0), (900, 0.0), (40, 12.0)])), (60.0, 40.0));
    }

    #[test]
    fn equal_scores_are_never_parted() {
        assert_eq!(members(vec![2.0; 9]), (0.0, 0.0));
        assert_eq!(members(vec![0.0, 1.0, 1.0, 1.0, 1.0, 1.0]), (0.0, 5.0));
    }
}
