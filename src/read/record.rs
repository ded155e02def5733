//! A view of one record of a text table. A record is a line, or several if quotes span them.

use csv::StringRecord;

use super::chunker::TextPosition;
use super::plain::PlainCells;

pub struct Record<'a> {
    pub cells: Cells<'a>,
    /// Where the record's chunk begins, and the chunk's text before the record. Lines are counted
    /// from these only when a message needs one.
    pub chunk_start: TextPosition,
    pub text_before: &'a [u8],
}

pub enum Cells<'a> {
    /// The fast path has found the cells in the chunk's text.
    InText {
        plain: &'a PlainCells,
        text: &'a str,
    },
    Copied(&'a StringRecord),
}

impl<'a> Record<'a> {
    /// A record that comes from no text, such as a row of a workbook.
    pub fn in_memory(cells: &'a StringRecord, line: usize) -> Self {
        let chunk_start = TextPosition { byte: 0, line };
        Self { cells: Cells::Copied(cells), chunk_start, text_before: &[] }
    }

    pub fn position(&self) -> TextPosition {
        self.chunk_start.for_restart_after(self.text_before)
    }

    pub fn len(&self) -> usize {
        match self.cells {
            Cells::InText { plain, .. } => plain.len(),
            Cells::Copied(cells) => cells.len(),
        }
    }

    /// The cell in this column. It is empty if the record is shorter than that.
    pub fn cell(&self, column: usize) -> &'a str {
        match self.cells {
            _ if column >= self.len() => "",
            Cells::InText { plain, text } => plain.cell(column, text),
            Cells::Copied(cells) => &cells[column],
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &'a str> {
        (0..self.len()).map(|column| self.cell(column))
    }

    /// The numbers that the fast path has read already, with NaN for other cells. There are none if
    /// the record did not take that path.
    pub fn parsed_numbers(&self) -> &'a [f64] {
        match self.cells {
            Cells::InText { plain, .. } => &plain.numbers,
            Cells::Copied(_) => &[],
        }
    }

    pub fn is_blank(&self) -> bool {
        self.iter().all(|cell| cell.trim().is_empty())
    }

    pub fn to_cells(&self) -> StringRecord {
        self.iter().collect()
    }
}

/// The cells with spaces between them, to quote in a warning.
pub fn as_sentence<'a>(cells: impl Iterator<Item = &'a str>) -> String {
    let cells: Vec<&str> = cells.collect();
    cells.join(" ").trim().to_owned()
}
