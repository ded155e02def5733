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
/// A column is a key that the rows were sorted by, perhaps within classes, if this share of its
/// steps go the same way. It leaves room for a new class every ten rows.
const SORTED_SHARE: f64 = 0.9;
/// This many comparisons measure the excess to about 0.02.
const MOST_COMPARISONS: usize = 2048;

/// What the comparisons have shown of one column.
#[derive(Clone, Default)]
struct Tally {
    comparisons: f64,
    /// How often the next row was nearer than the later one, less how often it was farther.
    excess: f64,
    rises: f64,
    falls: f64,
}

impl Tally {
    fn add(&mut self, value: f32, next: f32, later: f32) {
        self.comparisons += 1.0;
        self.excess += f64::from((later - value).abs().total_cmp(&(next - value).abs()) as i8);
        self.rises += f64::from(next > value);
        self.falls += f64::from(next < value);
    }

    /// For independent rows each sign has mean 0, and their sum a variance of at most about their
    /// number. It must be `least_z` standard deviations above 0, and large enough to matter.
    fn is_serial(&self, least_z: f64) -> bool {
        let is_sorted = self.rises.max(self.falls) >= SORTED_SHARE * (self.rises + self.falls);
        !is_sorted
            && self.excess > least_z * self.comparisons.sqrt()
            && self.excess > LEAST_EXCESS * self.comparisons
    }
}

/// It looks at the rows that are searched, since the p-values are about those. A sparse sample of a
/// series that soon forgets its past is as good as independent.
pub fn serial_warning(data: &Dataset) -> Option<Warning> {
    let table = &data.table;
    let starts = table.len().saturating_sub(LAG);
    let mut tallies = vec![Tally::default(); table.dims()];
    for start in (0..starts).step_by(starts.div_ceil(MOST_COMPARISONS).max(1)) {
        let rows = [start, start + 1, start + LAG];
        let [values, next, later] = rows.map(|row| table.store.row(row));
        for (column, tally) in tallies.iter_mut().enumerate() {
            if !rows.iter().any(|&row| data.is_filled(TableRow(row), column)) {
                tally.add(values[column], next[column], later[column]);
            }
        }
    }

    let least_z = -normal_quantile(FALSE_ALARM_RATE / table.dims() as f64);
    let columns = data.columns().iter().zip(&tallies);
    let serial: Vec<_> =
        columns.filter(|(_, tally)| tally.is_serial(least_z)).map(|(name, _)| name).collect();
    let message = format!(
        "neighbouring rows are correlated, as in a time series, in {} of {}: {}; the p-values need independent rows, and do not hold",
        thousands(serial.len()),
        counted(table.dims(), "column"),
        some_of(&serial)
    );
    (!serial.is_empty()).then(|| Warning::new(WarningKind::Serial, message))
}
