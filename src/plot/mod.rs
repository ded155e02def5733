//! SVG plots, and the HTML page that gathers them.

mod chart;
mod columns;
pub mod figures;
pub mod page;
pub mod phases;
mod svg;
pub mod tree;
