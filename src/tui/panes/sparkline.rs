//! Charts of a quantity against the steps of a search.
//!
//! ratatui's `Sparkline` is not used, because it takes only whole numbers and starts at zero.

use std::ops::Range;

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::page::Page;
use crate::job::history::{History, Series};
use crate::tui::theme::{EIGHTHS, FAINT, MARK, SELECTED};

/// Eighths of a line left empty at the top, so that charts above each other do not run together.
const HEADROOM: u16 = 2;

/// The area and the scales of a chart whose horizontal axis counts steps.
#[derive(Clone, Copy)]
pub struct StepChart {
    pub area: Rect,
    /// How many steps the whole width stands for, including those still to come.
    pub steps: usize,
    /// The values at the bottom and at the top.
    pub range: (f64, f64),
}

impl StepChart {
    /// Draws the first `steps_done` steps of a series as bars.
    pub fn draw_bars(self, page: &mut Page<'_>, series: &Series, steps_done: usize, style: Style) {
        for (x, eighths) in self.bar_heights(series, steps_done) {
            for row in 0..eighths.div_ceil(8).min(self.area.height) {
                let glyph = EIGHTHS[usize::from((eighths - 8 * row).min(8))];
                page.set_cell((x, self.area.bottom() - 1 - row), glyph, style);
            }
        }
    }

    /// Draws a series as a faint dotted line, which also shows through bars of `bar_style`.
    pub fn draw_dotted_line(
        self,
        page: &mut Page<'_>,
        series: &Series,
        steps_done: usize,
        bar_style: Style,
    ) {
        if self.area.height == 0 {
            return;
        }
        for (x, eighths) in self.bar_heights(series, steps_done) {
            let y = self.area.bottom() - 1 - (eighths - 1) / 8;
            match page.buffer.cell((x, y)).map(|cell| cell.symbol()) {
                Some(" ") => page.set_cell((x, y), "·", FAINT),
                Some("█") => page.set_cell((x, y), "·", bar_style.patch(SELECTED)),
                // A dot would hide how high a partly filled cell is.
                _ => {}
            }
        }
    }

    /// Draws a vertical line at the end of each phase.
    pub fn draw_phase_rules(self, page: &mut Page<'_>, history: &History) {
        for &step in &history.phase_ends {
            page.vertical_rule(self.area, self.x_of_step(step), FAINT);
        }
    }

    /// Draws the axis of steps in the area's first line. It marks where each phase begins, and
    /// where the user changed a parameter.
    pub fn draw_axis(self, page: &mut Page<'_>, history: &History) {
        /// A phase that is no wider than this has no room for its name.
        const PHASE_NAME_WIDTH: u16 = 8;
        let area = self.area;
        page.line(area, 0, Span::styled("─".repeat(area.width.into()), FAINT));

        // The number of steps is left out if a mark would cover one of its digits.
        let total = format!(" {}", self.steps);
        let mut marked_steps = history.phase_ends.iter().chain(&history.changes);
        if marked_steps.all(|&step| self.x_of_step(step) + (total.len() as u16) <= area.right()) {
            page.line(area, 0, Line::from(Span::styled(total, FAINT)).right_aligned());
        }

        for (index, &step) in history.phase_ends.iter().enumerate() {
            let x = self.x_of_step(step);
            let next_x = match history.phase_ends.get(index + 1) {
                Some(&next) => self.x_of_step(next),
                None => area.right().saturating_sub(4),
            };
            let mark = if next_x.saturating_sub(x) > PHASE_NAME_WIDTH {
                // Phases are numbered from 1, so the first mark begins phase 2.
                format!("┴phase {}", index + 2)
            } else {
                "┴".into()
            };
            page.line(Rect { x, width: area.right() - x, ..area }, 0, Span::styled(mark, FAINT));
        }
        for &step in &history.changes {
            page.set_cell((self.x_of_step(step), area.y), "▲", MARK);
        }
    }

    /// The steps that a column of the chart covers. Both are counted from 0.
    fn steps_in_column(self, column: u16) -> Range<usize> {
        let width = usize::from(self.area.width);
        let start = usize::from(column) * self.steps / width;
        let end = usize::from(column + 1) * self.steps / width;
        start..end.max(start + 1)
    }

    /// The column of the screen in which a step is drawn.
    fn x_of_step(self, step: usize) -> u16 {
        let column = (0..self.area.width).find(|&column| self.steps_in_column(column).end > step);
        self.area.x + column.unwrap_or(self.area.width.saturating_sub(1))
    }

    /// Each column's x on the screen, and the height of the series there in eighths of a line.
    ///
    /// A column can cover many steps. It shows their minimum or their maximum, whichever is further
    /// from the previous column's value, so that spikes in either direction are seen.
    fn bar_heights(self, series: &Series, steps_done: usize) -> Vec<(u16, u16)> {
        let (bottom, top) = self.range;
        let full_height = f64::from((self.area.height * 8).saturating_sub(1 + HEADROOM));
        let mut heights = Vec::new();
        let mut previous = f64::NEG_INFINITY;
        for column in 0..self.area.width {
            let steps = self.steps_in_column(column);
            if steps.start >= steps_done {
                break;
            }
            let Some((min, max)) = series.extent(steps) else { continue };
            let value = if previous - min > max - previous { min } else { max };
            let fraction = ((value - bottom) / (top - bottom)).clamp(0.0, 1.0);
            heights.push((self.area.x + column, 1 + (fraction * full_height).round() as u16));
            previous = value;
        }
        heights
    }
}
