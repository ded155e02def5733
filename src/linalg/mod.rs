//! Matrices of numbers and the linear algebra on them. Nothing here knows of files or labels.

mod centred;
mod matrix;
mod memory;
pub mod products;
mod regression;
mod rewhiten;
mod ridge;
mod rows;
mod sparse;
mod spectrum;
mod store;
mod subspace;
mod truncated_svd;

pub use centred::{Centred, count_real};
pub use matrix::{Matrix, sum_blocks};
pub use memory::{ensure_room, machine_memory};
pub use regression::ForwardRegression;
pub use rewhiten::rewhiten;
pub use ridge::ridge_solve;
pub use rows::{Rows, block_len, columns_from_blocks};
pub use sparse::{SparseRow, SparseRows};
pub use spectrum::{MOST_ROUNDS, is_worth_truncating, principal_axes};
pub use store::Store;
pub use subspace::Subspace;
pub use truncated_svd::{covariance_times, leading_eigenvectors};
