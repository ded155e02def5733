//! Parquet files, read a batch of rows at a time.

use std::borrow::Cow;
use std::fs::File;

use chrono::DateTime;
use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::schema::types::ColumnDescPtr;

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

fn damaged(error: ParquetError) -> Error {
    Error::input(format!("it cannot be read as Parquet with snappy, gzip, zstd or lz4: {error}"))
}

struct Parquet {
    reader: SerializedFileReader<File>,
    /// The columns with one value a row, and their places among the schema's leaves.
    flat: Vec<(usize, ColumnDescPtr)>,
    exec: Exec,
}

pub fn open(source: &Source) -> Result<Sheet> {
    let reader =
        blaming_the_file(|| SerializedFileReader::new(source.seekable()?).map_err(damaged))?;
    let about = reader.metadata().file_metadata();
    let leaves = about.schema_descr().columns().iter().cloned().enumerate();
    let (flat, lists): (Vec<_>, Vec<_>) =
        leaves.partition(|(_, column)| column.max_rep_level() == 0);
    let lists: Vec<_> = lists.iter().map(|(_, column)| column.path().string()).collect();
    if flat.is_empty() {
        return Err(Error::input(format!(
            "it has only lists, [{}]; give each item a column",
            some_of(&lists)
        )));
    }
    let columns = flat.iter().map(|(_, column)| (column.path().string(), holds(column))).collect();
    let len = usize::try_from(about.num_rows()).ok();
    let body = Parquet { reader, flat, exec: source.exec.clone() };
    let mut sheet = Sheet { len, ..Sheet::new("Parquet", columns, Box::new(body)) };
    if !lists.is_empty() {
        sheet.warn(
            WarningKind::ListColumn,
            format!("columns of lists are not read: {}", some_of(&lists)),
        );
    }
    Ok(sheet)
}

fn holds(column: &ColumnDescPtr) -> ColumnType {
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

impl RowSource for Parquet {
    fn for_each_row(&self, visit: RowVisitor<'_>) -> Result<usize> {
        let (batch_len, mut row) = (Sheet::head_len(self.flat.len()), 0);
        for number in 0..self.reader.num_row_groups() {
            let mut readers = blaming_the_file(|| {
                let group = self.reader.get_row_group(number).map_err(damaged)?;
                let readers = self.flat.iter().map(|(leaf, _)| group.get_column_reader(*leaf));
                readers.collect::<parquet::errors::Result<Vec<_>>>().map_err(damaged)
            })?;
            loop {
                let columns = readers.iter_mut().zip(&self.flat);
                let batch = columns
                    .map(|(reader, (_, column))| {
                        blaming_the_file(|| fields(reader, column, batch_len).map_err(damaged))
                    })
                    .collect::<Result<Vec<_>>>()?;
                let len = batch[0].len();
                if batch.iter().any(|fields| fields.len() != len) {
                    return Err(Error::input("the file is damaged: its columns differ in length"));
                }
                for place in 0..len {
                    if visit(&Fields { batch: &batch, row: place })
                        .map_err(|error| error.at(FileRow(row)))?
                        .is_break()
                    {
                        return Ok(0);
                    }
                    row += 1;
                }
                let all = self.reader.metadata().file_metadata().num_rows();
                self.exec.report(Some((row as f64 / all.max(1) as f64).min(1.0)));
                if len == 0 {
                    break;
                }
            }
        }
        Ok(0)
    }
}

/// The next values of a column, up to `len`.
fn fields(
    reader: &mut ColumnReader,
    column: &ColumnDescPtr,
    len: usize,
) -> parquet::errors::Result<Vec<Field>> {
    fn read<T: DataType>(
        (reader, column, len): (&mut ColumnReaderImpl<T>, &ColumnDescPtr, usize),
        convert: impl Fn(&ColumnDescPtr, T::T) -> parquet::errors::Result<Field>,
    ) -> parquet::errors::Result<Vec<Field>> {
        let (mut levels, mut values) = (Vec::new(), Vec::new());
        let (len, ..) = reader.read_records(len, Some(&mut levels), None, &mut values)?;
        let mut values = values.into_iter();
        let is_given = |row| levels.get(row).is_none_or(|&level| level == column.max_def_level());
        (0..len)
            .map(|row| match is_given(row).then(|| values.next()).flatten() {
                Some(value) => convert(column, value),
                None => Ok(Field::Null),
            })
            .collect()
    }
    let is_nanos = matches!(column.logical_type_ref(), Some(LogicalType::Timestamp(stamp)) if stamp.unit == TimeUnit::NANOS);
    let long = |column: &_, value: i64| match is_nanos {
        true => Ok(Field::TimestampMicros(value / 1000)),
        false => Ok(Field::convert_int64(column, value)),
    };
    use ColumnReader as Of;
    match reader {
        Of::BoolColumnReader(reader) => read((reader, column, len), |_, x| Ok(Field::Bool(x))),
        Of::Int32ColumnReader(reader) => {
            read((reader, column, len), |c, x| Ok(Field::convert_int32(c, x)))
        }
        Of::Int64ColumnReader(reader) => read((reader, column, len), long),
        Of::Int96ColumnReader(reader) => {
            read((reader, column, len), |c, x| Ok(Field::convert_int96(c, x)))
        }
        Of::FloatColumnReader(reader) => read((reader, column, len), |_, x| Ok(Field::Float(x))),
        Of::DoubleColumnReader(reader) => read((reader, column, len), |_, x| Ok(Field::Double(x))),
        Of::ByteArrayColumnReader(reader) => read((reader, column, len), Field::convert_byte_array),
        Of::FixedLenByteArrayColumnReader(reader) => {
            read((reader, column, len), |c, x| Field::convert_byte_array(c, x.into()))
        }
    }
}

struct Fields<'a> {
    batch: &'a [Vec<Field>],
    row: usize,
}

impl Row for Fields<'_> {
    fn number(&self, place: usize) -> Result<f64> {
        Ok(match self.batch[place][self.row] {
            Field::Double(x) => x,
            Field::Float(x) => x.into(),
            Field::Float16(x) => x.into(),
            Field::Long(x) => x as f64,
            Field::Int(x) => x.into(),
            Field::Bool(x) => x.into(),
            _ => Notation::POINT.parse(&self.text(place))?,
        })
    }

    fn text(&self, place: usize) -> Cow<'_, str> {
        let moment =
            |moment: Option<DateTime<_>>| moment.map(|moment| moment.naive_utc().to_string());
        match &self.batch[place][self.row] {
            Field::Null => None,
            Field::Str(text) => return text.into(),
            Field::Bytes(bytes) => return String::from_utf8_lossy(bytes.data()),
            Field::Double(x) => Some(x.to_string()),
            Field::Float(x) => Some(x.to_string()),
            Field::TimestampMillis(at) => moment(DateTime::from_timestamp_millis(*at)),
            Field::TimestampMicros(at) => moment(DateTime::from_timestamp_micros(*at)),
            // Its `Display` panics on a date or a decimal that is out of range.
            other => blaming_the_file(|| Ok(other.to_string())).ok(),
        }
        .unwrap_or_default()
        .into()
    }
}
