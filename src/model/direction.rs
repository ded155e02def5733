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
    /// The score of one row. The terms are added in a fixed order, so the result depends neither on
    /// the processor nor on which other rows are scored.
    #[inline(always)]
    pub(crate) fn of<T: Copy + Into<f64>>(&self, row: &[T]) -> f64 {
        // Separate sums let the compiler use vector instructions without reordering anything.
        const LANES: usize = 8;
        let (weights, last_weights) = self.weights.as_chunks::<LANES>();
        let (values, last_values) = row.as_chunks::<LANES>();
        let mut sums = [0.0; LANES];
        for (weights, values) in weights.iter().zip(values) {
            for lane in 0..LANES {
                sums[lane] += weights[lane] * values[lane].into();
            }
        }
        let last_terms = last_weights.iter().zip(last_values).map(|(w, &x)| w * x.into());
        self.offset + (sums.iter().sum::<f64>() + last_terms.sum::<f64>())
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
    fn a_score_has_every_term_whatever_the_width() {
        for dims in 0..20 {
            let counting: Vec<f64> = (1..=dims).map(f64::from).collect();
            let score = LinearScore { weights: counting.clone(), offset: 0.5 };
            let sum_of_squares = dims * (dims + 1) * (2 * dims + 1) / 6;
            assert_eq!(score.of(&counting), 0.5 + f64::from(sum_of_squares));
        }
    }

    #[test]
    fn a_score_on_a_bound_or_with_no_value_is_no_member() {
        let bounds = Bounds { lower: -1.0, upper: 2.0 };
        let sides = [-1.5, -1.0, 2.0, f64::NAN, 2.5].map(|score| bounds.side(score));
        assert_eq!(sides, [Side::Lower, Side::Between, Side::Between, Side::Between, Side::Upper]);
        assert_eq!(Bounds::NONE.count_members(&[f64::NEG_INFINITY, 0.0, f64::INFINITY]), 0);
    }
}
