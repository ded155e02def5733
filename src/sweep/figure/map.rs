//! A heat map over two keys, with its transition beside the theory.

use super::scale::{Gauge, Scale, interpolated};
use super::{BATCH_SIZE, Drawing, GuideKind, Panel, ROWS, contour};
use crate::preset::Measure;
use crate::sweep::Plan;
use crate::sweep::fit::{PowerLaw, crossing};
use crate::sweep::tally::Tally;
use crate::sweep::theory::rows_needed;
use crate::text::counted;

pub fn draw(
    panel: &Panel,
    (y, method): (&Scale, usize),
    measure: Measure,
    tally: &Tally,
    plan: &Plan,
) -> Drawing {
    let (x, gauge) = (&panel.x, Gauge::new(measure, tally.extent(measure, 0.0), 0.0));
    let means: Vec<_> =
        panel.cells.iter().map(|&cell| tally.entry(cell, method).of(measure).mean()).collect();
    let tile = |mean: &Option<f64>| mean.map(|mean| (mean, gauge.place_of(mean).clamp(0.0, 1.0)));
    let mut drawing = Drawing {
        y: y.ruler(),
        shades: Some(gauge.ruler()),
        tiles: means.iter().map(tile).collect(),
        ..Drawing::default()
    };
    if !measure.is_success() || x.numbers.is_empty() || y.numbers.is_empty() {
        return drawing;
    }

    let level = plan.preset.settings.figure.level;
    let of_column = |i: usize| {
        let column: Vec<_> = means.iter().skip(i).step_by(x.len()).copied().collect();
        Some([x.numbers[i], y.number_between(crossing(&column, level)?)?])
    };
    let crossings: Vec<_> = (0..x.len()).filter_map(of_column).collect();
    let fitted = PowerLaw::fit(&crossings);
    drawing.remarks.push(match fitted {
        Some((PowerLaw { slope, .. }, half)) => format!(
            "transition: slope {slope:.2} (95%: {:.2} to {:.2}), from {} of {} columns",
            slope - half,
            slope + half,
            crossings.len(),
            x.len()
        ),
        None if crossings.is_empty() => "no transition in range".into(),
        None => format!(
            "a transition in {} only: too few for a slope",
            counted(crossings.len(), "column")
        ),
    });
    let line = |kind: GuideKind, law: PowerLaw| {
        kind.along(|place| Some([place, y.place_of(law.at(x.number_at(place)?))?]))
    };

    let bottom = &panel.cells[..x.len()];
    let needed = |&cell: &usize| rows_needed(&plan.of_cell(cell).ok()?.settings.data);
    let ends = needed(&bottom[0]).zip(bottom.last().and_then(needed));
    if let Some((first, last)) =
        ends.filter(|(first, last)| first != last && [ROWS, BATCH_SIZE].contains(&&*y.key))
    {
        let [slope, least] =
            [0, 1].map(|k| (last[k] / first[k]).log(x.numbers[x.len() - 1] / x.numbers[0]));
        drawing.remarks.push(format!(
            "theory: slope {slope:.2} for the ascent, {least:.2} for the low-degree bound"
        ));
        // Theory gives no constant, so its line goes through the middle of ours.
        let middle = [x, y].map(|scale| scale.number_at(0.5).unwrap_or(1.0));
        let centre = fitted.map_or(middle, |(law, _)| law.centre);
        drawing.guides.extend(line(GuideKind::Theory, PowerLaw { slope, centre }));
    }
    let place = |&cell: &usize| y.place_of(contour(&y.key, cell, &plan.methods[method], plan)?);
    if let Some(places) = bottom.iter().map(place).collect::<Option<Vec<_>>>() {
        let guide = GuideKind::LowDegree
            .along(|place| Some([place, interpolated(place, &x.places, &places)?]));
        drawing
            .remarks
            .extend(guide.is_none().then(|| "the low-degree contour is out of range".into()));
        drawing.guides.extend(guide);
    }
    drawing.guides.extend(fitted.and_then(|(law, _)| line(GuideKind::Fitted, law)));
    drawing
}
