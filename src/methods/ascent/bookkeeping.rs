//! What is done to the starts of a [`Climb`] between its steps: measuring, copying and comparing
//! them. It is kept apart so that `climb.rs` holds only the paper's algorithm.

use faer::Mat;

use super::batches::Batch;
use super::climb::Climb;
use super::step_size::LastStep;
use crate::error::Result;
use crate::exec::blocks;
use crate::linalg::products::{columns, product};
use crate::measures::ranking;

impl Climb {
    /// Starts at the columns of `u` that have not been measured, so all their values are NaN.
    pub fn unmeasured(u: Mat<f32>) -> Self {
        Self {
            best: u.clone(),
            best_values: vec![f64::NAN; u.ncols()],
            values: vec![f64::NAN; u.ncols()],
            last_steps: vec![LastStep::default(); u.ncols()],
            cached_gradients: Some(Mat::zeros(u.nrows(), u.ncols())),
            u,
        }
    }

    /// Measures the iterates again, after φ or ψ was changed. A dropped start stays dropped.
    pub fn remeasure(&mut self, batch: &Batch<'_>) -> Result<()> {
        let best_values = batch.values(&self.best)?;
        (self.values, self.cached_gradients) = batch.values_and_gradients(&self.u)?;
        for (old, new) in self.best_values.iter_mut().zip(best_values) {
            if !old.is_nan() {
                *old = if new.is_finite() { new } else { f64::NAN };
            }
        }
        Ok(())
    }

    /// A copy that has only these starts.
    pub fn subset(&self, starts: &[usize]) -> Self {
        let select = |values: &[f64]| starts.iter().map(|&j| values[j]).collect();
        let select_columns = |matrix: &Mat<f32>| columns(matrix.as_ref(), starts);
        Self {
            u: select_columns(&self.u),
            values: select(&self.values),
            best: select_columns(&self.best),
            best_values: select(&self.best_values),
            last_steps: starts.iter().map(|&j| self.last_steps[j].clone()).collect(),
            cached_gradients: self.cached_gradients.as_ref().map(select_columns),
        }
    }

    /// Overwrites these starts with those of `subset`. It is the inverse of [`subset`](Self::subset).
    pub fn set_subset(&mut self, starts: &[usize], subset: &Self) {
        if subset.cached_gradients.is_none() {
            self.cached_gradients = None;
        }
        for (k, &j) in starts.iter().enumerate() {
            self.u.col_mut(j).copy_from(subset.u.col(k));
            self.values[j] = subset.values[k];
            self.best.col_mut(j).copy_from(subset.best.col(k));
            self.best_values[j] = subset.best_values[k];
            self.last_steps[j].clone_from(&subset.last_steps[k]);
            if let (Some(to), Some(from)) = (&mut self.cached_gradients, &subset.cached_gradients) {
                to.col_mut(j).copy_from(from.col(k));
            }
        }
    }

    /// Makes one start a copy of another.
    pub fn copy_start(&mut self, from: usize, to: usize) {
        self.set_subset(&[to], &self.subset(&[from]));
    }

    /// For each of `starts`, the earlier one that it duplicates, if any.
    ///
    /// A start duplicates the first one in the list that is no duplicate itself, and whose best
    /// iterate has a cosine above `min_cosine` with its own. With `ignore_sign`, −u is as near as u.
    pub fn find_duplicates(
        &self,
        starts: &[usize],
        min_cosine: f32,
        ignore_sign: bool,
    ) -> Vec<Option<usize>> {
        let best = columns(self.best.as_ref(), starts);
        let is_near = |cosine: f32| cosine > min_cosine || (ignore_sign && cosine < -min_cosine);
        let mut distinct: Vec<usize> = Vec::new();
        let mut originals = Vec::new();
        // The cosines are computed in blocks, since all at once would take starts² of memory.
        for block in blocks(0..starts.len(), 128) {
            let earlier = best.get(.., ..block.end);
            let cosines = product(earlier.transpose(), best.get(.., block.clone()));
            for (position, cosines) in block.zip(cosines.col_iter()) {
                let original = distinct.iter().find(|&&k| is_near(cosines[k])).map(|&k| starts[k]);
                if original.is_none() {
                    distinct.push(position);
                }
                originals.push(original);
            }
        }
        originals
    }

    /// The starts that have not been dropped, best first.
    pub fn ranking(&self) -> Vec<usize> {
        ranking(&self.best_values)
    }
}
