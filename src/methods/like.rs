//! `--like`: makes a finding from some known members, and puts it before another method's findings.
//!
//! The examples' whitened mean ranks the rows well, and an ascent from it tends to drift to some
//! stronger tail. So the ascent's result is used only if it is a significant group that holds the
//! examples. Otherwise the mean itself is the finding. Either way, the members are on the examples'
//! side of the score.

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
use crate::model::{Bounds, Origin, OutlierScorer, Side, Stop, Verdict};
use crate::table::TableRow;
use crate::tuning::MAX_SHARED_MEMBERS;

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
/// Examples have something in common if, on average, at most this share of the rows outranks one of
/// them along the mean of the others. Unrelated rows give a half.
const MAX_RANK_OF_ALIKE_EXAMPLES: f64 = 0.4;
/// A typical example's rank is estimated from at most this many examples and other rows.
const MAX_RANKED_EXAMPLES: usize = 16;
const MAX_RANKED_ROWS: usize = 5000;

/// Wraps a method, and adds the finding that the examples lead to. That finding is made at the
/// start, so the steps and the reason to stop are all the inner method's.
pub struct WithExamples {
    inner: Box<dyn Method>,
    from_examples: Candidate,
    /// For each row, whether it is a member of that finding.
    is_member: Vec<bool>,
}

impl WithExamples {
    pub fn start(inner: Box<dyn Method>, context: &Context<'_>) -> Result<Self> {
        let examples = ExampleRows::new(context);
        let mean = examples.mean_direction(Shrinkage::On, &mut |_| 1.0);
        let typical_rank = examples.leave_one_out_rank(context);
        let mut group = match examples.find_group(&mean, typical_rank, context)? {
            Some(group) => group,
            None => ExampleGroup::along_mean(&mean, context)?,
        };
        let is_member =
            group.projection.scores.iter().map(|&y| group.bounds.is_member(y.into())).collect();
        let [lower, upper] = group.bounds.finite();
        let vector = std::mem::take(&mut group.projection.vector);
        let from_examples = Candidate {
            origin: Origin::Examples,
            // The judge finds two bounds again by itself.
            cut: upper.filter(|_| lower.is_none()),
            is_vouched_for: context.examples.len() == 1
                || typical_rank <= MAX_RANK_OF_ALIKE_EXAMPLES,
            ..Candidate::new(vector, INDEX_NAME, group.index)
        };
        Ok(Self { inner, from_examples, is_member })
    }

    /// Whether a candidate has mostly the same members as the examples' finding.
    fn repeats_the_examples(&self, candidate: &Candidate, context: &Context<'_>) -> bool {
        let Some(cut) = candidate.cut else { return false };
        let rows = context.prepared.rows.iter().zip(&self.is_member);
        let (mut both, mut either) = (0.0, 0.0);
        for (row, &is_member) in rows.step_by(self.is_member.len().div_ceil(MAX_ASCENT_ROWS)) {
            let is_its_member = dot(row, &candidate.vector) > cut;
            both += f64::from(is_member && is_its_member);
            either += f64::from(is_member || is_its_member);
        }
        both > MAX_SHARED_MEMBERS * either
    }
}

/// A direction with bounds, as the examples lead to it.
struct ExampleGroup {
    projection: Projection,
    /// On the score itself.
    bounds: Bounds,
    /// The examples' mean distance from the mean score, in standard deviations.
    index: f64,
}

impl ExampleGroup {
    /// The rows that are far along the examples' mean. The cut is low enough to make half of the
    /// examples members, unless that would take it below the median of all rows.
    fn along_mean(mean: &[f32], context: &Context<'_>) -> Result<Self> {
        const BIN_WIDTH: f64 = ScoreDistribution::BIN_WIDTH;
        let projection = Projection::on_each(column(mean), context)?.remove(0);
        let distribution = &projection.distribution;
        let mut examples: Vec<_> =
            context.examples.iter().map(|row| projection.z_score(row.0)).collect();
        examples.sort_by(f64::total_cmp);

        let below_median_example = examples[(examples.len() - 1) / 2] - BIN_WIDTH;
        let above_median_row =
            distribution.median_between(f64::NEG_INFINITY, f64::INFINITY) + BIN_WIDTH;
        let cut = best_split(distribution).upper.min(below_median_example).max(above_median_row);
        let bounds = Bounds::above(distribution.raw_score(cut));
        let index = examples.iter().sum::<f64>() / examples.len() as f64;
        Ok(Self { projection, bounds, index })
    }

    /// The clear group that a score shows on the examples' side, if there is one. It has two sides
    /// only if they are one group, and there are examples on both.
    fn on_examples_side(
        projection: Projection,
        leverages: &[f32],
        context: &Context<'_>,
    ) -> Option<Self> {
        let examples = |projection: &Projection| -> Vec<f64> {
            context.examples.iter().map(|row| projection.z_score(row.0)).collect()
        };
        let whole = projection.classify(None, leverages, context).classification;
        let z_scores = examples(&projection);
        let index = z_scores.iter().map(|z| z.abs()).sum::<f64>() / z_scores.len() as f64;
        let has_example = |side| z_scores.iter().any(|&z| whole.bounds.side(z) == side);
        if whole.verdict == Verdict::Sparse && has_example(Side::Lower) && has_example(Side::Upper)
        {
            let bounds = projection.distribution.raw_bounds(whole.bounds);
            return Some(Self { projection, bounds, index });
        }

        let is_mostly_below = 2 * z_scores.iter().filter(|&&z| z < 0.0).count() > z_scores.len();
        let (projection, z_bounds) = if is_mostly_below {
            (projection.mirrored(), whole.bounds.mirrored())
        } else {
            (projection, whole.bounds)
        };
        let distribution = &projection.distribution;
        if whole.verdict == Verdict::Sparse {
            let bounds = Bounds::above(distribution.raw_score(z_bounds.upper));
            return Some(Self { projection, bounds, index });
        }
        let cut = distribution.raw_score(best_split(distribution).upper);
        let own_side = projection.classify(Some(cut), leverages, context).classification;
        let bounds = distribution.raw_bounds(own_side.bounds);
        own_side.verdict.is_clear_cut().then_some(Self { projection, bounds, index })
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
        for mut candidate in self.inner.directions(count, context)? {
            candidate.vector.resize(context.prepared.rank(), 0.0);
            if !(context.settings.findings.distinct
                && self.repeats_the_examples(&candidate, context))
            {
                candidates.push(candidate);
            }
        }
        context.distinct(candidates, count)
    }

    fn strong_findings_after(&self, count: usize, context: &Context<'_>) -> usize {
        self.inner.strong_findings_after(count, context)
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
    fn find_group(
        &self,
        mean: &[f32],
        typical_rank: f64,
        context: &Context<'_>,
    ) -> Result<Option<ExampleGroup>> {
        let starts = self.starts(context);
        let rows = Arc::new(ascent_rows(context));
        let mut reached = Projection::on_each(column(mean), context)?;
        for objective in [Objective::RARE_GROUPS, Objective::SPARSE_SIGNALS] {
            let rows = Arc::clone(&rows);
            let run = AscentRun::begin(objective, rows, starts.clone(), LARGE_STEPS, context)?;
            reached.extend(Projection::on_each(run.finish(context)?.as_ref(), context)?);
        }

        for projection in &mut reached {
            projection.skew_to_the_right();
        }

        let leverages = context.prepared.leverages(context.prepared.rank(), context.exec)?;
        let mut groups = Vec::new();
        for projection in polish(&reached, context)? {
            let Some(group) = ExampleGroup::on_examples_side(projection, &leverages, context)
            else {
                continue;
            };
            let scores = &group.projection.scores;
            let is_member = |score: f32| group.bounds.is_member(score.into());
            let examples_held =
                context.examples.iter().filter(|row| is_member(scores[row.0])).count();
            let share = scores.iter().filter(|&&score| is_member(score)).count() as f64
                / scores.len() as f64;

            let holds_examples =
                examples_held as f64 >= MIN_SHARE_OF_EXAMPLES * context.examples.len() as f64;
            let is_small = share <= MAX_GROUP_RATIO * typical_rank;
            let is_near_mean = dot(&group.projection.vector, mean) > NEAR_MEAN_COSINE;
            if holds_examples && (is_small || is_near_mean) {
                groups.push(group);
            }
        }
        Ok(groups.into_iter().max_by(|a, b| a.index.total_cmp(&b.index)))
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
