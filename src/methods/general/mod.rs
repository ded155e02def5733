//! `cure-general`: learns a map whose outputs look like K point masses (Wang, Yan and Díaz).

mod discrepancy;
mod images;
mod leader;
mod learner;
mod maps;

use std::sync::Arc;

use rand::seq::index::sample;

use super::cure::CureSettings;
use super::{Context, Method, Status, all_or_nothing, centres};
use crate::choice::OrAuto;
use crate::error::{Error, Result};
use crate::judge::{Candidate, Partition, distinct};
use crate::linalg::ensure_room;
use crate::measures::clustering_error;
use crate::model::Stop;
use crate::text::counted;
use leader::Leader;
use learner::{Learner, Lesson};
use maps::Map;

const BATCHES_IN_A_STEP: usize = 4;
const LEAST_BATCH: usize = 256;
/// Over this last share of the steps, the step size falls to 0.
const COOLING: f64 = 0.3;
/// So many rows stand for all, when the leading map is centred and described.
const SAMPLE: usize = 2048;
/// A start agrees with the leader if their clusters differ on at most this share of the rows.
const DISAGREEMENT: f64 = 0.1;
const LEAST_SHARE: f64 = 0.001;

#[derive(Clone)]
pub struct General {
    map: Map,
    shares: Vec<f64>,
    sample: Arc<[usize]>,
    starts: usize,
    /// The starts that are left.
    learners: Vec<Learner>,
    taken: usize,
    /// How many fifths of the steps had gone at the last cut.
    fifths: usize,
    eta: f64,
    best: usize,
    agreeing: usize,
    /// `None` before the first step, and once every start has overflowed.
    leader: Option<Leader>,
}

impl General {
    pub fn start(context: &Context<'_>) -> Result<Self> {
        let (settings, len) = (&context.settings.cure, context.prepared.rows.len());
        centres::ensure_enough_rows(context)?;
        let shares = target_shares(settings)?;
        let sample = sample(&mut context.stream("sample", 0), len, len.min(SAMPLE)).into_vec();
        let map = Map::new(&sample, context)?;
        let layers = |start| map.layers(shares.len(), &mut context.stream("weights", start));
        let weights: usize = layers(0).iter().map(|layer| layer.weights.len()).sum();
        let starts = settings.general_starts();
        ensure_room(weights, starts, 6 * size_of::<f32>())?;
        let learners = (0..starts).map(|start| Learner::new(layers(start))).collect();
        Ok(Self {
            map,
            shares,
            sample: sample.into(),
            starts,
            learners,
            taken: 0,
            fifths: 0,
            eta: 0.0,
            best: 0,
            agreeing: 0,
            leader: None,
        })
    }

    fn advance(&mut self, context: &Context<'_>) -> Result<()> {
        let (settings, len) = (&context.settings.cure, context.prepared.rows.len());
        self.drop_the_worst(settings.steps);
        self.eta = match settings.eta {
            OrAuto::Given(eta) => eta,
            OrAuto::Auto => {
                let left = 1.0 - self.taken as f64 / settings.steps as f64;
                settings.map.eta() * (left / COOLING).min(1.0)
            }
        };
        let (eta, decay) = (self.eta as f32, settings.decay() as f32);
        let (shares, tightness) = (&self.shares, self.map.tightness());
        let lesson = Lesson { shares, discrepancy: settings.discrepancy, eta, decay, tightness };
        // Sixteen rows of the smallest cluster, on average.
        let smallest = self.shares.iter().copied().fold(1.0, f64::min);
        let size = ((16.0 / smallest) as usize).clamp(LEAST_BATCH, SAMPLE).min(len);
        // Every start sees the same batches, so that their losses and clusters can be compared.
        let batches = context.exec.map(0..BATCHES_IN_A_STEP, |number| {
            let mut random = context.stream("batches", self.taken * BATCHES_IN_A_STEP + number);
            let rows = sample(&mut random, len, size).into_vec();
            Ok(self.map.batch(&rows, &mut random, context))
        })?;
        let clusters = context.exec.map(&mut self.learners, |learner| {
            let mut clusters = Vec::new();
            for batch in &batches {
                context.exec.check()?;
                clusters.extend(learner.learn(batch, &lesson));
            }
            Ok(clusters)
        })?;
        self.taken += 1;
        let loss = |start: &usize| self.learners[*start].loss;
        let sound = (0..clusters.len()).filter(|start| loss(start).is_finite());
        self.best = sound.min_by(|a, b| loss(a).total_cmp(&loss(b))).unwrap_or(0);
        let differs = |own: &Vec<u32>| clustering_error(own.iter().copied(), &clusters[self.best]);
        self.agreeing = clusters.iter().filter(|own| differs(own) <= DISAGREEMENT).count();
        let Learner { layers, loss, .. } = &self.learners[self.best];
        self.leader = match loss.is_finite() {
            true => Leader::new(self.map, layers.clone(), *loss, &self.sample, context)?,
            false => None,
        };
        Ok(())
    }

    /// After each fifth of the steps the worse half of the starts is dropped, until two are left.
    /// After the first, the best one's slabs join them.
    fn drop_the_worst(&mut self, steps: usize) {
        let fifths = 5 * self.taken / steps.max(1);
        if fifths <= self.fifths {
            return;
        }
        // An overflow's NaN may have either sign.
        self.learners
            .sort_by(|a, b| a.loss.is_nan().cmp(&b.loss.is_nan()).then(a.loss.total_cmp(&b.loss)));
        self.learners.truncate((self.starts >> fifths.min(16)).max(2));
        if self.fifths == 0 {
            let slabs = self.map.slabs(&self.learners[0].layers, &self.shares);
            self.learners.extend(slabs.into_iter().map(Learner::new));
        }
        self.fifths = fifths;
    }
}

/// The shares that the clusters should have.
fn target_shares(settings: &CureSettings) -> Result<Vec<f64>> {
    let given = match (&settings.shares[..], settings.share) {
        ([], OrAuto::Given(share)) if settings.clusters == 2 => vec![1.0 - share, share],
        ([], _) => vec![1.0; settings.clusters],
        (given, _) => given.to_vec(),
    };
    let sum: f64 = given.iter().sum();
    let shares: Vec<f64> = given.iter().map(|share| share / sum).collect();
    if shares.len() != settings.clusters {
        let (count, clusters) = (counted(shares.len(), "number"), settings.clusters);
        Err(Error::input(format!("cure.shares has {count}, and cure.clusters is {clusters}")))
    } else if !(sum > 0.0 && shares.iter().all(|&share| share >= LEAST_SHARE)) {
        Err(Error::input(format!(
            "cure.shares: each must be at least {LEAST_SHARE} of their sum; auto finds rarer groups"
        )))
    } else {
        Ok(shares)
    }
}

impl Method for General {
    fn step(&mut self, context: &Context<'_>) -> Result<()> {
        all_or_nothing(self, |method| method.advance(context))
    }

    fn stop(&self, context: &Context<'_>) -> Option<Stop> {
        match &self.leader {
            None if self.taken > 0 => Some(Stop::Diverged),
            _ => (self.remaining(context) == 0).then_some(Stop::StepLimit),
        }
    }

    fn remaining(&self, context: &Context<'_>) -> usize {
        context.settings.cure.steps.saturating_sub(self.taken)
    }

    fn status(&self) -> Status<'_> {
        let Some(leader) = &self.leader else { return Status::led_by(None) };
        Status {
            index: Some(self.learners[self.best].loss),
            gradient: Some(self.learners[self.best].gradient),
            eta: Some(self.eta),
            agreeing: Some((self.agreeing, self.learners.len())),
            ..Status::led_by(leader.directions.first())
        }
    }

    fn directions(&self, count: usize, context: &Context<'_>) -> Result<Vec<Candidate>> {
        let all = self.leader.iter().flat_map(|leader| leader.directions.clone()).collect();
        distinct(all, count, context.settings.findings, context.prepared, context.exec)
    }

    fn partition(&self) -> Option<Partition> {
        Some(self.leader.as_ref()?.partition.clone())
    }
}
