//! Tells the rows of a text table from the other lines below its header: units, repeated headers,
//! headings, totals and footers.
//!
//! Each line is judged by itself, since the threads parse the chunks of a file in any order.

use csv::StringRecord;

use super::notation::{Notation, is_missing};
use super::record::Record;
use super::summary_labels::SummaryLabel;
use super::written::limit_in;

/// What a column holds is judged by this many records.
const RECORDS_COMPARED: usize = 25;
/// At most this many lines of units or descriptions are found below a header. Loggers and survey
/// tools write two or three.
const MOST_LINES_BELOW_HEADER: usize = 10;

#[derive(Clone, Copy, PartialEq)]
pub enum LineKind {
    Row,
    /// It keeps its place among the rows, as in other programs, but its numbers are not read.
    Totals,
    /// Other programs skip an empty line too, so it is not even counted.
    Empty,
    /// Nothing but delimiters, or a comment.
    Blank,
    /// A header, a heading, a footer or the like. The user is told of it.
    Note,
}

#[derive(Clone, Copy, PartialEq)]
enum Content {
    Numbers,
    /// Text in nearly every row.
    Text,
    Sparse,
}

/// What the rows of one table are like.
pub struct LineRules {
    /// The number of cells up to the last column that is not blank.
    pub width: usize,
    pub notations: Vec<Notation>,
    missing_words: Vec<String>,
    contents: Vec<Content>,
    /// The positions of the columns that hold numbers.
    numeric: Vec<usize>,
    /// The header and the lines below it, which come again if files were joined.
    headers: Vec<StringRecord>,
    /// Whether any of them has a number in the first column of numbers.
    has_number_in_header: bool,
    /// If it is false, every line that is not blank or a comment is a row.
    pub finds_non_rows: bool,
}

impl LineRules {
    /// `records` are the first below the header.
    pub fn new(
        records: &[StringRecord],
        width: usize,
        notations: Vec<Notation>,
        missing_words: &[String],
    ) -> Self {
        let mut rules = Self {
            width,
            notations,
            missing_words: missing_words.to_vec(),
            contents: Vec::new(),
            numeric: Vec::new(),
            headers: Vec::new(),
            has_number_in_header: false,
            finds_non_rows: true,
        };
        let records = &records[..records.len().min(RECORDS_COMPARED)];
        rules.contents = (0..width).map(|column| rules.content_of(column, records)).collect();
        rules.numeric = (0..width).filter(|&own| rules.contents[own] == Content::Numbers).collect();
        rules
    }

    pub fn set_headers(&mut self, headers: &[StringRecord]) {
        let has_number = |header: &StringRecord| {
            self.numeric
                .first()
                .is_some_and(|&own| self.is_number(header.get(own).unwrap_or_default(), own))
        };
        self.has_number_in_header = headers.iter().any(has_number);
        self.headers = headers.to_vec();
    }

    fn content_of(&self, column: usize, records: &[StringRecord]) -> Content {
        let mut numbers = 0;
        let mut words = 0;
        for cell in records.iter().filter_map(|record| record.get(column)) {
            if self.is_number(cell, column) {
                numbers += 1;
            } else if self.is_word(cell, column) {
                words += 1;
            }
            // No further cell could change the answer.
            if 2 * numbers > records.len() {
                break;
            }
        }
        if numbers > words {
            Content::Numbers
        } else if 3 * words >= 2 * records.len() {
            Content::Text
        } else {
            Content::Sparse
        }
    }

    fn is_number(&self, cell: &str, column: usize) -> bool {
        self.notations[column].looks_numeric(limit_in(cell).unwrap_or(cell))
    }

    fn is_word(&self, cell: &str, column: usize) -> bool {
        !self.is_number(cell, column)
            && !is_missing(cell)
            && !self.missing_words.iter().any(|word| word == cell.trim())
    }

    /// How many of the records below the header hold units or descriptions. Such a line has words
    /// where the rows have numbers, though a unit may be `1`.
    pub fn count_lines_below_header(&self, records: &[StringRecord]) -> usize {
        let describes_columns = |record: &&StringRecord| {
            let cells =
                self.numeric.iter().filter_map(|&column| Some((record.get(column)?, column)));
            let words = cells.clone().filter(|&(cell, column)| self.is_word(cell, column)).count();
            let numbers = cells.filter(|&(cell, column)| self.is_number(cell, column)).count();
            words > 2 * numbers
        };
        records.iter().take(MOST_LINES_BELOW_HEADER).take_while(describes_columns).count()
    }

    #[inline]
    pub fn kind_of(&self, record: &Record<'_>) -> LineKind {
        match record.parsed_numbers().first() {
            Some(number) if !number.is_nan() => LineKind::Row,
            _ if self.is_plainly_a_named_row(record) => LineKind::Row,
            _ => self.kind_by_text(record),
        }
    }

    /// A quick test for the usual row that begins with text. It saves a fifth of the time that a
    /// table of 15 numbers a row takes to read.
    #[inline]
    fn is_plainly_a_named_row(&self, record: &Record<'_>) -> bool {
        let Some(&first_numeric @ 1..) = self.numeric.first() else { return false };
        let name = record.cell(0);
        record.len() >= self.width
            && record.parsed_numbers().get(first_numeric).is_some_and(|number| !number.is_nan())
            && !self.has_number_in_header
            && !name.trim_ascii_start().is_empty()
            && !SummaryLabel::may_be_of_totals(name)
    }

    fn kind_by_text(&self, record: &Record<'_>) -> LineKind {
        let Some((column, first)) = filled_cells(record.iter()).next() else {
            return if record.len() > 1 { LineKind::Blank } else { LineKind::Empty };
        };
        let is_short = record.len() < self.width;
        let is_alone = || filled_cells(record.iter()).nth(1).is_none();
        // A spreadsheet pads a comment with empty cells.
        if first.starts_with('#')
            && (is_short || (self.width > 1 && is_alone() && !is_missing(first)))
        {
            return LineKind::Blank;
        }
        if !self.finds_non_rows || self.numeric.is_empty() {
            return LineKind::Row;
        }
        let is_among_numbers = self.contents.get(column) == Some(&Content::Numbers);
        if is_among_numbers && !self.is_word(first, column) {
            return LineKind::Row;
        }
        if self.headers.iter().any(|header| has_same_cells(header, record)) {
            return LineKind::Note;
        }

        if !self.numeric.iter().any(|&own| self.has_number(record, own)) {
            // With one column of numbers, a word in it is more likely to be a fault in a row.
            let has_words = self.numeric.len() > 1
                && self.numeric.iter().any(|&own| self.is_word(record.cell(own), own));
            // A row that has only its name is a row, with missing values.
            let could_be_name = self.contents.get(column) == Some(&Content::Text)
                && !first.starts_with('*')
                && !first.contains(": ");
            let is_remark = is_alone() && !is_among_numbers && !could_be_name && !is_missing(first);
            return if is_short || has_words || is_remark { LineKind::Note } else { LineKind::Row };
        }
        let label = SummaryLabel::of(first);
        let is_totals = match label {
            None => false,
            Some(_) if is_among_numbers => true,
            Some(SummaryLabel::CertainTotal) => true,
            Some(SummaryLabel::Total | SummaryLabel::QualifiedTotal) => self.lacks_text(record),
            Some(SummaryLabel::Average | SummaryLabel::OtherStatistic) => false,
        };
        match is_short {
            true if label.is_some() || first.ends_with(':') => LineKind::Note,
            false if is_totals => LineKind::Totals,
            _ => LineKind::Row,
        }
    }

    fn has_number(&self, record: &Record<'_>, column: usize) -> bool {
        record.parsed_numbers().get(column).is_some_and(|number| !number.is_nan())
            || self.is_number(record.cell(column), column)
    }

    /// Whether it leaves a cell empty in which the rows have text, as totals leave the date.
    fn lacks_text(&self, record: &Record<'_>) -> bool {
        let mut cells = self.contents.iter().zip(record.iter());
        cells.any(|(&content, cell)| content == Content::Text && cell.trim().is_empty())
    }
}

/// The cells that are not empty, trimmed, each with its column.
fn filled_cells<'a>(
    cells: impl Iterator<Item = &'a str>,
) -> impl Iterator<Item = (usize, &'a str)> {
    cells.map(str::trim).enumerate().filter(|(_, cell)| !cell.is_empty())
}

/// The columns are not compared, since R's header begins one column early.
fn has_same_cells(header: &StringRecord, record: &Record<'_>) -> bool {
    // Each of the files that were joined may begin with a byte-order mark.
    let cells = filled_cells(record.iter().map(|cell| cell.trim_start_matches('\u{feff}')));
    filled_cells(header.iter()).map(|(_, cell)| cell).eq(cells.map(|(_, cell)| cell))
}
