//! xlsx files. A sheet is read as text, since people lay it out as they do a CSV file.

use std::fs::File;
use std::io::BufReader;

use calamine::{DataRef, Reader, Xlsx, XlsxError};
use csv::StringRecord;

use super::delimited;
use super::notation::looks_numeric;
use super::records::{NumberedRecord, Records};
use super::settings::{ReadSettings, unknown_key};
use super::sheet::Sheet;
use super::source::Source;
use crate::error::{Error, Result};
use crate::exec::panics::blaming_the_file;
use crate::linalg::ensure_room;
use crate::text::{quoted, some_of};
use crate::warning::WarningKind;

/// Excel's own limit. A damaged file may claim more.
const MOST_COLUMNS: usize = 16_384;
/// A sheet with numbers in fewer rows than this is taken for notes.
const FEWEST_NUMERIC_ROWS: usize = 3;
/// The most empty rows in a run that are kept, so that one far cell cannot fill the memory.
const MOST_EMPTY_ROWS: usize = 100;
/// About how much memory a cell takes.
const BYTES_PER_CELL: usize = 3 * size_of::<usize>();
const SECONDS_PER_DAY: f64 = 86_400.0;

type Workbook = Xlsx<BufReader<File>>;

fn damaged(error: XlsxError) -> Error {
    Error::input(format!("the workbook cannot be read: {error}"))
}

/// Opens the sheet that `data.key` names, or else the first that has a table of numbers.
pub fn open(source: &Source, settings: &ReadSettings) -> Result<Sheet> {
    blaming_the_file(|| open_unguarded(source, settings))
}

fn open_unguarded(source: &Source, settings: &ReadSettings) -> Result<Sheet> {
    let mut workbook = Xlsx::new(BufReader::new(source.seekable()?)).map_err(damaged)?;
    let names = workbook.sheet_names();
    let key = &settings.key;
    if !key.is_empty() && !names.contains(key) {
        return Err(unknown_key("sheet", key, &names));
    }
    for name in names.iter().filter(|&name| key.is_empty() || name == key) {
        let rows = read_rows(&mut workbook, name, source)?;
        let numeric_rows = rows.iter().filter(|row| row.cells.iter().any(looks_numeric));
        if numeric_rows.take(FEWEST_NUMERIC_ROWS).count() < FEWEST_NUMERIC_ROWS {
            continue;
        }
        let mut sheet = delimited::open_records(Records::InMemory(rows), settings)?;
        sheet.form = format!("xlsx, sheet {}", quoted(name));
        let others: Vec<_> = names.iter().filter(|&other| other != name).collect();
        if key.is_empty() && !others.is_empty() {
            let message = format!(
                "read sheet {}, and not {}; data.key picks one",
                quoted(name),
                some_of(&others)
            );
            sheet.warn(WarningKind::OtherTables, message);
        }
        return Ok(sheet);
    }
    let tried = if key.is_empty() { some_of(&names) } else { quoted(key) };
    Err(Error::input(format!("fewer than three rows hold numbers, in {tried}")))
}

/// A sheet's rows, all of one width. It is read cell by cell, because calamine's `Range` would
/// allocate all that lies between two far corners.
fn read_rows(workbook: &mut Workbook, name: &str, source: &Source) -> Result<Vec<NumberedRecord>> {
    let mut reader = match workbook.worksheet_cells_reader(name) {
        Err(XlsxError::NotAWorksheet(_)) => return Ok(Vec::new()),
        reader => reader.map_err(damaged)?,
    };
    let empty_row = |line| NumberedRecord { line, cells: StringRecord::new() };
    let mut rows: Vec<NumberedRecord> = Vec::new();
    while let Some(cell) = reader.next_cell().map_err(damaged)? {
        let text = cell_text(cell.get_value());
        if text.trim().is_empty() {
            continue;
        }
        let (row, column) = cell.get_position();
        let line = row as usize + 1;
        let last_line = rows.last().map(|last| last.line);
        if last_line != Some(line) {
            source.exec.check()?;
            // The file does not store empty rows, but the summary counts them.
            if let Some(last_line) = last_line {
                rows.extend((last_line + 1..line).take(MOST_EMPTY_ROWS).map(empty_row));
            }
            rows.push(empty_row(line));
        }
        let cells = &mut rows.last_mut().expect("the cell's row has been added").cells;
        pad(cells, MOST_COLUMNS.min(column as usize));
        cells.push_field(&text);
    }
    let width = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
    ensure_room(rows.len(), width, BYTES_PER_CELL)?;
    for row in &mut rows {
        pad(&mut row.cells, width);
    }
    Ok(rows)
}

/// Adds empty cells until there are `width`.
fn pad(cells: &mut StringRecord, width: usize) {
    while cells.len() < width {
        cells.push_field("");
    }
}

/// The cell as it would be written in a CSV file.
fn cell_text(cell: &DataRef<'_>) -> String {
    match cell {
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => number.to_string(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.clone()
        }
        DataRef::SharedString(text) => (*text).into(),
        DataRef::Bool(flag) => flag.to_string().to_uppercase(),
        DataRef::DateTime(span) if span.is_duration() => {
            let seconds = (span.as_f64() * SECONDS_PER_DAY).round() as i64;
            format!("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
        }
        DataRef::DateTime(date) => match date.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, _) => format!("{year}-{month:02}-{day:02}"),
            (.., hour, minute, second, _) if date.as_f64() < 1.0 => {
                format!("{hour:02}:{minute:02}:{second:02}")
            }
            (year, month, day, hour, minute, second, _) => {
                format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
            }
        },
        DataRef::Error(error) => error.to_string(),
        DataRef::Empty => String::new(),
    }
}
