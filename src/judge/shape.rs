//! Looks in a profile for a gap, and for a spike.

use super::bound::entropy;
use super::profile::{Part, Profile};
use crate::model::Bounds;

/// If the rows above `bounds.upper` lie beyond a gap, a cut that is in the gap.
///
/// A gap is a stretch, as wide as either part, where rows lie at most half as thickly as in both
/// parts, by more than chance. Narrower ones lie between any two values of a count.
pub fn gap(profile: &Profile, Bounds { lower, upper }: Bounds) -> Option<f64> {
    /// The log-likelihood ratio against an even density. It allows for trying many places.
    const LEAST_SURPRISE: f64 = 8.0;
    const PLACES: usize = 32;
    if profile.between(upper, f64::MAX).count == 0.0 {
        return None;
    }
    let centres = [profile.median_between(lower, upper), profile.median_between(upper, f64::MAX)];
    let apart = centres[1] - centres[0];
    // A far outlier does not widen its part.
    let parts = [(lower.max(centres[0] - 3.0 * apart), upper), (upper, centres[1] + 3.0 * apart)];
    let deviation = |(low, high)| {
        let part: Part = profile.between(low, high);
        (part.scatter() / part.count.max(1.0)).sqrt()
    };
    let width = (2.0 * deviation(parts[0]).max(deviation(parts[1]))).max(apart / 8.0);
    let peak = centres
        .map(|centre| profile.between(centre - width / 2.0, centre + width / 2.0).count)
        .into_iter()
        .fold(f64::MAX, f64::min);

    let surprise = |(start, end): (f64, f64)| {
        let (valley, share) = (profile.between(start, end).count, width / (width + end - start));
        let all = peak + valley;
        let even = -peak * share.ln() - valley * (1.0 - share).ln();
        let is_deep = valley / (end - start) <= 0.5 * peak / width;
        is_deep.then(|| (even - all * entropy([peak / all, valley / all]), start, end))
    };
    let valleys = [0.0, 0.45, 0.7]
        .map(|share| width.max(share * apart))
        .into_iter()
        .filter(|&span| span < apart);
    let (surprise, start, end) = valleys
        .flat_map(|span| {
            let start = move |place| centres[0] + (apart - span) * place as f64 / PLACES as f64;
            (1..PLACES).map(move |place| (start(place), start(place) + span))
        })
        .filter_map(surprise)
        .max_by(|a, b| a.0.total_cmp(&b.0))?;
    (surprise >= LEAST_SURPRISE).then(|| upper.clamp(start, end))
}

/// The edges of a spike that holds most rows, if the others lie on both sides and far wider.
pub fn spike(profile: &Profile) -> Option<Bounds> {
    const LEAST_RATIO: f64 = 10.0;
    let (len, centre) = (profile.len(), profile.median_between(f64::MIN, f64::MAX));
    // The likeliest edges if the spike and the others are Gaussians about one centre.
    let fit = |step| {
        let reach = 2.0 * Profile::BIN_WIDTH * 1.2f64.powi(step);
        let bounds = Bounds { lower: centre - reach, upper: centre + reach };
        let [lower, inner, upper] = bounds.parts(profile);
        let outer = lower.count + upper.count;
        let variances = [
            inner.squares_about(centre) / inner.count + Profile::BIN_WIDTH.powi(2) / 12.0,
            (lower.squares_about(centre) + upper.squares_about(centre)) / outer,
        ];
        let shares = [inner.count / len, outer / len];
        let cost = 0.5 * (shares[0] * variances[0].ln() + shares[1] * variances[1].ln());
        let is_spike = variances[1] >= LEAST_RATIO.powi(2) * variances[0]
            && lower.count.min(upper.count) >= (0.2 * outer).max(5.0);
        (outer > 0.0 && inner.count >= outer).then(|| (cost + entropy(shares), bounds, is_spike))
    };
    let (_, bounds, is_spike) = (0..30).filter_map(fit).min_by(|a, b| a.0.total_cmp(&b.0))?;
    is_spike.then_some(bounds)
}
