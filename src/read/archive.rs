//! Zip archives: NPZ files, workbooks, and tables that were simply zipped.

use std::fs::File;

use zip::ZipArchive;

use super::array::Array;
use super::settings::{ReadSettings, unknown_key};
use super::sheet::Sheet;
use super::source::{MOST_UNPACKED, Source, ensure_unpacks_within, unreadable};
use super::{array_rows, sparse, workbook};
use crate::error::{Error, Result};
use crate::text::{pasteable, quoted, some_of};
use crate::warning::WarningKind;

/// The limit on a workbook's unpacked size is lower, since it is held in memory as text.
const MOST_WORKBOOK_BYTES: u64 = 4_000_000_000;

/// The ends and the beginnings of the names of files that describe a table, in lower case.
const NOTE_ENDINGS: [&str; 8] =
    [".md", ".pdf", ".html", ".doc", ".docx", ".json", ".names", ".info"];
const NOTE_BEGINNINGS: [&str; 4] = [".", "readme", "license", "licence"];

pub enum Contents {
    Table(Box<Sheet>),
    File(ZippedFile),
}

/// A copy of the member that holds the table, in whatever format.
pub struct ZippedFile {
    pub name: String,
    pub source: Source,
}

fn damaged(error: zip::result::ZipError) -> Error {
    Error::input(format!("the zip archive is damaged or cut short: {error}"))
}

/// Tells the kind of archive by the names of its members, and opens it.
pub fn open(source: &Source, settings: &ReadSettings) -> Result<Contents> {
    let mut archive = ZipArchive::new(source.seekable()?).map_err(damaged)?;
    let members: Vec<String> = archive.file_names().flatten().map(Into::into).collect();
    let has_member = |wanted: &str| members.iter().any(|member| member == wanted);
    let unpacked_size = archive.decompressed_size().unwrap_or(0);
    if has_member("xl/workbook.xml") {
        ensure_unpacks_within(unpacked_size, MOST_WORKBOOK_BYTES).map_err(unreadable)?;
        let mut shared_bytes: usize = 0;
        for name in ["xl/sharedStrings.xml", "xl/styles.xml"] {
            let size = archive.by_name(name).map_or(0, |member| member.size());
            shared_bytes = shared_bytes.saturating_add(size as usize);
        }
        return Ok(Contents::Table(workbook::open(source, shared_bytes, settings)?.into()));
    }
    ensure_unpacks_within(unpacked_size, MOST_UNPACKED).map_err(unreadable)?;
    if sparse::is_sparse_npz(&members) {
        return Ok(Contents::Table(sparse::open_npz(archive, source, settings)?.into()));
    }
    if has_member("content.xml") || has_member("xl/workbook.bin") {
        return Err(Error::input(
            "this is a spreadsheet, but no xlsx; convert it with: soffice --headless --convert-to csv FILE",
        ));
    }
    let arrays: Vec<_> = members.iter().filter_map(|member| member.strip_suffix(".npy")).collect();
    if arrays.is_empty() {
        let name = choose_file(&members, &settings.key)?;
        let mut member = archive.by_name(name).map_err(damaged)?;
        let source = Source::copy_of(&mut member, &source.exec)?;
        return Ok(Contents::File(ZippedFile { name: name.clone(), source }));
    }
    Ok(Contents::Table(open_npz(archive, &arrays, source, settings)?.into()))
}

/// The member that `key` names, or else the only one that may be a table.
fn choose_file<'a>(members: &'a [String], key: &str) -> Result<&'a String> {
    let may_be_table = |member: &&String| {
        let name = member.rsplit('/').next().unwrap_or_default().to_lowercase();
        !name.is_empty()
            && !NOTE_ENDINGS.iter().any(|ending| name.ends_with(ending))
            && !NOTE_BEGINNINGS.iter().any(|beginning| name.starts_with(beginning))
    };
    if let Some(named) = members.iter().find(|&member| member == key) {
        return Ok(named);
    }
    match members.iter().filter(may_be_table).collect::<Vec<_>>()[..] {
        [only] => Ok(only),
        [] => Err(Error::input(format!(
            "this zip archive holds no table, only [{}]",
            some_of(members)
        ))),
        ref files if key.is_empty() => Err(Error::input(format!(
            "this zip archive holds {}; data.key picks one, as in --set data.key={}",
            some_of(files),
            pasteable(files[0])
        ))),
        ref files => Err(unknown_key("file", key, files)),
    }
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
