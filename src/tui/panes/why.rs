//! The explanation of the selected finding: why its members stand out.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::layout::{cell_at, wrap_text};
use super::page::Page;
use crate::explain::{Image, finding_images};
use crate::job::AssessedFinding;
use crate::model::Finding;
use crate::model::explanation::Explanation;
use crate::text::{aligned, cut};
use crate::tui::state::State;
use crate::tui::theme::{FAINT, MARK, Theme};
use crate::view::ReasonKind;

/// A column that differs by this many SD separates the members fully, and no bar is longer.
const FULL_BAR_EFFECT: f64 = 10.0;
const HEADING_WIDTH: u16 = 9;
/// The length of the bar of the column that differs most.
const MAX_BAR_WIDTH: usize = 30;
/// The lines that the pictures of a finding in images are given, if there is room.
const IMAGE_HEIGHT: usize = 15;

/// Draws the tab of a finding's page.
pub fn draw(page: &mut Page<'_>, area: Rect) {
    let inner = page.border(area, "Why", "tab: who, scatter", true).inner(Margin::new(1, 0));
    draw_reasons(page, inner);
}

/// Draws the pane of the results screen, in which the finding's whole sentence comes first.
pub fn draw_with_verdict(page: &mut Page<'_>, area: Rect) {
    let state = page.state;
    let title = state.finding().map_or("Why".into(), |(index, _)| format!("Why #{}", index + 1));
    let inner = page.border(area, &title, "", false).inner(Margin::new(1, 0));
    let sentence = sentence_lines(state, inner.width);
    let [top, below] = Layout::vertical([Length(sentence.len() as u16), Fill(1)]).areas(inner);
    page.lines(top, sentence);
    if !state.finding().is_some_and(|(_, found)| found.finding.is_noise()) {
        draw_reasons(page, below);
    }
}

/// The height at which [`draw_with_verdict`] leaves nothing out, in a pane of this width.
pub fn height_with_verdict(state: &State, width: u16) -> u16 {
    let width = width.saturating_sub(4);
    let has_images = state.snapshot.as_ref().is_some_and(|now| now.result.input.image.is_some());
    let reasons = state.finding().map_or(1, |(_, AssessedFinding { finding, .. })| {
        let words = reason_lines(finding, has_images, width).len();
        match &finding.explanation {
            _ if finding.is_noise() => 0,
            _ if has_images => words + IMAGE_HEIGHT,
            Some(explanation) => {
                let remark = explanation.combination_in_words();
                words + 1 + explanation.table().len() + remark.iter().len()
            }
            None => 1,
        }
    });
    (sentence_lines(state, width).len() + reasons + 2) as u16
}

fn sentence_lines(state: &State, width: u16) -> Vec<Line<'static>> {
    let (Some((_, found)), Some(snapshot)) = (state.finding(), &state.snapshot) else {
        return Vec::new();
    };
    let sentence = found.finding.sentence(snapshot.result.rows);
    wrap_text(&sentence, width).into_iter().map(Line::from).collect()
}

/// Draws the reasons in words. Below them are pictures if the rows are images, and otherwise a
/// table of the columns that differ most.
fn draw_reasons(page: &mut Page<'_>, inner: Rect) {
    let state = page.state;
    let (Some((_, found)), Some(snapshot)) = (state.finding(), &state.snapshot) else {
        return page.explain_absence(inner);
    };
    let finding = &found.finding;
    let image_shape = snapshot.result.input.image;
    if finding.explanation.is_none() && image_shape.is_none() {
        let message = if finding.size == 0 {
            "It has no members. After e, tab lists the rows, and + moves a bound in."
        } else if state.is_finished() {
            "Only the first 30 findings are explained."
        } else {
            "The reasons come once the method has finished."
        };
        return page.remark(inner, message);
    }

    let mut lines = reason_lines(finding, image_shape.is_some(), inner.width);
    if image_shape.is_none() {
        lines.push(Line::default());
    }
    let [top, below] = Layout::vertical([Length(lines.len() as u16), Fill(1)]).areas(inner);
    page.lines(top, lines);

    if let Some(shape) = image_shape {
        let frames: [Rect; 3] = Layout::horizontal([Fill(1); 3]).spacing(1).areas(below);
        // The title takes a line, and each pixel takes two cells.
        let max_size = [below.height.saturating_sub(1), frames[0].width / 2].map(usize::from);
        let images = finding_images(finding, &found.contrasts, shape, max_size);
        for (image, frame) in images.iter().zip(frames) {
            draw_image(page, frame, image);
        }
    } else if let Some(explanation) = &finding.explanation {
        draw_columns(page, below, explanation);
    }
}

/// The finding's reasons, wrapped to `width`, each with its heading on the left.
fn reason_lines(finding: &Finding, is_image: bool, width: u16) -> Vec<Line<'static>> {
    let mut lines = Vec::new();
    for (kind, reason) in finding.reasons() {
        // A rule about single pixels means nothing to a reader.
        if is_image && kind == ReasonKind::Rule {
            continue;
        }
        let style = if kind == ReasonKind::Doubt { MARK } else { Style::new() };
        let parts = wrap_text(&reason, width.saturating_sub(HEADING_WIDTH));
        for (index, part) in parts.into_iter().enumerate() {
            let heading = if index == 0 { kind.heading() } else { "" };
            let heading = format!("{heading:width$}", width = HEADING_WIDTH.into());
            lines.push(Line::from(vec![Span::styled(heading, FAINT), Span::styled(part, style)]));
        }
    }
    lines
}

/// Draws the table of the leading columns, each with a bar for what they are ranked by.
fn draw_columns(page: &mut Page<'_>, area: Rect, explanation: &Explanation) {
    let width = usize::from(area.width);
    let remark = explanation.combination_in_words();
    let height = usize::from(area.height).saturating_sub(remark.iter().len());
    let count = explanation.table().len().min(height).saturating_sub(1);
    let table = explanation.table_of(count);
    let mut lines = aligned(&table, width / 3);
    // A narrow pane leaves the difference to the bars, so that no number is cut short.
    if lines.iter().any(|line| Span::raw(line).width() > width) {
        let means: Vec<_> = table.iter().map(|cells| &cells[..cells.len() - 1]).collect();
        lines = aligned(&means, width / 3);
    }
    let Some((headings, lines)) = lines.split_first() else { return };
    page.line(area, 0, Span::styled(format!("{headings}  "), FAINT));

    if let Some(remark) = remark {
        page.line(area, 1 + lines.len() as u16, Span::styled(cut(&remark, area.width), FAINT));
    }

    let (glyph, bar_style) = page.theme.fill(1);
    let effects: Vec<f64> = explanation
        .leading(count)
        .iter()
        .map(|column| match explanation.marker(&column.name) {
            Some(marker) => marker.correlation,
            None => column.contrast.effect_size().min(FULL_BAR_EFFECT),
        })
        .collect();
    for (row, (line, effect)) in (1..).zip(lines.iter().zip(&effects)) {
        let text = Span::raw(format!("{line}  "));
        let full_bar = width.saturating_sub(text.width()).min(MAX_BAR_WIDTH);
        let length = (effect / effects[0] * full_bar as f64).round() as usize;
        page.line(area, row, vec![text, Span::styled(glyph.repeat(length), bar_style)]);
    }
}

fn draw_image(page: &mut Page<'_>, area: Rect, image: &Image) {
    page.line(area, 0, Span::styled(&image.title, FAINT));
    for (row, values) in (1..).zip(&image.rows) {
        let pixels = values.iter().map(|&value| pixel(value, image.is_signed, page.theme));
        let line = Line::from_iter(pixels);
        page.line(area, row, line);
    }
}

/// A pixel is two cells wide, which makes it about square. Its shade gives the size of the value.
/// The sign is given by the colour or, without colour, by the glyphs.
fn pixel(value: f64, is_signed: bool, theme: Theme) -> Span<'static> {
    let shades = if is_signed && !theme.colour && value < 0.0 {
        [" ", " ", "-", "-", "="]
    } else if theme.ascii {
        [" ", ".", ":", "*", "#"]
    } else {
        [" ", "░", "▒", "▓", "█"]
    };
    let shade = shades[usize::from(cell_at(value.abs(), shades.len() as u16))];
    let style = if is_signed { theme.fill(usize::from(value > 0.0)).1 } else { Style::new() };
    Span::styled(shade.repeat(2), style)
}
