//! `pca` and `ics`: the eigenvectors of one matrix, handed out one a step.

use faer::Mat;

use crate::error::Result;
use crate::judge::Candidate;
use crate::linalg::principal_axes;
use crate::linalg::products::{dot, eigen, second_moment};
use crate::methods::{Context, Method, Status};
use crate::model::Stop;

pub struct Axes {
    all: Vec<Candidate>,
    taken: usize,
}

impl Axes {
    /// Of the covariance.
    pub fn principal(context: &Context<'_>) -> Result<Self> {
        let (variances, axes) =
            principal_axes(&context.prepared.rows, crate::judge::MOST_FINDINGS, context.exec)?;
        let mut found = Self::new(&axes, &variances, "variance");
        // Whitened rows have no order of variance, so any of their components may be in an axis.
        if !context.prepared.settings.whiten {
            found.all.iter_mut().zip(1..).for_each(|(axis, rank)| axis.rank = Some(rank));
        }
        Ok(found)
    }

    /// Of mean[‖z‖²·zzᵀ] / (d + 2), which is the identity for Gaussian rows.
    pub fn invariant(context: &Context<'_>) -> Result<Self> {
        let rows = &context.prepared.rows;
        let weights: Vec<f64> = rows.iter().map(|z| dot(z, z) / (rows.dims() + 2) as f64).collect();
        let (values, axes) = eigen(second_moment(rows, &weights, context.exec)?.as_ref())?;
        Ok(Self::new(&axes, &values, "eigenvalue"))
    }

    fn new(axes: &Mat<f64>, values: &[f64], name: &str) -> Self {
        let direction = |(axis, &value): (faer::ColRef<'_, f64>, _)| {
            Candidate::new(axis.iter().map(|&x| x as f32).collect(), name, value)
        };
        Self { all: axes.col_iter().zip(values).map(direction).collect(), taken: 0 }
    }
}

impl Method for Axes {
    fn step(&mut self, _: &Context<'_>) -> Result<()> {
        self.taken += 1;
        Ok(())
    }

    fn stop(&self, context: &Context<'_>) -> Option<Stop> {
        (self.remaining(context) == 0).then_some(Stop::Converged)
    }

    fn remaining(&self, context: &Context<'_>) -> usize {
        context.settings.findings.count.min(self.all.len()).saturating_sub(self.taken)
    }

    /// Each step describes its own axis, so the sparkline is the scree plot.
    fn status(&self) -> Status<'_> {
        Status::led_by(self.all[..self.taken].last())
    }

    fn directions(&self, count: usize, _: &Context<'_>) -> Result<Vec<Candidate>> {
        Ok(self.all[..self.taken.min(count)].to_vec())
    }
}
