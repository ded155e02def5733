//! How a cell spells a number, or the lack of one.

use super::settings::Decimal;
use crate::error::{Error, Result};
use crate::text::quoted;

#[rustfmt::skip]
const MISSING: [&str; 29] = [
    "", "NA", "N/A", "n.a.", "#N/A", "#NA", "<NA>", "NaN", "NaT", "null", "None", "nil", "missing", "\\N", "?",
    ".", "-", "--", "–", "—", "#DIV/0!", "#VALUE!", "#NUM!", "#NULL!", "#REF!", "#NAME?", "1.#INF", "1.#IND", "∞",
];

pub fn is_missing(cell: &str) -> bool {
    let cell = cell.trim();
    let unsigned =
        cell.strip_prefix('-').filter(|rest| rest.starts_with(['1', '∞'])).unwrap_or(cell);
    MISSING.iter().any(|word| unsigned.eq_ignore_ascii_case(word))
}

/// In any notation that can be read.
pub fn is_number(cell: &str) -> bool {
    [Decimal::Point, Decimal::Comma].into_iter().any(|mark| mark.parse(cell.trim()).is_some())
}

/// Whether someone meant the cell as a number, though it may not parse: "1,5", "$3", "12 %".
pub fn looks_numeric(cell: &str) -> bool {
    let cell = cell.trim();
    if cell.starts_with(char::is_alphabetic) {
        return cell.parse::<f64>().is_ok_and(f64::is_infinite);
    }
    let is_dressing = |c: char| c.is_whitespace() || ",.'’%$€£¥()".contains(c);
    let bare = || cell.replace(is_dressing, "").replace('−', "-");
    // Nor are dates, versions and addresses numbers.
    let is_dotted = || {
        cell.rsplit_once('.')
            .is_some_and(|(before, _)| before.split('.').skip(1).any(|part| part.len() != 3))
    };
    cell.parse::<f64>().is_ok() || (bare().parse::<f64>().is_ok() && !is_dotted())
}

impl Decimal {
    /// With or without separators of thousands.
    fn parse(self, cell: &str) -> Option<f64> {
        let (mark, other) = if self == Self::Point { ('.', ',') } else { (',', '.') };
        let cell = cell.replace('−', "-");
        let unsigned = cell.strip_prefix(['-', '+']).unwrap_or(&cell);
        let (whole, fraction) = unsigned.split_once(mark).unwrap_or((unsigned, ""));
        let separates = |c: char| c == other || " '’\u{a0}\u{202f}\u{2009}".contains(c);
        let groups: Vec<_> = whole.split(separates).collect();
        let is_grouped = match &groups[..] {
            // India groups by two above the thousands.
            [first, between @ .., last] => {
                (1..=3).contains(&first.len())
                    && !first.starts_with('0')
                    && last.len() == 3
                    && [2, 3].iter().any(|&len| between.iter().all(|group| group.len() == len))
                    && (self == Self::Point || between.iter().all(|group| group.len() == 3))
            }
            _ => true,
        };
        let plain = || cell.replace(separates, "").replacen(mark, ".", 1).parse().ok();
        (is_grouped && !fraction.contains(separates)).then(plain).flatten()
    }
}

/// A column's decimal mark; `None` while nothing has shown which it is.
#[derive(Clone, Copy, PartialEq)]
pub struct Notation(pub Option<Decimal>);

impl Notation {
    pub const POINT: Self = Self(Some(Decimal::Point));
    pub const COMMA: Self = Self(Some(Decimal::Comma));

    /// NaN for a missing value.
    pub fn parse(self, cell: &str) -> Result<f64> {
        let cell = cell.trim();
        let plain = match self.0 {
            Some(Decimal::Comma) if cell.contains('.') => None,
            Some(Decimal::Comma) => cell.replacen(',', ".", 1).parse().ok(),
            _ => cell.parse().ok(),
        };
        plain.map_or_else(|| self.dressed(cell), Ok)
    }

    #[cold]
    fn dressed(self, cell: &str) -> Result<f64> {
        if is_missing(cell) {
            return Ok(f64::NAN);
        }
        let fault = match (self.0, Decimal::Point.parse(cell), Decimal::Comma.parse(cell)) {
            (None, Some(point), Some(comma)) if point != comma && cell.contains(',') => {
                return Err(ambiguous(cell));
            }
            (None | Some(Decimal::Point), Some(number), _)
            | (None | Some(Decimal::Comma), _, Some(number)) => {
                return Ok(number);
            }
            (_, Some(_), _) => {
                "has a decimal point, but the file has decimal commas; data.decimal says which is meant"
            }
            (_, _, Some(_)) => {
                "has a decimal comma, but the file has decimal points; data.decimal says which is meant"
            }
            _ if looks_numeric(cell) => {
                "is not a plain number; write it without units, or keep the column out of the search with --exclude"
            }
            _ => {
                "is not a number; correct it, name it in data.missing_words, or keep the column out of the search with --exclude"
            }
        };
        Err(Error::input(format!("{} {fault}", quoted(cell))))
    }
}

pub fn ambiguous(cell: &str) -> Error {
    Error::input(format!(
        "{} may have a decimal mark or a separator of thousands; set data.decimal to point or comma",
        quoted(cell.trim())
    ))
}

/// What some cells show of their decimal mark.
#[derive(Clone, Copy, Default)]
pub struct Votes<'a> {
    point: usize,
    comma: usize,
    /// A cell like 1.234, which is how a German spreadsheet writes a whole number too.
    pub dotted: Option<&'a str>,
}

impl<'a> Votes<'a> {
    pub fn of(cells: impl Iterator<Item = &'a str>) -> Self {
        let mut votes = Self::default();
        let has_mark = |cell: &&str| cell.bytes().any(|byte| byte == b',' || byte == b'.');
        for cell in cells.filter(has_mark).map(str::trim) {
            let is_plain = cell.parse::<f64>().is_ok();
            if !is_plain && !looks_numeric(cell) {
                continue;
            }
            let could_be_thousands = cell.len() >= 5 && cell.as_bytes()[cell.len() - 4] == b'.';
            let by_comma =
                (!is_plain || could_be_thousands) && Decimal::Comma.parse(cell).is_some();
            match (is_plain || Decimal::Point.parse(cell).is_some(), by_comma) {
                (true, false) => votes.point += 1,
                (false, true) => votes.comma += 1,
                (true, true) if is_plain => votes.dotted = Some(cell),
                _ => {}
            }
        }
        votes
    }

    pub fn sum(all: &[Self]) -> Self {
        let (point, comma) =
            all.iter().fold((0, 0), |sum, votes| (sum.0 + votes.point, sum.1 + votes.comma));
        Self { point, comma, ..Self::default() }
    }

    pub fn winner(self) -> Option<Decimal> {
        let more = if self.comma > self.point { Decimal::Comma } else { Decimal::Point };
        (self.point + self.comma > 0).then_some(more)
    }
}
