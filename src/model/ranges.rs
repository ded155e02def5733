//! Where the values of a column lay in the rows that were searched.

use serde::{Deserialize, Serialize, Serializer};

use crate::exec::{Exec, blocks};
use crate::measures::{of_sort_key, sort_key};
use crate::network::on_one_line;
use crate::table::Table;

/// The shares of a column's values that lie below each of its four marks.
pub const MARKS: [f64; 4] = [0.005, 0.1, 0.9, 0.995];
/// The marks are taken from evenly spaced rows, up to this many and this many cells.
const MOST_ROWS: usize = 4000;
const MOST_CELLS: usize = 2_000_000;
/// The sample of this many columns stays in the cache.
const COLUMNS_PER_TASK: usize = 32;

/// A column's quantiles at [`MARKS`], in the file's units.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ColumnRange(#[serde(serialize_with = "marks_on_one_line")] pub [f64; 4]);

fn marks_on_one_line<S: Serializer>(marks: &[f64; 4], out: S) -> Result<S::Ok, S::Error> {
    on_one_line(marks, out)
}

impl ColumnRange {
    pub fn of_each_column(table: &Table, exec: &Exec) -> crate::error::Result<Vec<Self>> {
        let step = table.len().div_ceil((MOST_CELLS / table.dims()).clamp(1, MOST_ROWS));
        let parts = exec.map(blocks(0..table.dims(), COLUMNS_PER_TASK), |columns| {
            let sample = table.store.select((0..table.len()).step_by(step), columns.clone());
            let range = |(place, column): (usize, usize)| {
                let keys = sample.iter().map(|row| sort_key(row[place])).collect();
                Self(marks(keys).map(|key| table.frame.shortest_value(of_sort_key(key), column)))
            };
            Ok(columns.enumerate().map(range).collect::<Vec<_>>())
        })?;
        Ok(parts.concat())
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

/// The values at [`MARKS`]. Each selection leaves the others a shorter stretch to look in.
fn marks(mut values: Vec<i32>) -> [i32; 4] {
    let len = values.len();
    let [lowest, low, high, highest] = MARKS.map(|share| (share * len as f64) as usize);
    values.select_nth_unstable(high);
    // In a short column several marks can fall on one value, which is then in its place already.
    for (rank, within) in [(low, 0..high), (lowest, 0..low), (highest, high + 1..len)] {
        if within.contains(&rank) {
            values[within.clone()].select_nth_unstable(rank - within.start);
        }
    }
    [lowest, low, high, highest].map(|rank| values[rank])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_marks_are_those_of_the_sorted_values() {
        for len in [1, 2, 10, 13, 1000] {
            let shuffled = (0..len).map(|place| place * 7 % len).collect();
            assert_eq!(marks(shuffled), MARKS.map(|share| (share * f64::from(len)) as i32));
        }
    }
}
