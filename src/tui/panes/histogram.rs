//! A finding's histogram, stacked by label, at any size.

use ratatui::layout::Rect;
use ratatui::text::Span;

use super::page::Page;
use crate::job::ScoreHistogram;
use crate::measures::ticks;
use crate::model::Finding;
use crate::tui::theme::{EIGHTHS, FAINT, MARK};

/// Members whose tallest bar is below this share of the height are magnified to `MAGNIFIED`.
const FAINTEST: f64 = 0.15;
const MAGNIFIED: f64 = 0.6;

pub struct Histogram<'a> {
    pub finding: &'a Finding,
    pub picture: &'a ScoreHistogram,
    pub area: Rect,
}

/// The rows in one column of the screen.
#[derive(Clone)]
struct Bar {
    label_groups: Vec<f64>,
    members: f64,
    others: f64,
}

impl Histogram<'_> {
    fn column_of(&self, score: f64) -> u16 {
        let (histogram, width) = (&self.picture.histogram, self.area.width);
        (((score - histogram.low) / (histogram.high - histogram.low) * f64::from(width)) as u16)
            .min(width - 1)
    }

    fn bars(&self) -> Vec<Bar> {
        let empty = Bar {
            label_groups: vec![0.0; self.picture.histogram.stack_count()],
            members: 0.0,
            others: 0.0,
        };
        let mut bars = vec![empty; self.area.width.into()];
        for (score, stack, count) in self.picture.histogram.bins() {
            let bar = &mut bars[usize::from(self.column_of(score))];
            bar.label_groups[stack] += f64::from(count);
            *(if self.finding.is_member(score) { &mut bar.members } else { &mut bar.others }) +=
                f64::from(count);
        }
        bars
    }

    /// Returns how many times the members were magnified, if they were.
    pub fn draw(&self, page: &mut Page<'_>) -> Option<f64> {
        if self.area.is_empty() {
            return None;
        }
        let (bars, log_scale) = (self.bars(), page.state.log_scale);
        let tallest = |count: fn(&Bar) -> f64| bars.iter().map(count).fold(0.0, f64::max);
        let (of_all, of_members) =
            (tallest(|bar| bar.members + bar.others), tallest(|bar| bar.members));
        let bounds = || {
            self.finding
                .direction
                .bounds
                .finite()
                .into_iter()
                .flatten()
                .map(|bound| self.column_of(bound))
        };
        // Magnifying a mere tail would make a second bell of it.
        let is_apart = bounds()
            .map(|column| &bars[usize::from(column)])
            .all(|bar| bar.members + bar.others <= of_members / 2.0);
        let is_faint = !log_scale && of_members > 0.0 && of_members < FAINTEST * of_all;
        // One row never fills more than one cell.
        let zoom =
            (MAGNIFIED * of_all / of_members).min(of_all / f64::from(self.area.height)).floor();
        let zoom = (is_faint && is_apart && zoom > 1.0).then_some(zoom);
        for (x, bar) in (self.area.x..).zip(&bars).filter(|(_, bar)| bar.members + bar.others > 0.0)
        {
            let share = match log_scale {
                true => (bar.members + bar.others).ln_1p() / of_all.ln_1p(),
                false => (bar.members * zoom.unwrap_or(1.0) + bar.others) / of_all,
            };
            // A single row is always seen.
            let eighths =
                ((share.min(1.0) * f64::from(self.area.height * 8)).round() as u16).max(1);
            self.draw_bar(page, x, eighths, bar);
        }
        bounds().for_each(|column| page.rule(self.area, self.area.x + column, MARK));
        zoom
    }

    /// Each cell takes the stack at its middle. The later, rarer stacks lie at the foot.
    fn draw_bar(&self, page: &mut Page<'_>, x: u16, eighths: u16, bar: &Bar) {
        for row in 0..eighths.div_ceil(8) {
            let filled = (eighths - 8 * row).min(8);
            let mut below = (bar.members + bar.others)
                * (f64::from(8 * row) + f64::from(filled) / 2.0)
                / f64::from(eighths);
            let stack = (0..bar.label_groups.len()).rev().find(|&stack| {
                below -= bar.label_groups[stack];
                below < 0.0
            });
            let (fill, style) = page.theme.fill(stack.unwrap_or(0));
            let is_textured = !["█", "#"].contains(&fill) && filled >= 4;
            page.glyph(
                x,
                self.area.bottom() - 1 - row,
                if filled == 8 || is_textured { fill } else { EIGHTHS[usize::from(filled)] },
                style,
            );
        }
    }

    /// Round scores, in the line `axis`.
    pub fn label(&self, page: &mut Page<'_>, axis: Rect) {
        if self.area.is_empty() {
            return;
        }
        let (low, high) = (self.picture.histogram.low, self.picture.histogram.high);
        let mut free = 0;
        for (tick, text) in ticks((low, high), f64::from(axis.width) / 5.5) {
            let (width, column) = (text.len() as u16, self.column_of(tick));
            let start = column.saturating_sub(width / 2);
            if column >= width / 2 && start >= free && start + width <= axis.width {
                page.line(Rect { x: axis.x + start, width, ..axis }, 0, Span::styled(text, FAINT));
                free = start + width + 1;
            }
        }
    }
}
