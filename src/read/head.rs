//! Works out a text table's layout from its first records: what stands above it, its header, its
//! columns and how they write numbers.

use csv::StringRecord;

use super::dialect::usual_width;
use super::header::{
    count_lines_above, has_numbers_for_names, is_commented_header, is_header, is_short_header,
    uncommented,
};
use super::line_kinds::LineRules;
use super::non_rows::KEEP_THEM;
use super::notation::{Notation, ambiguous};
use super::notation_evidence::{DecimalEvidence, shared_unit};
use super::record::as_sentence;
use super::records::Records;
use super::settings::{Decimal, Delimiter, NonRowPolicy, ReadSettings};
use super::sheet::{ColumnType, Sheet, ensure_few_columns};
use super::text_rows::{RowLayout, TextRows};
use crate::choice::OrAuto;
use crate::error::{Error, Result};
use crate::text::{quoted, some_of};
use crate::warning::WarningKind;

/// The head has at least this many records, so that it reaches below a long preamble, unless the
/// table has so many columns that they would be slow to read.
const FEWEST_RECORDS: usize = 200;
const MANY_COLUMNS: usize = 10_000;

/// The first records of a text table.
pub struct Head {
    /// The text of the titles, comments and `sep=` lines above the table.
    pub lines_above: Vec<String>,
    /// The header, if there is one, and the first rows. There is at least one record.
    pub records: Vec<StringRecord>,
    /// `None` if the records do not come from delimited text.
    pub delimiter: Option<Delimiter>,
    /// The decimal mark of a workbook's text cells. The records cannot show it, since they hold its
    /// number cells too.
    pub known_mark: Option<Decimal>,
    /// Whether the header had no name for the first column, as R writes it. One has been added.
    pub has_short_header: bool,
}

impl Head {
    pub fn read(all: &Records, settings: &ReadSettings) -> Result<Self> {
        let (delimiter, columns) = match all {
            Records::File(file) => (Some(file.dialect.delimiter), file.dialect.width),
            Records::InMemory(held) => (None, held.first().map_or(0, |first| first.cells.len())),
        };
        if !settings.transpose {
            ensure_few_columns(columns)?;
        }
        let mut wanted = Sheet::head_len(columns);
        if columns < MANY_COLUMNS {
            wanted = wanted.max(FEWEST_RECORDS);
        }
        let skip = settings.skip.given();
        let mut records = all.first(skip.unwrap_or(0) + wanted)?;

        let above = skip.unwrap_or_else(|| count_lines_above(&records));
        if above >= records.len() {
            return Err(Error::input(match skip {
                Some(1..) => "data.skip leaves no line of it",
                _ => "the file has only blank lines",
            }));
        }
        let lines_above = records.drain(..above).map(|record| as_sentence(record.iter())).collect();

        let width = usual_width(&records);
        if is_commented_header(&records, width) {
            records[0] = uncommented(&records[0]);
        }
        let has_short_header = is_short_header(&records, width);
        if has_short_header {
            let is_comma_guessed =
                settings.delimiter == OrAuto::Auto && delimiter == Some(Delimiter::Comma);
            if width == 2 && is_comma_guessed && records[1..].iter().flatten().all(is_digits) {
                return Err(Error::input(
                    "it may be one column with decimal commas, or two columns; set data.delimiter to semicolon or comma",
                ));
            }
            records[0] = std::iter::once("").chain(&records[0]).collect();
        }
        Ok(Self { lines_above, records, delimiter, known_mark: None, has_short_header })
    }

    /// The table that begins with this head. `all` are the records that the head was read from.
    pub fn sheet(&self, mut all: Records, settings: &ReadSettings) -> Result<Sheet> {
        let has_header = match settings.header.given() {
            Some(given) => given,
            None => self.has_short_header || is_header(&self.records),
        };
        let columns = self.columns(has_header, &all);
        let notations = self.notations(has_header, settings)?;
        let form = self.describe(&notations);
        let len = self.estimate_len(&all);

        let is_blank = |&column: &usize| columns[column].1 == ColumnType::Blank;
        let last_used = (0..columns.len()).rfind(|column| !is_blank(column));
        let width = last_used.map_or(0, |last| last + 1);
        let blank_columns = (0..width).filter(is_blank).collect();
        let rows = &self.records[usize::from(has_header)..];
        let mut rules = LineRules::new(rows, width, notations.clone(), &settings.missing_words);
        rules.finds_non_rows = settings.non_rows == NonRowPolicy::Skip;
        let below = if has_header { self.find_lines_below_header(&mut rules, settings) } else { 0 };
        let swallowed_shape = match &all {
            Records::File(file) if settings.quotes == OrAuto::Auto => {
                Some((file.dialect.delimiter, file.dialect.width))
            }
            _ => None,
        };
        let layout = RowLayout::new(rules, blank_columns, swallowed_shape);
        all.skip(self.lines_above.len() + usize::from(has_header) + below)?;

        let mut sheet = Sheet::new(&form, columns, Box::new(TextRows { records: all, layout }));
        sheet.len = len;
        sheet.notations = notations;
        if below > 0 && settings.skip_below == OrAuto::Auto {
            let lines: Vec<_> = rows[..below].iter().map(|line| as_sentence(line.iter())).collect();
            let message = format!(
                "skipped below the header, as units or descriptions: {}; {KEEP_THEM}",
                some_of(&lines)
            );
            sheet.warn(WarningKind::SkippedLines, message);
        }
        self.add_warnings(&mut sheet, has_header, settings);
        Ok(sheet)
    }

    /// Finds the lines of units or descriptions below the header, and adds them and the header to
    /// those that `rules` knows. Returns how many they are.
    fn find_lines_below_header(&self, rules: &mut LineRules, settings: &ReadSettings) -> usize {
        let count = match settings.skip_below {
            OrAuto::Given(count) => count,
            OrAuto::Auto if rules.finds_non_rows => {
                rules.count_lines_below_header(&self.records[1..])
            }
            OrAuto::Auto => 0,
        };
        // Lines that the user has skipped may be rows, which others may equal.
        let known = if settings.skip_below == OrAuto::Auto { count } else { 0 };
        rules.set_headers(&self.records[..=known]);
        count
    }

    /// The cells of one column, below the header.
    fn cells(&self, column: usize, has_header: bool) -> impl Iterator<Item = &str> {
        let rows = &self.records[usize::from(has_header)..];
        rows.iter().filter_map(move |row| row.get(column))
    }

    /// Each column's name, which may be empty, and its type.
    fn columns(&self, has_header: bool, all: &Records) -> Vec<(String, ColumnType)> {
        // In a file, a late cell in a blank column is the sign of a broken line. In a workbook it
        // is only a remark beside the table.
        let later_records = match all {
            Records::File(_) => &[][..],
            Records::InMemory(held) => {
                held.get(self.lines_above.len() + self.records.len()..).unwrap_or_default()
            }
        };
        let is_empty = |column: usize| {
            let later_cells = later_records.iter().filter_map(|record| record.cells.get(column));
            self.cells(column, has_header).chain(later_cells).all(|cell| cell.trim().is_empty())
        };
        let mut columns = Vec::new();
        let mut is_first = true;
        for (column, heading) in self.records[0].iter().enumerate() {
            let name = if has_header { heading.trim() } else { "" };
            if name.is_empty() && is_empty(column) {
                columns.push((String::new(), ColumnType::Blank));
                continue;
            }
            let is_row_names =
                has_header && ((is_first && name.is_empty()) || is_saved_index(name));
            let column_type = if is_row_names { ColumnType::RowNames } else { ColumnType::Text };
            columns.push((name.to_owned(), column_type));
            is_first = false;
        }
        columns
    }

    /// Each column's unit and decimal mark. If its own cells show no mark, it has the whole file's.
    fn notations(&self, has_header: bool, settings: &ReadSettings) -> Result<Vec<Notation>> {
        let mut units = Vec::new();
        let mut evidence = Vec::new();
        for column in 0..self.records[0].len() {
            let unit = shared_unit(self.cells(column, has_header));
            evidence.push(DecimalEvidence::of(self.cells(column, has_header), unit));
            units.push(unit);
        }
        let mark_of_file = match self.delimiter {
            Some(_) => DecimalEvidence::sum(&evidence).likeliest_mark(),
            None => self.known_mark,
        };
        let mut notations = Vec::with_capacity(evidence.len());
        for (column, unit) in evidence.iter().zip(units) {
            let mark = settings.decimal.given().or(column.likeliest_mark()).or(mark_of_file);
            // Spreadsheets write semicolons in the countries where 1.234 is a whole number.
            if mark.is_none()
                && self.delimiter == Some(Delimiter::Semicolon)
                && let Some(cell) = column.ambiguous_cell
            {
                return Err(ambiguous(cell));
            }
            notations.push(Notation { mark, unit: unit.into() });
        }
        Ok(notations)
    }

    /// The format in words, such as "text with semicolons and decimal commas".
    fn describe(&self, notations: &[Notation]) -> String {
        let mut form = String::from(match self.delimiter {
            None => "text",
            Some(Delimiter::Comma) => "text with commas",
            Some(Delimiter::Semicolon) => "text with semicolons",
            Some(Delimiter::Tab) => "text with tabs",
            Some(Delimiter::Pipe) => "text with pipes",
            Some(Delimiter::Space) => "text with spaces",
        });
        if notations.iter().any(|notation| notation.mark == Some(Decimal::Comma)) {
            form += " and decimal commas";
        }
        form
    }

    /// About how many rows there are, if all are as long as the head's. Not known if gzipped.
    fn estimate_len(&self, all: &Records) -> Option<usize> {
        let file_bytes = match all {
            Records::File(file) => file.source.plain_len()?,
            Records::InMemory(held) => return Some(held.len()),
        };
        let head_bytes: usize =
            self.records.iter().map(|record| record.as_slice().len() + record.len()).sum();
        Some((file_bytes as f64 / head_bytes as f64 * self.records.len() as f64) as usize)
    }

    /// Warns of the guesses that may be wrong.
    fn add_warnings(&self, sheet: &mut Sheet, has_header: bool, settings: &ReadSettings) {
        if settings.header == OrAuto::Auto {
            if !has_header {
                sheet.warn(
                    WarningKind::NoHeader,
                    "the first line holds numbers, so it is read as a row; if it holds names, set data.header = true",
                );
            } else if !self.has_short_header && has_numbers_for_names(&self.records) {
                sheet.warn(
                    WarningKind::HeaderOfNumbers,
                    "the first line's numbers are read as names; if it is a row, set data.header = false",
                );
            }
        }
        let mut cells = self.records.iter().flatten();
        if let Some(cell) = cells.find(|cell| cell.contains(char::REPLACEMENT_CHARACTER)) {
            let message = format!(
                "{} did not decode as {}; set data.encoding, such as to windows-1252",
                quoted(cell),
                settings.encoding
            );
            sheet.warn(WarningKind::Encoding, message);
        }
    }
}

/// Whether pandas or readr made up this name for a first column that had none. Each time that a
/// table is saved with its index and read back, it gains one more.
fn is_saved_index(name: &str) -> bool {
    name == "...1" || name == "Unnamed: 0" || name.starts_with("Unnamed: 0.")
}

/// Whether the cell could be one side of a number with a decimal comma.
fn is_digits(cell: &str) -> bool {
    cell.trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit())
}
