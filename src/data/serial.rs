//! Warns if neighbouring rows are correlated, as in a time series. The p-values take the rows to be
//! independent, and a few random walks look like a sure finding to them.
//!
//! Sorting independent rows, by a class or by a column, also makes neighbours alike, but changes no
//! p-value. There a row resembles the next one no more than one a few rows on. In a time series it
//! does, so that is what is tested, by the signs of the differences, which no outlier can sway.

use super::dataset::Dataset;
use crate::measures::normal_quantile;
use crate::table::TableRow;
use crate::text::{counted, some_of, thousands};
use crate::warning::{Warning, WarningKind};

/// The next row is compared with the row this far on. A longer lag would take small sorted classes
/// for a series; with this one, classes of about 20 rows or more pass.
const LAG: usize = 4;
/// The next row must be the nearer one in this share of the comparisons more than it is the farther.
/// An autoregressive series gets there at a correlation of about 0.4, and a random walk has 0.45.
const LEAST_EXCESS: f64 = 0.16;
/// The chance that any column of independent rows is warned of is at most about this.
const FALSE_ALARM_RATE: f64 = 0.005;
/// A column runs one way if this share of its changes have the same sign. That leaves room for
/// sorting within classes of ten rows.
const ONE_WAY_SHARE: f64 = 0.9;
/// A column's trend is judged over this part of the table. Gaussian rows that are sorted by one
/// column rise over it in any other whose correlation with that is about 0.95 or more.
const PARTS_FOR_TREND: usize = 4;
/// This many comparisons measure the excess to about 0.02.
const MOST_COMPARISONS: usize = 2048;

/// How often a column has risen, and how often it has fallen.
#[derive(Clone, Default)]
struct Changes {
    rises: f64,
    falls: f64,
}

impl Changes {
    fn add(&mut self, from: f32, to: f32) {
        self.rises += f64::from(to > from);
        self.falls += f64::from(to < from);
    }

    fn run_one_way(&self) -> bool {
        self.rises.max(self.falls) > ONE_WAY_SHARE * (self.rises + self.falls)
    }
}

/// What the comparisons have shown of one column.
#[derive(Clone, Default)]
struct Tally {
    comparisons: f64,
    /// How often the next row was nearer than the later one, less how often it was farther.
    excess: f64,
    /// From each row to the next, and to one much further on.
    steps: Changes,
    trend: Changes,
}

impl Tally {
    fn compare(&mut self, value: f32, next: f32, later: f32) {
        self.comparisons += 1.0;
        self.excess += f64::from((later - value).abs().total_cmp(&(next - value).abs()) as i8);
        self.steps.add(value, next);
    }

    /// For independent rows each sign has mean 0, and their sum a variance of at most about their
    /// number. It must be `least_z` standard deviations above 0, and large enough to matter.
    fn is_serial(&self, least_z: f64) -> bool {
        self.excess > least_z * self.comparisons.sqrt()
            && self.excess > LEAST_EXCESS * self.comparisons
    }
}

fn tally_columns(data: &Dataset) -> Vec<Tally> {
    let table = &data.table;
    let starts = table.len().saturating_sub(LAG);
    let mut tallies = vec![Tally::default(); table.dims()];
    for start in (0..starts).step_by(starts.div_ceil(MOST_COMPARISONS).max(1)) {
        let rows = [start, start + 1, start + LAG];
        let [values, next, later] = rows.map(|row| table.store.row(row));
        let far_row = start + table.len() / PARTS_FOR_TREND;
        let far = (far_row < table.len()).then(|| table.store.row(far_row));
        for (column, tally) in tallies.iter_mut().enumerate() {
            if rows.iter().any(|&row| data.is_filled(TableRow(row), column)) {
                continue;
            }
            tally.compare(values[column], next[column], later[column]);
            if let Some(far) = &far {
                tally.trend.add(values[column], far[column]);
            }
        }
    }
    tallies
}

/// It looks at the rows that are searched, since the p-values are about those. A sparse sample of a
/// series that soon forgets its past is as good as independent.
pub fn serial_warning(data: &Dataset) -> Option<Warning> {
    let table = &data.table;
    let tallies = tally_columns(data);
    // A column that the rows were sorted by is no series, and nor is one that closely follows it.
    let has_sort_key = tallies.iter().any(|tally| tally.steps.run_one_way());
    let is_sorted =
        |tally: &Tally| tally.steps.run_one_way() || (has_sort_key && tally.trend.run_one_way());
    let least_z = -normal_quantile(FALSE_ALARM_RATE / table.dims() as f64);

    let mut serial = Vec::new();
    for (name, tally) in data.columns().iter().zip(&tallies) {
        if tally.is_serial(least_z) && !is_sorted(tally) {
            serial.push(name);
        }
    }
    let message = format!(
        "neighbouring rows are correlated, as in a time series, in {} of {}: {}; the p-values need independent rows, and do not hold",
        thousands(serial.len()),
        counted(table.dims(), "column"),
        some_of(&serial)
    );
    (!serial.is_empty()).then(|| Warning::new(WarningKind::Serial, message))
}
