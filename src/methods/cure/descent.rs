//! Gradient descent on CURE's objective: from random starts, or perturbed and from 0.

use faer::Mat;

use super::objective::Objective;
use super::settings::DescentKind;
use crate::choice::OrAuto;
use crate::error::Result;
use crate::linalg::products::{add_scaled, dot, narrowed, normalise};
use crate::methods::kernel::Means;
use crate::methods::{Context, starts};

/// A gradient shorter than this is small.
const FLAT: f64 = 1e-3;
/// The length of a kick, how many steps it is given, and how far the loss must fall by then.
const KICK: f32 = 0.1;
const PATIENCE: usize = 25;
const PROGRESS: f64 = 1e-4;

#[derive(Clone)]
pub struct Descent {
    /// (β, α), a column for each start.
    pub theta: Mat<f32>,
    pub shares: Vec<f64>,
    pub at: Means,
    pub runners: Vec<Runner>,
    pub taken: usize,
}

#[derive(Clone)]
pub struct Runner {
    pub eta: f64,
    pub is_done: bool,
    /// Where it was before its last kick: the step, the point and the loss.
    kicked: Option<(usize, Vec<f32>, f64)>,
}

impl Descent {
    /// Each of `shares` gets `cure.starts` starts.
    pub fn begin(shares: &[f64], objective: &Objective, context: &Context<'_>) -> Result<Self> {
        let (settings, dims) = (&context.settings.cure, context.prepared.rank());
        let shares: Vec<f64> = shares
            .iter()
            .flat_map(|&share| std::iter::repeat_n(share, settings.starts()))
            .collect();
        starts::ensure_room_for(dims, shares.len())?;
        let mut theta = Mat::zeros(dims + 1, shares.len());
        if settings.descent == DescentKind::Random {
            let mut random = narrowed(starts::gaussian(dims, shares.len(), 0, context).as_ref());
            // Every other start leans towards the leading components, where classes often differ.
            for j in (1..shares.len()).step_by(2).filter(|_| context.prepared.settings.whiten) {
                random
                    .col_as_slice_mut(j)
                    .iter_mut()
                    .zip(1..)
                    .for_each(|(entry, place)| *entry /= place as f32);
            }
            // Most random starts collapse when a cluster is small, so every third is a row instead.
            let uneven: Vec<usize> =
                (0..shares.len()).step_by(3).filter(|&j| !is_balanced(shares[j])).collect();
            let rows = starts::from_rows(uneven.len(), context)?.directions;
            for (&j, row) in uneven.iter().zip(rows.col_iter()) {
                random.col_mut(j).copy_from(row * (0.5 - shares[j]).signum());
            }
            // The scores begin with the mean and variance of the ±1 that they are to become.
            let spread = context.prepared.covariance_times(random.as_ref(), context.exec)?;
            for (j, share) in shares.iter().enumerate() {
                let (beta, theta) = (random.col_as_slice(j), theta.col_as_slice_mut(j));
                add_scaled(
                    theta,
                    (4.0 * share * (1.0 - share) / dot(beta, spread.col_as_slice(j))).sqrt() as f32,
                    beta,
                );
                theta[dims] = if settings.intercept {
                    (2.0 * share - 1.0 - objective.mean_score(theta)) as f32
                } else {
                    0.0
                };
            }
        }
        let runners = vec![Runner { eta: 0.2, is_done: false, kicked: None }; shares.len()];
        Ok(Self { at: objective.at(&theta, &shares, context)?, theta, shares, runners, taken: 0 })
    }

    pub fn step(&mut self, objective: &Objective, context: &Context<'_>) -> Result<()> {
        let (settings, mut runners, mut next) =
            (&context.settings.cure, self.runners.clone(), self.theta.clone());
        let mut jumped = vec![false; runners.len()];
        for (j, runner) in runners.iter_mut().enumerate().filter(|(_, runner)| !runner.is_done) {
            let (theta, gradient, loss) =
                (next.col_as_slice_mut(j), self.at.gradients.col_as_slice(j), self.at.values[j]);
            let is_flat = dot(gradient, gradient).sqrt() < FLAT;
            if let OrAuto::Given(eta) = settings.eta {
                runner.eta = eta;
            }
            jumped[j] = settings.descent == DescentKind::Perturbed
                && runner.perturb(theta, loss, is_flat, self.taken, j, context);
            if !jumped[j] {
                add_scaled(theta, -runner.eta as f32, gradient);
            }
            runner.is_done |=
                !loss.is_finite() || (is_flat && settings.descent == DescentKind::Random);
        }
        let there = objective.at(&next, &self.shares, context)?;
        for (j, runner) in runners.iter_mut().enumerate().filter(|(j, _)| !self.runners[*j].is_done)
        {
            let is_checked = settings.eta == OrAuto::Auto && !jumped[j];
            if is_checked && (there.values[j] > self.at.values[j] || there.values[j].is_nan()) {
                runner.eta /= 3.0;
                // Rounding hides any further descent.
                runner.is_done |= runner.eta < 1e-12 && runner.kicked.is_none();
                continue;
            }
            if is_checked {
                runner.eta = secant_step(
                    runner.eta,
                    self.at.gradients.col_as_slice(j),
                    there.gradients.col_as_slice(j),
                );
            }
            self.theta.col_mut(j).copy_from(next.col(j));
            self.at.gradients.col_mut(j).copy_from(there.gradients.col(j));
            self.at.values[j] = there.values[j];
        }
        (self.runners, self.taken) = (runners, self.taken + 1);
        Ok(())
    }

    pub fn is_settled(&self) -> bool {
        self.runners.iter().all(|runner| runner.is_done)
    }
}

/// Outside this range, β = 0 is a strict local minimum.
pub fn is_balanced(share: f64) -> bool {
    (0.41..=0.59).contains(&share)
}

/// Barzilai and Borwein's step size: one over the curvature along the step just taken.
fn secant_step(eta: f64, before: &[f32], after: &[f32]) -> f64 {
    let flattened = 1.0 - dot(before, after) / dot(before, before);
    (eta * if flattened > 0.25 { flattened.recip() } else { 4.0 }).min(10.0)
}

impl Runner {
    /// Perturbed gradient descent (Jin and others). Returns whether it moved `theta`.
    fn perturb(
        &mut self,
        theta: &mut [f32],
        loss: f64,
        is_flat: bool,
        step: usize,
        start: usize,
        context: &Context<'_>,
    ) -> bool {
        match self.kicked.take_if(|(then, ..)| step >= *then + PATIENCE) {
            // The kick led nowhere lower, so that point is a minimum and no saddle.
            Some((_, point, before)) if loss > before - PROGRESS => {
                theta.copy_from_slice(&point);
                self.is_done = true;
            }
            _ if is_flat && self.kicked.is_none() => {
                (self.kicked, self.eta) = (Some((step, theta.to_vec(), loss)), self.eta.max(0.2));
                let mut kick = narrowed(
                    starts::gaussian(theta.len() - 1, 1, (step + 1) << 32 | start, context)
                        .as_ref(),
                );
                normalise(kick.col_as_slice_mut(0));
                add_scaled(theta, KICK, kick.col_as_slice(0));
            }
            _ => return false,
        }
        true
    }
}
