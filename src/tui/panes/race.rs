//! All starts at once, each coloured by the group of the row that it began at.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::{Line, Span};

use super::canvas::DOTS;
use super::canvas::braille;
use super::convergence::step_axis;
use super::layout::round_range;
use super::page::Page;
use super::sparkline::Chart;
use crate::job::LabelGroups;
use crate::job::history::Race;
use crate::text::short;
use crate::tui::theme::FAINT;

/// A start with this overlap has found the planted direction.
const ARRIVED: f32 = 0.9;
/// More lines than this only fill the same cells again.
const MOST_LINES: usize = 2000;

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
    let is_grouped = !race.groups.is_empty() && !snapshot.label_groups.is_empty();
    let caption = match (is_grouped, snapshot.has_truth) {
        (true, true) => format!("by the row each began at: how many are past {ARRIVED}"),
        (true, false) => "by the row each began at".into(),
        (false, true) => format!("how many are past {ARRIVED}"),
        (false, false) => String::new(),
    };
    let inner = page.border(area, &title, &caption, false);

    let groups = groups(race, if is_grouped { snapshot.label_groups.len() } else { 0 });
    let entry = |(stack, starts): &(usize, Vec<usize>)| {
        let name =
            snapshot.label_groups.get(*stack).filter(|_| is_grouped).map_or("all", String::as_str);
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
    let legend = page.legend(groups.iter().map(entry), inner);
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
    lines(page, chart, race, &groups);
    method.history.phase_ends.iter().for_each(|&step| page.rule(area, chart.x_of(step), FAINT));
    step_axis(page, Chart { area: columns(axis)[1], ..chart }, &method.history);
}

/// Each stack that has starts, with those starts. With no stacks, all are one group.
fn groups(race: &Race, label_groups: usize) -> Vec<(usize, Vec<usize>)> {
    let starts = |stack| {
        (0..race.starts())
            .filter(|&start| label_groups == 0 || race.groups[start] == stack)
            .collect::<Vec<_>>()
    };
    (0..label_groups.max(1))
        .map(|stack| (stack, starts(stack)))
        .filter(|(_, starts)| !starts.is_empty())
        .collect()
}

/// Draws in braille dots. A cell has one colour: that of the group with the most lines through it.
fn lines(page: &mut Page<'_>, chart: Chart, race: &Race, groups: &[(usize, Vec<usize>)]) {
    let (width, height) = (usize::from(chart.area.width), usize::from(chart.area.height));
    if width == 0 || height == 0 {
        return;
    }
    let x_of = |step: usize| (step * (2 * width - 1) / chart.steps).min(2 * width - 1);
    let y_of = |value: f32| {
        let share = (chart.range.1 - f64::from(value)) / (chart.range.1 - chart.range.0);
        (share.clamp(0.0, 1.0) * (4 * height - 1) as f64).round()
    };
    let mut cells = vec![(0u8, [0u32; LabelGroups::MOST]); width * height];
    for ((first, from), (last, to)) in
        race.frames.iter().zip(race.frames.iter().skip(1).chain(race.frames.last()))
    {
        let (left, across) = (x_of(*first), (x_of(*last) - x_of(*first)) as f64);
        let starts = groups
            .iter()
            .flat_map(|(stack, starts)| starts.iter().map(move |&start| (*stack, start)));
        for (stack, start) in
            starts.filter(|&(_, start)| start < MOST_LINES && (from[start] + to[start]).is_finite())
        {
            let (top, down) = (y_of(from[start]), y_of(to[start]) - y_of(from[start]));
            let dots = across.max(down.abs()).max(1.0);
            for along in (0..dots as usize).map(|dot| dot as f64 / dots) {
                let (x, y) = (
                    left + (along * across).round() as usize,
                    (top + along * down).round() as usize,
                );
                let (pattern, counts) = &mut cells[y / 4 * width + x / 2];
                *pattern |= DOTS[x % 2][y % 4];
                counts[stack] += 1;
            }
        }
    }
    let largest = groups.iter().max_by_key(|(_, starts)| starts.len()).map(|(stack, _)| *stack);
    for (position, (pattern, counts)) in
        chart.area.positions().zip(cells).filter(|(_, (pattern, _))| *pattern != 0)
    {
        let stack = (0..LabelGroups::MOST).max_by_key(|&stack| counts[stack]).unwrap_or(0);
        let (fill, style) = page.theme.fill(stack);
        // Without colour or braille, the smaller groups are drawn in their own fills.
        let is_filled = Some(stack) != largest && (page.theme.ascii || !page.theme.colour);
        let dots = braille(pattern).to_string();
        page.glyph(position.x, position.y, if is_filled { fill } else { &dots }, style);
    }
}
