//! Zip archives: NPZ files and workbooks.

use std::fs::File;

use zip::ZipArchive;

use super::array::Array;
use super::settings::{ReadSettings, no_such};
use super::sheet::Sheet;
use super::source::{MOST_UNPACKED, Source, ensure_unpacks_within, unreadable};
use super::{array_rows, workbook};
use crate::error::{Error, Result};
use crate::text::{quoted, some_of};
use crate::warning::WarningKind;

fn damaged(error: zip::result::ZipError) -> Error {
    Error::input(format!("the zip archive is damaged or cut short: {error}"))
}

pub fn open(source: &Source, settings: &ReadSettings) -> Result<Sheet> {
    /// A workbook is held in memory as text.
    const MOST_OF_A_WORKBOOK: u64 = 4_000_000_000;
    let archive = ZipArchive::new(source.seekable()?).map_err(damaged)?;
    let names: Vec<String> = archive.file_names().flatten().map(Into::into).collect();
    let has = |wanted: &str| names.iter().any(|name| name == wanted);
    let within = |most| {
        ensure_unpacks_within(archive.decompressed_size().unwrap_or(0), most).map_err(unreadable)
    };
    if has("xl/workbook.xml") {
        within(MOST_OF_A_WORKBOOK)?;
        return workbook::open(source, settings);
    }
    within(MOST_UNPACKED)?;
    let arrays: Vec<_> = names.iter().filter_map(|name| name.strip_suffix(".npy")).collect();
    let (what, line) = if has("indptr.npy") {
        (
            "a sparse matrix of SciPy".into(),
            r#"python -c "import numpy, scipy.sparse as s; numpy.save('table.npy', s.load_npz('FILE').toarray())""#,
        )
    } else if has("content.xml") || has("xl/workbook.bin") {
        ("a spreadsheet, but no xlsx".into(), "soffice --headless --convert-to csv FILE")
    } else if arrays.is_empty() {
        (format!("a zip archive of [{}]", some_of(&names)), "unzip -p FILE NAME > table.csv")
    } else {
        return npz(archive, &arrays, source, settings);
    };
    Err(Error::input(format!("this is {what}; convert it with: {line}")))
}

/// The array that `data.key` names, or the only table. Vectors as long as it are carried columns.
fn npz(
    mut archive: ZipArchive<File>,
    names: &[&str],
    source: &Source,
    settings: &ReadSettings,
) -> Result<Sheet> {
    let mut arrays = Vec::new();
    for &name in names {
        let member = archive.by_name(&format!("{name}.npy")).map_err(damaged)?;
        let array = Source::copy_of(member, &source.exec).and_then(Array::open);
        arrays.push((name, array.map_err(|error| error.at(format!("array {}", quoted(name))))?));
    }
    let is_table = |array: &Array| array.shape.iter().filter(|&&len| len > 1).count() > 1;
    let tables: Vec<_> =
        arrays.iter().filter(|(_, array)| is_table(array)).map(|(name, _)| *name).collect();
    let key = match (settings.key.as_str(), &tables[..], names) {
        ("", &[only], _) | ("", _, &[only]) => only,
        ("", ..) => {
            return Err(Error::input(format!(
                "it holds the arrays {}; data.key picks one",
                some_of(names)
            )));
        }
        (key, ..) => key,
    };
    let place =
        names.iter().position(|&name| name == key).ok_or_else(|| no_such("array", key, names))?;
    let (_, array) = arrays.remove(place);
    let len = array.shape.get(usize::from(settings.transpose)).copied();
    let (mut beside, mut unused) = (Vec::new(), Vec::new());
    for (name, other) in arrays {
        match (other.shape.first().copied() == len).then(|| other.into_labels()) {
            Some(Ok(cells)) => beside.push((name.to_owned(), cells)),
            _ => unused.push(name),
        }
    }
    let mut sheet = array_rows::open(array, settings.transpose, beside)?;
    sheet.form = format!("NPZ, array {}", quoted(key));
    if !unused.is_empty() && settings.key.is_empty() {
        sheet.warn(
            WarningKind::OtherTables,
            format!("read array {}, and not {}", quoted(key), some_of(&unused)),
        );
    }
    Ok(sheet)
}
