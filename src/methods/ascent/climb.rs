//! Algorithm 2 of Eppert, Mukherjee and Ghoshdastidar: gradient ascent on the sphere, for all
//! starts at once.

use faer::Mat;

use super::batches::Batch;
use super::step_size::{Pace, StepSize};
use crate::error::Result;
use crate::rows::products::{add_scaled, columns, dot, normalise, product};

/// Every matrix has a column for each start.
#[derive(Clone)]
pub struct Climb {
    pub u: Mat<f32>,
    /// mean ψ at `u`
    pub values: Vec<f64>,
    /// Each start's iterate with the highest mean ψ, and that mean; NaN once it is dropped.
    pub best: Mat<f32>,
    pub best_values: Vec<f64>,
    pub paces: Vec<Pace>,
    /// The gradients at `u`, where the pass that gave `values` could take them too.
    ahead: Option<Mat<f32>>,
}

impl Climb {
    pub fn begin(u: Mat<f32>, batch: &Batch<'_>) -> Result<Self> {
        let (values, ahead) = batch.values_and_gradients(&u)?;
        let best_values =
            values.iter().map(|&value| if value.is_finite() { value } else { f64::NAN }).collect();
        Ok(Self {
            best: u.clone(),
            best_values,
            paces: vec![Pace::default(); u.ncols()],
            u,
            values,
            ahead,
        })
    }

    pub fn step(&mut self, eta: StepSize, batch: &Batch<'_>) -> Result<()> {
        let (mut next, mut paces) = (self.u.clone(), self.paces.clone());
        // g = mean[φ′(⟨x, u⟩)·x]
        let mut gradients = self.ahead.clone().map_or_else(|| batch.gradients(&self.u), Ok)?;
        for (j, pace) in paces.iter_mut().enumerate() {
            let (u, g) = (next.col_as_slice_mut(j), gradients.col_as_slice_mut(j));
            // g ← (I − uuᵀ)·g
            add_scaled(g, -dot(g, u) as f32, u);
            // u ← (u + ηg) / ‖u + ηg‖
            add_scaled(u, pace.next(eta, g), g);
            normalise(u);
        }
        (self.values, self.ahead) = batch.following().values_and_gradients(&next)?;
        (self.u, self.paces) = (next, paces);

        for (j, (best, &value)) in self.best_values.iter_mut().zip(&self.values).enumerate() {
            if !value.is_finite() {
                *best = f64::NAN;
            } else if value > *best {
                *best = value;
                self.best.col_mut(j).copy_from(self.u.col(j));
            }
        }
        Ok(())
    }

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
        let (cosines, mut apart) = (product(best.transpose(), best.as_ref()), Vec::new());
        let met = |(own, cosines): (usize, faer::ColRef<'_, f32>)| {
            let is_near = |&&k: &&usize| cosines[k] > cosine || (is_even && cosines[k] < -cosine);
            let met = apart.iter().find(is_near).map(|&k| starts[k]);
            apart.extend(met.is_none().then_some(own));
            met
        };
        cosines.col_iter().enumerate().map(met).collect()
    }

    /// The starts that are not dropped, best first.
    pub fn ranking(&self) -> Vec<usize> {
        ranking(&self.best_values)
    }
}

/// The places of the finite values, highest first.
pub fn ranking(values: &[f64]) -> Vec<usize> {
    let mut order: Vec<_> = (0..values.len()).filter(|&j| values[j].is_finite()).collect();
    order.sort_by(|&a, &b| values[b].total_cmp(&values[a]));
    order
}
