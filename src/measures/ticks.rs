//! Round places along an axis.

use crate::text::short;

/// At most about `most`, each with its label.
pub fn ticks((low, high): (f64, f64), most: f64) -> Vec<(f64, String)> {
    let least_gap = (high - low) / most;
    let decade = 10f64.powf(least_gap.log10().floor());
    let gaps = [1.0, 2.0, 5.0].map(|digit| digit * decade);
    let gap = gaps.into_iter().find(|&gap| gap >= least_gap).unwrap_or(10.0 * decade);
    let decimals = (-gap.log10().floor()).max(0.0) as usize;
    let label = |tick: f64| {
        if decimals <= 4 && tick.abs() < 1e5 { format!("{tick:.decimals$}") } else { short(tick) }
    };
    let places = (0..=most as u32).map(|n| ((low / gap).ceil() + f64::from(n)) * gap + 0.0);
    places.take_while(|&tick| tick <= high).map(|tick| (tick, label(tick))).collect()
}
