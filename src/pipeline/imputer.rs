//! Fills in missing values.

/// What stands in for a missing value in each column.
#[derive(Clone, Debug, PartialEq)]
pub struct Imputer {
    pub medians: Vec<f64>,
}

impl Imputer {
    /// Whether a row has enough values for the others to be filled in. A row that lacks more than
    /// half of them is left out in any case.
    pub fn can_fill(missing: usize, dims: usize) -> bool {
        2 * missing <= dims
    }

    pub fn fill(&self, row: &mut [f64]) {
        for (value, &median) in row.iter_mut().zip(&self.medians) {
            if value.is_nan() {
                *value = median;
            }
        }
    }
}

/// How many values a row lacks.
#[inline(always)]
pub fn count_missing(row: &[f64]) -> usize {
    row.iter().map(|value| usize::from(value.is_nan())).sum()
}
