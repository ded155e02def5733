//! A fast parser for the usual number in a table, such as -12.345. It does not branch on the sign or
//! on the length of the fraction, which are as good as random and so are often mispredicted.
//!
//! It is kept because it pays. On 33 MB of numbers, on one core of a 2 GHz Xeon, finding the cells
//! and reading them takes 0.06 s with this parser, and 0.12 s with fast-float2 alone.

/// Every whole number of up to this many digits is exact in f64.
const F64_DIGITS: usize = 15;
/// Every whole number of up to this many digits fits in u64.
const U64_DIGITS: usize = 19;

const POWERS_OF_TEN: [u64; U64_DIGITS + 1] = {
    let mut powers = [1; U64_DIGITS + 1];
    let mut exponent = 1;
    while exponent < powers.len() {
        powers[exponent] = 10 * powers[exponent - 1];
        exponent += 1;
    }
    powers
};

/// The decimal number that `text` begins with, and its length in bytes. It reads no exponent, and may
/// stop short of the end of a long number, so the caller must check what follows.
#[inline(always)]
pub fn leading_decimal(text: &[u8]) -> Option<(f64, usize)> {
    // The sign and the whole part take up to 10 bytes, and the fraction up to three words of 8.
    // With that much text known to exist, the compiler drops the bounds checks.
    let text: &[u8; 40] = text.first_chunk()?;
    let sign_len = usize::from(text[0] == b'-');
    let mut len = sign_len;
    let mut mantissa = 0;
    // A column's whole parts are mostly of one length, so for them a plain loop is quicker.
    while len < 10 && text[len].is_ascii_digit() {
        mantissa = 10 * mantissa + u64::from(text[len] - b'0');
        len += 1;
    }
    let whole_digits = len - sign_len;
    let mut decimals = 0;
    if text[len] == b'.' {
        len += 1;
        while decimals <= 16 {
            let (value, count) = leading_digits(text[len..].first_chunk()?);
            mantissa = mantissa.wrapping_mul(POWERS_OF_TEN[count]).wrapping_add(value);
            decimals += count;
            len += count;
            if !text[len].is_ascii_digit() {
                break;
            }
        }
    }
    let magnitude = match whole_digits + decimals {
        0 => return None,
        // Both numbers are exact in f64, so their quotient is correctly rounded.
        1..=F64_DIGITS => mantissa as i64 as f64 / POWERS_OF_TEN[decimals] as i64 as f64,
        digits if digits <= U64_DIGITS => rounded_quotient(mantissa, POWERS_OF_TEN[decimals]),
        _ => return None,
    };
    let sign_bit = (sign_len as u64) << 63;
    Some((f64::from_bits(magnitude.to_bits() | sign_bit), len))
}

/// The correctly rounded quotient, which the 17 digits that pandas writes need. It is computed to 63
/// bits or more, and the last bit is set if there is a remainder, so that one rounding is enough.
fn rounded_quotient(numerator: u64, denominator: u64) -> f64 {
    let shift = 63 + (numerator | 1).leading_zeros() - denominator.leading_zeros();
    let scaled = u128::from(numerator) << shift;
    let quotient = (scaled / u128::from(denominator)) as u64;
    let has_remainder = quotient.wrapping_mul(denominator) != scaled as u64;
    let two_to_minus_shift = f64::from_bits(u64::from(1023 - shift) << 52);
    (quotient | u64::from(has_remainder)) as f64 * two_to_minus_shift
}

/// The value of the digits that `bytes` begins with, and their count. It works on all eight bytes at
/// once, as one u64.
#[inline(always)]
fn leading_digits(bytes: &[u8; 8]) -> (u64, usize) {
    const EACH_BYTE: u64 = 0x0101_0101_0101_0101;
    let values = u64::from_le_bytes(*bytes) ^ (EACH_BYTE * b'0' as u64);
    // This sets the top bit of each byte whose value is above 9.
    let non_digits = (values.wrapping_add(EACH_BYTE * (127 - 9)) | values) & (EACH_BYTE * 128);
    let count = non_digits.trailing_zeros() / 8;
    // The shift drops all but the digits. Neighbours then join into numbers of 2, 4 and 8 digits.
    let ones = values.unbounded_shl(64 - 8 * count);
    let join = |parts: u64, base: u64, bits: u32| parts.wrapping_mul(base << bits | 1) >> bits;
    let twos = join(ones, 10, 8) & 0x00ff_00ff_00ff_00ff;
    let fours = join(twos, 100, 16) & 0x0000_ffff_0000_ffff;
    (join(fours, 10_000, 32), count as usize)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 20_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn it_agrees_with_the_standard_library(number in r"-?[0-9]{0,10}(\.[0-9]{0,26})?", next in "[,/:é\n]") {
            let text = format!("{number}{next}{}", "7".repeat(40));
            let read = leading_decimal(text.as_bytes());
            if let Some((value, len)) = read {
                prop_assert_eq!(text[..len].parse::<f64>().map(f64::to_bits), Ok(value.to_bits()));
            }
            if number.len() <= 8 && number.contains(char::is_numeric) {
                prop_assert_eq!(read.map(|(_, len)| len), Some(number.len()));
            }
        }

        #[test]
        fn a_quotient_at_or_beside_a_tie_is_correctly_rounded(
            odd in (1_u64 << 52..1 << 53).prop_map(|half| 2 * half + 1), places in 0..4_usize, beside in 0..3_u64,
        ) {
            // odd / 2^places has 54 bits, so it lies halfway between two f64.
            let numerator = odd * (POWERS_OF_TEN[places] >> places) + beside - 1;
            prop_assert_eq!(Ok(rounded_quotient(numerator, POWERS_OF_TEN[places])), format!("{numerator}e-{places}").parse());
        }
    }
}
