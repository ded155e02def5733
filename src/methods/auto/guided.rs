//! `--like`: puts a finding made from some known members in front of another method's own.
//!
//! The examples' whitened mean ranks the rows well, and an ascent from it tends to drift to some
//! stronger tail. So where the ascent ends counts only if that is a proven group of the examples.

use std::sync::Arc;

use faer::Mat;
use rand::RngExt;
use rand_distr::Exp1;

use super::hunt::{Budget, Hunt, RARE, SPARSE, STRIDE};
use super::measured::Measured;
use crate::error::Result;
use crate::judge::{Candidate, Profile, distinct, split};
use crate::linalg::products::{column, dot, normalise};
use crate::methods::{Context, Method, Status};
use crate::model::Origin;
use crate::model::OutlierScorer;
use crate::model::Stop;
use crate::table::TableRow;

pub struct Guided {
    inner: Box<dyn Method>,
    lead: Candidate,
}

impl Guided {
    pub fn start(inner: Box<dyn Method>, context: &Context<'_>) -> Result<Self> {
        let examples = Examples::new(context);
        let mean = examples.mean(|_| 1.0, true);
        let lead = match examples.proven_group(&mean, context)? {
            Some(group) => group,
            None => examples.direction(mean, context),
        };
        Ok(Self { inner, lead })
    }
}

struct Examples {
    /// Less the mean of all rows.
    rows: Vec<Vec<f32>>,
    /// For each component, λ/(λ + 1). A few examples say little about the faint ones.
    shrinkage: Vec<f32>,
}

impl Examples {
    fn new(context: &Context<'_>) -> Self {
        let (rows, centre) = (&context.prepared.rows, context.prepared.rows.mean());
        let centred =
            |row: &TableRow| rows.row(row.0).iter().zip(&centre).map(|(z, c)| z - c).collect();
        let variances = context.prepared.variances();
        let usual = variances.iter().sum::<f64>() / context.table.dims() as f64;
        Self {
            rows: context.examples.iter().map(centred).collect(),
            shrinkage: variances
                .iter()
                .map(|variance| (variance / (variance + usual)) as f32)
                .collect(),
        }
    }

    fn mean(&self, mut weight: impl FnMut(usize) -> f32, shrinks: bool) -> Vec<f32> {
        // A trace of the first component gives a direction even if the examples cancel.
        let mut sum = vec![0.0; self.shrinkage.len()];
        sum[0] = 1e-10;
        for (k, row) in self.rows.iter().enumerate() {
            let weight = weight(k);
            for ((sum, z), shrinkage) in sum.iter_mut().zip(row).zip(&self.shrinkage) {
                *sum += weight * z * if shrinks { *shrinkage } else { 1.0 };
            }
        }
        normalise(&mut sum);
        sum
    }

    /// Its index is the examples' mean score, and its members include half of them.
    fn direction(&self, vector: Vec<f32>, context: &Context<'_>) -> Candidate {
        let scores: Vec<f64> = context.prepared.rows.iter().map(|z| dot(z, &vector)).collect();
        let profile = Profile::new(scores.iter().copied());
        let mut own: Vec<_> = context.examples.iter().map(|row| scores[row.0]).collect();
        own.sort_by(f64::total_cmp);
        let middle = profile.median_between(f64::NEG_INFINITY, f64::INFINITY);
        let of_half = profile.position(own[own.len() / 2]) - Profile::BIN_WIDTH;
        let cut = split(&profile).upper.min(of_half).max(middle + Profile::BIN_WIDTH);
        let index = own.iter().map(|&y| profile.position(y)).sum::<f64>() / own.len() as f64;
        Candidate {
            signed: true,
            cut: Some(profile.score(cut)),
            origin: Origin::Examples,
            ..Candidate::new(vector, "like", index)
        }
    }

    /// The mean share of the rows that score above an example, along the mean of the others.
    fn left_out_rank(&self, context: &Context<'_>) -> f64 {
        let (rows, tried) = (&context.prepared.rows, self.rows.len().min(16));
        let rank = |k: usize| {
            let others = self.mean(|other| f32::from(other != k), true);
            let own = dot(rows.row(context.examples[k].0), &others);
            let some = rows.iter().step_by(rows.len().div_ceil(5000));
            some.clone().filter(|z| dot(z, &others) > own).count() as f64 / some.count() as f64
        };
        if tried < 2 { 0.5 } else { (0..tried).map(rank).sum::<f64>() / tried as f64 }
    }

    fn proven_group(&self, mean: &[f32], context: &Context<'_>) -> Result<Option<Candidate>> {
        const STARTS: usize = 96;
        let (all, mut random) = (&context.prepared.rows, context.stream("like", 0));
        let mut starts = Mat::zeros(all.dims(), 0);
        for start in 0..STARTS {
            let vector = match start {
                0 | 1 => self.mean(|_| 1.0, start == 0),
                _ => self.mean(
                    |_| random.sample::<f32, _>(Exp1).powi(1 + start as i32 % 3),
                    start % 4 == 0,
                ),
            };
            starts.push_col(faer::ColRef::from_slice(&vector));
        }
        let mut places: Vec<_> = (0..all.len()).step_by(all.len().div_ceil(20_000)).collect();
        places.extend(
            context
                .examples
                .iter()
                .map(|row| row.0)
                .filter(|row| places.binary_search(row).is_err())
                .collect::<Vec<_>>(),
        );
        let (rows, budget) =
            (Arc::new(all.select(&places)), Budget { starts: 0, large_steps: 6 * STRIDE });
        let mut reached = Measured::all(column(mean), context)?;
        for (number, aim) in [RARE, SPARSE].into_iter().enumerate() {
            let mut hunt =
                Hunt::begin(aim, budget, (Arc::clone(&rows), &starts), &[], number, context)?;
            let ends = loop {
                if let Some(ends) = hunt.advance(context)? {
                    break ends;
                }
            };
            reached.extend(Measured::all(ends.as_ref(), context)?);
        }

        // A group far larger than the examples' own reach would rank the rows worse.
        let (leverages, most) = (
            context.prepared.leverages(all.dims(), context.exec)?,
            4.0 * self.left_out_rank(context),
        );
        let proven = Measured::polished(&reached, context)?.into_iter().filter_map(|found| {
            let ruling = found.ruling(&leverages, context);
            let position = |row: &TableRow| found.profile.position(found.scores[row.0].into());
            let inside = context
                .examples
                .iter()
                .filter(|row| ruling.bounds.is_member(position(row)))
                .count();
            let share = 1.0 - ruling.bounds.parts(&found.profile)[1].count / all.len() as f64;
            let is_theirs = 4 * inside >= 3 * context.examples.len()
                && (share <= most || dot(&found.vector, mean) > 0.7);
            let index = context.examples.iter().map(position).map(f64::abs).sum::<f64>()
                / context.examples.len() as f64;
            (ruling.verdict.is_clear_cut() && is_theirs).then_some((index, found.vector))
        });
        let best = proven.max_by(|a, b| a.0.total_cmp(&b.0));
        Ok(best.map(|(index, vector)| Candidate {
            origin: Origin::Examples,
            ..Candidate::new(vector, "like", index)
        }))
    }
}

impl Method for Guided {
    fn step(&mut self, context: &Context<'_>) -> Result<()> {
        self.inner.step(context)
    }

    fn stop(&self, context: &Context<'_>) -> Option<Stop> {
        self.inner.stop(context)
    }

    fn remaining(&self, context: &Context<'_>) -> usize {
        self.inner.remaining(context)
    }

    fn status(&self) -> Status<'_> {
        self.inner.status()
    }

    fn directions(&self, count: usize, context: &Context<'_>) -> Result<Vec<Candidate>> {
        let mut all = vec![self.lead.clone()];
        all.extend(self.inner.directions(count, context)?);
        all.iter_mut().for_each(|direction| direction.vector.resize(context.prepared.rank(), 0.0));
        distinct(all, count, context.settings.findings, context.prepared, context.exec)
    }

    fn outlier_scorer(&self) -> Option<&OutlierScorer> {
        self.inner.outlier_scorer()
    }
}
