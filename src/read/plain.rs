//! The fast path for records that have no quotes within quotes. It finds a record's cells and reads
//! their numbers in one pass over the bytes, since a cell ends where its number ends.
//!
//! It is kept because it pays. On 33 MB of numbers in 30 or 300 columns, on one core of a 2 GHz Xeon,
//! the csv crate with fast-float2 takes 0.21 s. This path takes 0.12 s with fast-float2 alone, and
//! 0.06 s with [`leading_decimal`].

use super::decimal::leading_decimal;

/// Where the cells of one record lie in a text. The buffers serve for one record after another.
pub struct PlainCells {
    has_quotes: bool,
    start: usize,
    /// The offset of the delimiter or line break after each cell.
    ends: Vec<usize>,
    /// Each cell's value, or NaN if it is anything but a bare number with no decimal comma.
    pub numbers: Vec<f64>,
}

impl PlainCells {
    /// Unless it `has_quotes`, those are ordinary characters, and every record can be split.
    pub fn new(has_quotes: bool) -> Self {
        Self { has_quotes, start: 0, ends: Vec::new(), numbers: Vec::new() }
    }

    /// Splits the record that begins at `start`, and returns the offset after its line break.
    /// Returns `None` if a cell has more after its closing quote, or a line break before it. `text`
    /// must end with a line break.
    pub fn split(&mut self, text: &[u8], start: usize, delimiter: u8) -> Option<usize> {
        self.start = start;
        self.ends.clear();
        self.numbers.clear();
        let mut offset = start;
        loop {
            let rest = &text[offset..];
            let (number, len) = match leading_number(rest, delimiter) {
                Some(number_and_len) => number_and_len,
                None => (f64::NAN, text_cell_len(rest, delimiter, self.has_quotes)?),
            };
            self.numbers.push(number);
            self.ends.push(offset + len);
            offset += len + 1;
            if rest[len] != delimiter {
                return Some(offset);
            }
        }
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// A cell without its quotes. `text` is the text that was split.
    pub fn cell<'a>(&self, column: usize, text: &'a str) -> &'a str {
        let start = if column == 0 { self.start } else { self.ends[column - 1] + 1 };
        let cell = &text[start..self.ends[column]];
        if self.has_quotes && cell.starts_with('"') { &cell[1..cell.len() - 1] } else { cell }
    }
}

#[inline(always)]
fn ends_cell(byte: u8, delimiter: u8) -> bool {
    byte == delimiter || byte == b'\n' || byte == b'\r'
}

/// The value and the length of the cell that `text` begins with, if that is a bare number.
#[inline(always)]
fn leading_number(text: &[u8], delimiter: u8) -> Option<(f64, usize)> {
    let fills_cell = |&(_, len): &(f64, usize)| ends_cell(text[len], delimiter);
    leading_decimal(text)
        .filter(fills_cell)
        .or_else(|| fast_float2::parse_partial(text).ok().filter(fills_cell))
}

/// The length of the cell that `text` begins with, including any quotes around it.
fn text_cell_len(text: &[u8], delimiter: u8, has_quotes: bool) -> Option<usize> {
    if text[0] != b'"' || !has_quotes {
        return text.iter().position(|&byte| ends_cell(byte, delimiter));
    }
    let len = text[1..].iter().position(|&byte| ends_cell(byte, b'"'))? + 2;
    (text[len - 1] == b'"' && ends_cell(text[len], delimiter)).then_some(len)
}
