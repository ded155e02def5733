//! A panel that is ready to be drawn. All positions run from 0 to 1, from the bottom left.

/// The contents of one panel: either `tiles` or `curves`, with guide lines over them.
#[derive(Clone, Default)]
pub struct Drawing {
    pub title: String,
    pub x: Ruler,
    pub y: Ruler,
    /// A heat map's colour bar.
    pub shades: Option<Ruler>,
    /// A heat map's cells, row by row. Each has its mean, and its shade from 0 to 1.
    pub tiles: Vec<Option<(f64, f64)>>,
    pub curves: Vec<Curve>,
    pub guides: Vec<Guide>,
    /// Lines of text about what was fitted.
    pub remarks: Vec<String>,
}

/// An axis as it is drawn: its title, and its labels with their positions.
#[derive(Clone, Default)]
pub struct Ruler {
    pub title: String,
    pub ticks: Vec<(f64, String)>,
}

/// One method's means along the x axis.
#[derive(Clone)]
pub struct Curve {
    pub name: String,
    /// Each point has x, and then y at the mean minus its standard error, at the mean, and at the
    /// mean plus its standard error.
    pub points: Vec<[f64; 4]>,
}

/// A line that is drawn over the results.
#[derive(Clone)]
pub struct Guide {
    pub kind: GuideKind,
    /// The points are close together, and all within the square.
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
        match self {
            Self::Fitted => "fitted transition",
            Self::Theory => "theory's slope",
            Self::LowDegree => "low-degree contour",
        }
    }
}

impl Drawing {
    /// Adds the line that `point_at` traces as its argument goes from 0 to 1. Returns false, and adds
    /// nothing, if the line misses the square.
    pub(super) fn add_guide(
        &mut self,
        kind: GuideKind,
        point_at: &dyn Fn(f64) -> Option<[f64; 2]>,
    ) -> bool {
        /// The screen draws the points without joining them, so there are more than it has columns.
        const STEPS: u32 = 200;
        let is_inside = |point: &[f64; 2]| point.iter().all(|value| (0.0..=1.0).contains(value));
        let points = (0..=STEPS).filter_map(|step| point_at(f64::from(step) / f64::from(STEPS)));
        let points: Vec<_> = points.filter(is_inside).collect();
        if points.is_empty() {
            return false;
        }
        self.guides.push(Guide { kind, points });
        true
    }
}
