//! How a cell spells a number, or the lack of one.

use super::settings::Decimal;
use crate::error::{Error, Result};
use crate::text::quoted;

/// The words for a missing value, in either case.
#[rustfmt::skip]
const MISSING: [&str; 29] = [
    "", "NA", "N/A", "n.a.", "#N/A", "#NA", "<NA>", "NaN", "NaT", "null", "None", "nil", "missing", "\\N", "?",
    ".", "-", "--", "–", "—", "#DIV/0!", "#VALUE!", "#NUM!", "#NULL!", "#REF!", "#NAME?", "1.#INF", "1.#IND", "∞",
];

/// What people write in and around numbers, besides spaces.
const DECORATIONS: &str = ",.'’%$€£¥()";
/// What may separate thousands, besides a point or a comma: apostrophes, and spaces of four kinds.
const THOUSANDS_SEPARATORS: &str = "'’ \u{a0}\u{202f}\u{2009}";
/// The typographic minus sign.
const MINUS: char = '−';

pub fn is_missing(cell: &str) -> bool {
    let cell = cell.trim();
    // The words for infinity may have a sign.
    let unsigned = match cell.strip_prefix('-') {
        Some(rest) if rest.starts_with(['1', '∞']) => rest,
        _ => cell,
    };
    MISSING.iter().any(|word| unsigned.eq_ignore_ascii_case(word))
}

/// Whether the cell is a number with either decimal mark.
pub fn is_number(cell: &str) -> bool {
    let cell = cell.trim();
    parse_grouped(cell, Decimal::Point).is_some() || parse_grouped(cell, Decimal::Comma).is_some()
}

/// Whether someone meant the cell as a number, though it may not parse: "1,5", "$3", "12 %".
pub fn looks_numeric(cell: &str) -> bool {
    let cell = cell.trim();
    if cell.starts_with(char::is_alphabetic) {
        return cell.parse::<f64>().is_ok_and(f64::is_infinite);
    }
    if cell.parse::<f64>().is_ok() {
        return true;
    }
    let is_decoration = |c: char| c.is_whitespace() || DECORATIONS.contains(c);
    let bare = cell.replace(is_decoration, "").replace(MINUS, "-");
    bare.parse::<f64>().is_ok() && !has_irregular_points(cell)
}

/// Whether there are other than three characters between two points, as in dates and versions.
fn has_irregular_points(cell: &str) -> bool {
    let Some((before_last, _)) = cell.rsplit_once('.') else { return false };
    before_last.split('.').skip(1).any(|group| group.len() != 3)
}

/// Parses a number with this decimal mark, and with or without separators of thousands.
fn parse_grouped(cell: &str, decimal: Decimal) -> Option<f64> {
    let (mark, other_mark) = match decimal {
        Decimal::Point => ('.', ','),
        Decimal::Comma => (',', '.'),
    };
    let is_separator = |c: char| c == other_mark || THOUSANDS_SEPARATORS.contains(c);
    let cell = cell.replace(MINUS, "-");
    let unsigned = cell.strip_prefix(['-', '+']).unwrap_or(&cell);
    let (whole, fraction) = unsigned.split_once(mark).unwrap_or((unsigned, ""));
    let groups: Vec<&str> = whole.split(is_separator).collect();
    if !is_valid_grouping(&groups, decimal) || fraction.contains(is_separator) {
        return None;
    }
    cell.replace(is_separator, "").replacen(mark, ".", 1).parse().ok()
}

/// Whether these groups of digits could be a whole number that was split at its thousands.
fn is_valid_grouping(groups: &[&str], decimal: Decimal) -> bool {
    let [first, middle @ .., last] = groups else { return true };
    let all_have_len = |len: usize| middle.iter().all(|group| group.len() == len);
    // India groups by two above the thousands, as in 12,34,567.8.
    let is_regular = all_have_len(3) || (decimal == Decimal::Point && all_have_len(2));
    is_regular && (1..=3).contains(&first.len()) && !first.starts_with('0') && last.len() == 3
}

/// A column's decimal mark, if its cells or the settings have shown which it is.
#[derive(Clone, Copy, PartialEq)]
pub struct Notation(pub Option<Decimal>);

impl Notation {
    pub const UNKNOWN: Self = Self(None);
    pub const POINT: Self = Self(Some(Decimal::Point));
    pub const COMMA: Self = Self(Some(Decimal::Comma));

    /// The cell's number, or NaN if it is missing.
    pub fn parse(self, cell: &str) -> Result<f64> {
        let cell = cell.trim();
        let plain = match self {
            Self::COMMA if cell.contains('.') => None,
            Self::COMMA => fast_float2::parse(cell.replacen(',', ".", 1)).ok(),
            _ => fast_float2::parse(cell).ok(),
        };
        match plain {
            Some(number) => Ok(number),
            None => self.parse_unusual(cell),
        }
    }

    /// Reads missing values and numbers with separators, and says what is wrong with anything else.
    #[cold]
    fn parse_unusual(self, cell: &str) -> Result<f64> {
        if is_missing(cell) {
            return Ok(f64::NAN);
        }
        let with_point = parse_grouped(cell, Decimal::Point);
        let with_comma = parse_grouped(cell, Decimal::Comma);
        let number = match self.0 {
            Some(Decimal::Point) => with_point,
            Some(Decimal::Comma) => with_comma,
            None => {
                let has_two_readings = with_point.zip(with_comma).is_some_and(|(a, b)| a != b);
                if has_two_readings && cell.contains(',') {
                    return Err(ambiguous(cell));
                }
                with_point.or(with_comma)
            }
        };
        if let Some(number) = number {
            return Ok(number);
        }
        let problem = if with_point.is_some() {
            "has a decimal point, but the file has decimal commas; data.decimal says which is meant"
        } else if with_comma.is_some() {
            "has a decimal comma, but the file has decimal points; data.decimal says which is meant"
        } else if looks_numeric(cell) {
            "is not a plain number; write it without units, or keep the column out of the search with --exclude"
        } else {
            "is not a number; correct it, name it in data.missing_words, or keep the column out of the search with --exclude"
        };
        Err(Error::input(format!("{} {problem}", quoted(cell))))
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
pub struct DecimalEvidence<'a> {
    /// How many cells are numbers only with a decimal point, and how many only with a comma.
    points: usize,
    commas: usize,
    /// The last cell like 1.234, which is also how a German spreadsheet writes a whole number.
    pub ambiguous_cell: Option<&'a str>,
}

impl<'a> DecimalEvidence<'a> {
    pub fn of(cells: impl Iterator<Item = &'a str>) -> Self {
        let mut evidence = Self::default();
        for cell in cells {
            if cell.bytes().any(|byte| byte == b',' || byte == b'.') {
                evidence.add(cell.trim());
            }
        }
        evidence
    }

    fn add(&mut self, cell: &'a str) {
        if cell.parse::<f64>().is_ok() {
            // This quick test spares most cells the slow parse.
            let could_be_thousands = cell.len() >= 5 && cell.as_bytes()[cell.len() - 4] == b'.';
            if could_be_thousands && parse_grouped(cell, Decimal::Comma).is_some() {
                self.ambiguous_cell = Some(cell);
            } else {
                self.points += 1;
            }
        } else if looks_numeric(cell) {
            match (parse_grouped(cell, Decimal::Point), parse_grouped(cell, Decimal::Comma)) {
                (Some(_), None) => self.points += 1,
                (None, Some(_)) => self.commas += 1,
                _ => {}
            }
        }
    }

    /// The counts of several columns together.
    pub fn sum(columns: &[Self]) -> Self {
        Self {
            points: columns.iter().map(|column| column.points).sum(),
            commas: columns.iter().map(|column| column.commas).sum(),
            ambiguous_cell: None,
        }
    }

    /// The mark that more cells show, if any show one.
    pub fn likeliest_mark(self) -> Option<Decimal> {
        if self.commas > self.points {
            Some(Decimal::Comma)
        } else if self.points > 0 {
            Some(Decimal::Point)
        } else {
            None
        }
    }
}
