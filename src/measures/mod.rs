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
