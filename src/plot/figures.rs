//! The plots of a result, each as the text of an SVG file.

use std::collections::BTreeMap;

use super::chart::{Axis, Chart, colour, document, point, text};
use crate::explain::{ClusterSummary, Image, images, shrunk};
use crate::job::{AssessedFinding, LabelGroups, TracePoint};
use crate::measures::extent;
use crate::model::NumberedFinding;
use crate::text::thousands;
use crate::view::inspect::ScatterPlot;

const MOST_PIXELS: [usize; 2] = [56, 56];

/// Each label's rows or, with no labels, the members and the rest. Heights are square roots, so
/// that a handful of rows shows beside thousands.
pub fn histogram(
    numbered: NumberedFinding<'_>,
    scores: &[f64],
    label_groups: &LabelGroups,
) -> String {
    const BARS: usize = 70;
    let finding = numbered.finding;
    let (low, high) = extent(scores.iter().copied());
    let x = Axis::new("score", (low - (high - low) / 40.0, high + (high - low) / 40.0));
    let plain =
        [if finding.size > 0 { "the rest" } else { "all rows" }, "members"].map(String::from);
    let names = if label_groups.names.is_empty() { &plain[..] } else { &label_groups.names };
    let mut counts = vec![[0usize; BARS]; names.len()];
    for (row, &y) in scores.iter().enumerate() {
        let group = if label_groups.names.is_empty() {
            finding.is_member(y).into()
        } else {
            label_groups.of_row(row)
        };
        counts[group][((x.share(y) * BARS as f64) as usize).min(BARS - 1)] += 1;
    }
    let top = (counts.iter().flatten().copied().max().unwrap_or(1) as f64).sqrt() * 1.05;
    let mut ticks = vec![(0.0, "0".into())];
    for count in (0..10).flat_map(|power| [1, 2, 5].map(|digit| digit * 10usize.pow(power))) {
        let at = (count as f64).sqrt();
        if at <= top && ticks.last().is_some_and(|(last, _)| at - last > top / 14.0) {
            ticks.push((at, thousands(count)));
        }
    }
    let y = Axis { title: "rows (square-root scale)".into(), range: (0.0, top), ticks };
    let mut chart = Chart::new(&format!("Scores of {}", numbered.title()), [x, y]);
    for (group, counts) in
        counts.iter().enumerate().filter(|(_, counts)| counts.iter().any(|&count| count > 0))
    {
        let bar = |(bar, &count): (usize, &usize)| {
            let ([left, right], height) =
                ([bar, bar + 1].map(|edge| edge as f64 / BARS as f64), (count as f64).sqrt() / top);
            format!(
                "M{}L{}L{}L{}",
                point(left, 0.0),
                point(left, height),
                point(right, height),
                point(right, 0.0)
            )
        };
        let path: String =
            counts.iter().enumerate().filter(|(_, count)| **count > 0).map(bar).collect();
        chart.path(&path, &format!("fill='{}' fill-opacity='0.7'", colour(group)));
        chart.group(group, &names[group]);
    }
    chart.bounds([&finding.direction.bounds.finite(), &[]]);
    chart.finish()
}

pub fn scatter(
    findings: [NumberedFinding<'_>; 2],
    ScatterPlot { scatter, legend }: &ScatterPlot,
) -> String {
    let axes =
        [0, 1].map(|k| Axis::new(&format!("score of {}", findings[k].title()), scatter.ranges[k]));
    let mut chart =
        Chart::new(&format!("{} against {}", findings[1].title(), findings[0].title()), axes);
    for group in scatter.drawing_order() {
        let dot = |&[x, y]: &[f32; 2]| format!("M{}h0", point(x.into(), y.into()));
        let path: String = scatter.groups[group].iter().map(dot).collect();
        chart.path(
            &path,
            &format!(
                "stroke='{}' stroke-width='3.5' stroke-linecap='round' stroke-opacity='0.75'",
                colour(group)
            ),
        );
        chart.group(group, &legend[group]);
    }
    let [x, y] = findings.map(|numbered| numbered.finding.direction.bounds.finite());
    chart.bounds([&x, &y]);
    chart.finish()
}

/// `None` if there is no line to draw.
pub fn convergence(method: &str, trace: &[TracePoint]) -> Option<String> {
    let known = (1..).zip(trace).filter(|(_, point)| point.index.is_finite());
    let points: Vec<(f64, f64)> = known
        .step_by(trace.len().div_ceil(1000).max(1))
        .map(|(step, point)| (step.into(), point.index.into()))
        .collect();
    points.get(1)?;
    let (low, high) = extent(points.iter().map(|&(_, y)| y));
    let margin = ((high - low) / 20.0).max(high.abs() / 200.0);
    let axes = [
        Axis::new("step", (0.0, trace.len().max(8) as f64)),
        Axis::new("index", (low - margin, high + margin)),
    ];
    let mut chart = Chart::new(&format!("Convergence of {method}"), axes);
    let corners: Vec<_> = points
        .iter()
        .map(|&(x, y)| point(chart.axes[0].share(x), chart.axes[1].share(y)))
        .collect();
    let stroke = format!("stroke='{}' stroke-width='2' fill='none'", colour(0));
    chart.path(&format!("M{}", corners.join("L")), &stroke);
    chart.legend("best so far", &stroke);
    Some(chart.finish())
}

/// `None` unless the rows are images.
pub fn pictures(
    numbered: NumberedFinding<'_>,
    found: &AssessedFinding,
    shape: Option<[usize; 2]>,
) -> Option<String> {
    let images = images(&found.finding, &found.contrasts, shape?, MOST_PIXELS);
    Some(gallery(&format!("Pictures of {}", numbered.title()), &images, 3))
}

pub fn means(method: &str, cluster_summary: &ClusterSummary, shape: [usize; 2]) -> String {
    let images = cluster_summary.pictures(shape, shrunk(shape, MOST_PIXELS));
    gallery(&format!("Mean of each cluster of {method}"), &images, 5)
}

fn gallery(title: &str, images: &[Image], across: usize) -> String {
    const SHADES: f64 = 20.0;
    let side = 624.0 / across as f64 - 18.0;
    let top_of = |line: usize| 34.0 + line as f64 * (side + 46.0);
    let mut body = String::new();
    for (place, Image { title, is_signed, rows }) in images.iter().enumerate() {
        let (left, top) = (12.0 + (place % across) as f64 * (side + 18.0), top_of(place / across));
        let pixel = side / rows.len().max(rows[0].len()) as f64;
        body += &format!(
            "<g transform='translate({left:.1} {top:.1}) scale({pixel:.3})' shape-rendering='crispEdges'>"
        );
        let mut of_shade = BTreeMap::<i8, String>::new();
        for (y, row) in rows.iter().enumerate() {
            for (x, value) in row.iter().enumerate() {
                *of_shade.entry((value * SHADES).round() as i8).or_default() +=
                    &format!("M{x} {y}h1v1h-1");
            }
        }
        for (shade, path) in of_shade.into_iter().filter(|(shade, _)| *shade != 0) {
            let fill = if *is_signed { colour(usize::from(shade > 0)) } else { "black" };
            body += &format!(
                "<path d='{path}' fill='{fill}' opacity='{:.2}'/>",
                f64::from(shade).abs() / SHADES
            );
        }
        body += "</g>\n";
        body += &text(left, top + side + 18.0, "", title);
        let key = if *is_signed { "orange raises, blue lowers" } else { "darker is higher" };
        body += &text(left, top + side + 34.0, "fill='#666'", key);
    }
    document([640.0, top_of(images.len().div_ceil(across)).round()], title, &body)
}
