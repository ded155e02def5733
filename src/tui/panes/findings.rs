//! The selected method's findings, best first, as a table or as sentences.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use super::layout::{first_visible, scroll_hint};
use super::page::Page;
use super::projection::commonest_label;
use crate::methods::Family;
use crate::model::Finding;
use crate::text::{cut, cut_between_words, printable, short, thousands};
use crate::tui::state::State;
use crate::tui::theme::{BOLD, FAINT};
use crate::view::snapshot::{MethodView, Snapshot};

/// A column of figures in the table. A description of the members follows the last one.
#[derive(Clone, Copy, PartialEq)]
enum FindingColumn {
    Verdict,
    PValue,
    Index,
    Overlap,
    Gain,
    Size,
    Stability,
}

impl FindingColumn {
    const ALL: [Self; 7] = [
        Self::Verdict,
        Self::PValue,
        Self::Index,
        Self::Overlap,
        Self::Gain,
        Self::Size,
        Self::Stability,
    ];

    fn title(self) -> &'static str {
        match self {
            Self::Verdict => "verdict",
            Self::PValue => "p",
            Self::Index => "index",
            Self::Overlap => "overlap",
            Self::Gain => "gain",
            Self::Size => "rows",
            Self::Stability => "stable",
        }
    }

    fn width(self) -> usize {
        match self {
            Self::Verdict => 9,
            Self::Overlap => 8,
            Self::PValue | Self::Index | Self::Size | Self::Stability => 7,
            Self::Gain => 5,
        }
    }

    /// Returns `None` if the finding has no such figure.
    fn cell(self, finding: &Finding) -> Option<String> {
        match self {
            Self::Verdict => Some(finding.verdict()?.to_string()),
            Self::PValue => finding.p_in_short(),
            Self::Index => Some(short(finding.index.value)),
            Self::Overlap => Some(format!("{:.3}", finding.metrics.overlap?)),
            Self::Gain => Some(format!("{:.2}", finding.metrics.gain?)),
            Self::Size if finding.is_noise() => None,
            Self::Size => Some(thousands(finding.size)),
            Self::Stability => Some(format!("{:.2}", finding.stability?)),
        }
    }
}

/// Draws the findings as a table.
pub fn draw(page: &mut Page<'_>, area: Rect) {
    let Some((method, selected, snapshot)) = selection(page.state) else {
        return draw_empty(page, area);
    };
    // The border takes two lines, and the headings take one.
    let height = area.height.saturating_sub(3);
    let first = first_visible(selected, method.found.len(), height);
    let inner = page.border(area, &title(page.state), "left and right choose", false);

    let has_labels = !snapshot.label_groups.is_empty();
    let columns = choose_columns(page.state, method, inner.width);
    let table_line = |number: &str, cell: &dyn Fn(FindingColumn) -> String, description: &str| {
        let mut line = format!("{number:>3}");
        for &column in &columns {
            line += &format!("{:>width$}", cell(column), width = column.width());
        }
        line += "  ";
        // Fewer than six characters of a description would say nothing.
        let free_width = inner.width.saturating_sub(line.width() as u16 + 1);
        if free_width >= 6 {
            line += &cut(description, free_width);
        }
        line
    };

    let description_title = if has_labels { "mostly" } else { "columns" };
    let headings = table_line("#", &|column| column.title().into(), description_title);
    page.line(inner, 0, Span::styled(format!(" {headings}"), FAINT));
    for (row, (index, found)) in (1..=height).zip(method.found.iter().enumerate().skip(first)) {
        let finding = &found.finding;
        let description = if has_labels {
            let histogram = found.picture.as_ref();
            histogram.and_then(|histogram| commonest_label(histogram, &snapshot.label_groups))
        } else {
            leading_columns(finding)
        };
        let cell = |column: FindingColumn| column.cell(finding).unwrap_or_default();
        let line = table_line(&(index + 1).to_string(), &cell, &description.unwrap_or_default());
        let (cursor, style) = cursor_and_style(finding, index == selected);
        page.line(inner, row, Span::styled(format!("{cursor}{line}"), style));
    }
}

/// Draws one sentence for each finding.
pub fn draw_sentences(page: &mut Page<'_>, area: Rect) {
    let Some((method, selected, snapshot)) = selection(page.state) else {
        return draw_empty(page, area);
    };
    let height = area.height - 2;
    let first = first_visible(selected, method.found.len(), height);
    let caption = scroll_hint(first, method.found.len(), height);
    let inner = page.border(area, &title(page.state), caption, false);
    for (row, (index, found)) in (0..height).zip(method.found.iter().enumerate().skip(first)) {
        let (cursor, style) = cursor_and_style(&found.finding, index == selected);
        let sentence = found.finding.sentence(snapshot.result.rows);
        let line = format!("{cursor}#{} {sentence}", index + 1);
        page.line(inner, row, Span::styled(cut_between_words(&line, inner.width), style));
    }
}

/// The selected method, the index of its selected finding, and the snapshot that holds them.
fn selection(state: &State) -> Option<(&MethodView, usize, &Snapshot)> {
    let (index, _) = state.finding()?;
    Some((state.method()?, index, state.snapshot.as_deref()?))
}

fn draw_empty(page: &mut Page<'_>, area: Rect) {
    let inner = page.border(area, &title(page.state), "", false);
    page.explain_absence(inner);
}

/// The columns that some finding has a figure for, less the ones that `width` has no room for.
fn choose_columns(state: &State, method: &MethodView, width: u16) -> Vec<FindingColumn> {
    const NUMBER_WIDTH: usize = 5;
    const DESCRIPTION_WIDTH: usize = 16;
    let mut columns = FindingColumn::ALL.to_vec();
    columns.retain(|column| method.found.iter().any(|found| column.cell(&found.finding).is_some()));
    if state.family() == Some(Family::Auto) {
        // Its index only ranks the findings, which their order shows.
        columns.retain(|&column| column != FindingColumn::Index);
    }

    // The columns that may be dropped, least important first. Each comes with whether it also
    // gives way to the description.
    let optional = [
        (FindingColumn::Stability, true),
        (FindingColumn::Index, true),
        (FindingColumn::PValue, !state.has_labels()),
        (FindingColumn::Gain, false),
    ];
    for (candidate, yields_to_description) in optional {
        let mut needed = NUMBER_WIDTH + columns.iter().map(|column| column.width()).sum::<usize>();
        if yields_to_description {
            needed += DESCRIPTION_WIDTH;
        }
        if needed > width.into() {
            columns.retain(|&column| column != candidate);
        }
    }
    columns
}

/// The title names the method, and any digs that have narrowed the rows.
pub fn title(state: &State) -> String {
    let mut title = format!("Findings: {}", state.focus.method);
    if let Some(snapshot) = &state.snapshot {
        for dig in &snapshot.settings.data.dig {
            title += &format!(", {}", dig.words());
        }
    }
    title
}

pub fn cursor_and_style(finding: &Finding, is_selected: bool) -> (char, Style) {
    if is_selected {
        ('>', BOLD)
    } else if finding.is_noise() {
        (' ', FAINT)
    } else {
        (' ', Style::new())
    }
}

/// The names of the three columns in which a finding's members differ most or, for
/// embeddings, three words.
fn leading_columns(finding: &Finding) -> Option<String> {
    let explanation = finding.explanation.as_ref()?;
    if let Some(description) = &explanation.description {
        return Some(description.in_short(3).join(", "));
    }
    let columns = explanation.leading(3).into_iter();
    let names: Vec<_> = columns.map(|column| printable(&column.name)).collect();
    Some(names.join(", "))
}
