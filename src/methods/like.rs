//! `--like`: makes a finding from some known members, and puts it before another method's findings.
//!
//! The examples' whitened mean ranks the rows well, and an ascent from it tends to drift to some
//! stronger tail. So the ascent's result is used only if it is a significant group that holds the
//! examples. Otherwise the mean itself is the finding.

use std::sync::Arc;

use faer::{ColRef, Mat};
use rand::RngExt;
use rand_distr::Exp1;

use super::ascent::run::{AscentRun, Objective};
use super::context::Context;
use super::method::Method;
use super::projection::{Projection, polish};
use super::status::Status;
use crate::error::Result;
use crate::judge::{Candidate, ScoreDistribution, best_split};
use crate::linalg::Matrix;
use crate::linalg::products::{column, dot, normalise};
use crate::model::{Origin, OutlierScorer, Stop};
use crate::table::TableRow;

/// The name of the finding's index, which is the examples' mean z-score.
const INDEX_NAME: &str = "like";

/// The ascent's budget. More starts and steps find a fainter group, and take longer.
const STARTS: usize = 96;
const LARGE_STEPS: usize = 60;
/// The ascent climbs on about this many rows at most, and on all the examples.
const MAX_ASCENT_ROWS: usize = 20_000;

/// A group must hold this share of the examples. It is under 1 to allow for a wrong example.
const MIN_SHARE_OF_EXAMPLES: f64 = 0.75;
/// A group may have this many times the rows that outrank a typical example. A larger group would
/// rank the rows worse than the mean does.
const MAX_GROUP_RATIO: f64 = 4.0;
/// A group of any size is accepted if its cosine with the examples' mean is above this.
const NEAR_MEAN_COSINE: f64 = 0.7;
/// A typical example's rank is estimated from at most this many examples and other rows.
const MAX_RANKED_EXAMPLES: usize = 16;
const MAX_RANKED_ROWS: usize = 5000;

/// Wraps a method, and adds the finding that the examples lead to. That finding is made at the
/// start, so the steps and the reason to stop are all the inner method's.
pub struct WithExamples {
    inner: Box<dyn Method>,
    from_examples: Candidate,
}

impl WithExamples {
    pub fn start(inner: Box<dyn Method>, context: &Context<'_>) -> Result<Self> {
        let examples = ExampleRows::new(context);
        let mean = examples.mean_direction(Shrinkage::On, &mut |_| 1.0);
        let from_examples = match examples.find_group(&mean, context)? {
            Some(group) => group,
            None => candidate_from_mean(mean, context),
        };
        Ok(Self { inner, from_examples })
    }
}

impl Method for WithExamples {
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
        let mut candidates = vec![self.from_examples.clone()];
        candidates.extend(self.inner.directions(count, context)?);
        for candidate in &mut candidates {
            candidate.vector.resize(context.prepared.rank(), 0.0);
        }
        context.distinct(candidates, count)
    }

    fn outlier_scorer(&self) -> Option<&OutlierScorer> {
        self.inner.outlier_scorer()
    }
}

/// Whether a mean of the examples is shrunk along the components of low variance.
#[derive(Clone, Copy)]
enum Shrinkage {
    On,
    Off,
}

/// The known members, as prepared rows.
struct ExampleRows {
    /// Each example, less the mean of all rows.
    rows: Vec<Vec<f32>>,
    /// λ/(λ + 1) for each component, where λ is its variance relative to a column's. A few examples
    /// say little about the components of low variance, which whitening has magnified.
    shrinkage_factors: Vec<f32>,
}

impl ExampleRows {
    fn new(context: &Context<'_>) -> Self {
        let rows = &context.prepared.rows;
        let centre = rows.mean();
        let centred =
            |row: &TableRow| rows.row(row.0).iter().zip(&centre).map(|(z, c)| z - c).collect();
        let variances = context.prepared.variances();
        let column_variance = variances.iter().sum::<f64>() / context.table.dims() as f64;
        let factor = |variance: &f64| (variance / (variance + column_variance)) as f32;
        Self {
            rows: context.examples.iter().map(centred).collect(),
            shrinkage_factors: variances.iter().map(factor).collect(),
        }
    }

    /// The unit direction of a weighted mean. `weight_of` is called once for each example, in order.
    fn mean_direction(
        &self,
        shrinkage: Shrinkage,
        weight_of: &mut dyn FnMut(usize) -> f32,
    ) -> Vec<f32> {
        // A trace of the first component gives a direction even if the examples cancel out.
        let mut sum = vec![0.0; self.shrinkage_factors.len()];
        sum[0] = 1e-10;
        for (example, row) in self.rows.iter().enumerate() {
            let weight = weight_of(example);
            for ((sum, z), factor) in sum.iter_mut().zip(row).zip(&self.shrinkage_factors) {
                *sum += match shrinkage {
                    Shrinkage::On => weight * z * factor,
                    Shrinkage::Off => weight * z,
                };
            }
        }
        normalise(&mut sum);
        sum
    }

    /// The ascent's starts: the mean with and without shrinkage, then randomly weighted means.
    /// Higher powers of the random weights favour single examples more.
    fn starts(&self, context: &Context<'_>) -> Mat<f32> {
        let mut random = context.stream("like", 0);
        let mut starts = Mat::zeros(self.shrinkage_factors.len(), 0);
        for start in 0..STARTS {
            let shrinkage = if start % 4 == 0 { Shrinkage::On } else { Shrinkage::Off };
            let power = 1 + start as i32 % 3;
            let direction = if start < 2 {
                self.mean_direction(shrinkage, &mut |_| 1.0)
            } else {
                self.mean_direction(shrinkage, &mut |_| random.sample::<f32, _>(Exp1).powi(power))
            };
            starts.push_col(ColRef::from_slice(&direction));
        }
        starts
    }

    /// The share of the rows that score above an example along the mean of the other examples,
    /// averaged over the examples. A single example has no others, and gives a half.
    fn leave_one_out_rank(&self, context: &Context<'_>) -> f64 {
        let tried = self.rows.len().min(MAX_RANKED_EXAMPLES);
        if tried < 2 {
            return 0.5;
        }
        let rows = &context.prepared.rows;
        let share_above = |example: usize| {
            let direction =
                self.mean_direction(Shrinkage::On, &mut |other| f32::from(other != example));
            let score = dot(rows.row(context.examples[example].0), &direction);
            let sample = rows.iter().step_by(rows.len().div_ceil(MAX_RANKED_ROWS));
            let above = sample.clone().filter(|z| dot(z, &direction) > score).count();
            above as f64 / sample.count() as f64
        };
        (0..tried).map(share_above).sum::<f64>() / tried as f64
    }

    /// Climbs from the examples, and returns the best clear group that holds them, if there is one.
    fn find_group(&self, mean: &[f32], context: &Context<'_>) -> Result<Option<Candidate>> {
        let starts = self.starts(context);
        let rows = Arc::new(ascent_rows(context));
        let mut reached = Projection::on_each(column(mean), context)?;
        for objective in [Objective::RARE_GROUPS, Objective::SPARSE_SIGNALS] {
            let rows = Arc::clone(&rows);
            let run = AscentRun::begin(objective, rows, starts.clone(), LARGE_STEPS, context)?;
            reached.extend(Projection::on_each(run.finish(context)?.as_ref(), context)?);
        }

        let len = context.prepared.rows.len() as f64;
        let example_count = context.examples.len() as f64;
        let leverages = context.prepared.leverages(context.prepared.rank(), context.exec)?;
        let max_group_share = MAX_GROUP_RATIO * self.leave_one_out_rank(context);
        let mut groups = Vec::new();
        for projection in polish(&reached, context)? {
            let classification = projection.classify(&leverages, context);
            let bounds = classification.bounds;
            let z_scores = context.examples.iter().map(|row| projection.z_score(row.0));
            let examples_held = z_scores.clone().filter(|&z| bounds.is_member(z)).count();
            let [_, non_members, _] = projection.distribution.parts(bounds);

            let holds_examples = examples_held as f64 >= MIN_SHARE_OF_EXAMPLES * example_count;
            let is_small = 1.0 - non_members.count / len <= max_group_share;
            let is_near_mean = dot(&projection.vector, mean) > NEAR_MEAN_COSINE;
            if classification.verdict.is_clear_cut() && holds_examples && (is_small || is_near_mean)
            {
                let index = z_scores.map(f64::abs).sum::<f64>() / example_count;
                let candidate = Candidate::new(projection.vector, INDEX_NAME, index);
                groups.push(Candidate { origin: Origin::Examples, ..candidate });
            }
        }
        Ok(groups.into_iter().max_by(|a, b| a.index.value.total_cmp(&b.index.value)))
    }
}

/// Evenly spaced rows, followed by the examples that are not among them.
fn ascent_rows(context: &Context<'_>) -> Matrix {
    let rows = &context.prepared.rows;
    let stride = rows.len().div_ceil(MAX_ASCENT_ROWS);
    let mut chosen: Vec<_> = (0..rows.len()).step_by(stride).collect();
    for example in context.examples {
        if example.0 % stride != 0 {
            chosen.push(example.0);
        }
    }
    rows.select(&chosen)
}

/// The examples' mean as a candidate. Its cut is low enough to make half of the examples members,
/// unless that would take it below the median of all rows.
fn candidate_from_mean(mean: Vec<f32>, context: &Context<'_>) -> Candidate {
    const BIN_WIDTH: f64 = ScoreDistribution::BIN_WIDTH;
    let scores: Vec<f64> = context.prepared.rows.iter().map(|z| dot(z, &mean)).collect();
    let distribution = ScoreDistribution::of(&scores);
    let mut examples: Vec<_> =
        context.examples.iter().map(|row| distribution.z_score(scores[row.0])).collect();
    examples.sort_by(f64::total_cmp);

    let below_median_example = examples[examples.len() / 2] - BIN_WIDTH;
    let above_median_row =
        distribution.median_between(f64::NEG_INFINITY, f64::INFINITY) + BIN_WIDTH;
    let cut = best_split(&distribution).upper.min(below_median_example).max(above_median_row);
    let index = examples.iter().sum::<f64>() / examples.len() as f64;
    Candidate {
        signed: true,
        cut: Some(distribution.raw_score(cut)),
        origin: Origin::Examples,
        ..Candidate::new(mean, INDEX_NAME, index)
    }
}
