//! Wording that messages, tables and panes share.

use unicode_width::UnicodeWidthStr;

/// Makes a user's text safe to print: control characters, and the marks that reverse the
/// direction of a line, become U+FFFD.
pub fn printable(text: &str) -> String {
    let reorders = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{2028}' | '\u{2029}');
    text.chars().map(|c| if c.is_control() || reorders(c) { '\u{fffd}' } else { c }).collect()
}

/// A user's text as a message quotes it: printable, and cut to a readable length.
pub fn quoted(text: &str) -> String {
    const LONGEST: usize = 60;
    let head: String = text.chars().take(LONGEST).collect();
    let cut = if head.len() < text.len() { "..." } else { "" };
    format!("`{}{cut}`", printable(&head))
}

/// "; did you mean `x`?" for the choice nearest to `typed`, or nothing if none is near.
pub fn suggestion<S: AsRef<str>>(typed: &str, choices: impl IntoIterator<Item = S>) -> String {
    let typed = typed.to_lowercase();
    let last_part = |key: &str| key.rsplit('.').next().unwrap_or_default().to_owned();
    let likeness = |choice: &str| {
        let choice = choice.to_lowercase();
        let whole = strsim::normalized_damerau_levenshtein(&typed, &choice);
        // A right key under the wrong table is near too, though less than a slip of one letter.
        let own =
            0.8 * strsim::normalized_damerau_levenshtein(&last_part(&typed), &last_part(&choice));
        own.max(whole) + 0.1 * own.min(whole)
    };
    choices
        .into_iter()
        .map(|choice| (likeness(choice.as_ref()), choice))
        .filter(|(likeness, _)| *likeness >= 0.5)
        .reduce(|best, next| if next.0 > best.0 { next } else { best })
        .map(|(_, choice)| format!("; did you mean {}?", quoted(choice.as_ref())))
        .unwrap_or_default()
}

/// The first few names, quoted, and how many more there are.
pub fn some_of<S: AsRef<str>>(names: &[S]) -> String {
    const SHOWN: usize = 5;
    let shown: Vec<_> = names.iter().take(SHOWN).map(|name| quoted(name.as_ref())).collect();
    match names.len().saturating_sub(SHOWN) {
        0 => shown.join(", "),
        more => format!("{} and {} more", shown.join(", "), thousands(more)),
    }
}

/// 1234567 as "1,234,567".
pub fn thousands(count: usize) -> String {
    let digits = count.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// "1 row", "1,200 rows".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", thousands(count), if count == 1 { "" } else { "s" })
}

/// A number to about three significant digits.
pub fn short(value: f64) -> String {
    match value.abs() {
        0.0 => "0".into(),
        size if !(1e-3..1e5).contains(&size) => format!("{value:.1e}"),
        size if size < 1.0 => format!("{value:.3}"),
        size if size < 10.0 => format!("{value:.2}"),
        size if size < 100.0 => format!("{value:.1}"),
        _ => format!("{value:.0}"),
    }
}

/// With as many digits as the spread makes worth reading, so that 1e9 ± 1 shows a difference.
pub fn to_precision(value: f64, spread: f64) -> String {
    match 1.0 - spread.log10().floor() {
        decimals @ -9.0..=6.0 => {
            let text = format!("{value:.0$}", decimals.max(0.0) as usize);
            // What rounds to zero has no sign.
            if text.parse() == Ok(0.0) { text.replace('-', "") } else { text }
        }
        _ => short(value),
    }
}

/// In round figures.
pub fn duration(seconds: f64) -> String {
    match seconds {
        ..90.0 => format!("{:.0} s", seconds.ceil()),
        ..5400.0 => format!("{:.0} min", seconds / 60.0),
        _ => format!("{:.1} h", seconds / 3600.0),
    }
}

/// A share as a percentage that never rounds a few rows to nothing.
pub fn percent(part: usize, whole: usize) -> String {
    let value = 100.0 * part as f64 / whole.max(1) as f64;
    let decimals = if value > 0.0 && value < 1.0 { 1 - value.log10().floor() as i32 } else { 1 };
    format!("{value:.0$}%", decimals as usize)
}

/// Pads on the right to `width` terminal cells.
pub fn padded(text: &str, width: usize) -> String {
    format!("{text}{}", " ".repeat(width.saturating_sub(text.width())))
}

/// At most `width` cells of `text`, with an ellipsis if there was more.
pub fn cut(text: &str, width: u16) -> String {
    if text.width() <= width.into() {
        return text.into();
    }
    let ends = text
        .char_indices()
        .map(|(end, _)| end)
        .take_while(|&end| text[..end].width() < width.into());
    ends.last().map_or_else(String::new, |end| format!("{}…", &text[..end]))
}

/// The same, but no word or number is cut in two.
pub fn cut_between_words(text: &str, width: u16) -> String {
    let short = cut(text, width);
    match short.rsplit_once(' ').filter(|_| short != text) {
        Some((words, _)) => format!("{words} …"),
        None => short,
    }
}

/// Lines of cells as a table: the first column to the left, the others to the right, and none
/// wider than `widest`.
pub fn aligned<L: AsRef<[String]>>(lines: &[L], widest: usize) -> Vec<String> {
    let width = |column: usize| {
        let cells = lines.iter().filter_map(|line| line.as_ref().get(column));
        cells.map(|cell| cell.width()).max().unwrap_or(0).min(widest)
    };
    let widths: Vec<_> =
        (0..lines.first().map_or(0, |line| line.as_ref().len())).map(width).collect();
    let cell = |(column, (cell, &width)): (usize, (&String, &usize))| {
        let cell = cut(cell, width as u16);
        if column == 0 {
            padded(&cell, width)
        } else {
            " ".repeat(2 + width - cell.width()) + &cell
        }
    };
    lines
        .iter()
        .map(|line| line.as_ref().iter().zip(&widths).enumerate().map(cell).collect())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_well() {
        assert_eq!(thousands(1_234_567), "1,234,567");
        assert_eq!(counted(1, "row"), "1 row");
        assert_eq!([0.8843, -12.34, 2e-7].map(short), ["0.884", "-12.3", "2.0e-7"]);
        assert_eq!([percent(119, 1200), percent(20, 100_000)], ["9.9%", "0.020%"]);
    }

    #[test]
    fn the_nearest_key_is_suggested() {
        let keys = ["ascent.eta1", "ascent.eta2", "ascent.steps", "data.rows"];
        assert_eq!(suggestion("ascent.step", keys), "; did you mean `ascent.steps`?");
        assert_eq!(suggestion("rows", keys), "; did you mean `data.rows`?");
        assert_eq!(suggestion("colour", keys), "");
    }

    #[test]
    fn control_characters_are_replaced_and_wide_ones_measured() {
        assert_eq!(printable("a\x1b[2J\u{9b}b"), "a\u{fffd}[2J\u{fffd}b");
        assert_eq!(padded("細胞", 6), "細胞  ");
    }
}
