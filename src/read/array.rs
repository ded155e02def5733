//! NPY and IDX files. Both have a header, and then items of one type.

use std::io::Read;

use npyz::{DType, Deserialize, NpyHeader, Order, TypeRead};

use super::dtype::Decoder;
use super::source::{Bytes, Source, unreadable};
use super::text_column::TextColumn;
use crate::error::{Error, Result};

/// The most bytes that are allocated on the word of a header, before they have been read.
const LARGEST_RESERVATION: usize = 1 << 20;

/// An array whose header has been read.
pub struct Array {
    pub format_name: &'static str,
    pub source: Source,
    pub shape: Vec<usize>,
    pub is_column_major: bool,
    dtype: DType,
    /// The items that have not been read yet.
    bytes: Bytes,
}

impl Array {
    pub fn open(source: Source) -> Result<Self> {
        let mut bytes = source.bytes()?;
        match bytes.fill_buf().map_err(unreadable)? {
            [0, ..] => Self::open_idx(source, bytes),
            _ => Self::open_npy(source, bytes),
        }
    }

    fn open_npy(source: Source, mut bytes: Bytes) -> Result<Self> {
        // Byte 6 is the version. From version 2 on, bytes 8 to 11 are the header's length, and npyz
        // allocates whatever they claim. A plain array never needs the upper two.
        let start = bytes.fill_buf().map_err(unreadable)?;
        if start.len() >= 12 && start[6] >= 2 && start[10..12] != [0, 0] {
            return Err(Error::input("the NPY header is too long to be that of a plain array"));
        }
        let header = NpyHeader::from_reader(&mut bytes)
            .map_err(|error| unreadable(error).at("the NPY header"))?;
        Ok(Self {
            format_name: "NPY",
            source,
            shape: header.shape().iter().map(|&len| len as usize).collect(),
            is_column_major: header.order() == Order::Fortran,
            dtype: header.dtype(),
            bytes,
        })
    }

    /// An IDX header is two zeros, the type, the number of axes, and then each axis's length.
    fn open_idx(source: Source, mut bytes: Bytes) -> Result<Self> {
        let mut word = [0; 4];
        bytes.read_exact(&mut word).map_err(unreadable)?;
        let [_, _, type_code, axes] = word;
        let mut shape = Vec::new();
        for _ in 0..axes {
            bytes.read_exact(&mut word).map_err(unreadable)?;
            shape.push(u32::from_be_bytes(word) as usize);
        }
        let numpy_type = match type_code {
            0x08 => "|u1",
            0x09 => "|i1",
            0x0b => ">i2",
            0x0c => ">i4",
            0x0d => ">f4",
            0x0e => ">f8",
            _ => {
                let message = format!("the IDX header names an unknown type, {type_code:#04x}");
                return Err(Error::input(message));
            }
        };
        let dtype = DType::Plain(numpy_type.parse().expect("these are NumPy's names"));
        Ok(Self { format_name: "IDX", source, shape, is_column_major: false, dtype, bytes })
    }

    pub fn item_size(&self) -> usize {
        self.dtype.num_bytes().unwrap_or(0)
    }

    pub fn decoder(&self) -> Result<Decoder> {
        Decoder::new(&self.dtype)
    }

    /// The bytes of the next `count` items.
    pub fn read_items(&mut self, count: usize) -> Result<Vec<u8>> {
        let wanted = count.saturating_mul(self.item_size());
        let mut bytes = Vec::with_capacity(wanted.min(LARGEST_RESERVATION));
        self.bytes.by_ref().take(wanted as u64).read_to_end(&mut bytes).map_err(unreadable)?;
        if bytes.len() < wanted {
            return Err(self.cut_short());
        }
        Ok(bytes)
    }

    /// Reads a vector of strings or numbers as text.
    pub fn into_labels(mut self) -> Result<TextColumn> {
        let ([len] | [len, 1]) = self.shape[..] else {
            return Err(self.wrong_shape("labels are one column"));
        };
        let item_size = self.item_size();
        // A 64-bit id would lose its last digits in f64.
        let exact = match item_size {
            0 => None,
            _ => (self.read_as_text::<String>(len))
                .or_else(|| self.read_as_text::<i64>(len))
                .or_else(|| self.read_as_text::<u64>(len)),
        };
        if let Some(cells) = exact {
            return cells;
        }
        let decoder = self.decoder()?;
        let numbers = decoder.decode(&self.read_items(len)?)?;
        Ok(numbers.iter().map(f64::to_string).collect())
    }

    /// The next `count` items as text, if they are of the type `T`.
    fn read_as_text<T: Deserialize + ToString>(
        &mut self,
        count: usize,
    ) -> Option<Result<TextColumn>> {
        let reader = T::reader(&self.dtype).ok()?;
        let to_text = |item: &[u8]| Ok(reader.read_one(item).map_err(unreadable)?.to_string());
        let bytes = self.read_items(count);
        Some(bytes.and_then(|bytes| bytes.chunks(self.item_size()).map(to_text).collect()))
    }

    pub fn cut_short(&self) -> Error {
        Error::input(format!(
            "the header promises shape {:?}, but the file ends before that",
            self.shape
        ))
    }

    pub fn wrong_shape(&self, expected: &str) -> Error {
        Error::input(format!("the array has shape {:?}; {expected}", self.shape))
    }
}
