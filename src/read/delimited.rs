//! Opens CSV, TSV and other delimited text.

use super::dialect;
use super::head::Head;
use super::records::{Records, TextFile};
use super::settings::{Decimal, ReadSettings};
use super::sheet::Sheet;
use super::source::Source;
use super::transpose;
use crate::choice::OrAuto;
use crate::error::Result;
use crate::text::some_of;
use crate::warning::WarningKind;

pub fn open(source: Source, settings: &ReadSettings) -> Result<Sheet> {
    let mut file = TextFile::new(source, &settings.encoding)?;
    file.dialect = dialect::detect(&file, settings)?;
    let has_stray_quotes = !file.dialect.has_quotes && settings.quotes == OrAuto::Auto;
    let mut sheet = open_records(Records::File(file), None, settings)?;
    if has_stray_quotes {
        sheet.warn(
            WarningKind::StrayQuotes,
            "quotes are read as ordinary characters, since they would make one cell of several rows; if that is meant, add --set data.quotes=true",
        );
    }
    Ok(sheet)
}

/// Finds the table among the records of a text file or a workbook. `known_mark` is the decimal
/// mark that a workbook's text cells show.
pub fn open_records(
    mut records: Records,
    known_mark: Option<Decimal>,
    settings: &ReadSettings,
) -> Result<Sheet> {
    let head = Head { known_mark, ..Head::read(&records, settings)? };
    let mut sheet = if settings.transpose {
        records.skip(head.lines_above.len())?;
        let mut table = records.first(usize::MAX)?;
        // The head has the first record as it should be read: uncommented, and of full width.
        if let Some(first) = table.first_mut() {
            first.clone_from(&head.records[0]);
        }
        transpose::of_records(&table, head.delimiter, known_mark, settings)?
    } else {
        head.sheet(records, settings)?
    };
    if !head.lines_above.is_empty() {
        let message = format!("skipped above the table: {}", some_of(&head.lines_above));
        sheet.warn(WarningKind::SkippedLines, message);
    }
    Ok(sheet)
}
