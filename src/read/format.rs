//! Opens a file of any format as a [`Sheet`], telling formats apart by their first bytes.

use std::path::Path;

use super::archive::{Contents, ZippedFile};
use super::array::Array;
use super::held::{self, Held};
use super::settings::ReadSettings;
use super::sheet::{Sheet, ensure_few_columns};
use super::source::{self, Source};
use super::{archive, array_rows, delimited, fcs, fcs_set, parquet, parts, sparse, transpose};
use crate::error::{Error, Result};
use crate::exec::Exec;
use crate::text::quoted;
use crate::warning::WarningKind;

/// The formats that can be read.
pub enum Format {
    /// NPY or IDX.
    Array,
    /// NPZ, xlsx, or another file that was zipped.
    Zip,
    Parquet,
    Fcs,
    /// h5ad, 10x, or any other HDF5 file.
    Hdf5,
    MatrixMarket,
    Text,
}

impl Format {
    /// Recognises the format. For one that is known but not read, the error says how to convert it.
    pub fn of(source: &Source) -> Result<Self> {
        let mut bytes = source.bytes()?;
        match bytes.fill_buf().map_err(source::unreadable)? {
            [] => Err(Error::input("the file is empty")),
            [0x93, b'N', b'U', b'M', b'P', b'Y', ..] | [0, 0, 0x08..=0x0e, ..] => Ok(Self::Array),
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Ok(Self::Zip),
            [b'P', b'A', b'R', b'1', 0x15 | 0x16, ..] => Ok(Self::Parquet),
            first if fcs::begins_like_fcs(first) => Ok(Self::Fcs),
            [0x89, b'H', b'D', b'F', ..] => Ok(Self::Hdf5),
            first if first.starts_with(b"%%MatrixMarket") => Ok(Self::MatrixMarket),
            [b'R', b'D', b'X' | b'A', b'2' | b'3', b'\n', ..] => convert_first(
                "an RData file",
                r#"Rscript -e "write.csv(get(load('FILE')[1]), 'table.csv')""#,
            ),
            [b'X', b'\n', 0, 0, 0, ..] => convert_first(
                "an RDS file",
                r#"Rscript -e "write.csv(readRDS('FILE'), 'table.csv')""#,
            ),
            [0xd0, 0xcf, 0x11, 0xe0, ..] => convert_first(
                "an old or encrypted Excel file",
                "soffice --headless --convert-to csv FILE",
            ),
            [b'A', b'R', b'R', b'O', b'W', b'1', 0, ..] => convert_first(
                "an Arrow or Feather file",
                r#"python -c "import pandas; pandas.read_feather('FILE').to_parquet('table.parquet')""#,
            ),
            [0xfd, b'7', b'z', b'X', b'Z', ..] => {
                convert_first("packed with xz", "xz -dc FILE > table")
            }
            [b'B', b'Z', b'h', _, b'1', b'A', b'Y', ..] => {
                convert_first("packed with bzip2", "bzip2 -dc FILE > table")
            }
            [0x28, 0xb5, 0x2f, 0xfd, ..] => {
                convert_first("packed with zstd", "zstd -dc FILE > table")
            }
            first if begins_like_json_records(first) => convert_first(
                "a JSON file",
                r#"python -c "import pandas; pandas.read_json('FILE').to_csv('table.csv', index=False)""#,
            ),
            _ => Ok(Self::Text),
        }
    }
}

/// Whether the bytes begin a JSON list of objects. One object alone is not enough, since it may be
/// a line of metadata above a text table.
fn begins_like_json_records(first: &[u8]) -> bool {
    first.iter().filter(|byte| !byte.is_ascii_whitespace()).take(3).eq(b"[{\"")
}

fn convert_first(description: &str, command: &str) -> Result<Format> {
    Err(Error::input(format!("this is {description}; convert it with: {command}")))
}

/// Whether the path leads to one FCS file, which is not in an archive.
pub fn is_fcs_file(path: &str, exec: &Exec) -> bool {
    // A pipe would give its bytes only to this test.
    Path::new(path).is_file()
        && Source::open(path, exec).and_then(|source| fcs::is_fcs(&source)).unwrap_or(false)
}

/// Opens a file, a folder, or standard input if the path is `-`, and finds its columns.
pub fn open(path: &str, settings: &ReadSettings, exec: &Exec) -> Result<Sheet> {
    let sheet = if let Some(files) = sparse::TenxFiles::find(Path::new(path))? {
        files.open(settings, exec)?
    } else if path != "-" && Path::new(path).is_dir() {
        transposed_if_asked(open_folder(path, settings, exec)?, settings)?
    } else {
        open_source(Source::open(path, exec)?, settings, false)?
    };
    checked(sheet, settings)
}

/// The same for a table that a program holds.
pub fn open_held(held: &Held, settings: &ReadSettings, exec: &Exec) -> Result<Sheet> {
    let sheet = match held.0.matrix {
        _ if held.0.columns.is_empty() => return Err(Error::input("it has no columns")),
        Some(kind) => sparse::open_held(held, kind, settings.transpose, exec)?,
        None => transposed_if_asked(held::open(held, settings, exec), settings)?,
    };
    checked(sheet, settings)
}

/// Does what a sheet of any format needs.
fn checked(mut sheet: Sheet, settings: &ReadSettings) -> Result<Sheet> {
    ensure_few_columns(sheet.names.len())?;
    if settings.compensate && sheet.cytometer.is_none() {
        let message = "this is no FCS file, so its values are taken to be compensated already";
        sheet.warn(WarningKind::NotCompensated, message);
    }
    sheet.make_names_unique();
    Ok(sheet)
}

fn open_folder(path: &str, settings: &ReadSettings, exec: &Exec) -> Result<Sheet> {
    if fcs_set::in_folder(Path::new(path)).is_empty() {
        parts::open(Path::new(path), &settings.lists, exec)
    } else {
        fcs_set::open(&[path], settings, exec)
    }
}

fn open_source(source: Source, settings: &ReadSettings, is_zipped: bool) -> Result<Sheet> {
    match Format::of(&source)? {
        Format::Array => array_rows::open(Array::open(source)?, settings.transpose, Vec::new()),
        Format::Zip => match archive::open(&source, settings)? {
            Contents::Table(sheet) => Ok(*sheet),
            // An archive may even hold itself.
            Contents::File(_) if is_zipped => {
                Err(Error::input("it is a zip archive too; unzip it"))
            }
            Contents::File(file) => open_zipped(file, settings),
        },
        Format::Parquet => transposed_if_asked(parquet::open(&source, &settings.lists)?, settings),
        Format::Fcs => transposed_if_asked(fcs::open(source, settings.compensate)?, settings),
        Format::Hdf5 => sparse::open_hdf5(&source, settings),
        Format::MatrixMarket => sparse::open_mtx(source, settings),
        Format::Text => delimited::open(source, settings),
    }
}

fn open_zipped(file: ZippedFile, settings: &ReadSettings) -> Result<Sheet> {
    // A key that named the file does not name a sheet in it as well.
    let mut settings = settings.clone();
    if settings.key == file.name {
        settings.key.clear();
    }
    let name = quoted(&file.name);
    let mut sheet = open_source(file.source, &settings, true).map_err(|error| error.at(&name))?;
    sheet.form += &format!(", zipped as {name}");
    Ok(sheet)
}

/// The other formats apply `data.transpose` themselves.
fn transposed_if_asked(sheet: Sheet, settings: &ReadSettings) -> Result<Sheet> {
    if settings.transpose { transpose::of_sheet(&sheet, settings) } else { Ok(sheet) }
}
