//! Every method's curve over one key, with where it succeeds or how fast it falls.

use super::scale::{Gauge, Scale};
use super::{Curve, Drawing, GuideKind, Panel, ROWS, contour};
use crate::preset::Measure;
use crate::sweep::Plan;
use crate::sweep::fit::{PowerLaw, crossing, student};
use crate::sweep::tally::{Moments, Tally};
use crate::synthetic::ModelKind;
use crate::text::{printable, short};

pub fn draw(panel: &Panel, measure: Measure, tally: &Tally, plan: &Plan) -> Drawing {
    let (x, gauge) = (&panel.x, Gauge::new(measure, tally.extent(measure, 1.0), 0.04));
    let (settings, mut first_law) = (&plan.preset.settings, None);
    let mut drawing = Drawing { y: gauge.ruler(), ..Drawing::default() };
    for (method, name) in plan.methods.iter().map(|name| printable(name)).enumerate() {
        let along: Vec<_> =
            panel.cells.iter().map(|&cell| tally.entry(cell, method).of(measure)).collect();
        let point = |(&place, own): (&f64, &Moments)| {
            let (mean, error) = (own.mean()?, own.error().unwrap_or(0.0));
            let [low, mean, high] =
                [mean - error, mean, mean + error].map(|y| gauge.place_of(y).clamp(0.0, 1.0));
            Some([place, low, mean, high])
        };
        let points: Vec<_> = x.places.iter().zip(&along).filter_map(point).collect();
        if measure.is_success() && !x.numbers.is_empty() && !points.is_empty() {
            drawing
                .remarks
                .push(format!("{name}: {}", transition(x, &along, settings.figure.level)));
        } else if measure.is_power() {
            let pair =
                |(&x, own): (&f64, &Moments)| Some([x, own.mean().filter(|&mean| mean > 0.0)?]);
            let pairs: Vec<_> = x.numbers.iter().zip(&along).filter_map(pair).collect();
            if let Some((law @ PowerLaw { slope, .. }, half)) = PowerLaw::fit(&pairs) {
                let (low, high) = (slope - half, slope + half);
                drawing
                    .remarks
                    .push(format!("{name}: slope {slope:.2} (95%: {low:.2} to {high:.2})"));
                first_law = first_law.or(Some(law));
            }
        }
        drawing.curves.push(Curve { name, points });
    }

    let is_stretched = plan
        .of_cell(panel.cells[0])
        .is_ok_and(|own| own.settings.data.synthetic.model == ModelKind::Stretched);
    let rate = [(Measure::Angle, -0.5), (Measure::ExcessRisk, -1.0)]
        .into_iter()
        .find(|(own, _)| *own == measure);
    if let Some(((_, slope), law)) = rate.zip(first_law).filter(|_| is_stretched && x.key == ROWS) {
        let law = PowerLaw { slope, ..law };
        drawing.remarks.push(format!("theory: slope {slope:.2} for CURE"));
        drawing.guides.extend(
            GuideKind::Theory
                .along(|place| Some([place, gauge.place_of(law.at(x.number_at(place)?))])),
        );
    }
    if measure.is_success()
        && let Some(rows) = contour(&x.key, panel.cells[0], &plan.methods[0], plan)
    {
        drawing.remarks.push(format!("low-degree contour at {}", short(rows)));
        drawing
            .guides
            .extend(GuideKind::LowDegree.along(|height| Some([x.place_of(rows)?, height])));
    }
    drawing
}

/// Its interval is where the ends of the means' own 95% intervals pass the level.
fn transition(x: &Scale, along: &[Moments], level: f64) -> String {
    let [low, middle, high] = [1.0, 0.0, -1.0].map(|side| {
        let end = |own: &Moments| match own.error() {
            Some(error) => Some(own.mean()? + side * student(own.count - 1) * error),
            None => own.mean().filter(|_| side == 0.0),
        };
        x.number_between(crossing(&along.iter().map(end).collect::<Vec<_>>(), level)?)
    });
    match (middle, low.zip(high)) {
        (None, _) => "no transition in range".into(),
        (Some(at), None) => format!("passes {level} at {}, with no interval in range", short(at)),
        (Some(at), Some((a, b))) => {
            format!(
                "passes {level} at {} (95%: {} to {})",
                short(at),
                short(a.min(b)),
                short(a.max(b))
            )
        }
    }
}
