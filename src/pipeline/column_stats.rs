//! Tells measurements from text, identifiers and dates, by a column's name and cells.

use std::collections::HashSet;

use super::role::ColumnRole;
use crate::error::Result;
use crate::read::{ColumnType, Notation, Sheet, is_missing};

/// In a table with fewer rows a level than this, any column has few levels.
pub const FEWEST_ROWS_PER_LEVEL: usize = 4;

/// Fewer numbers than this could be in order by chance.
const FEWEST_IN_ORDER: usize = 10;
/// A column that only ever rises is taken for an identifier, whatever its name, from this many
/// numbers on. It needs more proof than a counter, since a small table may be sorted by a count.
const FEWEST_RISING_IDS: usize = 30;

/// A whole number is long from nine digits on. Counts of eight digits are common measurements.
const SMALLEST_LONG_MEAN: f64 = 1e8;
/// Whether long numbers are ids is judged by this many of them, which are at least this large.
const LONG_NUMBERS_COMPARED: usize = 1000;
const SMALLEST_COMPARED: f64 = 1e5;
/// They are nearly unique if this share of them differ.
const UNIQUE_SHARE: f64 = 0.9;

const ID_WORDS: [&str; 7] = ["id", "uid", "key", "serial", "barcode", "zip", "postcode"];
const DATE_WORDS: [&str; 3] = ["timestamp", "date", "datetime"];
/// The names that pandas gives to an index that was reset.
const COUNTER_NAMES: [&str; 2] = ["index", "level_0"];

/// What a column's cells have been like so far.
#[derive(Clone, Default)]
pub struct ColumnStats {
    cells: usize,
    /// How many cells are not missing.
    filled: usize,
    numbers: usize,
    has_fractions: bool,
    has_leading_zeros: bool,
    /// How many whole numbers could be dates, written as yyyymmdd.
    dates: usize,
    last: Option<f64>,
    /// How many numbers were exactly one more than the number before them.
    increments: usize,
    /// How many were more than the number before them.
    rises: usize,
    /// How many were less.
    falls: usize,
    /// How many cells are `true` or `false`.
    booleans: usize,
    /// How many cells are words, a hash of the first, and whether any other differs from it.
    words: usize,
    first_word: Option<u64>,
    has_different_words: bool,
    long: LongNumbers,
}

/// The first large whole numbers of a column.
#[derive(Clone, Default)]
struct LongNumbers {
    count: usize,
    /// How many smaller numbers came among them.
    others: usize,
    sum: f64,
    largest: f64,
    /// How many are multiples of 100, as rounded amounts are.
    rounded: usize,
    /// Hashes of their text, since f64 cannot tell all 64-bit ids apart.
    distinct: HashSet<u64>,
}

impl LongNumbers {
    fn add(&mut self, magnitude: f64, hash: impl FnOnce() -> u64) {
        if self.count == LONG_NUMBERS_COMPARED {
            return;
        }
        if magnitude < SMALLEST_COMPARED {
            self.others += 1;
            return;
        }
        self.count += 1;
        self.sum += magnitude;
        self.largest = self.largest.max(magnitude);
        self.rounded += usize::from(magnitude % 100.0 == 0.0);
        self.distinct.insert(hash());
    }

    /// Ids fill their range evenly, so their mean is at least half of the largest. Amounts, such as
    /// revenues, have a long tail. Beyond 64 bits, any f64 is whole.
    fn are_ids(&self) -> bool {
        let all = (self.count + self.others) as f64;
        let mean = self.sum / all;
        self.count >= FEWEST_IN_ORDER
            && mean >= SMALLEST_LONG_MEAN.max(self.largest / 3.0)
            && self.largest <= u64::MAX as f64
            && 2 * self.rounded < self.count
            && self.distinct.len() as f64 >= UNIQUE_SHARE * all
    }
}

impl ColumnStats {
    /// The statistics of every column, from the file's first rows.
    pub fn of_head(sheet: &Sheet, missing_words: &[String]) -> Result<Vec<Self>> {
        let mut stats = vec![Self::default(); sheet.names.len()];
        let has_numbers = |column: usize| sheet.types[column] == ColumnType::Numbers;
        // These have their roles whatever they hold, and may be tens of thousands.
        let is_known =
            |column| matches!(sheet.types[column], ColumnType::Matrix | ColumnType::Blank);
        let mut undecided: Vec<_> = (0..stats.len()).filter(|&column| !is_known(column)).collect();
        sheet.for_each_head_row(&mut |row| {
            for &column in &undecided {
                if has_numbers(column) {
                    stats[column].add_number(row.number(column)?, || hash(&row.text(column)));
                } else {
                    stats[column].add_text(
                        &row.text(column),
                        sheet.notation(column),
                        missing_words,
                    );
                }
            }
            undecided.retain(|&column| !(has_numbers(column) && stats[column].is_measurement()));
            Ok(())
        })?;
        Ok(stats)
    }

    pub fn add_text(&mut self, cell: &str, notation: &Notation, missing_words: &[String]) {
        /// Stands for a number such as `1,5`, whose value depends on the file's decimal mark.
        const SOME_FRACTION: f64 = 0.5;
        let cell = cell.trim();
        let plain = cell.parse::<f64>().ok();
        if plain.is_some_and(f64::is_finite) || notation.looks_numeric(cell) {
            self.has_leading_zeros |= cell.len() > 2
                && cell.starts_with('0')
                && cell.bytes().all(|byte| byte.is_ascii_digit());
            self.add_number(plain.unwrap_or(SOME_FRACTION), || hash(cell));
            return;
        }
        self.cells += 1;
        if !is_missing(cell) && !missing_words.iter().any(|word| word == cell) {
            self.filled += 1;
            if notation.parse_limit(cell).is_none() {
                self.words += 1;
                self.has_different_words = self.has_different_words
                    || *self.first_word.get_or_insert_with(|| hash(cell)) != hash(cell);
            }
            self.booleans +=
                usize::from(["true", "false"].iter().any(|word| cell.eq_ignore_ascii_case(word)));
        }
    }

    fn add_number(&mut self, number: f64, hash_of_text: impl FnOnce() -> u64) {
        self.cells += 1;
        if !number.is_finite() {
            return;
        }
        self.filled += 1;
        self.numbers += 1;
        self.has_fractions = self.has_fractions || number.fract() != 0.0;
        if !self.has_fractions {
            self.dates += usize::from(is_yyyymmdd(number as u32));
            self.long.add(number.abs(), hash_of_text);
        }
        if let Some(last) = self.last.replace(number) {
            self.increments += usize::from(number == last + 1.0);
            self.rises += usize::from(number > last);
            self.falls += usize::from(number < last);
        }
    }

    /// The share of the cells so far that are missing.
    pub fn missing_share(&self) -> f64 {
        (self.cells - self.filled) as f64 / self.cells.max(1) as f64
    }

    /// Whether no further number could make it a counter, an identifier or a time.
    fn is_measurement(&self) -> bool {
        self.has_fractions && self.falls > 0 && self.filled == self.cells
    }

    /// A few stray words do not make a column text: they are errors. Nor do a few ids like `12E4`
    /// make it numbers. In between, one word is likely to stand for a missing value, and several
    /// for categories, as in `4`, `front` and `rear`.
    pub fn is_text(&self) -> bool {
        4 * self.numbers < self.filled || (self.has_different_words && 2 * self.words > self.filled)
    }

    /// Whether it is text other than `true` and `false`, which are read as 1 and 0.
    pub fn has_categories(&self) -> bool {
        self.is_text() && self.booleans + self.numbers < self.filled
    }

    /// Whether it holds long whole numbers that are nearly unique.
    pub fn has_long_ids(&self) -> bool {
        !self.has_fractions && self.long.are_ids()
    }

    /// The role that a column with these cells and this name seems to have.
    pub fn role(&self, name: &str) -> ColumnRole {
        if self.is_text() {
            return ColumnRole::Text;
        }
        if 2 * self.filled < self.cells {
            return ColumnRole::MostlyEmpty;
        }
        let words = words(name);
        let ends_in = |any: &[&str]| words.last().is_some_and(|last| any.contains(&last.as_str()));
        let is_whole = !self.has_fractions && self.numbers > 0;
        let steps = self.numbers.saturating_sub(1);
        let counts_up = self.numbers >= FEWEST_IN_ORDER && self.increments == steps;
        let never_falls = self.numbers >= FEWEST_IN_ORDER && self.falls == 0 && self.rises > 0;
        let always_rises = self.numbers >= FEWEST_RISING_IDS && self.rises == steps;
        let is_date = (is_whole && self.dates == self.numbers) || ends_in(&DATE_WORDS);
        let is_clock = words == ["time"] && never_falls;

        if is_whole && ends_in(&ID_WORDS) {
            ColumnRole::Identifier
        } else if is_whole && (counts_up || COUNTER_NAMES.contains(&name)) {
            ColumnRole::Counter
        } else if is_date || is_clock {
            ColumnRole::Date
        } else if is_whole && (self.has_leading_zeros || always_rises || self.has_long_ids()) {
            ColumnRole::Identifier
        } else {
            ColumnRole::Searched
        }
    }
}

fn hash(text: &str) -> u64 {
    xxhash_rust::xxh3::xxh3_64(text.as_bytes())
}

fn is_yyyymmdd(number: u32) -> bool {
    let (year, month, day) = (number / 10_000, number / 100 % 100, number % 100);
    (1900..2100).contains(&year) && (1..=12).contains(&month) && (1..=31).contains(&day)
}

/// The words of a name, in lower case: `PatientID` and `patient_id` are both "patient", "id".
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut before = ' ';
    for character in name.chars() {
        if character.is_uppercase() && before.is_lowercase() {
            spaced.push(' ');
        }
        spaced.push(if character.is_alphanumeric() { character } else { ' ' });
        before = character;
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn role_of(name: &str, cell: impl Fn(usize) -> String) -> ColumnRole {
        let mut stats = ColumnStats::default();
        for row in 0..40 {
            stats.add_text(&cell(row), Notation::POINT, &[]);
        }
        stats.role(name)
    }

    #[test]
    fn identifiers_and_dates_are_told_from_measurements() {
        let mixed = |row: usize| (row * 7 % 23 + 1).to_string();
        for name in ["age", "lipid", "body mass index", "reaction time", "time"] {
            assert_eq!(role_of(name, mixed), ColumnRole::Searched, "{name}");
        }
        for name in ["id", "PatientID", "sample_id"] {
            assert_eq!(role_of(name, mixed), ColumnRole::Identifier, "{name}");
        }
        assert_eq!(role_of("x", |row| format!("{:05}", row * 7 % 23)), ColumnRole::Identifier);
        assert_eq!(role_of("x", |row| (row + 5).to_string()), ColumnRole::Counter);
        assert_eq!(role_of("x", |row| format!("202403{:02}", row % 28 + 1)), ColumnRole::Date);
        assert_eq!(role_of("x", |row| format!("{:02}.03.2024", row % 28 + 1)), ColumnRole::Text);
        assert_eq!(role_of("Time", |row| format!("{row}.25")), ColumnRole::Date);
        assert_eq!(
            role_of("x", |row| if row % 3 == 0 { mixed(row) } else { "NA".into() }),
            ColumnRole::MostlyEmpty
        );
        assert_eq!(
            role_of("x", |row| if row == 3 { "oops".into() } else { mixed(row) }),
            ColumnRole::Searched
        );
    }
}
