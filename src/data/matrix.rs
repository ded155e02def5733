//! A matrix that a program hands to the library. Every column is searched, as it is.

use faer::MatRef;

use super::Dataset;
use super::gaps::{Gaps, Missing};
use super::picker::Picker;
use super::read::nameless;
use crate::error::{Error, Result};
use crate::rows::TableBuilder;

pub fn dataset<T: Copy + Into<f64>>(matrix: MatRef<'_, T>) -> Result<Dataset> {
    let dims = matrix.ncols();
    if dims == 0 {
        return Err(Error::input("there is no column of numbers to search"));
    }
    let columns: Vec<_> = (0..dims).map(nameless).collect();
    let (picker, mut table) =
        (Picker::new((0..dims).collect(), &columns, &[]), TableBuilder::new(&columns));
    let (mut gaps, mut origins, mut row) = (Gaps::new(dims), Vec::new(), Vec::new());
    for (place, given) in matrix.row_iter().enumerate() {
        let given: Vec<f64> = given.iter().map(|&value| value.into()).collect();
        let missing = picker
            .pick(&&given[..], &mut row)
            .map_err(|error| error.at(format!("row {}", place + 1)))?;
        gaps.add(&row, place + 1);
        if missing == 0 {
            origins.push(place);
            table.push(&row)?;
        }
    }
    let mut warnings = gaps.mending(Missing::Drop, &columns).warnings;
    warnings.retain(|warning| warning.code == "missing-values");
    Ok(Dataset {
        rows_read: matrix.nrows(),
        origins,
        warnings,
        ..Dataset::plain(table.finish()?, columns)
    })
}
