//! Splits a chunk of text into records. The head of a file, its rows and label files all come
//! through here.

use std::io::{Chain, Read};

use csv::StringRecord;

use super::chunker::TextChunk;
use super::plain::PlainCells;
use super::record::{Cells, Record};
use super::settings::Delimiter;

/// How the records of a file are split into cells.
#[derive(Clone, Copy)]
pub struct Dialect {
    pub delimiter: Delimiter,
    /// Whether a quote at the start of a cell opens a quoted cell.
    pub has_quotes: bool,
    /// The usual number of cells in a record, or 0 while that is not known.
    pub width: usize,
}

impl Dialect {
    /// The usual dialect with this delimiter.
    pub fn new(delimiter: Delimiter) -> Self {
        Self { delimiter, has_quotes: true, width: 0 }
    }

    /// Columns may be aligned with runs of spaces. So a run is one delimiter, unless single spaces
    /// split the record into the usual number of cells.
    fn drops_empty_cells(self, cells: usize) -> bool {
        self.delimiter == Delimiter::Space && cells != self.width
    }
}

/// Goes through the records of one chunk. It cannot fail, since the chunker has checked the quotes.
///
/// Records take the fast path until one has a quote or a line break within quotes. The csv crate
/// reads that one and the rest of the chunk.
pub struct RecordParser<'a> {
    chunk: &'a TextChunk,
    text: &'a str,
    dialect: Dialect,
    /// Where the previous record ended.
    offset: usize,
    plain: PlainCells,
    general: Option<GeneralParser<'a>>,
    copied: StringRecord,
}

impl<'a> RecordParser<'a> {
    pub fn new(chunk: &'a TextChunk, dialect: Dialect) -> Self {
        Self {
            chunk,
            text: str::from_utf8(&chunk.text).expect("whole lines of decoded text are UTF-8"),
            dialect,
            offset: 0,
            plain: PlainCells::new(dialect.has_quotes),
            general: None,
            copied: StringRecord::new(),
        }
    }

    /// The next record. Empty lines are passed over.
    pub fn next_record(&mut self) -> Option<Record<'_>> {
        let bytes = self.text.as_bytes();
        let delimiter = self.dialect.delimiter.byte();
        let line_breaks = bytes[self.offset..].iter().position(|byte| !b"\r\n".contains(byte))?;
        let start = self.offset + line_breaks;

        let cells = if self.general.is_none()
            && let Some(end) = self.plain.split(bytes, start, delimiter)
        {
            self.offset = end;
            if self.dialect.drops_empty_cells(self.plain.len()) {
                let cells = (0..self.plain.len()).map(|column| self.plain.cell(column, self.text));
                self.copied.clear();
                self.copied.extend(cells.filter(|cell| !cell.is_empty()));
                Cells::Copied(&self.copied)
            } else {
                Cells::InText { plain: &self.plain, text: self.text }
            }
        } else {
            let general =
                self.general.get_or_insert_with(|| GeneralParser::new(bytes, start, delimiter));
            self.offset = general.read(&mut self.copied);
            if self.dialect.drops_empty_cells(self.copied.len()) {
                self.copied = self.copied.iter().filter(|cell| !cell.is_empty()).collect();
            }
            Cells::Copied(&self.copied)
        };
        Some(Record { cells, chunk_start: self.chunk.start, text_before: &bytes[..start] })
    }
}

/// The csv crate's reader, for a chunk's text from `start` on.
struct GeneralParser<'a> {
    reader: csv::Reader<Chain<&'a [u8], &'a [u8]>>,
    start: usize,
}

impl<'a> GeneralParser<'a> {
    /// The crate drops a byte-order mark at the start of its input, but in the middle of a file that
    /// character is part of a cell. An empty line in front protects it.
    const PREFIX: &'static [u8] = b"\n";

    fn new(text: &'a [u8], start: usize, delimiter: u8) -> Self {
        let reader = csv::ReaderBuilder::new()
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true)
            .from_reader(Self::PREFIX.chain(&text[start..]));
        Self { reader, start }
    }

    /// Reads the next record into `cells`, and returns the offset in the chunk at which it ends.
    fn read(&mut self, cells: &mut StringRecord) -> usize {
        self.reader.read_record(cells).expect("any UTF-8 text in memory can be read");
        self.start + self.reader.position().byte() as usize - Self::PREFIX.len()
    }
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::read::chunker::{Chunker, TextPosition};

    proptest! {
        #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn chunks_of_any_size_give_the_csv_crates_cells_and_the_standard_librarys_numbers(
            text in r#"[^\u{feff}]([0-9]{1,20}|[-+.eE, é\u{feff}]|[,"\r\n]|[,\n]"|inf|nan|NA|e-3[0-9]{2}){0,30}"#,
            chunk_bytes in 1..200_usize,
        ) {
            // The last record is swallowed by a quote that is never closed. It is long, so that the
            // numbers before it are far enough from the end for `leading_decimal`.
            let last = "z".repeat(40);
            let text = format!("{text}\n{last}");
            let mut reader = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(text.as_bytes());
            let mut expected: Vec<_> = reader.records().map(Result::unwrap).collect();
            let is_unclosed = expected.last().unwrap().iter().ne([last.as_str()]);
            if is_unclosed {
                expected.pop();
            }

            let input = Box::new(Cursor::new(text.clone()));
            let mut records = Vec::new();
            let mut has_failed = false;
            for chunk in Chunker::new(input, TextPosition::START, Some(b','), chunk_bytes).unwrap() {
                let Ok(chunk) = chunk else {
                    has_failed = true;
                    continue;
                };
                let mut parser = RecordParser::new(&chunk, Dialect::new(Delimiter::Comma));
                while let Some(record) = parser.next_record() {
                    let position = record.position();
                    let before = text[..position.byte as usize].replace("\r\n", "\n");
                    prop_assert_eq!(position.line, 1 + before.matches(['\r', '\n']).count());
                    for (cell, number) in record.iter().zip(record.parsed_numbers()) {
                        if !number.is_nan() {
                            prop_assert_eq!(cell.parse::<f64>().map(f64::to_bits), Ok(number.to_bits()));
                        }
                    }
                    records.push(record.to_cells());
                }
            }
            prop_assert_eq!(records, expected);
            prop_assert_eq!(has_failed, is_unclosed);
        }
    }
}
