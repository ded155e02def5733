//! Measures of a score: its histogram, and what it tells of the labels.

mod gain;
mod histogram;
mod matching;
mod scatter;
mod ticks;

pub use gain::{Labelled, information_gain, two_fold_gain};
pub use histogram::Histogram;
pub use matching::{clustering_error, normalised_mutual_information};
pub use scatter::Scatter;
pub use ticks::ticks;

/// The standard Gaussian's distribution function.
pub fn normal_below(z: f64) -> f64 {
    libm::erfc(-z / std::f64::consts::SQRT_2) / 2.0
}

/// The least and the greatest.
pub fn extent(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    values.into_iter().fold((f64::MAX, f64::MIN), |(low, high), y| (low.min(y), high.max(y)))
}

/// The places of the finite values, highest first.
pub fn ranking(values: &[f64]) -> Vec<usize> {
    let mut order: Vec<_> = (0..values.len()).filter(|&j| values[j].is_finite()).collect();
    order.sort_by(|&a, &b| values[b].total_cmp(&values[a]));
    order
}

/// The median of the values that are not NaN: the upper of the middle two, if their number is
/// even. The NaN are removed from `values`, and the rest are reordered.
pub fn median(values: &mut Vec<f64>) -> Option<f64> {
    values.retain(|value| !value.is_nan());
    let middle = values.len() / 2;
    (!values.is_empty()).then(|| *values.select_nth_unstable_by(middle, f64::total_cmp).1)
}

/// The inverse of [`normal_below`].
pub fn normal_quantile(share: f64) -> f64 {
    (0..40)
        .fold(0.0, |z, halving| z + (share - normal_below(z)).signum() * 4.0 / 2f64.powi(halving))
}
