//! `pca` and `ics`. Each takes the eigenvectors of one matrix.

use faer::Mat;

use crate::error::Result;
use crate::judge::Candidate;
use crate::linalg::principal_axes;
use crate::linalg::products::{dot, eigen, second_moment};
use crate::methods::context::Context;
use crate::methods::method::Method;
use crate::methods::status::Status;
use crate::model::Stop;

/// `pca` computes at least this many components, so that a longer list seldom needs more.
const LEAST_COMPONENTS: usize = 50;

/// All the work is done at the start. Each step reveals one more eigenvector, so that the trace of
/// the index is the scree plot.
pub struct Eigenvectors {
    /// By falling eigenvalue.
    candidates: Vec<Candidate>,
    revealed: usize,
    /// Whether the rows have further eigenvectors, which have not been computed.
    has_more: bool,
}

impl Eigenvectors {
    /// The principal components: the eigenvectors of the covariance.
    pub fn pca(context: &Context<'_>) -> Result<Self> {
        let count = context.settings.findings.count.max(LEAST_COMPONENTS);
        let (variances, axes) = principal_axes(&context.prepared.rows, count, context.exec)?;
        let mut pca = Self::new(&axes, &variances, "variance");
        pca.has_more = variances.len() == count && count < context.prepared.rank();
        // Axis r lies among the first r components, which strengthens its test. That does not hold
        // for whitened rows, whose components all have the same variance.
        if !context.prepared.settings.whiten {
            for (candidate, rank) in pca.candidates.iter_mut().zip(1..) {
                candidate.rank = Some(rank);
            }
        }
        Ok(pca)
    }

    /// The invariant coordinates: the eigenvectors of mean[‖z‖²·zzᵀ] / (d + 2). For white Gaussian
    /// rows z, that matrix is the identity.
    pub fn ics(context: &Context<'_>) -> Result<Self> {
        let rows = &context.prepared.rows;
        let weights: Vec<f64> = rows.iter().map(|z| dot(z, z) / (rows.dims() + 2) as f64).collect();
        let (values, vectors) = eigen(second_moment(rows, &weights, context.exec)?.as_ref())?;
        Ok(Self::new(&vectors, &values, "eigenvalue"))
    }

    fn new(vectors: &Mat<f64>, values: &[f64], index_name: &str) -> Self {
        let mut candidates = Vec::new();
        for (vector, &value) in vectors.col_iter().zip(values) {
            let vector = vector.iter().map(|&x| x as f32).collect();
            candidates.push(Candidate::new(vector, index_name, value));
        }
        Self { candidates, revealed: 0, has_more: false }
    }
}

impl Method for Eigenvectors {
    fn step(&mut self, context: &Context<'_>) -> Result<()> {
        if self.revealed == self.candidates.len() {
            *self = Self { revealed: self.revealed, ..Self::pca(context)? };
        }
        self.revealed = (self.revealed + 1).min(self.candidates.len());
        Ok(())
    }

    /// The eigenvectors are exact, so it counts as converged.
    fn stop(&self, context: &Context<'_>) -> Option<Stop> {
        (self.remaining(context) == 0).then_some(Stop::Converged)
    }

    fn remaining(&self, context: &Context<'_>) -> usize {
        let available = if self.has_more { context.prepared.rank() } else { self.candidates.len() };
        context.settings.findings.count.min(available).saturating_sub(self.revealed)
    }

    fn status(&self) -> Status<'_> {
        Status::with_leader(self.candidates[..self.revealed].last())
    }

    fn directions(&self, count: usize, _: &Context<'_>) -> Result<Vec<Candidate>> {
        Ok(self.candidates[..self.revealed.min(count)].to_vec())
    }
}
