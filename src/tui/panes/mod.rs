//! The dashboard's panes. Each draws from the state, and computes nothing about the data.

mod arrangement;
mod attempts;
mod canvas;
mod captions;
mod clusters;
mod columns;
mod convergence;
mod data;
mod findings;
mod gallery;
mod histogram;
mod inspection;
mod layout;
mod members;
mod methods;
mod overlays;
mod page;
mod parameters;
pub mod phases;
mod projection;
mod race;
mod scatter;
mod sparkline;
mod status;
mod why;

pub use page::Page;
