//! Finds a text file's delimiter, by trying each on the first records, and whether it has quotes.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use csv::StringRecord;

use super::notation::{is_missing, is_number};
use super::parser::Dialect;
use super::records::TextFile;
use super::settings::{Delimiter, ReadSettings};
use super::stray_quotes::{has_ditto_marks, has_line_break, has_quoted_cells, swallows_rows};
use super::written::Written;
use crate::choice::OrAuto;
use crate::error::{Error, Result};

/// The delimiters other than spaces, from the most to the least likely to stand inside a cell.
const MARKS: [Delimiter; 4] =
    [Delimiter::Comma, Delimiter::Pipe, Delimiter::Semicolon, Delimiter::Tab];

/// The size of the sample on which a delimiter is tried. The limits on bytes and cells keep a wide
/// file quick to open.
const MOST_SAMPLE_RECORDS: usize = 200;
const FEWEST_SAMPLE_RECORDS: usize = 4;
const MOST_SAMPLE_BYTES: usize = 500_000;
const MOST_SAMPLE_COLUMNS: usize = 2000;

pub fn detect(file: &TextFile, settings: &ReadSettings) -> Result<Dialect> {
    let first = file.split_at(Delimiter::Comma).first(1).unwrap_or_default();
    if first.iter().any(|record| record.as_slice().contains('\0')) {
        return Err(Error::input(
            "it is neither text nor a format that pursuit reads; if it is UTF-16 text, set data.encoding = \"utf-16le\"",
        ));
    }
    let skip = settings.skip.given().unwrap_or(0);
    let has_quotes = settings.quotes.or(true);
    let try_delimiter = |delimiter| {
        DelimiterFit::new(
            delimiter,
            &sample(file, Dialect { delimiter, has_quotes, width: 0 }, skip),
        )
    };
    let chosen = match settings.delimiter.given() {
        Some(delimiter) => try_delimiter(delimiter),
        None if settings.is_text_table => {
            // Texts are full of commas, so a single column is split at the mark that they lack.
            try_delimiter(delimiter_of_header(file).unwrap_or(Delimiter::Tab))
        }
        None => choose(MARKS.map(try_delimiter), try_delimiter(Delimiter::Space)),
    };
    let dialect = Dialect { delimiter: chosen.delimiter, has_quotes, width: chosen.width };
    if chosen.spans_lines && settings.quotes == OrAuto::Auto {
        return Ok(without_stray_quotes(file, dialect, skip).unwrap_or(dialect));
    }
    Ok(dialect)
}

/// The mark that splits the first line into the most cells. It is `None` for a single column.
fn delimiter_of_header(file: &TextFile) -> Option<Delimiter> {
    let width = |&mark: &Delimiter| {
        file.split_at(mark).first(1).unwrap_or_default().first().map_or(0, StringRecord::len)
    };
    MARKS.into_iter().filter(|mark| width(mark) > 1).max_by_key(width)
}

/// The dialect in which quotes are ordinary characters, if the first records show that they are.
fn without_stray_quotes(file: &TextFile, dialect: Dialect, skip: usize) -> Option<Dialect> {
    let bare_dialect = Dialect { has_quotes: false, width: 0, ..dialect };
    let bare = sample(file, bare_dialect, skip).records;
    let quoted = sample(file, Dialect { width: 0, ..dialect }, skip);
    let width = usual_width(&bare);
    let has_stray = (quoted.is_cut_short && has_ditto_marks(&bare))
        || quoted.records.iter().any(|record| swallows_rows(record, dialect.delimiter, width));
    // The lines within a quoted cell may be a table of their own, of another width.
    let is_same_table = quoted.records.iter().any(|own| own.len() == width && !has_line_break(own));
    (has_stray && is_same_table && !has_quoted_cells(&bare))
        .then_some(Dialect { width, ..bare_dialect })
}

/// The first records of a file.
struct Sample {
    records: Vec<StringRecord>,
    /// Whether an error ended it, as a quote does that is never closed.
    is_cut_short: bool,
}

/// The first records after `skip` others, if the file has this dialect.
fn sample(file: &TextFile, dialect: Dialect, mut skip: usize) -> Sample {
    let mut records = Vec::new();
    let mut bytes = 0;
    // A wrong delimiter can make a sound file's quotes look unclosed, so an error only ends the
    // sample. If this delimiter is chosen, the error is reported when the table is read.
    let outcome = file.split_by(dialect).for_each_non_blank(&mut |record| {
        if skip > 0 {
            skip -= 1;
            return Ok(ControlFlow::Continue(()));
        }
        let cells = record.to_cells();
        bytes += cells.as_slice().len();
        records.push(cells);
        let is_enough = records.len() >= MOST_SAMPLE_RECORDS
            || (bytes >= MOST_SAMPLE_BYTES && records.len() >= FEWEST_SAMPLE_RECORDS);
        Ok(if is_enough { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    });
    Sample { records, is_cut_short: outcome.is_err() }
}

/// How well a delimiter splits the first records into a table.
#[derive(Clone, Copy)]
struct DelimiterFit {
    delimiter: Delimiter,
    /// The usual number of cells in a record.
    width: usize,
    /// How many records have that width. It is 0 if the width is 1, or if they hold no number.
    table_records: usize,
    /// The share of those records' cells that are numbers.
    numeric_share: f64,
    /// Whether any of those numbers has a comma in it.
    has_commas_in_numbers: bool,
    /// Whether a quote stays open beyond the end of its line.
    spans_lines: bool,
}

impl DelimiterFit {
    fn new(delimiter: Delimiter, Sample { records, is_cut_short }: &Sample) -> Self {
        let width = usual_width(records);
        let mut table_records = 0;
        let mut cells = 0;
        let mut numbers = 0.0;
        let mut has_commas_in_numbers = false;
        // A delimiter that splits nothing leaves whole lines as cells, which are slow to parse.
        for record in records.iter().filter(|record| width > 1 && record.len() == width) {
            table_records += 1;
            for cell in record.iter().take(MOST_SAMPLE_COLUMNS) {
                cells += 1;
                let weight = weight_as_number(cell);
                numbers += weight;
                has_commas_in_numbers |= weight > 0.0 && cell.contains(',');
            }
        }
        Self {
            delimiter,
            width,
            table_records: if numbers > 0.0 { table_records } else { 0 },
            numeric_share: numbers / cells.max(1) as f64,
            has_commas_in_numbers,
            spans_lines: *is_cut_short || records.iter().any(has_line_break),
        }
    }
}

/// A number with a unit counts for less than a bare one, since a wrong delimiter can make one of a
/// number and the word after it.
fn weight_as_number(cell: &str) -> f64 {
    if cell.parse::<f64>().is_ok_and(f64::is_finite) {
        return 1.0;
    }
    match Written::split(cell) {
        Some(written) if !is_missing(cell) && is_number(written.digits) => {
            if written.unit.is_empty() { 1.0 } else { 0.5 }
        }
        _ => 0.0,
    }
}

/// Chooses among the candidates for [`MARKS`], in that order, and the one for spaces.
fn choose(marks: [DelimiterFit; 4], spaces: DelimiterFit) -> DelimiterFit {
    // A title may hold any mark, so a few records more prove nothing. All candidates within a tenth
    // of the best count as equal, and the one least likely to stand inside a cell wins.
    let most_records = marks.iter().map(|mark| mark.table_records).max().unwrap_or(0);
    let is_near_best = |candidate: &DelimiterFit| 10 * candidate.table_records >= 9 * most_records;
    let best_mark = marks.into_iter().rfind(|mark| mark.table_records > 0 && is_near_best(mark));

    let Some(mark) = best_mark else {
        if spaces.table_records > 0 {
            return spaces;
        }
        // With no number anywhere, the first of the widest gives the most helpful message.
        return marks.into_iter().rev().max_by_key(|mark| mark.width).unwrap_or(spaces);
    };
    // Spaces often stand inside cells. So they must fit twice as many records as the mark, unless
    // they give more numbers than commas do, and those have decimal commas.
    let spaces_fit_far_more = spaces.table_records >= 2 * mark.table_records;
    let has_decimal_commas = mark.delimiter == Delimiter::Comma
        && spaces.has_commas_in_numbers
        && is_near_best(&spaces)
        && spaces.numeric_share > mark.numeric_share;
    if spaces_fit_far_more || has_decimal_commas { spaces } else { mark }
}

/// The commonest number of cells in the later half of the records, which is below any title. A tie
/// goes to the number that is commoner in all the records, and then to the larger.
pub fn usual_width(records: &[StringRecord]) -> usize {
    let mut counts = BTreeMap::new();
    for record in &records[records.len() / 2..] {
        *counts.entry(record.len()).or_insert(0) += 1;
    }
    let count_in_all = |width: usize| records.iter().filter(|record| record.len() == width).count();
    let commonest = counts.into_iter().max_by_key(|&(width, count)| (count, count_in_all(width)));
    commonest.map_or(0, |(width, _)| width)
}
