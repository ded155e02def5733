//! One column of a Parquet file: what its type means, and how its values are decoded.

use std::fmt::Write;

use chrono::DateTime;
use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{ByteArray, DataType};
use parquet::errors::ParquetError;
use parquet::record::Field;
use parquet::schema::types::ColumnDescPtr;

use super::pandas::{Frequency, PandasNotes, PandasType};
use super::sheet::ColumnType;
use crate::error::Error;

pub type ParquetResult<T> = std::result::Result<T, ParquetError>;

const NANOSECONDS_PER_SECOND: i64 = 1_000_000_000;

pub fn damaged(error: ParquetError) -> Error {
    Error::input(format!("it cannot be read as Parquet: {error}"))
}

/// Some rows' values and, if they are the items of lists, each one's repetition level.
pub type Values = (Vec<Field>, Vec<i16>);

/// A leaf of the schema: a column with one value a row, or the items of a column of lists.
pub struct LeafColumn {
    /// Its position among the leaves of the schema.
    pub leaf: usize,
    pub column_type: ColumnType,
    descriptor: ColumnDescPtr,
    spelling: Option<Spelling>,
}

/// The types that are written out here, because the crate's `Field` lacks them or loses a part.
#[derive(Clone, Copy)]
enum Spelling {
    Timestamp { per_second: i64, is_utc: bool },
    TimeOfDay { per_second: i64 },
    Period(Frequency),
    Uuid,
    Interval,
}

impl LeafColumn {
    pub fn new(leaf: usize, descriptor: &ColumnDescPtr, pandas: &PandasNotes) -> Self {
        use ConvertedType::{DATE, DECIMAL, INTERVAL, TIME_MICROS, TIME_MILLIS};
        use ConvertedType::{TIMESTAMP_MICROS, TIMESTAMP_MILLIS};
        let name = descriptor.path().parts().first().map_or("", String::as_str);
        let converted = descriptor.converted_type();
        let logical = descriptor.logical_type_ref();
        let pandas_type = pandas.type_of(name);
        let per_second = |unit: &TimeUnit| match unit {
            TimeUnit::MILLIS => 1_000,
            TimeUnit::MICROS => 1_000_000,
            TimeUnit::NANOS => NANOSECONDS_PER_SECOND,
        };
        let spelling = match (logical, pandas_type) {
            (Some(LogicalType::Timestamp(time)), _) => Some(Spelling::Timestamp {
                per_second: per_second(&time.unit),
                is_utc: time.is_adjusted_to_u_t_c,
            }),
            (Some(LogicalType::Time(time)), _) => {
                Some(Spelling::TimeOfDay { per_second: per_second(&time.unit) })
            }
            (Some(LogicalType::Uuid), _) => Some(Spelling::Uuid),
            (_, Some(PandasType::Period(frequency))) => Some(Spelling::Period(frequency)),
            _ => (converted == INTERVAL).then_some(Spelling::Interval),
        };
        let is_time = descriptor.physical_type() == Type::INT96
            || matches!(
                converted,
                DATE | TIME_MILLIS | TIME_MICROS | TIMESTAMP_MILLIS | TIMESTAMP_MICROS
            );
        let column_type = match (spelling, descriptor.physical_type()) {
            _ if name.starts_with("__index_level_") => ColumnType::RowNames,
            (Some(Spelling::Uuid), _) => ColumnType::Id,
            _ if is_time || spelling.is_some() => ColumnType::Date,
            _ if pandas.is_index(name) => ColumnType::Id,
            _ if pandas_type.is_some() => ColumnType::Other,
            _ if converted == DECIMAL || logical == Some(&LogicalType::Float16) => {
                ColumnType::Numbers
            }
            (_, Type::BOOLEAN | Type::FIXED_LEN_BYTE_ARRAY) => ColumnType::Other,
            (_, Type::BYTE_ARRAY) => ColumnType::Text,
            _ => ColumnType::Numbers,
        };
        Self { leaf, column_type, descriptor: descriptor.clone(), spelling }
    }

    /// The values of the next rows, up to `rows` of them.
    pub fn read(&self, reader: &mut ColumnReader, rows: usize) -> ParquetResult<Values> {
        let column = &self.descriptor;
        match reader {
            ColumnReader::BoolColumnReader(reader) => {
                self.read_typed(reader, rows, |value| Ok(Field::Bool(value)))
            }
            ColumnReader::Int32ColumnReader(reader) => self.read_typed(reader, rows, |value| {
                Ok(self
                    .spelt_integer(value.into())
                    .unwrap_or_else(|| Field::convert_int32(column, value)))
            }),
            ColumnReader::Int64ColumnReader(reader) => self.read_typed(reader, rows, |value| {
                Ok(self.spelt_integer(value).unwrap_or_else(|| Field::convert_int64(column, value)))
            }),
            ColumnReader::Int96ColumnReader(reader) => {
                self.read_typed(reader, rows, |value| Ok(Field::convert_int96(column, value)))
            }
            ColumnReader::FloatColumnReader(reader) => {
                self.read_typed(reader, rows, |value| Ok(Field::Float(value)))
            }
            ColumnReader::DoubleColumnReader(reader) => {
                self.read_typed(reader, rows, |value| Ok(Field::Double(value)))
            }
            ColumnReader::ByteArrayColumnReader(reader) => {
                self.read_typed(reader, rows, |value| self.convert_bytes(value))
            }
            ColumnReader::FixedLenByteArrayColumnReader(reader) => {
                self.read_typed(reader, rows, |value| self.convert_bytes(value.into()))
            }
        }
    }

    /// Parquet stores only the values that are present. A definition level says if there is one.
    fn read_typed<T: DataType>(
        &self,
        reader: &mut ColumnReaderImpl<T>,
        rows: usize,
        convert: impl Fn(T::T) -> ParquetResult<Field>,
    ) -> ParquetResult<Values> {
        let mut levels = Vec::new();
        let mut repetitions = Vec::new();
        let mut values = Vec::new();
        let (rows_read, ..) =
            reader.read_records(rows, Some(&mut levels), Some(&mut repetitions), &mut values)?;
        let len = if self.descriptor.max_rep_level() == 0 { rows_read } else { repetitions.len() };
        let present = self.descriptor.max_def_level();
        let mut values = values.into_iter();
        let mut fields = Vec::with_capacity(len);
        for index in 0..len {
            let is_present = levels.get(index).is_none_or(|&level| level == present);
            if is_present && let Some(value) = values.next() {
                fields.push(convert(value)?);
            } else {
                fields.push(Field::Null);
            }
        }
        Ok((fields, repetitions))
    }

    /// The value as text, if its type is written out here. One that is out of range is missing.
    fn spelt_integer(&self, value: i64) -> Option<Field> {
        let time = |per_second: i64| {
            let nanoseconds = value.rem_euclid(per_second) * (NANOSECONDS_PER_SECOND / per_second);
            let time = DateTime::from_timestamp(value.div_euclid(per_second), nanoseconds as u32);
            time.map(|time| time.naive_utc())
        };
        let text = match self.spelling? {
            Spelling::Timestamp { per_second, is_utc } => {
                time(per_second).map(|time| format!("{time}{}", if is_utc { "+00:00" } else { "" }))
            }
            Spelling::TimeOfDay { per_second } => {
                time(per_second).map(|time| time.time().to_string())
            }
            Spelling::Period(frequency) => frequency.period(value),
            Spelling::Uuid | Spelling::Interval => return None,
        };
        Some(text.map_or(Field::Null, Field::Str))
    }

    fn convert_bytes(&self, value: ByteArray) -> ParquetResult<Field> {
        let bytes = value.data();
        match (self.spelling, bytes.as_chunks()) {
            (Some(Spelling::Uuid), _) if bytes.len() == 16 => {
                let parts = [0..4, 4..6, 6..8, 8..10, 10..16].map(|part| hexadecimal(&bytes[part]));
                Ok(Field::Str(parts.join("-")))
            }
            // This is how ISO 8601 writes a duration.
            (Some(Spelling::Interval), (&[months, days, milliseconds], [])) => {
                let [months, days, milliseconds] =
                    [months, days, milliseconds].map(u32::from_le_bytes);
                Ok(Field::Str(format!("P{months}M{days}DT{}S", f64::from(milliseconds) / 1000.0)))
            }
            _ => Field::convert_byte_array(&self.descriptor, value),
        }
    }
}

pub fn hexadecimal(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(2 * bytes.len());
    for byte in bytes {
        let _ = write!(text, "{byte:02x}");
    }
    text
}
