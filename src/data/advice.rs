//! Warns of columns whose nature would show before any hidden group.

use crate::rows::Table;
use crate::text::{counted, some_of, thousands};
use crate::warning::Warning;

/// Such columns have gaps by their nature, and a search finds those first.
pub fn few_levels(table: &Table, columns: &[String]) -> Option<Warning> {
    const MOST: usize = 10;
    let is_coded = |&j: &usize| {
        let mut levels = Vec::new();
        let is_few = (0..table.len()).map(|row| table.stored.row(row)[j]).all(|cell| {
            levels.extend((!levels.contains(&cell)).then_some(cell));
            levels.len() <= MOST
        });
        let is_whole = |&level: &f32| table.frame.value(level, j).fract() == 0.0;
        is_few && levels.len() > 1 && table.len() >= 4 * levels.len() && levels.iter().all(is_whole)
    };
    let coded: Vec<_> = (0..table.dims()).filter(is_coded).map(|j| &columns[j]).collect();
    let message = format!(
        "whole numbers with few levels are searched as measurements: {}; if they are codes, give them to --exclude or --adjust",
        some_of(&coded)
    );
    (!coded.is_empty()).then(|| Warning::new("few-levels", message))
}

/// Where most columns are counts or amounts with a long tail, every finding is such a tail.
pub fn skewed(table: &Table, columns: &[String]) -> Option<Warning> {
    const LOOKED_AT: usize = 400;
    let rows = (0..table.len()).step_by(table.len().div_ceil(LOOKED_AT).max(1));
    let (count, some) = (rows.len(), table.stored.part(rows, 0..table.dims().min(LOOKED_AT)));
    let is_skewed = |&j: &usize| {
        // A zero comes back from f32 a little to either side.
        let least = -1e-6 * table.frame.shift[j].abs();
        let amount = |row: &[f32]| Some(table.frame.value(row[j], j)).filter(|&x| x >= least);
        let Some(mut values) = some.iter().map(amount).collect::<Option<Vec<_>>>() else {
            return false;
        };
        values.sort_unstable_by(f64::total_cmp);
        let [low, middle, high] = [5, 50, 95].map(|percent| values[count * percent / 100]);
        low < middle && high - middle > 4.0 * (middle - low)
    };
    let judged = if count < 40 { 0 } else { table.dims().min(LOOKED_AT) };
    let skewed: Vec<_> = (0..judged).filter(is_skewed).map(|j| &columns[j]).collect();
    let message = format!(
        "{} of {} have a long upper tail, which may be all that is found; try --set data.transform=log1p or rank: {}",
        thousands(skewed.len()),
        counted(judged, "column"),
        some_of(&skewed)
    );
    (2 * skewed.len() > judged).then(|| Warning::new("skewed", message))
}
