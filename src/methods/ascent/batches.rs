//! Which rows each step sees.

use faer::Mat;
use rand::RngExt;

use super::settings::Batches;
use crate::error::{Error, Result};
use crate::linalg::Matrix;
use crate::methods::Context;
use crate::methods::index::{Index, is_even};
use crate::methods::kernel::{Means, Pass};
use crate::text::thousands;

pub enum Supply {
    Full,
    /// `size` rows drawn with replacement.
    Resample {
        size: usize,
    },
    /// `size` rows that no step has seen: from the model or, failing that, from `unused`.
    Fresh {
        size: usize,
        unused: Vec<usize>,
    },
}

impl Supply {
    /// `unused` lists the rows that are no starts, in random order.
    pub fn new(unused: Vec<usize>, context: &Context<'_>) -> Result<Self> {
        let (settings, len) = (&context.settings.ascent, context.prepared.rows.len());
        let size = |auto| settings.batch_size.or(auto);
        Ok(match settings.batches {
            Batches::Full => Self::Full,
            Batches::Resample => Self::Resample { size: size(len) },
            Batches::Fresh if context.unseen.is_some() => {
                Self::Fresh { size: size(len), unused: Vec::new() }
            }
            Batches::Fresh => {
                let count = settings.fresh_batches(context.prepared.rank());
                let size = size(unused.len() / count).max(1);
                if size * count > unused.len() {
                    return Err(Error::input(format!(
                        "fresh batches need {} rows ({count} batches of {}, and {} starts), and there are {}; \
                         take fewer or smaller ones (ascent.steps, ascent.batch_size) or fewer ascent.starts",
                        thousands(size * count + len - unused.len()),
                        thousands(size),
                        thousands(len - unused.len()),
                        thousands(len)
                    )));
                }
                Self::Fresh { size, unused }
            }
        })
    }

    pub fn has(&self, number: usize, context: &Context<'_>) -> bool {
        match self {
            Self::Fresh { size, unused } if context.unseen.is_none() => {
                (number + 1) * size <= unused.len()
            }
            _ => true,
        }
    }

    /// The rows of batch `number`, where batches are fresh.
    pub fn fresh(&self, number: usize, context: &Context<'_>) -> Result<Option<Matrix>> {
        let Self::Fresh { size, unused } = self else { return Ok(None) };
        Ok(Some(match context.unseen {
            Some(model) => context.prepared.apply(model, number * size, *size, context.exec)?,
            None => context.prepared.rows.select(&unused[number * size..][..*size]),
        }))
    }
}

/// φ and ψ on the rows of one step.
#[derive(Clone, Copy)]
pub struct Batch<'a> {
    pub rows: &'a Matrix,
    pub phi: &'a dyn Index,
    pub psi: &'a dyn Index,
    pub supply: &'a Supply,
    pub number: usize,
    /// The rows that ψ is measured on throughout the phase, if not all.
    pub judges: Option<&'a Matrix>,
    pub context: &'a Context<'a>,
}

impl Batch<'_> {
    pub fn following(&self) -> Self {
        Self { number: self.number + 1, ..*self }
    }

    /// Whether a step of so many starts takes over a millisecond or so. If not, saving on it is not
    /// worth the smallest hill.
    pub fn is_dear(&self, starts: usize) -> bool {
        self.rows.as_slice().len().saturating_mul(starts) > 20_000_000
    }

    /// Whether u and −u are one direction to it.
    pub fn is_even(&self) -> bool {
        is_even(self.phi) && is_even(self.psi)
    }

    pub fn values(&self, u: &Mat<f32>) -> Result<Vec<f64>> {
        let rows = self.judges.unwrap_or(self.rows);
        let pass = Pass { rows, phi: None, psi: Some(self.psi), weights: None };
        Ok(pass.run(u.as_ref(), self.context.exec)?.values)
    }

    pub fn gradients(&self, u: &Mat<f32>) -> Result<Mat<f32>> {
        Ok(self.gradient_pass(u, None)?.gradients)
    }

    /// The values, and the gradients too if they come from the same rows at no further projection.
    pub fn values_and_gradients(&self, u: &Mat<f32>) -> Result<(Vec<f64>, Option<Mat<f32>>)> {
        if self.judges.is_some() {
            return Ok((self.values(u)?, None));
        }
        let Means { values, gradients } = self.gradient_pass(u, Some(self.psi))?;
        Ok((values, Some(gradients)))
    }

    fn gradient_pass(&self, u: &Mat<f32>, psi: Option<&dyn Index>) -> Result<Means> {
        let (fresh, weights) = (self.supply.fresh(self.number, self.context)?, self.weights());
        let rows = fresh.as_ref().unwrap_or(self.rows);
        Pass { rows, phi: Some(self.phi), psi, weights: weights.as_deref() }
            .run(u.as_ref(), self.context.exec)
    }

    /// Drawing rows with replacement is weighting each by how often it was drawn.
    fn weights(&self) -> Option<Vec<f32>> {
        let &Supply::Resample { size } = self.supply else { return None };
        let (len, mut random) = (self.rows.len(), self.context.stream("resample", self.number));
        let mut draws = vec![0u32; len];
        (0..size).for_each(|_| draws[random.random_range(0..len)] += 1);
        Some(draws.into_iter().map(|count| count as f32 * (len as f32 / size as f32)).collect())
    }
}
