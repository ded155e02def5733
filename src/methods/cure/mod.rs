//! CURE (Wang, Yan and Díaz): finds α + βᵀx whose values look like two point masses at ±1.
//!
//! Many starts descend on the loss at once. The best start for each share π is then polished by
//! fitting two Gaussians to its scores, and the likeliest of those fits is the result.
//! In images, the `votes` of neighbours polish it further.

mod descent;
mod loss;
mod objective;
pub(super) mod settings;
mod votes;

use std::sync::Arc;

use faer::{Mat, MatRef};

use super::context::Context;
use super::method::{Method, all_or_nothing, converged_or_step_limit};
use super::mixture::MixtureFit;
use super::starts;
use super::status::{AGREEMENT_COSINE, Starts, Status};
use crate::choice::OrAuto;
use crate::error::{Error, Result};
use crate::judge::{Candidate, Partition};
use crate::linalg::Matrix;
use crate::linalg::products::{dot, normalise};
use crate::model::Stop;
use descent::{Descent, is_balanced};
use loss::QuarticLoss;
use objective::CureObjective;
use settings::{CureSettings, DescentKind};

/// The shares that are tried when π is estimated.
const SHARES: [f64; 5] = [0.5, 0.4, 0.3, 0.2, 0.1];
/// Polishing ends after this many steps, or once a step moves every direction by less than the
/// tolerance.
const MAX_POLISHING_STEPS: usize = 40;
const POLISHING_TOLERANCE: f64 = 1e-4;

/// The state of CURE for two clusters.
#[derive(Clone)]
pub struct Cure {
    /// Some rows of a very large table. Until polishing begins, the finalists are fitted to these.
    sample: Option<Arc<Matrix>>,
    objective: CureObjective,
    descent: Descent,
    /// The starts whose fits are finite and not constant, by rising loss.
    ranking: Vec<usize>,
    /// The best start for each share, likeliest first.
    finalists: Vec<Finalist>,
    polishing_steps: usize,
    has_voted: bool,
    /// The first finalist as a candidate.
    leader: Option<Candidate>,
}

/// A start of the descent, with the two Gaussians that were fitted to its scores.
#[derive(Clone)]
struct Finalist {
    start: usize,
    fit: MixtureFit,
}

/// The values of π to descend with. The one that the user gave, if any, is first.
fn shares_to_try(settings: &CureSettings) -> Result<Vec<f64>> {
    let OrAuto::Given(share) = settings.share else {
        return Ok(if settings.intercept { SHARES.to_vec() } else { vec![0.5] });
    };
    if !settings.intercept && share != 0.5 {
        return Err(Error::input(
            "without cure.intercept the clusters are balanced, so cure.share must be 0.5",
        ));
    }
    // With a small share the loss often has no minimum but the constant one, even when that share
    // is right. So the shares that are nearer to a half are tried too, as a fallback.
    let mut shares = vec![share];
    if !is_balanced(share) && settings.descent == DescentKind::Random {
        for small in SHARES {
            let fallback = if share < 0.5 { small } else { 1.0 - small };
            if (fallback - 0.5).abs() + 0.01 < (share - 0.5).abs() {
                shares.push(fallback);
            }
        }
    }
    Ok(shares)
}

fn is_polished(context: &Context<'_>) -> bool {
    context.settings.cure.polish && context.prepared.settings.whiten
}

/// The descent need only find the right minimum if polishing follows, so a sample will then do.
fn rows_of_descent(sample: Option<&Arc<Matrix>>, context: &Context<'_>) -> Option<Arc<Matrix>> {
    sample.filter(|_| is_polished(context)).cloned()
}

impl Cure {
    pub fn start(context: &Context<'_>) -> Result<Self> {
        let settings = &context.settings.cure;
        if settings.clusters != 2 {
            return Err(Error::input(format!(
                "cure finds two clusters, and cure.clusters is {}; cure-general finds more",
                settings.clusters
            )));
        }
        let shares = shares_to_try(settings)?;
        let rows = &context.prepared.rows;
        let sample = starts::sample_len(rows.len(), rows.dims())
            .map(|len| Arc::new(rows.select(&starts::shuffled_rows(context)[..len])));
        let objective = CureObjective::new(rows_of_descent(sample.as_ref(), context), context);
        let descent = Descent::begin(&shares, &objective, context)?;
        let mut cure = Self {
            sample,
            has_voted: false,
            objective,
            descent,
            ranking: Vec::new(),
            finalists: Vec::new(),
            polishing_steps: 0,
            leader: None,
        };
        cure.rank_starts(context)?;
        Ok(cure)
    }

    /// β, with a column for each start.
    fn betas(&self) -> MatRef<'_, f32> {
        self.descent.theta.get(..self.descent.theta.nrows() - 1, ..)
    }

    /// A start's classifier, the sign of α + βᵀx, as a unit direction and a cut.
    fn candidate(&self, start: usize) -> Candidate {
        let theta = self.descent.theta.col_as_slice(start);
        let beta = &theta[..theta.len() - 1];
        let alpha = theta[theta.len() - 1];
        let mut vector = beta.to_vec();
        normalise(&mut vector);
        let cut = Some(-f64::from(alpha) / dot(beta, beta).sqrt());
        Candidate { cut, ..Candidate::new(vector, "loss", self.descent.losses()[start]) }
    }

    /// Ranks the starts of the descent, and chooses the finalists and the leader among them.
    fn rank_starts(&mut self, context: &Context<'_>) -> Result<()> {
        let shares = &self.descent.shares;
        let losses = self.descent.losses();
        let c_times_betas = context.prepared.covariance_times(self.betas(), context.exec)?;
        // A constant fit can have a lower loss than the truth. So a fit counts only if its scores
        // have a quarter of the variance 4π(1 − π) that its labels would have.
        let is_valid = |&j: &usize| {
            let beta = &self.descent.theta.col_as_slice(j)[..c_times_betas.nrows()];
            let variance = dot(beta, c_times_betas.col_as_slice(j));
            variance >= shares[j] * (1.0 - shares[j]) && losses[j].is_finite()
        };
        let mut ranking: Vec<_> = (0..shares.len()).filter(is_valid).collect();
        ranking.sort_by(|&a, &b| losses[a].total_cmp(&losses[b]));

        // Losses at different shares cannot be compared, so the best start for each is a finalist.
        let mut best_by_share: Vec<usize> = Vec::new();
        for &j in &ranking {
            if best_by_share.iter().all(|&other| shares[other] != shares[j]) {
                best_by_share.push(j);
            }
        }
        // The fallback shares are not needed if the given one has a valid fit.
        let has_given_share =
            |&&j: &&usize| context.settings.cure.share == OrAuto::Given(shares[j]);
        if let Some(&start) = best_by_share.iter().find(has_given_share) {
            best_by_share = vec![start];
        }

        self.finalists = context.exec.map(best_by_share, |start| {
            let Candidate { vector, cut, .. } = self.candidate(start);
            // With a variance of its own, a small cluster would widen into the large one's tail.
            let pools_variances = !is_balanced(shares[start]);
            let rows = self.sample.as_deref().unwrap_or(&context.prepared.rows);
            let cut = cut.unwrap_or(0.0);
            let fit = MixtureFit::new(vector, cut, pools_variances, rows, context.exec)?;
            Ok(Finalist { start, fit })
        })?;
        self.ranking = ranking;
        self.choose_leader();
        Ok(())
    }

    fn choose_leader(&mut self) {
        let likelihood = |finalist: &Finalist| {
            let gain = finalist.fit.likelihood_gain;
            if gain.is_nan() { f64::MIN } else { gain }
        };
        self.finalists.sort_by(|a, b| likelihood(b).total_cmp(&likelihood(a)));
        self.leader = self.finalists.first().map(|Finalist { start, fit }| {
            let mut candidate = self.candidate(*start);
            if self.polishing_steps > 0 {
                candidate.vector.clone_from(&fit.vector);
                candidate.cut = Some(fit.cut);
            }
            candidate
        });
    }

    fn is_descending(&self, context: &Context<'_>) -> bool {
        self.polishing_steps == 0
            && self.descent.steps_taken < context.settings.cure.steps
            && !self.descent.is_finished()
    }

    /// The steps that the mixtures may still take. The votes take one more.
    fn mixture_steps_left(&self) -> usize {
        let has_converged = self.polishing_steps > 0
            && self.finalists.iter().all(|finalist| finalist.fit.last_move < POLISHING_TOLERANCE);
        if has_converged { 0 } else { MAX_POLISHING_STEPS - self.polishing_steps }
    }

    fn polishing_steps_left(&self, context: &Context<'_>) -> usize {
        if !is_polished(context) || self.has_voted {
            return 0;
        }
        self.mixture_steps_left() + usize::from(votes::are_taken(context))
    }

    /// Whether the leader's descent met its tolerance, and its polishing too if there was any.
    fn has_converged(&self) -> bool {
        self.finalists.first().is_some_and(|Finalist { start, fit }| {
            let is_polished = self.polishing_steps == 0 || fit.last_move < POLISHING_TOLERANCE;
            self.descent.states[*start].is_finished && is_polished
        })
    }

    fn polish(&mut self, context: &Context<'_>) -> Result<()> {
        let Context { prepared, exec, .. } = *context;
        if self.mixture_steps_left() > 0 {
            self.finalists = exec.map(&self.finalists, |Finalist { start, fit }| {
                Ok(Finalist { start: *start, fit: fit.polished(&prepared.rows, exec)? })
            })?;
            self.polishing_steps += 1;
        } else {
            self.finalists.truncate(1);
            if let Some(Finalist { fit, .. }) = self.finalists.first_mut() {
                *fit = votes::polished(fit, context)?;
            }
            self.has_voted = true;
        }
        self.choose_leader();
        Ok(())
    }

    fn descend(&mut self, context: &Context<'_>) -> Result<()> {
        // The user can change the loss during a run, or turn polishing off.
        let sample = rows_of_descent(self.sample.as_ref(), context);
        if self.objective.loss != QuarticLoss::new(&context.settings.cure)
            || self.objective.sample.is_some() != sample.is_some()
        {
            self.objective = CureObjective::new(sample, context);
            self.descent.remeasure(&self.objective, context)?;
        }
        self.descent.step(&self.objective, context)?;
        self.rank_starts(context)
    }
}

impl Method for Cure {
    fn step(&mut self, context: &Context<'_>) -> Result<()> {
        all_or_nothing(self, |cure| {
            if cure.is_descending(context) { cure.descend(context) } else { cure.polish(context) }
        })
    }

    fn stop(&self, context: &Context<'_>) -> Option<Stop> {
        if self.descent.losses().iter().all(|loss| !loss.is_finite()) {
            Some(Stop::Diverged)
        } else if self.finalists.is_empty() && !self.is_descending(context) {
            Some(Stop::Collapsed)
        } else if self.remaining(context) == 0 {
            Some(converged_or_step_limit(self.has_converged()))
        } else {
            None
        }
    }

    fn remaining(&self, context: &Context<'_>) -> usize {
        let mut steps = self.polishing_steps_left(context);
        if self.is_descending(context) {
            steps += context.settings.cure.steps - self.descent.steps_taken;
        }
        steps
    }

    fn status(&self) -> Status<'_> {
        let losses = self.descent.losses();
        let mut status = Status::with_leader(self.leader.as_ref());
        status.phase = if self.polishing_steps == 0 { 1 } else { 2 };
        status.starts = Some(Starts { directions: self.betas(), values: losses, source_rows: &[] });
        let Some(&Finalist { start, ref fit }) = self.finalists.first() else {
            status.index = losses.iter().copied().reduce(f64::min);
            return status;
        };

        let direction = self.candidate(start).vector;
        let agrees =
            |&&j: &&usize| dot(&self.candidate(j).vector, &direction).abs() >= AGREEMENT_COSINE;
        status.agreeing = Some((self.ranking.iter().filter(agrees).count(), losses.len()));
        if self.polishing_steps == 0 {
            status.gradient = Some(self.descent.gradient_norm(start));
            status.eta = Some(self.descent.states[start].eta);
        } else {
            status.gradient = Some(fit.last_move);
        }
        status
    }

    /// The leader comes first, and then the other starts with its share, unpolished.
    fn directions(&self, count: usize, context: &Context<'_>) -> Result<Vec<Candidate>> {
        let Some(best) = self.finalists.first() else { return Ok(Vec::new()) };
        let shares = &self.descent.shares;
        let mut candidates = Vec::from_iter(self.leader.clone());
        for &start in &self.ranking {
            if start != best.start && shares[start] == shares[best.start] {
                candidates.push(self.candidate(start));
            }
        }
        context.distinct(candidates, count)
    }

    /// Cluster 0 always scores 0, and cluster 1 scores the distance above the leader's cut.
    fn partition(&self, _: &Context<'_>) -> Option<Partition> {
        let Candidate { vector, cut, .. } = self.leader.as_ref()?;
        let directions = Mat::from_fn(vector.len(), 2, |i, cluster| vector[i] * cluster as f32);
        Some(Partition::Linear { directions, biases: vec![0.0, -cut.unwrap_or(0.0)] })
    }
}
