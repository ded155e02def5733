//! Where the values of a column lay in the rows that were searched.

use serde::{Deserialize, Serialize, Serializer};

use crate::exec::Exec;
use crate::measures::{of_sort_key, sort_key};
use crate::network::on_one_line;
use crate::table::Table;

/// The shares of a column's values that lie below each of its four marks.
pub const MARKS: [f64; 4] = [0.005, 0.1, 0.9, 0.995];
/// The marks are taken from evenly spaced rows, up to this many and this many cells.
const MOST_ROWS: usize = 4000;
const MOST_CELLS: usize = 2_000_000;

/// A column's quantiles at [`MARKS`], in the file's units.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ColumnRange(#[serde(serialize_with = "marks_on_one_line")] pub [f64; 4]);

fn marks_on_one_line<S: Serializer>(marks: &[f64; 4], out: S) -> Result<S::Ok, S::Error> {
    on_one_line(marks, out)
}

impl ColumnRange {
    pub fn of_each_column(table: &Table, exec: &Exec) -> crate::error::Result<Vec<Self>> {
        let step = table.len().div_ceil((MOST_CELLS / table.dims()).clamp(1, MOST_ROWS));
        let sample = table.store.select((0..table.len()).step_by(step), 0..table.dims());
        let range = |column: usize| {
            let mut values: Vec<_> = sample.iter().map(|row| sort_key(row[column])).collect();
            // Each selection leaves the greater values after it, so the next looks only among those.
            let mut first = 0;
            Self(MARKS.map(|share| {
                let rank = (share * values.len() as f64) as usize;
                let stored = of_sort_key(*values[first..].select_nth_unstable(rank - first).1);
                first = rank;
                table.frame.shortest_value(stored, column)
            }))
        };
        exec.map(0..table.dims(), |column| Ok(range(column)))
    }

    /// Whether a value is below each of the lower two marks, and above each of the upper two.
    pub fn passed_by(self, value: f64) -> [bool; 4] {
        /// The marks have been through single precision, and a value at one must not seem beyond it.
        const ROUNDING: f64 = 1e-6;
        let [lowest, low, high, highest] = self.0;
        let slack = ROUNDING * (highest - lowest).max(f64::EPSILON.sqrt() * highest.abs());
        [value < lowest - slack, value < low - slack, value > high + slack, value > highest + slack]
    }
}
