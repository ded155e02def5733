//! Turns the bytes of an array into f64, whatever NumPy type they have.

use std::io;

use npyz::{DType, Deserialize, Endianness, TypeChar, TypeRead};

use super::source::unreadable;
use crate::error::{Error, Result};
use crate::text::quoted;

/// Decodes items of one type.
pub struct Decoder(Box<DecodeFn>);

type DecodeFn = dyn Fn(&[u8]) -> io::Result<Vec<f64>> + Send + Sync;

impl Decoder {
    pub fn new(dtype: &DType) -> Result<Self> {
        Self::for_real_numbers(dtype).ok_or_else(|| {
            Error::input(format!(
                "the array's type is {}, not a real number; save `array.astype(float)` or, of records, `pandas.DataFrame(array).to_csv(...)`",
                quoted(&dtype.descr())
            ))
        })
    }

    pub fn decode(&self, bytes: &[u8]) -> Result<Vec<f64>> {
        (self.0)(bytes).map_err(unreadable)
    }

    fn for_real_numbers(dtype: &DType) -> Option<Self> {
        let DType::Plain(plain) = dtype else { return None };
        let is_little_endian = plain.endianness() == Endianness::Little;
        match (plain.type_char(), plain.size_field()) {
            (TypeChar::Uint, 1) => Some(Self::vectorisable(|[byte]| byte.into())),
            (TypeChar::Float, 4) if is_little_endian => {
                Some(Self::vectorisable(|bytes| f32::from_le_bytes(bytes).into()))
            }
            (TypeChar::Float, 8) if is_little_endian => {
                Some(Self::vectorisable(f64::from_le_bytes))
            }
            (TypeChar::Int, 4) if is_little_endian => {
                Some(Self::vectorisable(|bytes| i32::from_le_bytes(bytes).into()))
            }
            (TypeChar::Int, 8) if is_little_endian => {
                Some(Self::vectorisable(|bytes| i64::from_le_bytes(bytes) as f64))
            }
            (TypeChar::Float, 16) if is_little_endian => Some(Self(Box::new(long_doubles))),
            (TypeChar::Bool, _) => Self::by_npyz::<bool>(dtype, f64::from),
            (TypeChar::Int, 1) => Self::by_npyz::<i8>(dtype, f64::from),
            (TypeChar::Int, 2) => Self::by_npyz::<i16>(dtype, f64::from),
            (TypeChar::Int, 4) => Self::by_npyz::<i32>(dtype, f64::from),
            (TypeChar::Int, 8) => Self::by_npyz::<i64>(dtype, |value| value as f64),
            (TypeChar::Uint, 2) => Self::by_npyz::<u16>(dtype, f64::from),
            (TypeChar::Uint, 4) => Self::by_npyz::<u32>(dtype, f64::from),
            (TypeChar::Uint, 8) => Self::by_npyz::<u64>(dtype, |value| value as f64),
            (TypeChar::Float, 2) => Self::by_npyz::<npyz::half::f16>(dtype, f64::from),
            (TypeChar::Float, 4) => Self::by_npyz::<f32>(dtype, f64::from),
            (TypeChar::Float, 8) => Self::by_npyz::<f64>(dtype, f64::from),
            _ => None,
        }
    }

    /// Decodes the usual types in a loop that the compiler can vectorise.
    fn vectorisable<const SIZE: usize>(
        widen: impl Fn([u8; SIZE]) -> f64 + Send + Sync + 'static,
    ) -> Self {
        Self(Box::new(move |bytes| {
            let (items, _) = bytes.as_chunks();
            Ok(items.iter().map(|&item| widen(item)).collect())
        }))
    }

    /// Decodes one item at a time with the npyz crate, in either byte order.
    fn by_npyz<T: Deserialize<TypeReader: Send + Sync> + 'static>(
        dtype: &DType,
        widen: impl Fn(T) -> f64 + Send + Sync + 'static,
    ) -> Option<Self> {
        let reader = T::reader(dtype).ok()?;
        Some(Self(Box::new(move |mut bytes| {
            let mut numbers = Vec::with_capacity(bytes.len() / size_of::<T>());
            while !bytes.is_empty() {
                numbers.push(widen(reader.read_one(&mut bytes)?));
            }
            Ok(numbers)
        })))
    }
}

/// Decodes x86's 80-bit floats, which NumPy pads to 128 bits. From the lowest bit up they have a
/// 64-bit mantissa that includes its leading one, a 15-bit exponent and the sign.
fn long_doubles(bytes: &[u8]) -> io::Result<Vec<f64>> {
    const EXPONENT_MASK: i32 = 0x7fff;
    const EXPONENT_BIAS: i32 = 16_383;
    let (items, _) = bytes.as_chunks::<16>();
    let mut numbers = Vec::with_capacity(items.len());
    for &item in items {
        let bits = u128::from_le_bytes(item);
        let mantissa = bits as u64;
        let exponent = (bits >> 64) as i32 & EXPONENT_MASK;
        let is_negative = (bits >> 79) & 1 == 1;
        // Other processors write IEEE quadruple precision under the same type name. It has no
        // leading one here, and keeps its exponent in the highest bits.
        let lacks_leading_one = mantissa >> 63 == 0;
        let quadruple_exponent = (bits >> 112) as i32 & EXPONENT_MASK;
        if lacks_leading_one && (exponent != 0 || quadruple_exponent == EXPONENT_BIAS) {
            return Err(io::Error::other(
                "its long doubles are not x86's; save it with `array.astype(float)`",
            ));
        }
        let magnitude = libm::ldexp(mantissa as f64, exponent - EXPONENT_BIAS - 63);
        numbers.push(if is_negative { -magnitude } else { magnitude });
    }
    Ok(numbers)
}
