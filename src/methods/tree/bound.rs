//! The best cut of some scores whose proper sides are known.

/// A row's score, and how much it wants the bound to lie below it. That is negative for a row that
/// belongs below the bound.
pub struct Vote {
    score: f64,
    weight: f64,
}

impl Vote {
    /// A row that counts as much as any other.
    pub fn unweighted(score: f64, is_above: bool) -> Self {
        Self::new(score, is_above, 1)
    }

    /// A row of a small group counts for more, so that no such group is given up for a few strays.
    pub fn new(score: f64, is_above: bool, group_size: usize) -> Self {
        let weight = (group_size as f64).sqrt().recip();
        Self { score, weight: if is_above { weight } else { -weight } }
    }
}

/// The point between two scores that leaves the least weight on the wrong side.
pub fn best_bound(votes: impl Iterator<Item = Vote>) -> Option<f64> {
    let mut votes: Vec<_> = votes.collect();
    votes.sort_by(|a, b| a.score.total_cmp(&b.score));
    // The weight on the wrong side is the sum of the signed weights below the point, plus a constant.
    let mut weight_below = 0.0;
    let mut least_weight = f64::INFINITY;
    let mut best = None;
    for pair in votes.windows(2) {
        weight_below += pair[0].weight;
        if pair[0].score < pair[1].score && weight_below < least_weight {
            least_weight = weight_below;
            best = Some(pair[0].score.midpoint(pair[1].score));
        }
    }
    best
}
