//! Matrix Market files: a banner, a line with the shape, and then a line for each cell.

use std::io::BufRead;

use super::entries::{EntrySorter, SortedEntries};
use super::stored::{Shape, as_index};
use crate::error::{Error, Result};
use crate::read::source::{Bytes, Source, unreadable};
use crate::text::{counted, quoted, thousands};

/// The search for a cancellation is made once in this many cells.
const CELLS_BETWEEN_CHECKS: usize = 1 << 16;

/// What the banner says of how the cells are written.
struct Banner {
    /// Whether each line names its cell. Otherwise all cells are listed, column by column.
    has_coordinates: bool,
    /// Whether the lines have no values, and every cell that is named is 1.
    is_pattern: bool,
    /// If only the lower triangle is written, the factor that gives the upper one.
    mirror: Option<f64>,
}

impl Banner {
    fn parse(line: &str) -> Result<Self> {
        let line = line.to_lowercase();
        let words: Vec<&str> = line.split_whitespace().collect();
        let unknown = || {
            let kind = words[1.min(words.len())..].join(" ");
            Error::input(format!("{} is not a table of real numbers", quoted(&kind)))
        };
        let [_, "matrix", layout @ ("coordinate" | "array"), field, symmetry] = words[..] else {
            return Err(unknown());
        };
        let is_pattern = match field {
            "real" | "double" | "integer" | "unsigned-integer" => false,
            "pattern" if layout == "coordinate" => true,
            _ => return Err(unknown()),
        };
        let mirror = match symmetry {
            "general" => None,
            "symmetric" | "hermitian" => Some(1.0),
            "skew-symmetric" => Some(-1.0),
            _ => return Err(unknown()),
        };
        Ok(Self { has_coordinates: layout == "coordinate", is_pattern, mirror })
    }

    /// The row and column of each cell of a file that has no coordinates.
    fn cells_in_order(&self, shape: Shape) -> impl Iterator<Item = (usize, usize)> {
        // The diagonal of a skew-symmetric matrix is zero, and is not written.
        let first_row = |column| self.mirror.map_or(0, |sign| column + usize::from(sign < 0.0));
        let columns = if shape.rows == 0 { 0 } else { shape.columns };
        (0..columns)
            .flat_map(move |column| (first_row(column)..shape.rows).map(move |row| (row, column)))
    }
}

/// A file whose first lines have been read.
pub struct MtxFile {
    pub shape: Shape,
    banner: Banner,
    /// How many lines of cells the file declares, if they have coordinates.
    declared_cells: usize,
    lines: Lines,
    source: Source,
}

impl MtxFile {
    pub fn open(source: Source) -> Result<Self> {
        let mut lines = Lines { bytes: source.bytes()?, line: Vec::new(), number: 0 };
        lines.advance()?;
        let banner = Banner::parse(&String::from_utf8_lossy(&lines.line));
        let banner = banner.map_err(|error| lines.at_line(error))?;
        let mut sizes = [0.0; 3];
        if !lines.next_numbers(&mut sizes[..if banner.has_coordinates { 3 } else { 2 }])? {
            return Err(Error::input("the file ends before the matrix's shape; was it cut short?"));
        }
        let shape = Shape::new(&sizes[..2]).map_err(|error| lines.at_line(error))?;
        if banner.mirror.is_some() && shape.rows != shape.columns {
            return Err(lines.at_line(Error::input("a symmetric matrix must be square")));
        }
        Ok(Self { shape, banner, declared_cells: sizes[2] as usize, lines, source })
    }

    /// Reads all cells. With `transpose`, the file's columns become the rows.
    pub fn read(self, transpose: bool) -> Result<SortedEntries> {
        let Self { shape, banner, declared_cells, mut lines, source } = self;
        let mut sorter = EntrySorter::new(if transpose { shape.transposed() } else { shape });
        let mut in_order = banner.cells_in_order(shape);
        let mut cells = 0;
        loop {
            let (row, column, value) = if banner.has_coordinates {
                if cells == declared_cells {
                    break;
                }
                lines.next_named_cell(shape, banner.is_pattern, cells)?
            } else {
                let Some((row, column)) = in_order.next() else { break };
                let mut value = [0.0];
                lines.next_cell(&mut value, cells)?;
                (row, column, value[0])
            };
            let (row, column) = if transpose { (column, row) } else { (row, column) };
            sorter.push(row, column, value);
            if let Some(sign) = banner.mirror.filter(|_| row != column) {
                sorter.push(column, row, sign * value);
            }
            cells += 1;
            if cells % CELLS_BETWEEN_CHECKS == 0 {
                source.exec.check()?;
            }
        }
        if lines.advance_to_data()? {
            let message =
                format!("the file goes on after the {} it declares", counted(cells, "cell"));
            return Err(lines.at_line(Error::input(message)));
        }
        sorter.finish()
    }
}

struct Lines {
    bytes: Bytes,
    line: Vec<u8>,
    number: usize,
}

impl Lines {
    /// Reads a line, and says whether there was one.
    fn advance(&mut self) -> Result<bool> {
        self.line.clear();
        self.number += 1;
        Ok(self.bytes.read_until(b'\n', &mut self.line).map_err(unreadable)? > 0)
    }

    /// The same for the next line that is neither blank nor a comment.
    fn advance_to_data(&mut self) -> Result<bool> {
        while self.advance()? {
            if !matches!(self.line.trim_ascii_start(), [] | [b'%', ..]) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn at_line(&self, error: Error) -> Error {
        error.at(format!("line {}", thousands(self.number)))
    }

    /// Fills `numbers` from the next line, which must have just that many. Says whether there was one.
    fn next_numbers(&mut self, numbers: &mut [f64]) -> Result<bool> {
        if !self.advance_to_data()? {
            return Ok(false);
        }
        let mut words = self.line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
        let mut parsed = 0;
        for (number, word) in numbers.iter_mut().zip(&mut words) {
            let Ok(value) = fast_float2::parse(word) else { break };
            *number = value;
            parsed += 1;
        }
        if parsed < numbers.len() || words.next().is_some() {
            let line = quoted(String::from_utf8_lossy(&self.line).trim());
            let expected = counted(numbers.len(), "number");
            return Err(self.at_line(Error::input(format!("{line} is not {expected}"))));
        }
        Ok(true)
    }

    /// The same for a line that must be there, after `cells` others.
    fn next_cell(&mut self, numbers: &mut [f64], cells: usize) -> Result<()> {
        if self.next_numbers(numbers)? {
            return Ok(());
        }
        Err(Error::input(format!(
            "the file ends after {}, and declares more; was it cut short?",
            counted(cells, "cell")
        )))
    }

    /// The row, column and value of a line with coordinates, which count from 1.
    fn next_named_cell(
        &mut self,
        shape: Shape,
        is_pattern: bool,
        cells: usize,
    ) -> Result<(usize, usize, f64)> {
        let mut numbers = [0.0, 0.0, 1.0];
        self.next_cell(&mut numbers[..if is_pattern { 2 } else { 3 }], cells)?;
        let [row, column, value] = numbers;
        match (as_index(row - 1.0, shape.rows), as_index(column - 1.0, shape.columns)) {
            (Some(row), Some(column)) => Ok((row, column, value)),
            _ => Err(self.at_line(Error::input(format!(
                "row {row}, column {column} is outside the matrix of {} x {}",
                thousands(shape.rows),
                thousands(shape.columns)
            )))),
        }
    }
}
