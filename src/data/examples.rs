//! `data.like`: finds the rows that the user names as examples.

use super::roles::Why;
use super::{Carried, Dataset};
use crate::error::{Error, Result};
use crate::text::{counted, quoted, some_of};
use crate::warning::Warning;

/// Their places among the rows read, and a line on how the names were taken.
///
/// Names are sought in the id columns, then taken for row numbers, then sought in any carried
/// column. `#7` is always a row number.
pub fn find(names: &[String], data: &Dataset) -> Result<(Vec<usize>, Warning)> {
    let row_of = |name: &String| {
        let place = name.trim_start_matches('#').parse::<usize>().ok()?.checked_sub(1)?;
        data.origin_at(place)
    };
    let is_row = |name: &String| name.starts_with('#') && row_of(name).is_some();
    let in_column = |column: &Carried| {
        if names.iter().all(is_row) {
            return None;
        }
        let rows_of = |name: &String| {
            if is_row(name) {
                return Some(vec![row_of(name)?]);
            }
            let rows: Vec<_> =
                (0..data.rows_read).filter(|&row| column.cells.get(row).trim() == name).collect();
            (!rows.is_empty()).then_some(rows)
        };
        let rows = names.iter().map(rows_of).collect::<Option<Vec<_>>>()?;
        Some((rows.concat(), format!("column {}", quoted(&column.name))))
    };
    let numbered = || Some((names.iter().map(row_of).collect::<Option<_>>()?, "row number".into()));
    let of_kind = |why: Why| data.carried.iter().filter(move |column| column.why == why);
    let found = (of_kind(Why::Id).chain(of_kind(Why::Identifier)).find_map(in_column))
        .or_else(numbered)
        .or_else(|| {
            data.carried
                .iter()
                .filter(|column| column.why != Why::Label && !column.numbers_the_rows())
                .find_map(in_column)
        });
    let Some((mut rows, by)) = found else {
        let is_id = |name: &&String| {
            data.carried.iter().any(|column| column.cells.iter().any(|cell| cell.trim() == *name))
        };
        return Err(Error::input(
            match names.iter().find(|name| !is_id(name) && row_of(name).is_none()) {
                Some(name) => format!(
                    "{} is no id, and no row number from 1 to {}",
                    quoted(name),
                    data.rows_in_file()
                ),
                None => format!(
                    "{} are not all in one column of ids; --id names that column",
                    some_of(names)
                ),
            },
        ));
    };
    rows.sort_unstable();
    rows.dedup();
    if let Some(row) = rows.iter().find(|row| data.origins.binary_search(row).is_err()) {
        return Err(Error::input(format!(
            "row {}{} is left out of the search, so it cannot be an example",
            data.place_in_file(*row) + 1,
            data.ids().map(|ids| format!(" ({})", quoted(ids.cells.get(*row)))).unwrap_or_default()
        )));
    }
    let shared = if rows.len() > names.len() {
        "; an id there names several rows, and `#7` would name row 7 alone"
    } else {
        ""
    };
    let message = format!(
        "the first finding starts from {}, named by {by}{shared}",
        counted(rows.len(), "example")
    );
    Ok((rows, Warning::new("like", message)))
}
