//! CSV and its kin.

use csv::StringRecord;

use super::dialect::{Decimal, Records, delimiter, is_missing, looks_numeric};
use super::gather::{Gatherer, Holds};
use super::settings::Header;
use super::source::Source;
use super::{Cells, DataSettings, Dataset, nameless};
use crate::error::{Error, Result};
use crate::exec::Exec;
use crate::text::{counted, quoted, some_of};
use crate::warning::Warning;

pub fn dataset(source: &Source, settings: &DataSettings, exec: &Exec) -> Result<Dataset> {
    let delimiter = delimiter(source, exec);
    let mut head = head(source, delimiter, exec)?;
    let above: Vec<_> =
        head.drain(..lines_above_the_table(&head)).map(|record| record[0].to_owned()).collect();
    let decimal = Decimal::of(head.iter().flatten(), delimiter);
    let has_header = match settings.header {
        Header::Present(present) => present,
        Header::Auto => is_header(&head, decimal),
    };
    let columns = columns(&head, has_header);
    let blank: Vec<usize> =
        (0..columns.len()).filter(|&place| columns[place].1 == Holds::Nothing).collect();
    let width =
        columns.iter().rposition(|(_, holds)| *holds != Holds::Nothing).map_or(0, |last| last + 1);
    let mut rows = Gatherer::new(columns, settings)?;

    let (mut records, mut record) = (Records::new(source, delimiter, exec)?, StringRecord::new());
    for _ in 0..above.len() + usize::from(has_header) {
        records.read(&mut record)?;
    }
    while records.read(&mut record)? {
        exec.check()?;
        let row = rows.rows_read() + 1;
        let cell = |place| record.get(place).unwrap_or_default();
        let number = |place| decimal.parse(cell(place)).ok_or_else(|| not_a_number(cell(place)));
        let has_stray = blank
            .iter()
            .copied()
            .chain(width..record.len())
            .any(|place| !cell(place).trim().is_empty());
        let pushed = match record.len() < width || has_stray {
            true => Err(ragged(record.len(), width)),
            false => rows.push(number, cell),
        };
        pushed
            .map_err(|error| error.at(format!("row {row} (line {})", records.line_of(&record))))?;
    }

    let mut data = rows.finish()?;
    if !above.is_empty() {
        data.warnings.push(Warning::new(
            "skipped-lines",
            format!("skipped above the table: {}", some_of(&above)),
        ));
    }
    if settings.header == Header::Auto && !has_header {
        let message = "the first line holds numbers, so it is read as a row; if it holds names, set data.header = true";
        data.warnings.push(Warning::new("no-header", message));
    }
    Ok(data)
}

/// The lines of a label file: one cell each, or two where the first is a row name.
pub fn labels(source: &Source, exec: &Exec) -> Result<Cells> {
    let mut records = Records::new(source, delimiter(source, exec), exec)?;
    let (mut labels, mut record) = (Cells::default(), StringRecord::new());
    let mut width = 1;
    while records.read(&mut record)? {
        if labels.len() == 0 && record.len() == 2 && record[0].is_empty() {
            width = 2;
        }
        if record.len() != width {
            let (line, cells) = (records.line_of(&record), counted(record.len(), "cell"));
            return Err(Error::input(format!(
                "line {line} has {cells}; a label file has one label a line"
            )));
        }
        labels.push(&record[width - 1]);
    }
    Ok(labels)
}

/// The first records, by which the columns are judged.
fn head(source: &Source, delimiter: u8, exec: &Exec) -> Result<Vec<StringRecord>> {
    let first = Records::new(source, delimiter, exec)?.first(1)?;
    let first = first.first().ok_or_else(|| Error::input("the file has only blank lines"))?;
    if first.as_slice().contains('\0') {
        return Err(Error::input(
            "this is neither NPY, nor IDX, nor text in UTF-8 (or UTF-16 with its byte-order mark)",
        ));
    }
    let head =
        Records::new(source, delimiter, exec)?.first((1_000_000 / first.len()).clamp(20, 1000))?;
    let is_spaced = |record: &StringRecord| {
        record.len() == 1
            && record[0].split_whitespace().filter(|word| word.parse::<f64>().is_ok()).count() > 1
    };
    if head.last().is_some_and(is_spaced) {
        return Err(Error::input(
            "its columns are separated by spaces; separate them by commas, semicolons or tabs",
        ));
    }
    Ok(head)
}

/// How many records at the top are a title, a comment or a spreadsheet's `sep=` line.
fn lines_above_the_table(head: &[StringRecord]) -> usize {
    let filled =
        |record: &StringRecord| record.iter().filter(|cell| !cell.trim().is_empty()).count();
    let middle = &head[head.len() / 2];
    let is_above = |record: &&StringRecord| {
        let is_remark = record.len() == 1 || record[0].starts_with('#');
        record[0].starts_with("sep=")
            || (is_remark && record.len() != middle.len())
            || (filled(record) == 1 && filled(middle) > 2)
    };
    head[..head.len() / 2].iter().take_while(is_above).count()
}

/// Whether the first record holds names: a word above numbers, or pandas' 0, 1, 2, …
fn is_header(head: &[StringRecord], decimal: Decimal) -> bool {
    let first = &head[0];
    let numbers_below =
        |place| head[1..].iter().any(|record| record.get(place).is_some_and(looks_numeric));
    let numeric: Vec<&str> = (0..first.len())
        .filter(|&place| numbers_below(place))
        .map(|place| first[place].trim())
        .collect();
    let counts_up = numeric
        .iter()
        .filter(|cell| !cell.is_empty())
        .enumerate()
        .all(|(n, cell)| *cell == n.to_string());
    let is_word = |cell: &&str| decimal.parse(cell).is_none() && !looks_numeric(cell);
    numeric.is_empty() || numeric.iter().any(is_word) || (counts_up && numeric.len() > 1)
}

fn columns(head: &[StringRecord], has_header: bool) -> Vec<(String, Holds)> {
    let rows = &head[usize::from(has_header)..];
    let column = |place: usize| {
        let name = if has_header { head[0][place].trim() } else { "" };
        let mut cells = rows.iter().filter_map(|record| record.get(place));
        let holds = if name.is_empty() && cells.clone().all(|cell| cell.trim().is_empty()) {
            Holds::Nothing
        } else if has_header && place == 0 && (name.is_empty() || name == "Unnamed: 0") {
            Holds::RowNames
        } else if rows.is_empty() || is_numeric(cells.by_ref().filter(|cell| !is_missing(cell))) {
            Holds::Numbers
        } else {
            Holds::Text
        };
        (if name.is_empty() { nameless(place) } else { name.to_owned() }, holds)
    };
    (0..head[0].len()).map(column).collect()
}

/// A few stray words do not make a column text: they are errors. Nor do a few ids like `12E4`
/// make it numbers.
fn is_numeric<'a>(cells: impl Iterator<Item = &'a str>) -> bool {
    let (numbers, all) = cells
        .fold((0, 0), |(numbers, all), cell| (numbers + usize::from(looks_numeric(cell)), all + 1));
    numbers > 0 && 4 * numbers >= all
}

fn not_a_number(cell: &str) -> Error {
    let advice = match looks_numeric(cell) {
        true => "write numbers with a decimal point, and without units or thousands separators",
        false => "correct it, leave it empty, or keep the column out of the search with --id",
    };
    Error::input(format!("{} is not a number; {advice}", quoted(cell)))
}

fn ragged(cells: usize, width: usize) -> Error {
    Error::input(format!(
        "it has {}, and the first line has {width}; that line must name every column",
        counted(cells, "cell")
    ))
}
