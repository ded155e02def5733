//! Finds out what parts the cells of a text file.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use csv::StringRecord;

use super::notation::{Notation, is_missing};
use super::parser::Dialect;
use super::records::TextFile;
use super::settings::Delimiter::{self, Comma, Pipe, Semicolon, Space, Tab};
use super::settings::ReadSettings;
use super::source::Source;
use crate::error::{Error, Result};

/// How well a delimiter cuts the first lines.
#[derive(Clone, Copy)]
struct Cut {
    delimiter: Delimiter,
    width: usize,
    /// The lines of that width, if it is above 1 and they hold a number.
    fitting: usize,
    /// The share of their cells that are numbers.
    numeric: f64,
}

pub fn text_file(source: Source, settings: &ReadSettings) -> Result<TextFile> {
    let mut file = TextFile::new(source, &settings.encoding)?;
    let skip = settings.skip.given().unwrap_or(0);
    let first = file.split_at(Comma).first(1);
    if first.is_ok_and(|first| first.iter().any(|record| record.as_slice().contains('\0'))) {
        return Err(Error::input(
            "it is neither text nor a format that pursuit reads; if it is UTF-16 text, set data.encoding = \"utf-16le\"",
        ));
    }
    let cut = |delimiter| {
        let lines = file.split_at(delimiter);
        let (mut records, mut bytes, mut seen) = (Vec::new(), 0, 0);
        // A fault is met again, and reported, once the delimiter is chosen.
        let _ = lines.for_each_non_blank(&mut |record| {
            seen += 1;
            if seen > skip {
                let record = record.to_cells();
                bytes += record.as_slice().len();
                records.push(record);
            }
            Ok(if records.len() < 200 && (bytes < 500_000 || records.len() < 4) {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            })
        });
        Cut::new(delimiter, &records)
    };
    let Cut { delimiter, width, .. } = match settings.delimiter.given() {
        Some(delimiter) => cut(delimiter),
        None => best([Comma, Pipe, Semicolon, Tab].map(cut), cut(Space)),
    };
    file.dialect = Dialect { delimiter, width };
    Ok(file)
}

/// Of those that fit the most lines, the last, which is least likely to stand inside a cell.
/// Spaces often do, so they must also give more numbers than commas.
fn best(marks: [Cut; 4], spaces: Cut) -> Cut {
    let mut fitting = marks.into_iter().filter(|cut| cut.fitting > 0);
    // A title may hold any mark, so a line or two more prove nothing.
    let most = marks.iter().map(|cut| cut.fitting).max().unwrap_or(0);
    let is_near = |cut: &Cut| 10 * cut.fitting >= 9 * most;
    match fitting.rfind(is_near) {
        Some(cut) if cut.delimiter != Comma && 2 * cut.fitting > spaces.fitting => cut,
        Some(cut) if is_near(&spaces) && spaces.numeric > cut.numeric => spaces,
        Some(cut) if 2 * cut.fitting > spaces.fitting => cut,
        _ if spaces.fitting > 0 => spaces,
        // With no number anywhere, the widest cut gives the best message.
        _ => marks.into_iter().rev().max_by_key(|cut| cut.width).unwrap_or(spaces),
    }
}

impl Cut {
    fn new(delimiter: Delimiter, records: &[StringRecord]) -> Self {
        let width = usual_width(records);
        // A mark that cuts nothing leaves whole lines for cells, which are slow to refuse.
        let fitting: Vec<_> =
            records.iter().filter(|record| width > 1 && record.len() == width).collect();
        let is_number = |cell: &&str| {
            !is_missing(cell)
                && [Notation(None), Notation::POINT].iter().any(|way| way.parse(cell).is_ok())
        };
        let cells = || fitting.iter().flat_map(|record| record.iter().take(2000));
        let numbers = cells().filter(is_number).count();
        Self {
            delimiter,
            width,
            fitting: if numbers > 0 { fitting.len() } else { 0 },
            numeric: numbers as f64 / cells().count().max(1) as f64,
        }
    }
}

/// The commonest number of cells in the later half of the records, which is below any title.
pub fn usual_width(records: &[StringRecord]) -> usize {
    let mut counts = BTreeMap::new();
    records[records.len() / 2..]
        .iter()
        .for_each(|record| *counts.entry(record.len()).or_insert(0) += 1);
    let in_all = |width: usize| records.iter().filter(|record| record.len() == width).count();
    counts
        .into_iter()
        .max_by_key(|&(width, count)| (count, in_all(width)))
        .map_or(0, |(width, _)| width)
}
