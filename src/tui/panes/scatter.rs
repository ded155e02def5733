//! A scatter plot of any two findings or columns.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::Span;

use super::cloud::Cloud;
use super::layout::cell_at;
use super::page::Page;
use crate::measures::ticks;
use crate::tui::theme::FAINT;
use crate::view::inspect::{Answer, Axis};

const MIN_Y_LABEL_WIDTH: usize = 5;
const CELLS_PER_X_TICK: f64 = 8.0;
const LINES_PER_Y_TICK: f64 = 2.0;

/// The pane stays empty until the worker has sent the points.
pub fn draw(page: &mut Page<'_>, area: Rect) {
    let state = page.state;
    let (Some(Answer::Scatter([across, up], answer)), Some((_, found))) =
        (state.answer.as_deref(), state.finding())
    else {
        page.border(area, "Scatter", "", true);
        return;
    };
    let title = format!("Scatter: {} across, {} up", across.title(), up.title());
    let inner = page.border(area, &title, "up and down choose the vertical axis", true);

    let scatter = &answer.scatter;
    let mut cloud = Cloud { names: answer.legend.clone(), groups: scatter.groups.clone() };
    if let Some(group) = state.label_picked_out.filter(|_| state.has_labels()) {
        cloud = cloud.picking_out(group);
    }
    let chart = cloud.draw_legend(page, inner);
    let [middle, x_axis] = Layout::vertical([Fill(1), Length(1)]).areas(chart);
    let [x_range, y_range] = scatter.ranges;
    let y_ticks = ticks(y_range, f64::from(middle.height) / LINES_PER_Y_TICK);
    let label_width =
        y_ticks.iter().map(|(_, label)| label.len()).fold(MIN_Y_LABEL_WIDTH, usize::max);
    let [y_axis, plot] =
        Layout::horizontal([Length(label_width as u16 + 1), Fill(1)]).areas(middle);
    if plot.is_empty() {
        return;
    }
    cloud.draw(page, plot);

    let x_of = |value: f64| plot.x + cell_at(fraction_of(x_range, value), plot.width);
    if let Axis::Finding { .. } = across {
        for bound in found.finding.direction.bounds.finite().into_iter().flatten() {
            page.vertical_rule(plot, x_of(bound), FAINT);
        }
    }
    for (value, label) in y_ticks {
        let row = cell_at(1.0 - fraction_of(y_range, value), plot.height);
        page.line(y_axis, row, Span::styled(format!("{label:>label_width$}"), FAINT));
    }
    for (value, label) in ticks(x_range, f64::from(plot.width) / CELLS_PER_X_TICK) {
        let width = label.len() as u16;
        let x = x_of(value).saturating_sub(width / 2);
        if x + width <= x_axis.right() {
            page.line(Rect { x, width, ..x_axis }, 0, Span::styled(label, FAINT));
        }
    }
}

fn fraction_of((low, high): (f64, f64), value: f64) -> f64 {
    (value - low) / (high - low)
}
