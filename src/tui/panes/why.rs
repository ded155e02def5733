//! Why the selected finding's members stand out.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::layout::wrap_text;
use super::page::Page;
use crate::explain::{Image, images};
use crate::text::aligned;
use crate::tui::theme::{FAINT, MARK};

pub fn draw(page: &mut Page<'_>, area: Rect) {
    let state = page.state;
    let inner = page.border(area, "Why", "tab: who, scatter", true).inner(Margin::new(1, 0));
    let (Some((_, found)), Some(snapshot)) = (state.finding(), &state.snapshot) else {
        return page.explain_absence(inner);
    };
    let (finding, image) = (&found.finding, snapshot.result.input.image);
    if finding.explanation.is_none() && image.is_none() {
        let words = match finding.size {
            0 => "It has no members. Tab lists the rows by score, and + moves a bound in.",
            _ if state.is_finished() => "Only the first 30 findings are explained.",
            _ => "The reasons come once the method has finished.",
        };
        return page.remark(inner, words);
    }
    let mut lines = Vec::new();
    for (heading, reason) in
        finding.reasons().into_iter().filter(|(heading, _)| image.is_none() || *heading != "rule")
    {
        let style = if heading == "note" { MARK } else { Style::new() };
        for (n, part) in wrap_text(&reason, inner.width.saturating_sub(9)).into_iter().enumerate() {
            let heading = format!("{:9}", if n == 0 { heading } else { "" });
            lines.push(Line::from(vec![Span::styled(heading, FAINT), Span::styled(part, style)]));
        }
    }
    let [top, below] =
        Layout::vertical([Length(lines.len() as u16 + u16::from(image.is_none())), Fill(1)])
            .areas(inner);
    (0..).zip(lines).for_each(|(row, line)| page.line(top, row, line));
    match (image, &finding.explanation) {
        (Some(shape), _) => {
            let frames: [Rect; 3] = Layout::horizontal([Fill(1); 3]).spacing(1).areas(below);
            let most = [below.height.saturating_sub(1), frames[0].width / 2].map(usize::from);
            images(finding, &found.contrasts, shape, most)
                .iter()
                .zip(frames)
                .for_each(|(image, frame)| picture(page, frame, image));
        }
        (None, Some(explanation)) => {
            let lines = aligned(&explanation.table(), usize::from(below.width) / 3);
            let shares = [0.0]
                .into_iter()
                .chain(explanation.columns.iter().map(|column| column.contrast.share));
            for (row, (line, share)) in (0..).zip(lines.into_iter().zip(shares)) {
                let line = Span::styled(line + "  ", if row == 0 { FAINT } else { Style::new() });
                let room = usize::from(below.width).saturating_sub(line.width()).min(30);
                let (glyph, style) = page.theme.fill(1);
                let bar = Span::styled(
                    glyph.repeat((share.clamp(0.0, 1.0) * room as f64).round() as usize),
                    style,
                );
                page.line(below, row, vec![line, bar]);
            }
        }
        _ => {}
    }
}

/// Two cells to a pixel, which makes it about square.
fn picture(page: &mut Page<'_>, area: Rect, image: &Image) {
    page.line(area, 0, Span::styled(&image.title, FAINT));
    for (row, values) in (1..).zip(&image.rows) {
        let pixel = |&value: &f64| {
            let shades = match (image.is_signed && !page.theme.colour, page.theme.ascii) {
                (true, _) if value < 0.0 => [" ", " ", "-", "-", "="],
                (_, true) => [" ", ".", ":", "*", "#"],
                _ => [" ", "░", "▒", "▓", "█"],
            };
            let style = if image.is_signed {
                page.theme.fill(usize::from(value > 0.0)).1
            } else {
                Style::new()
            };
            Span::styled(shades[((value.abs() * 5.0) as usize).min(4)].repeat(2), style)
        };
        page.line(area, row, Line::from_iter(values.iter().map(pixel)));
    }
}
