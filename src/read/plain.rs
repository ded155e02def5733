//! Cuts ordinary lines into cells and reads their numbers in one pass over the bytes. Where a
//! number ends is where its cell ends, which makes this several times as fast as cutting first.

use std::ops::Range;

use super::decimal::leading_decimal;

/// One line's cells.
#[derive(Default)]
pub struct PlainLine {
    spans: Vec<Range<usize>>,
    /// NaN for a cell that is anything but a bare number with a decimal point.
    pub numbers: Vec<f64>,
}

impl PlainLine {
    /// Cuts the line that begins at `at` in text that ends with a line break, and gives where the
    /// next begins. `None` if its quotes need the csv crate.
    pub fn cut(&mut self, text: &[u8], mut at: usize, delimiter: u8) -> Option<usize> {
        let ends_cell = |byte: u8| byte == delimiter || byte == b'\n' || byte == b'\r';
        self.spans.clear();
        self.numbers.clear();
        loop {
            let rest = &text[at..];
            let fills_cell = |&(_, len): &(f64, usize)| ends_cell(rest[len]);
            let any_number = || fast_float2::parse_partial(rest).ok().filter(fills_cell);
            let (number, span, len) =
                match leading_decimal(rest).filter(fills_cell).or_else(any_number) {
                    Some((number, len)) => (number, 0..len, len),
                    _ if rest[0] == b'"' => {
                        let close = 1 + memchr::memchr(b'"', &rest[1..])?;
                        ends_cell(rest[close + 1]).then_some((f64::NAN, 1..close, close + 1))?
                    }
                    _ => rest
                        .iter()
                        .position(|&byte| ends_cell(byte))
                        .map(|len| (f64::NAN, 0..len, len))?,
                };
            self.numbers.push(number);
            self.spans.push(at + span.start..at + span.end);
            at += len + 1;
            if rest[len] != delimiter {
                return Some(at + usize::from(rest[len..].starts_with(b"\r\n")));
            }
        }
    }

    pub fn len(&self) -> usize {
        self.spans.len()
    }

    pub fn cell<'a>(&self, place: usize, text: &'a str) -> &'a str {
        &text[self.spans[place].clone()]
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn it_cuts_as_the_csv_crate_and_reads_as_the_standard_library(
            text in r#"[^\r\n\u{feff}]([0-9]{1,20}|[-+.eE,, "é\r\n]|inf|nan|NA|e-3[0-9]{2}){0,12}"#,
        ) {
            let (text, mut line) = (text + &"\n".repeat(40), PlainLine::default());
            if line.cut(text.as_bytes(), 0, b',').is_some() {
                let mut csv = csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes());
                let record = csv.records().next().unwrap().unwrap();
                let cells: Vec<_> = (0..line.len()).map(|place| line.cell(place, &text)).collect();
                prop_assert_eq!(&record, &cells);
                for (cell, number) in cells.iter().zip(&line.numbers).filter(|(_, x)| !x.is_nan()) {
                    prop_assert_eq!(cell.parse::<f64>().map(f64::to_bits), Ok(number.to_bits()));
                }
            }
        }
    }
}
