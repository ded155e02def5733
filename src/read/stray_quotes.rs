//! Notices a quote that was not meant to open a cell, such as a ditto mark. It would make one cell
//! of all the rows up to the next quote.

use csv::StringRecord;

use super::notation::looks_numeric;
use super::settings::Delimiter;

/// Ends a message about a quote.
pub const IGNORE_QUOTES: &str =
    "if quotes are ordinary characters in this file, add --set data.quotes=false";

/// Whether the record spans several lines that would each be a row of a table of this width. They
/// must have a column of numbers in common, which the lines of a long remark hardly ever do.
pub fn swallows_rows(record: &StringRecord, delimiter: Delimiter, width: usize) -> bool {
    const LINE_BREAKS: [char; 2] = ['\n', '\r'];
    if !has_line_break(record) {
        return false;
    }
    let delimiter = char::from(delimiter.byte());
    let mut text = String::new();
    for cell in record {
        // The quotes of the other cells are taken to be meant.
        let spans_lines = cell.contains(LINE_BREAKS);
        text.extend(cell.chars().filter(|&c| c != delimiter || spans_lines));
        text.push(delimiter);
    }
    text.pop();

    let mut has_number = vec![false; width];
    for line in text.split(LINE_BREAKS).filter(|line| line.split(delimiter).count() == width) {
        for (has_number, cell) in has_number.iter_mut().zip(line.split(delimiter)) {
            if looks_numeric(cell) && std::mem::replace(has_number, true) {
                return true;
            }
        }
    }
    false
}

pub fn has_line_break(record: &StringRecord) -> bool {
    memchr::memchr2(b'\n', b'\r', record.as_slice().as_bytes()).is_some()
}

/// Whether a cell is a lone quote, in records that were split with no regard to quotes.
pub fn has_ditto_marks(records: &[StringRecord]) -> bool {
    records.iter().flatten().any(|cell| cell.trim() == "\"")
}

/// Whether a cell begins and ends with a quote, in such records.
pub fn has_quoted_cells(records: &[StringRecord]) -> bool {
    records
        .iter()
        .flatten()
        .any(|cell| cell.len() > 1 && cell.starts_with('"') && cell.ends_with('"'))
}
