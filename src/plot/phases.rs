//! A sweep's panels side by side, as one figure for a paper.

use super::chart::{colour, headless, text};
use crate::sweep::figure::{Curve, Drawing, Guide, GuideKind, Ruler};
use crate::text::cut;

pub const MOST_PANELS: usize = 12;
const ACROSS: usize = 3;
const LEFT: f64 = 66.0;
const TOP: f64 = 36.0;
const SIZE: [f64; 2] = [330.0, 250.0];
const LEGEND: f64 = 170.0;
const LINE: f64 = 15.0;

/// All drawings are of one measure, and share a legend.
pub fn figure(drawings: &[Drawing]) -> String {
    let Some(first) = drawings.first() else { return String::new() };
    let remarks = drawings.iter().map(|drawing| drawing.remarks.len()).max().unwrap_or(0);
    let [wide, high] = [LEFT + SIZE[0] + 18.0, TOP + SIZE[1] + 56.0 + LINE * remarks as f64];
    let across = if drawings.len() == 4 { 2 } else { drawings.len().min(ACROSS) };
    let moved =
        |x: f64, y: f64, body: String| format!("<g transform='translate({x} {y})'>\n{body}</g>\n");
    let mut body = String::new();
    for (place, drawing) in drawings.iter().enumerate() {
        body += &moved(
            wide * (place % across) as f64 + LEFT,
            high * (place / across) as f64 + TOP,
            panel(drawing),
        );
    }
    let (legend, legend_height) = legend(drawings);
    body += &moved(wide * across as f64, TOP, legend);
    let size = [
        wide * across as f64 + LEGEND,
        (high * drawings.len().div_ceil(across) as f64).max(TOP + legend_height),
    ];
    headless(size, &format!("Mean {}", first.shades.as_ref().unwrap_or(&first.y).title), &body)
}

fn at([x, y]: [f64; 2]) -> [f64; 2] {
    [x * SIZE[0], (1.0 - y) * SIZE[1]]
}

fn path(points: impl IntoIterator<Item = [f64; 2]>, attributes: &str) -> String {
    let corners: Vec<_> = points.into_iter().map(|[x, y]| format!("{x:.1} {y:.1}")).collect();
    format!("<path d='M{}' fill='none' {attributes}/>\n", corners.join("L"))
}

/// From black for the least to white, as in the paper.
fn tile([x, y]: [f64; 2], [width, height]: [f64; 2], shade: f64) -> String {
    format!(
        "<rect x='{x:.1}' y='{y:.1}' width='{:.1}' height='{:.1}' fill='#{grey:02x}{grey:02x}{grey:02x}' shape-rendering='crispEdges'/>\n",
        width + 0.2,
        height + 0.2,
        grey = (shade * 255.0).round() as u8
    )
}

fn frame([width, height]: [f64; 2]) -> String {
    format!("<rect width='{width}' height='{height}' fill='none' stroke='#222'/>\n")
}

fn guide_stroke(kind: GuideKind) -> &'static str {
    match kind {
        GuideKind::Fitted => "stroke='#d55e00' stroke-width='2.2'",
        GuideKind::Theory => "stroke='#e69f00' stroke-width='2' stroke-dasharray='7 4'",
        GuideKind::LowDegree => "stroke='#3d9bd4' stroke-width='2.4' stroke-dasharray='2 3'",
    }
}

/// Shapes tell the curves apart in print too.
fn marker(group: usize, [x, y]: [f64; 2]) -> String {
    let shapes = [
        "m-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0",
        "m-3-3h6v6h-6z",
        "m0-4l4 7h-8z",
        "m0-4l4 4l-4 4l-4-4z",
    ];
    let fill = if (group / shapes.len()).is_multiple_of(2) { colour(group) } else { "white" };
    format!(
        "<path d='M{x:.1} {y:.1}{}' fill='{fill}' stroke='{}'/>\n",
        shapes[group % shapes.len()],
        colour(group)
    )
}

/// Those of a ruler's ticks that have `room` each on a side of this `length`.
fn spaced(ruler: &Ruler, length: f64, room: f64) -> impl Iterator<Item = &(f64, String)> {
    let gaps = ruler.ticks.windows(2).map(|pair| (pair[1].0 - pair[0].0).abs() * length);
    let mean = gaps.sum::<f64>() / (ruler.ticks.len().max(2) - 1) as f64;
    let mut last = f64::MIN;
    let evenly = ruler.ticks.iter().step_by(((room / mean.max(1.0)).ceil() as usize).max(1));
    evenly.filter(move |(place, _)| {
        (place - last) * length >= 0.9 * room && {
            last = *place;
            true
        }
    })
}

fn panel(Drawing { title, x, y, tiles, curves, guides, remarks, .. }: &Drawing) -> String {
    let mut body = text(0.0, -10.0, "font-weight='bold'", &cut(title, 52));
    let longest = x.ticks.iter().map(|(_, label)| label.chars().count().min(14)).max().unwrap_or(0);
    for (place, label) in spaced(x, SIZE[0], 7.0 * longest as f64 + 8.0) {
        let [x, y] = at([*place, 0.0]);
        body += &(path([[x, y], [x, y + 4.0]], "stroke='#222'")
            + &text(x, y + 17.0, "text-anchor='middle'", &cut(label, 14)));
    }
    for (place, label) in spaced(y, SIZE[1], 20.0) {
        let [x, y] = at([0.0, *place]);
        body += &path([[x, y], [SIZE[0], y]], "stroke='#e6e6e6'");
        body += &(path([[x - 4.0, y], [x, y]], "stroke='#222'")
            + &text(x - 7.0, y + 4.0, "text-anchor='end'", &cut(label, 8)));
    }
    body += &text(SIZE[0] / 2.0, SIZE[1] + 35.0, "text-anchor='middle'", &x.title);
    body += &text(
        -SIZE[1] / 2.0,
        16.0 - LEFT,
        "text-anchor='middle' transform='rotate(-90)'",
        &y.title,
    );

    let size = [SIZE[0] / x.ticks.len() as f64, SIZE[1] / y.ticks.len() as f64];
    for (n, own) in tiles.iter().enumerate() {
        let corner = [
            (n % x.ticks.len()) as f64 * size[0],
            SIZE[1] - (1 + n / x.ticks.len()) as f64 * size[1],
        ];
        body += &match own {
            Some((_, shade)) => tile(corner, size, *shade),
            None => text(
                corner[0] + size[0] / 2.0,
                corner[1] + size[1] / 2.0 + 4.0,
                "text-anchor='middle'",
                "×",
            ),
        };
    }
    for Guide { kind, points } in guides {
        let sparse = points.iter().step_by(5).chain(points.last());
        body += &path(sparse.copied().map(at), guide_stroke(*kind));
    }
    for (group, Curve { points, .. }) in
        curves.iter().enumerate().filter(|(_, curve)| !curve.points.is_empty())
    {
        let stroke = format!("stroke='{}' stroke-width='1.5'", colour(group));
        body += &path(points.iter().map(|&[x, _, mean, _]| at([x, mean])), &stroke);
        for &[x, low, mean, high] in points {
            body += &(path([at([x, low]), at([x, high])], &stroke) + &marker(group, at([x, mean])));
        }
    }
    for (line, remark) in remarks.iter().enumerate() {
        body += &text(
            -30.0,
            SIZE[1] + 55.0 + LINE * line as f64,
            "font-size='10.5' fill='#555'",
            remark,
        );
    }
    body + &frame(SIZE)
}

/// With its height.
fn legend(drawings: &[Drawing]) -> (String, f64) {
    const BAR: [f64; 2] = [14.0, 150.0];
    let (mut body, mut y) = (String::new(), 6.0);
    if let Some(shades) = &drawings[0].shades {
        for step in (0..50).map(f64::from) {
            body += &tile([0.0, BAR[1] * step / 50.0], [BAR[0], BAR[1] / 50.0], 1.0 - step / 49.0);
        }
        for (place, label) in spaced(shades, BAR[1], 14.0) {
            body += &text(BAR[0] + 6.0, BAR[1] * (1.0 - place) + 4.0, "", label);
        }
        body += &(frame(BAR) + &text(0.0, -10.0, "", &format!("mean {}", shades.title)));
        y = BAR[1] + 30.0;
    }
    let curves = drawings[0].curves.iter().enumerate();
    let curves = curves.map(|(group, curve)| {
        (&*curve.name, format!("stroke='{}' stroke-width='1.5'", colour(group)), Some(group))
    });
    let is_drawn = |kind: &GuideKind| {
        drawings.iter().flat_map(|own| &own.guides).any(|guide| guide.kind == *kind)
    };
    let guides = GuideKind::ALL
        .into_iter()
        .filter(is_drawn)
        .map(|kind| (kind.name(), guide_stroke(kind).into(), None));
    for (name, stroke, group) in curves.chain(guides) {
        body += &(path([[0.0, y], [24.0, y]], &stroke) + &text(30.0, y + 4.0, "", &cut(name, 20)));
        body.extend(group.map(|group| marker(group, [12.0, y])));
        y += 18.0;
    }
    if drawings[0].shades.is_none() {
        body += &text(0.0, y + 8.0, "font-size='10.5' fill='#555'", "mean ± standard error");
    }
    (body, y + 20.0)
}
