//! Two scores against each other, thinned to what a picture can show.

pub struct Scatter {
    /// Of x and of y, the least and the most.
    pub ranges: [(f64, f64); 2],
    /// For each group, the places that hold its rows, as shares of the ranges.
    pub groups: Vec<Vec<[f32; 2]>>,
}

impl Scatter {
    const GRID: [usize; 2] = [320, 200];

    pub fn new(scores: [&[f64]; 2], group_of: impl Fn(usize) -> usize, groups: usize) -> Self {
        let ranges = scores.map(|scores| {
            let (low, high) = super::extent(scores.iter().copied());
            let margin = if high > low { (high - low) / 40.0 } else { 1.0 };
            (low - margin, high + margin)
        });
        let [width, height] = Self::GRID;
        let (mut is_taken, mut groups) =
            (vec![false; groups * width * height], vec![Vec::new(); groups]);
        for (row, (x, y)) in scores[0].iter().zip(scores[1]).enumerate() {
            let place = [(x, ranges[0]), (y, ranges[1])]
                .map(|(score, (low, high))| ((score - low) / (high - low)) as f32);
            let [x, y] =
                [0, 1].map(|k| ((place[k] * Self::GRID[k] as f32) as usize).min(Self::GRID[k] - 1));
            let group = group_of(row);
            if !std::mem::replace(&mut is_taken[(group * height + y) * width + x], true) {
                groups[group].push(place);
            }
        }
        Self { ranges, groups }
    }

    /// The largest first, so that a small group is drawn on top.
    pub fn drawing_order(&self) -> Vec<usize> {
        let mut order: Vec<_> =
            (0..self.groups.len()).filter(|&group| !self.groups[group].is_empty()).collect();
        order.sort_by_key(|&group| std::cmp::Reverse(self.groups[group].len()));
        order
    }
}
