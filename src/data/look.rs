//! Tells measurements from text, identifiers and dates, by a column's name and cells.

use super::read::{is_missing, looks_numeric};
use super::roles::Why;

/// What a column's cells have been like so far.
#[derive(Clone, Default)]
pub struct Look {
    cells: usize,
    filled: usize,
    numbers: usize,
    has_fractions: bool,
    has_leading_zeros: bool,
    /// Whole numbers that could be yyyymmdd.
    dates: usize,
    last: Option<f64>,
    /// How many numbers were one more than the last, more, and less.
    counts_on: usize,
    rises: usize,
    falls: usize,
}

impl Look {
    pub fn add_text(&mut self, cell: &str, missing_words: &[String]) {
        let cell = cell.trim();
        let plain = cell.parse::<f64>().ok();
        if plain.is_some_and(f64::is_finite) || looks_numeric(cell) {
            self.has_leading_zeros |= cell.len() > 2
                && cell.starts_with('0')
                && cell.bytes().all(|byte| byte.is_ascii_digit());
            self.add_number(plain.unwrap_or(0.5));
        } else {
            self.cells += 1;
            self.filled +=
                usize::from(!is_missing(cell) && !missing_words.iter().any(|word| word == cell));
        }
    }

    pub fn add_number(&mut self, number: f64) {
        self.cells += 1;
        if !number.is_finite() {
            return;
        }
        (self.filled, self.numbers) = (self.filled + 1, self.numbers + 1);
        self.has_fractions = self.has_fractions || number.fract() != 0.0;
        if !self.has_fractions {
            let [year, month, day] =
                [number as u32 / 10_000, number as u32 / 100 % 100, number as u32 % 100];
            self.dates += usize::from(
                (1900..2100).contains(&year)
                    && (1..=12).contains(&month)
                    && (1..=31).contains(&day),
            );
        }
        if let Some(last) = self.last.replace(number) {
            self.counts_on += usize::from(number == last + 1.0);
            self.rises += usize::from(number > last);
            self.falls += usize::from(number < last);
        }
    }

    /// Whether no further number could make it a counter, an identifier or a time.
    pub fn is_measurement(&self) -> bool {
        self.has_fractions && self.falls > 0 && self.filled == self.cells
    }

    /// Why the column is no measurement, if it is none.
    pub fn judge(&self, name: &str) -> Option<Why> {
        /// Fewer numbers could be in order by chance.
        const ENOUGH: usize = 10;
        let (is_whole, steps) =
            (!self.has_fractions && self.numbers > 0, self.numbers.saturating_sub(1));
        let words = words(name);
        let is_named = |any: &[&str]| words.last().is_some_and(|last| any.contains(&last.as_str()));
        let is_in_order = self.numbers >= ENOUGH && self.falls == 0 && self.rises > 0;
        // A few stray words do not make a column text: they are errors. Nor do a few ids like
        // `12E4` make it numbers.
        if 4 * self.numbers < self.filled {
            Some(Why::Text)
        } else if self.cells > 0 && 2 * self.filled < self.cells {
            Some(Why::MostlyEmpty)
        } else if is_whole
            && is_named(&["id", "uid", "key", "serial", "barcode", "zip", "postcode"])
        {
            Some(Why::Identifier)
        } else if is_whole
            && (self.numbers >= ENOUGH && self.counts_on == steps
                || ["index", "level_0"].contains(&name))
        {
            Some(Why::Counter)
        } else if is_whole && self.dates == self.numbers
            || is_named(&["timestamp", "date", "datetime"])
            || words.len() == 1 && is_named(&["time"]) && is_in_order
        {
            Some(Why::Date)
        } else if is_whole
            && (self.has_leading_zeros || self.numbers >= 3 * ENOUGH && self.rises == steps)
        {
            Some(Why::Identifier)
        } else {
            None
        }
    }
}

/// `PatientID` and `patient_id` are both "patient", "id".
fn words(name: &str) -> Vec<String> {
    let (mut spaced, mut before) = (String::new(), ' ');
    for c in name.chars() {
        spaced.extend((c.is_uppercase() && before.is_lowercase()).then_some(' '));
        spaced.push(if c.is_alphanumeric() { c } else { ' ' });
        before = c;
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn judged(name: &str, cell: impl Fn(usize) -> String) -> Option<Why> {
        let mut look = Look::default();
        (0..40).for_each(|row| look.add_text(&cell(row), &[]));
        look.judge(name)
    }

    #[test]
    fn identifiers_and_dates_are_told_from_measurements() {
        let mixed = |row: usize| (row * 7 % 23 + 1).to_string();
        for name in ["age", "lipid", "body mass index", "reaction time", "time"] {
            assert_eq!(judged(name, mixed), None, "{name}");
        }
        for name in ["id", "PatientID", "sample_id"] {
            assert_eq!(judged(name, mixed), Some(Why::Identifier), "{name}");
        }
        assert_eq!(judged("x", |row| format!("{:05}", row * 7 % 23)), Some(Why::Identifier));
        assert_eq!(judged("x", |row| (row + 5).to_string()), Some(Why::Counter));
        assert_eq!(judged("x", |row| format!("202403{:02}", row % 28 + 1)), Some(Why::Date));
        assert_eq!(judged("x", |row| format!("{:02}.03.2024", row % 28 + 1)), Some(Why::Text));
        assert_eq!(judged("Time", |row| format!("{row}.25")), Some(Why::Date));
        assert_eq!(
            judged("x", |row| if row % 3 == 0 { mixed(row) } else { "NA".into() }),
            Some(Why::MostlyEmpty)
        );
        assert_eq!(judged("x", |row| if row == 3 { "oops".into() } else { mixed(row) }), None);
    }
}
