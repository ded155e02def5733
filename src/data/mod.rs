//! A data set: the rows to search, with their labels, ids and examples.

mod dataset;
mod labels;
mod load;
mod select;
mod serial;
pub mod write;

pub use dataset::Dataset;
pub use labels::Labels;
pub use load::{from_matrix, load};
pub use serial::serial_warning;
