//! Groups the label classes for plots, which have only a few colours.

use std::cmp::Reverse;

use crate::data::Labels;
use crate::text::printable;

/// Each class is a group, unless there are too many. The smallest then share the last group.
#[derive(Debug, Default)]
pub struct LabelGroups {
    /// It is empty if there are no labels.
    pub names: Vec<String>,
    of_row: Vec<u8>,
}

impl LabelGroups {
    /// The most groups that there can be.
    pub const MAX_GROUPS: usize = 10;

    pub fn new(labels: Option<&Labels>) -> Self {
        let Some(labels) = labels else { return Self::default() };
        let mut sizes = vec![0usize; labels.names.len()];
        for &class in &labels.of_row {
            sizes[class as usize] += 1;
        }
        let mut classes: Vec<_> = (0..sizes.len()).filter(|&class| sizes[class] > 0).collect();
        let are_too_many = classes.len() > Self::MAX_GROUPS;
        let one_has_over_two_thirds = sizes.iter().any(|&size| 3 * size > 2 * labels.of_row.len());
        // Classes of similar sizes are not sorted, so that their colours stay from seed to seed.
        if are_too_many || one_has_over_two_thirds {
            classes.sort_by_key(|&class| Reverse(sizes[class]));
        }

        let mut group_of_class = vec![0; sizes.len()];
        for (position, &class) in classes.iter().enumerate() {
            group_of_class[class] = position.min(Self::MAX_GROUPS - 1) as u8;
        }
        let named = classes.iter().take(Self::MAX_GROUPS);
        let mut names: Vec<_> = named.map(|&class| printable(&labels.names[class])).collect();
        if are_too_many {
            names[Self::MAX_GROUPS - 1] = "others".into();
        }
        let of_row = labels.of_row.iter().map(|&class| group_of_class[class as usize]).collect();
        Self { names, of_row }
    }

    /// The group of a row of the table. Without labels, every row is in group 0.
    pub fn of_row(&self, row: usize) -> usize {
        self.of_row.get(row).map_or(0, |&group| group.into())
    }
}
