//! How a cell spells a number, or the lack of one.

use super::settings::Decimal;
use super::written::{MINUS, THOUSANDS_SEPARATORS, Written, is_same_unit, is_symbol, limit_in};
use crate::error::{Error, Result};
use crate::text::quoted;

/// The words for a missing value, in either case.
#[rustfmt::skip]
const MISSING: [&str; 39] = [
    "", "NA", "N/A", "n.a.", "#N/A", "#NA", "<NA>", "NaN", "NaT", "null", "None", "nil", "missing", "\\N", "?",
    ".", "-", "--", "–", "—", "#DIV/0!", "#VALUE!", "#NUM!", "#NULL!", "#REF!", "#NAME?", "1.#INF", "1.#IND", "∞",
    "#SPILL!", "#CALC!", "#BLOCKED!", "#UNKNOWN!", "#FIELD!", "#CONNECT!", "#BUSY!", "#PYTHON!", "#DATA!", "#GETTING_DATA",
];

/// For each first byte in lower case, a bit for each length that such a word has. Looking there first
/// saves about a tenth of the time that a file with names takes to read.
static MISSING_LENGTHS: [u32; 256] = {
    let mut lengths = [0; 256];
    let mut index = 0;
    while index < MISSING.len() {
        if let word @ [first, ..] = MISSING[index].as_bytes() {
            lengths[first.to_ascii_lowercase() as usize] |= 1 << word.len();
        }
        index += 1;
    }
    lengths
};

pub fn is_missing(cell: &str) -> bool {
    let cell = cell.trim();
    // The words for infinity may have a sign.
    let unsigned = match cell.strip_prefix('-') {
        Some(rest) if rest.starts_with(['1', '∞']) => rest,
        _ => cell,
    };
    let may_be_word = unsigned.bytes().next().is_none_or(|first| {
        let lengths = MISSING_LENGTHS[usize::from(first.to_ascii_lowercase())];
        lengths.unbounded_shr(unsigned.len() as u32) & 1 == 1
    });
    may_be_word && MISSING.iter().any(|word| unsigned.eq_ignore_ascii_case(word))
}

/// Whether the cell is a number with either decimal mark.
pub fn is_number(cell: &str) -> bool {
    let cell = cell.trim();
    parse_grouped(cell, Decimal::Point).is_some() || parse_grouped(cell, Decimal::Comma).is_some()
}

/// Whether someone meant the cell as a number, though it may not parse: "1,5", "$3", "12 %".
pub fn looks_numeric(cell: &str) -> bool {
    Notation::UNKNOWN.looks_numeric(cell)
}

/// Whether the cell gives only a limit, as `<17` does.
pub fn is_limit(cell: &str) -> bool {
    limit_in(cell).is_some_and(looks_numeric)
}

/// Whether there are other than three characters between two points, as in dates and versions.
fn has_irregular_points(cell: &str) -> bool {
    let Some((before_last, _)) = cell.rsplit_once('.') else { return false };
    before_last.split('.').skip(1).any(|group| group.len() != 3)
}

/// Parses a number with this decimal mark, and with or without separators of thousands.
pub fn parse_grouped(cell: &str, decimal: Decimal) -> Option<f64> {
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

/// How a column writes its numbers.
#[derive(Clone)]
pub struct Notation {
    /// The decimal mark, if the cells or the settings have shown which it is.
    pub mark: Option<Decimal>,
    /// The currency, per cent sign or unit of measurement that the cells share, or else empty.
    pub unit: String,
}

impl Notation {
    pub const UNKNOWN: &Self = &Self { mark: None, unit: String::new() };
    pub const POINT: &Self = &Self { mark: Some(Decimal::Point), unit: String::new() };

    /// Whether a bare number such as `1.234` is what it would be in a program's source. Beside
    /// percentages, 0.5 may stand for 50%.
    pub fn takes_bare_numbers(&self) -> bool {
        self.mark != Some(Decimal::Comma) && self.unit != "%"
    }

    /// Whether someone meant the cell as a number of this column, though it may not parse.
    pub fn looks_numeric(&self, cell: &str) -> bool {
        let cell = cell.trim();
        // Every cell of a column of names comes here, and this spares them the rest.
        let is_in_name = |byte: u8| byte.is_ascii() && byte != b'$';
        if self.unit.is_empty()
            && cell.starts_with(char::is_alphabetic)
            && cell.bytes().all(is_in_name)
        {
            return cell.eq_ignore_ascii_case("inf") || cell.eq_ignore_ascii_case("infinity");
        }
        if let Ok(number) = cell.parse::<f64>() {
            return !number.is_nan();
        }
        Written::split(cell).is_some_and(|Written { digits, unit, .. }| {
            // Ledgers write 12.50-, but 1- may as well be a grade.
            let may_be_grade =
                cell.strip_suffix('-').is_some_and(|rest| rest.parse::<u8>().is_ok());
            (self.takes_unit(unit) || is_symbol(unit))
                && !has_irregular_points(digits)
                && !may_be_grade
        })
    }

    fn takes_unit(&self, unit: &str) -> bool {
        unit.is_empty() || is_same_unit(unit, &self.unit)
    }

    /// The cell's number without its unit, or NaN if it is missing.
    pub fn parse(&self, cell: &str) -> Result<f64> {
        let cell = cell.trim();
        let bare = match self.mark {
            Some(Decimal::Comma) if cell.contains('.') => None,
            Some(Decimal::Comma) => fast_float2::parse(cell.replacen(',', ".", 1)).ok(),
            _ => fast_float2::parse::<f64, _>(cell).ok(),
        };
        match bare {
            Some(number) if self.unit != "%" || !number.is_normal() => Ok(number),
            _ => self.parse_unusual(cell),
        }
    }

    /// The limit in a cell such as `<17`.
    pub fn parse_limit(&self, cell: &str) -> Option<f64> {
        self.parse(limit_in(cell)?).ok().filter(|limit| limit.is_finite())
    }

    /// Reads missing values and numbers with separators or units, and says what is wrong with
    /// anything else.
    #[cold]
    fn parse_unusual(&self, cell: &str) -> Result<f64> {
        if is_missing(cell) {
            return Ok(f64::NAN);
        }
        let fault = |problem: &str| Err(Error::input(format!("{} {problem}", quoted(cell))));
        let written = match Written::split(cell) {
            Some(Written { unit: "", .. }) if self.unit == "%" => {
                return fault("has no per cent sign, unlike most of its column");
            }
            Some(written) if self.takes_unit(written.unit) => written,
            Some(written) if is_symbol(written.unit) || !self.unit.is_empty() => {
                return fault("is not in the unit of the rest of its column");
            }
            _ => return fault("is not a number"),
        };
        let with_point = parse_grouped(written.digits, Decimal::Point);
        let with_comma = parse_grouped(written.digits, Decimal::Comma);
        let magnitude = match self.mark {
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
        match magnitude {
            Some(magnitude) => Ok(if written.is_negative { -magnitude } else { magnitude }),
            None if with_point.is_some() => fault(
                "has a decimal point, but the file has decimal commas; data.decimal says which is meant",
            ),
            None if with_comma.is_some() => fault(
                "has a decimal comma, but the file has decimal points; data.decimal says which is meant",
            ),
            None => fault("is not a number"),
        }
    }
}

pub fn ambiguous(cell: &str) -> Error {
    Error::input(format!(
        "{} may have a decimal mark or a separator of thousands; set data.decimal to point or comma",
        quoted(cell.trim())
    ))
}
