//! Draws a heat map over two keys, with its transition beside the theory.

use super::drawing::{Drawing, GuideKind};
use super::panel::Panel;
use super::scale::{KeyScale, MeasureScale, interpolate};
use crate::sweep::fit::{PowerLaw, crossing};
use crate::sweep::plan::Plan;
use crate::sweep::summary::Summary;
use crate::sweep::theory::{BATCH_SIZE_KEY, ROWS_KEY, RowsNeeded, low_degree_threshold};
use crate::text::counted;

pub fn draw(
    panel: &Panel,
    y: &KeyScale,
    method: usize,
    shades: &MeasureScale,
    summary: &Summary,
    plan: &Plan,
) -> Drawing {
    let x = &panel.x;
    let mean_of = |&cell: &usize| summary.entry(cell, method).measure(shades.measure).mean();
    let means: Vec<_> = panel.cells.iter().map(mean_of).collect();
    let tile = |mean: f64| (mean, shades.position_of(mean).clamp(0.0, 1.0));
    let mut drawing = Drawing {
        y: y.ruler(),
        shades: Some(shades.ruler()),
        tiles: means.iter().map(|mean| mean.map(tile)).collect(),
        ..Drawing::default()
    };
    if !shades.measure.is_success() || x.numbers.is_empty() || y.numbers.is_empty() {
        return drawing;
    }

    let mut overlay =
        HeatMapLine { drawing: &mut drawing, x, y, bottom_row: &panel.cells[..x.len()], plan };
    let transition = overlay.fit_transition(&means);
    overlay.add_theory(transition);
    overlay.add_low_degree_contour(&plan.methods[method]);
    if let Some(law) = transition {
        overlay.add_power_law(GuideKind::Fitted, law);
    }
    drawing
}

/// Adds lines and remarks to a heat map whose two keys are both numbers.
struct HeatMapLine<'a> {
    drawing: &'a mut Drawing,
    x: &'a KeyScale,
    y: &'a KeyScale,
    bottom_row: &'a [usize],
    plan: &'a Plan,
}

impl HeatMapLine<'_> {
    /// Fits a power law to the points at which each column passes `figure.level`.
    fn fit_transition(&mut self, means: &[Option<f64>]) -> Option<PowerLaw> {
        let level = self.plan.preset.settings.figure.level;
        let width = self.x.len();
        let mut crossings = Vec::new();
        for (column, &x) in self.x.numbers.iter().enumerate() {
            let column: Vec<_> = means[column..].iter().step_by(width).copied().collect();
            if let Some(y) =
                crossing(&column, level).and_then(|index| self.y.number_at_index(index))
            {
                crossings.push([x, y]);
            }
        }
        let fitted = PowerLaw::fit(&crossings);
        self.drawing.remarks.push(match fitted {
            Some((law, half_width)) => format!(
                "transition: {}, from {} of {width} columns",
                law.describe_slope(half_width),
                crossings.len()
            ),
            None if crossings.is_empty() => "no transition in range".into(),
            None => format!(
                "a transition in {} only: too few for a slope",
                counted(crossings.len(), "column")
            ),
        });
        fitted.map(|(law, _)| law)
    }

    /// If y counts rows, adds the slope with which theory says that the rows needed grow along x.
    fn add_theory(&mut self, transition: Option<PowerLaw>) {
        let last = self.x.len() - 1;
        let rows_needed = |column: usize| {
            RowsNeeded::of(&self.plan.cell_preset(self.bottom_row[column]).ok()?.settings.data)
        };
        let (Some(left), Some(right)) = (rows_needed(0), rows_needed(last)) else { return };
        if left == right || ![ROWS_KEY, BATCH_SIZE_KEY].contains(&&*self.y.key) {
            return;
        }
        let x_ratio = self.x.numbers[last] / self.x.numbers[0];
        let slope = (right.by_ascent / left.by_ascent).log(x_ratio);
        let bound_slope = (right.by_low_degree / left.by_low_degree).log(x_ratio);
        self.drawing.remarks.push(format!(
            "theory: slope {slope:.2} for the ascent, {bound_slope:.2} for the low-degree bound"
        ));
        // Theory gives no constant, so its line goes through the middle of the fitted one.
        let panel_middle = [self.x, self.y].map(|scale| scale.number_at(0.5).unwrap_or(1.0));
        let centre = transition.map_or(panel_middle, |law| law.centre);
        self.add_power_law(GuideKind::Theory, PowerLaw { slope, centre });
    }

    fn add_low_degree_contour(&mut self, method: &str) {
        let height_at = |&cell: &usize| {
            self.y.position_of(low_degree_threshold(&self.y.key, cell, method, self.plan)?)
        };
        let heights: Option<Vec<_>> = self.bottom_row.iter().map(height_at).collect();
        let Some(heights) = heights else { return };
        let is_visible = self.drawing.add_guide(GuideKind::LowDegree, &|position| {
            Some([position, interpolate(position, &self.x.positions, &heights)?])
        });
        if !is_visible {
            self.drawing.remarks.push("the low-degree contour is out of range".into());
        }
    }

    fn add_power_law(&mut self, kind: GuideKind, law: PowerLaw) {
        self.drawing.add_guide(kind, &|position| {
            Some([position, self.y.position_of(law.at(self.x.number_at(position)?))?])
        });
    }
}
