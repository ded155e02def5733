//! Turns one sheet of a workbook into the records that a CSV export of it would have.

use std::fs::File;
use std::io::BufReader;

use calamine::{DataRef, Dimensions, Xlsx, XlsxError};
use csv::StringRecord;

use super::notation::looks_numeric;
use super::notation_evidence::DecimalEvidence;
use super::records::NumberedRecord;
use super::settings::Decimal;
use super::text_column::TextColumn;
use super::written::Written;
use crate::error::{Error, Result};
use crate::exec::Exec;
use crate::linalg::{ensure_room, machine_memory};

/// Excel's own limit. A damaged file may claim more.
const MOST_COLUMNS: u32 = 16_384;
/// The most empty rows and empty columns in a run that are kept, so that one far cell cannot fill
/// the memory.
const MOST_EMPTY_ROWS: usize = 100;
const MOST_EMPTY_COLUMNS: usize = 26;
/// What a filled cell takes besides its text, what any cell of a record takes, and what a record
/// takes, with room for the growth of their lists.
const BYTES_PER_FILLED_CELL: usize = 32;
const BYTES_PER_RECORD_CELL: usize = size_of::<usize>();
const BYTES_PER_RECORD: usize = 160;
/// Each time that this much more is in use, a trial allocation shows whether there is room to go on.
/// Under a `ulimit`, the threads' own reservations can leave far less than the limit suggests.
const BYTES_BETWEEN_TRIALS: usize = 8_000_000;
const SECONDS_PER_DAY: f64 = 86_400.0;

pub type Workbook = Xlsx<BufReader<File>>;

pub fn damaged(error: XlsxError) -> Error {
    Error::input(format!("the workbook cannot be read: {error}"))
}

/// Counts the memory that a workbook takes, since a failed allocation would abort the process.
#[derive(Clone, Copy, Default)]
pub struct MemoryUse(usize);

impl MemoryUse {
    pub fn add(&mut self, bytes: usize) -> Result<()> {
        let before = self.0;
        self.0 = before.saturating_add(bytes);
        let is_trial_due = self.0 / BYTES_BETWEEN_TRIALS > before / BYTES_BETWEEN_TRIALS;
        // The longest list may double before the next trial, and holds less than half of the bytes.
        let can_grow = || ensure_room(1, 1, self.0 / 2 + 5 * BYTES_BETWEEN_TRIALS).is_ok();
        // The last quarter of the memory is for the table that is made of the workbook.
        if self.0 <= machine_memory() / 4 * 3 && (!is_trial_due || can_grow()) {
            return Ok(());
        }
        Err(Error::input(
            "a workbook is held whole, and this one is too large for this machine's memory; a CSV file of any size can be read, so convert it with: soffice --headless --convert-to csv FILE",
        ))
    }
}

/// The filled cells of a sheet. They are read one by one, because calamine's `Range` would allocate
/// all that lies between two far corners.
pub struct Worksheet {
    /// In the order of their rows and columns.
    cells: Vec<Cell>,
    texts: TextColumn,
    memory: MemoryUse,
}

#[derive(Clone, Copy)]
struct Cell {
    /// The row and the column, from 0.
    position: (u32, u32),
    /// An index into the sheet's texts. A workbook is too small to have 2³² of them.
    text: u32,
    /// Whether the workbook stores it as a number, and not as text.
    is_number: bool,
}

impl Worksheet {
    /// `memory` is what the workbook takes already.
    pub fn read(
        workbook: &mut Workbook,
        name: &str,
        memory: MemoryUse,
        exec: &Exec,
    ) -> Result<Self> {
        let mut sheet = Self { cells: Vec::new(), texts: TextColumn::default(), memory };
        let mut reader = match workbook.worksheet_cells_reader(name) {
            Err(XlsxError::NotAWorksheet(_)) => return Ok(sheet),
            reader => reader.map_err(damaged)?,
        };
        while let Some(cell) = reader.next_cell().map_err(damaged)? {
            exec.check()?;
            let text = cell_text(cell.get_value());
            if text.trim().is_empty() {
                continue;
            }
            sheet.memory.add(BYTES_PER_FILLED_CELL + 2 * text.len())?;
            let (row, column) = cell.get_position();
            sheet.cells.push(Cell {
                position: (row, column.min(MOST_COLUMNS)),
                text: sheet.texts.len() as u32,
                is_number: matches!(cell.get_value(), DataRef::Int(_) | DataRef::Float(_)),
            });
            sheet.texts.push(&text);
        }
        drop(reader);
        sheet.sort();
        // Finding the merged cells takes a second pass over the XML.
        if sheet.has_cell_above_an_empty_one() {
            sheet.fill_merged(&workbook.merge_cells_by_sheet_name(name).map_err(damaged)?)?;
        }
        Ok(sheet)
    }

    /// Of two cells in one position, the earlier is kept.
    fn sort(&mut self) {
        self.cells.sort_unstable_by_key(|cell| (cell.position, cell.text));
        self.cells.dedup_by_key(|cell| cell.position);
    }

    fn rows(&self) -> impl Iterator<Item = &[Cell]> + Clone {
        self.cells.chunk_by(|a, b| a.position.0 == b.position.0)
    }

    fn text(&self, cell: &Cell) -> &str {
        self.texts.get(cell.text as usize)
    }

    fn has_cell_above_an_empty_one(&self) -> bool {
        self.rows().zip(self.rows().skip(1)).any(|(row, next)| {
            let is_in_next = |cell: &Cell| {
                next.binary_search_by_key(&cell.position.1, |own| own.position.1).is_ok()
            };
            !row.iter().all(is_in_next)
        })
    }

    /// Repeats a cell that is merged downwards in each row that it spans. One that is merged across
    /// is a title or a remark, and stays one cell.
    fn fill_merged(&mut self, regions: &[Dimensions]) -> Result<()> {
        let rows: Vec<u32> = self.rows().map(|row| row[0].position.0).collect();
        let stored = self.cells.len();
        for &Dimensions { start, end } in regions {
            let found = self.cells[..stored].binary_search_by_key(&start, |cell| cell.position);
            let Ok(first) = found.map(|index| self.cells[index]) else { continue };
            let below = &rows[rows.partition_point(|&row| row <= start.0)..];
            for &row in below.iter().take_while(|&&row| row <= end.0) {
                self.memory.add(BYTES_PER_FILLED_CELL + self.text(&first).len())?;
                self.cells.push(Cell { position: (row, start.1), ..first });
            }
        }
        self.sort();
        Ok(())
    }

    /// Whether at least `count` rows hold numbers. One cell such as `3 samples` may be a remark.
    pub fn has_numeric_rows(&self, count: usize) -> bool {
        let is_numeric = |row: &&[Cell]| {
            let mut texts = row.iter().map(|cell| self.text(cell));
            texts.clone().filter_map(Written::split).count() > 1 || texts.any(looks_numeric)
        };
        self.rows().filter(is_numeric).take(count).count() == count
    }

    /// The decimal mark of the numbers that are stored as text, if they show one.
    pub fn mark_of_text(&self) -> Option<Decimal> {
        let text_cells = self.cells.iter().filter(|cell| !cell.is_number);
        DecimalEvidence::of(text_cells.map(|cell| self.text(cell)), "").likeliest_mark()
    }

    /// The rows, all of one width. The cells that are stored as numbers are written with `mark`.
    pub fn into_records(mut self, mark: Decimal) -> Result<Vec<NumberedRecord>> {
        let (new_columns, width) = self.without_wide_gaps();
        let mut memory = std::mem::take(&mut self.memory);
        let mut records: Vec<NumberedRecord> = Vec::new();
        let mut add_record = |records: &mut Vec<_>, line: usize, row: &[Cell]| {
            memory.add(BYTES_PER_RECORD + width * BYTES_PER_RECORD_CELL)?;
            let bytes = row.iter().map(|cell| self.text(cell).len()).sum();
            let mut cells = StringRecord::with_capacity(bytes, width);
            for cell in row {
                pad(&mut cells, new_columns[cell.position.1 as usize]);
                let text = self.text(cell);
                if cell.is_number && mark == Decimal::Comma {
                    cells.push_field(&text.replace('.', ","));
                } else {
                    cells.push_field(text);
                }
            }
            pad(&mut cells, width);
            records.push(NumberedRecord { line, cells });
            Ok::<_, Error>(())
        };
        for row in self.rows() {
            let line = row[0].position.0 as usize + 1;
            // The file does not store empty rows, but the summary counts them.
            let next_line = records.last().map_or(line, |last| last.line + 1);
            for empty_line in (next_line..line).take(MOST_EMPTY_ROWS) {
                add_record(&mut records, empty_line, &[])?;
            }
            add_record(&mut records, line, row)?;
        }
        Ok(records)
    }

    /// The position of each column once long runs of empty ones are shortened, and the width then.
    fn without_wide_gaps(&self) -> (Vec<usize>, usize) {
        let mut is_used = vec![false; MOST_COLUMNS as usize + 1];
        for cell in &self.cells {
            is_used[cell.position.1 as usize] = true;
        }
        let mut new_columns = Vec::new();
        let mut width = 0;
        let mut gap = 0;
        for is_used in is_used {
            let position = width + gap.min(MOST_EMPTY_COLUMNS);
            new_columns.push(position);
            if is_used {
                width = position + 1;
                gap = 0;
            } else {
                gap += 1;
            }
        }
        (new_columns, width)
    }
}

/// Adds empty cells until there are `width`.
fn pad(cells: &mut StringRecord, width: usize) {
    while cells.len() < width {
        cells.push_field("");
    }
}

/// The cell as it would be written in a CSV file.
fn cell_text(cell: &DataRef<'_>) -> String {
    match cell {
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => number.to_string(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.clone()
        }
        DataRef::SharedString(text) => (*text).into(),
        DataRef::Bool(flag) => flag.to_string().to_uppercase(),
        DataRef::DateTime(span) if span.is_duration() => {
            let seconds = (span.as_f64() * SECONDS_PER_DAY).round() as i64;
            format!("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
        }
        DataRef::DateTime(date) => match date.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, _) => format!("{year}-{month:02}-{day:02}"),
            (.., hour, minute, second, _) if date.as_f64() < 1.0 => {
                format!("{hour:02}:{minute:02}:{second:02}")
            }
            (year, month, day, hour, minute, second, _) => {
                format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
            }
        },
        DataRef::Error(error) => error.to_string(),
        DataRef::Empty => String::new(),
    }
}
