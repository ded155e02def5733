//! An SVG chart with a title, two axes and a legend.

use super::svg::{colour, document_with_heading, text};
use crate::measures::ticks;

/// The width and height of the whole chart, in pixels.
const SIZE: [f64; 2] = [640.0, 340.0];
/// The edges of the area between the axes. The legend is to the right of it.
const LEFT: f64 = 62.0;
const RIGHT: f64 = 500.0;
const TOP: f64 = 36.0;
const BOTTOM: f64 = 292.0;

const BOUND_STROKE: &str = "stroke='#222' stroke-dasharray='4 3'";

/// A linear axis.
pub struct ChartAxis {
    pub title: String,
    pub range: (f64, f64),
    /// The values that are marked, each with its label.
    pub ticks: Vec<(f64, String)>,
}

impl ChartAxis {
    /// An axis with ticks at round numbers. An empty range is widened.
    pub fn new(title: &str, (low, high): (f64, f64)) -> Self {
        let range = if high > low { (low, high) } else { (low - 1.0, low + 1.0) };
        Self { title: title.into(), range, ticks: ticks(range, 8.0) }
    }

    /// How far along the axis a value lies, from 0 to 1.
    pub fn fraction(&self, value: f64) -> f64 {
        let (low, high) = self.range;
        (value - low) / (high - low)
    }

    /// The fractions of those bounds that lie on the axis.
    fn visible_fractions(&self, bounds: [Option<f64>; 2]) -> Vec<f64> {
        let fractions = bounds.into_iter().flatten().map(|bound| self.fraction(bound));
        fractions.filter(|fraction| (0.0..=1.0).contains(fraction)).collect()
    }
}

/// A chart that is being drawn.
pub struct Chart {
    title: String,
    pub x: ChartAxis,
    pub y: ChartAxis,
    /// The elements drawn so far. The axes are put behind them at the end.
    elements: String,
    legend_entries: usize,
}

/// A point's coordinates for an SVG path. It is given as fractions of the two axes.
pub fn point(x: f64, y: f64) -> String {
    format!("{:.1} {:.1}", x_pixel(x), y_pixel(y))
}

fn x_pixel(fraction: f64) -> f64 {
    LEFT + fraction * (RIGHT - LEFT)
}

fn y_pixel(fraction: f64) -> f64 {
    BOTTOM - fraction * (BOTTOM - TOP)
}

impl Chart {
    pub fn new(title: &str, x: ChartAxis, y: ChartAxis) -> Self {
        Self { title: title.into(), x, y, elements: String::new(), legend_entries: 0 }
    }

    /// Draws an SVG path, given by its commands.
    pub fn add_path(&mut self, commands: &str, attributes: &str) {
        self.elements += &format!("<path d='{commands}' {attributes}/>\n");
    }

    /// Adds a short line with these attributes to the legend, followed by the name.
    pub fn add_legend_entry(&mut self, name: &str, attributes: &str) {
        const MAX_NAME_CHARS: usize = 16;
        let mut label: String = name.chars().take(MAX_NAME_CHARS).collect();
        if label.len() < name.len() {
            label.push('…');
        }
        let y = TOP + 8.0 + 18.0 * self.legend_entries as f64;
        self.add_path(&format!("M{} {y}h14", RIGHT + 10.0), attributes);
        self.elements += &text(RIGHT + 30.0, y + 4.0, "", &label);
        self.legend_entries += 1;
    }

    /// Adds a patch of the group's colour to the legend.
    pub fn add_group_to_legend(&mut self, group: usize, name: &str) {
        self.add_legend_entry(name, &format!("stroke='{}' stroke-width='10'", colour(group)));
    }

    /// Draws a dashed line at each bound that lies within its axis.
    pub fn add_bounds(&mut self, x_bounds: [Option<f64>; 2], y_bounds: [Option<f64>; 2]) {
        let mut path = String::new();
        for x in self.x.visible_fractions(x_bounds) {
            path += &format!("M{}L{}", point(x, 0.0), point(x, 1.0));
        }
        for y in self.y.visible_fractions(y_bounds) {
            path += &format!("M{}L{}", point(0.0, y), point(1.0, y));
        }
        if !path.is_empty() {
            self.add_path(&path, BOUND_STROKE);
            self.add_legend_entry("bound", BOUND_STROKE);
        }
    }

    /// Draws the axes, and returns the text of the SVG file.
    pub fn finish(self) -> String {
        let mut axes = String::new();
        for (value, label) in &self.x.ticks {
            let x = self.x.fraction(*value);
            axes += &format!("<path d='M{}v5' stroke='#222'/>", point(x, 0.0));
            axes += &text(x_pixel(x), BOTTOM + 18.0, "text-anchor='middle'", label);
        }
        for (value, label) in &self.y.ticks {
            let y = self.y.fraction(*value);
            axes += &format!("<path d='M{}H{RIGHT}' stroke='#e6e6e6'/>", point(0.0, y));
            axes += &text(LEFT - 6.0, y_pixel(y) + 4.0, "text-anchor='end'", label);
        }
        axes += &format!("<path d='M{LEFT} {TOP}V{BOTTOM}H{RIGHT}' stroke='#222' fill='none'/>\n");
        axes += &text(x_pixel(0.5), BOTTOM + 38.0, "text-anchor='middle'", &self.x.title);
        let rotated = "text-anchor='middle' transform='rotate(-90)'";
        axes += &text(-y_pixel(0.5), 16.0, rotated, &self.y.title);
        document_with_heading(SIZE, &self.title, &(axes + &self.elements))
    }
}
