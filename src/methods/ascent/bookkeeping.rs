//! What is done to a climb's starts between its steps: measuring, moving and comparing them.

use faer::Mat;

use super::batches::Batch;
use super::climb::Climb;
use super::step_size::Pace;
use crate::error::Result;
use crate::exec::blocks;
use crate::linalg::products::{columns, product};
use crate::measures::ranking;

impl Climb {
    /// Measures the iterates again, after φ or ψ was changed.
    pub fn remeasure(&mut self, batch: &Batch<'_>) -> Result<()> {
        let best_values = batch.values(&self.best)?;
        (self.values, self.ahead) = batch.values_and_gradients(&self.u)?;
        for (old, new) in
            self.best_values.iter_mut().zip(best_values).filter(|(old, _)| !old.is_nan())
        {
            *old = if new.is_finite() { new } else { f64::NAN };
        }
        Ok(())
    }

    pub fn unmeasured(u: Mat<f32>) -> Self {
        let unknown = vec![f64::NAN; u.ncols()];
        Self {
            best: u.clone(),
            best_values: unknown.clone(),
            values: unknown,
            paces: vec![Pace::default(); u.ncols()],
            ahead: Some(Mat::zeros(u.nrows(), u.ncols())),
            u,
        }
    }

    /// These starts alone.
    pub fn part(&self, starts: &[usize]) -> Self {
        let of = |values: &[f64]| starts.iter().map(|&j| values[j]).collect();
        Self {
            u: columns(self.u.as_ref(), starts),
            values: of(&self.values),
            best: columns(self.best.as_ref(), starts),
            best_values: of(&self.best_values),
            paces: starts.iter().map(|&j| self.paces[j].clone()).collect(),
            ahead: self.ahead.as_ref().map(|ahead| columns(ahead.as_ref(), starts)),
        }
    }

    /// The inverse of [`part`](Self::part).
    pub fn put(&mut self, starts: &[usize], part: &Self) {
        self.ahead = self.ahead.take().filter(|_| part.ahead.is_some());
        let matrices = [(&mut self.u, &part.u), (&mut self.best, &part.best)];
        for (all, some) in matrices.into_iter().chain(self.ahead.iter_mut().zip(&part.ahead)) {
            starts.iter().zip(some.col_iter()).for_each(|(&j, own)| all.col_mut(j).copy_from(own));
        }
        for (k, &j) in starts.iter().enumerate() {
            (self.values[j], self.best_values[j]) = (part.values[k], part.best_values[k]);
            self.paces[j].clone_from(&part.paces[k]);
        }
    }

    /// Puts one start where another is.
    pub fn copy(&mut self, from: usize, to: usize) {
        self.put(&[to], &self.part(&[from]));
    }

    /// For each of these starts, the first one before it whose best iterate is within this cosine
    /// of its own, and that has met no other itself.
    pub fn meetings(&self, starts: &[usize], cosine: f32, is_even: bool) -> Vec<Option<usize>> {
        let best = columns(self.best.as_ref(), starts);
        let (mut apart, mut meetings) = (Vec::new(), Vec::new());
        // All cosines at once would take starts² of memory.
        for some in blocks(0..starts.len(), 128) {
            let cosines = product(best.get(.., ..some.end).transpose(), best.get(.., some.clone()));
            for (own, cosines) in some.zip(cosines.col_iter()) {
                let is_near =
                    |&&k: &&usize| cosines[k] > cosine || (is_even && cosines[k] < -cosine);
                let met = apart.iter().find(is_near).map(|&k| starts[k]);
                apart.extend(met.is_none().then_some(own));
                meetings.push(met);
            }
        }
        meetings
    }

    /// The starts that are not dropped, best first.
    pub fn ranking(&self) -> Vec<usize> {
        ranking(&self.best_values)
    }
}
