//! The usual number in a table, such as -12.345, read with no branch on its sign or on the length
//! of its fraction. Those are as good as random, and a general parser often guesses them wrong.

const POWERS: [u64; 20] = {
    let (mut powers, mut k) = ([1; 20], 1);
    while k < powers.len() {
        powers[k] = 10 * powers[k - 1];
        k += 1;
    }
    powers
};

/// The plain decimal that `text` begins with, and its length. It may stop short of a long one.
#[inline(always)]
pub fn leading_decimal(text: &[u8]) -> Option<(f64, usize)> {
    let text: &[u8; 40] = text.first_chunk()?;
    let sign = usize::from(text[0] == b'-');
    // A column's whole parts are mostly of one length, so here a loop is quicker.
    let (mut mantissa, mut after, mut len) = (0, 0, sign);
    while len < 10 && text[len].is_ascii_digit() {
        (mantissa, len) = (10 * mantissa + u64::from(text[len] - b'0'), len + 1);
    }
    let before = len - sign;
    if text[len] == b'.' {
        len += 1;
        while after <= 16 {
            let (value, count) = digits(text[len..].first_chunk()?);
            mantissa = mantissa.wrapping_mul(POWERS[count]).wrapping_add(value);
            (after, len) = (after + count, len + count);
            if !text[len].is_ascii_digit() {
                break;
            }
        }
    }
    let size = match before + after {
        // Both parts are exact in f64, so their quotient is rounded rightly.
        1..=15 => mantissa as i64 as f64 / POWERS[after] as i64 as f64,
        16..=19 => quotient(mantissa, POWERS[after]),
        _ => return None,
    };
    Some((f64::from_bits(size.to_bits() | (sign as u64) << 63), len))
}

/// Rightly rounded, for the 17 digits that pandas writes. The quotient is taken to 63 bits or
/// more, and its last bit says whether anything remained, so that rounding it once is enough.
fn quotient(above: u64, below: u64) -> f64 {
    let shift = 63 + (above | 1).leading_zeros() - below.leading_zeros();
    let scaled = u128::from(above) << shift;
    let whole = (scaled / u128::from(below)) as u64;
    let remains = whole.wrapping_mul(below) != scaled as u64;
    (whole | u64::from(remains)) as f64 * f64::from_bits(u64::from(1023 - shift) << 52)
}

/// The value of the leading digits, and how many there are.
#[inline(always)]
fn digits(bytes: &[u8; 8]) -> (u64, usize) {
    const EACH: u64 = u64::MAX / 255;
    let values = u64::from_le_bytes(*bytes) ^ (EACH * b'0' as u64);
    let above_nine = (values.wrapping_add(EACH * (127 - 9)) | values) & (EACH * 128);
    let count = above_nine.trailing_zeros() / 8;
    // Neighbours join into numbers of two digits, then four, then eight.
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
        fn a_quotient_at_or_beside_a_tie_is_rounded_rightly(
            odd in (1_u64 << 52..1 << 53).prop_map(|half| 2 * half + 1), places in 0..4_usize, beside in 0..3_u64,
        ) {
            // odd / 2^places has 54 bits, so it lies halfway between two f64.
            let above = odd * (POWERS[places] >> places) + beside - 1;
            prop_assert_eq!(Ok(quotient(above, POWERS[places])), format!("{above}e-{places}").parse());
        }
    }
}
