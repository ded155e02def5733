//! A file with one label for each row.

use super::array::Array;
use super::format::Format;
use super::records::{Lines, TextFile};
use super::settings::Delimiter;
use super::settings::ReadSettings;
use super::source::Source;
use super::text_column::TextColumn;
use crate::error::{Error, Result};
use crate::exec::Exec;
use crate::text::counted;

pub fn labels(path: &str, rows: usize, settings: &ReadSettings, exec: &Exec) -> Result<TextColumn> {
    let source = Source::open(path, exec)?;
    let (labels, may_have_header) = match Format::of(&source)? {
        Format::Array => (Array::open(source)?.labels()?, false),
        Format::Text => (lines(TextFile::new(source, &settings.encoding)?)?, true),
        _ => return Err(Error::input("a label file is text, NPY or IDX")),
    };
    // A header is a word that no row repeats, or the 0 that pandas gives a nameless series.
    let is_header = |first: &str| {
        first == "0"
            || first.parse::<f64>().is_err() && labels.iter().skip(1).all(|label| label != first)
    };
    match labels.len() {
        len if len == rows => Ok(labels),
        len if len == rows + 1 && may_have_header && is_header(labels.get(0)) => {
            Ok(labels.iter().skip(1).collect())
        }
        len => Err(Error::input(format!(
            "it has {}, and the data has {}",
            counted(len, "label"),
            counted(rows, "row")
        ))),
    }
}

/// One cell each, or two where the first is a row name under no heading.
fn lines(mut file: TextFile) -> Result<TextColumn> {
    let has_row_names = |delimiter: &Delimiter| {
        let mut file = file.clone();
        file.delimiter = *delimiter;
        let first = Lines::File(file).some(0, 1).unwrap_or_default();
        first.iter().any(|record| record.len() == 2 && record[0].is_empty())
    };
    let delimiter =
        [Delimiter::Comma, Delimiter::Semicolon, Delimiter::Tab].into_iter().find(has_row_names);
    file.delimiter = delimiter.unwrap_or(Delimiter::Comma);
    let (mut labels, width) = (TextColumn::default(), 1 + usize::from(delimiter.is_some()));
    Lines::File(file).each(&mut |record, line| {
        if record.len() != width {
            let cells = counted(record.len(), "cell");
            return Err(Error::input(format!(
                "line {} has {cells}; a label file has one label a line",
                line()
            )));
        }
        labels.push(&record[width - 1]);
        Ok(true)
    })?;
    Ok(labels)
}
