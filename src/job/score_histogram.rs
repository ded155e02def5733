//! The histogram of a finding's scores, which a saved run keeps.

use serde::{Deserialize, Serialize};

use super::label_groups::LabelGroups;
use crate::measures::Histogram;
use crate::model::{Bounds, Finding};

/// The histogram of a finding's scores, with a stack for each label group.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ScoreHistogram {
    pub histogram: Histogram,
    /// How many members each label group has.
    pub members: Vec<usize>,
}

impl ScoreHistogram {
    pub(super) fn new(finding: &Finding, scores: &[f64], label_groups: &LabelGroups) -> Self {
        Self::of_rows(scores.iter().copied().enumerate(), finding.direction.bounds, label_groups)
    }

    /// The histogram of some rows of the table, each of which comes with its score.
    pub(super) fn of_rows(
        rows: impl Iterator<Item = (usize, f64)> + Clone,
        bounds: Bounds,
        label_groups: &LabelGroups,
    ) -> Self {
        let rows = rows.map(|(row, score)| (score, label_groups.of_row(row)));
        let mut members = vec![0; label_groups.names.len().max(1)];
        for (score, group) in rows.clone() {
            if bounds.is_member(score) {
                members[group] += 1;
            }
        }
        Self { histogram: Histogram::new(rows, members.len()), members }
    }
}
