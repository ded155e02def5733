//! Parquet files, read a batch of rows at a time. The parquet crate panics on some damaged
//! files, so every call that decodes is wrapped in `blaming_the_file`.

use std::borrow::Cow;
use std::fs::File;
use std::ops::ControlFlow;

use chrono::{DateTime, Utc};
use parquet::column::reader::ColumnReader;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;

use super::non_rows::NonRows;
use super::notation::Notation;
use super::notation_evidence::shared_unit;
use super::pandas::{PandasNotes, RangeIndex};
use super::parquet_column::{LeafColumn, ParquetResult, damaged, hexadecimal};
use super::parquet_list::{self, ListColumn};
use super::row::{Row, RowVisitor};
use super::row_source::RowSource;
use super::settings::WantedLists;
use super::sheet::{ColumnType, Sheet, ensure_few_columns};
use super::source::Source;
use crate::error::{Error, Result};
use crate::exec::Exec;
use crate::exec::panics::blaming_the_file;
use crate::table::FileRow;

struct ParquetRows {
    reader: SerializedFileReader<File>,
    columns: Vec<LeafColumn>,
    /// The columns of their items follow the others.
    lists: Vec<ListColumn>,
    /// It is a further column, after those that are stored.
    range_index: Option<RangeIndex>,
    notations: Vec<Notation>,
    exec: Exec,
}

pub fn open(source: &Source, wanted: &WantedLists) -> Result<Sheet> {
    let reader =
        blaming_the_file(|| SerializedFileReader::new(source.seekable()?).map_err(damaged))?;
    let metadata = reader.metadata().file_metadata();
    let mut notes = metadata.key_value_metadata().into_iter().flatten();
    let pandas = notes.find(|note| note.key == "pandas").and_then(|note| note.value.as_deref());
    let pandas = pandas.map(PandasNotes::parse).unwrap_or_default();

    let mut columns = Vec::new();
    let mut names_and_types = Vec::new();
    let mut lists = Vec::new();
    for (leaf, descriptor) in metadata.schema_descr().columns().iter().enumerate() {
        if descriptor.max_rep_level() == 0 {
            let column = LeafColumn::new(leaf, descriptor, &pandas);
            names_and_types.push((descriptor.path().string(), column.column_type));
            columns.push(column);
        } else {
            lists.push(ListColumn::new(leaf, descriptor, &reader));
        }
    }
    let flat_names: Vec<&str> = names_and_types.iter().map(|(name, _)| &**name).collect();
    let (lists, unread) = parquet_list::choose(lists, wanted, &flat_names)?;
    let list_warning = parquet_list::warning(&unread, !lists.is_empty());
    let mut list_ranges = Vec::new();
    for list in &lists {
        let first = names_and_types.len();
        ensure_few_columns(first + list.len)?;
        names_and_types.extend(
            parquet_list::item_names(&list.name, list.len).map(|name| (name, ColumnType::Numbers)),
        );
        list_ranges.push((list.name.clone(), first..first + list.len));
    }
    if names_and_types.is_empty() {
        return Err(Error::input(match list_warning {
            Some(warning) => format!("it has only lists; {}", warning.message),
            None => "it has no columns".into(),
        }));
    }
    let range_index = pandas.named_range(metadata.num_rows()).cloned();
    if let Some(RangeIndex { name: Some(name), .. }) = &range_index {
        names_and_types.push((name.clone(), ColumnType::Id));
    }
    let len = usize::try_from(metadata.num_rows()).ok();
    let notations = vec![Notation::POINT.clone(); names_and_types.len()];
    let mut rows =
        ParquetRows { reader, columns, lists, range_index, notations, exec: source.exec.clone() };
    rows.find_units()?;

    let notations = rows.notations.clone();
    let mut sheet = Sheet::new("Parquet", names_and_types, Box::new(rows));
    sheet.notations = notations;
    sheet.len = len;
    sheet.lists = list_ranges;
    sheet.warnings.extend(list_warning);
    Ok(sheet)
}

impl ParquetRows {
    /// A column of text may hold numbers with a unit, as in the CSV file that it was made of.
    fn find_units(&mut self) -> Result<()> {
        let is_text = |&column: &usize| self.columns[column].column_type == ColumnType::Text;
        let mut head: Vec<(usize, Vec<String>)> =
            (0..self.columns.len()).filter(is_text).map(|column| (column, Vec::new())).collect();
        if head.is_empty() {
            return Ok(());
        }
        let rows = Sheet::head_len(self.notations.len());
        self.for_each_row(&mut |row| {
            for (column, cells) in &mut head {
                cells.push(row.text(*column).into_owned());
            }
            Ok(if head[0].1.len() < rows {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            })
        })?;
        for (column, cells) in head {
            self.notations[column].unit = shared_unit(cells.iter().map(String::as_str)).into();
        }
        Ok(())
    }

    /// A reader for each column of a row group.
    fn column_readers(&self, row_group: usize) -> ParquetResult<Vec<ColumnReader>> {
        let group = self.reader.get_row_group(row_group)?;
        let leaves = self.columns.iter().chain(self.lists.iter().map(|list| &list.items));
        leaves.map(|column| group.get_column_reader(column.leaf)).collect()
    }

    /// The next values of each column, from `first_row` on. There are none at the end of the row
    /// group.
    fn read_batch(
        &self,
        readers: &mut [ColumnReader],
        first_row: FileRow,
    ) -> Result<Vec<Vec<Field>>> {
        // A batch is as long as the file's head, so that reading the head decodes no more.
        let rows = Sheet::head_len(self.notations.len());
        let mut batch = Vec::with_capacity(self.notations.len());
        let (readers, list_readers) = readers.split_at_mut(self.columns.len());
        for (reader, column) in readers.iter_mut().zip(&self.columns) {
            let (fields, _) = blaming_the_file(|| column.read(reader, rows).map_err(damaged))?;
            batch.push(fields);
        }
        for (reader, list) in list_readers.iter_mut().zip(&self.lists) {
            batch.extend(list.read(reader, rows, first_row)?);
        }
        let len = batch[0].len();
        if batch.iter().any(|fields| fields.len() != len) {
            return Err(Error::input("the file is damaged: its columns differ in length"));
        }
        if let Some(RangeIndex { start, step, .. }) = self.range_index {
            let index = |row: usize| Field::Long(start.wrapping_add(step.wrapping_mul(row as i64)));
            batch.push((first_row.0..first_row.0 + len).map(index).collect());
        }
        Ok(batch)
    }
}

impl RowSource for ParquetRows {
    fn for_each_row(&self, visit: RowVisitor<'_>) -> Result<NonRows> {
        let total_rows = self.reader.metadata().file_metadata().num_rows().max(1);
        let mut file_row = FileRow(0);
        for row_group in 0..self.reader.num_row_groups() {
            let mut readers = blaming_the_file(|| self.column_readers(row_group).map_err(damaged))?;
            loop {
                let batch = self.read_batch(&mut readers, file_row)?;
                if batch[0].is_empty() {
                    break;
                }
                for index in 0..batch[0].len() {
                    let row = ParquetRow { batch: &batch, index, notations: &self.notations };
                    if visit(&row).map_err(|error| error.at(file_row))?.is_break() {
                        return Ok(NonRows::default());
                    }
                    file_row.0 += 1;
                }
                self.exec.report(Some((file_row.0 as f64 / total_rows as f64).min(1.0)));
            }
        }
        Ok(NonRows::default())
    }
}

/// One row of a batch of columns.
struct ParquetRow<'a> {
    batch: &'a [Vec<Field>],
    index: usize,
    notations: &'a [Notation],
}

impl Row for ParquetRow<'_> {
    fn number(&self, column: usize) -> Result<f64> {
        Ok(match self.batch[column][self.index] {
            Field::Double(x) => x,
            Field::Float(x) => x.into(),
            Field::Float16(x) => x.into(),
            Field::Long(x) => x as f64,
            Field::Int(x) => x.into(),
            Field::Bool(x) => x.into(),
            _ => self.notations[column].parse(&self.text(column))?,
        })
    }

    fn limit(&self, column: usize) -> Option<f64> {
        self.notations[column].parse_limit(&self.text(column))
    }

    fn text(&self, column: usize) -> Cow<'_, str> {
        match &self.batch[column][self.index] {
            Field::Null => "".into(),
            Field::Str(text) => text.into(),
            Field::Bytes(bytes) => bytes_text(bytes.data()),
            Field::Double(x) => x.to_string().into(),
            Field::Float(x) => x.to_string().into(),
            Field::TimestampMillis(millis) => time_text(DateTime::from_timestamp_millis(*millis)),
            Field::TimestampMicros(micros) => time_text(DateTime::from_timestamp_micros(*micros)),
            // `Display` panics on a date or a decimal that is out of range.
            other => blaming_the_file(|| Ok(other.to_string())).unwrap_or_default().into(),
        }
    }
}

/// Old writers store text as plain bytes. Any other bytes, such as a hash, are given in hexadecimal.
fn bytes_text(bytes: &[u8]) -> Cow<'_, str> {
    match str::from_utf8(bytes) {
        Ok(text) if !text.contains(|c: char| c.is_control() && !c.is_whitespace()) => text.into(),
        _ => hexadecimal(bytes).into(),
    }
}

/// A time that is out of range gives an empty cell.
fn time_text(time: Option<DateTime<Utc>>) -> Cow<'static, str> {
    time.map(|time| time.naive_utc().to_string()).unwrap_or_default().into()
}
