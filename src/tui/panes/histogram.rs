//! The histogram of a finding's scores, stacked by label, at any size.

use ratatui::layout::Rect;
use ratatui::text::Span;

use super::layout::cell_at;
use super::page::Page;
use crate::job::ScoreHistogram;
use crate::measures::ticks;
use crate::model::Bounds;
use crate::text::thousands;
use crate::tui::theme::{EIGHTHS, FAINT, MARK};

/// The members' bars are magnified if the tallest of them is below this fraction of the height.
const MAGNIFY_BELOW: f64 = 0.15;
/// The fraction of the height that the tallest of them then reaches.
const MAGNIFIED_HEIGHT: f64 = 0.6;

/// A histogram with its bounds, and the area that it is drawn in.
pub struct HistogramChart<'a> {
    pub bounds: Bounds,
    pub scores: &'a ScoreHistogram,
    pub area: Rect,
}

/// The counts of the rows whose scores fall in one column of the screen.
#[derive(Clone)]
struct HistogramBar {
    by_label_group: Vec<f64>,
    members: f64,
    others: f64,
}

impl HistogramBar {
    fn total(&self) -> f64 {
        self.members + self.others
    }

    /// The label group that is `count` rows above the foot of the bar. The last groups are the
    /// rarest, and lie at the foot, where they are easiest to see.
    fn label_group_at(&self, mut count: f64) -> usize {
        for (group, size) in self.by_label_group.iter().enumerate().rev() {
            count -= size;
            if count < 0.0 {
                return group;
            }
        }
        0
    }
}

/// Tells the user that the members' bars are magnified by this factor.
pub fn magnification_note(factor: f64) -> String {
    format!("bars ×{}", thousands(factor as usize))
}

impl HistogramChart<'_> {
    /// Draws the bars and the bounds. Returns the factor by which the members' bars were
    /// magnified, if they were.
    pub fn draw(&self, page: &mut Page<'_>) -> Option<f64> {
        if self.area.is_empty() {
            return None;
        }
        let bars = self.bars();
        let tallest = bars.iter().map(HistogramBar::total).fold(0.0, f64::max);
        let log_scale = page.state.log_scale;
        let magnification = if log_scale { None } else { self.magnification(&bars, tallest) };

        for (x, bar) in (self.area.x..).zip(&bars) {
            if bar.total() == 0.0 {
                continue;
            }
            let fraction = if log_scale {
                bar.total().ln_1p() / tallest.ln_1p()
            } else {
                (bar.members * magnification.unwrap_or(1.0) + bar.others) / tallest
            };
            let eighths = (fraction.min(1.0) * f64::from(self.area.height * 8)).round() as u16;
            // Even a single row is visible.
            self.draw_bar(page, x, eighths.max(1), bar);
        }
        for column in self.bound_columns() {
            page.vertical_rule(self.area, self.area.x + column, MARK);
        }
        magnification
    }

    /// Writes round scores in the line `axis`, leaving out any that would touch.
    pub fn draw_axis(&self, page: &mut Page<'_>, axis: Rect) {
        const CELLS_PER_TICK: f64 = 5.5;
        if self.area.is_empty() {
            return;
        }
        let range = (self.scores.histogram.low, self.scores.histogram.high);
        let mut first_free = 0;
        for (score, label) in ticks(range, f64::from(axis.width) / CELLS_PER_TICK) {
            let width = label.len() as u16;
            let Some(start) = self.column_of(score).checked_sub(width / 2) else { continue };
            if start >= first_free && start + width <= axis.width {
                page.line(Rect { x: axis.x + start, width, ..axis }, 0, Span::styled(label, FAINT));
                first_free = start + width + 1;
            }
        }
    }

    fn column_of(&self, score: f64) -> u16 {
        let histogram = &self.scores.histogram;
        cell_at((score - histogram.low) / (histogram.high - histogram.low), self.area.width)
    }

    fn bound_columns(&self) -> Vec<u16> {
        let bounds = self.bounds.finite();
        bounds.into_iter().flatten().map(|bound| self.column_of(bound)).collect()
    }

    /// Merges the histogram's fine bins into one bar for each column.
    fn bars(&self) -> Vec<HistogramBar> {
        let by_label_group = vec![0.0; self.scores.histogram.group_count()];
        let empty = HistogramBar { by_label_group, members: 0.0, others: 0.0 };
        let mut bars = vec![empty; self.area.width.into()];
        for (score, group, count) in self.scores.histogram.bins() {
            let count = f64::from(count);
            let bar = &mut bars[usize::from(self.column_of(score))];
            bar.by_label_group[group] += count;
            if self.bounds.is_member(score) {
                bar.members += count;
            } else {
                bar.others += count;
            }
        }
        bars
    }

    /// The factor that makes a small group of members visible, if they need one.
    fn magnification(&self, bars: &[HistogramBar], tallest: f64) -> Option<f64> {
        let tallest_members = bars.iter().map(|bar| bar.members).fold(0.0, f64::max);
        if tallest_members == 0.0 || tallest_members >= MAGNIFY_BELOW * tallest {
            return None;
        }
        // Without a valley at each bound the members are only a tail, and magnifying a tail would
        // make it look like a second mode.
        let is_valley = |column: u16| bars[usize::from(column)].total() <= tallest_members / 2.0;
        if !self.bound_columns().into_iter().all(is_valley) {
            return None;
        }
        // A single row must not grow beyond one cell.
        let limit = tallest / f64::from(self.area.height);
        let factor = (MAGNIFIED_HEIGHT * tallest / tallest_members).min(limit).floor();
        (factor > 1.0).then_some(factor)
    }

    /// Draws a bar that is `eighths` eighths of a line high. Each cell has the colour of the label
    /// group at its middle.
    fn draw_bar(&self, page: &mut Page<'_>, x: u16, eighths: u16, bar: &HistogramBar) {
        for row in 0..eighths.div_ceil(8) {
            let filled = (eighths - 8 * row).min(8);
            let middle = f64::from(8 * row) + f64::from(filled) / 2.0;
            let group = bar.label_group_at(bar.total() * middle / f64::from(eighths));
            let (fill, style) = page.theme.fill(group);
            // A texture has no partly filled glyphs, so it is used from half a cell up.
            let is_whole = filled == 8 || (filled >= 4 && !page.theme.is_solid(group));
            let glyph = if is_whole { fill } else { EIGHTHS[usize::from(filled)] };
            page.set_cell((x, self.area.bottom() - 1 - row), glyph, style);
        }
    }
}
