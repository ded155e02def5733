//! What kind of group a score shows, if any.

use super::evidence::{Evidence, Searched};
use super::profile::Profile;
use super::shape::{gap, spike};
use crate::model::{Bounds, Verdict};

/// A score, and the rows that it was fitted to.
#[derive(Clone, Copy)]
pub struct Fit<'a> {
    pub profile: &'a Profile,
    /// The split to begin with.
    pub bounds: Bounds,
    pub searched: Searched,
}

#[derive(Clone, Copy, Debug)]
pub struct Ruling {
    pub verdict: Verdict,
    pub evidence: Evidence,
    /// Where the members are, unless it is noise.
    pub bounds: Bounds,
    /// Whether they lie beyond a gap, which those outside a spike need not.
    pub has_gap: bool,
}

impl Fit<'_> {
    /// `rows` gives each row's score and leverage.
    pub fn rule(self, rows: impl Iterator<Item = (f64, f64)> + Clone) -> Ruling {
        let evidence = Evidence::new(self.profile, self.bounds, self.searched);
        let ruling = |verdict, bounds| Ruling { verdict, evidence, bounds, has_gap: false };
        if !evidence.is_significant() {
            return ruling(Verdict::Noise, self.bounds);
        }
        let (len, gaps) = (self.profile.len(), self.with_twin(self.lasting_gaps(evidence, rows)));
        let [lower, rest, upper] = gaps.parts(self.profile);
        let members = len - self.bounds.parts(self.profile)[1].count;
        let is_handful = members <= (len / 1000.0).max(20.0).min(len / 20.0).max(2.0);
        if lower.count > 0.0 && upper.count > 0.0 && rest.count >= len / 2.0 {
            Ruling { has_gap: true, ..ruling(Verdict::Sparse, gaps) }
        } else if gaps != Bounds::NONE {
            Ruling { has_gap: true, ..ruling(Verdict::Cluster, gaps) }
        } else if is_handful && evidence.shows_a_group() {
            ruling(Verdict::Outliers, self.bounds)
        } else if let Some(edges) = spike(self.profile) {
            ruling(Verdict::Sparse, edges)
        } else if is_handful {
            // The last few rows are not what is odd, so the members are the upper twentieth.
            let last_of_rest = self.profile.bins[self.profile.place_of_rank(0.95 * len - 1.0)].at;
            let upper = (last_of_rest + Profile::BIN_WIDTH).min(self.bounds.upper);
            ruling(Verdict::Tail, Bounds { upper, ..self.bounds })
        } else {
            ruling(Verdict::Tail, self.bounds)
        }
    }

    /// A search can gather unrelated far rows into what looks like a cluster. Each is there only by
    /// its own pull on the direction, so a gap must also show when each row is left out of the fit.
    fn lasting_gaps(
        self,
        evidence: Evidence,
        rows: impl Iterator<Item = (f64, f64)> + Clone,
    ) -> Bounds {
        let seen = gaps(self.profile, self.bounds);
        if seen == Bounds::NONE || !evidence.shows_a_group() {
            return Bounds::NONE;
        }
        let residual = self.residual();
        let left_out = Profile::new(rows.map(|(score, leverage)| {
            let position = self.profile.position(score);
            position - leverage * residual(position, leverage)
        }));
        let [lower, upper] = [self.bounds.lower, self.bounds.upper].map(|at| left_out.position(at));
        let lasting = gaps(&left_out, Bounds { lower, upper });
        Bounds {
            lower: if lasting.lower.is_finite() { seen.lower } else { lasting.lower },
            upper: if lasting.upper.is_finite() { seen.upper } else { lasting.upper },
        }
    }

    /// A gap on one side vouches for a group that is about as large and as far on the other.
    fn with_twin(self, gaps: Bounds) -> Bounds {
        let [lower, rest, upper] = self.bounds.parts(self.profile);
        let [below, above] = [lower, upper].map(|part| (part.mean() - rest.mean()).abs());
        let are_twins = 2.0 * lower.count.min(upper.count) >= lower.count.max(upper.count)
            && below.min(above) >= 0.8 * below.max(above);
        match (gaps.lower.is_finite(), gaps.upper.is_finite()) {
            (true, false) if are_twins => Bounds { upper: self.bounds.upper, ..gaps },
            (false, true) if are_twins => Bounds { lower: self.bounds.lower, ..gaps },
            _ => gaps,
        }
    }

    /// Takes the score for a regression of the rows' parts on the rows. Gives the residual that a
    /// row with this position and leverage would have if it were left out.
    pub fn residual(self) -> impl Fn(f64, f64) -> f64 + Copy {
        let (bounds, parts) = (self.bounds, self.bounds.parts(self.profile));
        let between: f64 = parts.iter().map(|part| part.count * part.mean().powi(2)).sum();
        let targets = parts.map(|part| part.mean() * self.profile.len() / between.max(1e-9));
        move |position, leverage| {
            (targets[bounds.side(position) as usize] - position) / (1.0 - leverage.min(0.9))
        }
    }
}

/// Those of the bounds that have a gap near them, moved into it.
fn gaps(profile: &Profile, bounds: Bounds) -> Bounds {
    Bounds {
        lower: -gap(&profile.mirrored(), bounds.mirrored()).unwrap_or(f64::INFINITY),
        upper: gap(profile, bounds).unwrap_or(f64::INFINITY),
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;
    use rand_distr::{Exp1, Poisson};

    use super::*;
    use crate::exec::stream;
    use crate::judge::bound::split;
    use crate::judge::profile::tests::bells;

    fn verdict(scores: &[f64], leverage: impl Fn(f64) -> f64 + Copy) -> Verdict {
        let profile = Profile::new(scores.iter().copied());
        let searched = Searched { rank: 5, all: 5 };
        let fit = Fit { profile: &profile, bounds: split(&profile), searched };
        fit.rule(scores.iter().map(|&y| (y, leverage(y)))).verdict
    }

    #[test]
    fn each_shape_gets_its_verdict() {
        let random = || stream(2, "test", 0);
        let mut spiked = bells(&[(2000, 0.0)]);
        spiked[200..].iter_mut().for_each(|y| *y *= 0.02);
        let cases = [
            (bells(&[(2000, 0.0)]), Verdict::Noise),
            (bells(&[(1800, 0.0), (200, 7.0)]), Verdict::Cluster),
            (bells(&[(1000, 0.0), (1000, 5.0)]), Verdict::Cluster),
            (bells(&[(50, 0.0), (10, 20.0)]), Verdict::Cluster),
            (bells(&[(100, -9.0), (1800, 0.0), (100, 9.0)]), Verdict::Sparse),
            (spiked, Verdict::Sparse),
            (bells(&[(2000, 0.0), (2, 10.0)]), Verdict::Outliers),
            (bells(&[(1800, 0.0), (200, 3.0)]), Verdict::Tail),
            (random().sample_iter(Exp1).take(2000).collect(), Verdict::Tail),
            (random().random_iter().take(2000).collect(), Verdict::Tail),
            (random().sample_iter(Poisson::new(1.0).unwrap()).take(2000).collect(), Verdict::Tail),
        ];
        for (number, (scores, expected)) in cases.iter().enumerate() {
            assert_eq!(verdict(scores, |_| 0.003), *expected, "case {number}");
        }
    }

    #[test]
    fn rows_that_are_far_out_only_by_their_own_pull_are_no_cluster() {
        let scores = bells(&[(1000, 0.0), (40, 9.0)]);
        assert_eq!(verdict(&scores, |_| 0.01), Verdict::Cluster);
        assert_eq!(verdict(&scores, |y| if y > 5.0 { 0.75 } else { 0.01 }), Verdict::Tail);
    }
}
