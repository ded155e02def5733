//! xlsx files. A sheet is read as text, since people lay it out as they do a CSV file.

use std::io::BufReader;

use calamine::{Reader, SheetVisible, Xlsx};

use super::delimited;
use super::records::Records;
use super::settings::{Decimal, ReadSettings, unknown_key};
use super::sheet::Sheet;
use super::source::Source;
use super::worksheet::{MemoryUse, Worksheet, damaged};
use crate::error::{Error, Result};
use crate::exec::panics::blaming_the_file;
use crate::text::{quoted, some_of};
use crate::warning::WarningKind;

/// A sheet with numbers in fewer rows than this is taken for notes.
const FEWEST_NUMERIC_ROWS: usize = 3;
/// calamine holds the shared strings and the styles whole. A short string takes about this many
/// times the bytes of its XML.
const MEMORY_PER_SHARED_BYTE: usize = 3;

/// Opens the sheet that `data.key` names, or else the first visible one that has a table of numbers.
/// `shared_bytes` is the size of the XML that is not in any one sheet.
pub fn open(source: &Source, shared_bytes: usize, settings: &ReadSettings) -> Result<Sheet> {
    let mut memory = MemoryUse::default();
    memory.add(shared_bytes.saturating_mul(MEMORY_PER_SHARED_BYTE))?;
    blaming_the_file(|| open_unguarded(source, memory, settings))
}

fn open_unguarded(source: &Source, memory: MemoryUse, settings: &ReadSettings) -> Result<Sheet> {
    let mut workbook = Xlsx::new(BufReader::new(source.seekable()?)).map_err(damaged)?;
    let names = workbook.sheet_names();
    let key = &settings.key;
    if !key.is_empty() && !names.contains(key) {
        return Err(unknown_key("sheet", key, &names));
    }
    let mut candidates = Vec::new();
    for sheet in workbook.sheets_metadata() {
        if sheet.name == *key || (key.is_empty() && sheet.visible == SheetVisible::Visible) {
            candidates.push(sheet.name.clone());
        }
    }
    let others_than = |read: &[String]| -> Vec<&String> {
        names.iter().filter(|name| key.is_empty() && !read.contains(name)).collect()
    };

    for name in &candidates {
        let cells = Worksheet::read(&mut workbook, name, memory, &source.exec)?;
        if !cells.has_numeric_rows(FEWEST_NUMERIC_ROWS) {
            continue;
        }
        let mark = settings.decimal.given().or(cells.mark_of_text());
        let records = Records::InMemory(cells.into_records(mark.unwrap_or(Decimal::Point))?);
        let mut sheet = delimited::open_records(records, mark, settings)?;
        sheet.form = format!("xlsx, sheet {}", quoted(name));
        let others = others_than(std::slice::from_ref(name));
        if !others.is_empty() {
            let others = some_of(&others);
            let message =
                format!("read sheet {}, and not {others}; data.key picks one", quoted(name));
            sheet.warn(WarningKind::OtherTables, message);
        }
        return Ok(sheet);
    }
    let mut message = format!("fewer than three rows hold numbers, in {}", some_of(&candidates));
    let hidden = others_than(&candidates);
    if !hidden.is_empty() {
        message += &format!("; data.key picks a hidden sheet: {}", some_of(&hidden));
    }
    Err(Error::input(message))
}
