//! Two findings against each other, in braille dots.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::Span;

use super::canvas::DOTS;
use super::canvas::braille;
use super::page::Page;
use crate::measures::ticks;
use crate::tui::theme::FAINT;
use crate::view::inspect::{Answer, ScatterPlot};

const LABELS: u16 = 6;

pub fn draw(page: &mut Page<'_>, area: Rect) {
    let state = page.state;
    let (
        Some(Answer::Scatter(ScatterPlot { scatter, legend })),
        Some((place, found)),
        Some((method, other)),
    ) = (state.answer.as_deref(), state.finding(), state.partner())
    else {
        page.border(area, "Scatter", "", true);
        return;
    };
    let title = format!(
        "Scatter: {} #{} across, {method} #{} up",
        state.focus.method,
        place + 1,
        other + 1
    );
    let inner = page.border(area, &title, "up and down choose the other", true);
    let order = scatter.drawing_order();
    let legend = page.legend(order.iter().map(|&group| (group, legend[group].clone())), inner);
    let [top, middle, bottom] =
        Layout::vertical([Length(legend.len() as u16), Fill(1), Length(1)]).areas(inner);
    (0..).zip(legend).for_each(|(row, line)| page.line(top, row, line));
    let [left, plot] = Layout::horizontal([Length(LABELS), Fill(1)]).areas(middle);
    if plot.is_empty() {
        return;
    }
    let spot = |share: f64, count: u16| ((share * f64::from(count)) as u16).min(count - 1);
    let mut cells = vec![(0, 0); plot.area() as usize];
    for &group in &order {
        for &[x, y] in &scatter.groups[group] {
            let (x, y) =
                (spot(x.into(), 2 * plot.width), spot(1.0 - f64::from(y), 4 * plot.height));
            let (dots, owner) =
                &mut cells[usize::from(y / 4) * usize::from(plot.width) + usize::from(x / 2)];
            // A cell has one colour, so it shows the smallest group alone.
            *dots = if *owner == group { *dots } else { 0 }
                | DOTS[usize::from(x % 2)][usize::from(y % 4)];
            *owner = group;
        }
    }
    for (position, (dots, group)) in plot.positions().zip(cells).filter(|(_, (dots, _))| *dots > 0)
    {
        let (fill, style) = page.theme.fill(group);
        let braille = braille(dots).to_string();
        let needs_glyph = page.theme.ascii || (group > 0 && !page.theme.colour) || group > 4;
        page.glyph(position.x, position.y, if needs_glyph { fill } else { &braille }, style);
    }

    let share = |axis: usize, value: f64| {
        (value - scatter.ranges[axis].0) / (scatter.ranges[axis].1 - scatter.ranges[axis].0)
    };
    for bound in found.finding.direction.bounds.finite().into_iter().flatten() {
        page.rule(plot, plot.x + spot(share(0, bound), plot.width), FAINT);
    }
    for (tick, label) in ticks(scatter.ranges[1], f64::from(plot.height) / 2.0) {
        page.line(
            left,
            spot(1.0 - share(1, tick), plot.height),
            Span::styled(format!("{label:>5}"), FAINT),
        );
    }
    for (tick, label) in ticks(scatter.ranges[0], f64::from(plot.width) / 8.0) {
        let x = plot.x + spot(share(0, tick), plot.width) - label.len() as u16 / 2;
        if x + label.len() as u16 <= bottom.right() {
            page.line(
                Rect { x, width: label.len() as u16, ..bottom },
                0,
                Span::styled(label, FAINT),
            );
        }
    }
}
