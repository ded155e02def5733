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

/// The beginning of a user's text of any length, on one line.
pub fn excerpt(text: &str) -> String {
    const LONGEST: usize = 300;
    let mut letters =
        text.split_whitespace().flat_map(|word| " ".chars().chain(word.chars())).skip(1);
    let head: String = letters.by_ref().take(LONGEST).collect();
    if letters.next().is_some() { head + "…" } else { head }
}

/// "; did you mean `x`?" for the choice nearest to `typed`, or nothing if none is near.
pub fn suggestion<S: AsRef<str>>(typed: &str, choices: impl IntoIterator<Item = S>) -> String {
    /// A choice must have about half of its letters in common with what was typed.
    const LEAST_SIMILARITY: f64 = 0.5;
    let typed = typed.to_lowercase();
    let mut best: Option<(f64, S)> = None;
    for choice in choices {
        let score = similarity(&typed, &choice.as_ref().to_lowercase());
        let is_best = best.as_ref().is_none_or(|(best_score, _)| score > *best_score);
        if score >= LEAST_SIMILARITY && is_best {
            best = Some((score, choice));
        }
    }
    match best {
        Some((_, choice)) => format!("; did you mean {}?", quoted(choice.as_ref())),
        None => String::new(),
    }
}

/// Compares two names as wholes, and by their parts after the last dot. The better match counts.
fn similarity(typed: &str, choice: &str) -> f64 {
    /// The right key in the wrong table is similar too, though less so than a slip of one letter.
    const LAST_PART_WEIGHT: f64 = 0.8;
    /// The worse of the two matches only breaks ties.
    const TIE_BREAK_WEIGHT: f64 = 0.1;
    fn last_part(key: &str) -> &str {
        key.rsplit('.').next().unwrap_or_default()
    }
    let whole = strsim::normalized_damerau_levenshtein(typed, choice);
    let last = strsim::normalized_damerau_levenshtein(last_part(typed), last_part(choice));
    let last = LAST_PART_WEIGHT * last;
    last.max(whole) + TIE_BREAK_WEIGHT * last.min(whole)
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

/// An option with more names than this is too long to be worth printing.
pub const MOST_PASTED: usize = 100;

/// The value of an option that takes a list, such as `--exclude`, as it is typed in a shell.
pub fn pasteable_list<S: AsRef<str>>(items: &[S]) -> String {
    let items: Vec<&str> = items.iter().map(AsRef::as_ref).collect();
    let is_plain = |item: &&str| {
        !item.contains([',', '[', ']', '"', '\''])
            && item.trim() == *item
            && printable(item) == *item
    };
    if items.iter().all(is_plain) {
        return pasteable(&items.join(","));
    }
    // A list in JSON is one in TOML too, which every such option takes.
    pasteable(&serde_json::Value::from(items).to_string())
}

/// The text as one word of a shell's command.
pub fn pasteable(text: &str) -> String {
    if text.chars().all(|c| c.is_alphanumeric() || "_.,=-+/:@%".contains(c)) {
        return text.into();
    }
    format!("'{}'", printable(text).replace('\'', r"'\''"))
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

/// Writes `value` down to the second significant digit of `spread`, so that 1e9 ± 1 shows a difference.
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

/// A time in round figures, such as "40 s", "12 min" or "2.5 h".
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

/// Like [`cut`], but it does not split a word or a number.
pub fn cut_between_words(text: &str, width: u16) -> String {
    let shortened = cut(text, width);
    match shortened.rsplit_once(' ') {
        Some((words, _)) if shortened != text => format!("{words} …"),
        _ => shortened,
    }
}

/// Lays out lines of cells as a table. The first column is aligned to the left and the others to the
/// right. No column is wider than `widest`.
pub fn aligned<L: AsRef<[String]>>(lines: &[L], widest: usize) -> Vec<String> {
    const GAP: usize = 2;
    let columns = lines.first().map_or(0, |line| line.as_ref().len());
    let mut widths = vec![0; columns];
    for line in lines {
        for (width, cell) in widths.iter_mut().zip(line.as_ref()) {
            *width = cell.width().min(widest).max(*width);
        }
    }
    let mut table = Vec::new();
    for line in lines {
        let mut text = String::new();
        for (column, (cell, &width)) in line.as_ref().iter().zip(&widths).enumerate() {
            let cell = cut(cell, width as u16);
            if column == 0 {
                text += &padded(&cell, width);
            } else {
                text += &" ".repeat(GAP + width - cell.width());
                text += &cell;
            }
        }
        table.push(text);
    }
    table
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
    fn a_list_is_quoted_for_the_shell_only_if_it_must_be() {
        assert_eq!(pasteable_list(&["a", "b.1"]), "a,b.1");
        assert_eq!(pasteable_list(&["cost ($)", "b"]), "'cost ($),b'");
        assert_eq!(pasteable_list(&["a,b", "it's"]), r#"'["a,b","it'\''s"]'"#);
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
