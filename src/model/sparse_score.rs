//! A linear score that skips its zero weights. It is stored as any other [`LinearScore`].

use serde::{Deserialize, Serialize, Serializer};

use super::direction::LinearScore;
use crate::network::on_one_line;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(from = "LinearScore")]
pub struct SparseScore {
    /// The columns whose weight is not zero, in rising order, each with its weight.
    pub terms: Vec<(usize, f64)>,
    pub offset: f64,
    /// How many columns a row has.
    pub dims: usize,
}

impl SparseScore {
    /// The scores of `N` rows, which are given by column. The terms are added in the order of the
    /// columns, as [`LinearScore`] adds them.
    #[inline(always)]
    pub fn of_rows<const N: usize>(&self, columns: &[[f64; N]]) -> [f64; N] {
        let mut sums = [0.0; N];
        for &(column, weight) in &self.terms {
            for (sum, value) in sums.iter_mut().zip(columns[column]) {
                *sum += weight * value;
            }
        }
        sums.map(|sum| self.offset + sum)
    }

    pub fn of(&self, row: &[f64]) -> f64 {
        self.of_rows(row.as_chunks::<1>().0)[0]
    }

    pub fn negated(&self) -> Self {
        let terms = self.terms.iter().map(|&(column, weight)| (column, -weight)).collect();
        Self { terms, offset: 0.0 - self.offset, dims: self.dims }
    }
}

impl From<LinearScore> for SparseScore {
    fn from(score: LinearScore) -> Self {
        let terms =
            score.columns().into_iter().map(|column| (column, score.weights[column])).collect();
        Self { terms, offset: score.offset, dims: score.weights.len() }
    }
}

impl Serialize for SparseScore {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Stored {
            #[serde(serialize_with = "on_one_line")]
            weights: Vec<f64>,
            offset: f64,
        }
        let mut weights = vec![0.0; self.dims];
        for &(column, weight) in &self.terms {
            weights[column] = weight;
        }
        Stored { weights, offset: self.offset }.serialize(out)
    }
}
