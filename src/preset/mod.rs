//! Presets: the settings of a run, and the changes made to them along the way.
//!
//! `settings` holds the values as plain structs. `param_table` describes every dotted key once, and
//! `edit` and `validate` use that table to check changes. `document` is a whole preset file, and
//! `parse` and `open` read one.

pub mod builtin;
pub mod catalogue;
mod digs;
mod document;
mod domain;
mod edit;
mod figure;
mod grid;
mod nudge;
mod open;
mod param;
mod param_table;
mod parse;
mod relevance;
mod settings;
#[cfg(test)]
mod tests;
mod validate;
mod values;
mod word_values;

pub use digs::{key_that_invalidates_digs, stale_digs_error};
pub(crate) use document::Change;
pub use document::Preset;
pub use edit::needs_restart;
pub use figure::Measure;
pub use grid::{Axis, Grid};
pub use nudge::Nudge;
pub use param::{Effect, Param};
pub use param_table::PARAMS;
pub use settings::Settings;
pub use values::{display, number};
pub use word_values::WordContext;
