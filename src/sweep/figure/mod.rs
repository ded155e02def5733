//! Lays a sweep out as panels in the unit square, for the screen and for SVG alike.

mod curves;
mod drawing;
mod heat_map;
mod panel;
mod plotter;
mod scale;

pub use drawing::{Curve, Drawing, Guide, GuideKind, Ruler};
pub use panel::{Panel, panels};
pub use plotter::Plotter;
