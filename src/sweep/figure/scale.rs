//! Maps the values of a key, or of a measure, to positions from 0 to 1.

use super::drawing::Ruler;
use crate::measures::ticks;
use crate::preset::{Axis, Measure, number};
use crate::sweep::plan::{Plan, label};
use crate::sweep::summary::Summary;

/// The share of a side that is left free at each end, so that no curve touches the frame.
const CURVE_MARGIN: f64 = 0.04;

/// The values of a swept key along one side of a panel.
pub struct KeyScale {
    pub key: String,
    labels: Vec<String>,
    pub positions: Vec<f64>,
    /// The values as numbers. This is empty unless they are positive, in order, and the same
    /// throughout the panel, which is what fitting a power law needs.
    pub numbers: Vec<f64>,
}

impl KeyScale {
    /// Spaces the values evenly, since a heat map's tiles are all of one size. Each of `lines` lists
    /// cells along this side.
    pub fn for_tiles(axis: Option<&Axis>, lines: &[Vec<usize>], plan: &Plan) -> Self {
        let Some(axis) = axis else { return Self::single_point() };
        let half_tile = 0.5 / axis.values.len() as f64;
        Self::new(
            axis,
            ordered_numbers(&axis.key, lines, plan),
            &indices(axis.values.len()),
            half_tile,
        )
    }

    /// Spaces numbers by their size, and on a log scale if they span more than a factor of e².
    pub fn for_curves(axis: Option<&Axis>, lines: &[Vec<usize>], plan: &Plan) -> Self {
        let Some(axis) = axis else { return Self::single_point() };
        let numbers = ordered_numbers(&axis.key, lines, plan);
        let spacing = match numbers[..] {
            [first, .., last] if all_positive(&numbers) && (last / first).ln().abs() > 2.0 => {
                logarithms(&numbers)
            }
            [_, _, ..] => numbers.clone(),
            _ => indices(axis.values.len()),
        };
        Self::new(axis, numbers, &spacing, CURVE_MARGIN)
    }

    /// Stretches `spacing` to fill the side, apart from a margin at each end.
    fn new(axis: &Axis, numbers: Vec<f64>, spacing: &[f64], margin: f64) -> Self {
        let first = spacing[0];
        let span = spacing[spacing.len() - 1] - first;
        let position = |value: &f64| margin + (1.0 - 2.0 * margin) * (value - first) / span;
        Self {
            key: axis.key.clone(),
            labels: axis.values.iter().map(label).collect(),
            positions: spacing.iter().map(position).collect(),
            numbers: if all_positive(&numbers) { numbers } else { Vec::new() },
        }
    }

    /// The scale of a sweep in which no key varies.
    fn single_point() -> Self {
        Self {
            key: String::new(),
            labels: vec![String::new()],
            positions: vec![0.5],
            numbers: Vec::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.positions.len()
    }

    pub fn ruler(&self) -> Ruler {
        let ticks = self.positions.iter().copied().zip(self.labels.clone()).collect();
        Ruler { title: self.key.clone(), ticks }
    }

    /// This and the next two interpolate geometrically between the key's values.
    pub fn position_of(&self, number: f64) -> Option<f64> {
        interpolate(number.ln(), &logarithms(&self.numbers), &self.positions)
    }

    pub fn number_at(&self, position: f64) -> Option<f64> {
        interpolate(position, &self.positions, &logarithms(&self.numbers)).map(f64::exp)
    }

    /// The number at a fractional index: 0.5 is halfway between the first value and the second.
    pub fn number_at_index(&self, index: f64) -> Option<f64> {
        interpolate(index, &indices(self.len()), &logarithms(&self.numbers)).map(f64::exp)
    }
}

/// The key's values along a line of cells, if they are numbers that only rise or only fall, and are
/// the same in every line. A formula in d may differ from line to line. Otherwise this is empty.
fn ordered_numbers(key: &str, lines: &[Vec<usize>], plan: &Plan) -> Vec<f64> {
    let numbers_along = |line: &Vec<usize>| -> Option<Vec<f64>> {
        line.iter().map(|&cell| number(&plan.cells[cell][key])).collect()
    };
    let Some(numbers) = numbers_along(&lines[0]) else { return Vec::new() };
    let is_ordered = numbers.is_sorted_by(|a, b| a < b) || numbers.is_sorted_by(|a, b| a > b);
    let is_shared = lines.iter().all(|line| numbers_along(line).as_ref() == Some(&numbers));
    if is_ordered && is_shared { numbers } else { Vec::new() }
}

fn all_positive(numbers: &[f64]) -> bool {
    numbers.iter().all(|&number| number > 0.0)
}

fn logarithms(numbers: &[f64]) -> Vec<f64> {
    numbers.iter().map(|number| number.ln()).collect()
}

fn indices(len: usize) -> Vec<f64> {
    (0..len).map(|index| index as f64).collect()
}

/// Linear interpolation, which extends the first and the last segment without end. `xs` may rise or
/// fall. There must be at least two points.
pub fn interpolate(x: f64, xs: &[f64], ys: &[f64]) -> Option<f64> {
    let last_segment = xs.len().min(ys.len()).checked_sub(2)?;
    let direction = xs[1] - xs[0];
    let i = (0..last_segment).find(|&i| (xs[i + 1] - x) * direction >= 0.0).unwrap_or(last_segment);
    Some(ys[i] + (ys[i + 1] - ys[i]) * (x - xs[i]) / (xs[i + 1] - xs[i]))
}

/// The values of a measure, on one scale for every panel.
pub struct MeasureScale {
    pub measure: Measure,
    /// The values at positions 0 and 1. On a log scale, these are their decimal logarithms.
    low: f64,
    high: f64,
}

impl MeasureScale {
    /// Covers the means.
    pub fn for_shades(measure: Measure, summary: &Summary) -> Self {
        Self::new(measure, summary.range(measure, 0.0), 0.0)
    }

    /// Covers the means and their error bars, with a margin.
    pub fn for_curves(measure: Measure, summary: &Summary) -> Self {
        Self::new(measure, summary.range(measure, 1.0), CURVE_MARGIN)
    }

    fn new(measure: Measure, range: Option<(f64, f64)>, margin: f64) -> Self {
        /// A log scale reaches this many decades beyond its values, so that it never has length 0.
        const LOG_PADDING: f64 = 0.1;
        let (low, high) = match range {
            _ if measure.is_success() => (0.0, 1.0),
            Some((low, high)) if measure.follows_power_law() => {
                (low.log10() - LOG_PADDING, high.log10() + LOG_PADDING)
            }
            // An index has no natural zero. Any other linear scale includes 0.
            Some((low, high)) if measure == Measure::Index && low < high => (low, high),
            Some((low, high)) if low < 0.0 || high > 0.0 => (low.min(0.0), high.max(0.0)),
            _ => (0.0, 1.0),
        };
        Self { measure, low: low - margin * (high - low), high: high + margin * (high - low) }
    }

    pub fn position_of(&self, value: f64) -> f64 {
        let is_log = self.measure.follows_power_law();
        let value = if is_log { value.max(f64::MIN_POSITIVE).log10() } else { value };
        (value - self.low) / (self.high - self.low)
    }

    pub fn ruler(&self) -> Ruler {
        const LINEAR_TICKS: f64 = 6.0;
        /// Rounding must not lose a tick that lies at the very end.
        const TOLERANCE: f64 = 1e-9;
        let candidates = if self.measure.follows_power_law() {
            self.log_ticks()
        } else {
            ticks((self.low, self.high), LINEAR_TICKS)
        };
        let mut ruler = Ruler { title: self.measure.name().replace('_', " "), ticks: Vec::new() };
        for (value, text) in candidates {
            let position = self.position_of(value);
            if (-TOLERANCE..=1.0 + TOLERANCE).contains(&position) {
                ruler.ticks.push((position, text));
            }
        }
        ruler
    }

    /// Round values with their labels. The fewer decades the scale spans, the more each one gets.
    fn log_ticks(&self) -> Vec<(f64, String)> {
        let multiples: &[f64] = match self.high - self.low {
            ..0.7 => &[1.0, 1.5, 2.0, 3.0, 4.0, 5.0, 7.0],
            ..2.5 => &[1.0, 2.0, 5.0],
            _ => &[1.0],
        };
        let mut ticks = Vec::new();
        for decade in self.low.floor() as i32..=self.high as i32 {
            for multiple in multiples {
                let value = multiple * 10f64.powi(decade);
                ticks.push((value, label(&value.into())));
            }
        }
        ticks
    }
}
