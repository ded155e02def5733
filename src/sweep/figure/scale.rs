//! Where a key's values, and a measure's, lie along a side of the unit square.

use crate::measures::ticks;
use crate::preset::{Axis, Measure, number};
use crate::sweep::Plan;
use crate::sweep::plan::shown;

/// A side as it is drawn: its title, and labels at places from 0 to 1.
#[derive(Clone, Default)]
pub struct Ruler {
    pub title: String,
    pub ticks: Vec<(f64, String)>,
}

/// A key's values.
pub struct Scale {
    pub key: String,
    labels: Vec<String>,
    pub places: Vec<f64>,
    /// Empty unless they are positive numbers in order, the same across the panel.
    pub numbers: Vec<f64>,
}

impl Scale {
    /// Each of `runs` lists cells along it. A heat map's tiles are all of one size.
    pub fn new(axis: Option<&Axis>, runs: &[Vec<usize>], is_even: bool, plan: &Plan) -> Self {
        let Some(Axis { key, values }) = axis else {
            return Self {
                key: String::new(),
                labels: vec![String::new()],
                places: vec![0.5],
                numbers: Vec::new(),
            };
        };
        let along = |run: &Vec<usize>| -> Option<Vec<f64>> {
            run.iter().map(|&cell| number(&plan.cells[cell][key])).collect()
        };
        let is_ordered =
            |all: &Vec<f64>| all.is_sorted_by(|a, b| a < b) || all.is_sorted_by(|a, b| a > b);
        let own = along(&runs[0]).filter(|own| {
            is_ordered(own) && runs.iter().all(|run| along(run).as_ref() == Some(own))
        });
        let own = own.unwrap_or_default();
        let is_positive = own.iter().all(|&number| number > 0.0);
        let positions: Vec<f64> = match own[..] {
            [first, .., last] if !is_even => {
                let is_log = is_positive && (last / first).ln().abs() > 2.0;
                own.iter().map(|&number| if is_log { number.ln() } else { number }).collect()
            }
            _ => (0..values.len()).map(|i| i as f64).collect(),
        };
        let (first, span) = (positions[0], positions[values.len() - 1] - positions[0]);
        let margin = if is_even { 0.5 / values.len() as f64 } else { 0.04 };
        Self {
            key: key.clone(),
            labels: values.iter().map(shown).collect(),
            places: positions
                .iter()
                .map(|at| margin + (1.0 - 2.0 * margin) * (at - first) / span)
                .collect(),
            numbers: if is_positive { own } else { Vec::new() },
        }
    }

    pub fn len(&self) -> usize {
        self.places.len()
    }

    pub fn ruler(&self) -> Ruler {
        Ruler {
            title: self.key.clone(),
            ticks: self.places.iter().copied().zip(self.labels.clone()).collect(),
        }
    }

    fn logs(&self) -> Vec<f64> {
        self.numbers.iter().map(|number| number.ln()).collect()
    }

    pub fn place_of(&self, number: f64) -> Option<f64> {
        interpolated(number.ln(), &self.logs(), &self.places)
    }

    pub fn number_at(&self, place: f64) -> Option<f64> {
        interpolated(place, &self.places, &self.logs()).map(f64::exp)
    }

    /// At a fractional position among the values.
    pub fn number_between(&self, position: f64) -> Option<f64> {
        let positions: Vec<f64> = (0..self.len()).map(|i| i as f64).collect();
        interpolated(position, &positions, &self.logs()).map(f64::exp)
    }
}

/// Along straight pieces, of which the first and the last go on for ever. `xs` are in order.
pub fn interpolated(x: f64, xs: &[f64], ys: &[f64]) -> Option<f64> {
    let pieces = xs.len().min(ys.len()).checked_sub(1).filter(|&pieces| pieces > 0)?;
    let i = (0..pieces).find(|&i| (xs[i + 1] - x) * (xs[1] - xs[0]) >= 0.0).unwrap_or(pieces - 1);
    Some(ys[i] + (ys[i + 1] - ys[i]) * (x - xs[i]) / (xs[i + 1] - xs[i]))
}

/// A measure's values, on one scale in every panel.
pub struct Gauge {
    measure: Measure,
    /// Of the decimal logarithm, for a power.
    range: (f64, f64),
}

impl Gauge {
    /// `extent` is that of its means, and `margin` a share of it to leave at each end.
    pub fn new(measure: Measure, extent: Option<(f64, f64)>, margin: f64) -> Self {
        let (low, high) = match extent.filter(|_| !measure.is_success()) {
            Some((low, high)) if measure.is_power() => (low.log10() - 0.1, high.log10() + 0.1),
            Some((low, high)) if measure == Measure::Index && low < high => (low, high),
            Some((low, high)) if low < 0.0 || high > 0.0 => (low.min(0.0), high.max(0.0)),
            _ => (0.0, 1.0),
        };
        Self { measure, range: (low - margin * (high - low), high + margin * (high - low)) }
    }

    pub fn place_of(&self, value: f64) -> f64 {
        let value =
            if self.measure.is_power() { value.max(f64::MIN_POSITIVE).log10() } else { value };
        (value - self.range.0) / (self.range.1 - self.range.0)
    }

    pub fn ruler(&self) -> Ruler {
        let (low, high) = self.range;
        let marks = if self.measure.is_power() {
            let digits: &[f64] = match high - low {
                ..0.7 => &[1.0, 1.5, 2.0, 3.0, 4.0, 5.0, 7.0],
                ..2.5 => &[1.0, 2.0, 5.0],
                _ => &[1.0],
            };
            let decades = low.floor() as i32..=high as i32;
            let values = decades
                .flat_map(|decade| digits.iter().map(move |digit| digit * 10f64.powi(decade)));
            values.map(|value| (value, shown(&value.into()))).collect()
        } else {
            ticks(self.range, 6.0)
        };
        let placed = marks.into_iter().map(|(value, label)| (self.place_of(value), label));
        let ticks = placed.filter(|(place, _)| (-1e-9..=1.0 + 1e-9).contains(place)).collect();
        Ruler { title: self.measure.name().replace('_', " "), ticks }
    }
}
