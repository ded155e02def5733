//! Arithmetic for fitting text, lists and charts into a pane.

use ratatui::text::{Line, Span};

/// The cell that holds a point, on an axis of `len` cells that runs from 0 to 1.
pub fn cell_at(fraction: f64, len: u16) -> u16 {
    ((fraction * f64::from(len)) as u16).min(len - 1)
}

/// Packs the entries into lines of at most `width` cells. An entry is never split.
pub fn pack_into_lines(entries: Vec<Vec<Span<'static>>>, width: u16) -> Vec<Line<'static>> {
    let mut lines: Vec<Line<'_>> = Vec::new();
    for entry in entries.into_iter().map(Line::from) {
        match lines.last_mut() {
            Some(line) if line.width() + entry.width() <= width.into() => line.extend(entry),
            _ => lines.push(entry),
        }
    }
    lines
}

/// Wraps the text at word boundaries.
pub fn wrap_text(text: &str, width: u16) -> Vec<String> {
    textwrap::wrap(text, usize::from(width.max(1))).into_iter().map(Into::into).collect()
}

/// The first item to show of a list of `len`, in a pane of `height` lines. The selected item stays
/// in the middle, except near the ends of the list.
pub fn first_visible(selected: usize, len: usize, height: u16) -> usize {
    let height = usize::from(height);
    selected.saturating_sub(height / 2).min(len.saturating_sub(height))
}

/// A caption that says on which sides a scrolled list has hidden items.
pub fn scroll_hint(first_visible: usize, len: usize, height: u16) -> &'static str {
    let has_more_above = first_visible > 0;
    let has_more_below = first_visible + usize::from(height) < len;
    match (has_more_above, has_more_below) {
        (true, true) => "↑↓ more",
        (true, false) => "↑ more",
        (false, true) => "↓ more",
        (false, false) => "",
    }
}

/// Widens a range to round numbers, so that a chart is not rescaled at every step.
pub fn round_range((low, high): (f64, f64)) -> (f64, f64) {
    // A flat series still needs a range with some height.
    let span = (high - low).max(1e-3 * high.abs().max(low.abs())).max(1e-12);
    // The largest power of ten that fits into the span one and a half times.
    let unit = 10f64.powf((span / 1.5).log10().floor());
    let low = (low / unit).floor() * unit;
    let high = (high / unit).ceil() * unit;
    (low, high.max(low + unit))
}
