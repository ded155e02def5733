//! The rows of a text table, once its layout is known.

use std::borrow::Cow;
use std::ops::ControlFlow;

use super::block_builder::BlockBuilder;
use super::chunker::TextChunk;
use super::line_kinds::{LineKind, LineRules};
use super::non_rows::NonRows;
use super::notation::Notation;
use super::parser::{Dialect, RecordParser};
use super::record::{Cells, Record, as_sentence};
use super::records::Records;
use super::row::{Row, RowVisitor};
use super::row_source::{Chunk, Chunks, Fault, RowSource};
use super::settings::Delimiter;
use super::stray_quotes::{IGNORE_QUOTES, swallows_rows};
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
    rules: LineRules,
    /// The blank columns before the last that is not. They must stay empty.
    blank_columns: Vec<usize>,
    /// Whether the numbers that the parser's fast path has read can be used.
    takes_bare_numbers: bool,
    /// If quotes may have swallowed rows, the delimiter and the number of cells by which to tell.
    swallowed_shape: Option<(Delimiter, usize)>,
}

impl RowLayout {
    pub fn new(
        rules: LineRules,
        blank_columns: Vec<usize>,
        swallowed_shape: Option<(Delimiter, usize)>,
    ) -> Self {
        let takes_bare_numbers = rules.notations.iter().all(Notation::takes_bare_numbers);
        Self { rules, blank_columns, takes_bare_numbers, swallowed_shape }
    }

    /// The record as a row, unless it is none. The answer is noted in `non_rows`.
    fn row<'a>(
        &'a self,
        record: &'a Record<'a>,
        non_rows: &mut NonRows,
    ) -> Result<Option<TextRow<'a>>> {
        // A record that spans lines never takes the fast path.
        if let Cells::Copied(cells) = record.cells
            && let Some((delimiter, width)) = self.swallowed_shape
            && swallows_rows(cells, delimiter, width)
        {
            return Err(Error::input(format!(
                "a quote makes one cell of several lines that look like rows; remove it, or add --set data.quotes=true if it is meant. Or, {IGNORE_QUOTES}"
            )));
        }
        let kind = self.rules.kind_of(record);
        let describe = || (record.position().line, as_sentence(record.iter()));
        match kind {
            LineKind::Row => self.ensure_shape(record)?,
            LineKind::Totals => non_rows.totals.add(describe),
            LineKind::Empty => {}
            LineKind::Blank => non_rows.add_blank(),
            LineKind::Note => non_rows.notes.add(describe),
        }
        if !matches!(kind, LineKind::Row | LineKind::Totals) {
            return Ok(None);
        }
        non_rows.add_row();
        Ok(Some(TextRow {
            record,
            parsed_numbers: if self.takes_bare_numbers { record.parsed_numbers() } else { &[] },
            notations: &self.rules.notations,
            is_totals: kind == LineKind::Totals,
        }))
    }

    fn ensure_shape(&self, record: &Record<'_>) -> Result<()> {
        let width = self.rules.width;
        if record.len() < width {
            return Err(too_few_cells(record.len(), width));
        }
        for column in self.blank_columns.iter().copied().chain(width..record.len()) {
            let cell = record.cell(column);
            if !cell.trim().is_empty() {
                return Err(Error::input(format!(
                    "it has {}, and {} stands in a column with no name; the header must name every column, a cell that holds the delimiter (even a space) must be in quotes, and a quote within quotes must be doubled",
                    counted(record.len(), "cell"),
                    quoted(cell)
                )));
            }
        }
        Ok(())
    }
}

/// Adds the record's line to an error in it.
fn fault_in(record: &Record<'_>, error: Error) -> Fault {
    if !error.is_bad_input() {
        return Fault::InFile(error);
    }
    Fault::InRow { error, line: Some(record.position().line) }
}

impl RowSource for TextRows {
    fn for_each_row(&self, visit: RowVisitor<'_>) -> Result<NonRows> {
        let mut non_rows = NonRows::default();
        let mut file_row = FileRow(0);
        self.records.for_each(&mut |record| {
            let located = move |error| fault_in(record, error).into_error(file_row);
            let Some(row) = self.layout.row(record, &mut non_rows).map_err(located)? else {
                return Ok(ControlFlow::Continue(()));
            };
            file_row.0 += 1;
            visit(&row).map_err(located)
        })?;
        Ok(non_rows)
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
        builder.reserve(self.text.lines.min(self.text.text.len() / layout.rules.width.max(1)));
        let mut non_rows = NonRows::default();
        let mut parser = RecordParser::new(&self.text, self.dialect);
        while let Some(record) = parser.next_record() {
            let located = |error| fault_in(&record, error);
            if let Some(row) = layout.row(&record, &mut non_rows).map_err(located)? {
                builder.add_row(&row).map_err(located)?;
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
    is_totals: bool,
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

    fn is_totals(&self) -> bool {
        self.is_totals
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
