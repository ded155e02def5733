//! Threads, fixed blocks, cancellation, progress and random streams.
//!
//! Work is cut by its shape alone and gathered in order, so the number of threads never changes
//! a result.

pub mod latest;
pub mod panics;
mod pool;
mod random;
mod ranges;
mod simd;

pub use pool::{Exec, Interrupts, Progress};
pub use random::{Stream, stream};
pub use ranges::{blocks, shares};
pub use simd::vectorised;
