//! Takes the numbers of some columns from a row of a file.

use super::sheet::Row;
use crate::error::Result;
use crate::exec::vectorised;
use crate::table::{LARGEST, too_large};
use crate::text::quoted;

pub struct Picker {
    pub places: Vec<usize>,
    pub names: Vec<String>,
    missing_words: Vec<String>,
    /// Those of them that are numbers, such as -999.
    missing_numbers: Vec<f64>,
    /// The places, in order, where true and false stand for 1 and 0.
    flags: Vec<usize>,
}

impl Picker {
    pub fn new(places: Vec<usize>, all_names: &[String], missing_words: &[String]) -> Self {
        Self {
            names: places.iter().map(|&place| all_names[place].clone()).collect(),
            places,
            missing_numbers: missing_words.iter().flat_map(|word| word.parse()).collect(),
            missing_words: missing_words.to_vec(),
            flags: Vec::new(),
        }
    }

    pub fn with_flags(self, mut flags: Vec<usize>) -> Self {
        flags.sort_unstable();
        Self { flags, ..self }
    }

    /// Fills `numbers`, with NaN for what is missing or infinite, and counts those.
    pub fn pick(&self, row: &dyn Row, numbers: &mut Vec<f64>) -> Result<usize> {
        numbers.clear();
        let at = |k: usize| format!("column {}", quoted(&self.names[k]));
        while let Err(error) = row.numbers(&self.places[numbers.len()..], numbers) {
            let place = self.places[numbers.len()];
            let (cell, is_flag) = (row.text(place), self.flags.binary_search(&place).is_ok());
            numbers.push(match cell.trim().to_lowercase().parse::<bool>() {
                _ if self.missing_words.iter().any(|word| word == cell.trim()) => f64::NAN,
                Ok(flag) if is_flag => flag.into(),
                _ => return Err(error.at(at(numbers.len()))),
            });
        }
        let is_plain = vectorised(
            #[inline(always)]
            || numbers.iter().fold(true, |all, number| all & (number.abs() <= LARGEST)),
        );
        if is_plain && self.missing_numbers.is_empty() {
            return Ok(0);
        }
        let mut missing = 0;
        for (k, number) in numbers.iter_mut().enumerate() {
            if !number.is_finite() || self.missing_numbers.contains(number) {
                (*number, missing) = (f64::NAN, missing + 1);
            }
            if number.abs() > LARGEST {
                return Err(too_large(*number).at(at(k)));
            }
        }
        Ok(missing)
    }
}
