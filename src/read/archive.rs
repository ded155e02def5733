//! Zip archives: NPZ files and workbooks.

use std::fs::File;

use zip::ZipArchive;

use super::array::Array;
use super::settings::{ReadSettings, unknown_key};
use super::sheet::Sheet;
use super::source::{MOST_UNPACKED, Source, ensure_unpacks_within, unreadable};
use super::{array_rows, workbook};
use crate::error::{Error, Result};
use crate::text::{quoted, some_of};
use crate::warning::WarningKind;

/// The limit on a workbook's unpacked size is lower, since it is held in memory as text.
const MOST_WORKBOOK_BYTES: u64 = 4_000_000_000;

fn damaged(error: zip::result::ZipError) -> Error {
    Error::input(format!("the zip archive is damaged or cut short: {error}"))
}

/// Tells the kind of archive by the names of its members, and opens it.
pub fn open(source: &Source, settings: &ReadSettings) -> Result<Sheet> {
    let archive = ZipArchive::new(source.seekable()?).map_err(damaged)?;
    let members: Vec<String> = archive.file_names().flatten().map(Into::into).collect();
    let has_member = |wanted: &str| members.iter().any(|member| member == wanted);
    let unpacked_size = archive.decompressed_size().unwrap_or(0);
    if has_member("xl/workbook.xml") {
        ensure_unpacks_within(unpacked_size, MOST_WORKBOOK_BYTES).map_err(unreadable)?;
        return workbook::open(source, settings);
    }
    ensure_unpacks_within(unpacked_size, MOST_UNPACKED).map_err(unreadable)?;
    if has_member("indptr.npy") {
        return Err(Error::input(
            r#"this is a sparse matrix of SciPy; convert it with: python -c "import numpy, scipy.sparse as s; numpy.save('table.npy', s.load_npz('FILE').toarray())""#,
        ));
    }
    if has_member("content.xml") || has_member("xl/workbook.bin") {
        return Err(Error::input(
            "this is a spreadsheet, but no xlsx; convert it with: soffice --headless --convert-to csv FILE",
        ));
    }
    let arrays: Vec<_> = members.iter().filter_map(|member| member.strip_suffix(".npy")).collect();
    if arrays.is_empty() {
        return Err(Error::input(format!(
            "this is a zip archive of [{}]; convert it with: unzip -p FILE NAME > table.csv",
            some_of(&members)
        )));
    }
    open_npz(archive, &arrays, source, settings)
}

/// Opens one array as the table. Each vector with an item for every row becomes a column of text.
fn open_npz(
    mut archive: ZipArchive<File>,
    names: &[&str],
    source: &Source,
    settings: &ReadSettings,
) -> Result<Sheet> {
    let mut arrays = Vec::new();
    for &name in names {
        let mut member = archive.by_name(&format!("{name}.npy")).map_err(damaged)?;
        let array = Source::copy_of(&mut member, &source.exec).and_then(Array::open);
        arrays.push((name, array.map_err(|error| error.at(format!("array {}", quoted(name))))?));
    }
    let (table_name, table) = arrays.remove(choose_table(&arrays, names, &settings.key)?);
    let row_axis = usize::from(settings.transpose);
    let rows = table.shape.get(row_axis);

    let mut extra_columns = Vec::new();
    let mut unused = Vec::new();
    for (name, array) in arrays {
        if array.shape.first() == rows
            && let Ok(cells) = array.into_labels()
        {
            extra_columns.push((name.to_owned(), cells));
        } else {
            unused.push(name);
        }
    }
    let mut sheet = array_rows::open(table, settings.transpose, extra_columns)?;
    sheet.form = format!("NPZ, array {}", quoted(table_name));
    if !unused.is_empty() && settings.key.is_empty() {
        let message = format!("read array {}, and not {}", quoted(table_name), some_of(&unused));
        sheet.warn(WarningKind::OtherTables, message);
    }
    Ok(sheet)
}

/// The index of the array that `key` names. With no key, it must be the only table or the only array.
fn choose_table(arrays: &[(&str, Array)], names: &[&str], key: &str) -> Result<usize> {
    if !key.is_empty() {
        let index = names.iter().position(|&name| name == key);
        return index.ok_or_else(|| unknown_key("array", key, names));
    }
    let mut tables = Vec::new();
    for (index, (_, array)) in arrays.iter().enumerate() {
        let long_axes = array.shape.iter().filter(|&&len| len > 1).count();
        if long_axes > 1 {
            tables.push(index);
        }
    }
    match tables[..] {
        [only] => Ok(only),
        _ if arrays.len() == 1 => Ok(0),
        _ => {
            Err(Error::input(format!("it holds the arrays {}; data.key picks one", some_of(names))))
        }
    }
}
