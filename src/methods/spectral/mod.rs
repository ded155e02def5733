//! The spectral methods that the paper compares with gradient ascent. Each finds one direction among
//! whitened rows. That is projected out, and the method runs again in the smaller space.

mod maxskew;
mod power;
pub(super) mod settings;
mod space;
mod third_moments;

use std::sync::Arc;

use super::context::Context;
use super::index::BuiltinIndex;
use super::kinds::SpectralVariant;
use super::method::{Method, all_or_nothing, converged_or_step_limit};
use super::status::Status;
use crate::error::Result;
use crate::judge::Candidate;
use crate::model::Stop;
use maxskew::SingularVector;
use power::PowerIteration;
use space::DeflatedSpace;
use third_moments::ThirdMoments;

/// The steps that a direction is expected to take. Few take all that they may, and expecting that
/// would leave the dashboard's charts mostly empty.
const EXPECTED_STEPS: usize = 10;

/// How far the search for the current direction has come.
#[derive(Clone)]
enum SpectralState {
    /// The next step begins a new direction.
    BetweenDirections,
    /// `maxskew` is looking for the singular vector that it climbs from.
    FindingStart(Box<SingularVector>),
    Climbing(PowerIteration),
}

/// The state of `maxskew`, `mao-wein` or `davis-diaz-wang`.
#[derive(Clone)]
pub struct Spectral {
    variant: SpectralVariant,
    space: DeflatedSpace,
    /// In the order found. The last is still being improved, unless it is between directions.
    candidates: Vec<Candidate>,
    progress: SpectralState,
    /// The steps taken in the current iteration.
    steps_taken: usize,
    /// The residual or the move of the last step, which is compared with the tolerance.
    residual: f64,
    /// Whether every finished climb has met the tolerance.
    all_converged: bool,
}

impl Spectral {
    pub fn start(variant: SpectralVariant, context: &Context<'_>) -> Result<Self> {
        let rows = &context.prepared.rows;
        let mut space = DeflatedSpace::whole(rows);
        if variant == SpectralVariant::MaxSkew {
            space.third_moments = ThirdMoments::new(rows, context.exec)?.map(Arc::new);
        }
        Ok(Self {
            variant,
            space,
            candidates: Vec::new(),
            progress: SpectralState::BetweenDirections,
            steps_taken: 0,
            residual: 0.0,
            all_converged: true,
        })
    }

    /// The first `count` candidates that were found, sorted best first.
    fn ranked(&self, count: usize) -> Vec<&Candidate> {
        let mut ranked: Vec<_> = self.candidates.iter().take(count).collect();
        ranked.sort_by(|a, b| b.index.value.total_cmp(&a.index.value));
        ranked
    }

    /// Adds a first estimate of the next direction.
    fn begin_direction(&mut self, context: &Context<'_>) -> Result<()> {
        let space = &self.space;
        let dims = space.dims() as f64;
        match self.variant {
            // The eigenvector of mean[(‖z‖² − (d − 1))·zzᵀ] − 3I whose eigenvalue is largest in
            // size. It is exact, so no iteration follows.
            SpectralVariant::MaoWein => {
                let (values, vectors) = space.fourth_moment_eigen(dims - 1.0, context)?;
                let size = |k: usize| (values[k] - 3.0).abs();
                let last = values.len() - 1;
                let k = if size(0) >= size(last) { 0 } else { last };
                let vector = space.to_full(vectors.col(k));
                self.candidates.push(Candidate::new(vector, "eigenvalue", size(k)));
            }
            // The eigenvector of mean[(‖z‖² − d)·zzᵀ] whose eigenvalue is smallest.
            SpectralVariant::DavisDiazWang => {
                let (values, vectors) = space.fourth_moment_eigen(dims, context)?;
                let vector = space.to_full(vectors.col(values.len() - 1));
                let iteration = PowerIteration::at(vector, BuiltinIndex::AbsMax, space, context)?;
                self.candidates.push(iteration.candidate());
                self.progress = SpectralState::Climbing(iteration);
            }
            SpectralVariant::MaxSkew => {
                let mut singular = SingularVector::new(space, self.candidates.len(), context);
                self.candidates.push(singular.step(space, context)?.candidate());
                self.progress = SpectralState::FindingStart(Box::new(singular));
            }
        }
        self.steps_taken = 0;
        self.residual = 0.0;
        Ok(())
    }

    fn advance(&mut self, context: &Context<'_>) -> Result<()> {
        let settings = context.settings.spectral;
        let current = self.candidates.len().saturating_sub(1);
        self.steps_taken += 1;
        let is_last_step = self.steps_taken >= settings.steps;
        match &mut self.progress {
            SpectralState::BetweenDirections => self.begin_direction(context)?,
            SpectralState::FindingStart(singular) => {
                let iteration = singular.step(&self.space, context)?;
                self.candidates[current] = iteration.candidate();
                self.residual = singular.residual();
                if self.residual <= settings.tolerance || is_last_step {
                    self.progress = SpectralState::Climbing(iteration);
                    self.steps_taken = 0;
                }
            }
            SpectralState::Climbing(iteration) => {
                self.residual = iteration.step(&self.space, context)?;
                self.candidates[current] = iteration.candidate();
                let has_converged = self.residual <= settings.tolerance;
                if has_converged || is_last_step {
                    self.all_converged &= has_converged;
                    self.progress = SpectralState::BetweenDirections;
                }
            }
        }
        if matches!(self.progress, SpectralState::BetweenDirections)
            && let Some(finished) = self.candidates.last()
        {
            self.space.project_out(&finished.vector, &context.prepared.rows);
        }
        Ok(())
    }

    fn iterates(&self) -> bool {
        self.variant != SpectralVariant::MaoWein
    }
}

impl Method for Spectral {
    fn step(&mut self, context: &Context<'_>) -> Result<()> {
        all_or_nothing(self, |spectral| spectral.advance(context))
    }

    fn stop(&self, context: &Context<'_>) -> Option<Stop> {
        (self.remaining(context) == 0).then_some(converged_or_step_limit(self.all_converged))
    }

    fn remaining(&self, context: &Context<'_>) -> usize {
        let wanted = context.settings.findings.count.min(context.prepared.rank());
        let finished = context.prepared.rank() - self.space.dims();
        let steps_each =
            if self.iterates() { context.settings.spectral.steps.min(EXPECTED_STEPS) } else { 1 };
        wanted.saturating_sub(finished) * steps_each
    }

    fn status(&self) -> Status<'_> {
        Status {
            phase: self.candidates.len(),
            gradient: self.iterates().then_some(self.residual),
            ..Status::with_leader(self.ranked(usize::MAX).first().copied())
        }
    }

    fn directions(&self, count: usize, context: &Context<'_>) -> Result<Vec<Candidate>> {
        Ok(self.ranked(context.settings.findings.count).into_iter().take(count).cloned().collect())
    }
}
