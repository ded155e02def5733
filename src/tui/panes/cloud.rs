//! A cloud of rows in groups, as the scatter plot and the tour draw it.

use std::cmp::Reverse;

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::style::Color;
use ratatui::text::Span;
use ratatui::widgets::canvas::Points;
use unicode_width::UnicodeWidthStr;

use super::canvas::{UNIT_SQUARE, braille_cells};
use super::layout::cell_at;
use super::page::Page;
use crate::text::cut;
use crate::tui::theme::{BOLD, GROUPS_WITH_DISTINCT_COLOURS};

const WIDEST_NAME: usize = 18;

/// Named groups of points in the unit square.
pub struct Cloud {
    pub names: Vec<String>,
    pub groups: Vec<Vec<[f32; 2]>>,
}

impl Cloud {
    /// The same points, with one group against all the others.
    pub fn picking_out(mut self, group: usize) -> Self {
        if group >= self.groups.len() {
            return self;
        }
        let picked = self.groups.remove(group);
        let names = vec!["the other labels".into(), self.names.remove(group)];
        Self { names, groups: vec![self.groups.concat(), picked] }
    }

    /// With more groups than colours, each is drawn as a letter of its name.
    fn is_lettered(&self) -> bool {
        self.names.len() > GROUPS_WITH_DISTINCT_COLOURS
    }

    /// A different letter or digit for each group: its initial in either case, if that is free.
    fn letters(&self) -> Vec<char> {
        let mut letters = Vec::new();
        for name in &self.names {
            let own = name.chars().filter(char::is_ascii_alphanumeric);
            let in_both_cases = own.flat_map(|c| [c.to_ascii_uppercase(), c.to_ascii_lowercase()]);
            let free = in_both_cases.chain('a'..='z').find(|letter| !letters.contains(letter));
            letters.push(free.unwrap_or('*'));
        }
        letters
    }

    /// The groups that have points, largest first.
    fn by_size(&self) -> Vec<usize> {
        let mut order: Vec<_> = (0..self.groups.len()).collect();
        order.retain(|&group| !self.groups[group].is_empty());
        order.sort_by_key(|&group| Reverse(self.groups[group].len()));
        order
    }

    /// Draws the legend along the top of `area` or, if it is of letters, down its right side.
    /// Returns what is left of `area`.
    pub fn draw_legend(&self, page: &mut Page<'_>, area: Rect) -> Rect {
        if !self.is_lettered() {
            let entries =
                self.by_size().into_iter().map(|group| (group, self.names[group].clone()));
            let lines = page.legend(entries, area);
            let [top, rest] = Layout::vertical([Length(lines.len() as u16), Fill(1)]).areas(area);
            page.lines(top, lines);
            return rest;
        }
        let longest = self.names.iter().map(|name| name.width()).max().unwrap_or(0);
        let width = (longest.min(WIDEST_NAME) as u16).min(area.width / 4);
        let [rest, side] = Layout::horizontal([Fill(1), Length(width + 4)]).areas(area);
        for (group, (name, letter)) in self.names.iter().zip(self.letters()).enumerate() {
            let letter = Span::styled(format!(" {letter} "), page.theme.fill(group).1.patch(BOLD));
            page.line(side, group as u16, vec![letter, Span::raw(cut(name, width))]);
        }
        rest
    }

    pub fn draw(&self, page: &mut Page<'_>, plot: Rect) {
        if plot.is_empty() {
            return;
        }
        if self.is_lettered() {
            return self.draw_letters(page, plot);
        }
        // A cell has only one colour, so small groups are drawn last, on top.
        for group in self.by_size() {
            let coords: Vec<_> =
                self.groups[group].iter().map(|&[x, y]| (x.into(), y.into())).collect();
            let points = Points { coords: &coords, color: Color::Reset };
            let (fill, style) = page.theme.fill(group);
            let is_dotted = page.theme.can_draw_in_dots(group);
            for cell in braille_cells(plot, UNIT_SQUARE, &|canvas| canvas.draw(&points)) {
                page.set_cell(cell.position, if is_dotted { &cell.symbol } else { fill }, style);
            }
        }
    }

    /// A cell goes to the group that has the largest share of its own points there. So a large group
    /// cannot hide a small one, and a stray point cannot hide a crowd.
    fn draw_letters(&self, page: &mut Page<'_>, plot: Rect) {
        let cells = plot.area() as usize;
        let mut best_shares = vec![0.0; cells];
        for (group, (points, letter)) in self.groups.iter().zip(self.letters()).enumerate() {
            let mut shares = vec![0.0; cells];
            for &[x, y] in points {
                let across = cell_at(x.into(), plot.width);
                let down = cell_at(1.0 - f64::from(y), plot.height);
                let cell = usize::from(down) * usize::from(plot.width) + usize::from(across);
                shares[cell] += 1.0 / points.len() as f64;
            }
            for (cell, position) in plot.positions().enumerate() {
                if shares[cell] > best_shares[cell] {
                    best_shares[cell] = shares[cell];
                    page.set_cell(position, &letter.to_string(), page.theme.fill(group).1);
                }
            }
        }
    }
}
