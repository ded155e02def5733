//! The searches. Each is a [`Method`]: it advances one step at a time, and has no thread, clock or
//! I/O of its own. docs/methods.md describes them.

// The interface between a job and a method.
mod context;
mod dispatch;
mod kinds;
mod method;
mod settings;
mod status;

// The methods.
pub mod ascent;
mod auto;
mod baselines;
mod cure;
mod general;
mod like;
mod outliers;
mod spectral;
mod tree;
mod truncated;

// What several methods share.
mod boundary;
mod centres;
mod clipped;
mod column_sample;
pub mod index;
mod kernel;
mod loadings;
mod mixture;
mod projection;
mod short_cure;
mod starts;
pub mod typed;

pub use context::Context;
pub use kinds::{Family, Features, KINDS, Kind};
pub use method::Method;
pub use settings::MethodSettings;
pub use status::Attempt;
pub use tree::settings::{NodeName, TreeSettings};
