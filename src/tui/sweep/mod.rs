//! The live screen of a sweep.

mod event_loop;
mod keys;
mod state;
#[cfg(test)]
mod tests;
mod view;

pub use event_loop::dashboard;
