//! The lines of a table, cut into cells.

use std::cell::Cell;
use std::io::{self, BufRead, BufReader, Read};
use std::rc::Rc;

use csv::StringRecord;
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::settings::Delimiter;
use super::source::{Source, unreadable};
use crate::error::{Error, Result};
use crate::text::quoted;

/// Follows the file's last line. The csv crate takes all that follows an unclosed quote for one
/// cell and says nothing; if this mark is swallowed too, we know.
const END_MARK: &str = "\u{0}end\u{0}";
const LONGEST_LINE: usize = 64_000_000;

pub enum Lines {
    File(TextFile),
    /// With their numbers, from 1.
    Held(Vec<(usize, StringRecord)>),
}

#[derive(Clone)]
pub struct TextFile {
    pub source: Source,
    pub encoding: &'static Encoding,
    pub delimiter: Delimiter,
    /// A run of spaces is one delimiter, unless single ones cut a line into this many cells.
    pub width: usize,
}

/// Is given a record, and a way to find its line for a message. It says whether to go on.
pub type EachLine<'a> = &'a mut dyn FnMut(&StringRecord, &dyn Fn() -> usize) -> Result<bool>;

pub fn is_blank(record: &StringRecord) -> bool {
    record.as_slice().trim().is_empty()
}

impl Lines {
    /// Leaves out those that hold nothing.
    pub fn each(&self, visit: EachLine<'_>) -> Result<()> {
        self.each_or_blank(&mut |record, line| {
            if is_blank(record) { Ok(true) } else { visit(record, line) }
        })
    }

    pub fn each_or_blank(&self, visit: EachLine<'_>) -> Result<()> {
        match self {
            Self::File(file) => file.each(file.text()?, visit),
            Self::Held(lines) => {
                let mut visited = lines.iter().map(|(line, record)| visit(record, &|| *line));
                visited.find(|more| *more != Ok(true)).transpose().map(drop)
            }
        }
    }

    /// Up to `count` records after the first `skip`.
    pub fn some(&self, skip: usize, count: usize) -> Result<Vec<StringRecord>> {
        let (mut records, mut seen) = (Vec::new(), 0);
        self.each(&mut |record, _| {
            seen += 1;
            records.extend((seen > skip).then(|| record.clone()));
            Ok(records.len() < count)
        })?;
        Ok(records)
    }
}

impl TextFile {
    pub fn new(source: Source, encoding: &str) -> Result<Self> {
        let encoding =
            Encoding::for_label_no_replacement(encoding.as_bytes()).ok_or_else(|| {
                Error::input(format!(
                    "data.encoding: {} is unknown; try utf-8, windows-1252, utf-16le or shift_jis",
                    quoted(encoding)
                ))
            })?;
        Ok(Self { source, encoding, delimiter: Delimiter::Comma, width: 0 })
    }

    fn text(&self) -> Result<impl Read + Send + use<>> {
        let mut decoder = DecodeReaderBytesBuilder::new();
        decoder.encoding(Some(self.encoding)).bom_override(true);
        // A buffer as large as the source's own is filled with no copy through that.
        decoder.build_with_buffer(self.source.bytes()?, vec![0; Source::BUFFER]).map_err(unreadable)
    }

    /// The text, in stretches that end with a line break.
    pub fn stretches(&self) -> Result<impl Iterator<Item = Result<Vec<u8>>> + Send + use<>> {
        const STRETCH: usize = 1 << 18;
        let mut text = BufReader::with_capacity(1 << 16, self.text()?);
        Ok(std::iter::from_fn(move || {
            let mut bytes = Vec::with_capacity(STRETCH + (1 << 14));
            let read =
                (text.by_ref().take(STRETCH as u64).read_to_end(&mut bytes)).and_then(|_| {
                    text.by_ref().take(LONGEST_LINE as u64).read_until(b'\n', &mut bytes)
                });
            match read {
                Ok(LONGEST_LINE) => Some(Err(Error::input("a line is too long"))),
                Ok(_) if bytes.is_empty() => None,
                Ok(_) => {
                    bytes.extend((!bytes.ends_with(b"\n")).then_some(b'\n'));
                    Some(Ok(bytes))
                }
                Err(error) => Some(Err(unreadable(error))),
            }
        }))
    }

    /// Takes a run of spaces for one delimiter, where that is meant.
    pub fn tidy(&self, record: &mut StringRecord) {
        if self.delimiter == Delimiter::Space && record.len() != self.width {
            *record = record.iter().filter(|cell| !cell.is_empty()).collect();
        }
    }

    /// Lines are numbered rightly only if `text` is the whole file's.
    pub fn each(&self, text: impl Read, visit: EachLine<'_>) -> Result<()> {
        let in_line = Rc::new(Cell::new(0));
        let text = text.chain(&b"\n"[..]).chain(END_MARK.as_bytes());
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(self.delimiter.byte())
            .has_headers(false)
            .flexible(true)
            .from_reader(Metered { text, in_line: Rc::clone(&in_line) });
        let mut record = StringRecord::new();
        loop {
            let start = reader.position().byte();
            let line = || self.line_at(start);
            let more = reader.read_record(&mut record).map_err(|error| match error.into_kind() {
                csv::ErrorKind::Io(error) if in_line.get() <= LONGEST_LINE => unreadable(error),
                _ => Error::input(format!(
                    "line {} is longer than the limit of {} MB, or opens a quote that is never closed",
                    line(),
                    LONGEST_LINE / 1_000_000
                )),
            })?;
            in_line.set(0);
            if !more || record.as_slice() == END_MARK {
                return Ok(());
            }
            if record.as_slice().ends_with(END_MARK) {
                return Err(Error::input(format!(
                    "line {}: a quote is opened and never closed",
                    line()
                )));
            }
            self.tidy(&mut record);
            if !visit(&record, &line)? {
                return Ok(());
            }
        }
    }

    /// The csv crate's own count is off after a blank line or a carriage return, so the file is
    /// read again.
    fn line_at(&self, start: u64) -> usize {
        let bytes = self.text().into_iter().flat_map(|text| BufReader::new(text).bytes());
        let before = (bytes.map_while(|byte| byte.ok()).zip(0..))
            .take_while(|&(byte, at)| at < start || matches!(byte, b'\r' | b'\n'));
        let count = |(line, last), (byte, _)| {
            (line + usize::from(byte == b'\r' || (byte == b'\n' && last != b'\r')), byte)
        };
        before.fold((1, 0), count).0
    }
}

impl Delimiter {
    pub fn byte(self) -> u8 {
        match self {
            Self::Comma => b',',
            Self::Semicolon => b';',
            Self::Tab => b'\t',
            Self::Pipe => b'|',
            Self::Space => b' ',
        }
    }
}

/// Stops a line from filling the memory.
struct Metered<R> {
    text: R,
    in_line: Rc<Cell<usize>>,
}

impl<R: Read> Read for Metered<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.text.read(buffer)?;
        self.in_line.update(|before| before + read);
        if self.in_line.get() > LONGEST_LINE {
            Err(io::ErrorKind::InvalidData.into())
        } else {
            Ok(read)
        }
    }
}
