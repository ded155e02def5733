//! Warns of columns whose own shape a search would find before any hidden group.

use super::column_stats::{FEWEST_ROWS_PER_LEVEL, MOST_LEVELS};
use crate::table::Table;
use crate::text::{counted, some_of, thousands};
use crate::warning::{Warning, WarningKind};

/// Names the columns that hold a few whole numbers, as codes do. There are gaps between such
/// values, and a search finds those first.
pub fn few_levels(table: &Table, names: &[String]) -> Option<Warning> {
    let is_coded = |&column: &usize| {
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
    let coded: Vec<_> = (0..table.dims()).filter(is_coded).map(|column| &names[column]).collect();
    let message = format!(
        "whole numbers with few levels are searched as measurements: {}; if they are codes, give them to --exclude or --adjust",
        some_of(&coded)
    );
    (!coded.is_empty()).then(|| Warning::new(WarningKind::FewLevels, message))
}

/// Suggests a transform if most columns are counts or amounts with a long upper tail, since every
/// finding would then be such a tail.
pub fn skewed(table: &Table, names: &[String]) -> Option<Warning> {
    /// At most this many rows and columns are looked at.
    const SAMPLE_SIZE: usize = 400;
    /// With fewer rows, the 5th and 95th percentiles are too rough.
    const FEWEST_ROWS: usize = 40;
    let rows = (0..table.len()).step_by(table.len().div_ceil(SAMPLE_SIZE).max(1));
    if rows.len() < FEWEST_ROWS {
        return None;
    }
    let sample = table.store.select(rows, 0..table.dims().min(SAMPLE_SIZE));
    let is_skewed = |&column: &usize| {
        let mut values: Vec<f64> =
            sample.iter().map(|row| table.frame.value(row[column], column)).collect();
        values.sort_unstable_by(f64::total_cmp);
        // A zero comes back from f32 a little to either side.
        let is_never_negative = values[0] >= -1e-6 * table.frame.shift[column].abs();
        let [low, middle, high] = [5, 50, 95].map(|percent| values[values.len() * percent / 100]);
        is_never_negative && low < middle && high - middle > 4.0 * (middle - low)
    };
    let skewed: Vec<_> = (0..sample.dims()).filter(is_skewed).map(|own| &names[own]).collect();
    let message = format!(
        "{} of {} have a long upper tail, which may be all that is found; try --set data.transform=log1p or rank: {}",
        thousands(skewed.len()),
        counted(sample.dims(), "column"),
        some_of(&skewed)
    );
    (2 * skewed.len() > sample.dims()).then(|| Warning::new(WarningKind::Skewed, message))
}
