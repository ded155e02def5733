//! Formulas in one variable, with their derivatives. Users write them for an index of their own,
//! in the score y, and for a swept value, in the dimension d.

mod compiled;
mod evaluate;
mod instruction;
mod mistake;
mod parse;
#[cfg(test)]
mod tests;

pub use compiled::Formula;
