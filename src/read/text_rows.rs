//! The rows of a table of text, once its layout is known.

use std::borrow::Cow;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use csv::StringRecord;

use super::notation::{Notation, looks_numeric};
use super::plain::PlainLine;
use super::records::{Lines, TextFile, is_blank};
use super::settings::Decimal;
use super::sheet::{Body, Passed, Piece, Pieces, Row, Visit};
use crate::error::{Error, Result};
use crate::text::{counted, quoted};

pub fn ragged(cells: usize, width: usize) -> Error {
    Error::input(format!(
        "it has {}, and the table has {width}; data.skip and data.delimiter say where and how a table is laid out",
        counted(cells, "cell")
    ))
}

pub struct TextRows {
    pub lines: Lines,
    pub skip: usize,
    pub width: usize,
    /// Columns that must stay empty.
    pub blank: Vec<usize>,
    pub notations: Vec<Notation>,
    pub non_rows: AtomicUsize,
}

impl TextRows {
    fn visit(&self, record: &StringRecord, visit: Visit<'_>) -> Result<()> {
        let mut unnamed = self.blank.iter().copied().chain(self.width..record.len());
        let visited = if record.len() < self.width {
            Err(ragged(record.len(), self.width))
        } else if let Some(place) = unnamed.find(|&place| !record[place].trim().is_empty()) {
            let (cell, cells) = (quoted(&record[place]), counted(record.len(), "cell"));
            Err(Error::input(format!(
                "it has {cells}, and {cell} stands in a column with no name; the header must name every column, and a quote within quotes must be doubled"
            )))
        } else {
            visit(&TextRow { record, notations: &self.notations })
        };
        visited.map_err(|error| match error.is_bad_input() && self.width > 1 && !record.iter().any(looks_numeric) {
            true => Error::input(format!("{error}. No cell of this line is a number: if it is a second header, units or a footer, remove it")),
            false => error,
        })
    }

    /// Visits the record, if it is a row.
    fn take(&self, record: &StringRecord, count: &mut Count, visit: Visit<'_>) -> Result<()> {
        let is_comment =
            || count.above == 0 && record[0].starts_with('#') && record.len() < self.width;
        if is_blank(record) || is_comment() {
            count.passed.all +=
                usize::from(count.above == 0 && (record.len() > 1 || !is_blank(record)));
            Ok(())
        } else if count.above > 0 {
            count.above -= 1;
            Ok(())
        } else {
            count.add_row();
            self.visit(record, visit)
        }
    }

    /// Visits a stretch of the file, which begins with `above` lines that are no rows.
    fn piece(
        &self,
        file: &TextFile,
        bytes: &[u8],
        above: usize,
        visit: Visit<'_>,
    ) -> Result<Passed> {
        let text = str::from_utf8(bytes).map_err(|error| Error::failure(error.to_string()))?;
        let (mut line, mut record) = (PlainLine::default(), StringRecord::new());
        let (mut count, mut at) = (Count { above, ..Count::default() }, 0);
        let has_points = !self.notations.contains(&Notation(Some(Decimal::Comma)));
        while at < text.len() {
            let Some(next) = line.cut(bytes, at, file.delimiter.byte()) else {
                let rest = &bytes[at..];
                file.each(rest, &mut |record, _| {
                    self.take(record, &mut count, visit).map(|()| true)
                })?;
                break;
            };
            let is_ordinary = [self.width, file.width] == [line.len(); 2]
                && (count.above, self.blank.len()) == (0, 0)
                && line.numbers.iter().any(|number| !number.is_nan());
            if has_points && is_ordinary {
                count.add_row();
                visit(&PlainRow { line: &line, text, notations: &self.notations })?;
            } else {
                record.clear();
                record.extend((0..line.len()).map(|place| line.cell(place, text)));
                file.tidy(&mut record);
                self.take(&record, &mut count, visit)?;
            }
            at = next;
        }
        match count.above {
            0 => Ok(count.passed),
            _ => Err(Error::input("the table begins in a later piece")),
        }
    }
}

/// Where a visit has come to.
#[derive(Default)]
struct Count {
    /// Lines that are yet to be skipped.
    above: usize,
    rows: usize,
    passed: Passed,
}

impl Count {
    fn add_row(&mut self) {
        (self.rows, self.passed.among) = (self.rows + 1, self.passed.all);
    }
}

impl Body for TextRows {
    fn rows(&self, most: usize, visit: Visit<'_>) -> Result<()> {
        let mut count = Count { above: self.skip, ..Count::default() };
        self.lines.each_or_blank(
            &mut |record, line| match self.take(record, &mut count, visit) {
                Err(error) if error.is_bad_input() => {
                    Err(error.at(format!("row {} (line {})", count.rows, line())))
                }
                taken => taken.map(|()| count.rows < most),
            },
        )?;
        self.non_rows.store(count.passed.among, Relaxed);
        Ok(())
    }

    fn pieces(&self) -> Result<Option<Pieces<'_>>> {
        let Lines::File(file) = &self.lines else { return Ok(None) };
        let mut above = self.skip;
        Ok(Some(Box::new(file.stretches()?.map(move |bytes| {
            let (bytes, above) = (bytes?, std::mem::take(&mut above));
            Ok(Box::new(move |visit: Visit<'_>| self.piece(file, &bytes, above, visit))
                as Piece<'_>)
        }))))
    }

    fn non_rows(&self) -> usize {
        self.non_rows.load(Relaxed)
    }
}

struct PlainRow<'a> {
    line: &'a PlainLine,
    text: &'a str,
    notations: &'a [Notation],
}

impl Row for PlainRow<'_> {
    fn numbers(&self, places: &[usize], out: &mut Vec<f64>) -> Result<()> {
        let (before, read) = (out.len(), &self.line.numbers[..]);
        out.extend(places.iter().map(|&place| read.get(place).copied().unwrap_or(f64::NAN)));
        if out.iter().fold(false, |any, number| any | number.is_nan()) {
            out.truncate(before);
            for &place in places {
                out.push(self.number(place)?);
            }
        }
        Ok(())
    }

    fn number(&self, place: usize) -> Result<f64> {
        match self.line.numbers.get(place) {
            Some(number) if !number.is_nan() => Ok(*number),
            _ => self.notations[place].number(&self.text(place)),
        }
    }

    fn text(&self, place: usize) -> Cow<'_, str> {
        if place < self.line.len() { self.line.cell(place, self.text) } else { "" }.into()
    }
}

struct TextRow<'a> {
    record: &'a StringRecord,
    notations: &'a [Notation],
}

impl Row for TextRow<'_> {
    fn number(&self, place: usize) -> Result<f64> {
        self.notations[place].number(self.record.get(place).unwrap_or_default())
    }

    fn text(&self, place: usize) -> Cow<'_, str> {
        self.record.get(place).unwrap_or_default().into()
    }
}
