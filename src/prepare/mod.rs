//! Centres, scales and whitens the rows, and maps a direction back to the file's units.

mod components;
mod prepared;
mod quick;
mod row_map;
mod sampled;
mod settings;
mod standardise;

pub use prepared::Prepared;
pub use settings::{PrepareInput, PrepareSettings, Rank, Scale};
