//! Measures how well a selection of rows, such as those that a rule picks, agrees with the members.

use std::ops::{Add, Sub};

/// The correlation of an unrelated selection has a standard error of 1/√rows. One that is reported,
/// or tried in a rule, must be this many standard errors from zero.
pub const MIN_STANDARD_ERRORS: f64 = 3.5;

/// How many rows a selection has, and how many of them are members. A sampled row can stand for
/// several, so the counts are weighted.
#[derive(Clone, Copy, Default)]
pub struct SelectionCounts {
    pub members: f64,
    pub rows: f64,
}

impl SelectionCounts {
    pub fn add_row(&mut self, is_member: bool, weight: f64) {
        self.members += if is_member { weight } else { 0.0 };
        self.rows += weight;
    }

    pub fn precision(self) -> f64 {
        self.members / self.rows
    }

    /// `all` holds the counts of the whole table, here and below.
    pub fn recall(self, all: Self) -> f64 {
        self.members / all.members
    }

    /// The correlation between being selected and being a member, known as the Matthews correlation
    /// coefficient. Unlike precision and recall, it is 0 for a selection of all rows.
    pub fn correlation(self, all: Self) -> f64 {
        let (covariance, variance_product) = self.covariance_and_variance_product(all);
        covariance / variance_product.sqrt()
    }

    /// Whether the correlation exceeds `other` by more than rounding. This compares signed squares,
    /// which saves a square root and a division in the innermost loop of the search for a rule.
    pub fn correlation_exceeds(self, other: f64, all: Self) -> bool {
        let (covariance, variance_product) = self.covariance_and_variance_product(all);
        covariance * covariance.abs() > (other * other.abs() + 1e-12) * variance_product
    }

    /// The numerator of the correlation, and the square of its denominator. If either variable is
    /// constant, they give a correlation of 0.
    fn covariance_and_variance_product(self, all: Self) -> (f64, f64) {
        let variance_product =
            self.rows * (all.rows - self.rows) * all.members * (all.rows - all.members);
        let covariance = self.members * all.rows - self.rows * all.members;
        if variance_product > 1e-6 { (covariance, variance_product) } else { (0.0, 1.0) }
    }
}

impl Add for SelectionCounts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { members: self.members + other.members, rows: self.rows + other.rows }
    }
}

impl Sub for SelectionCounts {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { members: self.members - other.members, rows: self.rows - other.rows }
    }
}
