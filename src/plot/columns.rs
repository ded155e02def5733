//! Small plots of single columns in the file's units, with the members above an axis and the rest
//! below it.

use super::svg::{MEMBERS_COLOUR, REST_COLOUR, THRESHOLD_STROKE, document, text};
use crate::data::Dataset;
use crate::measures::ticks;
use crate::model::Finding;
use crate::model::explanation::ColumnContrast;

/// The width and height of a plot, in pixels.
const SIZE: [f64; 2] = [280.0, 150.0];
/// The bars lie between these edges, which leave room for half a tick's label.
const LEFT: f64 = 18.0;
const RIGHT: f64 = 262.0;
/// The line from which the members' bars rise and the rest's hang, and the length of the tallest.
const MIDDLE: f64 = 62.0;
const TALLEST_BAR: f64 = 46.0;
/// The line that has the ticks.
const AXIS: f64 = 126.0;
const MOST_BARS: usize = 32;
const MOST_TICKS: f64 = 5.0;
/// At most this many members are read, and as many other rows. More would not change the picture.
const SAMPLED_ROWS: usize = 3000;
/// This share of the values at each end is drawn in the outermost bars, so that a stray value does
/// not squeeze all others into one.
const TRIMMED_SHARE: f64 = 0.005;

/// The SVG of each of these columns. `scores` are the finding's, for every row of the table.
pub fn members_against_the_rest(
    finding: &Finding,
    columns: &[&ColumnContrast],
    scores: &[f64],
    data: &Dataset,
) -> Vec<String> {
    let position =
        |column: &&ColumnContrast| data.columns().iter().position(|own| *own == column.name);
    let Some(positions) = columns.iter().map(position).collect::<Option<Vec<_>>>() else {
        return Vec::new();
    };
    let [members, rest] = [true, false].map(|membership| {
        let rows = (0..scores.len()).filter(|&row| finding.is_member(scores[row]) == membership);
        sorted_samples(rows, &positions, data)
    });
    let rule = finding.explanation.as_ref().and_then(|explanation| explanation.rule.as_ref());
    let mut plots = Vec::new();
    for ((column, members), rest) in columns.iter().zip(&members).zip(&rest) {
        let thresholds = rule.iter().flat_map(|rule| &rule.thresholds);
        let thresholds = thresholds.filter(|own| own.column == column.name).map(|own| own.value);
        plots.push(plot(&column.name, members, rest, thresholds));
    }
    plots
}

/// For each column, its values in an evenly spaced sample of the rows, in rising order.
fn sorted_samples(
    rows: impl Iterator<Item = usize> + Clone,
    columns: &[usize],
    data: &Dataset,
) -> Vec<Vec<f64>> {
    let table = data.before_transforms();
    let stride = rows.clone().count().div_ceil(SAMPLED_ROWS).max(1);
    let mut samples = vec![Vec::new(); columns.len()];
    for row in rows.step_by(stride) {
        let stored = table.store.row(row);
        for (sample, &column) in samples.iter_mut().zip(columns) {
            sample.push(table.frame.value(stored[column], column));
        }
    }
    for sample in &mut samples {
        sample.sort_by(f64::total_cmp);
    }
    samples
}

/// The bars of a histogram, which have equal widths.
struct Bins {
    low: f64,
    width: f64,
    count: usize,
}

impl Bins {
    /// Bins that cover nearly all of each sorted sample.
    fn covering(samples: [&[f64]; 2]) -> Self {
        let mut low = f64::INFINITY;
        let mut high = f64::NEG_INFINITY;
        for sample in samples.into_iter().filter(|sample| !sample.is_empty()) {
            let trimmed = (TRIMMED_SHARE * sample.len() as f64) as usize;
            low = low.min(sample[trimmed]);
            high = high.max(sample[sample.len() - 1 - trimmed]);
        }
        // Bars that took unequal numbers of a column's possible values would look like a comb. So
        // each takes a whole number of the smallest steps between values.
        let mut values = samples.concat();
        values.sort_by(f64::total_cmp);
        let steps = values.windows(2).map(|pair| pair[1] - pair[0]).filter(|&step| step > 0.0);
        let span = if high > low { high - low } else { 1.0 };
        let step = steps.fold(span, f64::min).max(span * f64::EPSILON);
        let width = ((span / step + 1.0) / MOST_BARS as f64).ceil() * step;
        let count = ((span + step / 2.0) / width) as usize + 1;
        Self { low: low - step / 2.0, width, count: count.min(MOST_BARS + 1) }
    }

    fn high(&self) -> f64 {
        self.low + self.width * self.count as f64
    }

    fn x_pixel(&self, value: f64) -> f64 {
        LEFT + (value - self.low) / (self.high() - self.low) * (RIGHT - LEFT)
    }

    /// The path of a sample's bars. The tallest has this signed `length`, which is negative upwards.
    fn bars(&self, sample: &[f64], length: f64) -> String {
        let mut counts = vec![0usize; self.count];
        for value in sample {
            counts[(((value - self.low) / self.width) as usize).min(self.count - 1)] += 1;
        }
        let tallest = counts.iter().copied().max().unwrap_or(0);
        let width = (RIGHT - LEFT) / self.count as f64;
        let mut path = String::new();
        for (bar, &count) in counts.iter().enumerate().filter(|&(_, &count)| count > 0) {
            // Even a single row gets a pixel.
            let height = length * (count as f64 / tallest as f64).max(1.0 / TALLEST_BAR);
            let left = LEFT + bar as f64 * width;
            path += &format!("M{left:.1} {MIDDLE}v{height:.1}h{:.1}V{MIDDLE}", width - 0.6);
        }
        path
    }
}

fn plot(
    name: &str,
    members: &[f64],
    rest: &[f64],
    thresholds: impl Iterator<Item = f64>,
) -> String {
    let bins = Bins::covering([members, rest]);
    let mut body = String::new();
    for (sample, length, colour) in
        [(members, -TALLEST_BAR, MEMBERS_COLOUR), (rest, TALLEST_BAR, REST_COLOUR)]
    {
        body += &format!("<path d='{}' fill='{colour}'/>\n", bins.bars(sample, length));
    }
    body += &text(LEFT, MIDDLE - TALLEST_BAR - 4.0, &format!("fill='{MEMBERS_COLOUR}'"), "members");
    body += &text(LEFT, MIDDLE + TALLEST_BAR + 13.0, "fill='#5f5f5f'", "the rest");

    let mut axes = format!("M{LEFT} {MIDDLE}H{RIGHT}M{LEFT} {AXIS}H{RIGHT}");
    for (value, label) in ticks((bins.low, bins.high()), MOST_TICKS) {
        let x = bins.x_pixel(value);
        axes += &format!("M{x:.1} {AXIS}v4");
        body += &text(x, AXIS + 17.0, "text-anchor='middle'", &label);
    }
    body += &format!("<path d='{axes}' stroke='#222' stroke-width='0.7'/>\n");
    let top = MIDDLE - TALLEST_BAR;
    let bottom = MIDDLE + TALLEST_BAR;
    for x in thresholds.map(|value| bins.x_pixel(value)).filter(|x| (LEFT..=RIGHT).contains(x)) {
        body += &format!("<path d='M{x:.1} {top}V{bottom}' {THRESHOLD_STROKE}/>\n");
    }
    document(SIZE, &format!("{name}, of the members and of the rest"), &body)
}
