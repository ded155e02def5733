//! Reads a data file and its labels, telling formats apart by their first bytes.

use super::array::Array;
use super::source::{self, Source};
use super::{Cells, DataSettings, Dataset, Labels, delimited};
use crate::error::{Error, Result};
use crate::exec::Exec;
use crate::text::counted;
use crate::warning::Warning;

enum Contents {
    Array(Array),
    Text(Source),
}

fn open(path: &str, exec: &Exec) -> Result<Contents> {
    let source = Source::open(path)?;
    let mut bytes = source.bytes(exec)?;
    let other =
        |format| Err(Error::input(format!("this is {format}; save the table as CSV or NPY")));
    match bytes.fill_buf().map_err(source::unreadable)? {
        [] => Err(Error::input("the file is empty")),
        [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => Array::npy(bytes).map(Contents::Array),
        [0, 0, 0x08..=0x0e, ..] => Array::idx(bytes).map(Contents::Array),
        [b'P', b'K', 3, 4, ..] => other("a zip archive, such as an xlsx or NPZ file"),
        [b'P', b'A', b'R', b'1', 0x15, ..] => other("a Parquet file"),
        [0x89, b'H', b'D', b'F', ..] => other("an HDF5 file"),
        _ => Ok(Contents::Text(source)),
    }
}

pub fn read(settings: &DataSettings, exec: &Exec) -> Result<Dataset> {
    let reading = exec.doing("reading the data");
    let mut data = open(&settings.path, &reading)
        .and_then(|contents| match contents {
            Contents::Array(array) => array.dataset(settings, &reading),
            Contents::Text(source) => delimited::dataset(&source, settings, &reading),
        })
        .map_err(|error| error.at(source::name(&settings.path)))?;
    if !settings.label_file.is_empty() {
        let labels =
            read_labels(&settings.label_file, data.rows_read, &exec.doing("reading the labels"))
                .map_err(|error| error.at(source::name(&settings.label_file)))?;
        let first = labels.len() - data.rows_read;
        let cells = data.origins.iter().map(|&row| labels.get(first + row));
        data.labels = Some(Labels::from_cells(cells, &settings.label_names));
    }
    let plain = DataSettings::default();
    if (settings.rows, settings.dims, settings.noise, settings.stretch)
        != (plain.rows, plain.dims, plain.noise, plain.stretch)
    {
        let message = "data.rows, dims, noise and stretch are for models; data.sample takes some of a file's rows";
        data.warnings.push(Warning::new("ignored-key", message));
    }
    Ok(data.sealed())
}

/// One label a row, after a header if the file is text.
fn read_labels(path: &str, rows: usize, exec: &Exec) -> Result<Cells> {
    let (labels, most) = match open(path, exec)? {
        Contents::Array(array) => (array.labels()?, rows),
        Contents::Text(source) => (delimited::labels(&source, exec)?, rows + 1),
    };
    // A header is a word that no row repeats.
    let is_header = |first: &str| {
        first.parse::<f64>().is_err() && labels.iter().skip(1).all(|label| label != first)
    };
    match labels.len() {
        // pandas heads a nameless series with 0.
        len if len == rows
            || (len == most && (labels.get(0) == "0" || is_header(labels.get(0)))) =>
        {
            Ok(labels)
        }
        len => Err(Error::input(format!(
            "it has {}, and the data has {}",
            counted(len, "label"),
            counted(rows, "row")
        ))),
    }
}
