//! The points of a scatter plot, thinned to as many as a picture can show.

use std::cmp::Reverse;

use super::order::extent;

/// Two scores against each other. Of a group's rows that fall in one cell of a fine grid, only
/// the first is kept.
pub struct Scatter {
    /// The ends of the x axis and of the y axis.
    pub ranges: [(f64, f64); 2],
    /// Each group's points, with both coordinates as fractions of their ranges.
    pub groups: Vec<Vec<[f32; 2]>>,
}

impl Scatter {
    const GRID_WIDTH: usize = 320;
    const GRID_HEIGHT: usize = 200;

    /// `scores` holds every row's x and y, and `group_of` gives the group of a row of the table.
    pub fn new(scores: [&[f64]; 2], group_of: impl Fn(usize) -> usize, group_count: usize) -> Self {
        let ranges = scores.map(padded_range);
        let fraction = |score: f64, (low, high): (f64, f64)| ((score - low) / (high - low)) as f32;
        let cell = |fraction: f32, len: usize| ((fraction * len as f32) as usize).min(len - 1);

        let mut groups = vec![Vec::new(); group_count];
        let mut is_taken = vec![false; group_count * Self::GRID_HEIGHT * Self::GRID_WIDTH];
        for (row, (&x_score, &y_score)) in scores[0].iter().zip(scores[1]).enumerate() {
            let x = fraction(x_score, ranges[0]);
            let y = fraction(y_score, ranges[1]);
            let group = group_of(row);
            let grid_row = group * Self::GRID_HEIGHT + cell(y, Self::GRID_HEIGHT);
            let index = grid_row * Self::GRID_WIDTH + cell(x, Self::GRID_WIDTH);
            if !is_taken[index] {
                is_taken[index] = true;
                groups[group].push([x, y]);
            }
        }
        Self { ranges, groups }
    }

    /// The groups that have points, largest first, so that small groups are drawn on top.
    pub fn drawing_order(&self) -> Vec<usize> {
        let mut order: Vec<_> =
            (0..self.groups.len()).filter(|&group| !self.groups[group].is_empty()).collect();
        order.sort_by_key(|&group| Reverse(self.groups[group].len()));
        order
    }
}

/// The range of the scores, with a small margin so that no point lies on the edge.
fn padded_range(scores: &[f64]) -> (f64, f64) {
    let (low, high) = extent(scores.iter().copied());
    let margin = if high > low { (high - low) / 40.0 } else { 1.0 };
    (low - margin, high + margin)
}
