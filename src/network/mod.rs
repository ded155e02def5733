//! Small neural networks on faer: a few kinds of layer, each with its own backward pass.
//!
//! A batch is a matrix with one row for each example.

mod layer;
mod pass;
#[cfg(test)]
mod tests;
mod window;

pub use layer::{Layer, LayerKind, on_one_line};
pub use pass::{ForwardPass, highest};
pub use window::Window;
