//! Cuts delimited text into chunks of whole records, so that each can be parsed by itself.
//!
//! A line break ends a record unless it is inside quotes. The rules for quotes are the csv crate's:
//! a quote opens only at the start of a cell, and inside quotes a doubled one stands for itself.

use std::io::{self, Read};

use memchr::{memchr, memchr_iter, memrchr2};

use super::source::unreadable;
use super::stray_quotes::IGNORE_QUOTES;
use crate::error::{Error, Result};

/// The usual size of a chunk, in bytes. It stays in a core's cache while it is parsed.
pub const CHUNK_BYTES: usize = 1 << 18;
/// The longest record, in bytes. Without a limit, one stray quote could fill the memory.
const LONGEST_RECORD: usize = 64_000_000;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// A position in a file's text, after that has been decoded to UTF-8.
#[derive(Clone, Copy)]
pub struct TextPosition {
    pub byte: u64,
    /// Counted from 1, as editors do.
    pub line: usize,
}

impl TextPosition {
    pub const START: Self = Self { byte: 0, line: 1 };

    /// The position after `text`, which begins here. A line ends with LF, CRLF or CR.
    pub fn for_restart_after(self, text: &[u8]) -> Self {
        let line_feeds = memchr_iter(b'\n', text).count();
        let lone_returns = memchr_iter(b'\r', text).filter(|&at| text.get(at + 1) != Some(&b'\n'));
        Self {
            byte: self.byte + text.len() as u64,
            line: self.line + line_feeds + lone_returns.count(),
        }
    }
}

/// Some whole records. The text ends with a line break, and every quote in it is closed.
pub struct TextChunk {
    pub text: Vec<u8>,
    pub start: TextPosition,
    pub lines: usize,
}

/// An iterator over the chunks of a text. An error comes after all the whole records before it, and
/// is the last item.
pub struct Chunker {
    input: Box<dyn Read + Send>,
    state: InputState,
    /// The delimiter, after which a quote opens a cell. It is `None` if no quote does.
    quotes_after: Option<u8>,
    chunk_bytes: usize,
    /// The text that has been read but is in no chunk yet. It begins at the start of a record.
    pending: Vec<u8>,
    pending_start: TextPosition,
}

enum InputState {
    Open,
    Ended,
    Failed(Error),
}

impl Chunker {
    /// `input` is the whole text. The chunks begin at `start`, which must be the start of a record.
    pub fn new(
        mut input: Box<dyn Read + Send>,
        start: TextPosition,
        quotes_after: Option<u8>,
        chunk_bytes: usize,
    ) -> Result<Self> {
        io::copy(&mut input.by_ref().take(start.byte), &mut io::sink()).map_err(unreadable)?;
        let state = InputState::Open;
        Ok(Self {
            input,
            state,
            quotes_after,
            chunk_bytes,
            pending: Vec::new(),
            pending_start: start,
        })
    }

    fn read_more(&mut self) {
        // A long record doubles the text each time, so that it is not searched too often.
        let room = LONGEST_RECORD + "\r\n".len() - self.pending.len();
        let wanted = self.chunk_bytes.max(self.pending.len()).min(room);
        self.pending.reserve_exact(wanted);
        match self.input.by_ref().take(wanted as u64).read_to_end(&mut self.pending) {
            Ok(read) if read == wanted => {}
            Ok(_) => {
                self.state = InputState::Ended;
                if self.pending.last().is_some_and(|&last| last != b'\n') {
                    self.pending.push(b'\n');
                }
            }
            Err(error) => self.state = InputState::Failed(unreadable(error)),
        }
        // The decoder has removed one byte-order mark, but a file that was saved twice may have two.
        if self.pending_start.byte == 0 && self.pending.starts_with(BYTE_ORDER_MARK) {
            self.pending.drain(..BYTE_ORDER_MARK.len());
            self.pending_start.byte = BYTE_ORDER_MARK.len() as u64;
        }
    }

    /// Takes all the whole records from the pending text, if it has any.
    fn take_records(&mut self) -> Option<TextChunk> {
        // A CR at the very end may be the first half of a CRLF.
        let certain = self.pending.strip_suffix(b"\r").unwrap_or(&self.pending);
        let end = last_record_end(certain, self.quotes_after)?;
        let rest = self.pending.split_off(end);
        let text = std::mem::replace(&mut self.pending, rest);
        let start = self.pending_start;
        self.pending_start = start.for_restart_after(&text);
        Some(TextChunk { text, start, lines: self.pending_start.line - start.line })
    }

    /// The reason why the pending text will never become a record, if there is one.
    fn error(&self) -> Option<Error> {
        let line = self.pending_start.line;
        match &self.state {
            InputState::Failed(error) => Some(error.clone()),
            _ if self.pending.len() > LONGEST_RECORD + 1 => Some(Error::input(format!(
                "line {line} is longer than the limit of {} MB, or opens a quote that is never closed",
                LONGEST_RECORD / 1_000_000
            ))),
            InputState::Ended if !self.pending.is_empty() => Some(Error::input(format!(
                "line {line}: a quote is opened and never closed; {IGNORE_QUOTES}"
            ))),
            _ => None,
        }
    }
}

impl Iterator for Chunker {
    type Item = Result<TextChunk>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if matches!(self.state, InputState::Open) {
                self.read_more();
            }
            if let Some(chunk) = self.take_records() {
                return Some(Ok(chunk));
            }
            if let Some(error) = self.error() {
                self.pending = Vec::new();
                self.state = InputState::Ended;
                return Some(Err(error));
            }
            if matches!(self.state, InputState::Ended) {
                return None;
            }
        }
    }
}

/// The offset after the last line break that is outside quotes. `text` begins with a record.
fn last_record_end(text: &[u8], quotes_after: Option<u8>) -> Option<usize> {
    let mut record_end = None;
    let mut unquoted_start = 0;
    loop {
        let opening = quotes_after.and_then(|byte| opening_quote(text, unquoted_start, byte));
        let unquoted = &text[unquoted_start..opening.unwrap_or(text.len())];
        if let Some(line_break) = memrchr2(b'\n', b'\r', unquoted) {
            record_end = Some(unquoted_start + line_break + 1);
        }
        match opening.and_then(|opening| closing_quote(text, opening)) {
            Some(closing) => unquoted_start = closing + 1,
            None => return record_end,
        }
    }
}

/// The first quote at the start of a cell, from an offset that is outside quotes.
fn opening_quote(text: &[u8], from: usize, delimiter: u8) -> Option<usize> {
    let starts_cell = |at: usize| at == 0 || [delimiter, b'\n', b'\r'].contains(&text[at - 1]);
    memchr_iter(b'"', &text[from..]).map(|offset| from + offset).find(|&at| starts_cell(at))
}

/// The first quote after `opening` that is not doubled.
fn closing_quote(text: &[u8], opening: usize) -> Option<usize> {
    let mut from = opening + 1;
    loop {
        let quote = from + memchr(b'"', &text[from..])?;
        if text.get(quote + 1) != Some(&b'"') {
            return Some(quote);
        }
        from = quote + 2;
    }
}
