//! Draws every method's curve over one key, and says where it succeeds or how fast it falls.

use super::drawing::{Curve, Drawing, GuideKind};
use super::panel::Panel;
use super::scale::{KeyScale, MeasureScale};
use crate::preset::Measure;
use crate::sweep::fit::{PowerLaw, crossing, t_quantile};
use crate::sweep::plan::Plan;
use crate::sweep::summary::{RunningMean, Summary};
use crate::sweep::theory::{ROWS_KEY, low_degree_threshold};
use crate::synthetic::ModelKind;
use crate::text::{printable, short};

pub fn draw(panel: &Panel, y: &MeasureScale, summary: &Summary, plan: &Plan) -> Drawing {
    let x = &panel.x;
    let measure = y.measure;
    let mut drawing = Drawing { y: y.ruler(), ..Drawing::default() };
    let mut first_law = None;
    for (method, name) in plan.methods.iter().enumerate() {
        let name = printable(name);
        let means: Vec<_> =
            panel.cells.iter().map(|&cell| summary.entry(cell, method).measure(measure)).collect();
        let points = curve_points(x, y, &means);
        if measure.is_success() && !x.numbers.is_empty() && !points.is_empty() {
            let transition = describe_transition(x, &means, plan.preset.settings.figure.level);
            drawing.remarks.push(format!("{name}: {transition}"));
        } else if measure.follows_power_law()
            && let Some((law, half_width)) = fit_power_law(x, &means)
        {
            drawing.remarks.push(format!("{name}: {}", law.describe_slope(half_width)));
            first_law = first_law.or(Some(law));
        }
        drawing.curves.push(Curve { name, points });
    }

    if let Some(fitted) = first_law
        && let Some(slope) = cure_rate(panel, measure, plan)
    {
        // Theory gives no constant, so its line goes through the middle of the fitted one.
        let law = PowerLaw { slope, ..fitted };
        drawing.remarks.push(format!("theory: slope {slope:.2} for CURE"));
        drawing.add_guide(GuideKind::Theory, &|position| {
            Some([position, y.position_of(law.at(x.number_at(position)?))])
        });
    }
    if measure.is_success()
        && let Some(rows) = low_degree_threshold(&x.key, panel.cells[0], &plan.methods[0], plan)
    {
        drawing.remarks.push(format!("low-degree contour at {}", short(rows)));
        drawing.add_guide(GuideKind::LowDegree, &|height| Some([x.position_of(rows)?, height]));
    }
    drawing
}

/// A point with its error bar for each cell that has a mean.
fn curve_points(x: &KeyScale, y: &MeasureScale, means: &[RunningMean]) -> Vec<[f64; 4]> {
    let height = |value| y.position_of(value).clamp(0.0, 1.0);
    let mut points = Vec::new();
    for (&position, values) in x.positions.iter().zip(means) {
        let Some(mean) = values.mean() else { continue };
        let error = values.standard_error().unwrap_or(0.0);
        points.push([position, height(mean - error), height(mean), height(mean + error)]);
    }
    points
}

fn fit_power_law(x: &KeyScale, means: &[RunningMean]) -> Option<(PowerLaw, f64)> {
    let mut points = Vec::new();
    for (&number, values) in x.numbers.iter().zip(means) {
        if let Some(mean) = values.mean().filter(|&mean| mean > 0.0) {
            points.push([number, mean]);
        }
    }
    PowerLaw::fit(&points)
}

/// The power of the number of rows with which the measure falls, in CURE's theory for its own model.
fn cure_rate(panel: &Panel, measure: Measure, plan: &Plan) -> Option<f64> {
    let model = plan.cell_preset(panel.cells[0]).ok()?.settings.data.synthetic.model;
    if model != ModelKind::Stretched || panel.x.key != ROWS_KEY {
        return None;
    }
    match measure {
        Measure::Angle => Some(-0.5),
        Measure::ExcessRisk => Some(-1.0),
        _ => None,
    }
}

/// Says where the means pass `level`. The interval is where the ends of their 95% intervals pass it.
fn describe_transition(x: &KeyScale, means: &[RunningMean], level: f64) -> String {
    let crossing_of = |value_of: &dyn Fn(&RunningMean) -> Option<f64>| {
        let values: Vec<_> = means.iter().map(value_of).collect();
        x.number_at_index(crossing(&values, level)?)
    };
    let half_width =
        |values: &RunningMean| Some(values.standard_error()? * t_quantile(values.count - 1));
    let Some(middle) = crossing_of(&|values| values.mean()) else {
        return "no transition in range".into();
    };
    let upper_ends = crossing_of(&|values| Some(values.mean()? + half_width(values)?));
    let lower_ends = crossing_of(&|values| Some(values.mean()? - half_width(values)?));
    let passes = format!("passes {level} at {}", short(middle));
    match upper_ends.zip(lower_ends) {
        Some((a, b)) => format!("{passes} (95%: {} to {})", short(a.min(b)), short(a.max(b))),
        None => format!("{passes}, with no interval in range"),
    }
}
