//! Works out how a column writes its numbers, from its first cells.

use super::notation::{is_missing, parse_grouped};
use super::settings::Decimal;
use super::written::{Written, is_currency_symbol, is_same_unit, is_symbol, limit_in};

/// Letters after the numbers are a unit only if at most one cell in this many is anything else.
/// Otherwise the column is taken for categories, such as `2 years` and `10+ years`.
const CELLS_PER_EXCEPTION: usize = 20;

/// The unit that a column's cells share. It is empty if they share none.
pub fn shared_unit<'a>(cells: impl Iterator<Item = &'a str>) -> &'a str {
    let mut unit = "";
    let mut with_unit = 0;
    let mut bare = 0;
    let mut words = 0;
    let mut looks_like_ids = true;
    for cell in cells {
        if cell.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'-')) {
            // A zero often goes without its unit, and a dash is a missing value.
            bare += usize::from(cell.bytes().any(|byte| byte > b'0'));
            continue;
        }
        let limit = limit_in(cell);
        match Written::split(limit.unwrap_or(cell)) {
            None => words += usize::from(!is_missing(cell)),
            Some(Written { unit: "", .. }) => bare += 1,
            Some(written) if unit.is_empty() || is_same_unit(unit, written.unit) => {
                unit = written.unit;
                with_unit += usize::from(limit.is_none());
                looks_like_ids &= looks_like_id(cell.trim(), &written);
            }
            // The other currency is then reported in the cell that has it.
            Some(_) if is_symbol(unit) => {}
            Some(_) => return "",
        }
    }
    let is_shared = match unit {
        // Accountants write the currency on the first line alone.
        _ if is_currency_symbol(unit) => true,
        _ if is_symbol(unit) => with_unit > bare,
        _ => with_unit > bare && with_unit >= CELLS_PER_EXCEPTION * words && !looks_like_ids,
    };
    if is_shared { unit } else { "" }
}

/// Whether it is a whole number with a capital right after it, such as `1042A`.
fn looks_like_id(cell: &str, written: &Written<'_>) -> bool {
    let suffix = cell.trim_start_matches(|c: char| c.is_ascii_digit());
    suffix == written.unit && suffix.starts_with(char::is_uppercase)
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
    /// `unit` is the one that the cells share, if any.
    pub fn of(cells: impl Iterator<Item = &'a str>, unit: &str) -> Self {
        let mut evidence = Self::default();
        for cell in cells {
            if cell.bytes().any(|byte| byte == b',' || byte == b'.') {
                evidence.add(cell.trim(), unit);
            }
        }
        evidence
    }

    fn add(&mut self, cell: &'a str, unit: &str) {
        // This quick test spares most cells the slow parse.
        let could_be_thousands = cell.len() >= 5 && cell.as_bytes()[cell.len() - 4] == b'.';
        if !could_be_thousands && cell.parse::<f64>().is_ok() {
            self.points += 1;
            return;
        }
        let Some(written) = Written::split(limit_in(cell).unwrap_or(cell)) else { return };
        if !(written.unit.is_empty() || is_symbol(written.unit) || is_same_unit(written.unit, unit))
        {
            return;
        }
        let digits = written.digits;
        let has_point = digits.parse::<f64>().is_ok();
        let with_point = has_point || parse_grouped(digits, Decimal::Point).is_some();
        match (with_point, parse_grouped(digits, Decimal::Comma).is_some()) {
            (true, false) => self.points += 1,
            (false, true) => self.commas += 1,
            (true, true) if has_point && digits.contains('.') => self.ambiguous_cell = Some(cell),
            _ => {}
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
