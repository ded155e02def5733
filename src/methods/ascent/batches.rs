//! Which rows each step of the ascent sees.

use faer::Mat;
use rand::RngExt;

use super::settings::Batches;
use crate::error::{Error, Result};
use crate::linalg::Matrix;
use crate::methods::context::Context;
use crate::methods::index::{Index, is_even};
use crate::methods::kernel::{KernelPass, Means};
use crate::text::thousands;

/// A step with more cells × starts than this takes over a millisecond or so.
const EXPENSIVE_WORK: usize = 20_000_000;

/// Where the rows of each gradient come from.
pub enum BatchSource {
    /// All rows, at every step.
    Full,
    /// `size` rows drawn with replacement.
    Resample { size: usize },
    /// `size` rows that no step has seen. A synthetic model draws them, and otherwise they are the
    /// next of `unused_rows`.
    Fresh { size: usize, unused_rows: Vec<usize> },
}

impl BatchSource {
    /// `unused_rows` are the rows that are not starts, in random order.
    pub fn new(unused_rows: Vec<usize>, context: &Context<'_>) -> Result<Self> {
        let settings = &context.settings.ascent;
        let len = context.prepared.rows.len();
        Ok(match settings.batches {
            Batches::Full => Self::Full,
            Batches::Resample => Self::Resample { size: settings.batch_size.or(len) },
            Batches::Fresh if context.unseen.is_some() => {
                Self::Fresh { size: settings.batch_size.or(len), unused_rows: Vec::new() }
            }
            Batches::Fresh => {
                let count = settings.fresh_batches(context.prepared.rank());
                let size = settings.batch_size.or(unused_rows.len() / count).max(1);
                if size * count > unused_rows.len() {
                    let starts = len - unused_rows.len();
                    return Err(Error::input(format!(
                        "fresh batches need {} rows ({count} batches of {}, and {} starts), and there are {}; \
                         take fewer or smaller ones (ascent.steps, ascent.batch_size) or fewer ascent.starts",
                        thousands(size * count + starts),
                        thousands(size),
                        thousands(starts),
                        thousands(len)
                    )));
                }
                Self::Fresh { size, unused_rows }
            }
        })
    }

    /// Whether there are enough rows for the batch with this number, counted from 0.
    pub fn has_batch(&self, number: usize, context: &Context<'_>) -> bool {
        match self {
            Self::Fresh { size, unused_rows } if context.unseen.is_none() => {
                (number + 1) * size <= unused_rows.len()
            }
            _ => true,
        }
    }

    /// The rows of the batch with this number, or `None` if batches are not fresh.
    pub fn fresh_rows(&self, number: usize, context: &Context<'_>) -> Result<Option<Matrix>> {
        let Self::Fresh { size, unused_rows } = self else { return Ok(None) };
        Ok(Some(match context.unseen {
            Some(model) => context.prepared.apply(model, number * size, *size, context.exec)?,
            None => context.prepared.rows.select(&unused_rows[number * size..][..*size]),
        }))
    }
}

/// The rows of one step, with the indices to evaluate on them.
#[derive(Clone, Copy)]
pub struct Batch<'a> {
    /// The rows to use, unless `source` gives fresh ones.
    pub rows: &'a Matrix,
    pub phi: &'a dyn Index,
    pub psi: &'a dyn Index,
    pub source: &'a BatchSource,
    /// Which of the source's batches this is.
    pub number: usize,
    /// The rows that ψ is measured on, if they are not `rows`.
    pub validation_batch: Option<&'a Matrix>,
    pub context: &'a Context<'a>,
}

impl Batch<'_> {
    /// The batch of the step after this one.
    pub fn next(&self) -> Self {
        Self { number: self.number + 1, ..*self }
    }

    /// Whether a step of this many starts is slow enough for a shortcut to be worth its risk of
    /// missing a small local maximum.
    pub fn is_expensive(&self, starts: usize) -> bool {
        self.rows.as_slice().len().saturating_mul(starts) > EXPENSIVE_WORK
    }

    /// Whether φ and ψ are both the same at u and −u.
    pub fn is_even(&self) -> bool {
        is_even(self.phi) && is_even(self.psi)
    }

    /// mean ψ(⟨x, u⟩) for each column u.
    pub fn values(&self, u: &Mat<f32>) -> Result<Vec<f64>> {
        let rows = self.validation_batch.unwrap_or(self.rows);
        let pass = KernelPass { rows, phi: None, psi: Some(self.psi), weights: None };
        Ok(pass.run(u.as_ref(), self.context.exec)?.values)
    }

    /// mean[φ′(⟨x, u⟩)·x] for each column u.
    pub fn gradients(&self, u: &Mat<f32>) -> Result<Mat<f32>> {
        Ok(self.gradient_pass(u, None)?.gradients)
    }

    /// The values, and also the gradients if both come from the same rows. One pass then gives both.
    pub fn values_and_gradients(&self, u: &Mat<f32>) -> Result<(Vec<f64>, Option<Mat<f32>>)> {
        if self.validation_batch.is_some() {
            return Ok((self.values(u)?, None));
        }
        let Means { values, gradients } = self.gradient_pass(u, Some(self.psi))?;
        Ok((values, Some(gradients)))
    }

    fn gradient_pass(&self, u: &Mat<f32>, psi: Option<&dyn Index>) -> Result<Means> {
        let fresh_rows = self.source.fresh_rows(self.number, self.context)?;
        let rows = fresh_rows.as_ref().unwrap_or(self.rows);
        let weights = self.resampling_weights();
        let pass = KernelPass { rows, phi: Some(self.phi), psi, weights: weights.as_deref() };
        pass.run(u.as_ref(), self.context.exec)
    }

    /// Drawing rows with replacement is the same as weighting each by how often it was drawn.
    fn resampling_weights(&self) -> Option<Vec<f32>> {
        let &BatchSource::Resample { size } = self.source else { return None };
        let len = self.rows.len();
        let mut random = self.context.stream("resample", self.number);
        let mut draws = vec![0u32; len];
        for _ in 0..size {
            draws[random.random_range(0..len)] += 1;
        }
        let weight_of_a_draw = len as f32 / size as f32;
        Some(draws.into_iter().map(|count| count as f32 * weight_of_a_draw).collect())
    }
}
