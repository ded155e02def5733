//! The classes as histograms stack them: the largest first, and the smallest lumped together.

use crate::data::Labels;

#[derive(Debug, Default)]
pub struct LabelGroups {
    /// Empty without labels.
    pub names: Vec<String>,
    of_row: Vec<u8>,
}

impl LabelGroups {
    pub const MOST: usize = 10;

    pub fn new(labels: Option<&Labels>) -> Self {
        let Some(labels) = labels else { return Self::default() };
        let mut sizes = vec![0usize; labels.names.len()];
        labels.of_row.iter().for_each(|&class| sizes[class as usize] += 1);
        let mut order: Vec<_> = (0..sizes.len()).filter(|&class| sizes[class] > 0).collect();
        // Classes of about one size keep their own order, and so their colours from seed to seed.
        if order.len() > Self::MOST || sizes.iter().any(|&size| 3 * size > 2 * labels.of_row.len())
        {
            order.sort_by_key(|&class| std::cmp::Reverse(sizes[class]));
        }
        let mut stack_of = vec![0; sizes.len()];
        order
            .iter()
            .enumerate()
            .for_each(|(place, &class)| stack_of[class] = place.min(Self::MOST - 1) as u8);
        let mut names: Vec<_> = order
            .iter()
            .take(Self::MOST)
            .map(|&class| crate::text::printable(&labels.names[class]))
            .collect();
        if order.len() > Self::MOST {
            names[Self::MOST - 1] = "others".into();
        }
        Self {
            names,
            of_row: labels.of_row.iter().map(|&class| stack_of[class as usize]).collect(),
        }
    }

    pub fn of_row(&self, row: usize) -> usize {
        self.of_row.get(row).map_or(0, |&stack| stack.into())
    }
}
