//! A scatter plot of the scores of two findings.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::style::Color;
use ratatui::text::Span;
use ratatui::widgets::canvas::Points;

use super::canvas::{UNIT_SQUARE, braille_cells};
use super::layout::cell_at;
use super::page::Page;
use crate::measures::{Scatter, ticks};
use crate::tui::theme::FAINT;
use crate::view::inspect::Answer;

const Y_LABEL_WIDTH: u16 = 6;
const CELLS_PER_X_TICK: f64 = 8.0;
const LINES_PER_Y_TICK: f64 = 2.0;

/// Draws the selected finding across, and its partner up. The pane stays empty until the worker
/// has sent the points.
pub fn draw(page: &mut Page<'_>, area: Rect) {
    let state = page.state;
    let (Some(Answer::Scatter(answer)), Some((index, found)), Some((y_method, y_index))) =
        (state.answer.as_deref(), state.finding(), state.partner())
    else {
        page.border(area, "Scatter", "", true);
        return;
    };
    let x_name = format!("{} #{}", state.focus.method, index + 1);
    let y_name = format!("{y_method} #{}", y_index + 1);
    let title = format!("Scatter: {x_name} across, {y_name} up");
    let inner = page.border(area, &title, "up and down choose the other", true);

    let scatter = &answer.scatter;
    let order = scatter.drawing_order();
    let entries = order.iter().map(|&group| (group, answer.legend[group].clone()));
    let legend = page.legend(entries, inner);
    let [legend_area, middle, x_axis] =
        Layout::vertical([Length(legend.len() as u16), Fill(1), Length(1)]).areas(inner);
    page.lines(legend_area, legend);
    let [y_axis, plot] = Layout::horizontal([Length(Y_LABEL_WIDTH), Fill(1)]).areas(middle);
    if plot.is_empty() {
        return;
    }
    for group in order {
        draw_group(page, plot, scatter, group);
    }

    let [x_range, y_range] = scatter.ranges;
    let x_of = |score: f64| plot.x + cell_at(fraction_of(x_range, score), plot.width);
    for bound in found.finding.direction.bounds.finite().into_iter().flatten() {
        page.vertical_rule(plot, x_of(bound), FAINT);
    }
    for (score, label) in ticks(y_range, f64::from(plot.height) / LINES_PER_Y_TICK) {
        let row = cell_at(1.0 - fraction_of(y_range, score), plot.height);
        page.line(y_axis, row, Span::styled(format!("{label:>5}"), FAINT));
    }
    for (score, label) in ticks(x_range, f64::from(plot.width) / CELLS_PER_X_TICK) {
        let width = label.len() as u16;
        let x = x_of(score) - width / 2;
        if x + width <= x_axis.right() {
            page.line(Rect { x, width, ..x_axis }, 0, Span::styled(label, FAINT));
        }
    }
}

/// Draws a group's points. A cell has only one colour, so they replace those of earlier groups.
fn draw_group(page: &mut Page<'_>, plot: Rect, scatter: &Scatter, group: usize) {
    let coords: Vec<_> = scatter.groups[group].iter().map(|&[x, y]| (x.into(), y.into())).collect();
    let points = Points { coords: &coords, color: Color::Reset };
    let (fill, style) = page.theme.fill(group);
    let is_dotted = page.theme.can_draw_in_dots(group);
    for cell in braille_cells(plot, UNIT_SQUARE, &|canvas| canvas.draw(&points)) {
        page.set_cell(cell.position, if is_dotted { &cell.symbol } else { fill }, style);
    }
}

fn fraction_of((low, high): (f64, f64), score: f64) -> f64 {
    (score - low) / (high - low)
}
