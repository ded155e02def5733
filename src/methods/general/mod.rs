//! `cure-general`: learns a map whose outputs look like K point masses (Wang, Yan and Díaz).
//!
//! Several starts train the same kind of network on the same batches. The worse ones are dropped as
//! training goes on, and the one with the lowest loss gives the clusters.

mod discrepancy;
mod images;
mod leader;
mod learner;
mod maps;

use std::sync::Arc;

use rand::seq::index::sample;

use super::centres::ensure_enough_rows;
use super::context::Context;
use super::cure::settings::CureSettings;
use super::method::{Method, all_or_nothing};
use super::status::Status;
use crate::choice::OrAuto;
use crate::error::{Error, Result};
use crate::judge::{Candidate, Partition};
use crate::linalg::ensure_room;
use crate::measures::clustering_error;
use crate::model::Stop;
use crate::text::counted;
use leader::Leader;
use learner::{Hyperparameters, Learner};
use maps::{Architecture, TrainingBatch};

const BATCHES_PER_STEP: usize = 4;
/// A batch has enough rows to hold this many of the smallest cluster on average, within the limits.
const ROWS_OF_SMALLEST_CLUSTER: f64 = 16.0;
const MIN_BATCH_ROWS: usize = 256;
const MAX_BATCH_ROWS: usize = 2048;
/// The smallest share that a cluster may be given. A batch would hold hardly any of a smaller one.
const MIN_SHARE: f64 = 0.001;
/// Over this last share of the steps, the step size falls linearly to 0.
const ANNEALING_SHARE: f64 = 0.3;
/// The steps are divided into this many rounds. The worse half of the starts is dropped after each.
const ROUNDS: usize = 5;
/// The size of the sample that stands for all rows when the best map is centred and described.
const SAMPLE_ROWS: usize = 2048;
/// A start agrees with the leader if their clusters differ on at most this share of the rows.
const MAX_DISAGREEMENT: f64 = 0.1;

/// The state of general CURE.
#[derive(Clone)]
pub struct GeneralCure {
    architecture: Architecture,
    /// The share of the rows that each cluster should have.
    shares: Vec<f64>,
    /// The numbers of the rows that stand for all.
    sample: Arc<[usize]>,
    /// How many starts there were at first.
    initial_starts: usize,
    /// The starts that are left.
    learners: Vec<Learner>,
    steps_taken: usize,
    /// How many rounds had ended when starts were last dropped.
    rounds_ended: usize,
    /// The last step size.
    eta: f64,
    /// Which of the learners has the lowest loss, and how many agree with it.
    best: usize,
    agreeing: usize,
    /// The best learner's clusters. It is `None` before the first step, and if all have overflowed.
    leader: Option<Leader>,
}

impl GeneralCure {
    pub fn start(context: &Context<'_>) -> Result<Self> {
        let settings = &context.settings.cure;
        let len = context.prepared.rows.len();
        ensure_enough_rows(context)?;
        let shares = target_shares(settings)?;
        let sample = sample(&mut context.stream("sample", 0), len, len.min(SAMPLE_ROWS)).into_vec();
        let architecture = Architecture::new(&sample, context)?;
        let random_layers =
            |start| architecture.random_layers(shares.len(), &mut context.stream("weights", start));

        // A weight and its two moments are held twice, since a step works on a copy.
        let weight_count: usize = random_layers(0).iter().map(|layer| layer.weights.len()).sum();
        let initial_starts = settings.general_starts();
        ensure_room(weight_count, initial_starts, 6 * size_of::<f32>())?;
        let learners =
            (0..initial_starts).map(|start| Learner::new(random_layers(start))).collect();
        Ok(Self {
            architecture,
            shares,
            sample: sample.into(),
            initial_starts,
            learners,
            steps_taken: 0,
            rounds_ended: 0,
            eta: 0.0,
            best: 0,
            agreeing: 0,
            leader: None,
        })
    }

    fn advance(&mut self, context: &Context<'_>) -> Result<()> {
        let settings = &context.settings.cure;
        self.drop_worse_starts(context)?;
        self.eta = self.step_size(settings);
        let hyperparameters = Hyperparameters {
            shares: &self.shares,
            discrepancy: settings.discrepancy,
            eta: self.eta as f32,
            decay: settings.decay() as f32,
            scatter_weight: self.architecture.scatter_weight(),
        };
        // Every start sees the same batches, so that their losses and clusters can be compared.
        let batches = self.draw_batches(context)?;
        let assignments = context.exec.map(&mut self.learners, |learner| {
            let mut assignments = Vec::new();
            for batch in &batches {
                context.exec.check()?;
                assignments.extend(learner.learn(batch, &hyperparameters));
            }
            Ok(assignments)
        })?;
        self.steps_taken += 1;
        self.choose_leader(&assignments, context)
    }

    fn step_size(&self, settings: &CureSettings) -> f64 {
        let share_left = 1.0 - self.steps_taken as f64 / settings.steps as f64;
        settings.eta.or(settings.map.eta() * (share_left / ANNEALING_SHARE).min(1.0))
    }

    fn draw_batches(&self, context: &Context<'_>) -> Result<Vec<TrainingBatch>> {
        let len = context.prepared.rows.len();
        let smallest_share = self.shares.iter().copied().fold(1.0, f64::min);
        let wanted = (ROWS_OF_SMALLEST_CLUSTER / smallest_share) as usize;
        let size = wanted.clamp(MIN_BATCH_ROWS, MAX_BATCH_ROWS).min(len);
        context.exec.map(0..BATCHES_PER_STEP, |number| {
            let mut random =
                context.stream("batches", self.steps_taken * BATCHES_PER_STEP + number);
            let rows = sample(&mut random, len, size).into_vec();
            Ok(self.architecture.batch(&rows, &mut random, context))
        })
    }

    /// `assignments` has, for each learner, the clusters that it gave the rows of the last batches.
    fn choose_leader(&mut self, assignments: &[Vec<u32>], context: &Context<'_>) -> Result<()> {
        let loss = |start: &usize| self.learners[*start].loss;
        let finite = (0..self.learners.len()).filter(|start| loss(start).is_finite());
        self.best = finite.min_by(|a, b| loss(a).total_cmp(&loss(b))).unwrap_or(0);
        let agrees = |other: &&Vec<u32>| {
            clustering_error(other.iter().copied(), &assignments[self.best]) <= MAX_DISAGREEMENT
        };
        self.agreeing = assignments.iter().filter(agrees).count();
        let Learner { layers, loss, .. } = &self.learners[self.best];
        self.leader = if loss.is_finite() {
            Leader::new(self.architecture, layers.clone(), *loss, &self.sample, context)?
        } else {
            None
        };
        Ok(())
    }

    /// At the end of each round, drops the worse half of the starts, until two are left. After the
    /// first round it also adds starts that cut the rows into slabs.
    fn drop_worse_starts(&mut self, context: &Context<'_>) -> Result<()> {
        let total_steps = context.settings.cure.steps;
        let rounds_ended = ROUNDS * self.steps_taken / total_steps.max(1);
        if rounds_ended <= self.rounds_ended {
            return Ok(());
        }
        // A NaN must come last, and `total_cmp` would put a negative one first.
        self.learners
            .sort_by(|a, b| a.loss.is_nan().cmp(&b.loss.is_nan()).then(a.loss.total_cmp(&b.loss)));
        self.learners.truncate((self.initial_starts >> rounds_ended.min(16)).max(2));
        if self.rounds_ended == 0 {
            let best = &self.learners[0].layers;
            let slabs = self.architecture.slab_starts(best, &self.shares, &self.sample, context)?;
            self.learners.extend(slabs.into_iter().map(Learner::new));
        }
        self.rounds_ended = rounds_ended;
        Ok(())
    }
}

/// The shares that the clusters should have. They sum to 1.
fn target_shares(settings: &CureSettings) -> Result<Vec<f64>> {
    let sizes = match (&settings.shares[..], settings.share) {
        ([], OrAuto::Given(share)) if settings.clusters == 2 => vec![1.0 - share, share],
        ([], _) => vec![1.0; settings.clusters],
        (given, _) => given.to_vec(),
    };
    if sizes.len() != settings.clusters {
        return Err(Error::input(format!(
            "cure.shares has {}, and cure.clusters is {}",
            counted(sizes.len(), "number"),
            settings.clusters
        )));
    }
    let total: f64 = sizes.iter().sum();
    let shares: Vec<f64> = sizes.iter().map(|size| size / total).collect();
    let are_valid = total > 0.0 && shares.iter().all(|&share| share >= MIN_SHARE);
    if !are_valid {
        return Err(Error::input(format!(
            "cure.shares: each must be at least {MIN_SHARE} of their sum; auto finds rarer groups"
        )));
    }
    Ok(shares)
}

impl Method for GeneralCure {
    fn step(&mut self, context: &Context<'_>) -> Result<()> {
        all_or_nothing(self, |method| method.advance(context))
    }

    /// It has no test of convergence, and always takes all its steps.
    fn stop(&self, context: &Context<'_>) -> Option<Stop> {
        if self.leader.is_none() && self.steps_taken > 0 {
            return Some(Stop::Diverged);
        }
        (self.remaining(context) == 0).then_some(Stop::StepLimit)
    }

    fn remaining(&self, context: &Context<'_>) -> usize {
        context.settings.cure.steps.saturating_sub(self.steps_taken)
    }

    fn status(&self) -> Status<'_> {
        let Some(leader) = &self.leader else { return Status::with_leader(None) };
        let best = &self.learners[self.best];
        Status {
            index: Some(best.loss),
            gradient: Some(best.gradient_norm),
            eta: Some(self.eta),
            agreeing: Some((self.agreeing, self.learners.len())),
            ..Status::with_leader(leader.candidates.first())
        }
    }

    fn directions(&self, count: usize, context: &Context<'_>) -> Result<Vec<Candidate>> {
        let Some(leader) = &self.leader else { return Ok(Vec::new()) };
        context.distinct(leader.candidates.clone(), count)
    }

    fn partition(&self, _: &Context<'_>) -> Option<Partition> {
        Some(self.leader.as_ref()?.partition.clone())
    }
}
