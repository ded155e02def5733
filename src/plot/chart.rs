//! A frame with a title, two axes and a legend, to draw in.

use super::escaped;
use crate::measures::ticks;

/// Okabe and Ito's colours, which colour-blind readers tell apart, and three more.
const COLOURS: [&str; 10] = [
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#c5b800", "#555555",
    "#882255", "#aaaaaa",
];
const SIZE: [f64; 2] = [640.0, 340.0];
const LEFT: f64 = 62.0;
const RIGHT: f64 = 500.0;
const TOP: f64 = 36.0;
const BOTTOM: f64 = 292.0;

pub struct Axis {
    pub title: String,
    pub range: (f64, f64),
    pub ticks: Vec<(f64, String)>,
}

impl Axis {
    pub fn new(title: &str, (low, high): (f64, f64)) -> Self {
        let range = if high > low { (low, high) } else { (low - 1.0, low + 1.0) };
        Self { title: title.into(), range, ticks: ticks(range, 8.0) }
    }

    pub fn share(&self, value: f64) -> f64 {
        (value - self.range.0) / (self.range.1 - self.range.0)
    }
}

pub struct Chart {
    title: String,
    pub axes: [Axis; 2],
    marks: String,
    entries: usize,
}

pub fn colour(group: usize) -> &'static str {
    COLOURS[group % COLOURS.len()]
}

pub fn text(x: f64, y: f64, attributes: &str, words: &str) -> String {
    format!("<text x='{x:.1}' y='{y:.1}' {attributes}>{}</text>\n", escaped(words))
}

pub fn document(size: [f64; 2], title: &str, body: &str) -> String {
    headless(size, title, &(text(12.0, 20.0, "font-size='14' font-weight='bold'", title) + body))
}

/// The title is not drawn.
pub fn headless([width, height]: [f64; 2], title: &str, body: &str) -> String {
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {width} {height}' width='{width}' height='{height}' \
         role='img' font-family='sans-serif' font-size='12' fill='#222'>\n<title>{}</title>\n\
         <rect width='{width}' height='{height}' fill='white'/>\n{body}</svg>\n",
        escaped(title)
    )
}

/// Of a place that is given as shares of the axes.
pub fn point(x: f64, y: f64) -> String {
    format!("{:.1} {:.1}", across(x), up(y))
}

fn across(share: f64) -> f64 {
    LEFT + share * (RIGHT - LEFT)
}

fn up(share: f64) -> f64 {
    BOTTOM - share * (BOTTOM - TOP)
}

impl Chart {
    const DASHED: &str = "stroke='#222' stroke-dasharray='4 3'";

    pub fn new(title: &str, axes: [Axis; 2]) -> Self {
        Self { title: title.into(), axes, marks: String::new(), entries: 0 }
    }

    pub fn path(&mut self, path: &str, attributes: &str) {
        self.marks += &format!("<path d='{path}' {attributes}/>\n");
    }

    pub fn legend(&mut self, name: &str, stroke: &str) {
        const LONGEST: usize = 16;
        let y = TOP + 8.0 + 18.0 * self.entries as f64;
        let cut = name.chars().take(LONGEST).chain(name.chars().nth(LONGEST).map(|_| '…'));
        self.path(&format!("M{} {y}h14", RIGHT + 10.0), stroke);
        self.marks += &text(RIGHT + 30.0, y + 4.0, "", &cut.collect::<String>());
        self.entries += 1;
    }

    pub fn group(&mut self, group: usize, name: &str) {
        self.legend(name, &format!("stroke='{}' stroke-width='10'", colour(group)));
    }

    /// Dashed lines at the bounds on each axis.
    pub fn bounds(&mut self, bounds: [&[Option<f64>]; 2]) {
        let mut path = String::new();
        for (axis, bounds) in bounds.into_iter().enumerate() {
            let shares = bounds.iter().flatten().map(|&bound| self.axes[axis].share(bound));
            for at in shares.filter(|share| (0.0..=1.0).contains(share)) {
                let [from, to] =
                    [0.0, 1.0].map(|end| if axis == 0 { point(at, end) } else { point(end, at) });
                path += &format!("M{from}L{to}");
            }
        }
        if !path.is_empty() {
            self.path(&path, Self::DASHED);
            self.legend("bound", Self::DASHED);
        }
    }

    pub fn finish(self) -> String {
        let ([x, y], mut frame) = (&self.axes, String::new());
        for (tick, label) in &x.ticks {
            frame += &format!("<path d='M{}v5' stroke='#222'/>", point(x.share(*tick), 0.0));
            frame += &text(across(x.share(*tick)), BOTTOM + 18.0, "text-anchor='middle'", label);
        }
        for (tick, label) in &y.ticks {
            frame +=
                &format!("<path d='M{}H{RIGHT}' stroke='#e6e6e6'/>", point(0.0, y.share(*tick)));
            frame += &text(LEFT - 6.0, up(y.share(*tick)) + 4.0, "text-anchor='end'", label);
        }
        frame += &format!("<path d='M{LEFT} {TOP}V{BOTTOM}H{RIGHT}' stroke='#222' fill='none'/>\n");
        frame += &text(across(0.5), BOTTOM + 38.0, "text-anchor='middle'", &x.title);
        frame += &text(-up(0.5), 16.0, "text-anchor='middle' transform='rotate(-90)'", &y.title);
        document(SIZE, &self.title, &(frame + &self.marks))
    }
}
