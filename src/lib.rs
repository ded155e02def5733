//! Finds the small group hiding in a wide table, by gradient-based projection pursuit.
//!
//! ```
//! use pursuit::{Control, Preset, Table, analyse};
//!
//! // Every tenth of 400 parts is too heavy.
//! let wobble = |i: u32, rate: u32| f64::from(i * rate).sin();
//! let weight = |i: u32| wobble(i, 11) + if i % 10 == 0 { 9.0 } else { 0.0 };
//! let parts = Table::default()
//!     .text("part", (0..400).map(|i| format!("P{i}")))
//!     .numbers("length", (0..400).map(|i| wobble(i, 7)))
//!     .numbers("weight", (0..400).map(weight));
//!
//! let control = Control::default().threads(2);
//! let analysis = analyse(parts, &Preset::default(), &control)?;
//! let members = &analysis.scores(&control)?.findings[0].members;
//! assert!((0..400).all(|i| members[i] == (i % 10 == 0)));
//! assert_eq!(analysis.report().explanations()?[0].columns[0], "weight");
//!
//! let new_parts = Table::default().numbers("weight", [0.2, 9.1]).numbers("length", [0.0, 0.3]);
//! assert_eq!(analysis.report().score(new_parts, &control)?.findings[0].members, [false, true]);
//! # Ok::<(), pursuit::Error>(())
//! ```
//!
//! [`analyse`] takes a file's path too, and does all that `pursuit run` does. [`search`] takes a bare
//! matrix as it is. [`Preset::set`] chooses other methods and settings, and [`Index`] is for an index of
//! your own.
//!
//! The `cli` feature, on by default, adds the command line and the dashboard. With
//! `default-features = false` the library builds with none of their dependencies.

#![warn(missing_docs)]
// Sweeps, saved runs and snapshots serve the command line alone.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

// Each module uses only those above it; docs/architecture.md says what each is for.
mod choice;
mod error;
mod home;
#[cfg(test)]
mod manual;
mod names;
mod text;
mod tuning;
mod warning;

mod exec;
mod formula;
mod measures;

mod linalg;

mod network;
mod synthetic;
mod table;

mod model;
mod prepare;
mod read;

mod judge;
mod neighbours;
mod pipeline;

mod data;
mod methods;
mod result;

mod explain;
mod preset;
mod schema;

mod job;

mod view;

#[cfg(feature = "cli")]
mod worker;

mod sweep;

mod plot;

mod store;

mod library;

#[cfg(feature = "cli")]
mod tui;

#[cfg(feature = "cli")]
mod cli;

#[doc(hidden)]
pub mod internals;

/// The version of faer whose matrices [`search`] takes. It is part of the interface, so it stays at 0.24.
pub use faer;

#[cfg(feature = "cli")]
pub use cli::main;
pub use error::Error;
pub use library::{
    Analysis, ClusterLabels, Control, Explanation, FindingScores, Input, Scores, Suspect, Table,
    analyse, search,
};
pub use methods::index::{Index, register_index};
pub use model::{IndexValue, LinearScore, OutlierScorer, PlainGroup};
pub use preset::Preset;
pub use schema::{Clustering, Finding, MethodReport, Report};
pub use warning::Warning;
