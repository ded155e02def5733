//! Tells titles, comments and headers from rows.
//!
//! A parameter named `records` holds the record in question, and then those below it. `width` is
//! the usual number of cells in a row.

use std::collections::HashSet;

use csv::StringRecord;

use super::dialect::usual_width;
use super::notation::{is_limit, is_missing, looks_numeric};

/// How many rows below a possible header are compared with it.
const ROWS_COMPARED: usize = 50;
/// Numbers are taken for column names only if at least this many rows show that they differ.
const FEWEST_ROWS_BELOW_NUMBERS: usize = 5;
/// How many numbers must be evenly spaced, or else must rise, to look like column names.
const FEWEST_EVENLY_SPACED: usize = 4;
const FEWEST_RISING: usize = 10;
/// Steps count as equal if they differ by less than this share, which allows for rounding.
const STEP_TOLERANCE: f64 = 1e-6;

fn is_word(cell: &str) -> bool {
    !is_missing(cell) && !looks_numeric(cell) && !is_limit(cell)
}

fn count_filled(record: &StringRecord) -> usize {
    record.iter().filter(|cell| !cell.trim().is_empty()).count()
}

/// The number of cells up to the last that is not empty.
pub fn filled_width(record: &StringRecord) -> usize {
    let last_filled = (0..record.len()).rfind(|&column| !record[column].trim().is_empty());
    last_filled.map_or(0, |last| last + 1)
}

/// How many records at the top of a file are titles, comments or a spreadsheet's `sep=` line.
pub fn count_lines_above(head: &[StringRecord]) -> usize {
    let width = usual_width(head);
    let most_filled = head[head.len() / 2..].iter().map(count_filled).max().unwrap_or(0);
    let mut count = 0;
    while count + 1 < head.len() && is_above_table(&head[count..], width, most_filled) {
        count += 1;
    }
    count
}

/// Whether the first of at least two records is no part of the table. `most_filled` is the largest
/// number of filled cells in a row.
fn is_above_table(records: &[StringRecord], width: usize, most_filled: usize) -> bool {
    let record = &records[0];
    let next = &records[1];
    if record[0].starts_with("sep=") {
        return true;
    }
    let has_header_below = records.len() > 2 && next.len() + 1 >= width && is_header(&records[1..]);
    if record[0].starts_with('#') {
        let could_be_header =
            is_commented_header(records, width) || (record.len() == width && !is_padded(record));
        return has_header_below || !could_be_header;
    }
    if !record.iter().any(is_word) {
        return false;
    }

    // A title leaves most of its cells empty.
    let filled = count_filled(record);
    if filled == 1 && most_filled > 2 {
        return true;
    }
    if has_header_below {
        let words_below = next.iter().filter(|cell| is_word(cell)).count();
        // pandas leaves the heading of its index empty, and a line of units may not.
        let headings = filled + usize::from(record[0].is_empty() && record.len() == width);
        if 2 * filled <= most_filled || words_below > headings {
            return true;
        }
    }
    // Or it has another width than the table. But a line of nearly the table's width, with no
    // header below it, is a faulty header, and the user should hear of that.
    let has_other_width = record.len() != width
        && filled_width(record) != filled_width(next)
        && !is_short_header(records, width);
    let is_faulty_header =
        !has_header_below && filled > 1 && record.len().abs_diff(width) <= width / 4 + 1;
    has_other_width && !is_faulty_header
}

/// Whether it is one cell followed by empty ones, as a spreadsheet makes of a comment.
fn is_padded(record: &StringRecord) -> bool {
    record.len() > 1 && filled_width(record) == 1
}

/// The record without the `#` in front of it.
pub fn uncommented(record: &StringRecord) -> StringRecord {
    let mut cells = StringRecord::new();
    let first = record[0].trim_start_matches('#').trim();
    if !first.is_empty() {
        cells.push_field(first);
    }
    cells.extend(record.iter().skip(1));
    cells
}

/// Whether the first record is a header written as a comment, as NumPy does: `# a,b,c`.
pub fn is_commented_header(records: &[StringRecord], width: usize) -> bool {
    let record = &records[0];
    // If spaces are the delimiter, the `#` is a cell of its own.
    let is_comment = record[0].starts_with("# ") || (&record[0] == "#" && record.len() > width);
    let is_last_comment = records.get(1).is_some_and(|next| !next[0].starts_with('#'));
    is_comment && is_last_comment && !is_padded(record) && uncommented(record).len() == width
}

/// Whether the first record is a header as R writes it. That names all columns but the first, which
/// holds a different name for each row.
pub fn is_short_header(records: &[StringRecord], width: usize) -> bool {
    let record = &records[0];
    let rows = &records[1..];
    let mut seen = HashSet::new();
    // Whole numbers may repeat if they could be the left halves of numbers with decimal commas.
    // The caller then asks the user which is meant.
    let may_repeat = |name: &str| width == 2 && name.parse::<i64>().is_ok();
    record.len() + 1 == width
        && (record.iter().any(is_word) || is_ordered_like_names(record))
        && rows.iter().any(|row| filled_width(row) == width)
        && rows.iter().all(|row| seen.insert(&row[0]) || may_repeat(&row[0]))
        && !is_header(rows)
}

/// Whether the first record holds column names. It does unless it has numbers wherever the rows
/// below have numbers, and those are neither pandas' 0, 1, 2, … nor ordered like years.
pub fn is_header(records: &[StringRecord]) -> bool {
    let mut above_numbers = Vec::new();
    for (column, cell) in records[0].iter().enumerate() {
        if is_mostly_numeric(&records[1..], column) {
            if is_word(cell) {
                return true;
            }
            above_numbers.push(cell.trim());
        }
    }
    if above_numbers.is_empty() {
        return true;
    }
    above_numbers.retain(|cell| !cell.is_empty());
    let counts_from_zero =
        above_numbers.iter().enumerate().all(|(index, cell)| *cell == index.to_string());
    (counts_from_zero && above_numbers.len() > 1) || has_numbers_for_names(records)
}

fn is_mostly_numeric(rows: &[StringRecord], column: usize) -> bool {
    let mut numbers = 0;
    let mut words = 0;
    for cell in rows.iter().take(ROWS_COMPARED).filter_map(|row| row.get(column)) {
        numbers += usize::from(looks_numeric(cell));
        words += usize::from(is_word(cell));
    }
    numbers > words
}

/// Whether the record's numbers are evenly spaced or rising, as years and wavelengths are.
fn is_ordered_like_names(record: &StringRecord) -> bool {
    let numbers: Vec<f64> =
        record.iter().filter_map(|cell| cell.trim().replace(',', ".").parse().ok()).collect();
    let steps: Vec<f64> = numbers.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let is_even =
        steps.iter().all(|step| (step - steps[0]).abs() < STEP_TOLERANCE * steps[0].abs());
    let is_rising = steps.iter().all(|&step| step > 0.0);
    (is_even && numbers.len() >= FEWEST_EVENLY_SPACED)
        || (is_rising && numbers.len() >= FEWEST_RISING)
}

/// Whether the first record lacks only its first cell, below which each row has a name of its own
/// or its number. That is how pandas and R write a header.
fn heads_row_names(records: &[StringRecord]) -> bool {
    let names = records[1..].iter().take(ROWS_COMPARED).map(|row| row[0].trim());
    let mut seen = HashSet::new();
    records[0][0].trim().is_empty()
        && count_filled(&records[0]) + 1 == records[0].len()
        && (names.clone().all(|name| is_word(name) && seen.insert(name))
            || names.enumerate().all(|(row, name)| name == row.to_string()))
}

/// Whether the first record's numbers head row names, or are ordered like names while those of the
/// rows below are not. This is a guess that deserves a warning, so it leaves out pandas' 0, 1, 2, …,
/// which is certain.
pub fn has_numbers_for_names(records: &[StringRecord]) -> bool {
    let record = &records[0];
    let is_ordered = || {
        is_ordered_like_names(record)
            && !records[1..].iter().take(ROWS_COMPARED).any(is_ordered_like_names)
    };
    records.len() > FEWEST_ROWS_BELOW_NUMBERS
        && record.iter().find(|cell| looks_numeric(cell)) != Some("0")
        && ((heads_row_names(records) && !record.iter().any(is_word)) || is_ordered())
}
