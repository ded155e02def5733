//! Finds the value of a label or of a carried column that best predicts who the members are.

use super::selection::{MIN_STANDARD_ERRORS, SelectionCounts};
use crate::data::Dataset;
use crate::model::explanation::Match;
use crate::pipeline::ColumnRole;

/// A match whose correlation with being a member is lower than this is not reported.
const MIN_CORRELATION: f64 = 0.4;
/// A column with more values than this, such as a date or a counter, may also match by a range.
const MAX_CATEGORIES: usize = 12;
/// How many members a match needs. By chance, one member often has a value to itself, and two
/// members often have neighbouring values.
const MIN_MEMBERS_OF_VALUE: f64 = 3.0;
const MIN_MEMBERS_OF_RANGE: f64 = 5.0;
/// A single value says more than a range, so it wins unless its correlation is this much lower.
const SINGLE_VALUE_BONUS: f64 = 0.02;

/// A column of categories. Its distinct values are called levels, and are numbered from 0.
struct CategoricalColumn<'a> {
    name: &'a str,
    /// The level of each row of the table.
    codes: &'a [u32],
    level_count: usize,
    level_name: &'a dyn Fn(usize) -> String,
    /// Whether the levels are sorted, so that a range of them means something.
    is_ordered: bool,
}

/// The levels from `first` to `last` inclusive, with the counts of the rows that have them.
#[derive(Clone, Copy, Default)]
struct LevelRange {
    first: usize,
    last: usize,
    counts: SelectionCounts,
}

/// The best match in any carried column or in the labels, if one is good enough.
pub fn best_match(data: &Dataset, is_member: &[bool]) -> Option<Match> {
    let mut matches = Vec::new();
    for carried in &data.carried.columns {
        if carried.role == ColumnRole::Label || data.is_texts(carried) {
            continue;
        }
        let levels = &carried.levels().names;
        let column = CategoricalColumn {
            name: &carried.name,
            codes: &data.carried.codes(carried, &data.table.file_rows),
            level_count: levels.len(),
            level_name: &|level| levels.get(level).to_owned(),
            is_ordered: true,
        };
        matches.push(column.best_match(is_member));
    }
    if let Some(labels) = &data.labels {
        let label_column = data.carried.with_role(ColumnRole::Label);
        let column = CategoricalColumn {
            name: label_column.map_or("label", |column| &column.name),
            codes: &labels.of_row,
            level_count: labels.names.len(),
            level_name: &|class| labels.names[class].clone(),
            is_ordered: false,
        };
        matches.push(column.best_match(is_member));
    }

    let merit = |(found, correlation): &(Match, f64)| {
        correlation + if found.first == found.last { SINGLE_VALUE_BONUS } else { 0.0 }
    };
    let (best, _) = matches.into_iter().flatten().max_by(|a, b| merit(a).total_cmp(&merit(b)))?;
    Some(best)
}

impl CategoricalColumn<'_> {
    /// The level or range of levels that best matches the members, with its correlation.
    fn best_match(&self, is_member: &[bool]) -> Option<(Match, f64)> {
        let mut by_level = vec![SelectionCounts::default(); self.level_count];
        let mut all = SelectionCounts::default();
        for (&level, &is_member) in self.codes.iter().zip(is_member) {
            by_level[level as usize].add_row(is_member, 1.0);
            all.add_row(is_member, 1.0);
        }

        let mut candidates = Vec::new();
        if self.is_ordered && self.level_count > MAX_CATEGORIES {
            let range = best_range(&by_level);
            // A range of one level is among the candidates below.
            if range.first < range.last && range.counts.members >= MIN_MEMBERS_OF_RANGE {
                candidates.push(range);
            }
        }
        for (level, &counts) in by_level.iter().enumerate() {
            if counts.members >= MIN_MEMBERS_OF_VALUE {
                candidates.push(LevelRange { first: level, last: level, counts });
            }
        }
        let correlation = |range: &LevelRange| range.counts.correlation(all);
        let best = candidates.iter().max_by(|a, b| correlation(a).total_cmp(&correlation(b)))?;
        if correlation(best) < MIN_CORRELATION.max(MIN_STANDARD_ERRORS / all.rows.sqrt()) {
            return None;
        }
        let found = Match {
            column: self.name.into(),
            first: (self.level_name)(best.first),
            last: (self.level_name)(best.last),
            precision: best.counts.precision(),
            recall: best.counts.recall(all),
        };
        Some((found, correlation(best)))
    }
}

/// The range of levels in which the members outnumber the other rows by most. This is the maximum
/// subarray problem, solved by Kadane's algorithm.
fn best_range(by_level: &[SelectionCounts]) -> LevelRange {
    let surplus = |range: LevelRange| 2.0 * range.counts.members - range.counts.rows;
    let mut best = LevelRange::default();
    let mut current = LevelRange::default();
    for (level, &counts) in by_level.iter().enumerate() {
        if surplus(current) > 0.0 {
            current.last = level;
            current.counts = current.counts + counts;
        } else {
            current = LevelRange { first: level, last: level, counts };
        }
        if surplus(current) > surplus(best) {
            best = current;
        }
    }
    best
}
