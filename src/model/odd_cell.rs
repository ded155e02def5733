//! Which cell makes a row a suspect, and what it would be in a row like it.

use super::outliers::OutlierScorer;

/// A row is compared with this many landmarks, and with itself if it is one. More would not all share
/// its flags, and the rarest of those would always get the blame.
const MOST_ALIKE: usize = 8;

/// The cell that is most to blame for a row's `outlier_score`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OddCell {
    pub column: usize,
    /// What rows that are otherwise like this one have there.
    pub expected: f64,
}

impl OutlierScorer {
    /// `row` is as for [`score`](Self::score), and has no NaN.
    pub(crate) fn odd_cell(&self, row: &[f64]) -> OddCell {
        let fails_a_check = self.lone.iter().any(|check| check.of(row) > 1.0);
        let repaired = if fails_a_check { self.best_repair(row) } else { None };
        repaired.unwrap_or_else(|| self.furthest_from_neighbours(row))
    }

    /// The change to one cell that lowers the sum of the checks' squares most. For checks y with
    /// weights w on that cell, it is −Σyw / Σw², and lowers the sum by (Σyw)² / Σw².
    fn best_repair(&self, row: &[f64]) -> Option<OddCell> {
        let mut sums = vec![(0.0, 0.0); row.len()];
        for check in &self.lone {
            let value = check.of(row);
            for &(column, weight) in &check.terms {
                sums[column].0 += value * weight;
                sums[column].1 += weight * weight;
            }
        }
        let gain = |&column: &usize| sums[column].0.abs() / f64::sqrt(sums[column].1);
        let checked = (0..row.len()).filter(|column| gain(column).is_finite());
        let column = checked.max_by(|a, b| gain(a).total_cmp(&gain(b)))?;
        Some(OddCell { column, expected: row[column] - sums[column].0 / sums[column].1 })
    }

    /// The cell that is most standard deviations from the median of the nearest landmarks.
    fn furthest_from_neighbours(&self, row: &[f64]) -> OddCell {
        let distances = self.distances_to_landmarks(&self.clipped(row));
        let mut nearest: Vec<_> = (0..distances.len()).collect();
        nearest.sort_by(|&a, &b| distances[a].total_cmp(&distances[b]));
        nearest.truncate(self.neighbours.min(MOST_ALIKE) + 1);

        let mut furthest = (0.0, OddCell { column: 0, expected: row[0] });
        for (column, landmarks) in self.landmarks.iter().enumerate() {
            let mut values: Vec<_> = nearest.iter().map(|&landmark| landmarks[landmark]).collect();
            let usual =
                f64::from(*values.select_nth_unstable_by(nearest.len() / 2, f32::total_cmp).1);
            let (centre, factor) = (self.centre[column], self.factor[column]);
            let distance = ((row[column] - centre) * factor - usual).abs();
            if distance > furthest.0 && factor != 0.0 {
                furthest = (distance, OddCell { column, expected: centre + usual / factor });
            }
        }
        furthest.1
    }
}
