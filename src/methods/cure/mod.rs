//! CURE (Wang, Yan and Díaz): finds α + βᵀx whose values look like two point masses at ±1.

mod descent;
mod loss;
mod objective;
mod polish;
mod settings;

use faer::Mat;

pub use settings::{CureSettings, Discrepancy, MapKind};

use super::{AGREEMENT, Context, Method, Starts, Status, all_or_nothing};
use crate::choice::OrAuto;
use crate::error::{Error, Result};
use crate::judge::{Candidate, Partition, distinct};
use crate::linalg::products::{dot, normalise};
use crate::model::Stop;
use descent::{Descent, is_balanced};
use loss::Loss;
use objective::Objective;
use polish::Fit;
use settings::DescentKind;

/// The shares that are tried when π is estimated.
const SHARES: [f64; 5] = [0.5, 0.4, 0.3, 0.2, 0.1];
const POLISHING_STEPS: usize = 40;
/// A fit is polished once a step turns it by less than this.
const POLISHED: f64 = 1e-4;

#[derive(Clone)]
pub struct Cure {
    objective: Objective,
    descent: Descent,
    /// The starts, best first, as far as the descent can tell.
    ranking: Vec<usize>,
    /// Each share's best start, fitted by Gaussians; likeliest first.
    finalists: Vec<(usize, Fit)>,
    polishing_steps: usize,
    leader: Option<Candidate>,
}

impl Cure {
    pub fn start(context: &Context<'_>) -> Result<Self> {
        let settings = &context.settings.cure;
        let shares = match settings.share {
            _ if settings.clusters != 2 => {
                return Err(Error::input(format!(
                    "cure finds two clusters, and cure.clusters is {}; cure-general finds more",
                    settings.clusters
                )));
            }
            OrAuto::Given(share) if !settings.intercept && share != 0.5 => {
                return Err(Error::input(
                    "without cure.intercept the clusters are balanced, so cure.share must be 0.5",
                ));
            }
            // With a small share the loss often has no minimum but the constant one, even when
            // that share is right. Milder ones stand by for that case.
            OrAuto::Given(share)
                if !is_balanced(share) && settings.descent == DescentKind::Random =>
            {
                let mirrored =
                    SHARES.into_iter().map(|small| if share < 0.5 { small } else { 1.0 - small });
                [share]
                    .into_iter()
                    .chain(
                        mirrored.filter(|other| (other - 0.5).abs() + 0.01 < (share - 0.5).abs()),
                    )
                    .collect()
            }
            OrAuto::Given(share) => vec![share],
            OrAuto::Auto if settings.intercept => SHARES.to_vec(),
            OrAuto::Auto => vec![0.5],
        };
        let objective = Objective::new(context);
        let descent = Descent::begin(&shares, &objective, context)?;
        let mut cure = Self {
            objective,
            descent,
            ranking: Vec::new(),
            finalists: Vec::new(),
            polishing_steps: 0,
            leader: None,
        };
        cure.rank(context)?;
        Ok(cure)
    }

    fn beta(&self) -> faer::MatRef<'_, f32> {
        self.descent.theta.get(..self.descent.theta.nrows() - 1, ..)
    }

    /// The sign of α + βᵀx, as a unit direction and a cut.
    fn direction(&self, start: usize) -> Candidate {
        let (alpha, beta) =
            self.descent.theta.col_as_slice(start).split_last().unwrap_or((&0.0, &[]));
        let mut vector = beta.to_vec();
        normalise(&mut vector);
        let cut = Some(-f64::from(*alpha) / dot(beta, beta).sqrt());
        Candidate { cut, ..Candidate::new(vector, "loss", self.descent.at.values[start]) }
    }

    fn rank(&mut self, context: &Context<'_>) -> Result<()> {
        let (descent, spread) =
            (&self.descent, context.prepared.covariance_times(self.beta(), context.exec)?);
        // A constant fit can have a lower loss than the truth, so it does not count.
        let counts = |&j: &usize| {
            let variance =
                dot(&descent.theta.col_as_slice(j)[..spread.nrows()], spread.col_as_slice(j));
            variance >= descent.shares[j] * (1.0 - descent.shares[j])
                && descent.at.values[j].is_finite()
        };
        let mut ranking: Vec<_> = (0..descent.shares.len()).filter(counts).collect();
        ranking.sort_by(|&a, &b| descent.at.values[a].total_cmp(&descent.at.values[b]));

        // Losses at different shares cannot be compared, so each share's best goes to a final.
        let mut best: Vec<usize> = Vec::new();
        for &j in &ranking {
            if best.iter().all(|&other| descent.shares[other] != descent.shares[j]) {
                best.push(j);
            }
        }
        if let Some(&given) =
            best.iter().find(|&&j| context.settings.cure.share == OrAuto::Given(descent.shares[j]))
        {
            best = vec![given];
        }
        self.finalists = context.exec.map(best, |j| {
            // Given a variance of its own, a small cluster's bell widens into the large one's tail.
            let (Candidate { vector, cut, .. }, one_variance) =
                (self.direction(j), !is_balanced(descent.shares[j]));
            Ok((j, Fit::new(vector, cut.unwrap_or(0.0), one_variance, context)))
        })?;
        self.ranking = ranking;
        self.choose_leader();
        Ok(())
    }

    fn choose_leader(&mut self) {
        let likelihood =
            |fit: &Fit| if fit.likelihood.is_nan() { f64::MIN } else { fit.likelihood };
        self.finalists.sort_by(|a, b| likelihood(&b.1).total_cmp(&likelihood(&a.1)));
        self.leader = self.finalists.first().map(|(start, fit)| match self.polishing_steps {
            0 => self.direction(*start),
            _ => Candidate {
                vector: fit.vector.clone(),
                cut: Some(fit.cut),
                ..self.direction(*start)
            },
        });
    }

    fn is_descending(&self, context: &Context<'_>) -> bool {
        self.polishing_steps == 0
            && self.descent.taken < context.settings.cure.steps
            && !self.descent.is_settled()
    }

    fn polishing_left(&self, context: &Context<'_>) -> usize {
        let is_wanted = context.settings.cure.polish && context.prepared.settings.whiten;
        let is_done =
            self.polishing_steps > 0 && self.finalists.iter().all(|(_, fit)| fit.moved < POLISHED);
        if is_wanted && !is_done { POLISHING_STEPS - self.polishing_steps } else { 0 }
    }

    fn polish(&mut self, context: &Context<'_>) -> Result<()> {
        self.finalists = context
            .exec
            .map(&self.finalists, |(start, fit)| Ok((*start, fit.polished(context)?)))?;
        self.polishing_steps += 1;
        self.choose_leader();
        Ok(())
    }

    fn descend(&mut self, context: &Context<'_>) -> Result<()> {
        if self.objective.loss != Loss::new(&context.settings.cure) {
            self.objective = Objective::new(context);
            self.descent.at =
                self.objective.at(&self.descent.theta, &self.descent.shares, context)?;
            self.descent.runners.iter_mut().for_each(|runner| runner.is_done = false);
        }
        self.descent.step(&self.objective, context)?;
        self.rank(context)
    }
}

impl Method for Cure {
    fn step(&mut self, context: &Context<'_>) -> Result<()> {
        all_or_nothing(self, |cure| {
            if cure.is_descending(context) { cure.descend(context) } else { cure.polish(context) }
        })
    }

    fn stop(&self, context: &Context<'_>) -> Option<Stop> {
        if self.descent.at.values.iter().all(|loss| !loss.is_finite()) {
            return Some(Stop::Diverged);
        }
        if self.finalists.is_empty() && !self.is_descending(context) {
            return Some(Stop::Collapsed);
        }
        let is_settled =
            self.finalists.first().is_some_and(|(start, _)| self.descent.runners[*start].is_done);
        (self.remaining(context) == 0).then_some(Stop::unless_cut_short(!is_settled))
    }

    fn remaining(&self, context: &Context<'_>) -> usize {
        let descending = if self.is_descending(context) {
            context.settings.cure.steps - self.descent.taken
        } else {
            0
        };
        descending + self.polishing_left(context)
    }

    fn status(&self) -> Status<'_> {
        let starts =
            Some(Starts { directions: self.beta(), values: &self.descent.at.values, origins: &[] });
        let status = Status {
            phase: 1 + usize::from(self.polishing_steps > 0),
            starts,
            ..Status::led_by(self.leader.as_ref())
        };
        let Some((start, fit)) = self.finalists.first() else {
            return Status {
                index: self.descent.at.values.iter().copied().reduce(f64::min),
                ..status
            };
        };
        let (gradient, own) =
            (self.descent.at.gradients.col_as_slice(*start), self.direction(*start).vector);
        let agreeing = self
            .ranking
            .iter()
            .filter(|&&other| dot(&self.direction(other).vector, &own).abs() >= AGREEMENT)
            .count();
        let (gradient, eta) = match self.polishing_steps {
            0 => (dot(gradient, gradient).sqrt(), Some(self.descent.runners[*start].eta)),
            _ => (fit.moved, None),
        };
        Status {
            gradient: Some(gradient),
            eta,
            agreeing: Some((agreeing, self.descent.shares.len())),
            ..status
        }
    }

    fn directions(&self, count: usize, context: &Context<'_>) -> Result<Vec<Candidate>> {
        let Some((best, _)) = self.finalists.first() else { return Ok(Vec::new()) };
        let others = self
            .ranking
            .iter()
            .filter(|&j| j != best && self.descent.shares[*j] == self.descent.shares[*best]);
        let all = self.leader.iter().cloned().chain(others.map(|&j| self.direction(j))).collect();
        distinct(all, count, context.settings.findings, context.prepared, context.exec)
    }

    fn partition(&self) -> Option<Partition> {
        let Candidate { vector, cut, .. } = self.leader.as_ref()?;
        let directions = Mat::from_fn(vector.len(), 2, |i, k| vector[i] * k as f32);
        Some(Partition::Highest { directions, biases: vec![0.0, -cut.unwrap_or(0.0)] })
    }
}
