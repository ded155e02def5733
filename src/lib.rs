//! Finds the small group hiding in a wide table, by gradient-based projection pursuit.
//!
//! ```
//! use pursuit::{Preset, faer::{ColRef, Mat}, search};
//!
//! // 400 rows of two columns. Every tenth row is shifted in the second.
//! let shift = |i: usize, j: usize| if j == 1 && i % 10 == 0 { 9.0 } else { 0.0 };
//! let rows = Mat::from_fn(400, 2, |i, j| ((i * (7 + 4 * j)) as f64).sin() + shift(i, j));
//!
//! let report = search(rows.as_ref(), &Preset::default())?;
//! let best = &report.methods[0].findings[0];
//! let scores = &rows * ColRef::from_slice(&best.weights);
//! let members = (0..400).filter(|&i| best.is_member(scores[i] + best.offset));
//! assert!(members.eq((0..400).step_by(10)));
//! # Ok::<(), pursuit::Error>(())
//! ```
//!
//! [`Preset::set`] chooses other methods and settings, and [`Index`] is for an index of your own.
//!
//! The `cli` feature, on by default, adds the command line and the dashboard. With
//! `default-features = false` the library builds with none of their dependencies.

#![warn(missing_docs)]
// The worker and the exports serve the command line alone.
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

#[cfg(feature = "cli")]
mod view;

#[cfg(feature = "cli")]
mod worker;

#[cfg(feature = "cli")]
mod sweep;

#[cfg(feature = "cli")]
mod plot;

#[cfg(feature = "cli")]
mod store;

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
pub use methods::index::{Index, register_index};
pub use model::{IndexValue, LinearScore, OutlierScorer, PlainGroup};
pub use preset::Preset;
pub use schema::{Clustering, Finding, MethodReport, Report};
pub use warning::Warning;

/// Runs the preset's methods on `rows`, an f32 or f64 matrix with a row for each observation, on
/// all cores. A row with a NaN is left out, with a warning. Of the preset's `[data]`, only `like`,
/// which counts rows from 1, and `p` are read.
///
/// # Errors
/// If the preset's keys do not fit together, or no method can run on these rows.
pub fn search<T: Copy + Into<f64>>(
    rows: faer::MatRef<'_, T>,
    preset: &Preset,
) -> Result<Report, Error> {
    let mut preset = preset.clone();
    let given = std::mem::take(&mut preset.settings.data);
    preset.settings.data.like = given.like;
    preset.settings.data.synthetic.p = given.synthetic.p;
    preset.validate()?;
    let data = data::from_matrix(rows, &preset.settings.data)?;
    let exec = exec::Exec::new(None)?;
    let mut job = job::Job::on(data.into(), Vec::new(), preset, false, &exec)?;
    job.run("searching", &exec)?;
    let result = job.outcome(&exec)?.result;
    result.ensure_a_method_ran()?;
    Ok(Report::of(&result))
}
