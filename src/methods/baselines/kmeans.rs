//! `kmeans`, `pca-kmeans` and `spectral-kernel`: k-means on the rows, or on features of them.

use faer::Mat;

use super::embedding::SpectralEmbedding;
use super::lloyd::{Lloyd, nearest_centre_biases, squared_distance};
use crate::error::Result;
use crate::judge::{Candidate, Partition};
use crate::linalg::products::{add_scaled, multiply_into, narrowed, product};
use crate::linalg::{Matrix, principal_axes};
use crate::methods::centres::{cluster_candidates, ensure_enough_rows};
use crate::methods::context::Context;
use crate::methods::kinds::Features;
use crate::methods::method::{Method, converged_or_step_limit};
use crate::methods::status::Status;
use crate::model::Stop;

/// A restart agrees with the best one if its inertia is at most this share higher.
const SAME_INERTIA: f64 = 1e-4;

/// The state of one of the three k-means methods.
pub enum KMeans {
    /// `spectral-kernel` is still looking for its eigenvectors.
    Embedding(Box<SpectralEmbedding>),
    Clustering(Box<ClusteringState>),
}

/// The points that are clustered. There is one for each prepared row.
enum Points {
    /// The prepared rows themselves.
    Rows,
    /// The rows' scores along some principal axes.
    Principal { scores: Matrix, axes: Mat<f32> },
    /// The rows' spectral embedding, and whether its eigenvectors met the tolerance.
    Embedded { coordinates: Matrix, has_converged: bool },
}

impl Points {
    fn matrix<'a>(&'a self, context: &Context<'a>) -> &'a Matrix {
        match self {
            Self::Rows => &context.prepared.rows,
            Self::Principal { scores, .. } => scores,
            Self::Embedded { coordinates, .. } => coordinates,
        }
    }
}

/// Lloyd's algorithm in progress, with the clusters of its best restart.
pub struct ClusteringState {
    points: Points,
    lloyd: Lloyd,
    partition: Partition,
    candidates: Vec<Candidate>,
}

impl KMeans {
    pub fn start(features: Features, context: &Context<'_>) -> Result<Self> {
        ensure_enough_rows(context)?;
        match features {
            Features::Rows => Self::cluster(Points::Rows, context),
            Features::Principal => {
                let rows = &context.prepared.rows;
                let (_, axes) = principal_axes(rows, context.settings.cure.clusters, context.exec)?;
                let axes = narrowed(axes.as_ref());
                let scores =
                    Matrix::from_blocks(rows.len(), axes.ncols(), context.exec, |range, out| {
                        multiply_into(out, rows.view().get(range, ..), axes.as_ref());
                    })?;
                Self::cluster(Points::Principal { scores, axes }, context)
            }
            Features::Kernel => Ok(Self::Embedding(Box::new(SpectralEmbedding::new(context)?))),
        }
    }

    /// Seeds Lloyd's algorithm on these points.
    fn cluster(points: Points, context: &Context<'_>) -> Result<Self> {
        let lloyd = Lloyd::seed(points.matrix(context), context)?;
        let (partition, candidates) = best_clusters(&points, &lloyd, context);
        Ok(Self::Clustering(Box::new(ClusteringState { points, lloyd, partition, candidates })))
    }
}

/// The best restart's clusters among the prepared rows, and the candidates that illustrate them.
fn best_clusters(
    points: &Points,
    lloyd: &Lloyd,
    context: &Context<'_>,
) -> (Partition, Vec<Candidate>) {
    let rows = &context.prepared.rows;
    let (centres, sizes) = lloyd.best_centres();
    let linear = |means: Mat<f32>| {
        let biases = nearest_centre_biases(&means);
        (Partition::Linear { directions: means.clone(), biases }, means)
    };
    let (partition, means) = match points {
        Points::Rows => linear(centres),
        Points::Principal { axes, .. } => linear(product(axes.as_ref(), centres.as_ref())),
        Points::Embedded { coordinates, .. } => {
            let assignments: Vec<u32> =
                coordinates.iter().map(|point| nearest_centre(point, &centres) as u32).collect();
            let mut means = Mat::zeros(rows.dims(), centres.ncols());
            for (row, &cluster) in rows.iter().zip(&assignments) {
                let weight = sizes[cluster as usize].max(1.0).recip() as f32;
                add_scaled(means.col_as_slice_mut(cluster as usize), weight, row);
            }
            (Partition::Listed(assignments), means)
        }
    };
    let inertia = lloyd.inertias()[lloyd.best_restart()] / rows.len() as f64;
    (partition, cluster_candidates(&means, &sizes, "inertia", inertia))
}

fn nearest_centre(point: &[f32], centres: &Mat<f32>) -> usize {
    let distances = (0..centres.ncols()).map(|k| squared_distance(point, centres.col_as_slice(k)));
    distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(k, _)| k)
}

impl Method for KMeans {
    fn step(&mut self, context: &Context<'_>) -> Result<()> {
        let settings = &context.settings.baselines;
        match self {
            Self::Embedding(embedding) => {
                // The residual is infinite before the first step, which must always be taken.
                let has_converged = embedding.residual() <= settings.tolerance.min(1.0);
                if has_converged || embedding.steps_taken >= settings.iterations {
                    let coordinates = embedding.coordinates(context)?;
                    *self =
                        Self::cluster(Points::Embedded { coordinates, has_converged }, context)?;
                } else {
                    embedding.step(context)?;
                }
            }
            Self::Clustering(state) => {
                state.lloyd.step(state.points.matrix(context), context)?;
                (state.partition, state.candidates) =
                    best_clusters(&state.points, &state.lloyd, context);
            }
        }
        Ok(())
    }

    fn stop(&self, context: &Context<'_>) -> Option<Stop> {
        let Self::Clustering(state) = self else { return None };
        let settings = &context.settings.baselines;
        let is_moving = state.lloyd.shifts.iter().any(|&shift| shift > settings.tolerance);
        if is_moving && state.lloyd.steps_taken < settings.iterations {
            return None;
        }
        let is_embedding_unfinished =
            matches!(state.points, Points::Embedded { has_converged: false, .. });
        Some(converged_or_step_limit(!is_moving && !is_embedding_unfinished))
    }

    fn remaining(&self, context: &Context<'_>) -> usize {
        let steps_taken = match self {
            Self::Embedding(_) => 0,
            Self::Clustering(state) => state.lloyd.steps_taken,
        };
        // The limit is seldom reached, so it expects 11 to 20 more steps, ending on a multiple of 10.
        let expected = 20 - steps_taken % 10;
        context.settings.baselines.iterations.saturating_sub(steps_taken).min(expected)
    }

    fn status(&self) -> Status<'_> {
        let state = match self {
            Self::Embedding(embedding) => {
                return Status {
                    gradient: Some(embedding.residual()),
                    ..Status::with_leader(None)
                };
            }
            Self::Clustering(state) => state,
        };
        let inertias = state.lloyd.inertias();
        let best = state.lloyd.best_restart();
        let agrees = |&&inertia: &&f64| inertia <= inertias[best] * (1.0 + SAME_INERTIA);
        let shift = state.lloyd.shifts[best].sqrt();
        Status {
            phase: if matches!(state.points, Points::Embedded { .. }) { 2 } else { 1 },
            gradient: shift.is_finite().then_some(shift),
            agreeing: Some((inertias.iter().filter(agrees).count(), inertias.len())),
            ..Status::with_leader(state.candidates.first())
        }
    }

    fn directions(&self, count: usize, context: &Context<'_>) -> Result<Vec<Candidate>> {
        let Self::Clustering(state) = self else { return Ok(Vec::new()) };
        context.distinct(state.candidates.clone(), count)
    }

    fn partition(&self, _: &Context<'_>) -> Option<Partition> {
        let Self::Clustering(state) = self else { return None };
        Some(state.partition.clone())
    }
}
