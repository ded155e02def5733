//! The preset's `[truncated]`.

use serde::{Deserialize, Serialize};

use crate::choice::OrAuto;
use crate::tuning::{
    COLUMN_COUNTS, FIRST_STEP_WORK, MOST_GROUP_COLUMNS, MOST_STAND_INS, TRUNCATED_STEPS,
};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct TruncatedSettings {
    /// How many columns a direction keeps.
    pub columns: OrAuto<usize>,
    /// The most steps with one number of columns.
    pub steps: usize,
    /// How many ends of columns the first step starts from.
    pub starts: OrAuto<usize>,
}

impl Default for TruncatedSettings {
    fn default() -> Self {
        Self { columns: OrAuto::Auto, steps: TRUNCATED_STEPS, starts: OrAuto::Auto }
    }
}

impl TruncatedSettings {
    /// The numbers of columns that are climbed with, in a table of `dims` columns.
    pub fn sizes(self, dims: usize) -> Vec<usize> {
        let mut sizes = match self.columns {
            OrAuto::Given(columns) => vec![columns.min(dims)],
            OrAuto::Auto => COLUMN_COUNTS.map(|count| count.min(dims.div_ceil(2))).to_vec(),
        };
        sizes.dedup();
        sizes
    }

    /// The most columns in which a group's members differ.
    pub fn most_group_columns(self) -> usize {
        self.columns.or(MOST_GROUP_COLUMNS)
    }

    /// The most weights of a finding, with the columns that stand in for common factors.
    pub fn most_weights(self) -> usize {
        self.columns.or(MOST_GROUP_COLUMNS + MOST_STAND_INS)
    }

    /// The number of starts among `len` rows of `dims` columns.
    pub fn starts(self, len: usize, dims: usize) -> usize {
        self.starts.or(affordable_starts(1.0, len, dims)).clamp(1, 2 * dims)
    }

    /// The settings with which `auto` searches `len` rows of `dims` columns at this effort.
    pub fn at_effort(effort: f64, len: usize, dims: usize) -> Self {
        Self { starts: OrAuto::Given(affordable_starts(effort, len, dims)), ..Self::default() }
    }
}

fn affordable_starts(effort: f64, len: usize, dims: usize) -> usize {
    (effort * FIRST_STEP_WORK / (2.0 * len as f64 * dims as f64)) as usize
}
