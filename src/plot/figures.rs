//! The plots of a result. Each function returns the text of an SVG file.

use std::collections::BTreeMap;

use super::chart::{Chart, ChartAxis, point};
use super::svg::{MEMBERS_COLOUR, REST_COLOUR, colour, document_with_heading, text};
use crate::explain::{ClusterSummary, Image, downsampled_size, finding_images};
use crate::job::{AssessedFinding, LabelGroups, ScoreHistogram, TracePoint};
use crate::measures::extent;
use crate::model::{Bounds, NumberedFinding, Split};
use crate::text::thousands;
use crate::view::inspect::ScatterPlot;

/// Larger images are downsampled, because each pixel adds a square to the file.
const MAX_IMAGE_SIZE: [usize; 2] = [56, 56];
const HISTOGRAM_BARS: usize = 70;
/// A longer trace is thinned to this many points.
const MAX_TRACE_POINTS: usize = 1000;

/// A histogram of a finding's scores.
pub fn histogram(
    numbered: NumberedFinding<'_>,
    scores: &[f64],
    label_groups: &LabelGroups,
) -> String {
    let finding = numbered.finding;
    let rows = scores.iter().enumerate().map(|(row, &score)| (score, label_groups.of_row(row), 1));
    let sides = [if finding.size > 0 { "the rest" } else { "all rows" }, "members"];
    let title = format!("Scores of {}", numbered.title());
    stacked_histogram(&title, rows, finding.direction.bounds, sides, label_groups)
}

/// A histogram of the scores at a split of a tree.
pub fn split_histogram(
    title: &str,
    split: &Split,
    scores: &ScoreHistogram,
    label_groups: &LabelGroups,
) -> String {
    let bins: Vec<_> = scores.histogram.bins().collect();
    stacked_histogram(title, bins.into_iter(), split.bounds(), ["below", "above"], label_groups)
}

/// `rows` gives scores, each with a label group and the number of such rows. They are stacked by
/// label or, with no labels, by the two `sides` of the bounds. A bar's height is the square root of
/// its count, so that a few rows show beside thousands, and each group has its share of the bar.
fn stacked_histogram(
    title: &str,
    rows: impl Iterator<Item = (f64, usize, u32)> + Clone,
    bounds: Bounds,
    sides: [&str; 2],
    label_groups: &LabelGroups,
) -> String {
    let (low, high) = extent(rows.clone().map(|(score, ..)| score));
    let margin = (high - low) / 40.0;
    let x_axis = ChartAxis::new("score", (low - margin, high + margin));

    let has_labels = !label_groups.names.is_empty();
    let names: Vec<&str> = if has_labels {
        label_groups.names.iter().map(String::as_str).collect()
    } else {
        sides.to_vec()
    };
    let mut counts = vec![[0usize; HISTOGRAM_BARS]; names.len()];
    for (score, label_group, count) in rows {
        let group = if has_labels { label_group } else { bounds.is_member(score).into() };
        let bar = (x_axis.fraction(score) * HISTOGRAM_BARS as f64) as usize;
        counts[group][bar.min(HISTOGRAM_BARS - 1)] += count as usize;
    }

    let totals: [usize; HISTOGRAM_BARS] =
        std::array::from_fn(|bar| counts.iter().map(|of_group| of_group[bar]).sum());
    let y_axis = square_root_axis(totals.into_iter().max().unwrap_or(1));
    let mut chart = Chart::new(title, x_axis, y_axis);
    let mut tops = [0.0; HISTOGRAM_BARS];
    for (group, counts) in counts.iter().enumerate() {
        let mut path = String::new();
        for (bar, &count) in counts.iter().enumerate().filter(|&(_, &count)| count > 0) {
            let total = totals[bar] as f64;
            let bottom = tops[bar];
            tops[bar] += chart.y.fraction(total.sqrt()) * count as f64 / total;
            path += &bar_outline(bar, bottom, tops[bar]);
        }
        if !path.is_empty() {
            let fill =
                if has_labels { colour(group) } else { [REST_COLOUR, MEMBERS_COLOUR][group] };
            chart.add_path(&path, &format!("fill='{fill}'"));
            chart.add_group_to_legend(fill, names[group]);
        }
    }
    chart.add_bounds(bounds.finite(), [None, None]);
    chart.finish()
}

/// An axis for the square roots of counts. It has ticks at counts of 1, 2 and 5 times a power of
/// ten, except where they would crowd.
fn square_root_axis(max_count: usize) -> ChartAxis {
    let top = (max_count as f64).sqrt() * 1.05;
    let min_spacing = top / 11.0;
    let mut ticks = vec![(0.0, "0".into())];
    let mut previous = 0.0;
    for power in 0..10 {
        for count in [1, 2, 5].map(|digit| digit * 10usize.pow(power)) {
            let height = (count as f64).sqrt();
            if height <= top && height - previous > min_spacing {
                ticks.push((height, thousands(count)));
                previous = height;
            }
        }
    }
    ChartAxis { title: "rows (square-root scale)".into(), range: (0.0, top), ticks }
}

/// The path of a part of a histogram's bar, whose ends are fractions of the axis.
fn bar_outline(bar: usize, bottom: f64, top: f64) -> String {
    let left = bar as f64 / HISTOGRAM_BARS as f64;
    let right = (bar + 1) as f64 / HISTOGRAM_BARS as f64;
    let corners = [point(left, bottom), point(left, top), point(right, top), point(right, bottom)];
    format!("M{}", corners.join("L"))
}

/// The scores of the first finding across, and those of the second up.
pub fn scatter([first, second]: [NumberedFinding<'_>; 2], plot: &ScatterPlot) -> String {
    let [x_range, y_range] = plot.scatter.ranges;
    let mut chart = Chart::new(
        &format!("{} against {}", second.title(), first.title()),
        ChartAxis::new(&format!("score of {}", first.title()), x_range),
        ChartAxis::new(&format!("score of {}", second.title()), y_range),
    );
    for group in plot.scatter.drawing_order() {
        // A line of no length with round ends is the shortest way to write a dot.
        let mut path = String::new();
        for &[x, y] in &plot.scatter.groups[group] {
            path += &format!("M{}h0", point(x.into(), y.into()));
        }
        let stroke =
            format!("stroke='{}' stroke-width='3.5' stroke-linecap='round'", colour(group));
        chart.add_path(&path, &stroke);
        chart.add_group_to_legend(colour(group), &plot.legend[group]);
    }
    let x_bounds = first.finding.direction.bounds.finite();
    let y_bounds = second.finding.direction.bounds.finite();
    chart.add_bounds(x_bounds, y_bounds);
    chart.finish()
}

/// The best index at each step. Returns `None` if there are too few points for a line.
pub fn convergence(method: &str, trace: &[TracePoint]) -> Option<String> {
    let points: Vec<(f64, f64)> = (1..)
        .zip(trace)
        .filter(|(_, point)| point.index.is_finite())
        .step_by(trace.len().div_ceil(MAX_TRACE_POINTS).max(1))
        .map(|(step, point)| (step.into(), point.index.into()))
        .collect();
    if points.len() < 2 {
        return None;
    }
    let (low, high) = extent(points.iter().map(|&(_, index)| index));
    let margin = ((high - low) / 20.0).max(high.abs() / 200.0);
    let mut chart = Chart::new(
        &format!("Convergence of {method}"),
        // An axis of fewer than eight steps would get ticks between the steps.
        ChartAxis::new("step", (0.0, trace.len().max(8) as f64)),
        ChartAxis::new("index", (low - margin, high + margin)),
    );
    let mut corners = Vec::new();
    for (step, index) in points {
        corners.push(point(chart.x.fraction(step), chart.y.fraction(index)));
    }
    let stroke = format!("stroke='{}' stroke-width='2' fill='none'", colour(0));
    chart.add_path(&format!("M{}", corners.join("L")), &stroke);
    chart.add_legend_entry("best so far", &stroke);
    Some(chart.finish())
}

/// A finding's direction and means as pictures. Returns `None` if the rows are not images, and so
/// have no `shape`.
pub fn pictures(
    numbered: NumberedFinding<'_>,
    found: &AssessedFinding,
    shape: Option<[usize; 2]>,
) -> Option<String> {
    let images = finding_images(&found.finding, &found.contrasts, shape?, MAX_IMAGE_SIZE);
    Some(gallery(&format!("Pictures of {}", numbered.title()), &images, 3))
}

/// The mean image of each cluster.
pub fn means(method: &str, summary: &ClusterSummary, shape: [usize; 2]) -> String {
    let images = summary.pictures(shape, downsampled_size(shape, MAX_IMAGE_SIZE));
    gallery(&format!("Mean of each cluster of {method}"), &images, 5)
}

/// Lays the images out in a grid, with each one's title and key below it.
fn gallery(title: &str, images: &[Image], columns: usize) -> String {
    const WIDTH: f64 = 640.0;
    const GAP: f64 = 18.0;
    const CAPTION_HEIGHT: f64 = 46.0;
    let side = (WIDTH - 16.0) / columns as f64 - GAP;
    let top_of_row = |row: usize| 34.0 + row as f64 * (side + CAPTION_HEIGHT);

    let mut body = String::new();
    for (index, image) in images.iter().enumerate() {
        let left = 12.0 + (index % columns) as f64 * (side + GAP);
        let top = top_of_row(index / columns);
        let pixel = side / image.rows.len().max(image.rows[0].len()) as f64;
        body += &format!(
            "<g transform='translate({left:.1} {top:.1}) scale({pixel:.3})' shape-rendering='crispEdges'>{}</g>\n",
            pixel_paths(image)
        );
        let key = if image.is_signed { "orange raises, blue lowers" } else { "darker is higher" };
        body += &text(left, top + side + 18.0, "", &image.title);
        body += &text(left, top + side + 34.0, "fill='#666'", key);
    }
    let height = top_of_row(images.len().div_ceil(columns)).round();
    document_with_heading([WIDTH, height], title, &body)
}

/// The image's pixels as unit squares. Pixels of one shade share a path, which keeps the file small.
fn pixel_paths(image: &Image) -> String {
    const SHADES: f64 = 20.0;
    let mut squares_by_shade = BTreeMap::<i8, String>::new();
    for (y, row) in image.rows.iter().enumerate() {
        for (x, value) in row.iter().enumerate() {
            let shade = (value * SHADES).round() as i8;
            if shade != 0 {
                *squares_by_shade.entry(shade).or_default() += &format!("M{x} {y}h1v1h-1");
            }
        }
    }
    let mut paths = String::new();
    for (shade, squares) in squares_by_shade {
        let fill = if image.is_signed { colour(usize::from(shade > 0)) } else { "black" };
        let opacity = f64::from(shade).abs() / SHADES;
        paths += &format!("<path d='{squares}' fill='{fill}' opacity='{opacity:.2}'/>");
    }
    paths
}
