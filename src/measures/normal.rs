//! The standard normal distribution.

use statrs::distribution::{ContinuousCDF, Normal};

/// Φ(z), the probability of a value below `z`.
pub fn normal_below(z: f64) -> f64 {
    libm::erfc(-z / std::f64::consts::SQRT_2) / 2.0
}

/// Φ⁻¹(probability), for a probability between 0 and 1, to within 10⁻¹¹.
///
/// The result is rounded to the nearest odd multiple of 2⁻³⁷. The rank transform is defined on that
/// grid, and a search can magnify a change in the last digits of its table into other findings.
pub fn normal_quantile(probability: f64) -> f64 {
    const GRID_SPACING: f64 = 1.0 / (1u64 << 36) as f64;
    let quantile = Normal::standard().inverse_cdf(probability);
    ((quantile / GRID_SPACING).floor() + 0.5) * GRID_SPACING
}
