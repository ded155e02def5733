//! The words with which people label a line that sums up the rows above it.

const TOTALS: [&str; 8] = ["total", "totals", "sum", "summe", "gesamt", "totale", "totaal", "合計"];
/// No category is called this, as one may be called `Total`.
const CERTAIN_TOTALS: [&str; 5] =
    ["subtotal", "sub-total", "sub total", "grand total", "zwischensumme"];
const AVERAGES: [&str; 4] = ["mean", "average", "avg", "mittelwert"];
#[rustfmt::skip]
const OTHER_STATISTICS: [&str; 14] = [
    "median", "sd", "std", "stdev", "std dev", "variance", "min", "max", "minimum", "maximum", "count", "n", "rows",
    "records",
];

#[derive(Clone, Copy, PartialEq)]
pub enum SummaryLabel {
    /// Such as `Subtotal`.
    CertainTotal,
    /// Such as `Total`.
    Total,
    /// Such as `East Total`, but also a name such as `Total Raisin Bran`.
    QualifiedTotal,
    Average,
    /// Such as `SD` or `Max`, which may as well be a state or a name.
    OtherStatistic,
}

impl SummaryLabel {
    /// A quick test that every label of totals passes, and few other cells do.
    #[inline]
    pub fn may_be_of_totals(cell: &str) -> bool {
        let lower = |byte: u8| byte | 0x20;
        let is_part = |part: &[u8]| {
            matches!(&[lower(part[0]), lower(part[1]), lower(part[2])], b"tot" | b"sum" | b"sam")
        };
        !cell.is_ascii() || cell.as_bytes().windows(3).any(is_part)
    }

    pub fn of(cell: &str) -> Option<Self> {
        let cell = cell.trim().trim_end_matches([':', '.']);
        let is_in =
            |text: &str, words: &[&str]| words.iter().any(|word| text.eq_ignore_ascii_case(word));
        let has_word_of = |words: &[&str]| {
            cell.split_once(' ').is_some_and(|(first, _)| is_in(first, words))
                || cell.rsplit_once(' ').is_some_and(|(_, last)| is_in(last, words))
        };
        if is_in(cell, &CERTAIN_TOTALS) || has_word_of(&CERTAIN_TOTALS) {
            Some(Self::CertainTotal)
        } else if is_in(cell, &TOTALS) {
            Some(Self::Total)
        } else if has_word_of(&TOTALS) {
            Some(Self::QualifiedTotal)
        } else if is_in(cell, &AVERAGES) {
            Some(Self::Average)
        } else {
            is_in(cell, &OTHER_STATISTICS).then_some(Self::OtherStatistic)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_test_passes_every_label_of_totals() {
        for label in TOTALS.into_iter().chain(CERTAIN_TOTALS) {
            assert!(SummaryLabel::may_be_of_totals(&label.to_uppercase()), "{label}");
        }
    }
}
