//! What fills in missing values.

use super::gaussian_model::GaussianModel;

#[derive(Clone, Debug, PartialEq)]
pub enum Imputer {
    /// Draws the values from their distribution given the rest of the row. It acts after the
    /// columns are transformed and the batches centred, since those are the numbers that the tests
    /// compare with Gaussian rows, and before any dig.
    Conditional(GaussianModel),
    /// Puts in each column's median, before any transform. No search uses this any more, since the
    /// filled rows break the correlations and stand out. Results of format 1 store it, and it
    /// completes the untransformed table that explanations quote.
    Medians(Vec<f64>),
}

impl Imputer {
    /// An imputer that keeps the rows that can be filled, but leaves their values missing. A
    /// pipeline has it while the steps before the real one are fitted.
    pub const UNFITTED: Self = Self::Conditional(GaussianModel { groups: Vec::new() });

    /// Whether a row has enough values for the others to be filled in. A row that lacks more than
    /// half of them is left out in any case.
    pub fn can_fill(missing: usize, dims: usize) -> bool {
        2 * missing <= dims
    }
}

pub fn fill_with_medians(row: &mut [f64], medians: &[f64]) {
    for (value, &median) in row.iter_mut().zip(medians) {
        if value.is_nan() {
            *value = median;
        }
    }
}

/// How many values a row lacks.
#[inline(always)]
pub fn count_missing(row: &[f64]) -> usize {
    row.iter().map(|value| usize::from(value.is_nan())).sum()
}
