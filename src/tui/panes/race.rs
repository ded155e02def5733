//! The progress of all starts at once. Each is a line, coloured by the label of the row that it
//! began at.

use std::cmp::Reverse;

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::style::Color;
use ratatui::text::{Line, Span};
use ratatui::widgets::canvas;

use super::canvas::braille_cells;
use super::layout::round_range;
use super::page::Page;
use super::sparkline::StepChart;
use crate::job::history::Race;
use crate::measures::extent;
use crate::text::short;
use crate::tui::theme::FAINT;

/// A start with this overlap is counted as having found the planted direction.
const SUCCESS_OVERLAP: f32 = 0.9;
/// Only this many starts are drawn. More would only fill the same cells again.
const MAX_LINES: usize = 2000;

/// The starts that began at rows of one label group.
struct StartGroup<'a> {
    label_group: usize,
    name: &'a str,
    starts: Vec<usize>,
}

/// Draws each start's overlap with the planted direction if that is known, and else its index.
pub fn draw(page: &mut Page<'_>, area: Rect) {
    let state = page.state;
    let Some(snapshot) = &state.snapshot else { return };
    let shows_overlap = snapshot.has_truth;
    let quantity = if shows_overlap { "overlap" } else { "index" };
    let title = format!("Starts: {}, each one's {quantity}", state.focus.method);
    let method = state.method();
    let value_range = method.and_then(|method| value_range(&method.race));
    let (Some(method), Some(value_range)) = (method, value_range) else {
        let inner = page.border(area, &title, "", false);
        return page.explain_absence(inner);
    };
    let race = &method.race;

    let is_grouped = !race.groups.is_empty() && !snapshot.label_groups.is_empty();
    let mut caption = Vec::new();
    if is_grouped {
        caption.push("by the row each began at".into());
    }
    if shows_overlap {
        caption.push(format!("how many are past {SUCCESS_OVERLAP}"));
    }
    let inner = page.border(area, &title, &caption.join(": "), false);

    let groups = if is_grouped {
        group_starts(race, &snapshot.label_groups)
    } else {
        vec![StartGroup { label_group: 0, name: "all", starts: (0..race.starts()).collect() }]
    };
    let mut entries = Vec::new();
    for group in &groups {
        let mut text = group.name.to_owned();
        if shows_overlap {
            text += &format!(" {}/{}", count_successes(race, &group.starts), group.starts.len());
        }
        entries.push((group.label_group, text));
    }
    let legend = page.legend(entries.into_iter(), inner);
    let [legend_area, body, axis] =
        Layout::vertical([Length(legend.len() as u16), Fill(1), Length(1)]).areas(inner);
    page.lines(legend_area, legend);

    let columns = Layout::horizontal([Length(7), Fill(1), Length(1)]);
    let [label_area, chart_area, _] = columns.areas(body);
    let (bottom, top) = if shows_overlap { (0.0, 1.0) } else { round_range(value_range) };
    for (row, value) in [(0, top), (label_area.height.saturating_sub(1), bottom)] {
        let label = Span::styled(short(value) + " ", FAINT);
        page.line(label_area, row, Line::from(label).right_aligned());
    }
    let steps = (method.history.steps + method.remaining).max(1);
    let chart = StepChart { area: chart_area, steps, range: (bottom, top) };
    draw_groups(page, chart, race, groups);
    chart.draw_phase_rules(page, &method.history);
    let [_, axis_area, _] = columns.areas(axis);
    StepChart { area: axis_area, ..chart }.draw_axis(page, &method.history);
}

/// The least and the greatest finite value that any start has had, if there is one.
fn value_range(race: &Race) -> Option<(f64, f64)> {
    let values = race.frames.iter().flat_map(|(_, values)| values.iter().copied());
    let (low, high) = extent(values.filter(|value| value.is_finite()).map(f64::from));
    (low <= high).then_some((low, high))
}

/// Divides the starts by the label of the row that each began at. Empty groups are left out.
fn group_starts<'a>(race: &Race, label_groups: &'a [String]) -> Vec<StartGroup<'a>> {
    let mut groups = Vec::new();
    for (label_group, name) in label_groups.iter().enumerate() {
        let starts: Vec<_> =
            (0..race.starts()).filter(|&start| race.groups[start] == label_group).collect();
        if !starts.is_empty() {
            groups.push(StartGroup { label_group, name, starts });
        }
    }
    groups
}

/// How many of these starts have found the planted direction by the latest frame.
fn count_successes(race: &Race, starts: &[usize]) -> usize {
    let Some((_, overlaps)) = race.frames.last() else { return 0 };
    starts.iter().filter(|&&start| overlaps[start] >= SUCCESS_OVERLAP).count()
}

/// Draws the largest group first. A cell has only one colour, and a small group would otherwise be
/// hidden.
fn draw_groups(
    page: &mut Page<'_>,
    chart: StepChart,
    race: &Race,
    mut groups: Vec<StartGroup<'_>>,
) {
    groups.sort_by_key(|group| Reverse(group.starts.len()));
    let bounds = [[0.0, chart.steps as f64], chart.range.into()];
    let can_colour_dots = page.theme.colour && !page.theme.ascii;
    for (rank, group) in groups.iter().enumerate() {
        let (fill, style) = page.theme.fill(group.label_group);
        // Without colour or braille, only the largest group is dotted. The others have a glyph each.
        let is_dotted = can_colour_dots || rank == 0;
        let paint = |canvas: &mut canvas::Context<'_>| {
            paint_lines(canvas, chart, race, &group.starts);
        };
        for cell in braille_cells(chart.area, bounds, &paint) {
            page.set_cell(cell.position, if is_dotted { &cell.symbol } else { fill }, style);
        }
    }
}

/// Joins each start's values from one frame to the next.
fn paint_lines(context: &mut canvas::Context<'_>, chart: StepChart, race: &Race, starts: &[usize]) {
    let (bottom, top) = chart.range;
    for (index, frame) in race.frames.iter().enumerate() {
        let (step, values) = frame;
        // The last frame is joined to itself, so that a single frame shows as dots.
        let (next_step, next_values) = race.frames.get(index + 1).unwrap_or(frame);
        let x1 = chart.steps.min(*step) as f64;
        let x2 = chart.steps.min(*next_step) as f64;
        for &start in starts.iter().take_while(|&&start| start < MAX_LINES) {
            if values[start].is_finite() && next_values[start].is_finite() {
                let y1 = f64::from(values[start]).clamp(bottom, top);
                let y2 = f64::from(next_values[start]).clamp(bottom, top);
                context.draw(&canvas::Line::new(x1, y1, x2, y2, Color::Reset));
            }
        }
    }
}
