//! Finds the table among lines of text: what stands above it, its header, and its notation.

use csv::StringRecord;

use super::dialect::{text_file, usual_width};
use super::header::{
    filled_width, has_numbers_for_names, is_commented_header, is_header, is_short_header,
    lines_above, uncommented,
};
use super::notation::{Notation, Votes, ambiguous};
use super::records::{NumberedRecord, Records};
use super::settings::{Decimal, Delimiter, ReadSettings};
use super::sheet::{ColumnType, Sheet, ensure_few_columns};
use super::source::Source;
use super::text_rows::{RowLayout, TextRows, too_few_cells};
use crate::choice::OrAuto;
use crate::error::{Error, Result};
use crate::linalg::ensure_room;
use crate::text::{quoted, some_of};
use crate::warning::WarningKind;
use std::ops::ControlFlow;

pub fn open(source: Source, settings: &ReadSettings) -> Result<Sheet> {
    laid_out(Records::File(text_file(source, settings)?), settings)
}

pub fn laid_out(mut lines: Records, settings: &ReadSettings) -> Result<Sheet> {
    let mut top = Top::of(&lines, settings)?;
    let above = std::mem::take(&mut top.above);
    let mut sheet = match settings.transpose {
        true => {
            lines.skip(above.len())?;
            let mut records = lines.first(usize::MAX)?;
            records[0] = top.head[0].clone();
            turned(&records, top.delimiter, settings)?
        }
        false => top.sheet(lines, above.len(), settings)?,
    };
    if !above.is_empty() {
        sheet.warn(
            WarningKind::SkippedLines,
            format!("skipped above the table: {}", some_of(&above)),
        );
    }
    Ok(sheet)
}

/// Of a format that is not text.
pub fn transposed(sheet: &Sheet, settings: &ReadSettings) -> Result<Sheet> {
    // pandas writes its index last.
    let mut places: Vec<_> = (0..sheet.names.len()).collect();
    places.sort_by_key(|&place| sheet.types[place] == ColumnType::Numbers);
    let mut records = vec![places.iter().map(|&place| &sheet.names[place]).collect()];
    sheet.rows.for_each_row(&mut |row| {
        records.push(places.iter().map(|&place| row.text(place)).collect());
        Ok(ControlFlow::Continue(()))
    })?;
    let mut turned = turned(&records, None, settings)?;
    turned.form = format!("{}, transposed", sheet.form);
    turned.warnings.extend(sheet.warnings.iter().cloned());
    Ok(turned)
}

fn turned(
    records: &[StringRecord],
    delimiter: Option<Delimiter>,
    settings: &ReadSettings,
) -> Result<Sheet> {
    let width = records.iter().map(filled_width).max().unwrap_or(0);
    if let Some(short) = records.iter().position(|record| record.len() < width) {
        return Err(too_few_cells(records[short].len(), width)
            .at(format!("line {} of the table", short + 1)));
    }
    ensure_room(width, records.len(), 6 * size_of::<usize>())?;
    let column = |place: usize| NumberedRecord {
        line: place + 1,
        cells: records.iter().map(|record| &record[place]).collect(),
    };
    let lines = Records::InMemory(
        (0..width).map(column).filter(|line| filled_width(&line.cells) > 0).collect(),
    );
    let head = lines.first(Sheet::head_len(records.len()))?;
    if head.is_empty() {
        return Err(Error::input("it has no cells"));
    }
    let mut sheet =
        Top { above: Vec::new(), head, delimiter, is_short: false }.sheet(lines, 0, settings)?;
    sheet.form += ", transposed";
    Ok(sheet)
}

/// The first lines, by which the rest are judged.
struct Top {
    /// The text of titles, comments and `sep=` lines.
    above: Vec<String>,
    /// From the header, or the first row, on.
    head: Vec<StringRecord>,
    delimiter: Option<Delimiter>,
    /// Whether the header lacked a name for the first column, as R writes it.
    is_short: bool,
}

impl Top {
    fn of(lines: &Records, settings: &ReadSettings) -> Result<Self> {
        let (delimiter, width) = match lines {
            Records::File(file) => (Some(file.dialect.delimiter), file.dialect.width),
            Records::InMemory(lines) => {
                (None, lines.first().map_or(0, |record| record.cells.len()))
            }
        };
        ensure_few_columns(if settings.transpose { 0 } else { width })?;
        let skip = settings.skip.given();
        let mut head = lines.first(
            skip.unwrap_or(0) + Sheet::head_len(width).max(if width < 10_000 { 200 } else { 0 }),
        )?;
        let count = skip.unwrap_or_else(|| lines_above(&head));
        if count >= head.len() {
            return Err(Error::input(match skip {
                Some(1..) => "data.skip leaves no line of it",
                _ => "the file has only blank lines",
            }));
        }
        let words =
            |record: StringRecord| record.iter().collect::<Vec<_>>().join(" ").trim().to_owned();
        let above = head.drain(..count).map(words).collect();
        let width = usual_width(&head);
        if is_commented_header(&head, width) {
            head[0] = uncommented(&head[0]);
        }
        let is_short = is_short_header(&head, width);
        if is_short {
            let is_digits =
                |cell: &str| cell.trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit());
            if width == 2
                && settings.delimiter == OrAuto::Auto
                && delimiter == Some(Delimiter::Comma)
                && head[1..].iter().flatten().all(is_digits)
            {
                return Err(Error::input(
                    "it may be one column with decimal commas, or two columns; set data.delimiter to semicolon or comma",
                ));
            }
            head[0] = [""].into_iter().chain(&head[0]).collect();
        }
        Ok(Self { above, head, delimiter, is_short })
    }

    fn sheet(&self, mut lines: Records, above: usize, settings: &ReadSettings) -> Result<Sheet> {
        let head = &self.head;
        let has_header =
            settings.header.given().unwrap_or_else(|| self.is_short || is_header(head));
        let rows = &head[usize::from(has_header)..];
        let cells = |place: usize| rows.iter().filter_map(move |record| record.get(place));
        let mut is_first = true;
        let column = |place: usize| {
            let name = if has_header { head[0][place].trim() } else { "" };
            let holds = if name.is_empty() && cells(place).all(|cell| cell.trim().is_empty()) {
                ColumnType::Blank
            } else if std::mem::take(&mut is_first)
                && has_header
                && ["", "Unnamed: 0"].contains(&name)
            {
                ColumnType::RowNames
            } else {
                ColumnType::Text
            };
            (name.to_owned(), holds)
        };
        let columns: Vec<_> = (0..head[0].len()).map(column).collect();
        let is_blank = |place: &usize| columns[*place].1 == ColumnType::Blank;
        let width = (0..columns.len()).rfind(|place| !is_blank(place)).map_or(0, |last| last + 1);
        let votes: Vec<_> = (0..columns.len()).map(|place| Votes::of(cells(place))).collect();
        let notations = self.notations(&votes, settings)?;

        let mut form = match self.delimiter {
            Some(delimiter) => format!("text with {delimiter:?}s").to_lowercase(),
            None => "text".into(),
        };
        if notations.contains(&Notation(Some(Decimal::Comma))) {
            form += " and decimal commas";
        }
        let len = match &lines {
            Records::File(file) => file.source.plain_len().map(|bytes| {
                let seen: usize =
                    head.iter().map(|record| record.as_slice().len() + record.len()).sum();
                (bytes as f64 / seen as f64 * head.len() as f64) as usize
            }),
            Records::InMemory(lines) => Some(lines.len()),
        };
        let blank = (0..width).filter(is_blank).collect();
        lines.skip(above + usize::from(has_header))?;
        let body = TextRows { records: lines, layout: RowLayout::new(width, blank, notations) };
        let mut sheet = Sheet { len, ..Sheet::new(&form, columns, Box::new(body)) };
        if settings.header == OrAuto::Auto && !has_header {
            sheet.warn(WarningKind::NoHeader, "the first line holds numbers, so it is read as a row; if it holds names, set data.header = true");
        }
        if settings.header == OrAuto::Auto
            && has_header
            && !self.is_short
            && has_numbers_for_names(head)
        {
            sheet.warn(WarningKind::HeaderOfNumbers, "the first line's numbers are read as names; if it is a row, set data.header = false");
        }
        if let Some(text) = head.iter().flatten().find(|cell| cell.contains('\u{fffd}')) {
            let message = format!(
                "{} did not decode as {}; set data.encoding, such as to windows-1252",
                quoted(text),
                settings.encoding
            );
            sheet.warn(WarningKind::Encoding, message);
        }
        Ok(sheet)
    }

    /// A column's own cells speak first, and then the file's.
    fn notations(&self, votes: &[Votes<'_>], settings: &ReadSettings) -> Result<Vec<Notation>> {
        let of_file = Votes::sum(votes).winner();
        let notation =
            |votes: &Votes<'_>| match (settings.decimal.given().or(votes.winner()), votes.dotted) {
                (Some(decimal), _) => Ok(Notation(Some(decimal))),
                // A workbook's own numbers have points.
                (None, _) if self.delimiter.is_none() => Ok(Notation(None)),
                (None, Some(cell))
                    if of_file.is_none() && self.delimiter == Some(Delimiter::Semicolon) =>
                {
                    Err(ambiguous(cell))
                }
                (None, _) => Ok(Notation(of_file)),
            };
        votes.iter().map(notation).collect()
    }
}
