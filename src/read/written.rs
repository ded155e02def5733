//! Takes apart a number as people write it, such as `$(1,200.50)`, `12 %`, `5.5 kg` or `<17`.

/// The typographic minus sign.
pub const MINUS: char = '−';
/// What may separate thousands, besides a point or a comma: apostrophes, and spaces of four kinds.
pub const THOUSANDS_SEPARATORS: &str = "'’ \u{a0}\u{202f}\u{2009}";

const CURRENCY_SIGNS: &str = "$€£¥₹₩₽₺₪₫₴₦₱฿¢";
/// The letters that may stand before an amount. Any other word there makes the cell a name.
#[rustfmt::skip]
const CURRENCY_CODES: [&str; 18] = [
    "USD", "EUR", "GBP", "CHF", "JPY", "CNY", "CAD", "AUD", "NZD", "INR", "BRL", "MXN", "SEK", "NOK", "DKK", "PLN",
    "kr", "Rs",
];
/// These follow a number without being units, as in `3rd` and `9 am`.
const NOT_UNITS: [&str; 6] = ["st", "nd", "rd", "th", "am", "pm"];
/// The most characters in a unit. `mL/min/1.73m2` has this many.
const LONGEST_UNIT: usize = 13;

/// The parts of a written number.
pub struct Written<'a> {
    /// The digits, with any separators and exponent, and with no sign.
    pub digits: &'a str,
    pub is_negative: bool,
    /// The currency, per cent sign or unit of measurement. It is empty if there is none.
    pub unit: &'a str,
}

impl<'a> Written<'a> {
    /// The parts of a cell, unless it is no number with at most one sign and one unit.
    pub fn split(cell: &'a str) -> Option<Self> {
        let cell = cell.trim();
        let Some(first_digit) = cell.bytes().position(|byte| byte.is_ascii_digit()) else {
            return Self::accountants_zero(cell);
        };
        let start = first_digit - usize::from(cell[..first_digit].ends_with(['.', ',']));
        let (before, rest) = cell.split_at(start);
        let (digits, after) = rest.split_at(len_of_digits(rest));

        let unit = match (without_signs(before), without_signs(after)) {
            ("", "") => "",
            ("", suffix) if is_symbol(suffix) || is_unit_of_measurement(suffix) => suffix,
            (prefix, "") if is_currency_symbol(prefix) => prefix,
            // Without the space it is a name, such as that of the gene CAD1.
            (prefix, "") if CURRENCY_CODES.contains(&prefix) && !before.ends_with(prefix) => prefix,
            _ => return None,
        };
        let is_negative = match (sole_sign(before, unit)?, sole_sign(after, unit)?) {
            (' ' | '+', ' ') => false,
            ('-', ' ') | ('(', ')') | (' ', '-') => true,
            _ => return None,
        };
        Some(Self { digits, is_negative, unit })
    }

    /// A spreadsheet's accounting format writes 0 as `$ -`.
    fn accountants_zero(cell: &'a str) -> Option<Self> {
        let unit = cell.strip_suffix('-').or(cell.strip_prefix('-'))?.trim();
        is_currency_symbol(unit).then_some(Self { digits: "0", is_negative: false, unit })
    }
}

/// The number in a cell that gives only a limit, such as `<17` or `≥ 5000`.
pub fn limit_in(cell: &str) -> Option<&str> {
    let rest = cell.trim_start().strip_prefix(['<', '>', '≤', '≥'])?;
    Some(rest.strip_prefix('=').unwrap_or(rest))
}

/// Whether the unit is a currency or per cent sign. Unlike letters, those show by themselves that
/// a cell is meant as a number.
pub fn is_symbol(unit: &str) -> bool {
    unit == "%" || unit == "‰" || is_currency_symbol(unit)
}

/// Whether two units are the same, as `year` and `years` are, and `m` and `ms` are not.
pub fn is_same_unit(a: &str, b: &str) -> bool {
    let is_plural_of = |plural: &str, word: &str| {
        word.len() > 2 && plural.strip_suffix('s').is_some_and(|stem| stem == word)
    };
    a == b || is_plural_of(a, b) || is_plural_of(b, a)
}

/// A currency sign, perhaps after its country, as in `US$`.
pub fn is_currency_symbol(text: &str) -> bool {
    let country = text.strip_suffix(|sign| CURRENCY_SIGNS.contains(sign));
    country.is_some_and(|code| code.len() <= 3 && code.bytes().all(|c| c.is_ascii_uppercase()))
}

fn is_unit_of_measurement(text: &str) -> bool {
    text.starts_with(|c: char| c.is_alphabetic() || "°℃℉".contains(c))
        && text.chars().count() <= LONGEST_UNIT
        && text.chars().all(|c| c.is_alphanumeric() || " °℃℉/^.·".contains(c))
        && !NOT_UNITS.iter().any(|word| text.eq_ignore_ascii_case(word))
}

/// The length in bytes of the digits that `text` begins with, and of the separators and the
/// exponent among them.
fn len_of_digits(text: &str) -> usize {
    let mut len = 0;
    loop {
        let rest = &text[len..];
        let is_separator = |c: char| c == '.' || c == ',' || THOUSANDS_SEPARATORS.contains(c);
        let next = match rest.strip_prefix(['e', 'E']) {
            Some(exponent) => exponent.strip_prefix(['+', '-', MINUS]).unwrap_or(exponent),
            None => rest.strip_prefix(is_separator).unwrap_or(rest),
        };
        let digits = next.bytes().take_while(u8::is_ascii_digit).count();
        if digits == 0 {
            // A point may end a number, as in `5.`
            return len + usize::from(rest == ".");
        }
        len = text.len() - next.len() + digits;
    }
}

fn without_signs(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || "+-()".contains(c) || c == MINUS)
}

/// The one sign or bracket that `text` has besides `unit`, or a space if it has none. It is `None`
/// if there are several.
fn sole_sign(text: &str, unit: &str) -> Option<char> {
    let (left, right) = text.split_once(unit).unwrap_or((text, ""));
    let mut signs = left.chars().chain(right.chars()).filter(|c| !c.is_whitespace());
    let sign = signs.next().map_or(' ', |sign| if sign == MINUS { '-' } else { sign });
    signs.next().is_none().then_some(sign)
}

#[cfg(test)]
mod tests {
    use super::Written;

    #[test]
    fn a_number_is_told_from_its_sign_and_unit() {
        let parts = |cell| Written::split(cell).map(|own| (own.is_negative, own.digits, own.unit));
        for cell in ["$(11.00)", "($11.00)", "-$11.00", "$ −11.00", "11.00- $", "(11.00) $"] {
            assert_eq!(parts(cell), Some((true, "11.00", "$")), "{cell}");
        }
        assert_eq!(parts("1 200,5 €"), Some((false, "1 200,5", "€")));
        assert_eq!(parts("1e-3 mg/dL"), Some((false, "1e-3", "mg/dL")));
        assert_eq!(parts("5eV"), Some((false, "5", "eV")));
        assert_eq!(parts("CHF 1'200"), Some((false, "1'200", "CHF")));
        assert_eq!(parts("$ -"), Some((false, "0", "$")));
        for cell in ["'-1'", "CAD1", "Item 7", "3rd", "18-25", "(5", "--5", "2024-01-05", "-"] {
            assert_eq!(parts(cell), None, "{cell}");
        }
    }
}
