//! How a text file writes its records and numbers.

use std::io::{BufReader, Read};

use csv::StringRecord;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::source::{Source, unreadable};
use crate::error::{Error, Result};
use crate::exec::Exec;

/// Follows the file's last line. The csv crate takes all that follows an unclosed quote for one
/// cell and says nothing; if this mark is swallowed too, we know.
const END_MARK: &str = "\u{0}end of file\u{0}";

fn text(source: &Source, exec: &Exec) -> Result<impl Read + use<>> {
    let mut decoder = DecodeReaderBytesBuilder::new();
    Ok(decoder.encoding(Some(encoding_rs::UTF_8)).bom_override(true).build(source.bytes(exec)?))
}

/// The records of a file, less the blank ones.
pub struct Records<'a> {
    reader: csv::Reader<Box<dyn Read>>,
    source: &'a Source,
    exec: &'a Exec,
}

impl<'a> Records<'a> {
    pub fn new(source: &'a Source, delimiter: u8, exec: &'a Exec) -> Result<Self> {
        let text: Box<dyn Read> =
            Box::new(text(source, exec)?.chain(&b"\n"[..]).chain(END_MARK.as_bytes()));
        let reader = csv::ReaderBuilder::new()
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true)
            .from_reader(text);
        Ok(Self { reader, source, exec })
    }

    /// Reads the next record into `record`; false at the end.
    pub fn read(&mut self, record: &mut StringRecord) -> Result<bool> {
        loop {
            let more =
                self.reader.read_record(record).map_err(|error| match error.into_kind() {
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

    /// The line on which a record begins, for a message. The csv crate's own count is off after a
    /// blank line or a carriage return, so the file is read again.
    pub fn line_of(&self, record: &StringRecord) -> usize {
        let start = record.position().map_or(0, csv::Position::byte);
        let bytes = text(self.source, self.exec)
            .into_iter()
            .flat_map(|text| BufReader::new(text).bytes())
            .map_while(|byte| byte.ok());
        let before =
            bytes.zip(0..).take_while(|&(byte, at)| at < start || matches!(byte, b'\r' | b'\n'));
        let count = |(line, last), (byte, _)| {
            (line + usize::from(byte == b'\r' || (byte == b'\n' && last != b'\r')), byte)
        };
        before.fold((1, 0), count).0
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
