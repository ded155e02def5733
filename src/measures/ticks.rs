//! Round numbers with which to label an axis.

use crate::text::short;

/// Evenly spaced values in the range, each with its label. Their spacing is 1, 2 or 5 times a
/// power of ten, and is the finest that gives no more than about `max_ticks`.
pub fn ticks((low, high): (f64, f64), max_ticks: f64) -> Vec<(f64, String)> {
    let min_spacing = (high - low) / max_ticks;
    let decade = 10f64.powf(min_spacing.log10().floor());
    let candidates = [1.0, 2.0, 5.0].map(|digit| digit * decade);
    let spacing = candidates.into_iter().find(|&s| s >= min_spacing).unwrap_or(10.0 * decade);
    let decimals = (-spacing.log10().floor()).max(0.0) as usize;

    let first = (low / spacing).ceil();
    // Adding zero turns −0 into 0.
    let values = (0..=max_ticks as u32).map(|n| (first + f64::from(n)) * spacing + 0.0);
    let mut ticks = Vec::new();
    for value in values.take_while(|&value| value <= high) {
        let is_short = decimals <= 4 && value.abs() < 1e5;
        let label = if is_short { format!("{value:.decimals$}") } else { short(value) };
        ticks.push((value, label));
    }
    ticks
}
