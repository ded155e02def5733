//! Lists the categories of the columns that `data.columns` or `data.given` name. It takes a pass of
//! its own over the file, since the width of every block depends on it.

use std::collections::BTreeMap;

use super::batches::SMALLEST_BATCH;
use super::coding::{Categories, category_of, ensure_new_names};
use super::column_stats::ColumnStats;
use super::role::ColumnRole;
use super::roles::Roles;
use super::settings::DataSettings;
use crate::error::{Error, Result};
use crate::exec::Exec;
use crate::read::{self, Selection, Sheet};
use crate::table::MOST_LEVELS;
use crate::text::{pasteable, quoted};

/// Each category costs as much as a column of the file, so a column may have at most this many.
const MOST_CATEGORIES: usize = 200;
/// Counting stops at this many different values, which only names and measurements have.
const MOST_COUNTED: usize = 10_000;

/// How many rows have each of a column's values.
type Counts = BTreeMap<String, usize>;

/// The categories of the searched columns, and then those of the given ones.
pub fn fit_categories(
    sheet: &Sheet,
    roles: &Roles,
    head: &[ColumnStats],
    settings: &DataSettings,
    exec: &Exec,
) -> Result<Vec<Categories>> {
    let searched = roles.with_role(ColumnRole::Categories);
    let columns = [&searched, roles.given()].concat();
    if columns.is_empty() {
        return Ok(Vec::new());
    }
    let mut all = Vec::new();
    for (&column, counts) in columns.iter().zip(count_values(sheet, &columns, settings, exec)?) {
        let name = &sheet.names[column];
        let categories = if searched.contains(&column) {
            categories_of(name, counts, 1).map_err(|error| error.at("data.columns"))?
        } else if is_given_as_categories(name, &head[column], &counts) {
            given_categories(name, counts).map_err(|error| error.at("data.given"))?
        } else {
            continue;
        };
        ensure_new_names(&categories, &sheet.names)?;
        all.push(categories);
    }
    Ok(all)
}

/// Counts among the rows that pass `data.where`.
fn count_values(
    sheet: &Sheet,
    columns: &[usize],
    settings: &DataSettings,
    exec: &Exec,
) -> Result<Vec<Counts>> {
    let selection = Selection {
        numeric: &[],
        booleans: &[],
        sparse: &[],
        text: columns,
        conditions: &settings.conditions,
        missing_words: &[],
        may_exclude: false,
    };
    let mut all_counts = vec![Counts::new(); columns.len()];
    read::for_each_batch(sheet, &selection, exec, &mut |blocks| {
        for block in &blocks {
            for (counts, cells) in all_counts.iter_mut().zip(&block.text) {
                for category in block.numeric_indices().map(|index| category_of(cells.get(index))) {
                    if let Some(count) = counts.get_mut(category) {
                        *count += 1;
                    } else if counts.len() < MOST_COUNTED {
                        counts.insert(category.into(), 1);
                    }
                }
            }
        }
        Ok(())
    })?;
    Ok(all_counts)
}

/// Numbers are categories too if they are a few common codes, or are named as ids are. A mean for
/// each code allows for any effect that a straight line would.
fn is_given_as_categories(name: &str, head: &ColumnStats, counts: &Counts) -> bool {
    let mut values = counts.iter().filter(|(value, _)| !value.is_empty());
    let are_few_codes = counts.len() <= MOST_LEVELS
        && values.all(|(value, &rows)| value.parse::<i64>().is_ok() && rows >= SMALLEST_BATCH);
    let common = counts.values().filter(|&&rows| rows >= SMALLEST_BATCH).count();
    let are_ids = head.role(name) == ColumnRole::Identifier && 2 * common > counts.len();
    head.is_text() || are_few_codes || are_ids
}

/// The mean of a few rows says too little about their category, so those rows are left out.
fn given_categories(name: &str, counts: Counts) -> Result<Categories> {
    let rows: usize = counts.values().sum();
    let left_out: usize = counts.values().filter(|&&rows| rows < SMALLEST_BATCH).sum();
    if 2 * left_out > rows {
        return Err(Error::input(format!(
            "column {} holds neither numbers nor categories: most of its values have fewer than {SMALLEST_BATCH} rows",
            quoted(name)
        )));
    }
    categories_of(name, counts, SMALLEST_BATCH)
}

/// The commonest category is the reference. With an indicator for it too, they would add up to 1.
fn categories_of(name: &str, mut counts: Counts, fewest_rows: usize) -> Result<Categories> {
    counts.retain(|_, rows| *rows >= fewest_rows);
    if counts.len() > MOST_CATEGORIES {
        return Err(Error::input(format!(
            "column {} has more than {MOST_CATEGORIES} categories; to subtract the mean of each, use --adjust {}",
            quoted(name),
            pasteable(name)
        )));
    }
    let commonest = counts.iter().rev().max_by_key(|&(_, rows)| rows);
    let reference = commonest.map(|(value, _)| value.clone()).unwrap_or_default();
    counts.remove(&reference);
    Ok(Categories { column: name.into(), reference, values: counts.into_keys().collect() })
}
