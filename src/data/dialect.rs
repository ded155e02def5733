//! How a text file writes its records and numbers.

use std::io::Read;

use csv::StringRecord;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::source::{Source, unreadable};
use crate::error::{Error, Result};
use crate::exec::Exec;

/// Follows the file's last line. The csv crate takes all that follows an unclosed quote for one
/// cell and says nothing; if this mark is swallowed too, we know.
const END_MARK: &str = "\u{0}end of file\u{0}";

/// The records of a file, less the blank ones.
pub struct Records(csv::Reader<Box<dyn Read>>);

impl Records {
    pub fn new(source: &Source, delimiter: u8, exec: &Exec) -> Result<Self> {
        let text = DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding_rs::UTF_8))
            .bom_override(true)
            .build(source.bytes(exec)?);
        let text: Box<dyn Read> = Box::new(text.chain(&b"\n"[..]).chain(END_MARK.as_bytes()));
        Ok(Self(
            csv::ReaderBuilder::new()
                .delimiter(delimiter)
                .has_headers(false)
                .flexible(true)
                .from_reader(text),
        ))
    }

    /// Reads the next record into `record`; false at the end.
    pub fn read(&mut self, record: &mut StringRecord) -> Result<bool> {
        loop {
            let more = self.0.read_record(record).map_err(|error| match error.into_kind() {
                csv::ErrorKind::Io(error) => unreadable(error),
                other => Error::input(format!("{other:?}")),
            })?;
            if !more || record.as_slice() == END_MARK {
                return Ok(false);
            }
            if record.as_slice().ends_with(END_MARK) {
                return Err(Error::input(format!(
                    "line {}: a quote is opened and never closed",
                    self.line_of(record)
                )));
            }
            if !record.as_slice().trim().is_empty() {
                return Ok(true);
            }
        }
    }

    /// The line on which the record just read begins. The record's own position lies before any
    /// blank lines above it, so count back from its end.
    pub fn line_of(&self, record: &StringRecord) -> u64 {
        let inside = record.as_slice().matches('\n').count() as u64;
        let began = record.position().map_or(1, csv::Position::line);
        self.0.position().line().saturating_sub(inside + 1).max(began)
    }

    /// Up to `count` records.
    pub fn first(mut self, count: usize) -> Result<Vec<StringRecord>> {
        let (mut records, mut record) = (Vec::new(), StringRecord::new());
        while records.len() < count && self.read(&mut record)? {
            records.push(record.clone());
        }
        Ok(records)
    }
}

/// The delimiter that cuts the first records into equally many cells; of several, the one least
/// likely to stand inside a cell.
pub fn delimiter(source: &Source, exec: &Exec) -> u8 {
    let fit = |&delimiter: &u8| {
        let records = Records::new(source, delimiter, exec)
            .and_then(|records| records.first(20))
            .unwrap_or_default();
        let width = records.last().map_or(0, StringRecord::len);
        if width > 1 { records.iter().filter(|record| record.len() == width).count() } else { 0 }
    };
    [b',', b';', b'\t']
        .into_iter()
        .filter(|delimiter| fit(delimiter) > 0)
        .max_by_key(fit)
        .unwrap_or(b',')
}

pub fn is_missing(cell: &str) -> bool {
    ["", "NA", "N/A", "#N/A", "<NA>", "NaN", "null", "None"]
        .iter()
        .any(|word| cell.trim().eq_ignore_ascii_case(word))
}

/// Whether someone meant the cell as a number, though it may not parse: "1,5", "$3", "12 %".
pub fn looks_numeric(cell: &str) -> bool {
    let is_dressing = |c: char| c.is_whitespace() || ",.'’%$€£¥()".contains(c);
    let bare: String =
        cell.chars().filter(|&c| !is_dressing(c)).map(|c| if c == '−' { '-' } else { c }).collect();
    let is_date = cell.matches('.').count() == 2
        && cell.trim().split('.').nth(1).is_some_and(|month| month.len() <= 2);
    bare.parse::<f64>().is_ok() && !is_missing(cell) && !is_date
}

/// What separates a number's whole part from its fraction.
#[derive(Clone, Copy, PartialEq)]
pub enum Decimal {
    Point,
    Comma,
}

impl Decimal {
    /// Commas, if they are no delimiter and some number has one that cannot separate thousands.
    pub fn of<'a>(mut cells: impl Iterator<Item = &'a str>, delimiter: u8) -> Self {
        let settles = |cell: &str| {
            let Some((whole, fraction)) = cell.trim().trim_start_matches('-').split_once(',')
            else {
                return false;
            };
            Self::Comma.parse(cell).is_some()
                && (fraction.len() != 3 || whole.len() > 3 || whole == "0")
        };
        if delimiter != b',' && cells.any(settles) { Self::Comma } else { Self::Point }
    }

    /// NaN for a missing value.
    pub fn parse(self, cell: &str) -> Option<f64> {
        let number = match self {
            Self::Point => cell.trim().parse().ok(),
            Self::Comma if cell.contains('.') => None,
            Self::Comma => cell.trim().replacen(',', ".", 1).parse().ok(),
        };
        number.or_else(|| is_missing(cell).then_some(f64::NAN))
    }
}
