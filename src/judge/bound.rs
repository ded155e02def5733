//! Where to cut a score so that its group is split off.
//!
//! The cut is the likeliest one if the parts are Gaussians of one variance: it minimises
//! ½·log(variance within the parts) + entropy(their sizes), as in Kittler and Illingworth's
//! minimum-error thresholding. Unlike the least variance alone, that finds 20 rows among 100,000.

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bounds {
    pub lower: Option<f64>,
    pub upper: Option<f64>,
}

impl Bounds {
    /// The same cut for the negated score, which makes the other part the members.
    pub fn negated(self) -> Self {
        Self { lower: None, upper: self.upper.map(|upper| -upper) }
    }
}

/// Cuts off the upper group, and a lower one too where it stands clearly apart.
pub fn split(scores: &[f64]) -> Bounds {
    let mut sorted = scores.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    let (len, parts) = (sorted.len(), Parts::new(&sorted));

    // The upper group may hold a little over half of the rows, since two groups can be balanced.
    let upper_cut = |lower| parts.cheapest(len * 2 / 5..len, |upper| parts.cost(lower, upper));
    let Some((upper, cost)) =
        upper_cut(0).or_else(|| parts.cheapest(0..len, |upper| parts.cost(0, upper)))
    else {
        return Bounds::default();
    };
    let both = parts
        .cheapest(0..(len * 2 / 5).min(upper), |lower| parts.cost(lower, upper))
        .and_then(|(lower, _)| {
            // With the lower group out of the way, the upper cut can be placed better.
            let (upper, cost) = upper_cut(lower)?;
            Some((lower, upper, cost))
        });
    let between = |cut: usize| Some(sorted[cut - 1].midpoint(sorted[cut]));
    match both {
        // Two more parameters must earn their keep, as in the Bayesian information criterion.
        Some((lower, upper, both_cost))
            if (cost - both_cost) * len as f64 > (len as f64).ln() && upper > len * 3 / 5 =>
        {
            Bounds { lower: between(lower), upper: between(upper) }
        }
        _ => Bounds { lower: None, upper: between(upper) },
    }
}

/// The same split as `cut`, made midway between two rows.
pub fn near(cut: f64, scores: &[f64]) -> Bounds {
    let below = scores.iter().copied().filter(|&y| y <= cut).reduce(f64::max);
    let above = scores.iter().copied().filter(|&y| y > cut).reduce(f64::min);
    Bounds { lower: None, upper: below.zip(above).map(|(below, above)| below.midpoint(above)) }
}

/// Running sums of sorted scores, which price any cut at once.
struct Parts<'a> {
    sorted: &'a [f64],
    sums: Vec<f64>,
    squares: f64,
}

impl<'a> Parts<'a> {
    fn new(sorted: &'a [f64]) -> Self {
        let centred = || sorted.iter().map(|y| y - sorted[sorted.len() / 2]);
        let mut sums = vec![0.0];
        centred().for_each(|y| sums.push(sums[sums.len() - 1] + y));
        Self { sorted, sums, squares: centred().map(|y| y * y).sum() }
    }

    /// For the parts `..lower`, `lower..upper` and `upper..`.
    fn cost(&self, lower: usize, upper: usize) -> f64 {
        let len = self.sorted.len();
        let (mut within, mut entropy) = (self.squares, 0.0);
        for (start, end) in [(0, lower), (lower, upper), (upper, len)]
            .into_iter()
            .filter(|(start, end)| start < end)
        {
            let size = (end - start) as f64;
            within -= (self.sums[end] - self.sums[start]).powi(2) / size;
            entropy -= size / len as f64 * (size / len as f64).ln();
        }
        0.5 * within.max(1e-9 * self.squares).ln() + entropy
    }

    /// The cheapest cut that does not part rows whose scores differ by rounding alone.
    fn cheapest(
        &self,
        cuts: std::ops::Range<usize>,
        cost: impl Fn(usize) -> f64,
    ) -> Option<(usize, f64)> {
        let rounding = 1e-6 * (self.squares / self.sorted.len() as f64).sqrt();
        cuts.filter(|&cut| cut > 0 && self.sorted[cut] - self.sorted[cut - 1] > rounding)
            .map(|cut| (cut, cost(cut)))
            .min_by(|a, b| a.1.total_cmp(&b.1))
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;
    use rand_distr::StandardNormal;

    use super::*;
    use crate::exec::stream;

    /// How many rows fall below and above the bounds, for unit Gaussians of these sizes and means.
    fn members(groups: &[(usize, f64)]) -> (usize, usize) {
        let mut random = stream(1, "test", 0);
        let means = groups.iter().flat_map(|&(size, mean)| std::iter::repeat_n(mean, size));
        let scores: Vec<f64> =
            means.map(|mean| mean + random.sample::<f64, _>(StandardNormal)).collect();
        let Bounds { lower, upper } = split(&scores);
        let count = |side: &dyn Fn(f64) -> bool| scores.iter().filter(|&&y| side(y)).count();
        (count(&|y| lower.is_some_and(|t| y < t)), count(&|y| upper.is_some_and(|t| y > t)))
    }

    #[test]
    fn groups_of_any_size_are_split_off() {
        assert_eq!(members(&[(900, 0.0), (100, 10.0)]), (0, 100));
        assert_eq!(members(&[(100_000, 0.0), (20, 9.0)]), (0, 20));
        assert_eq!(members(&[(480, 0.0), (520, 10.0)]), (0, 520));
        assert_eq!(members(&[(60, -12.0), (900, 0.0), (40, 12.0)]), (60, 40));
    }

    #[test]
    fn equal_scores_are_never_parted() {
        assert_eq!(split(&[2.0; 9]), Bounds::default());
        assert_eq!(
            split(&[0.0, 1.0, 1.0, 1.0, 1.0, 1.0]),
            Bounds { lower: None, upper: Some(0.5) }
        );
    }
}
