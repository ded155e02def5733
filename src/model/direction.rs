//! A direction with its bounds. This is the one definition of a row's score, and of "member".

use serde::{Deserialize, Serialize};

use crate::table::Frame;

/// `weights · row + offset`, in the file's own units.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LinearScore {
    /// One for each column.
    pub weights: Vec<f64>,
    /// Added to the product.
    pub offset: f64,
}

impl LinearScore {
    /// The scores of `N` rows at once. `columns` gives each column's values in those rows.
    ///
    /// Vector instructions work across the rows, and each row's terms are added in the order of its
    /// columns. So a score depends neither on the processor nor on which other rows are scored.
    #[inline(always)]
    pub(crate) fn of_rows<const N: usize>(
        &self,
        columns: impl Iterator<Item = [f64; N]>,
    ) -> [f64; N] {
        let mut sums = [0.0; N];
        for (weight, values) in self.weights.iter().zip(columns) {
            for row in 0..N {
                sums[row] += weight * values[row];
            }
        }
        sums.map(|sum| self.offset + sum)
    }

    /// The score of one row.
    pub(crate) fn of<T: Copy + Into<f64>>(&self, row: &[T]) -> f64 {
        self.of_rows(row.iter().map(|&value| [value.into()]))[0]
    }

    /// The columns whose weight is not zero.
    pub(crate) fn columns(&self) -> Vec<usize> {
        (0..self.weights.len()).filter(|&column| self.weights[column] != 0.0).collect()
    }

    /// The same score as a function of rows that are stored in this frame.
    pub(crate) fn in_frame(&self, frame: &Frame) -> Self {
        let weights = self.weights.iter().zip(&frame.unit).map(|(weight, unit)| weight * unit);
        Self { weights: weights.collect(), offset: self.of(&frame.shift) }
    }
}

/// Members score below `lower` or above `upper`. An infinite bound has no member beyond it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "StoredBounds", into = "StoredBounds")]
pub struct Bounds {
    pub lower: f64,
    pub upper: f64,
}

/// Where a score lies. As an index, the sides are in rising order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Lower,
    /// Between the bounds, so no member.
    Between,
    Upper,
}

impl Bounds {
    /// No row is a member.
    pub const NONE: Self = Self::above(f64::INFINITY);

    pub const fn above(upper: f64) -> Self {
        Self { lower: f64::NEG_INFINITY, upper }
    }

    pub fn new(lower: Option<f64>, upper: Option<f64>) -> Self {
        Self { lower: lower.unwrap_or(Self::NONE.lower), upper: upper.unwrap_or(Self::NONE.upper) }
    }

    /// The lower and the upper bound, where there is one.
    pub fn finite(self) -> [Option<f64>; 2] {
        [self.lower, self.upper].map(|bound| bound.is_finite().then_some(bound))
    }

    #[inline]
    pub fn side(self, score: f64) -> Side {
        if score < self.lower {
            Side::Lower
        } else if score > self.upper {
            Side::Upper
        } else {
            Side::Between
        }
    }

    #[inline]
    pub fn is_member(self, score: f64) -> bool {
        self.side(score) != Side::Between
    }

    pub fn count_members(self, scores: &[f64]) -> usize {
        scores.iter().filter(|&&score| self.is_member(score)).count()
    }

    /// The bounds that give the same members when the score is negated.
    pub fn mirrored(self) -> Self {
        // Subtracting from zero never gives −0, which would be stored with its sign.
        Self { lower: 0.0 - self.upper, upper: 0.0 - self.lower }
    }
}

/// A linear score, with the bounds that split off its members.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "StoredDirection", into = "StoredDirection")]
pub struct Direction {
    pub score: LinearScore,
    pub bounds: Bounds,
}

impl Direction {
    /// Negates the score, and keeps the members.
    pub fn negate(&mut self) {
        for value in self.score.weights.iter_mut().chain([&mut self.score.offset]) {
            *value = 0.0 - *value;
        }
        self.bounds = self.bounds.mirrored();
    }
}

/// JSON has no infinity, so presets and results store an absent bound as null, or leave it out.
#[derive(Serialize, Deserialize)]
struct StoredBounds {
    lower: Option<f64>,
    upper: Option<f64>,
}

impl From<StoredBounds> for Bounds {
    fn from(stored: StoredBounds) -> Self {
        Self::new(stored.lower, stored.upper)
    }
}

impl From<Bounds> for StoredBounds {
    fn from(bounds: Bounds) -> Self {
        let [lower, upper] = bounds.finite();
        Self { lower, upper }
    }
}

/// A direction is stored as four keys side by side.
#[derive(Serialize, Deserialize)]
struct StoredDirection {
    #[serde(default)]
    weights: Vec<f64>,
    #[serde(default)]
    offset: f64,
    lower: Option<f64>,
    upper: Option<f64>,
}

impl From<StoredDirection> for Direction {
    fn from(StoredDirection { weights, offset, lower, upper }: StoredDirection) -> Self {
        Self { score: LinearScore { weights, offset }, bounds: Bounds::new(lower, upper) }
    }
}

impl From<Direction> for StoredDirection {
    fn from(Direction { score, bounds }: Direction) -> Self {
        let [lower, upper] = bounds.finite();
        Self { weights: score.weights, offset: score.offset, lower, upper }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terms_are_added_in_the_order_of_the_columns() {
        // Stored runs recognise their rows by a hash, which a change in the last digit would break.
        let score = LinearScore { weights: vec![1.0; 20], offset: 0.5 };
        let mut row = [1.0; 20];
        (row[0], row[18]) = (1e17, -1e17);
        assert_eq!(score.of(&row), 1.5);
        assert_eq!(score.of_rows(row.iter().map(|&value| [value, 2.0])), [1.5, 40.5]);
    }

    #[test]
    fn a_score_on_a_bound_or_with_no_value_is_no_member() {
        let bounds = Bounds { lower: -1.0, upper: 2.0 };
        let sides = [-1.5, -1.0, 2.0, f64::NAN, 2.5].map(|score| bounds.side(score));
        assert_eq!(sides, [Side::Lower, Side::Between, Side::Between, Side::Between, Side::Upper]);
        assert_eq!(Bounds::NONE.count_members(&[f64::NEG_INFINITY, 0.0, f64::INFINITY]), 0);
    }
}
