//! Opens a file of any format as a [`Sheet`], telling formats apart by their first bytes.

use super::array::Array;
use super::settings::ReadSettings;
use super::sheet::{Sheet, ensure_few_columns};
use super::source::{self, Source};
use super::{archive, array_rows, delimited, fcs, parquet};
use crate::error::{Error, Result};
use crate::exec::Exec;

pub enum Format {
    Array,
    Zip,
    Parquet,
    Fcs,
    Text,
}

impl Format {
    pub fn of(source: &Source) -> Result<Self> {
        let mut bytes = source.bytes()?;
        let other = |what: &str, line: &str| {
            Err(Error::input(format!("this is {what}; convert it with: {line}")))
        };
        match bytes.fill_buf().map_err(source::unreadable)? {
            [] => Err(Error::input("the file is empty")),
            [0x93, b'N', b'U', b'M', b'P', b'Y', ..] | [0, 0, 0x08..=0x0e, ..] => Ok(Self::Array),
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Ok(Self::Zip),
            [b'P', b'A', b'R', b'1', 0x15 | 0x16, ..] => Ok(Self::Parquet),
            [b'F', b'C', b'S', b'2'..=b'3', b'.', _, b' ', b' ', ..] => Ok(Self::Fcs),
            [0x89, b'H', b'D', b'F', ..] => other(
                "an HDF5 file, such as h5ad",
                r#"python -c "import anndata; anndata.read_h5ad('FILE').to_df().to_csv('table.csv')""#,
            ),
            first if first.starts_with(b"%%MatrixMarket") => other(
                "a Matrix Market (mtx) file",
                r#"python -c "import numpy, scipy.io; numpy.save('table.npy', scipy.io.mmread('FILE').toarray())""#,
            ),
            [b'R', b'D', b'X' | b'A', b'2' | b'3', b'\n', ..] => other(
                "an RData file",
                r#"Rscript -e "write.csv(get(load('FILE')[1]), 'table.csv')""#,
            ),
            [b'X', b'\n', 0, 0, 0, ..] => {
                other("an RDS file", r#"Rscript -e "write.csv(readRDS('FILE'), 'table.csv')""#)
            }
            [0xd0, 0xcf, 0x11, 0xe0, ..] => {
                other("an old or encrypted Excel file", "soffice --headless --convert-to csv FILE")
            }
            [b'A', b'R', b'R', b'O', b'W', b'1', 0, ..] => other(
                "an Arrow or Feather file",
                r#"python -c "import pandas; pandas.read_feather('FILE').to_parquet('table.parquet')""#,
            ),
            [0xfd, b'7', b'z', b'X', b'Z', ..] => other("packed with xz", "xz -dc FILE > table"),
            [b'B', b'Z', b'h', _, b'1', b'A', b'Y', ..] => {
                other("packed with bzip2", "bzip2 -dc FILE > table")
            }
            [0x28, 0xb5, 0x2f, 0xfd, ..] => other("packed with zstd", "zstd -dc FILE > table"),
            _ => Ok(Self::Text),
        }
    }
}

pub fn open(path: &str, settings: &ReadSettings, exec: &Exec) -> Result<Sheet> {
    let source = Source::open(path, exec)?;
    let typed = |sheet: Sheet| match settings.transpose {
        true => delimited::transposed(&sheet, settings),
        false => Ok(sheet),
    };
    let sheet = match Format::of(&source)? {
        Format::Array => array_rows::open(Array::open(source)?, settings.transpose, Vec::new()),
        Format::Zip => archive::open(&source, settings),
        Format::Parquet => parquet::open(&source).and_then(typed),
        Format::Fcs => fcs::open(source).and_then(typed),
        Format::Text => delimited::open(source, settings),
    };
    let mut sheet = sheet?;
    ensure_few_columns(sheet.names.len())?;
    sheet.make_names_unique();
    Ok(sheet)
}
