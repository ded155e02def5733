//! Sparklines of any height. ratatui's own takes only whole numbers and starts at zero.

use std::ops::Range;

use ratatui::layout::Rect;
use ratatui::style::Style;

use super::page::Page;
use crate::job::history::Series;
use crate::tui::theme::{EIGHTHS, FAINT, SELECTED};

/// Eighths of a line left empty at the top, so that charts above each other do not run together.
const HEADROOM: u16 = 2;

/// Steps run left to right over a chart's width, and values from `range.0` at its foot to `range.1`.
#[derive(Clone, Copy)]
pub struct Chart {
    pub area: Rect,
    pub steps: usize,
    pub range: (f64, f64),
}

impl Chart {
    /// The steps under a column, counted from 0.
    fn steps_at(self, column: u16) -> Range<usize> {
        let edge = |column: u16| usize::from(column) * self.steps / usize::from(self.area.width);
        edge(column)..edge(column + 1).max(edge(column) + 1)
    }

    /// Where the step after the first `done` is drawn.
    pub fn x_of(self, done: usize) -> u16 {
        let mut columns = 0..self.area.width;
        self.area.x
            + columns
                .find(|&column| self.steps_at(column).end > done)
                .unwrap_or(self.area.width.saturating_sub(1))
    }

    /// Each column's x, and the height of `series` there in eighths of a line. Of a column's least
    /// and greatest value the one further from its neighbour is drawn, so spikes show either way.
    fn heights(self, series: &Series, done: usize) -> impl Iterator<Item = (u16, u16)> {
        let mut before = f64::NEG_INFINITY;
        (0..self.area.width).filter(move |&column| self.steps_at(column).start < done).filter_map(
            move |column| {
                let (least, most) = series.extent(self.steps_at(column))?;
                before = if before - least > most - before { least } else { most };
                let share =
                    ((before - self.range.0) / (self.range.1 - self.range.0)).clamp(0.0, 1.0);
                Some((
                    self.area.x + column,
                    1 + (share * f64::from((self.area.height * 8).saturating_sub(1 + HEADROOM)))
                        .round() as u16,
                ))
            },
        )
    }

    pub fn fill(self, page: &mut Page<'_>, series: &Series, done: usize, style: Style) {
        for (x, height) in self.heights(series, done) {
            for row in 0..height.div_ceil(8).min(self.area.height) {
                page.glyph(
                    x,
                    self.area.bottom() - 1 - row,
                    EIGHTHS[usize::from((height - 8 * row).min(8))],
                    style,
                );
            }
        }
    }

    /// A faint dotted line, which shows through what is filled.
    pub fn trace(self, page: &mut Page<'_>, series: &Series, done: usize, filled: Style) {
        for (x, height) in self.heights(series, done).filter(|_| self.area.height > 0) {
            let y = self.area.bottom() - 1 - (height - 1) / 8;
            match page.buffer.cell((x, y)).map(|cell| cell.symbol()) {
                Some(" ") => page.glyph(x, y, "·", FAINT),
                Some("█") => page.glyph(x, y, "·", filled.patch(SELECTED)),
                _ => {}
            }
        }
    }
}
