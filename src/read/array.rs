//! NPY and IDX files: a header, then numbers of one type.

use std::borrow::Cow;
use std::io::{self, Read};
use std::ops::Range;
use std::sync::Arc;

use npyz::{DType, Deserialize, NpyHeader, Order, TypeChar, TypeRead};

use super::notation::Notation;
use super::sheet::{
    Body, ColumnType, Passed, Piece, Pieces, Row, Sheet, Visit, at_row, ensure_few_columns,
};
use super::source::{Bytes, Source, unreadable};
use super::text_column::TextColumn;
use crate::error::{Error, Result};
use crate::exec::blocks;
use crate::linalg::ensure_room;

pub struct Array {
    form: &'static str,
    source: Source,
    dtype: DType,
    pub shape: Vec<usize>,
    column_major: bool,
    bytes: Bytes,
}

/// Appends the numbers in some bytes.
type Decoder = Box<dyn Fn(&[u8], &mut Vec<f64>) -> io::Result<()> + Send + Sync>;

impl Array {
    pub fn open(source: Source) -> Result<Self> {
        let mut bytes = source.bytes()?;
        match bytes.fill_buf().map_err(unreadable)? {
            [0, ..] => Self::idx(source, bytes),
            _ => Self::npy(source, bytes),
        }
    }

    fn npy(source: Source, mut bytes: Bytes) -> Result<Self> {
        // From version 2 on the header's length has four bytes, and npyz allocates what they claim.
        if let [_, _, _, _, _, _, 2..=255, _, _, _, high, highest, ..] =
            *bytes.fill_buf().map_err(unreadable)?
            && (high, highest) != (0, 0)
        {
            return Err(Error::input("the NPY header is too long to be that of a plain array"));
        }
        let header = NpyHeader::from_reader(&mut bytes)
            .map_err(|error| unreadable(error).at("the NPY header"))?;
        let shape = header.shape().iter().map(|&len| len as usize).collect();
        Ok(Self {
            form: "NPY",
            source,
            dtype: header.dtype(),
            shape,
            column_major: header.order() == Order::Fortran,
            bytes,
        })
    }

    fn idx(source: Source, mut bytes: Bytes) -> Result<Self> {
        let mut word = || {
            let mut word = [0; 4];
            bytes.read_exact(&mut word).map(|()| word).map_err(unreadable)
        };
        let [_, _, code, axes] = word()?;
        let shape =
            (0..axes).map(|_| Ok(u32::from_be_bytes(word()?) as usize)).collect::<Result<_>>()?;
        let types = [
            (0x08, "|u1"),
            (0x09, "|i1"),
            (0x0b, ">i2"),
            (0x0c, ">i4"),
            (0x0d, ">f4"),
            (0x0e, ">f8"),
        ];
        let dtype = types
            .into_iter()
            .find(|&(known, _)| known == code)
            .and_then(|(_, name)| name.parse().ok());
        let dtype = dtype.ok_or_else(|| {
            Error::input(format!("the IDX header names an unknown type, {code:#04x}"))
        })?;
        Ok(Self {
            form: "IDX",
            source,
            dtype: DType::Plain(dtype),
            shape,
            column_major: false,
            bytes,
        })
    }

    /// `beside` are further columns, with a cell for each row.
    pub fn sheet(self, transpose: bool, beside: Vec<(String, TextColumn)>) -> Result<Sheet> {
        let (len, height, width) = match (&self.shape[..], transpose) {
            (&[len], _) => (len, 1, 1),
            (&[len, width], false) | (&[width, len], true) => (len, 1, width),
            (&[len, height, width], false) => (len, height, width),
            (_, true) => return Err(self.misshapen("only a table of two axes can be transposed")),
            _ => return Err(self.misshapen("a table has two axes, and a stack of images three")),
        };
        let dims = height.saturating_mul(width);
        drop(self.decoder()?);
        let size = len.saturating_mul(dims).saturating_mul(self.item_size());
        if self.source.plain_len().is_some_and(|bytes| bytes < size as u64) {
            return Err(self.cut_short());
        }
        ensure_few_columns(dims)?;
        if dims == 0 {
            return Err(self.misshapen("it holds no numbers"));
        }
        let (names, beside): (Vec<_>, _) = beside.into_iter().unzip();
        let columns = std::iter::repeat_n((String::new(), ColumnType::Numbers), dims)
            .chain(names.into_iter().map(|name| (name, ColumnType::Other)))
            .collect();
        let (form, image) = (self.form, (self.shape.len() == 3).then_some([height, width]));
        let source = self.source.clone();
        let by_column =
            (self.column_major != transpose).then(|| self.all_bytes(len, dims)).transpose()?;
        let body = Numbers { source, shape: [len, height, width], by_column, beside };
        Ok(Sheet { image, len: Some(len), ..Sheet::new(form, columns, body) })
    }

    /// Column-major rows are whole only once the last column is in.
    fn all_bytes(mut self, len: usize, dims: usize) -> Result<Vec<u8>> {
        ensure_room(len, dims, self.item_size() + size_of::<f32>())?;
        self.take(len * dims)
    }

    fn item_size(&self) -> usize {
        self.dtype.num_bytes().unwrap_or(0)
    }

    fn cut_short(&self) -> Error {
        Error::input(format!(
            "the header promises shape {:?}, but the file ends before that",
            self.shape
        ))
    }

    pub fn labels(mut self) -> Result<TextColumn> {
        let ([len] | [len, 1]) = self.shape[..] else {
            return Err(self.misshapen("labels are one column"));
        };
        if let (Ok(text), Some(size @ 1..)) = (String::reader(&self.dtype), self.dtype.num_bytes())
        {
            return self
                .take(len)?
                .chunks(size)
                .map(|label| text.read_one(label).map_err(unreadable))
                .collect();
        }
        let decoder = self.decoder()?;
        Ok(self.numbers(len, &decoder)?.iter().map(f64::to_string).collect())
    }

    fn misshapen(&self, expected: &str) -> Error {
        Error::input(format!("the array has shape {:?}; {expected}", self.shape))
    }

    /// The bytes of the next `count` items. They are gathered as they come, so a header that lies
    /// about its size allocates nothing.
    fn take(&mut self, count: usize) -> Result<Vec<u8>> {
        let wanted = count.saturating_mul(self.item_size());
        let mut bytes = Vec::with_capacity(wanted.min(1 << 20));
        self.bytes.by_ref().take(wanted as u64).read_to_end(&mut bytes).map_err(unreadable)?;
        if bytes.len() < wanted {
            return Err(self.cut_short());
        }
        Ok(bytes)
    }

    fn numbers(&mut self, count: usize, decoder: &Decoder) -> Result<Vec<f64>> {
        let bytes = self.take(count)?;
        let mut numbers = Vec::with_capacity(count);
        decoder(&bytes, &mut numbers).map_err(unreadable)?;
        Ok(numbers)
    }

    fn decoder(&self) -> Result<Decoder> {
        fn decoding<T: Deserialize<TypeReader: Send + Sync> + 'static>(
            dtype: &DType,
            widen: impl Fn(T) -> f64 + Send + Sync + 'static,
        ) -> Option<Decoder> {
            let reader = T::reader(dtype).ok()?;
            Some(Box::new(move |mut bytes, numbers| {
                while !bytes.is_empty() {
                    numbers.push(widen(reader.read_one(&mut bytes)?));
                }
                Ok(())
            }))
        }
        // The usual types, in a loop that the compiler can vectorise.
        fn chunked<const N: usize>(
            widen: impl Fn([u8; N]) -> f64 + Send + Sync + 'static,
        ) -> Option<Decoder> {
            Some(Box::new(move |bytes, numbers| {
                numbers.extend(bytes.as_chunks().0.iter().map(|&item| widen(item)));
                Ok(())
            }))
        }
        let (dtype, is_little) = (&self.dtype, self.dtype.descr().contains('<'));
        let plain = if let DType::Plain(plain) = dtype {
            Some((plain.type_char(), plain.size_field()))
        } else {
            None
        };
        let decoder = match plain {
            Some((TypeChar::Bool, _)) => decoding::<bool>(dtype, f64::from),
            Some((TypeChar::Int, 1)) => decoding::<i8>(dtype, f64::from),
            Some((TypeChar::Int, 2)) => decoding::<i16>(dtype, f64::from),
            Some((TypeChar::Int, 4)) => decoding::<i32>(dtype, f64::from),
            Some((TypeChar::Int, 8)) => decoding::<i64>(dtype, |value| value as f64),
            Some((TypeChar::Uint, 1)) => chunked(|[byte]| byte.into()),
            Some((TypeChar::Uint, 2)) => decoding::<u16>(dtype, f64::from),
            Some((TypeChar::Uint, 4)) => decoding::<u32>(dtype, f64::from),
            Some((TypeChar::Uint, 8)) => decoding::<u64>(dtype, |value| value as f64),
            Some((TypeChar::Float, 2)) => decoding::<npyz::half::f16>(dtype, f64::from),
            Some((TypeChar::Float, 4)) if is_little => chunked(|x| f32::from_le_bytes(x).into()),
            Some((TypeChar::Float, 8)) if is_little => chunked(f64::from_le_bytes),
            Some((TypeChar::Float, 4)) => decoding::<f32>(dtype, f64::from),
            Some((TypeChar::Float, 8)) => decoding::<f64>(dtype, f64::from),
            Some((TypeChar::Float, 16)) if is_little => Some(Box::new(long_doubles) as Decoder),
            _ => None,
        };
        decoder.ok_or_else(|| {
            Error::input(format!(
                "the array's type is {}, not a real number; save `array.astype(float)` or, of records, `pandas.DataFrame(array).to_csv(...)`",
                crate::text::quoted(&dtype.descr())
            ))
        })
    }
}

/// x86's 80 bits, padded to 128: a mantissa with its leading one, then the sign and exponent.
fn long_doubles(bytes: &[u8], numbers: &mut Vec<f64>) -> io::Result<()> {
    for bits in bytes.as_chunks::<16>().0.iter().map(|&bytes| u128::from_le_bytes(bytes)) {
        let (mantissa, exponent) = (bits as u64, (bits >> 64) as i32 & 0x7fff);
        if mantissa >> 63 == 0 && bits != 0 && (exponent != 0 || bits >> 112 & 0x7fff == 0x3fff) {
            return Err(io::Error::other(
                "its long doubles are not x86's; save it with `array.astype(float)`",
            ));
        }
        let size = libm::ldexp(mantissa as f64, exponent - 16383 - 63);
        numbers.push(if bits >> 79 & 1 == 1 { -size } else { size });
    }
    Ok(())
}

struct Numbers {
    source: Source,
    shape: [usize; 3],
    by_column: Option<Vec<u8>>,
    beside: Vec<TextColumn>,
}

impl Body for Numbers {
    fn rows(&self, most: usize, visit: Visit<'_>) -> Result<()> {
        let ([len, height, width], mut array) = (self.shape, Array::open(self.source.clone())?);
        let (decoder, size, mut numbers) = (array.decoder()?, array.item_size(), Vec::new());
        for row in 0..len.min(most) {
            let bytes = match &self.by_column {
                Some(all) => (0..height * width)
                    .flat_map(|j| {
                        &all[size * (row + len * (j / width + height * (j % width)))..][..size]
                    })
                    .copied()
                    .collect(),
                None => array.take(height * width)?,
            };
            numbers.clear();
            decoder(&bytes, &mut numbers).map_err(unreadable)?;
            visit(&Beside { numbers: &numbers, cells: &self.beside, row }).map_err(at_row(row))?;
        }
        Ok(())
    }

    fn pieces(&self) -> Result<Option<Pieces<'_>>> {
        if self.by_column.is_some() {
            return Ok(None);
        }
        let ([len, height, width], mut array) = (self.shape, Array::open(self.source.clone())?);
        let (dims, decoder) = (height * width, Arc::new(array.decoder()?));
        let piece = move |rows: Range<usize>| {
            let (bytes, decoder) = (array.take(rows.len() * dims)?, Arc::clone(&decoder));
            Ok(Box::new(move |visit: Visit<'_>| {
                let mut numbers = Vec::new();
                for (bytes, row) in bytes.chunks(bytes.len() / rows.len()).zip(rows) {
                    numbers.clear();
                    decoder(bytes, &mut numbers).map_err(unreadable)?;
                    visit(&Beside { numbers: &numbers, cells: &self.beside, row })?;
                }
                Ok(Passed::default())
            }) as Piece<'_>)
        };
        Ok(Some(Box::new(blocks(0..len, (1usize << 14).div_ceil(dims)).map(piece))))
    }
}

struct Beside<'a> {
    numbers: &'a [f64],
    cells: &'a [TextColumn],
    row: usize,
}

impl Row for Beside<'_> {
    fn number(&self, place: usize) -> Result<f64> {
        match self.numbers.get(place) {
            Some(&number) => Ok(number),
            None => Notation::POINT.number(&self.text(place)),
        }
    }

    fn numbers(&self, places: &[usize], out: &mut Vec<f64>) -> Result<()> {
        // The whole row, as it is.
        if places.len() == self.numbers.len() && self.cells.is_empty() && places.is_sorted() {
            out.extend_from_slice(self.numbers);
            return Ok(());
        }
        places.iter().try_for_each(|&place| self.number(place).map(|number| out.push(number)))
    }

    fn text(&self, place: usize) -> Cow<'_, str> {
        match place.checked_sub(self.numbers.len()) {
            Some(beside) => self.cells[beside].get(self.row).into(),
            None => self.numbers.text(place),
        }
    }
}
