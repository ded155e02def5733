//! Synthetic models: rows drawn at random, with a direction planted in them.
//!
//! Every model but `few-columns` first draws x₀ = ν·u* + g. Here u* is the planted unit direction, ν is the signal,
//! and g is a standard Gaussian orthogonal to u*. The covariance of x₀ is the identity. Some models
//! then apply an affine map, x = A·x₀ + mean.

mod few_columns;
mod mixing;
mod planted;
mod settings;
mod signal;

pub use planted::{FIRST_HELD_OUT, PlantedModel};
pub use settings::{ModelKind, SyntheticSettings};
pub use signal::{SignalClass, signal_law};
