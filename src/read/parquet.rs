//! Parquet files, read a batch of rows at a time. The parquet crate panics on some damaged
//! files, so every call that decodes is wrapped in `blaming_the_file`.

use std::borrow::Cow;
use std::fs::File;

use chrono::{DateTime, Utc};
use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::schema::types::ColumnDescPtr;

use super::non_rows::NonRows;
use super::notation::Notation;
use super::row::{Row, RowVisitor};
use super::row_source::RowSource;
use super::sheet::{ColumnType, Sheet};
use super::source::Source;
use crate::error::{Error, Result};
use crate::exec::Exec;
use crate::exec::panics::blaming_the_file;
use crate::table::FileRow;
use crate::text::some_of;
use crate::warning::WarningKind;

type ParquetResult<T> = std::result::Result<T, ParquetError>;

fn damaged(error: ParquetError) -> Error {
    Error::input(format!("it cannot be read as Parquet with snappy, gzip, zstd or lz4: {error}"))
}

struct ParquetRows {
    reader: SerializedFileReader<File>,
    columns: Vec<FlatColumn>,
    exec: Exec,
}

/// A column that has one value a row, and not a list.
struct FlatColumn {
    /// Its position among the leaves of the schema.
    leaf: usize,
    descriptor: ColumnDescPtr,
}

pub fn open(source: &Source) -> Result<Sheet> {
    let reader =
        blaming_the_file(|| SerializedFileReader::new(source.seekable()?).map_err(damaged))?;
    let metadata = reader.metadata().file_metadata();
    let mut columns = Vec::new();
    let mut names_and_types = Vec::new();
    let mut lists = Vec::new();
    for (leaf, descriptor) in metadata.schema_descr().columns().iter().enumerate() {
        let name = descriptor.path().string();
        if descriptor.max_rep_level() == 0 {
            names_and_types.push((name, column_type(descriptor)));
            columns.push(FlatColumn { leaf, descriptor: descriptor.clone() });
        } else {
            lists.push(name);
        }
    }
    if columns.is_empty() {
        return Err(Error::input(format!(
            "it has only lists, [{}]; give each item a column",
            some_of(&lists)
        )));
    }
    let len = usize::try_from(metadata.num_rows()).ok();
    let rows = ParquetRows { reader, columns, exec: source.exec.clone() };
    let mut sheet = Sheet::new("Parquet", names_and_types, Box::new(rows));
    sheet.len = len;
    if !lists.is_empty() {
        sheet.warn(
            WarningKind::ListColumn,
            format!("columns of lists are not read: {}", some_of(&lists)),
        );
    }
    Ok(sheet)
}

fn column_type(column: &ColumnDescPtr) -> ColumnType {
    use ConvertedType::{
        DATE, DECIMAL, TIME_MICROS, TIME_MILLIS, TIMESTAMP_MICROS, TIMESTAMP_MILLIS,
    };
    match (column.physical_type(), column.converted_type(), column.logical_type_ref()) {
        _ if column.name().starts_with("__index_level_") => ColumnType::RowNames,
        (_, DECIMAL, _) | (.., Some(LogicalType::Float16)) => ColumnType::Numbers,
        (_, DATE | TIME_MILLIS | TIME_MICROS | TIMESTAMP_MILLIS | TIMESTAMP_MICROS, _)
        | (.., Some(LogicalType::Timestamp(_) | LogicalType::Time(_)))
        | (Type::INT96 | Type::BOOLEAN | Type::FIXED_LEN_BYTE_ARRAY, ..) => ColumnType::Other,
        (Type::BYTE_ARRAY, ..) => ColumnType::Text,
        _ => ColumnType::Numbers,
    }
}

impl ParquetRows {
    /// A reader for each column of a row group.
    fn column_readers(&self, row_group: usize) -> ParquetResult<Vec<ColumnReader>> {
        let group = self.reader.get_row_group(row_group)?;
        self.columns.iter().map(|column| group.get_column_reader(column.leaf)).collect()
    }

    /// The next values of each column. There are none at the end of the row group.
    fn read_batch(&self, readers: &mut [ColumnReader]) -> Result<Vec<Vec<Field>>> {
        // A batch is as long as the file's head, so that reading the head decodes no more.
        let rows = Sheet::head_len(self.columns.len());
        let mut batch = Vec::with_capacity(readers.len());
        for (reader, column) in readers.iter_mut().zip(&self.columns) {
            let read = || read_fields(reader, &column.descriptor, rows).map_err(damaged);
            batch.push(blaming_the_file(read)?);
        }
        if batch.iter().any(|fields| fields.len() != batch[0].len()) {
            return Err(Error::input("the file is damaged: its columns differ in length"));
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
                let batch = self.read_batch(&mut readers)?;
                if batch[0].is_empty() {
                    break;
                }
                for index in 0..batch[0].len() {
                    let row = ParquetRow { batch: &batch, index };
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

/// The next values of a column, up to `rows` of them.
fn read_fields(
    reader: &mut ColumnReader,
    column: &ColumnDescPtr,
    rows: usize,
) -> ParquetResult<Vec<Field>> {
    // The crate's `Field` has no timestamp in nanoseconds, which is what pandas writes.
    let is_nanoseconds = matches!(
        column.logical_type_ref(),
        Some(LogicalType::Timestamp(timestamp)) if timestamp.unit == TimeUnit::NANOS
    );
    match reader {
        ColumnReader::BoolColumnReader(reader) => {
            read_typed(reader, column, rows, |value| Ok(Field::Bool(value)))
        }
        ColumnReader::Int32ColumnReader(reader) => {
            read_typed(reader, column, rows, |value| Ok(Field::convert_int32(column, value)))
        }
        ColumnReader::Int64ColumnReader(reader) => read_typed(reader, column, rows, |value| {
            if is_nanoseconds {
                return Ok(Field::TimestampMicros(value / 1000));
            }
            Ok(Field::convert_int64(column, value))
        }),
        ColumnReader::Int96ColumnReader(reader) => {
            read_typed(reader, column, rows, |value| Ok(Field::convert_int96(column, value)))
        }
        ColumnReader::FloatColumnReader(reader) => {
            read_typed(reader, column, rows, |value| Ok(Field::Float(value)))
        }
        ColumnReader::DoubleColumnReader(reader) => {
            read_typed(reader, column, rows, |value| Ok(Field::Double(value)))
        }
        ColumnReader::ByteArrayColumnReader(reader) => {
            read_typed(reader, column, rows, |value| Field::convert_byte_array(column, value))
        }
        ColumnReader::FixedLenByteArrayColumnReader(reader) => {
            read_typed(reader, column, rows, |value| {
                Field::convert_byte_array(column, value.into())
            })
        }
    }
}

/// Parquet stores only the values that are present. A row's definition level says if it has one.
fn read_typed<T: DataType>(
    reader: &mut ColumnReaderImpl<T>,
    column: &ColumnDescPtr,
    rows: usize,
    convert: impl Fn(T::T) -> ParquetResult<Field>,
) -> ParquetResult<Vec<Field>> {
    let mut levels = Vec::new();
    let mut values = Vec::new();
    let (rows_read, ..) = reader.read_records(rows, Some(&mut levels), None, &mut values)?;
    let mut values = values.into_iter();
    let mut fields = Vec::with_capacity(rows_read);
    for row in 0..rows_read {
        let is_present = levels.get(row).is_none_or(|&level| level == column.max_def_level());
        if is_present && let Some(value) = values.next() {
            fields.push(convert(value)?);
        } else {
            fields.push(Field::Null);
        }
    }
    Ok(fields)
}

/// One row of a batch of columns.
struct ParquetRow<'a> {
    batch: &'a [Vec<Field>],
    index: usize,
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
            _ => Notation::POINT.parse(&self.text(column))?,
        })
    }

    fn text(&self, column: usize) -> Cow<'_, str> {
        match &self.batch[column][self.index] {
            Field::Null => "".into(),
            Field::Str(text) => text.into(),
            Field::Bytes(bytes) => String::from_utf8_lossy(bytes.data()),
            Field::Double(x) => x.to_string().into(),
            Field::Float(x) => x.to_string().into(),
            Field::TimestampMillis(millis) => time_text(DateTime::from_timestamp_millis(*millis)),
            Field::TimestampMicros(micros) => time_text(DateTime::from_timestamp_micros(*micros)),
            // `Display` panics on a date or a decimal that is out of range.
            other => blaming_the_file(|| Ok(other.to_string())).unwrap_or_default().into(),
        }
    }
}

/// A time that is out of range gives an empty cell.
fn time_text(time: Option<DateTime<Utc>>) -> Cow<'static, str> {
    time.map(|time| time.naive_utc().to_string()).unwrap_or_default().into()
}
