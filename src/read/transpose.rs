//! `data.transpose`: reads a table whose samples are in columns. The whole table is held as text.
//!
//! Arrays do not come here, since they are transposed by reading them in the other order.

use std::ops::ControlFlow;

use csv::StringRecord;

use super::head::Head;
use super::header::filled_width;
use super::records::{NumberedRecord, Records};
use super::settings::{Decimal, Delimiter, ReadSettings};
use super::sheet::{ColumnType, Sheet};
use super::text_rows::too_few_cells;
use crate::error::{Error, Result};
use crate::linalg::ensure_room;

/// About how much memory a cell takes, counting both the table and its transpose.
const BYTES_PER_CELL: usize = 6 * size_of::<usize>();

/// Transposes a table in a format that has typed columns, such as Parquet.
pub fn of_sheet(sheet: &Sheet, settings: &ReadSettings) -> Result<Sheet> {
    // pandas writes its index last, but it must come first to become the header.
    let mut columns: Vec<usize> = (0..sheet.names.len()).collect();
    columns.sort_by_key(|&column| sheet.types[column] == ColumnType::Numbers);
    let mut records = vec![columns.iter().map(|&column| &sheet.names[column]).collect()];
    sheet.rows.for_each_row(&mut |row| {
        records.push(columns.iter().map(|&column| row.text(column)).collect());
        Ok(ControlFlow::Continue(()))
    })?;
    let mut transposed = of_records(&records, None, None, settings)?;
    transposed.form = format!("{}, transposed", sheet.form);
    transposed.warnings.extend(sheet.warnings.iter().cloned());
    Ok(transposed)
}

/// Makes each column of `records` a record, and reads those as a text table.
pub fn of_records(
    records: &[StringRecord],
    delimiter: Option<Delimiter>,
    known_mark: Option<Decimal>,
    settings: &ReadSettings,
) -> Result<Sheet> {
    let width = records.iter().map(filled_width).max().unwrap_or(0);
    if let Some(short) = records.iter().position(|record| record.len() < width) {
        let error = too_few_cells(records[short].len(), width);
        return Err(error.at(format!("line {} of the table", short + 1)));
    }
    ensure_room(width, records.len(), BYTES_PER_CELL)?;
    let mut columns = Vec::with_capacity(width);
    for column in 0..width {
        let cells: StringRecord = records.iter().map(|record| &record[column]).collect();
        if filled_width(&cells) > 0 {
            columns.push(NumberedRecord { line: column + 1, cells });
        }
    }
    if columns.is_empty() {
        return Err(Error::input("it has no cells"));
    }
    let transposed = Records::InMemory(columns);
    let head = Head {
        lines_above: Vec::new(),
        records: transposed.first(Sheet::head_len(records.len()))?,
        delimiter,
        known_mark,
        has_short_header: false,
    };
    let mut sheet = head.sheet(transposed, settings)?;
    sheet.form += ", transposed";
    Ok(sheet)
}
