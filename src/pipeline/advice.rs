//! Warns of what a search would find before any hidden group: codes, long tails, a common size and
//! known groups. Each warning ends in an option that can be pasted.

use std::collections::HashMap;

use super::advice_sample::{AdviceSample, centred, mean, percentiles};
use super::carried::{CarriedColumn, CarriedColumns};
use super::coding::category_of;
use super::column_stats::FEWEST_ROWS_PER_LEVEL;
use super::role::ColumnRole;
use super::settings::{DataSettings, TransformKind};
use super::transposed;
use super::value_summary::ValueSummary;
use crate::table::{MOST_LEVELS, Table};
use crate::text::{MOST_PASTED, counted, pasteable_list, quoted, some_of, thousands};
use crate::warning::{Warning, WarningKind};

/// With fewer rows, percentiles and correlations are too rough to advise by.
const FEWEST_ROWS: usize = 40;
/// The table holds f32, so a value comes back with a relative error of up to about this.
const F32_ERROR: f64 = 1e-6;

/// Looks at a table before any transform.
pub struct Adviser<'a> {
    table: &'a Table,
    /// The names of the table's columns that are columns of the file.
    names: &'a [String],
    /// The positions of those that are to be searched.
    searched: Vec<usize>,
    carried: &'a CarriedColumns,
    sample: AdviceSample,
}

impl<'a> Adviser<'a> {
    pub fn new(table: &'a Table, names: &'a [String], carried: &'a CarriedColumns) -> Self {
        let given = carried.columns.iter().filter(|column| column.role == ColumnRole::Given);
        let given: Vec<&String> = given.map(|column| &column.name).collect();
        let searched: Vec<_> =
            (0..names.len()).filter(|&own| !given.contains(&&names[own])).collect();
        Self { table, names, sample: AdviceSample::of(table, &searched), searched, carried }
    }

    pub fn warnings(&self, settings: &DataSettings) -> Vec<Warning> {
        let mut warnings = Vec::new();
        if !settings.reading.transpose {
            let Self { table, names, carried, sample, .. } = self;
            warnings.extend(transposed::warning(table.len(), names, carried, sample));
        }
        let is_untouched =
            settings.transform == TransformKind::None && settings.counts.given().is_none();
        warnings.extend(self.counts().filter(|_| is_untouched).or_else(|| self.few_levels()));
        if self.sample.len() < FEWEST_ROWS || self.searched.is_empty() {
            return warnings;
        }
        if settings.transform == TransformKind::None {
            warnings.extend(self.skewed().or_else(|| self.size_effect()));
        }
        if settings.given.is_empty() && settings.adjust.is_empty() {
            warnings.extend(self.known_groups());
        }
        warnings
    }

    /// Suggests the preset for counts, if there are many columns of whole numbers with long tails.
    fn counts(&self) -> Option<Warning> {
        /// A table of this many columns may be of genes, if most of its cells are zero.
        const FEWEST_SPARSE_COLUMNS: usize = 20;
        /// So may a table of this many, even if none is.
        const FEWEST_DENSE_COLUMNS: usize = 100;
        /// Ratings and codes do not reach this multiple of their median.
        const LONG_TAIL: f64 = 8.0;
        let values = self.sample.columns.iter().flatten().copied().map(snapped_to_whole);
        // Most tables show at once that they hold no counts.
        if values.clone().any(|value| value < 0.0) {
            return None;
        }
        let mut values: Vec<f64> = values.collect();
        let summary = ValueSummary::of(&values);
        let fewest_columns =
            if summary.are_mostly_zero() { FEWEST_SPARSE_COLUMNS } else { FEWEST_DENSE_COLUMNS };
        values.retain(|&value| value > 0.0);
        if !summary.are_counts() || self.searched.len() < fewest_columns || values.is_empty() {
            return None;
        }
        let [median] = percentiles(&values, [50]);
        let message =
            "the columns look like counts; if they are of genes in cells, add --preset counts";
        let has_long_tail = summary.largest() >= LONG_TAIL * median;
        has_long_tail.then(|| Warning::new(WarningKind::Counts, message))
    }

    /// Names the columns that hold a few whole numbers, as codes do. There are gaps between such
    /// values, and a search finds those first.
    fn few_levels(&self) -> Option<Warning> {
        let table = self.table;
        let is_coded = |&&column: &&usize| {
            let mut levels = Vec::new();
            for row in 0..table.len() {
                let value = table.store.row(row)[column];
                if !levels.contains(&value) {
                    levels.push(value);
                }
                if levels.len() > MOST_LEVELS {
                    return false;
                }
            }
            levels.len() > 1
                && table.len() >= FEWEST_ROWS_PER_LEVEL * levels.len()
                && levels.iter().all(|&level| table.frame.value(level, column).fract() == 0.0)
        };
        let coded: Vec<_> =
            self.searched.iter().filter(is_coded).map(|&own| &self.names[own]).collect();
        let mut message = format!(
            "whole numbers with few levels are searched as measurements: {}",
            some_of(&coded)
        );
        if coded.len() <= MOST_PASTED && coded.len() < self.searched.len() {
            let list = pasteable_list(&coded);
            message += &format!("; if they are codes, add --exclude {list} or --given {list}");
        }
        (!coded.is_empty()).then(|| Warning::new(WarningKind::FewLevels, message))
    }

    /// Suggests a transform if most columns are counts or amounts with a long upper tail, since every
    /// finding would then be such a tail.
    fn skewed(&self) -> Option<Warning> {
        let mut skewed = Vec::new();
        for (values, &column) in self.sample.columns.iter().zip(&self.sample.positions) {
            if values.iter().any(|&value| value < -self.rounding(column)) {
                continue;
            }
            let [low, middle, high] = percentiles(values, [5, 50, 95]);
            if low < middle && high - middle > 4.0 * (middle - low) {
                skewed.push(column);
            }
        }
        if 2 * skewed.len() <= self.sample.columns.len() {
            return None;
        }
        let message = format!(
            "{} of {} have a long upper tail, which may be all that is found: {}; try {}",
            thousands(skewed.len()),
            counted(self.sample.columns.len(), "column"),
            some_of(&Vec::from_iter(skewed.iter().map(|&column| &self.names[column]))),
            self.logarithm_option(&skewed),
        );
        Some(Warning::new(WarningKind::Skewed, message))
    }

    /// A zero comes back from f32 up to this far to either side.
    fn rounding(&self, column: usize) -> f64 {
        F32_ERROR * self.table.frame.shift[column].abs()
    }

    /// The options that take the logarithm of at least these columns, and that no row refuses.
    fn logarithm_option(&self, wanted: &[usize]) -> String {
        let mut least = vec![f32::INFINITY; self.names.len()];
        self.table.store.for_each_row(0..self.table.len(), |_, row| {
            for (least, &value) in least.iter_mut().zip(row) {
                *least = least.min(value);
            }
        });
        let least = |column: usize| self.table.frame.value(least[column], column);
        let logarithm_of = |columns: &[usize]| {
            if columns.iter().all(|&column| least(column) > self.rounding(column)) {
                return Some("--set data.transform=log");
            }
            let has_no_negatives =
                columns.iter().all(|&column| least(column) >= -self.rounding(column));
            has_no_negatives.then_some("--set data.transform=log1p")
        };
        if let Some(option) = logarithm_of(&Vec::from_iter(0..self.names.len())) {
            return option.into();
        }
        match logarithm_of(wanted) {
            Some(option) if wanted.len() <= MOST_PASTED => {
                let names: Vec<_> = wanted.iter().map(|&column| &self.names[column]).collect();
                format!("{option} --set data.transform_columns={}", pasteable_list(&names))
            }
            _ => "--set data.transform=rank".into(),
        }
    }

    /// Suggests logarithms if the columns grow together and scatter more as they grow, as the lengths
    /// of animals do. Groups then differ in ratios, and fan out from a point where no gap separates
    /// them. Logarithms make them parallel.
    fn size_effect(&self) -> Option<Warning> {
        // The correlations of the scatter with the size are 0.37 before a logarithm and 0.14 after
        // it in Campbell's crabs. Iris and the Palmer penguins have under 0.2 before it.
        const LEAST_CORRELATION_WITH_SIZE: f64 = 0.8;
        const LEAST_GROWTH_OF_SCATTER: f64 = 0.2;
        const LEAST_STANDARD_ERRORS: f64 = 2.5;
        const LEAST_IMPROVEMENT: f64 = 0.1;
        let AdviceSample { columns, positions, .. } = &self.sample;
        if columns.len() < 3 || columns.iter().flatten().any(|&value| value <= 0.0) {
            return None;
        }
        let logs: Vec<Vec<f64>> =
            columns.iter().map(|own| own.iter().map(|x| x.ln()).collect()).collect();
        let rows = 0..self.sample.len();
        let log_size: Vec<f64> =
            rows.map(|row| mean(&Vec::from_iter(logs.iter().map(|own| own[row])))).collect();
        let with_size: Vec<f64> = logs.iter().map(|own| correlation(own, &log_size)).collect();
        if percentiles(&with_size, [50])[0] < LEAST_CORRELATION_WITH_SIZE {
            return None;
        }

        let growth_of_scatter = |columns: &[Vec<f64>], size: &[f64]| {
            let growth = |own: &Vec<f64>| correlation(&distances_from_line(own, size), &log_size);
            mean(&Vec::from_iter(columns.iter().map(growth)))
        };
        let before = growth_of_scatter(columns, &Vec::from_iter(log_size.iter().map(|x| x.exp())));
        let after = growth_of_scatter(&logs, &log_size);
        let by_chance = LEAST_STANDARD_ERRORS / (self.sample.len() as f64).sqrt();
        if before < LEAST_GROWTH_OF_SCATTER.max(by_chance)
            || after.abs() > before - LEAST_IMPROVEMENT
        {
            return None;
        }
        let message = format!(
            "the columns grow together, and scatter more as they grow, which can hide groups that differ in their ratios; try {}",
            self.logarithm_option(positions)
        );
        Some(Warning::new(WarningKind::SizeEffect, message))
    }

    /// Names the carried categories that explain so much of the searched columns that the first
    /// findings are likely to repeat them.
    fn known_groups(&self) -> Option<Warning> {
        /// A shift of one standard deviation between two halves explains this share.
        const LEAST_SHARE: f64 = 0.2;
        const MOST_COLUMNS_TRIED: usize = 50;
        let text = self.carried.columns.iter().filter(|column| column.role == ColumnRole::Text);
        let shares = text
            .take(MOST_COLUMNS_TRIED)
            .filter_map(|own| Some((self.share_explained_by(own)?, own)));
        let (share, column) = shares.max_by(|a, b| a.0.total_cmp(&b.0))?;
        let message = format!(
            "{} explains {:.0}% of the columns' variance, so findings may only repeat it; to search what it does not explain, add --given {}",
            quoted(&column.name),
            100.0 * share,
            pasteable_list(&[&column.name])
        );
        (share >= LEAST_SHARE).then(|| Warning::new(WarningKind::KnownGroups, message))
    }

    /// The mean over the searched columns of their adjusted R² on these categories. It is `None` if
    /// the categories are too small to be given.
    fn share_explained_by(&self, column: &CarriedColumn) -> Option<f64> {
        const FEWEST_ROWS_PER_CATEGORY: usize = 10;
        let mut code_of = HashMap::new();
        let mut codes = Vec::new();
        for &row in &self.sample.file_rows {
            let next = code_of.len();
            codes.push(*code_of.entry(category_of(self.carried.cell(column, row))).or_insert(next));
        }
        let (rows, levels) = (codes.len(), code_of.len());
        if levels < 2 || levels * FEWEST_ROWS_PER_CATEGORY > rows {
            return None;
        }
        let adjusted_r_squared = |values: &Vec<f64>| {
            let values = centred(values);
            let mut sums = vec![(0.0, 0.0); levels];
            for (&code, value) in codes.iter().zip(&values) {
                sums[code].0 += value;
                sums[code].1 += 1.0;
            }
            let between: f64 = sums.iter().map(|(sum, count)| sum * sum / count).sum();
            let r_squared = between / dot(&values, &values).max(f64::MIN_POSITIVE);
            1.0 - (1.0 - r_squared) * (rows - 1) as f64 / (rows - levels) as f64
        };
        Some(mean(&Vec::from_iter(self.sample.columns.iter().map(adjusted_r_squared))))
    }
}

/// The nearest whole number if only the rounding to f32 lies between them, and otherwise the value.
fn snapped_to_whole(value: f64) -> f64 {
    let is_whole = (value - value.round()).abs() <= F32_ERROR * value.abs().max(1.0);
    if is_whole { value.round() } else { value }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// It is 0 if either is constant.
fn correlation(a: &[f64], b: &[f64]) -> f64 {
    let (a, b) = (centred(a), centred(b));
    dot(&a, &b) / (dot(&a, &a).sqrt() * dot(&b, &b).sqrt()).max(f64::MIN_POSITIVE)
}

/// How far each y lies from the least-squares line on x.
fn distances_from_line(y: &[f64], x: &[f64]) -> Vec<f64> {
    let (y, x) = (centred(y), centred(x));
    let slope = dot(&x, &y) / dot(&x, &x).max(f64::MIN_POSITIVE);
    y.iter().zip(&x).map(|(y, x)| (y - slope * x).abs()).collect()
}
