//! The rows of a text table, once its layout is known.

use std::borrow::Cow;
use std::ops::ControlFlow;

use super::block_builder::BlockBuilder;
use super::chunker::TextChunk;
use super::notation::{Notation, looks_numeric};
use super::parser::{Dialect, RecordParser};
use super::record::Record;
use super::records::Records;
use super::row::{Row, RowVisitor};
use super::row_source::{Chunk, Chunks, Fault, NonRows, RowSource};
use crate::error::{Error, Result};
use crate::table::FileRow;
use crate::text::{counted, quoted};

pub fn too_few_cells(cells: usize, width: usize) -> Error {
    Error::input(format!(
        "it has {}, and the table has {width}; data.skip and data.delimiter say where and how a table is laid out",
        counted(cells, "cell")
    ))
}

pub struct TextRows {
    /// The records below the header.
    pub records: Records,
    pub layout: RowLayout,
}

/// What a record must be like to be a row of the table.
pub struct RowLayout {
    /// The number of cells up to the last column that is not blank.
    width: usize,
    /// The blank columns before that one. They must stay empty.
    blank_columns: Vec<usize>,
    notations: Vec<Notation>,
    /// Whether the numbers that the parser's fast path has read can be used.
    takes_bare_numbers: bool,
}

impl RowLayout {
    pub fn new(width: usize, blank_columns: Vec<usize>, notations: Vec<Notation>) -> Self {
        let takes_bare_numbers = notations.iter().all(Notation::takes_bare_numbers);
        Self { width, blank_columns, notations, takes_bare_numbers }
    }

    /// Tells rows from blank records and comments, and notes the answer in `non_rows`.
    fn is_row(&self, record: &Record<'_>, non_rows: &mut NonRows) -> bool {
        if record.is_blank() {
            // Other programs skip an empty line too, but take a line of delimiters for a row.
            if record.len() > 1 {
                non_rows.add_non_row();
            }
            return false;
        }
        if record.len() < self.width && record.cell(0).starts_with('#') {
            non_rows.add_non_row();
            return false;
        }
        non_rows.add_row();
        true
    }

    /// Checks that the record has the table's shape.
    fn row<'a>(&'a self, record: &'a Record<'a>) -> Result<TextRow<'a>> {
        if record.len() < self.width {
            return Err(too_few_cells(record.len(), self.width));
        }
        for column in self.blank_columns.iter().copied().chain(self.width..record.len()) {
            let cell = record.cell(column);
            if !cell.trim().is_empty() {
                return Err(Error::input(format!(
                    "it has {}, and {} stands in a column with no name; the header must name every column, and a quote within quotes must be doubled",
                    counted(record.len(), "cell"),
                    quoted(cell)
                )));
            }
        }
        let parsed_numbers = if self.takes_bare_numbers { record.parsed_numbers() } else { &[] };
        Ok(TextRow { record, parsed_numbers, notations: &self.notations })
    }

    /// Adds the record's line to an error in it, and a hint if it may be no row at all.
    fn fault(&self, mut error: Error, record: &Record<'_>) -> Fault {
        if !error.is_bad_input() {
            return Fault::InFile(error);
        }
        if self.width > 1 && !record.iter().any(looks_numeric) {
            error = Error::input(format!(
                "{error}. No cell of this line is a number: if it is a second header, units or a footer, remove it"
            ));
        }
        Fault::InRow { error, line: Some(record.position().line) }
    }
}

impl RowSource for TextRows {
    fn for_each_row(&self, visit: RowVisitor<'_>) -> Result<usize> {
        let layout = &self.layout;
        let mut non_rows = NonRows::default();
        let mut file_row = FileRow(0);
        self.records.for_each(&mut |record| {
            if !layout.is_row(record, &mut non_rows) {
                return Ok(ControlFlow::Continue(()));
            }
            let visited = layout.row(record).and_then(|row| visit(&row));
            let flow = visited.map_err(|error| layout.fault(error, record).into_error(file_row))?;
            file_row.0 += 1;
            Ok(flow)
        })?;
        Ok(non_rows.before_last_row)
    }

    fn chunks(&self, scale: usize) -> Result<Option<Chunks<'_>>> {
        let Records::File(file) = &self.records else { return Ok(None) };
        let chunks = file.chunks(scale)?.map(|text| {
            let chunk = TableChunk { text: text?, dialect: file.dialect, layout: &self.layout };
            Ok(Box::new(chunk) as Box<dyn Chunk>)
        });
        Ok(Some(Box::new(chunks)))
    }
}

/// A chunk of text, with all that is needed to parse it.
struct TableChunk<'a> {
    text: TextChunk,
    dialect: Dialect,
    layout: &'a RowLayout,
}

impl Chunk for TableChunk<'_> {
    fn parse(&self, builder: &mut BlockBuilder<'_>) -> std::result::Result<NonRows, Fault> {
        let layout = self.layout;
        // A row takes at least one line, and at least one byte a cell.
        builder.reserve(self.text.lines.min(self.text.text.len() / layout.width.max(1)));
        let mut non_rows = NonRows::default();
        let mut parser = RecordParser::new(&self.text, self.dialect);
        while let Some(record) = parser.next_record() {
            if layout.is_row(&record, &mut non_rows) {
                let added = layout.row(&record).and_then(|row| builder.add_row(&row));
                added.map_err(|error| layout.fault(error, &record))?;
            }
        }
        Ok(non_rows)
    }
}

struct TextRow<'a> {
    record: &'a Record<'a>,
    /// The numbers that need not be parsed again. Other cells are NaN or beyond its end.
    parsed_numbers: &'a [f64],
    notations: &'a [Notation],
}

impl TextRow<'_> {
    fn parsed_number(&self, column: usize) -> f64 {
        self.parsed_numbers.get(column).copied().unwrap_or(f64::NAN)
    }
}

impl Row for TextRow<'_> {
    fn number(&self, column: usize) -> Result<f64> {
        let parsed = self.parsed_number(column);
        if parsed.is_nan() {
            self.notations[column].parse(self.record.cell(column))
        } else {
            Ok(parsed)
        }
    }

    fn text(&self, column: usize) -> Cow<'_, str> {
        self.record.cell(column).into()
    }

    fn limit(&self, column: usize) -> Option<f64> {
        self.notations[column].parse_limit(self.record.cell(column))
    }

    fn append_numbers(&self, columns: &[usize], numbers: &mut Vec<f64>) -> Result<()> {
        // Usually the fast path has read them all, and two loops without branches are enough.
        if !self.parsed_numbers.is_empty() {
            let start = numbers.len();
            numbers.extend(columns.iter().map(|&column| self.parsed_number(column)));
            if !numbers[start..].iter().fold(false, |any, number| any | number.is_nan()) {
                return Ok(());
            }
            numbers.truncate(start);
        }
        for &column in columns {
            numbers.push(self.number(column)?);
        }
        Ok(())
    }
}
