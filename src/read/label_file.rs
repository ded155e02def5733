//! A file with one label for each row of the data.

use std::ops::ControlFlow;

use super::array::Array;
use super::format::Format;
use super::records::TextFile;
use super::settings::{Delimiter, ReadSettings};
use super::source::Source;
use super::text_column::TextColumn;
use crate::error::{Error, Result};
use crate::exec::Exec;
use crate::text::counted;

/// Reads the labels, of which there must be `rows`. A text file may have a header above them.
pub fn labels(path: &str, rows: usize, settings: &ReadSettings, exec: &Exec) -> Result<TextColumn> {
    let source = Source::open(path, exec)?;
    let format = Format::of(&source)?;
    let labels = match format {
        Format::Array => Array::open(source)?.into_labels()?,
        Format::Text => text_labels(&TextFile::new(source, &settings.encoding)?)?,
        _ => return Err(Error::input("a label file is text, NPY or IDX")),
    };
    if labels.len() == rows {
        return Ok(labels);
    }
    if labels.len() == rows + 1 && matches!(format, Format::Text) && starts_with_header(&labels) {
        return Ok(labels.iter().skip(1).collect());
    }
    Err(Error::input(format!(
        "it has {}, and the data has {}",
        counted(labels.len(), "label"),
        counted(rows, "row")
    )))
}

/// A header is a word that no row repeats, or the 0 that pandas gives a nameless series.
fn starts_with_header(labels: &TextColumn) -> bool {
    let first = labels.get(0);
    let is_word = first.parse::<f64>().is_err();
    first == "0" || (is_word && labels.iter().skip(1).all(|label| label != first))
}

/// Each line has one cell, or a row name and then the label.
fn text_labels(file: &TextFile) -> Result<TextColumn> {
    let (delimiter, width) = match delimiter_after_row_names(file) {
        Some(delimiter) => (delimiter, 2),
        None => (Delimiter::Comma, 1),
    };
    let mut labels = TextColumn::default();
    file.split_at(delimiter).for_each_non_blank(&mut |record| {
        if record.len() != width {
            return Err(Error::input(format!(
                "line {} has {}; a label file has one label a line",
                record.position().line,
                counted(record.len(), "cell")
            )));
        }
        labels.push(record.cell(width - 1));
        Ok(ControlFlow::Continue(()))
    })?;
    Ok(labels)
}

/// The file has row names if a delimiter splits its first line into an empty heading and one more.
fn delimiter_after_row_names(file: &TextFile) -> Option<Delimiter> {
    [Delimiter::Comma, Delimiter::Semicolon, Delimiter::Tab].into_iter().find(|&delimiter| {
        let first = file.split_at(delimiter).first(1).unwrap_or_default();
        first.iter().any(|record| record.len() == 2 && record[0].is_empty())
    })
}
