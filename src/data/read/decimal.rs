//! The usual number in a table, such as -12.345, read with no branch on its sign or on the length
//! of its fraction. Those are as good as random, and a general parser often guesses them wrong.

const POWERS: [u64; 17] = {
    let (mut powers, mut k) = ([1; 17], 1);
    while k < powers.len() {
        powers[k] = 10 * powers[k - 1];
        k += 1;
    }
    powers
};

/// The plain decimal that `text` begins with, and its length. It may stop short of a long one.
#[inline(always)]
pub fn leading_decimal(text: &[u8]) -> Option<(f64, usize)> {
    let text: &[u8; 32] = text.first_chunk()?;
    let sign = usize::from(text[0] == b'-');
    // A column's whole parts are mostly of one length, so here a loop is quicker.
    let (mut mantissa, mut after, mut len) = (0, 0, sign);
    while len < 10 && text[len].is_ascii_digit() {
        (mantissa, len) = (10 * mantissa + u64::from(text[len] - b'0'), len + 1);
    }
    let before = len - sign;
    if text[len] == b'.' {
        len += 1;
        while after <= 8 {
            let (value, count) = digits(text[len..].first_chunk()?);
            mantissa = mantissa.wrapping_mul(POWERS[count]).wrapping_add(value);
            (after, len) = (after + count, len + count);
            if !text[len].is_ascii_digit() {
                break;
            }
        }
    }
    // Both parts are then exact in f64, so their quotient is rounded rightly.
    let size = mantissa as i64 as f64 / POWERS[after] as i64 as f64;
    (1..=15)
        .contains(&(before + after))
        .then(|| (f64::from_bits(size.to_bits() | (sign as u64) << 63), len))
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
    let twos = (10 * ones + (ones >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (100 * twos + (twos >> 16)) & 0x0000_ffff_0000_ffff;
    ((fours & 0xffff) * 10_000 + (fours >> 32), count as usize)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 20_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn it_agrees_with_the_standard_library(number in r"-?[0-9]{0,10}(\.[0-9]{0,18})?", next in "[,/:é\n]") {
            let text = format!("{number}{next}{}", "7".repeat(32));
            let read = leading_decimal(text.as_bytes());
            if let Some((value, len)) = read {
                prop_assert_eq!(text[..len].parse::<f64>().map(f64::to_bits), Ok(value.to_bits()));
            }
            if number.len() <= 8 && number.contains(char::is_numeric) {
                prop_assert_eq!(read.map(|(_, len)| len), Some(number.len()));
            }
        }
    }
}
