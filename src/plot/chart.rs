//! An SVG chart with a title, two axes and a legend.

use super::svg::{THRESHOLD_STROKE, document_with_heading, text};
use crate::measures::ticks;

/// The width of the whole chart, in pixels. Its text is still legible at the width of a phone.
const WIDTH: f64 = 480.0;
/// The edges of the area between the axes.
const LEFT: f64 = 62.0;
const RIGHT: f64 = 464.0;
const TOP: f64 = 32.0;
const BOTTOM: f64 = 232.0;
/// The legend is a grid below the axes, whose first line is at this height.
const LEGEND_TOP: f64 = BOTTOM + 56.0;
const LEGEND_COLUMNS: usize = 3;
const LEGEND_LINE_HEIGHT: f64 = 18.0;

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
        let column = self.legend_entries % LEGEND_COLUMNS;
        let x = LEFT + (RIGHT - LEFT) * column as f64 / LEGEND_COLUMNS as f64;
        let y = LEGEND_TOP + LEGEND_LINE_HEIGHT * (self.legend_entries / LEGEND_COLUMNS) as f64;
        self.add_path(&format!("M{x:.1} {y}h14"), attributes);
        self.elements += &text(x + 19.0, y + 4.0, "", &label);
        self.legend_entries += 1;
    }

    /// Adds a patch of the group's colour to the legend.
    pub fn add_group_to_legend(&mut self, colour: &str, name: &str) {
        self.add_legend_entry(name, &format!("stroke='{colour}' stroke-width='10'"));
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
            self.add_path(&path, THRESHOLD_STROKE);
            self.add_legend_entry("bound", THRESHOLD_STROKE);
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
        let legend_lines = self.legend_entries.div_ceil(LEGEND_COLUMNS);
        let height = LEGEND_TOP + LEGEND_LINE_HEIGHT * legend_lines as f64;
        document_with_heading([WIDTH, height], &self.title, &(axes + &self.elements))
    }
}
