//! A folder of Parquet files that together are one table, as Spark, DuckDB and pandas write it.
//!
//! A folder within it that is named like `site=A` gives its rows that value in a further column.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;

use super::non_rows::NonRows;
use super::notation::Notation;
use super::parquet;
use super::row::{Row, RowVisitor};
use super::row_source::RowSource;
use super::settings::WantedLists;
use super::sheet::{ColumnType, Sheet};
use super::source::{Source, unreadable};
use crate::error::{Error, Result};
use crate::exec::Exec;
use crate::text::{counted, quoted, some_of};

/// Folders are followed this far down, which also ends a loop of links.
const DEEPEST: usize = 10;
/// What Hive and its successors name the folder of the rows that lack the value.
const NO_VALUE: &str = "__HIVE_DEFAULT_PARTITION__";

/// The paths of the parts within `folder`, in the order of their rows.
pub fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut parts = Vec::new();
    add_parts(folder, Path::new(""), &mut parts)?;
    Ok(parts)
}

fn add_parts(root: &Path, within: &Path, parts: &mut Vec<PathBuf>) -> Result<()> {
    let mut names = Vec::new();
    for entry in root.join(within).read_dir().map_err(unreadable)? {
        names.push(entry.map_err(unreadable)?.file_name());
    }
    // Writers leave files such as `_SUCCESS` and `.part-0.crc` beside the parts.
    names.retain(|name| {
        let name = name.to_string_lossy();
        !name.starts_with(['_', '.']) || name.contains('=')
    });
    names.sort_by_cached_key(|name| numbers_padded(&name.to_string_lossy()));
    for name in names {
        let part = within.join(name);
        let path = root.join(&part);
        if path.is_dir() && part.iter().count() < DEEPEST {
            add_parts(root, &part, parts)?;
            continue;
        }
        let mut magic = [0; 4];
        // Opening a pipe would wait for its writer.
        let is_read = path.is_file()
            && File::open(&path).and_then(|mut file| file.read_exact(&mut magic)).is_ok();
        if !is_read || magic != *b"PAR1" {
            return Err(Error::input(format!(
                "this is a folder, and {} in it cannot be read as a Parquet file; name one file, a folder of FCS files, or a folder of nothing but a table's parts",
                quoted(&part.to_string_lossy())
            )));
        }
        parts.push(part);
    }
    Ok(())
}

/// A key by which `part-2` comes before `part-10`.
pub fn numbers_padded(name: &str) -> Vec<u8> {
    const DIGITS: usize = 20;
    let mut key = Vec::new();
    for run in name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            key.resize(key.len() + DIGITS.saturating_sub(run.len()), b'0');
        }
        key.extend(run);
    }
    key
}

/// The names and values that a part's folders give.
fn partition_of(part: &Path) -> Vec<(String, String)> {
    let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let mut partition = Vec::new();
    for folder in part.parent().into_iter().flatten() {
        if let Some((name, value)) = folder.to_string_lossy().split_once('=') {
            partition.push((decoded(name), decoded(if value == NO_VALUE { "" } else { value })));
        }
    }
    partition
}

/// The parts are opened one at a time, since they may be more than a process can hold open.
struct Parts {
    folder: PathBuf,
    parts: Vec<PathBuf>,
    /// The columns of the first part, which every other must have too.
    names: Vec<String>,
    lists: WantedLists,
    exec: Exec,
}

/// Where one part has a column of the table.
pub enum Place {
    Stored(usize),
    /// All of its rows have this cell, which its path gives.
    Constant(String),
}

pub fn open(folder: &Path, lists: &WantedLists, exec: &Exec) -> Result<Sheet> {
    let parts = list(folder)?;
    let Some(first) = parts.first() else {
        return Err(Error::input("this is a folder with no file in it"));
    };
    let mut sheet = open_part(folder, first, lists, exec).map_err(|error| in_part(error, first))?;
    for (name, _) in partition_of(first) {
        if !sheet.names.contains(&name) {
            sheet.names.push(name);
            sheet.types.push(ColumnType::Other);
        }
    }
    sheet.form = format!("Parquet, in {}", counted(parts.len(), "part"));
    sheet.len = None;
    let names = sheet.names.clone();
    // Every part reads the lists that the first has chosen.
    let list_names = sheet.lists.iter().map(|(name, _)| name.clone()).collect();
    let lists = WantedLists { names: list_names, embedding: false };
    sheet.rows = Box::new(Parts { folder: folder.into(), parts, names, lists, exec: exec.clone() });
    Ok(sheet)
}

fn open_part(folder: &Path, part: &Path, lists: &WantedLists, exec: &Exec) -> Result<Sheet> {
    let file = File::open(folder.join(part)).map_err(unreadable)?;
    let mut sheet = parquet::open(&Source::of_file(file, &exec.silent()), lists)?;
    sheet.make_names_unique();
    Ok(sheet)
}

fn in_part(error: Error, part: &Path) -> Error {
    error.at(format!("part {}", quoted(&part.to_string_lossy())))
}

impl Parts {
    fn places_in(&self, sheet: &Sheet, part: &Path) -> Result<Vec<Place>> {
        let mut places = HashMap::new();
        for (name, value) in partition_of(part) {
            places.insert(name, Place::Constant(value));
        }
        for (column, name) in sheet.names.iter().enumerate() {
            places.insert(name.clone(), Place::Stored(column));
        }
        let mut found = Vec::new();
        let mut differing = Vec::new();
        for name in &self.names {
            match places.remove(name) {
                Some(place) => found.push(place),
                None => differing.push(name.clone()),
            }
        }
        differing.extend(places.into_keys());
        differing.sort_unstable();
        if differing.is_empty() {
            return Ok(found);
        }
        Err(Error::input(format!("only one of it and the first part has {}", some_of(&differing))))
    }

    /// Returns whether to go on to the next part.
    fn visit_part(&self, part: &Path, visit: RowVisitor<'_>) -> Result<ControlFlow<()>> {
        let sheet = open_part(&self.folder, part, &self.lists, &self.exec)?;
        PartRow::visit_all(&sheet, &self.places_in(&sheet, part)?, visit)
    }
}

impl RowSource for Parts {
    fn for_each_row(&self, visit: RowVisitor<'_>) -> Result<NonRows> {
        for (index, part) in self.parts.iter().enumerate() {
            self.exec.report(Some(index as f64 / self.parts.len() as f64));
            if self.visit_part(part, visit).map_err(|error| in_part(error, part))?.is_break() {
                break;
            }
        }
        Ok(NonRows::default())
    }
}

/// A row of one part, with the columns of the whole table.
pub struct PartRow<'a> {
    row: &'a dyn Row,
    places: &'a [Place],
}

impl PartRow<'_> {
    /// Shows `visit` the rows of a part, and returns whether it wants more.
    pub fn visit_all(
        part: &Sheet,
        places: &[Place],
        visit: RowVisitor<'_>,
    ) -> Result<ControlFlow<()>> {
        let mut flow = ControlFlow::Continue(());
        part.rows.for_each_row(&mut |row| {
            flow = visit(&PartRow { row, places })?;
            Ok(flow)
        })?;
        Ok(flow)
    }
}

impl Row for PartRow<'_> {
    fn number(&self, column: usize) -> Result<f64> {
        match &self.places[column] {
            Place::Stored(own) => self.row.number(*own),
            Place::Constant(value) => Notation::POINT.parse(value),
        }
    }

    fn limit(&self, column: usize) -> Option<f64> {
        match self.places[column] {
            Place::Stored(own) => self.row.limit(own),
            Place::Constant(_) => None,
        }
    }

    fn text(&self, column: usize) -> Cow<'_, str> {
        match &self.places[column] {
            Place::Stored(own) => self.row.text(*own),
            Place::Constant(value) => value.into(),
        }
    }
}
