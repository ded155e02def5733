//! All starts at once, each coloured by the group of the row that it began at.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::style::Color;
use ratatui::symbols::Marker;
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;
use ratatui::widgets::canvas::{self, Canvas};

use super::convergence::step_axis;
use super::sparkline::Chart;
use super::{Page, round_range};
use crate::job::history::Race;
use crate::text::short;
use crate::tui::theme::FAINT;

/// A start with this overlap has found the planted direction.
const ARRIVED: f32 = 0.9;
/// More lines than this only fill the same cells again.
const MOST_OF_A_GROUP: usize = 500;

pub fn draw(page: &mut Page<'_>, area: Rect) {
    let state = page.state;
    let Some(snapshot) = &state.snapshot else { return };
    let title = format!(
        "Starts: {}, each one's {}",
        state.focus.method,
        if snapshot.has_truth { "overlap" } else { "index" }
    );
    let values = state
        .method()
        .into_iter()
        .flat_map(|method| &method.race.frames)
        .flat_map(|(_, values)| values.iter());
    let extent =
        values.filter(|value| value.is_finite()).map(|&value| (f64::from(value), f64::from(value)));
    let (Some(method), Some(extent)) =
        (state.method(), extent.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))))
    else {
        let inner = page.border(area, &title, "", false);
        return page.explain_absence(inner);
    };
    let race = &method.race;
    let is_grouped = !race.groups.is_empty() && !snapshot.stacks.is_empty();
    let caption = match (is_grouped, snapshot.has_truth) {
        (true, true) => format!("by the row each began at: how many are past {ARRIVED}"),
        (true, false) => "by the row each began at".into(),
        (false, true) => format!("how many are past {ARRIVED}"),
        (false, false) => String::new(),
    };
    let inner = page.border(area, &title, &caption, false);

    let groups = groups(race, if is_grouped { snapshot.stacks.len() } else { 0 });
    let entry = |(stack, starts): &(usize, Vec<usize>)| {
        let name = snapshot.stacks.get(*stack).filter(|_| is_grouped).map_or("all", String::as_str);
        let arrived = race
            .frames
            .last()
            .map_or(0, |(_, now)| starts.iter().filter(|&&start| now[start] >= ARRIVED).count());
        (
            *stack,
            if snapshot.has_truth {
                format!("{name} {arrived}/{}", starts.len())
            } else {
                name.into()
            },
        )
    };
    let mut legend = page.legend(groups.iter().map(entry), inner.width);
    legend.truncate(usize::from(inner.height / 5).max(1));
    let [top, body, axis] =
        Layout::vertical([Length(legend.len() as u16), Fill(1), Length(1)]).areas(inner);
    (0..).zip(legend).for_each(|(row, line)| page.line(top, row, line));

    let columns = |area| Layout::horizontal([Length(7), Fill(1), Length(1)]).areas::<3>(area);
    let [labels, area, _] = columns(body);
    let range = if snapshot.has_truth { (0.0, 1.0) } else { round_range(extent) };
    for (row, value) in [(0, range.1), (labels.height.saturating_sub(1), range.0)] {
        page.line(labels, row, Line::from(Span::styled(short(value) + " ", FAINT)).right_aligned());
    }
    let chart = Chart { area, steps: (method.history.steps + method.remaining).max(1), range };
    // The largest group is drawn first, so that it hides none of a small one.
    let mut groups: Vec<_> = groups.iter().collect();
    groups.sort_by_key(|(_, starts)| std::cmp::Reverse(starts.len()));
    for (place, (stack, starts)) in groups.into_iter().enumerate() {
        let (glyph, style) = page.theme.fill(*stack);
        let has_own_glyph = place > 0 && (page.theme.ascii || !page.theme.colour);
        let marker =
            glyph.chars().next().filter(|_| has_own_glyph).map_or(Marker::Braille, Marker::Custom);
        lines(page, chart, race, starts, marker, style.fg.unwrap_or_default());
    }
    method.history.phase_ends.iter().for_each(|&step| page.rule(area, chart.x_of(step), FAINT));
    step_axis(page, Chart { area: columns(axis)[1], ..chart }, &method.history);
}

/// Each stack that has starts, with those starts. With no stacks, all are one group.
fn groups(race: &Race, stacks: usize) -> Vec<(usize, Vec<usize>)> {
    let starts = |stack| {
        (0..race.starts())
            .filter(|&start| stacks == 0 || race.groups[start] == stack)
            .collect::<Vec<_>>()
    };
    (0..stacks.max(1))
        .map(|stack| (stack, starts(stack)))
        .filter(|(_, starts)| !starts.is_empty())
        .collect()
}

fn lines(
    page: &mut Page<'_>,
    chart: Chart,
    race: &Race,
    starts: &[usize],
    marker: Marker,
    color: Color,
) {
    let paint = |context: &mut canvas::Context<'_>| {
        for ((x1, from), (x2, to)) in
            race.frames.iter().zip(race.frames.iter().skip(1).chain(race.frames.last()))
        {
            for &start in starts
                .iter()
                .take(MOST_OF_A_GROUP)
                .filter(|&&start| (from[start] + to[start]).is_finite())
            {
                context.draw(&canvas::Line::new(
                    *x1 as f64,
                    from[start].into(),
                    *x2 as f64,
                    to[start].into(),
                    color,
                ));
            }
        }
    };
    let canvas = Canvas::default()
        .marker(marker)
        .x_bounds([0.0, chart.steps as f64])
        .y_bounds(chart.range.into());
    canvas.paint(paint).render(chart.area, page.buffer);
}
