//! One panel of a sweep's phase diagram: a heat map or curves, with the guide lines of the fitted
//! and predicted transitions.
//!
//! A drawing gives its points in the unit square, with (0, 0) at the bottom left.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Position, Rect};
use ratatui::style::{Color, Style};
use ratatui::text::{Line, Span};
use ratatui::widgets::canvas;
use unicode_width::UnicodeWidthStr;

use super::canvas::{UNIT_SQUARE, braille_cells};
use super::layout::{cell_at, first_visible, pack_into_lines};
use super::page::Page;
use crate::sweep::figure::{Curve, Drawing, GuideKind};
use crate::text::{cut, short};
use crate::tui::theme::{ACCENT, BOLD, FAINT, MARK, SELECTED, Theme};

const MAX_X_LABEL_WIDTH: u16 = 14;
const MAX_Y_LABEL_WIDTH: usize = 10;
const MAX_CURVE_NAME_WIDTH: u16 = 20;

/// Draws a panel. `cursor` is `None` unless the panel is selected. It holds the selected column,
/// and then the selected row of a heat map or the selected curve.
pub fn draw<S>(
    page: &mut Page<'_, S>,
    area: Rect,
    drawing: &Drawing,
    caption: &str,
    cursor: Option<[usize; 2]>,
) {
    let is_heat_map = drawing.shades.is_some();
    let mut title = drawing.shades.as_ref().unwrap_or(&drawing.y).title.clone();
    if !drawing.title.is_empty() {
        title += &format!(": {}", drawing.title);
    }
    let inner = page.border(area, &title, caption, cursor.is_some()).inner(Margin::new(1, 0));

    let selected_curve = if is_heat_map { None } else { cursor.map(|[_, curve]| curve) };
    let legend = legend(page.theme, drawing, inner.width, selected_curve);
    let remark_lines = drawing.remarks.len().min(usize::from(inner.height / 4)) as u16;
    let heights = [Length(legend.len() as u16), Fill(1), Length(2), Length(remark_lines)];
    let [legend_area, chart, x_axis, remark_area] = Layout::vertical(heights).areas(inner);
    page.lines(legend_area, legend);

    // The remarks scroll, so that the one about the selected curve stays visible.
    let first = first_visible(selected_curve.unwrap_or(0), drawing.remarks.len(), remark_lines);
    for (row, remark) in (0..remark_lines).zip(&drawing.remarks[first..]) {
        page.line(remark_area, row, cut(remark, remark_area.width));
    }

    let longest_label = drawing.y.ticks.iter().map(|(_, label)| label.width()).max().unwrap_or(0);
    let label_width = longest_label.min(MAX_Y_LABEL_WIDTH) as u16;
    let [y_axis, plot] = Layout::horizontal([Length(label_width + 1), Fill(1)]).areas(chart);
    if plot.is_empty() {
        return;
    }
    for (y, label) in &drawing.y.ticks {
        let row = position_in(plot, 0.0, *y).y - plot.y;
        let label = format!("{:>width$} ", cut(label, label_width), width = label_width.into());
        page.line(y_axis, row, Line::styled(label, FAINT));
    }
    draw_x_axis(page, Rect { x: plot.x, width: plot.width, ..x_axis }, drawing);

    if is_heat_map {
        draw_tiles(page, plot, drawing);
        draw_guides(page, plot, drawing);
        if let Some(cursor) = cursor {
            draw_selected_tile(page, plot, drawing, cursor);
        }
    } else {
        draw_guides(page, plot, drawing);
        draw_curves(page, plot, drawing, cursor);
    }
}

/// The cell of `plot` that holds a point of the unit square.
fn position_in(plot: Rect, x: f64, y: f64) -> Position {
    Position::new(plot.x + cell_at(x, plot.width), plot.bottom() - 1 - cell_at(y, plot.height))
}

/// The glyph of a shade between 0 and 1.
fn shade_glyph(shade: f64, theme: Theme) -> &'static str {
    let glyphs =
        if theme.ascii { [" ", ".", ":", "%", "#"] } else { [" ", "░", "▒", "▓", "█"] };
    glyphs[usize::from(cell_at(shade, glyphs.len() as u16))]
}

fn guide_marker(kind: GuideKind) -> (&'static str, Style) {
    match kind {
        GuideKind::Fitted => ("•", MARK),
        GuideKind::Theory => ("+", BOLD.fg(Color::Yellow)),
        GuideKind::LowDegree => ("×", BOLD.patch(ACCENT)),
    }
}

fn curve_marker(theme: Theme, curve: usize) -> (&'static str, Style) {
    const MARKERS: [&str; 10] = ["o", "#", "@", "%", "&", "$", "s", "z", "v", "w"];
    let (_, style) = theme.fill(curve);
    (MARKERS[curve % MARKERS.len()], style)
}

/// The legend has a heat map's scale of shades, or the curves, and then the guides.
fn legend(
    theme: Theme,
    drawing: &Drawing,
    width: u16,
    selected_curve: Option<usize>,
) -> Vec<Line<'static>> {
    const SCALE_WIDTH: u8 = 10;
    let mut entries = Vec::new();
    if let Some(shades) = &drawing.shades
        && let [(low, low_label), .., (high, high_label)] = &shades.ticks[..]
    {
        let mut scale = String::new();
        for step in 0..SCALE_WIDTH {
            let shade = low + (high - low) * f64::from(step) / f64::from(SCALE_WIDTH - 1);
            scale += shade_glyph(shade, theme);
        }
        entries.push(vec![Span::raw(format!("{low_label} {scale} {high_label}  "))]);
    }
    for (index, curve) in drawing.curves.iter().enumerate() {
        let (marker, style) = curve_marker(theme, index);
        let name_style = if selected_curve == Some(index) { SELECTED } else { Style::new() };
        let name = Span::styled(cut(&curve.name, MAX_CURVE_NAME_WIDTH), name_style);
        entries.push(vec![Span::styled(marker, style), " ".into(), name, "  ".into()]);
    }
    for guide in &drawing.guides {
        let (marker, style) = guide_marker(guide.kind);
        let name = Span::raw(format!(" {}  ", guide.kind.name()));
        entries.push(vec![Span::styled(marker, style), name]);
    }
    // The two spaces that end an entry may run past the edge.
    pack_into_lines(entries, width + 2)
}

/// Draws the labels that have room in the first line of `area`, and the title in the second.
fn draw_x_axis<S>(page: &mut Page<'_, S>, area: Rect, drawing: &Drawing) {
    let mut first_free = area.x;
    for (x, label) in &drawing.x.ticks {
        let label = cut(label, area.width.min(MAX_X_LABEL_WIDTH));
        let width = label.width() as u16;
        let middle = area.x + cell_at(*x, area.width);
        let left = middle.saturating_sub(width / 2).clamp(area.x, area.right() - width);
        if left >= first_free {
            page.line(Rect { x: left, width, ..area }, 0, Span::styled(label, FAINT));
            first_free = left + width + 1;
        }
    }
    let title = if drawing.shades.is_some() {
        format!("{} across, {} up", drawing.x.title, drawing.y.title)
    } else {
        drawing.x.title.clone()
    };
    page.line(area, 1, Line::styled(title, FAINT).centered());
}

/// Shades each cell of the screen like the heat map's tile under its centre.
fn draw_tiles<S>(page: &mut Page<'_, S>, plot: Rect, drawing: &Drawing) {
    let tile_under = |cell: u16, cells: u16, tiles: usize| {
        (2 * usize::from(cell) + 1) * tiles / (2 * usize::from(cells))
    };
    let columns = drawing.x.ticks.len();
    let rows = drawing.y.ticks.len();
    for position in plot.positions() {
        let column = tile_under(position.x - plot.x, plot.width, columns);
        let row = tile_under(plot.bottom() - 1 - position.y, plot.height, rows);
        match drawing.tiles[row * columns + column] {
            Some((_, shade)) => {
                page.set_cell(position, shade_glyph(shade, page.theme), Style::new());
            }
            // A tile with no result yet is stippled, since a blank one has the lowest value.
            None if position.x % 2 == 0 => page.set_cell(position, "'", FAINT),
            None => {}
        }
    }
}

/// Writes the selected tile's mean over it.
fn draw_selected_tile<S>(
    page: &mut Page<'_, S>,
    plot: Rect,
    drawing: &Drawing,
    [column, row]: [usize; 2],
) {
    let text = match drawing.tiles[row * drawing.x.ticks.len() + column] {
        Some((mean, _)) => format!("[{}]", short(mean)),
        None => "[ · ]".into(),
    };
    let centre = position_in(plot, drawing.x.ticks[column].0, drawing.y.ticks[row].0);
    let width = (text.width() as u16).min(plot.width);
    let left = centre.x.saturating_sub(width / 2).clamp(plot.x, plot.right() - width);
    let style = Style::reset().patch(SELECTED).patch(MARK);
    page.line(Rect::new(left, centre.y, width, 1), 0, Span::styled(text, style));
}

fn draw_guides<S>(page: &mut Page<'_, S>, plot: Rect, drawing: &Drawing) {
    let is_heat_map = drawing.shades.is_some();
    for guide in &drawing.guides {
        let (marker, style) = guide_marker(guide.kind);
        for &[x, y] in &guide.points {
            let position = position_in(plot, x, y);
            // On a heat map each of the three kinds of guide takes every third column, so that
            // the tiles and the other guides stay visible.
            if !is_heat_map || position.x % 3 == guide.kind as u16 {
                page.set_cell(position, marker, style);
            }
        }
    }
}

/// Draws each curve as a line through its means, with a marker and an error bar at each mean.
fn draw_curves<S>(
    page: &mut Page<'_, S>,
    plot: Rect,
    drawing: &Drawing,
    cursor: Option<[usize; 2]>,
) {
    if drawing.curves.is_empty() {
        return;
    }
    let selected_x = cursor.map(|[column, _]| drawing.x.ticks[column].0);
    let selected_curve = cursor.map(|[_, curve]| curve);
    // The selected curve is drawn last, on top of the others.
    let mut order: Vec<usize> = (0..drawing.curves.len()).collect();
    order.sort_by_key(|&index| selected_curve == Some(index));

    for &index in &order {
        let (_, style) = curve_marker(page.theme, index);
        let curve = &drawing.curves[index];
        for cell in braille_cells(plot, UNIT_SQUARE, &|canvas| join_means(canvas, curve)) {
            page.set_cell(cell.position, &cell.symbol, style);
        }
    }
    for &index in &order {
        let (marker, style) = curve_marker(page.theme, index);
        for &[x, low, mean, high] in &drawing.curves[index].points {
            let top = position_in(plot, x, high);
            let bottom = position_in(plot, x, low);
            for y in top.y..=bottom.y {
                page.set_cell((top.x, y), "│", style);
            }
            let is_selected = selected_curve == Some(index) && selected_x == Some(x);
            let emphasis = if is_selected { SELECTED } else { BOLD };
            page.set_cell(position_in(plot, x, mean), marker, style.patch(emphasis));
        }
    }
    if let Some(x) = selected_x {
        page.vertical_rule(plot, position_in(plot, x, 0.0).x, FAINT);
    }
}

fn join_means(context: &mut canvas::Context<'_>, curve: &Curve) {
    for pair in curve.points.windows(2) {
        let [x1, _, y1, _] = pair[0];
        let [x2, _, y2, _] = pair[1];
        if (x1 + y1 + x2 + y2).is_finite() {
            context.draw(&canvas::Line::new(x1, y1, x2, y2, Color::Reset));
        }
    }
}
