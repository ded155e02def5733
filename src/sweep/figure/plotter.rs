//! Draws one measure on any of a sweep's panels.

use std::cell::OnceCell;

use super::drawing::Drawing;
use super::panel::{Panel, PanelKind};
use super::scale::MeasureScale;
use super::{curves, heat_map};
use crate::preset::Measure;
use crate::sweep::plan::Plan;
use crate::sweep::summary::Summary;

/// All panels share one scale, which takes a pass over every cell to find. So make one plotter for a
/// measure, and not one for each panel.
pub struct Plotter<'a> {
    measure: Measure,
    summary: &'a Summary,
    plan: &'a Plan,
    /// A sweep's panels are all curves or all heat maps, so the first one drawn decides this.
    scale: OnceCell<MeasureScale>,
}

impl<'a> Plotter<'a> {
    pub fn new(measure: Measure, summary: &'a Summary, plan: &'a Plan) -> Self {
        Self { measure, summary, plan, scale: OnceCell::new() }
    }

    pub fn draw(&self, panel: &Panel) -> Drawing {
        let Self { measure, summary, plan, .. } = *self;
        let mut drawing = match &panel.kind {
            PanelKind::Curves => {
                let scale = self.scale.get_or_init(|| MeasureScale::for_curves(measure, summary));
                curves::draw(panel, scale, summary, plan)
            }
            PanelKind::HeatMap { y, method } => {
                let scale = self.scale.get_or_init(|| MeasureScale::for_shades(measure, summary));
                heat_map::draw(panel, y, *method, scale, summary, plan)
            }
        };
        drawing.title = panel.title.clone();
        drawing.x = panel.x.ruler();
        drawing
    }
}
