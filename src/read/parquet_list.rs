//! A Parquet column that holds a list of numbers in each row, such as an embedding. If the lists have
//! one length, it can be read as that many columns.

use std::fs::File;
use std::ops::Range;

use parquet::basic::{LogicalType, Type};
use parquet::column::reader::ColumnReader;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::schema::types::ColumnDescPtr;

use super::pandas::PandasNotes;
use super::parquet_column::{LeafColumn, ParquetResult, damaged};
use super::settings::WantedLists;
use super::sheet::ColumnType;
use crate::error::{Error, Result};
use crate::exec::panics::blaming_the_file;
use crate::table::FileRow;
use crate::text::{counted, pasteable_list, quoted, some_of, thousands};
use crate::warning::{Warning, WarningKind};

/// The lengths of this many rows' lists are compared when a file is opened.
const ROWS_COMPARED: usize = 100;

pub struct ListColumn {
    pub name: String,
    pub items: LeafColumn,
    /// The length of its first list that has any numbers. It is 0 if there is none, or if it holds
    /// anything else.
    pub len: usize,
    /// Whether the first rows' lists all have that length.
    has_one_length: bool,
    has_fractions: bool,
}

impl ListColumn {
    /// Reads the column's first rows. If they are damaged, it counts as a list of something else, so
    /// that the other columns can still be searched.
    pub fn new(leaf: usize, descriptor: &ColumnDescPtr, file: &SerializedFileReader<File>) -> Self {
        let items = LeafColumn::new(leaf, descriptor, &PandasNotes::default());
        let has_fractions = matches!(descriptor.physical_type(), Type::FLOAT | Type::DOUBLE)
            || descriptor.logical_type_ref() == Some(&LogicalType::Float16);
        let name = name_of(descriptor.path().parts());
        let mut column = Self { name, items, len: 0, has_one_length: false, has_fractions };
        if descriptor.max_rep_level() == 1 && column.items.column_type == ColumnType::Numbers {
            let lengths = blaming_the_file(|| column.first_lengths(file).map_err(damaged));
            if let Ok([first, others @ ..]) = lengths.as_deref() {
                column.len = *first;
                column.has_one_length = others.iter().all(|len| len == first);
            }
        }
        column
    }

    /// The lengths of the first lists that are not missing.
    fn first_lengths(&self, file: &SerializedFileReader<File>) -> ParquetResult<Vec<usize>> {
        let mut lengths = Vec::new();
        for row_group in 0..file.num_row_groups() {
            let mut reader = file.get_row_group(row_group)?.get_column_reader(self.items.leaf)?;
            loop {
                let (fields, repetitions) = self.items.read(&mut reader, ROWS_COMPARED)?;
                if fields.is_empty() {
                    break;
                }
                let present = lists(&repetitions).filter(|list| !is_missing(&fields[list.clone()]));
                lengths.extend(present.map(|list| list.len()));
                if lengths.len() >= ROWS_COMPARED {
                    return Ok(lengths);
                }
            }
        }
        Ok(lengths)
    }

    /// The next lists, up to `rows` of them, as a column for each item. A missing or empty list
    /// gives missing cells.
    pub fn read(
        &self,
        reader: &mut ColumnReader,
        rows: usize,
        first_row: FileRow,
    ) -> Result<Vec<Vec<Field>>> {
        let (mut fields, repetitions) =
            blaming_the_file(|| self.items.read(reader, rows).map_err(damaged))?;
        let mut columns = vec![Vec::new(); self.len];
        for (list, row) in lists(&repetitions).zip(first_row.0..) {
            let list = &mut fields[list];
            if list.len() != self.len && !is_missing(list) {
                let error = Error::input(format!(
                    "the list in {} has {}, and the first has {}; only lists of one length can be searched",
                    quoted(&self.name),
                    counted(list.len(), "number"),
                    thousands(self.len)
                ));
                return Err(error.at(FileRow(row)));
            }
            let mut items = list.iter_mut().map(|item| std::mem::replace(item, Field::Null));
            for column in &mut columns {
                column.push(items.next().unwrap_or(Field::Null));
            }
        }
        Ok(columns)
    }
}

/// The names of a list's columns: `embedding_0`, `embedding_1` and so on.
pub fn item_names(list: &str, len: usize) -> impl Iterator<Item = String> {
    (0..len).map(move |item| format!("{list}_{item}"))
}

/// Whether `name` is the list's own, or is a name or a pattern for its items.
pub fn is_named_by(list: &str, name: &str) -> bool {
    let is_number = |text: &str| {
        !text.is_empty() && text.chars().all(|c| c.is_ascii_digit() || c == '*' || c == '?')
    };
    let suffix = name.strip_prefix(list);
    suffix.is_some_and(|own| own.is_empty() || own.strip_prefix('_').is_some_and(is_number))
}

/// A list's name is its path without the two levels that writers wrap its items in.
fn name_of(path: &[String]) -> String {
    const WRAPPERS: [&str; 6] = ["list", "element", "item", "bag", "array", "array_element"];
    let inner = path.iter().skip(1).filter(|part| !WRAPPERS.contains(&part.as_str()));
    Vec::from_iter(path.iter().take(1).chain(inner).map(String::as_str)).join(".")
}

/// Where each row's list lies among the fields. A repetition level of 0 begins a row.
fn lists(repetitions: &[i16]) -> impl Iterator<Item = Range<usize>> {
    repetitions.chunk_by(|_, &next| next != 0).scan(0, |end, list| {
        *end += list.len();
        Some(*end - list.len()..*end)
    })
}

/// A list that is missing or empty is stored as one item that is missing.
fn is_missing(list: &[Field]) -> bool {
    matches!(list, [Field::Null])
}

/// Divides the lists into those to read and the others. `flat_names` are the file's other columns.
pub fn choose(
    lists: Vec<ListColumn>,
    wanted: &WantedLists,
    flat_names: &[&str],
) -> Result<(Vec<ListColumn>, Vec<ListColumn>)> {
    // Token ids and bounding boxes may stand beside an embedding.
    let merit = |list: &&ListColumn| (list.has_one_length, list.has_fractions, list.len);
    let candidates = lists.iter().filter(|list| wanted.embedding && list.len > 0);
    let embedding = candidates.rev().max_by_key(merit).map(|list| list.items.leaf);
    let is_wanted = |list: &ListColumn| {
        let names_it =
            |name: &String| is_named_by(&list.name, name) && !flat_names.contains(&&**name);
        Some(list.items.leaf) == embedding || wanted.names.iter().any(names_it)
    };
    let (chosen, others): (Vec<_>, Vec<_>) = lists.into_iter().partition(is_wanted);
    match chosen.iter().find(|list| list.len == 0) {
        Some(list) => Err(Error::input(format!(
            "column {} holds no plain lists of numbers, so it cannot be searched",
            quoted(&list.name)
        ))),
        None => Ok((chosen, others)),
    }
}

/// Names the lists that are not read, and says how to search one if that can be done.
pub fn warning(unread: &[ListColumn], is_any_read: bool) -> Option<Warning> {
    let names: Vec<_> = unread.iter().map(|list| &list.name).collect();
    let mut message = format!("columns of lists are not read: {}", some_of(&names));
    let searchable = unread.iter().filter(|list| list.has_one_length);
    if let Some(list) = searchable.rev().max_by_key(|list| (list.has_fractions, list.len)) {
        let preset = if is_any_read { "" } else { "--preset embeddings or " };
        message += &format!(
            "; to search the {} of {}, add {preset}--columns {}",
            counted(list.len, "number"),
            quoted(&list.name),
            pasteable_list(&[&list.name])
        );
    }
    (!unread.is_empty()).then(|| Warning::new(WarningKind::ListColumn, message))
}
