//! A direction with the scores of all rows along it, and the polishing of such directions.
//! `auto` and `--like` both use it.

use faer::{Mat, MatRef};

use super::context::Context;
use crate::error::Result;
use crate::exec::blocks;
use crate::judge::{Classified, Score, ScoreDistribution, best_split};
use crate::linalg::products::{add_scaled, column, dot, normalise, product};
use crate::linalg::{Matrix, block_len, columns_from_blocks};
use crate::model::Side;

/// The most rounds of polishing. Each costs a pass over the rows.
const POLISHING_ROUNDS: usize = 5;
/// Polishing ends early once the cosine between one round's direction and the next is above this.
const POLISHED_COSINE: f64 = 0.9999;

/// The prepared rows, projected on one direction.
pub struct Projection {
    /// A unit direction among the leading components. Its length is the number of components that
    /// were searched.
    pub vector: Vec<f32>,
    /// The score of every row.
    pub scores: Vec<f32>,
    /// Their distribution, as the tests take it.
    pub distribution: ScoreDistribution,
}

impl Projection {
    /// Projects all rows on each column of `directions`.
    pub fn on_each(directions: MatRef<'_, f32>, context: &Context<'_>) -> Result<Vec<Self>> {
        let rows = &context.prepared.rows;
        let rank = directions.nrows();
        let shape = (rows.len(), directions.ncols());
        let scores = columns_from_blocks(shape, block_len(rank), context.exec, |range| {
            product(rows.view().get(range, ..rank), directions)
        })?;
        context.exec.map(directions.col_iter().zip(scores), |(direction, scores)| {
            let distribution = context.classifier().distribution(&scores);
            Ok(Self { vector: direction.iter().copied().collect(), scores, distribution })
        })
    }

    /// The projection on the opposite direction.
    pub fn mirrored(&self) -> Self {
        let negated = |values: &[f32]| values.iter().map(|value| -value).collect();
        Self {
            vector: negated(&self.vector),
            scores: negated(&self.scores),
            distribution: self.distribution.mirrored(),
        }
    }

    /// Makes the longer tail the upper one.
    pub fn skew_to_the_right(&mut self) {
        if self.distribution.skewness() < 0.0 {
            *self = self.mirrored();
        }
    }

    /// The z-score of a row.
    pub fn z_score(&self, row: usize) -> f64 {
        self.distribution.z_score(self.scores[row].into())
    }

    /// The weights on the file's columns that give these scores.
    pub fn weights(&self, context: &Context<'_>) -> Vec<f64> {
        context.prepared.weights(column(&self.vector)).col_as_slice(0).to_vec()
    }

    /// The score below which the likeliest split has a group, if it has one there.
    pub fn likeliest_lower_cut(&self) -> Option<f64> {
        let [lower, _] = self.distribution.raw_bounds(best_split(&self.distribution)).finite();
        lower
    }

    /// The verdict on the rows whose score is above `cut`, or else on the likeliest split.
    /// `leverages` are the rows' at this rank.
    pub fn classify(
        &self,
        cut: Option<f64>,
        leverages: &[f32],
        context: &Context<'_>,
    ) -> Classified {
        let score = Score {
            of_rows: &self.scores,
            distribution: &self.distribution,
            weights: &self.weights(context),
            rank: self.vector.len(),
            leverages,
            choice: None,
        };
        context.classifier().classify(score, cut.map(|cut| self.distribution.z_score(cut)))
    }
}

/// The correlation between the scores along two unit directions, which may have different ranks.
/// The rows are white, so it is their dot product.
pub fn correlation(a: &[f32], b: &[f32]) -> f64 {
    let rank = a.len().min(b.len());
    dot(&a[..rank], &b[..rank])
}

/// Turns each direction so that its split into Gaussians of one variance becomes likelier. A round
/// splits the rows, and regresses the mean score of each row's part on the rows.
///
/// All directions must have the same rank. One is left out if no split of it is likelier than a
/// single Gaussian, so the result may be shorter than `projections`, and in another order.
pub fn polish(projections: &[Projection], context: &Context<'_>) -> Result<Vec<Projection>> {
    let mut finished = Vec::new();
    let mut latest = polish_once(projections, context)?;
    for _ in 1..POLISHING_ROUNDS {
        let mut unfinished = Vec::new();
        for Polished { projection, has_converged } in latest {
            if has_converged {
                finished.push(projection);
            } else {
                unfinished.push(projection);
            }
        }
        latest = polish_once(&unfinished, context)?;
    }
    finished.extend(latest.into_iter().map(|polished| polished.projection));
    Ok(finished)
}

/// A projection after one round of polishing.
struct Polished {
    projection: Projection,
    has_converged: bool,
}

/// The direction that a regression on the rows gives, if a row's response is the mean z-score of its
/// part of the likeliest split. It is `None` unless that split is likelier than a single Gaussian.
///
/// On white rows z the coefficients are proportional to Σ response·z. The rows are centred, so the
/// response of the rows between the bounds can be taken from all, and only the members are summed.
fn regressed(projection: &Projection, rows: &Matrix) -> Option<Vec<f32>> {
    /// This many rows are summed in f32 before they are added to the total in f64.
    const ROWS_PER_SUM: usize = 1024;
    let Projection { vector, scores, distribution } = projection;
    let bounds = best_split(distribution);
    if distribution.split_gain(bounds) <= 0.0 {
        return None;
    }
    let means = distribution.parts(bounds).map(|part| part.mean());
    let responses = means.map(|mean| (mean - means[Side::Between as usize]) as f32);
    let bounds = distribution.raw_bounds(bounds);

    let mut total = vec![0.0; vector.len()];
    let mut members = Vec::new();
    for range in blocks(0..scores.len(), ROWS_PER_SUM) {
        members.clear();
        members.extend(range.filter(|&row| bounds.is_member(scores[row].into())));
        let mut sum = vec![0.0; vector.len()];
        for &row in &members {
            let response = responses[bounds.side(scores[row].into()) as usize];
            add_scaled(&mut sum, response, rows.row(row));
        }
        for (total, sum) in total.iter_mut().zip(sum) {
            *total += f64::from(sum);
        }
    }
    let mut direction: Vec<_> = total.into_iter().map(|sum| sum as f32).collect();
    normalise(&mut direction);
    Some(direction)
}

fn polish_once(projections: &[Projection], context: &Context<'_>) -> Result<Vec<Polished>> {
    let regressions = context.exec.map(projections, |before| {
        Ok(regressed(before, &context.prepared.rows).map(|direction| (before, direction)))
    })?;
    let (before, directions): (Vec<&Projection>, Vec<_>) =
        regressions.into_iter().flatten().unzip();
    let Some(first) = directions.first() else { return Ok(Vec::new()) };
    let directions = Mat::from_fn(first.len(), directions.len(), |i, j| directions[j][i]);

    let projections = Projection::on_each(directions.as_ref(), context)?;
    let mut polished = Vec::new();
    for (mut projection, before) in projections.into_iter().zip(before) {
        projection.skew_to_the_right();
        let cosine = dot(&projection.vector, &before.vector).abs();
        polished.push(Polished { projection, has_converged: cosine > POLISHED_COSINE });
    }
    Ok(polished)
}
