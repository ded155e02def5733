//! Tells titles, comments and headers from rows.

use std::collections::HashSet;

use csv::StringRecord;

use super::dialect::usual_width;
use super::notation::{is_missing, looks_numeric};

fn filled(record: &StringRecord) -> usize {
    record.iter().filter(|cell| !cell.trim().is_empty()).count()
}

pub fn filled_width(record: &StringRecord) -> usize {
    (0..record.len()).rfind(|&place| !record[place].trim().is_empty()).map_or(0, |last| last + 1)
}

/// How many records at the top are a title, a comment or a spreadsheet's `sep=` line.
pub fn lines_above(head: &[StringRecord]) -> usize {
    let width = usual_width(head);
    let fullest = head[head.len() / 2..].iter().map(filled).max().unwrap_or(0);
    let is_above = |place: &usize| {
        let (record, rest) = (&head[*place], &head[*place..]);
        let is_words = record.iter().any(is_word);
        let has_header_below =
            rest.len() > 2 && rest[1].len() + 1 >= width && is_header(&rest[1..]);
        if record[0].starts_with("sep=")
            || record[0].starts_with('#') && record[0].len() + record.len() > 1
        {
            return record[0].starts_with("sep=")
                || has_header_below
                || !(is_commented_header(rest, width) || record.len() == width);
        }
        let is_misfit = record.len() != width
            && filled_width(record) != filled_width(&rest[1])
            && !is_short_header(rest, width);
        let is_sparse =
            filled(record) == 1 && fullest > 2 || 2 * filled(record) <= fullest && has_header_below;
        // A line of nearly the table's width is its header, and at fault.
        let is_near = filled(record) > 1
            && record.len().abs_diff(width) <= width / 4 + 1
            && !has_header_below;
        is_words
            && (is_sparse
                || is_misfit && !is_near
                || has_header_below
                    && rest[1].iter().filter(|cell| is_word(cell)).count() > filled(record))
    };
    (0..head.len().saturating_sub(1)).take_while(is_above).count()
}

fn is_word(cell: &str) -> bool {
    !is_missing(cell) && !looks_numeric(cell)
}

pub fn uncommented(record: &StringRecord) -> StringRecord {
    let first = record[0].trim_start_matches('#').trim();
    Some(first).filter(|first| !first.is_empty()).into_iter().chain(record.iter().skip(1)).collect()
}

/// NumPy writes its header as a comment: `# a,b,c`.
pub fn is_commented_header(head: &[StringRecord], width: usize) -> bool {
    let first = &head[0];
    (first[0].starts_with("# ") || &first[0] == "#" && first.len() > width)
        && uncommented(first).len() == width
        && head.get(1).is_some_and(|next| !next[0].starts_with('#'))
}

/// R names all columns but the first, which holds a different name for each row.
pub fn is_short_header(head: &[StringRecord], width: usize) -> bool {
    let (mut seen, rows) = (HashSet::new(), &head[1..]);
    head[0].len() + 1 == width
        && (head[0].iter().any(is_word) || runs_like_names(&head[0]))
        && rows.iter().any(|row| filled_width(row) == width)
        && rows
            .iter()
            .all(|row| seen.insert(&row[0]) || width == 2 && row[0].parse::<i64>().is_ok())
        && !is_header(rows)
}

/// Whether the first record holds names: a word above numbers, or pandas' 0, 1, 2, …
pub fn is_header(head: &[StringRecord]) -> bool {
    let first = &head[0];
    let numbers_below = |place: &usize| {
        let cells = head[1..].iter().take(50).filter_map(|record| record.get(*place));
        let (numbers, words) = cells.fold((0, 0), |(n, w), cell| {
            (n + usize::from(looks_numeric(cell)), w + usize::from(is_word(cell)))
        });
        numbers > words
    };
    let numeric: Vec<&str> =
        (0..first.len()).filter(numbers_below).map(|place| first[place].trim()).collect();
    let names = numeric.iter().filter(|cell| !cell.is_empty());
    let counts_up = names.clone().enumerate().all(|(n, cell)| *cell == n.to_string());
    has_numbers_for_names(head)
        || numeric.is_empty()
        || numeric.iter().any(|cell| is_word(cell))
        || (counts_up && names.count() > 1)
}

/// Years or wavelengths: at least four numbers in even steps, or ten that rise.
fn runs_like_names(record: &StringRecord) -> bool {
    let numbers: Vec<f64> =
        record.iter().flat_map(|cell| cell.trim().replace(',', ".").parse()).collect();
    let steps: Vec<f64> = numbers.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let is_even = steps.iter().all(|step| (step - steps[0]).abs() < 1e-6 * steps[0].abs());
    (steps.len() >= 3 && is_even) || (steps.len() >= 9 && steps.iter().all(|&step| step > 0.0))
}

/// Whether the first record runs like names and the others do not. pandas' 0, 1, 2, … are beyond doubt.
pub fn has_numbers_for_names(head: &[StringRecord]) -> bool {
    head.len() > 5
        && runs_like_names(&head[0])
        && head[0].iter().find(|cell| looks_numeric(cell)) != Some("0")
        && !head[1..].iter().take(50).any(runs_like_names)
}
