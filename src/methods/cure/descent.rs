//! Gradient descent on CURE's objective: plain from random starts, or perturbed from 0.

use faer::Mat;

use super::objective::CureObjective;
use super::settings::DescentKind;
use crate::choice::OrAuto;
use crate::error::Result;
use crate::linalg::products::{add_scaled, dot, narrowed, normalise};
use crate::methods::context::Context;
use crate::methods::kernel::Means;
use crate::methods::starts;

/// A point whose gradient is shorter than this counts as stationary.
const GRADIENT_TOLERANCE: f64 = 1e-3;

/// An adaptive step size begins here, and never exceeds the maximum.
const INITIAL_ETA: f64 = 0.2;
const MAX_ETA: f64 = 10.0;
/// It grows by at most this factor in a step.
const MAX_GROWTH: f64 = 4.0;
/// It is divided by this after a step that would have raised the loss.
const BACKTRACKING: f64 = 3.0;
/// Below this step size, rounding hides any further descent.
const MIN_ETA: f64 = 1e-12;

/// The length of a perturbation.
const PERTURBATION: f32 = 0.1;
/// A perturbation has escaped from a saddle if, after this many steps, the loss is this much lower.
const ESCAPE_STEPS: usize = 25;
const ESCAPE_DECREASE: f64 = 1e-4;

/// The iterates of all starts.
#[derive(Clone)]
pub struct Descent {
    /// (β, α), with a column for each start.
    pub theta: Mat<f32>,
    /// Each start's π.
    pub shares: Vec<f64>,
    /// The objective and its gradient at `theta`.
    current: Means,
    pub states: Vec<DescentState>,
    pub steps_taken: usize,
}

/// What one start remembers between steps.
#[derive(Clone)]
pub struct DescentState {
    pub eta: f64,
    /// Whether it has reached a minimum, or has become infinite or NaN.
    pub is_finished: bool,
    /// The point that it was last perturbed from, until it is known whether that was a saddle.
    checkpoint: Option<Checkpoint>,
}

#[derive(Clone)]
struct Checkpoint {
    step: usize,
    theta: Vec<f32>,
    loss: f64,
}

impl Descent {
    /// Each of `shares` gets `cure.starts` starts.
    pub fn begin(shares: &[f64], objective: &CureObjective, context: &Context<'_>) -> Result<Self> {
        let settings = &context.settings.cure;
        let dims = context.prepared.rank();
        let shares: Vec<f64> = shares
            .iter()
            .flat_map(|&share| std::iter::repeat_n(share, settings.starts()))
            .collect();
        starts::ensure_room_for(dims, shares.len())?;
        let theta = match settings.descent {
            DescentKind::Random => random_theta(&shares, objective, context)?,
            DescentKind::Perturbed => Mat::zeros(dims + 1, shares.len()),
        };
        let state = DescentState { eta: INITIAL_ETA, is_finished: false, checkpoint: None };
        Ok(Self {
            current: objective.at(&theta, &shares, context)?,
            states: vec![state; shares.len()],
            theta,
            shares,
            steps_taken: 0,
        })
    }

    /// The value of the objective for each start.
    pub fn losses(&self) -> &[f64] {
        &self.current.values
    }

    pub fn gradient_norm(&self, start: usize) -> f64 {
        let gradient = self.current.gradients.col_as_slice(start);
        dot(gradient, gradient).sqrt()
    }

    pub fn is_finished(&self) -> bool {
        self.states.iter().all(|state| state.is_finished)
    }

    /// Measures every start by a new objective, and lets those that had finished descend again.
    pub fn remeasure(&mut self, objective: &CureObjective, context: &Context<'_>) -> Result<()> {
        self.current = objective.at(&self.theta, &self.shares, context)?;
        for state in &mut self.states {
            state.is_finished = false;
        }
        Ok(())
    }

    /// Proposes a move for each unfinished start, measures all moves in one pass, and accepts them.
    /// With an adaptive step size, a gradient step that would raise the loss is refused.
    pub fn step(&mut self, objective: &CureObjective, context: &Context<'_>) -> Result<()> {
        let settings = &context.settings.cure;
        let mut states = self.states.clone();
        let active: Vec<usize> = (0..states.len()).filter(|&j| !states[j].is_finished).collect();

        let mut proposals = self.theta.clone();
        let mut has_jumped = vec![false; states.len()];
        for &j in &active {
            let state = &mut states[j];
            let theta = proposals.col_as_slice_mut(j);
            if let OrAuto::Given(eta) = settings.eta {
                state.eta = eta;
            }
            match settings.descent {
                DescentKind::Perturbed => has_jumped[j] = self.perturb(j, state, theta, context),
                DescentKind::Random => state.is_finished |= self.is_stationary(j),
            }
            if !has_jumped[j] {
                add_scaled(theta, -state.eta as f32, self.current.gradients.col_as_slice(j));
            }
            state.is_finished |= !self.current.values[j].is_finite();
        }

        let proposed = objective.at(&proposals, &self.shares, context)?;
        for &j in &active {
            let state = &mut states[j];
            if settings.eta == OrAuto::Auto && !has_jumped[j] {
                if proposed.values[j] > self.current.values[j] || proposed.values[j].is_nan() {
                    state.eta /= BACKTRACKING;
                    state.is_finished |= state.eta < MIN_ETA && state.checkpoint.is_none();
                    continue;
                }
                let before = self.current.gradients.col_as_slice(j);
                state.eta = secant_step(state.eta, before, proposed.gradients.col_as_slice(j));
            }
            self.theta.col_mut(j).copy_from(proposals.col(j));
            self.current.gradients.col_mut(j).copy_from(proposed.gradients.col(j));
            self.current.values[j] = proposed.values[j];
        }
        self.states = states;
        self.steps_taken += 1;
        Ok(())
    }

    fn is_stationary(&self, start: usize) -> bool {
        self.gradient_norm(start) < GRADIENT_TOLERANCE
    }

    /// The perturbation of Jin and others, which escapes from saddles. Returns whether it has moved
    /// `theta`, in which case no gradient step is taken.
    fn perturb(
        &self,
        start: usize,
        state: &mut DescentState,
        theta: &mut [f32],
        context: &Context<'_>,
    ) -> bool {
        let step = self.steps_taken;
        let loss = self.current.values[start];
        let is_due = |checkpoint: &mut Checkpoint| step >= checkpoint.step + ESCAPE_STEPS;
        if let Some(checkpoint) = state.checkpoint.take_if(is_due)
            && loss > checkpoint.loss - ESCAPE_DECREASE
        {
            // The perturbation led nowhere lower, so that point was a minimum.
            theta.copy_from_slice(&checkpoint.theta);
            state.is_finished = true;
            return true;
        }
        if !self.is_stationary(start) || state.checkpoint.is_some() {
            return false;
        }
        state.checkpoint = Some(Checkpoint { step, theta: theta.to_vec(), loss });
        state.eta = state.eta.max(INITIAL_ETA);
        // Only β is perturbed. Each step and start has a random stream of its own.
        let stream_number = (step + 1) << 32 | start;
        let mut noise =
            narrowed(starts::gaussian(theta.len() - 1, 1, stream_number, context).as_ref());
        normalise(noise.col_as_slice_mut(0));
        add_scaled(theta, PERTURBATION, noise.col_as_slice(0));
        true
    }
}

/// A random θ for each of `shares`. Its scores have the mean and the variance of labels ±1 with that
/// share: 2π − 1 and 4π(1 − π).
fn random_theta(
    shares: &[f64],
    objective: &CureObjective,
    context: &Context<'_>,
) -> Result<Mat<f32>> {
    let dims = context.prepared.rank();
    let mut betas = narrowed(starts::gaussian(dims, shares.len(), 0, context).as_ref());
    // Every other start leans towards the leading components, where classes often differ.
    if context.prepared.settings.whiten {
        for j in (1..shares.len()).step_by(2) {
            for (weight, component) in betas.col_as_slice_mut(j).iter_mut().zip(1..) {
                *weight /= component as f32;
            }
        }
    }
    // Most random starts collapse when a cluster is small, so every third is then a row instead.
    let from_rows: Vec<usize> =
        (0..shares.len()).step_by(3).filter(|&j| !is_balanced(shares[j])).collect();
    let rows = starts::from_rows(from_rows.len(), context)?.directions;
    for (&j, row) in from_rows.iter().zip(rows.col_iter()) {
        betas.col_mut(j).copy_from(row * (0.5 - shares[j]).signum());
    }

    let c_times_betas = context.prepared.covariance_times(betas.as_ref(), context.exec)?;
    let mut thetas = Mat::zeros(dims + 1, shares.len());
    for (j, share) in shares.iter().enumerate() {
        let beta = betas.col_as_slice(j);
        let theta = thetas.col_as_slice_mut(j);
        let variance = dot(beta, c_times_betas.col_as_slice(j));
        add_scaled(theta, (4.0 * share * (1.0 - share) / variance).sqrt() as f32, beta);
        if context.settings.cure.intercept {
            theta[dims] = (2.0 * share - 1.0 - objective.mean_score(theta)) as f32;
        }
    }
    Ok(thetas)
}

/// Whether π is near enough to a half. Outside this range, β = 0 is a strict local minimum.
pub fn is_balanced(share: f64) -> bool {
    (0.41..=0.59).contains(&share)
}

/// Barzilai and Borwein's step size: one over the curvature along the step just taken. `before` and
/// `after` are the gradients at the two ends of that step, whose size was `eta`.
fn secant_step(eta: f64, before: &[f32], after: &[f32]) -> f64 {
    let eta_times_curvature = 1.0 - dot(before, after) / dot(before, before);
    let growth = if eta_times_curvature > MAX_GROWTH.recip() {
        eta_times_curvature.recip()
    } else {
        MAX_GROWTH
    };
    (eta * growth).min(MAX_ETA)
}
