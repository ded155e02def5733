//! Synthetic models: rows drawn at random, with a direction planted in them.

mod planted;
mod settings;

pub use planted::{FIRST_HELD_OUT, PlantedModel, SignalClass, signal_law};
pub use settings::{ModelKind, SyntheticSettings};
