//! A sweep as panels in the unit square, for the screen and for SVG alike.

mod curves;
mod map;
mod scale;

pub use scale::Ruler;

use super::Plan;
use super::plan::shown;
use super::tally::Tally;
use super::theory::LowDegree;
use crate::methods::Family;
use crate::methods::ascent::Batches;
use crate::preset::Measure;
use crate::text::printable;
use scale::Scale;

const ROWS: &str = "data.rows";
const BATCH_SIZE: &str = "ascent.batch_size";

/// A heat map of one method over two keys, or every method's curve over one. Any other key has one
/// value throughout it.
pub struct Panel {
    pub title: String,
    x: Scale,
    /// Of a heat map, with its method.
    y: Option<(Scale, usize)>,
    /// Line by line, from the bottom left.
    pub cells: Vec<usize>,
}

#[derive(Clone, Default)]
pub struct Drawing {
    pub title: String,
    pub x: Ruler,
    pub y: Ruler,
    /// Of a heat map: what its shades mean, and each cell's mean with its shade from 0 to 1.
    pub shades: Option<Ruler>,
    pub tiles: Vec<Option<(f64, f64)>>,
    pub curves: Vec<Curve>,
    pub guides: Vec<Guide>,
    /// What was fitted, in words.
    pub remarks: Vec<String>,
}

#[derive(Clone)]
pub struct Curve {
    pub name: String,
    /// x, then y at the mean less its standard error, at the mean, and at the mean plus it.
    pub points: Vec<[f64; 4]>,
}

#[derive(Clone)]
pub struct Guide {
    pub kind: GuideKind,
    /// Close together, and all within the square.
    pub points: Vec<[f64; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum GuideKind {
    Fitted,
    Theory,
    LowDegree,
}

impl GuideKind {
    pub const ALL: [Self; 3] = [Self::Fitted, Self::Theory, Self::LowDegree];

    pub fn name(self) -> &'static str {
        ["fitted transition", "theory's slope", "low-degree contour"][self as usize]
    }

    /// Through the points that `along` gives from 0 to 1; `None` if it misses the square.
    fn along(self, along: impl Fn(f64) -> Option<[f64; 2]>) -> Option<Guide> {
        let is_inside = |point: &[f64; 2]| point.iter().all(|share| (0.0..=1.0).contains(share));
        let points = (0..=200).filter_map(|step| along(f64::from(step) / 200.0));
        let points: Vec<_> = points.filter(is_inside).collect();
        (!points.is_empty()).then_some(Guide { kind: self, points })
    }
}

/// The number of rows goes up a heat map, and along curves. Otherwise the first keys are drawn.
pub fn panels(plan: &Plan) -> Vec<Panel> {
    let axes: Vec<_> = plan.grid().swept().collect();
    let mut varied: Vec<usize> =
        (0..axes.len()).filter(|&a| axes[a].values.len() > 1 && axes[a].key != "methods").collect();
    let is_size = |a: usize| [ROWS, BATCH_SIZE, "data.sample"].contains(&&*axes[a].key);
    varied.sort_by_key(|&a| !is_size(a));
    let (x, y) = match varied[..] {
        [first, ..] if plan.preset.settings.figure.curves => (Some(first), None),
        [first, second, ..] if is_size(first) => (Some(second), Some(first)),
        _ => (varied.first().copied(), varied.get(1).copied()),
    };
    let len = |axis: Option<usize>| axis.map_or(1, |a| axes[a].values.len());
    let stride = |axis: Option<usize>| {
        axes[axis.map_or(0, |a| a + 1)..].iter().map(|own| own.values.len()).product::<usize>()
    };

    let mut panels = Vec::new();
    for corner in 0..plan.cells.len() {
        let places = plan.grid().places(corner);
        if [x, y].into_iter().flatten().any(|a| places[a] > 0) {
            continue;
        }
        let lines: Vec<Vec<usize>> = (0..len(y))
            .map(|j| (0..len(x)).map(|i| corner + i * stride(x) + j * stride(y)).collect())
            .collect();
        let columns: Vec<Vec<usize>> =
            (0..len(x)).map(|i| lines.iter().map(|line| line[i]).collect()).collect();
        let fixed =
            (0..axes.len()).filter(|&a| axes[a].values.len() > 1 && ![x, y].contains(&Some(a)));
        let fixed =
            fixed.map(|a| format!("{} = {}", axes[a].key, shown(&axes[a].values[places[a]])));
        let scale =
            |axis: Option<usize>, runs| Scale::new(axis.map(|a| axes[a]), runs, y.is_some(), plan);
        let methods = y.map_or(vec![None], |_| (0..plan.methods.len()).map(Some).collect());
        for method in methods {
            let name = method.map(|method| printable(&plan.methods[method]));
            panels.push(Panel {
                title: name.into_iter().chain(fixed.clone()).collect::<Vec<_>>().join(", "),
                x: scale(x, &lines),
                y: method.map(|method| (scale(y, &columns), method)),
                cells: lines.concat(),
            });
        }
    }
    panels
}

impl Panel {
    /// How many cells it has across and up.
    pub fn shape(&self) -> [usize; 2] {
        [self.x.len(), self.cells.len() / self.x.len()]
    }

    /// Of a heat map.
    pub fn method(&self) -> Option<usize> {
        self.y.as_ref().map(|(_, method)| *method)
    }

    pub fn draw(&self, measure: Measure, tally: &Tally, plan: &Plan) -> Drawing {
        let drawing = match &self.y {
            Some((y, method)) => map::draw(self, (y, *method), measure, tally, plan),
            None => curves::draw(self, measure, tally, plan),
        };
        Drawing { title: self.title.clone(), x: self.x.ruler(), ..drawing }
    }
}

/// The value of `key` at which `method` has seen as many rows as the low-degree contour has.
fn contour(key: &str, cell: usize, method: &str, plan: &Plan) -> Option<f64> {
    let settings = plan.of_cell(cell).ok()?.settings;
    let rows = LowDegree::of(&settings.data, settings.figure.degree)?.contour()? as f64;
    let (kind, own) = settings.method(method).ok()?;
    let is_fresh =
        matches!(kind.family, Family::Ascent { .. }) && own.ascent.batches == Batches::Fresh;
    match (key, is_fresh) {
        (ROWS, false) => Some(rows),
        (BATCH_SIZE, true) => {
            let unseen = rows - own.ascent.starts(settings.data.synthetic.p) as f64;
            Some(unseen.max(1.0) / own.ascent.fresh_batches(settings.data.synthetic.dims) as f64)
        }
        _ => None,
    }
}
