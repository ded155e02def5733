//! xlsx files. A sheet is read as text, since people lay it out as they do a CSV file.

use std::fs::File;
use std::io::BufReader;

use calamine::{DataRef, Reader, Xlsx, XlsxError};
use csv::StringRecord;

use super::delimited;
use super::notation::looks_numeric;
use super::records::{NumberedRecord, Records};
use super::settings::{ReadSettings, no_such};
use super::sheet::Sheet;
use super::source::Source;
use crate::error::{Error, Result};
use crate::exec::panics::blaming_the_file;
use crate::text::{quoted, some_of};
use crate::warning::WarningKind;

fn damaged(error: XlsxError) -> Error {
    Error::input(format!("the workbook cannot be read: {error}"))
}

/// The sheet that `data.key` names, or the first with numbers in three rows.
pub fn open(source: &Source, settings: &ReadSettings) -> Result<Sheet> {
    blaming_the_file(|| {
        let mut book = Xlsx::new(BufReader::new(source.seekable()?)).map_err(damaged)?;
        let (names, key) = (book.sheet_names(), &settings.key);
        if !key.is_empty() && !names.contains(key) {
            return Err(no_such("sheet", key, &names));
        }
        for name in names.iter().filter(|&name| key.is_empty() || name == key) {
            let lines = lines(&mut book, name, source)?;
            if lines.iter().filter(|(_, record)| record.iter().any(looks_numeric)).nth(2).is_none()
            {
                continue;
            }
            let mut sheet = delimited::laid_out(
                Records::InMemory(
                    lines.into_iter().map(|(line, cells)| NumberedRecord { line, cells }).collect(),
                ),
                settings,
            )?;
            sheet.form = format!("xlsx, sheet {}", quoted(name));
            let others: Vec<_> = names.iter().filter(|&other| other != name).collect();
            if key.is_empty() && !others.is_empty() {
                let (name, others) = (quoted(name), some_of(&others));
                sheet.warn(
                    WarningKind::OtherTables,
                    format!("read sheet {name}, and not {others}; data.key picks one"),
                );
            }
            return Ok(sheet);
        }
        Err(Error::input(format!(
            "fewer than three rows hold numbers, in {}",
            if key.is_empty() { some_of(&names) } else { quoted(key) }
        )))
    })
}

/// Cell by cell: a range would allocate all that lies between two far corners.
fn lines(
    book: &mut Xlsx<BufReader<File>>,
    name: &str,
    source: &Source,
) -> Result<Vec<(usize, StringRecord)>> {
    const MOST_COLUMNS: u32 = 16_384;
    let mut cells = match book.worksheet_cells_reader(name) {
        Err(XlsxError::NotAWorksheet(_)) => return Ok(Vec::new()),
        cells => cells.map_err(damaged)?,
    };
    let mut lines: Vec<(usize, StringRecord)> = Vec::new();
    while let Some(cell) = cells.next_cell().map_err(damaged)? {
        let ((row, column), text) = (cell.get_position(), text(cell.get_value()));
        if text.trim().is_empty() {
            continue;
        }
        if lines.last().is_none_or(|(line, _)| *line != row as usize + 1) {
            source.exec.check()?;
            // An empty row is not stored. A long stretch of them is no run of missing values.
            let skipped = lines.last().map_or(0..0, |(last, _)| last + 1..row as usize + 1);
            lines.extend(skipped.take(100).map(|line| (line, StringRecord::new())));
            lines.push((row as usize + 1, StringRecord::new()));
        }
        if let Some((_, record)) = lines.last_mut() {
            (record.len()..column.min(MOST_COLUMNS) as usize).for_each(|_| record.push_field(""));
            record.push_field(&text);
        }
    }
    let width = lines.iter().map(|(_, record)| record.len()).max().unwrap_or(0);
    crate::linalg::ensure_room(lines.len(), width, 3 * size_of::<usize>())?;
    for (_, record) in &mut lines {
        (record.len()..width).for_each(|_| record.push_field(""));
    }
    Ok(lines)
}

fn text(cell: &DataRef<'_>) -> String {
    match cell {
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => number.to_string(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.clone()
        }
        DataRef::SharedString(text) => (*text).into(),
        DataRef::Bool(flag) => flag.to_string().to_uppercase(),
        DataRef::DateTime(span) if span.is_duration() => {
            let seconds = (span.as_f64() * 86_400.0).round() as i64;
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
