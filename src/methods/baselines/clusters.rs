//! `kmeans`, `pca-kmeans` and `spectral-kernel`: k-means on the rows, or on features of them.

use faer::Mat;

use super::embedding::Embedding;
use super::lloyd::{Lloyd, biases, squared_distance};
use crate::error::Result;
use crate::judge::{Candidate, Partition, distinct};
use crate::linalg::Matrix;
use crate::linalg::principal_axes;
use crate::linalg::products::{add_scaled, multiply_into, narrowed, product};
use crate::methods::{Context, Method, Status, centres};
use crate::model::Stop;

#[derive(Clone, Copy, PartialEq)]
pub enum Features {
    Rows,
    /// The top K principal scores.
    Principal,
    Kernel,
}

pub enum Clusters {
    /// `spectral-kernel`, until its eigenvectors are found.
    Embedding(Box<Embedding>),
    Clustering(Box<Clustering>),
}

pub struct Clustering {
    /// `None` for the rows themselves.
    features: Option<Matrix>,
    /// The axes that the features lie along, where they are linear.
    axes: Option<Mat<f32>>,
    lloyd: Lloyd,
    partition: Partition,
    /// From the other rows towards each cluster but the largest; the smallest first.
    directions: Vec<Candidate>,
}

impl Clusters {
    pub fn start(features: Features, context: &Context<'_>) -> Result<Self> {
        let (rows, clusters) = (&context.prepared.rows, context.settings.cure.clusters);
        centres::ensure_enough_rows(context)?;
        match features {
            Features::Rows => Clustering::start(None, None, context),
            Features::Kernel => Ok(Self::Embedding(Box::new(Embedding::new(context)?))),
            Features::Principal => {
                let axes = narrowed(principal_axes(rows, clusters, context.exec)?.1.as_ref());
                let scores =
                    Matrix::from_blocks(rows.len(), axes.ncols(), context.exec, |range, out| {
                        multiply_into(out, rows.view().get(range, ..), axes.as_ref());
                    })?;
                Clustering::start(Some(scores), Some(axes), context)
            }
        }
    }
}

impl Clustering {
    fn start(
        features: Option<Matrix>,
        axes: Option<Mat<f32>>,
        context: &Context<'_>,
    ) -> Result<Clusters> {
        let lloyd = Lloyd::seed(features.as_ref().unwrap_or(&context.prepared.rows), context)?;
        let mut clustering = Self {
            features,
            axes,
            lloyd,
            partition: Partition::Listed(Vec::new()),
            directions: Vec::new(),
        };
        clustering.describe(context);
        Ok(Clusters::Clustering(Box::new(clustering)))
    }

    fn is_linear(&self) -> bool {
        self.features.is_none() || self.axes.is_some()
    }

    fn describe(&mut self, context: &Context<'_>) {
        let (centres, sizes) = self.lloyd.best_centres();
        let means = match (&self.features, &self.axes) {
            (Some(features), None) => {
                let (labels, means) = nearest(features, &centres, &sizes, &context.prepared.rows);
                self.partition = Partition::Listed(labels);
                means
            }
            (_, axes) => {
                let means = axes
                    .as_ref()
                    .map_or(centres.clone(), |axes| product(axes.as_ref(), centres.as_ref()));
                self.partition =
                    Partition::Highest { biases: biases(&means), directions: means.clone() };
                means
            }
        };
        let inertia = self.lloyd.inertias()[self.lloyd.best()] / context.prepared.rows.len() as f64;
        self.directions = centres::sketches(&means, &sizes, ("inertia", inertia));
    }
}

/// Each row's cluster by its features, and each cluster's mean among the rows.
fn nearest(
    features: &Matrix,
    centres: &Mat<f32>,
    sizes: &[f64],
    rows: &Matrix,
) -> (Vec<u32>, Mat<f32>) {
    let mut means = Mat::zeros(rows.dims(), centres.ncols());
    let label = |(features, row): (&[f32], &[f32])| {
        let distances =
            (0..centres.ncols()).map(|k| (squared_distance(features, centres.col_as_slice(k)), k));
        let k = distances.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, k)| k);
        add_scaled(means.col_as_slice_mut(k), sizes[k].max(1.0).recip() as f32, row);
        k as u32
    };
    (features.iter().zip(rows.iter()).map(label).collect(), means)
}

impl Method for Clusters {
    fn step(&mut self, context: &Context<'_>) -> Result<()> {
        let settings = &context.settings.baselines;
        match self {
            Self::Embedding(embedding)
                if embedding.subspace.residual <= settings.tolerance.min(1.0)
                    || embedding.taken >= settings.iterations =>
            {
                *self = Clustering::start(Some(embedding.places(context)?), None, context)?;
            }
            Self::Embedding(embedding) => embedding.step(context)?,
            Self::Clustering(clustering) => {
                clustering.lloyd.step(
                    clustering.features.as_ref().unwrap_or(&context.prepared.rows),
                    context,
                )?;
                clustering.describe(context);
            }
        }
        Ok(())
    }

    fn stop(&self, context: &Context<'_>) -> Option<Stop> {
        let (Self::Clustering(clustering), settings) = (self, &context.settings.baselines) else {
            return None;
        };
        let is_unsettled = clustering.lloyd.shifts.iter().any(|&shift| shift > settings.tolerance);
        (!is_unsettled || clustering.lloyd.taken >= settings.iterations)
            .then_some(Stop::unless_cut_short(is_unsettled))
    }

    fn remaining(&self, context: &Context<'_>) -> usize {
        // The limit is seldom reached, so a few more steps are expected, not all.
        let taken =
            if let Self::Clustering(clustering) = self { clustering.lloyd.taken } else { 0 };
        context.settings.baselines.iterations.saturating_sub(taken).min(20 - taken % 10)
    }

    fn status(&self) -> Status<'_> {
        match self {
            Self::Embedding(embedding) => {
                Status { gradient: Some(embedding.subspace.residual), ..Status::led_by(None) }
            }
            Self::Clustering(clustering) => {
                let (inertias, best) = (clustering.lloyd.inertias(), clustering.lloyd.best());
                let agreeing = inertias
                    .iter()
                    .filter(|&&inertia| inertia <= inertias[best] * (1.0 + 1e-4))
                    .count();
                Status {
                    phase: if clustering.is_linear() { 1 } else { 2 },
                    gradient: Some(clustering.lloyd.shifts[best].sqrt())
                        .filter(|shift| shift.is_finite()),
                    agreeing: Some((agreeing, inertias.len())),
                    ..Status::led_by(clustering.directions.first())
                }
            }
        }
    }

    fn directions(&self, count: usize, context: &Context<'_>) -> Result<Vec<Candidate>> {
        let Self::Clustering(clustering) = self else { return Ok(Vec::new()) };
        distinct(
            clustering.directions.clone(),
            count,
            context.settings.findings,
            context.prepared,
            context.exec,
        )
    }

    fn partition(&self) -> Option<Partition> {
        let Self::Clustering(clustering) = self else { return None };
        Some(clustering.partition.clone())
    }
}
