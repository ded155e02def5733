//! The dashboard's panes. Each draws from the state, and computes nothing about the data.

mod arrangement;
mod attempts;
mod canvas;
mod captions;
mod cloud;
mod clusters;
mod columns;
mod convergence;
mod data;
mod findings;
mod found;
mod gallery;
mod histogram;
mod inspection;
mod layout;
mod members;
mod methods;
mod node;
mod overlays;
mod page;
mod parameters;
pub mod phases;
mod projection;
mod race;
mod results;
mod row;
mod scatter;
mod sparkline;
mod status;
mod suspects;
mod tour;
mod tree;
mod why;

pub use page::Page;
