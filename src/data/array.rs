//! NPY and IDX files: a header, then numbers of one type.

use std::io::{self, Read};

use npyz::{DType, Deserialize, NpyHeader, Order, TypeChar, TypeRead};

use super::gather::Gatherer;
use super::source::{Bytes, unreadable};
use super::{Cells, DataSettings, Dataset};
use crate::error::{Error, Result};
use crate::exec::Exec;

pub struct Array {
    dtype: DType,
    shape: Vec<usize>,
    column_major: bool,
    bytes: Bytes,
}

/// Appends the numbers in some bytes.
type Decoder = Box<dyn Fn(&[u8], &mut Vec<f64>) -> io::Result<()>>;

impl Array {
    pub fn npy(mut bytes: Bytes) -> Result<Self> {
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
            dtype: header.dtype(),
            shape,
            column_major: header.order() == Order::Fortran,
            bytes,
        })
    }

    pub fn idx(mut bytes: Bytes) -> Result<Self> {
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
        Ok(Self { dtype: DType::Plain(dtype), shape, column_major: false, bytes })
    }

    pub fn dataset(mut self, settings: &DataSettings, exec: &Exec) -> Result<Dataset> {
        let (len, height, width) = match self.shape[..] {
            [len] => (len, 1, 1),
            [len, width] => (len, 1, width),
            [len, height, width] => (len, height, width),
            _ => return Err(self.misshapen("a table has two axes, and a stack of images three")),
        };
        let (dims, decoder) = (height.saturating_mul(width), self.decoder()?);
        let mut rows = Gatherer::for_numbers(dims, settings)?;
        // Column-major rows are whole only once the last column is in.
        let all = if self.column_major {
            self.numbers(len.saturating_mul(dims), &decoder)?
        } else {
            Vec::new()
        };
        for row in 0..len {
            exec.check()?;
            rows.push_numbers(&match self.column_major {
                true => {
                    (0..dims).map(|j| all[row + len * (j / width + height * (j % width))]).collect()
                }
                false => self.numbers(dims, &decoder)?,
            })?;
        }
        Ok(Dataset { images: self.shape.len() == 3, ..rows.finish()? })
    }

    pub fn labels(mut self) -> Result<Cells> {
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
        let wanted = count.saturating_mul(self.dtype.num_bytes().unwrap_or(0));
        let mut bytes = Vec::with_capacity(wanted.min(1 << 20));
        self.bytes.by_ref().take(wanted as u64).read_to_end(&mut bytes).map_err(unreadable)?;
        if bytes.len() < wanted {
            let shape = &self.shape;
            return Err(Error::input(format!(
                "the header promises shape {shape:?}, but the file ends before that"
            )));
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
        fn decoding<T: Deserialize + 'static>(
            dtype: &DType,
            widen: impl Fn(T) -> f64 + 'static,
        ) -> Option<Decoder> {
            let reader = T::reader(dtype).ok()?;
            Some(Box::new(move |mut bytes, numbers| {
                while !bytes.is_empty() {
                    numbers.push(widen(reader.read_one(&mut bytes)?));
                }
                Ok(())
            }))
        }
        let dtype = &self.dtype;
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
            Some((TypeChar::Uint, 1)) => decoding::<u8>(dtype, f64::from),
            Some((TypeChar::Uint, 2)) => decoding::<u16>(dtype, f64::from),
            Some((TypeChar::Uint, 4)) => decoding::<u32>(dtype, f64::from),
            Some((TypeChar::Uint, 8)) => decoding::<u64>(dtype, |value| value as f64),
            Some((TypeChar::Float, 2)) => decoding::<npyz::half::f16>(dtype, f64::from),
            Some((TypeChar::Float, 4)) => decoding::<f32>(dtype, f64::from),
            Some((TypeChar::Float, 8)) => decoding::<f64>(dtype, f64::from),
            _ => None,
        };
        decoder.ok_or_else(|| {
            Error::input(format!(
                "the array's type is {}, not a real number of up to 64 bits; save it with `array.astype(float)`",
                crate::text::quoted(&dtype.descr())
            ))
        })
    }
}
