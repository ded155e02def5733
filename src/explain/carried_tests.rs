//! The tests on carried categories, booleans and dates that a rule may use.

use super::selection::{MIN_STANDARD_ERRORS, SelectionCounts};
use crate::data::Dataset;
use crate::model::explanation::{Condition, Test};
use crate::pipeline::{CarriedColumn, ColumnRole};

/// Only this many are tried, those that by themselves go best with being a member.
const MOST_TRIED: usize = 6;
/// A column with more values than this names rows more than it groups them.
const MAX_CATEGORIES: usize = 200;

/// A carried column as a number for each row, to which a threshold can be applied.
pub struct CarriedTest<'a> {
    column: &'a CarriedColumn,
    /// The level of each row of the table.
    codes: Vec<u32>,
    /// The number is whether a row has this level. With none, it is the level's place in the order.
    level: Option<u32>,
}

impl CarriedTest<'_> {
    pub fn value(&self, row: usize) -> f32 {
        match self.level {
            Some(level) => f32::from(self.codes[row] == level),
            None => self.codes[row] as f32,
        }
    }

    /// What it means for a row's value to lie `above` this threshold, or else below it.
    pub fn condition(&self, above: bool, threshold: f64) -> Condition {
        let name = |level: usize| self.column.levels().names.get(level).to_owned();
        let test = match (self.level, above) {
            (Some(level), true) => Test::Is(name(level as usize)),
            (Some(level), false) => Test::IsNot(name(level as usize)),
            (None, true) => Test::AtLeast(name(threshold as usize + 1)),
            (None, false) => Test::AtMost(name(threshold as usize)),
        };
        Condition { column: self.column.name.clone(), test }
    }
}

/// The tests that are worth trying. The label is not among them, since a rule is for finding more
/// such rows, and nor are the columns that name rows.
pub fn promising_tests<'a>(data: &'a Dataset, is_member: &[bool]) -> Vec<CarriedTest<'a>> {
    use ColumnRole::{Counter, Id, Identifier, Label, RowNames};
    let least = MIN_STANDARD_ERRORS / (is_member.len() as f64).sqrt();
    let mut found = Vec::new();
    for column in &data.carried.columns {
        if matches!(column.role, Label | Id | Identifier | RowNames | Counter) {
            continue;
        }
        let levels = column.levels();
        let mut by_level = vec![SelectionCounts::default(); levels.names.len()];
        let mut all = SelectionCounts::default();
        for (code, &is_member) in
            data.carried.codes(column, &data.table.file_rows).into_iter().zip(is_member)
        {
            by_level[code as usize].add_row(is_member, 1.0);
            all.add_row(is_member, 1.0);
        }
        if levels.is_ordered && by_level.len() > 2 {
            let mut below = SelectionCounts::default();
            let mut best: f64 = 0.0;
            for &counts in &by_level {
                below = below + counts;
                best = best.max(below.correlation(all).abs());
            }
            found.push((best, column, None));
        } else if by_level.len() <= MAX_CATEGORIES {
            for (level, counts) in (0..).zip(&by_level) {
                // Of two levels, the one that the members have says the same more plainly.
                let correlation = counts.correlation(all);
                let merit = if by_level.len() == 2 { correlation } else { correlation.abs() };
                found.push((merit, column, Some(level)));
            }
        }
    }
    found.retain(|&(correlation, ..)| correlation >= least);
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    let with_codes = |(_, column, level)| CarriedTest {
        column,
        codes: data.carried.codes(column, &data.table.file_rows),
        level,
    };
    found.into_iter().take(MOST_TRIED).map(with_codes).collect()
}
