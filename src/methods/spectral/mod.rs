//! The spectral rivals of gradient ascent. Each finds one direction among whitened rows; that is
//! projected out, and the method runs again in the smaller space.

mod maxskew;
mod space;

use serde::{Deserialize, Serialize};

use super::index::index_named;
use super::kernel::Pass;
use super::{Context, Method, Status, all_or_nothing};
use crate::error::Result;
use crate::judge::Candidate;
use crate::linalg::products::{column, dot, normalise};
use crate::model::Stop;
use space::Space;

/// The preset's `[spectral]`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SpectralSettings {
    pub steps: usize,
    pub tolerance: f64,
}

impl Default for SpectralSettings {
    fn default() -> Self {
        Self { steps: 100, tolerance: 1e-4 }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Rival {
    MaxSkew,
    MaoWein,
    DavisDiazWang,
}

/// How far the search for one direction has come.
#[derive(Clone)]
enum Stage {
    Beginning,
    /// `maxskew` is looking for its singular vector.
    Singular(Box<maxskew::Singular>),
    Climbing(Climber),
}

#[derive(Clone)]
pub struct Spectral {
    rival: Rival,
    space: Space,
    /// The last is still being improved, unless the stage is `Beginning`.
    found: Vec<Candidate>,
    stage: Stage,
    /// Steps in this stage, and how far the last one left to go.
    taken: usize,
    unsettled: f64,
    any_cut_short: bool,
}

impl Spectral {
    pub fn start(rival: Rival, context: &Context<'_>) -> Self {
        let space = Space::whole(&context.prepared.rows);
        Self {
            rival,
            space,
            found: Vec::new(),
            stage: Stage::Beginning,
            taken: 0,
            unsettled: 0.0,
            any_cut_short: false,
        }
    }

    /// The first `count` that were found, best first.
    fn ranked(&self, count: usize) -> Vec<&Candidate> {
        let mut ranked: Vec<_> = self.found.iter().take(count).collect();
        ranked.sort_by(|a, b| b.index.value.total_cmp(&a.index.value));
        ranked
    }

    fn begin(&self, context: &Context<'_>) -> Result<(Candidate, Stage)> {
        let dims = self.space.dims() as f64;
        Ok(match self.rival {
            // The eigenvector of mean[(‖z‖² − (d − 1))·zzᵀ] − 3I whose eigenvalue is largest in size.
            Rival::MaoWein => {
                let (values, vectors) =
                    self.space.weighted_eigen(|square| square - (dims - 1.0), context)?;
                let size = |k: usize| (values[k] - 3.0).abs();
                let k = if size(0) >= size(values.len() - 1) { 0 } else { values.len() - 1 };
                (
                    Candidate::new(self.space.lift(vectors.col(k)), "eigenvalue", size(k)),
                    Stage::Beginning,
                )
            }
            // The eigenvector of mean[(‖z‖² − d)·zzᵀ] whose eigenvalue is smallest.
            Rival::DavisDiazWang => {
                let (values, vectors) =
                    self.space.weighted_eigen(|square| square - dims, context)?;
                let climber = Climber::at(
                    self.space.lift(vectors.col(values.len() - 1)),
                    "absmax",
                    &self.space,
                    context,
                )?;
                (climber.direction(), Stage::Climbing(climber))
            }
            Rival::MaxSkew => {
                let mut singular = maxskew::Singular::new(&self.space, self.found.len(), context);
                (
                    singular.step(&self.space, context)?.direction(),
                    Stage::Singular(Box::new(singular)),
                )
            }
        })
    }

    fn advance(&mut self, context: &Context<'_>) -> Result<()> {
        let (settings, last) = (context.settings.spectral, self.found.len().saturating_sub(1));
        let is_last_step = self.taken + 1 >= settings.steps;
        self.taken += 1;
        match &mut self.stage {
            Stage::Beginning => {
                let (direction, stage) = self.begin(context)?;
                self.found.push(direction);
                (self.stage, self.taken, self.unsettled) = (stage, 0, 0.0);
            }
            Stage::Singular(singular) => {
                let climber = singular.step(&self.space, context)?;
                (self.found[last], self.unsettled) = (climber.direction(), singular.residual());
                if self.unsettled <= settings.tolerance || is_last_step {
                    (self.stage, self.taken) = (Stage::Climbing(climber), 0);
                }
            }
            Stage::Climbing(climber) => {
                self.unsettled = climber.step(&self.space, context)?;
                self.found[last] = climber.direction();
                if self.unsettled <= settings.tolerance || is_last_step {
                    self.any_cut_short |= self.unsettled > settings.tolerance;
                    self.stage = Stage::Beginning;
                }
            }
        }
        if let (Stage::Beginning, Some(done)) = (&self.stage, self.found.last()) {
            self.space.project_out(&done.vector, &context.prepared.rows);
        }
        Ok(())
    }
}

impl Method for Spectral {
    fn step(&mut self, context: &Context<'_>) -> Result<()> {
        all_or_nothing(self, |spectral| spectral.advance(context))
    }

    fn stop(&self, context: &Context<'_>) -> Option<Stop> {
        (self.remaining(context) == 0).then_some(Stop::unless_cut_short(self.any_cut_short))
    }

    fn remaining(&self, context: &Context<'_>) -> usize {
        let done = context.prepared.rank() - self.space.dims();
        let left =
            context.settings.findings.count.min(context.prepared.rank()).saturating_sub(done);
        // Few directions take all their steps; ten each keeps the charts from being mostly empty.
        left * if self.rival == Rival::MaoWein {
            1
        } else {
            context.settings.spectral.steps.min(10)
        }
    }

    fn status(&self) -> Status<'_> {
        let gradient = (self.rival != Rival::MaoWein).then_some(self.unsettled);
        Status {
            phase: self.found.len(),
            gradient,
            ..Status::led_by(self.ranked(usize::MAX).first().copied())
        }
    }

    fn directions(&self, count: usize, context: &Context<'_>) -> Result<Vec<Candidate>> {
        Ok(self.ranked(context.settings.findings.count).into_iter().take(count).cloned().collect())
    }
}

/// Projected power iteration: v ← mean[φ′(⟨z, v⟩)·z], normalised.
#[derive(Clone)]
struct Climber {
    index: &'static str,
    vector: Vec<f32>,
    value: f64,
    /// Where a whole step leads.
    target: Vec<f32>,
    /// The share of that step to take. Skewness is not convex, so a whole step can lose height.
    stride: f32,
}

impl Climber {
    fn at(
        vector: Vec<f32>,
        index: &'static str,
        space: &Space,
        context: &Context<'_>,
    ) -> Result<Self> {
        let function = index_named(index)?;
        let pass = Pass {
            rows: &context.prepared.rows,
            phi: Some(&*function),
            psi: Some(&*function),
            weights: None,
        };
        let means = pass.run(column(&vector), context.exec)?;
        let mut target = space.lift(space.lower(means.gradients.col_as_slice(0)).col(0));
        normalise(&mut target);
        // A gradient of zero, as on perfectly symmetric rows, leads nowhere.
        let target = if target[0].is_finite() { target } else { vector.clone() };
        Ok(Self { index, vector, value: means.values[0], target, stride: 1.0 })
    }

    /// Returns the length of the step.
    fn step(&mut self, space: &Space, context: &Context<'_>) -> Result<f64> {
        let mut next: Vec<f32> = self
            .vector
            .iter()
            .zip(&self.target)
            .map(|(v, target)| v + self.stride * (target - v))
            .collect();
        normalise(&mut next);
        let moved: Vec<f32> = next.iter().zip(&self.vector).map(|(new, old)| new - old).collect();
        let next = Self::at(next, self.index, space, context)?;
        if next.value >= self.value - 1e-6 * self.value.abs() {
            *self = Self { stride: self.stride, ..next };
        } else {
            self.stride /= 2.0;
        }
        Ok(dot(&moved, &moved).sqrt())
    }

    fn direction(&self) -> Candidate {
        Candidate::new(self.vector.clone(), self.index, self.value)
    }
}
