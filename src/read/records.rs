//! The records of a text table, which are in a file or already in memory.

use std::io::BufReader;
use std::ops::ControlFlow;

use csv::StringRecord;
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::chunker::{CHUNK_BYTES, Chunker, TextPosition};
use super::parser::{Dialect, RecordParser};
use super::record::Record;
use super::settings::Delimiter;
use super::source::{Bytes, Source, unreadable};
use crate::error::{Error, Result};
use crate::text::quoted;

pub enum Records {
    File(TextFile),
    /// The rows of a workbook, or the columns of a table that is to be transposed.
    InMemory(Vec<NumberedRecord>),
}

pub struct NumberedRecord {
    /// The line that messages give for it, from 1.
    pub line: usize,
    pub cells: StringRecord,
}

/// Is shown each record in turn, and says whether to go on.
pub type RecordVisitor<'a> = &'a mut dyn FnMut(&Record<'_>) -> Result<ControlFlow<()>>;

impl Records {
    pub fn for_each(&self, visit: RecordVisitor<'_>) -> Result<()> {
        match self {
            Self::File(file) => file.for_each(visit),
            Self::InMemory(records) => {
                for record in records {
                    if visit(&Record::in_memory(&record.cells, record.line))?.is_break() {
                        break;
                    }
                }
                Ok(())
            }
        }
    }

    pub fn for_each_non_blank(&self, visit: RecordVisitor<'_>) -> Result<()> {
        self.for_each(&mut |record| {
            if record.is_blank() { Ok(ControlFlow::Continue(())) } else { visit(record) }
        })
    }

    /// Copies of the first `count` records that are not blank, or of all if there are fewer.
    pub fn first(&self, count: usize) -> Result<Vec<StringRecord>> {
        let mut records = Vec::new();
        self.for_each_non_blank(&mut |record| {
            records.push(record.to_cells());
            Ok(if records.len() < count {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            })
        })?;
        Ok(records)
    }

    /// Leaves out the first `count` records that are not blank, and the blank ones before them.
    pub fn skip(&mut self, count: usize) -> Result<()> {
        let mut non_blank = 0;
        let mut skipped = 0;
        // If no record remains, the text is skipped to its end.
        let mut start = TextPosition { byte: u64::MAX, line: 0 };
        self.for_each(&mut |record| {
            if non_blank == count {
                start = record.position();
                return Ok(ControlFlow::Break(()));
            }
            non_blank += usize::from(!record.is_blank());
            skipped += 1;
            Ok(ControlFlow::Continue(()))
        })?;
        match self {
            Self::File(file) => file.start = start,
            Self::InMemory(records) => drop(records.drain(..skipped)),
        }
        Ok(())
    }
}

/// A file of delimited text.
#[derive(Clone)]
pub struct TextFile {
    pub source: Source,
    encoding: &'static Encoding,
    pub dialect: Dialect,
    /// Where the first record to be read begins.
    start: TextPosition,
}

impl TextFile {
    /// The file is taken to have commas until `dialect` is set.
    pub fn new(source: Source, encoding: &str) -> Result<Self> {
        let Some(encoding) = Encoding::for_label_no_replacement(encoding.as_bytes()) else {
            return Err(Error::input(format!(
                "data.encoding: {} is unknown; try utf-8, windows-1252, utf-16le or shift_jis",
                quoted(encoding)
            )));
        };
        let dialect = Dialect::new(Delimiter::Comma);
        Ok(Self { source, encoding, dialect, start: TextPosition::START })
    }

    /// The file's records, if they are split at this delimiter.
    pub fn split_at(&self, delimiter: Delimiter) -> Records {
        self.split_by(Dialect::new(delimiter))
    }

    pub fn split_by(&self, dialect: Dialect) -> Records {
        Records::File(Self { dialect, ..self.clone() })
    }

    /// A reader of the whole text, as UTF-8.
    pub fn decoded(&self) -> Result<Bytes> {
        // A buffer as large as the source's own is filled directly, with no copy through that one.
        let decoder = DecodeReaderBytesBuilder::new()
            .encoding(Some(self.encoding))
            .bom_override(true)
            .build_with_buffer(self.source.bytes()?, vec![0; Source::BUFFER])
            .map_err(unreadable)?;
        Ok(Box::new(BufReader::with_capacity(Source::BUFFER, decoder)))
    }

    /// The decoded text, in chunks of `scale` times the usual size.
    pub fn chunks(&self, scale: usize) -> Result<Chunker> {
        let text = self.decoded()?;
        let quotes_after = self.dialect.has_quotes.then_some(self.dialect.delimiter.byte());
        Chunker::new(text, self.start, quotes_after, scale * CHUNK_BYTES)
    }

    fn for_each(&self, visit: RecordVisitor<'_>) -> Result<()> {
        for chunk in self.chunks(1)? {
            let chunk = chunk?;
            let mut parser = RecordParser::new(&chunk, self.dialect);
            while let Some(record) = parser.next_record() {
                if visit(&record)?.is_break() {
                    return Ok(());
                }
            }
        }
        Ok(())
    }
}
