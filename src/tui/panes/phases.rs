//! One panel of a sweep: a heat map or curves, with its guides and what was fitted.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};
use ratatui::style::{Color, Style};
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::page::Page;
use crate::sweep::figure::{Curve, Drawing, GuideKind, Ruler};
use crate::text::{cut, short};
use crate::tui::theme::{ACCENT, BOLD, FAINT, MARK, SELECTED};

/// `cursor` is the selected column, and the selected line of a heat map or the selected curve.
pub fn draw<S>(
    page: &mut Page<'_, S>,
    area: Rect,
    drawing: &Drawing,
    caption: &str,
    cursor: Option<[usize; 2]>,
) {
    let Drawing { title, x, y, shades, remarks, .. } = drawing;
    let measure = &shades.as_ref().unwrap_or(y).title;
    let title = if title.is_empty() { measure.clone() } else { format!("{measure}: {title}") };
    let inner = page.border(area, &title, caption, cursor.is_some()).inner(Margin::new(1, 0));

    let legend = legend(page, drawing, inner.width, cursor);
    // The selected curve's remark is kept in sight.
    let shown = remarks.len().min(usize::from(inner.height / 4));
    let selected = cursor.filter(|_| shades.is_none()).map_or(0, |[_, curve]| curve);
    let remarks = remarks
        .iter()
        .skip(super::layout::first_visible(selected, remarks.len(), shown as u16))
        .take(shown);
    let [top, chart, axis, below] =
        Layout::vertical([Length(legend.len() as u16), Fill(1), Length(2), Length(shown as u16)])
            .areas(inner);
    (0..).zip(legend).for_each(|(row, line)| page.line(top, row, line));
    (0..).zip(remarks).for_each(|(row, remark)| page.line(below, row, cut(remark, below.width)));

    let margin =
        y.ticks.iter().map(|(_, label)| label.width().min(10)).max().unwrap_or(0) as u16 + 1;
    let [labels, plot] = Layout::horizontal([Length(margin), Fill(1)]).areas(chart);
    if plot.is_empty() {
        return;
    }
    for (place, label) in &y.ticks {
        let row = spot(plot, [0.0, *place]).1 - plot.y;
        page.line(
            labels,
            row,
            Line::styled(
                format!("{:>1$} ", cut(label, margin - 1), usize::from(margin - 1)),
                FAINT,
            ),
        );
    }
    x_axis(
        page,
        Rect { x: plot.x, width: plot.width, ..axis },
        x,
        shades.as_ref().map(|_| &*y.title),
    );
    if shades.is_some() {
        tiles(page, plot, drawing);
    }
    for guide in &drawing.guides {
        let (glyph, style) = guide_mark(guide.kind);
        for (x, y) in guide.points.iter().map(|&point| spot(plot, point)) {
            // Spaced out, so that the tiles show between.
            if (x % 3 == guide.kind as u16) || shades.is_none() {
                page.glyph(x, y, glyph, style);
            }
        }
    }
    curves(page, plot, drawing, cursor);
    if let Some([across, up]) = cursor.filter(|_| shades.is_some()) {
        let words = drawing.tiles[up * x.ticks.len() + across]
            .map_or(" · ".into(), |(mean, _)| short(mean));
        let (middle, row) = spot(plot, [x.ticks[across].0, y.ticks[up].0]);
        let width = (words.width() as u16 + 2).min(plot.width);
        let left = middle.saturating_sub(width / 2).clamp(plot.x, plot.right() - width);
        let style = Style::reset().patch(SELECTED).patch(MARK);
        page.line(Rect::new(left, row, width, 1), 0, Span::styled(format!("[{words}]"), style));
    }
}

/// The cell of `plot` that holds a point of the unit square.
fn spot(plot: Rect, [x, y]: [f64; 2]) -> (u16, u16) {
    let along = |share: f64, len: u16| ((share * f64::from(len)) as u16).min(len - 1);
    (plot.x + along(x, plot.width), plot.bottom() - 1 - along(y, plot.height))
}

fn shade(share: f64, ascii: bool) -> &'static str {
    let shades = if ascii { [" ", ".", ":", "%", "#"] } else { [" ", "░", "▒", "▓", "█"] };
    shades[((share * 5.0) as usize).min(4)]
}

fn guide_mark(kind: GuideKind) -> (&'static str, Style) {
    [("•", MARK), ("+", BOLD.fg(Color::Yellow)), ("×", BOLD.patch(ACCENT))][kind as usize]
}

fn curve_mark<S>(page: &Page<'_, S>, curve: usize) -> (&'static str, Style) {
    let marks = ["o", "#", "@", "%", "&", "$", "s", "z", "v", "w"];
    (marks[curve % marks.len()], page.theme.fill(curve).1)
}

fn legend<S>(
    page: &Page<'_, S>,
    drawing: &Drawing,
    width: u16,
    cursor: Option<[usize; 2]>,
) -> Vec<Line<'static>> {
    let mut entries = Vec::new();
    if let Some(([first, .., last], ascii)) =
        drawing.shades.as_ref().map(|own| (&own.ticks[..], page.theme.ascii))
    {
        let ramp: String = (0..10)
            .map(|step| shade(first.0 + (last.0 - first.0) * f64::from(step) / 9.0, ascii))
            .collect();
        entries.push(vec![Span::raw(format!("{} {ramp} {}  ", first.1, last.1))]);
    }
    for (number, Curve { name, .. }) in drawing.curves.iter().enumerate() {
        let (glyph, style) = curve_mark(page, number);
        let own =
            if cursor.is_some_and(|[_, curve]| curve == number) { SELECTED } else { Style::new() };
        entries.push(vec![
            Span::styled(glyph, style),
            " ".into(),
            Span::styled(cut(name, 20), own),
            "  ".into(),
        ]);
    }
    for guide in &drawing.guides {
        let (glyph, style) = guide_mark(guide.kind);
        entries
            .push(vec![Span::styled(glyph, style), Span::raw(format!(" {}  ", guide.kind.name()))]);
    }
    super::layout::pack_into_lines(entries, width + 2)
}

fn x_axis<S>(page: &mut Page<'_, S>, area: Rect, x: &Ruler, upward: Option<&str>) {
    let mut free = area.x;
    for (place, label) in &x.ticks {
        let label = cut(label, area.width.min(14));
        let (middle, width) =
            (spot(Rect { height: 1, ..area }, [*place, 0.0]).0, label.width() as u16);
        let left = middle.saturating_sub(width / 2).clamp(area.x, area.right() - width);
        if left >= free {
            page.line(Rect { x: left, width, ..area }, 0, Span::styled(label, FAINT));
            free = left + width + 1;
        }
    }
    let words = upward.map_or(x.title.clone(), |upward| format!("{} across, {upward} up", x.title));
    page.line(area, 1, Line::styled(words, FAINT).centered());
}

fn tiles<S>(page: &mut Page<'_, S>, plot: Rect, Drawing { x, y, tiles, .. }: &Drawing) {
    let of = |cell: u16, len: u16, count: usize| {
        (2 * usize::from(cell) + 1) * count / (2 * usize::from(len))
    };
    for position in plot.positions() {
        let across = of(position.x - plot.x, plot.width, x.ticks.len());
        let up = of(plot.bottom() - 1 - position.y, plot.height, y.ticks.len());
        match tiles[up * x.ticks.len() + across] {
            Some((_, share)) => {
                page.glyph(position.x, position.y, shade(share, page.theme.ascii), Style::new())
            }
            None if position.x % 2 == 0 => page.glyph(position.x, position.y, "'", FAINT),
            None => {}
        }
    }
}

/// The selected one comes last, on top.
fn curves<S>(page: &mut Page<'_, S>, plot: Rect, drawing: &Drawing, cursor: Option<[usize; 2]>) {
    let mut order: Vec<_> = drawing.curves.iter().enumerate().collect();
    order.sort_by_key(|&(number, _)| cursor.is_some_and(|[_, curve]| curve == number));
    for &(number, Curve { points, .. }) in &order {
        for [from, to] in points.windows(2).map(|pair| [pair[0], pair[1]]) {
            for along in (0..plot.width).map(|step| f64::from(step) / f64::from(plot.width)) {
                let (x, y) = spot(plot, [0, 2].map(|k| from[k] + along * (to[k] - from[k])));
                page.glyph(x, y, "·", curve_mark(page, number).1);
            }
        }
    }
    for (number, Curve { points, .. }) in order {
        let (glyph, style) = curve_mark(page, number);
        for &[place, low, mean, high] in points {
            let [(x, bottom), (_, y), (_, top)] =
                [low, mean, high].map(|height| spot(plot, [place, height]));
            (top..=bottom).for_each(|y| page.glyph(x, y, "│", style));
            let is_selected = cursor.is_some_and(|[across, curve]| {
                curve == number && drawing.x.ticks[across].0 == place
            });
            page.glyph(x, y, glyph, style.patch(if is_selected { SELECTED } else { BOLD }));
        }
    }
    if let Some([across, _]) = cursor.filter(|_| !drawing.curves.is_empty()) {
        page.rule(plot, spot(plot, [drawing.x.ticks[across].0, 0.0]).0, FAINT);
    }
}
