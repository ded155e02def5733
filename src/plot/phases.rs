//! A sweep's phase diagrams side by side, as one SVG figure for a paper.
//!
//! Lengths are in pixels. Within a panel, the origin is the top left corner of the plot area.

use super::svg::{CHARACTER_WIDTH, colour, document, text};
use crate::sweep::figure::{Curve, Drawing, Guide, GuideKind, Ruler};
use crate::text::cut;

/// A figure with more panels than this could not be read.
pub const MOST_PANELS: usize = 12;
const MAX_COLUMNS: usize = 3;

/// The size of a panel's plot area, and the margins to its left and above it.
const PLOT_WIDTH: f64 = 330.0;
const PLOT_HEIGHT: f64 = 250.0;
const LEFT_MARGIN: f64 = 66.0;
const TOP_MARGIN: f64 = 36.0;
const LEGEND_WIDTH: f64 = 170.0;
const REMARK_HEIGHT: f64 = 15.0;

const AXIS_STROKE: &str = "stroke='#222'";
const CENTRED: &str = "text-anchor='middle'";
const SMALL_PRINT: &str = "font-size='10.5' fill='#555'";

/// Draws a panel for each drawing. They all show the same measure, and share a legend.
pub fn figure(drawings: &[Drawing]) -> String {
    let Some(first) = drawings.first() else { return String::new() };
    let remarks = drawings.iter().map(|drawing| drawing.remarks.len()).max().unwrap_or(0);
    let panel_width = LEFT_MARGIN + PLOT_WIDTH + 18.0;
    let panel_height = TOP_MARGIN + PLOT_HEIGHT + 56.0 + REMARK_HEIGHT * remarks as f64;
    // Four panels look better as a square than as three and one.
    let columns = if drawings.len() == 4 { 2 } else { drawings.len().min(MAX_COLUMNS) };
    let rows = drawings.len().div_ceil(columns);

    let mut body = String::new();
    for (index, drawing) in drawings.iter().enumerate() {
        let x = panel_width * (index % columns) as f64 + LEFT_MARGIN;
        let y = panel_height * (index / columns) as f64 + TOP_MARGIN;
        body += &translated(x, y, &panel(drawing));
    }
    let (legend, legend_height) = legend(drawings);
    body += &translated(panel_width * columns as f64, TOP_MARGIN, &legend);

    let width = panel_width * columns as f64 + LEGEND_WIDTH;
    let height = (panel_height * rows as f64).max(TOP_MARGIN + legend_height);
    let measure = &first.shades.as_ref().unwrap_or(&first.y).title;
    document([width, height], &format!("Mean {measure}"), &body)
}

fn panel(drawing: &Drawing) -> String {
    let mut svg = text(0.0, -10.0, "font-weight='bold'", &cut(&drawing.title, 52));
    svg += &axes(drawing);
    svg += &heat_map(drawing);
    for Guide { kind, points } in &drawing.guides {
        // A guide's points are so close together that every fifth gives a smooth line.
        let points = points.iter().step_by(5).chain(points.last());
        let pixels: Vec<_> = points.map(|&[x, y]| to_pixels(x, y)).collect();
        svg += &polyline(&pixels, guide_stroke(*kind));
    }
    for (index, curve) in drawing.curves.iter().enumerate() {
        svg += &curve_with_error_bars(index, curve);
    }
    for (line, remark) in drawing.remarks.iter().enumerate() {
        svg += &text(-30.0, PLOT_HEIGHT + 55.0 + REMARK_HEIGHT * line as f64, SMALL_PRINT, remark);
    }
    svg + &outline(PLOT_WIDTH, PLOT_HEIGHT)
}

/// The ticks, labels and titles of both axes, and the horizontal grid lines.
fn axes(drawing: &Drawing) -> String {
    const MAX_X_LABEL: u16 = 14;
    let mut svg = String::new();

    let label_lengths = drawing.x.ticks.iter().map(|(_, label)| label.chars().count());
    let longest = label_lengths.max().unwrap_or(0).min(MAX_X_LABEL.into());
    let label_width = CHARACTER_WIDTH * longest as f64 + 8.0;
    for (fraction, label) in spaced_ticks(&drawing.x, PLOT_WIDTH, label_width) {
        let [x, y] = to_pixels(fraction, 0.0);
        svg += &polyline(&[[x, y], [x, y + 4.0]], AXIS_STROKE);
        svg += &text(x, y + 17.0, CENTRED, &cut(label, MAX_X_LABEL));
    }
    for (fraction, label) in spaced_ticks(&drawing.y, PLOT_HEIGHT, 20.0) {
        let [x, y] = to_pixels(0.0, fraction);
        svg += &polyline(&[[x, y], [PLOT_WIDTH, y]], "stroke='#e6e6e6'");
        svg += &polyline(&[[x - 4.0, y], [x, y]], AXIS_STROKE);
        svg += &text(x - 7.0, y + 4.0, "text-anchor='end'", &cut(label, 8));
    }

    svg += &text(PLOT_WIDTH / 2.0, PLOT_HEIGHT + 35.0, CENTRED, &drawing.x.title);
    let rotated = "text-anchor='middle' transform='rotate(-90)'";
    svg + &text(-PLOT_HEIGHT / 2.0, 16.0 - LEFT_MARGIN, rotated, &drawing.y.title)
}

/// Chooses the ticks to label, so that each has about `spacing` pixels on an axis of this `length`.
fn spaced_ticks(ruler: &Ruler, length: f64, spacing: f64) -> Vec<(f64, &str)> {
    let gaps = ruler.ticks.windows(2).map(|pair| (pair[1].0 - pair[0].0).abs() * length);
    let mean_gap = gaps.sum::<f64>() / (ruler.ticks.len().max(2) - 1) as f64;
    let stride = ((spacing / mean_gap.max(1.0)).ceil() as usize).max(1);

    // Where the ticks are unevenly spaced, some are still too close.
    let mut chosen = Vec::new();
    let mut previous = f64::MIN;
    for (fraction, label) in ruler.ticks.iter().step_by(stride) {
        if (fraction - previous) * length >= 0.9 * spacing {
            chosen.push((*fraction, label.as_str()));
            previous = *fraction;
        }
    }
    chosen
}

/// The tiles of a heat map. A tile with no result has a cross.
fn heat_map(drawing: &Drawing) -> String {
    let columns = drawing.x.ticks.len();
    let width = PLOT_WIDTH / columns as f64;
    let height = PLOT_HEIGHT / drawing.y.ticks.len() as f64;
    let mut svg = String::new();
    for (index, tile) in drawing.tiles.iter().enumerate() {
        let left = (index % columns) as f64 * width;
        let top = PLOT_HEIGHT - (1 + index / columns) as f64 * height;
        svg += &match tile {
            Some((_, shade)) => grey_rectangle([left, top], [width, height], *shade),
            None => text(left + width / 2.0, top + height / 2.0 + 4.0, CENTRED, "×"),
        };
    }
    svg
}

fn curve_with_error_bars(index: usize, curve: &Curve) -> String {
    if curve.points.is_empty() {
        return String::new();
    }
    let stroke = curve_stroke(index);
    let means: Vec<_> = curve.points.iter().map(|&[x, _, mean, _]| to_pixels(x, mean)).collect();
    let mut svg = polyline(&means, &stroke);
    for &[x, low, mean, high] in &curve.points {
        svg += &polyline(&[to_pixels(x, low), to_pixels(x, high)], &stroke);
        svg += &marker(index, to_pixels(x, mean));
    }
    svg
}

/// The legend, and its height.
fn legend(drawings: &[Drawing]) -> (String, f64) {
    const ENTRY_HEIGHT: f64 = 18.0;
    const SCALE_HEIGHT: f64 = 150.0;
    let entry = |y: f64, name: &str, stroke: &str| {
        polyline(&[[0.0, y], [24.0, y]], stroke) + &text(30.0, y + 4.0, "", &cut(name, 20))
    };
    let first = &drawings[0];
    let mut svg = String::new();
    let mut y = 6.0;
    if let Some(shades) = &first.shades {
        svg += &grey_scale(shades, SCALE_HEIGHT);
        y = SCALE_HEIGHT + 30.0;
    }
    for (index, curve) in first.curves.iter().enumerate() {
        svg += &entry(y, &curve.name, &curve_stroke(index));
        svg += &marker(index, [12.0, y]);
        y += ENTRY_HEIGHT;
    }
    for kind in GuideKind::ALL {
        if drawings.iter().flat_map(|drawing| &drawing.guides).any(|guide| guide.kind == kind) {
            svg += &entry(y, kind.name(), guide_stroke(kind));
            y += ENTRY_HEIGHT;
        }
    }
    if first.shades.is_none() {
        svg += &text(0.0, y + 8.0, SMALL_PRINT, "mean ± standard error");
    }
    (svg, y + 20.0)
}

/// A vertical bar that shows which value each shade of a heat map stands for.
fn grey_scale(shades: &Ruler, height: f64) -> String {
    const WIDTH: f64 = 14.0;
    const STEPS: u8 = 50;
    let steps = f64::from(STEPS);
    let mut svg = String::new();
    for step in (0..STEPS).map(f64::from) {
        let shade = 1.0 - step / (steps - 1.0);
        svg += &grey_rectangle([0.0, height * step / steps], [WIDTH, height / steps], shade);
    }
    for (shade, label) in spaced_ticks(shades, height, 14.0) {
        svg += &text(WIDTH + 6.0, height * (1.0 - shade) + 4.0, "", label);
    }
    svg += &outline(WIDTH, height);
    svg + &text(0.0, -10.0, "", &format!("mean {}", shades.title))
}

/// The position in the plot area of a point of the unit square.
fn to_pixels(x: f64, y: f64) -> [f64; 2] {
    [x * PLOT_WIDTH, (1.0 - y) * PLOT_HEIGHT]
}

fn translated(x: f64, y: f64, body: &str) -> String {
    format!("<g transform='translate({x} {y})'>\n{body}</g>\n")
}

fn polyline(points: &[[f64; 2]], attributes: &str) -> String {
    let corners: Vec<_> = points.iter().map(|[x, y]| format!("{x:.1} {y:.1}")).collect();
    format!("<path d='M{}' fill='none' {attributes}/>\n", corners.join("L"))
}

/// A shade of 0 is black and a shade of 1 is white, as in the paper's figures.
fn grey_rectangle([x, y]: [f64; 2], [width, height]: [f64; 2], shade: f64) -> String {
    /// Neighbouring rectangles overlap a little, so that rounding leaves no seam between them.
    const OVERLAP: f64 = 0.2;
    format!(
        "<rect x='{x:.1}' y='{y:.1}' width='{:.1}' height='{:.1}' fill='#{grey:02x}{grey:02x}{grey:02x}' shape-rendering='crispEdges'/>\n",
        width + OVERLAP,
        height + OVERLAP,
        grey = (shade * 255.0).round() as u8
    )
}

fn outline(width: f64, height: f64) -> String {
    format!("<rect width='{width}' height='{height}' fill='none' stroke='#222'/>\n")
}

fn curve_stroke(index: usize) -> String {
    format!("stroke='{}' stroke-width='1.5'", colour(index))
}

fn guide_stroke(kind: GuideKind) -> &'static str {
    match kind {
        GuideKind::Fitted => "stroke='#d55e00' stroke-width='2.2'",
        GuideKind::Theory => "stroke='#e69f00' stroke-width='2' stroke-dasharray='7 4'",
        GuideKind::LowDegree => "stroke='#3d9bd4' stroke-width='2.4' stroke-dasharray='2 3'",
    }
}

/// The marker of a curve. Its shape tells the curves apart even in black and white.
fn marker(index: usize, [x, y]: [f64; 2]) -> String {
    /// A circle, a square, a triangle and a diamond.
    const SHAPES: [&str; 4] = [
        "m-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0",
        "m-3-3h6v6h-6z",
        "m0-4l4 7h-8z",
        "m0-4l4 4l-4 4l-4-4z",
    ];
    let shape = SHAPES[index % SHAPES.len()];
    let stroke = colour(index);
    // When the shapes run out, they are used again hollow.
    let fill = if (index / SHAPES.len()).is_multiple_of(2) { stroke } else { "white" };
    format!("<path d='M{x:.1} {y:.1}{shape}' fill='{fill}' stroke='{stroke}'/>\n")
}
