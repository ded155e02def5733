//! Makes the best start's network into a rule that assigns any single row to a cluster.

use faer::{Mat, MatRef};

use super::maps::Architecture;
use crate::error::Result;
use crate::exec::blocks;
use crate::judge::{Candidate, Partition};
use crate::linalg::Matrix;
use crate::linalg::products::{add_scaled, dot, normalise};
use crate::methods::centres::cluster_candidates;
use crate::methods::context::Context;
use crate::network::{ForwardPass, Layer, LayerKind, highest};

/// The clusters of the best start, and the candidates that illustrate them.
#[derive(Clone)]
pub struct Leader {
    pub partition: Partition,
    pub candidates: Vec<Candidate>,
}

impl Leader {
    /// The rows in `sample` stand for all. Returns `None` if the network overflows.
    pub fn new(
        architecture: Architecture,
        mut layers: Vec<Layer>,
        loss: f64,
        sample: &[usize],
        context: &Context<'_>,
    ) -> Result<Option<Self>> {
        let clusters = context.settings.cure.clusters;
        let last = layers.len() - 1;

        // In training, the last layer centres the logits over the batch. Here it becomes a fixed
        // bias that centres them over the sample.
        let logits_by_block = context.exec.map(blocks(0..sample.len(), 128), |range| {
            let inputs = architecture.inputs(&sample[range], context);
            Ok(ForwardPass::new(&layers[..last], &inputs).output().as_slice().to_vec())
        })?;
        let uncentred = Matrix::new(logits_by_block.concat(), clusters);
        layers[last].operation = LayerKind::Bias;
        add_scaled(&mut layers[last].weights, -1.0, &uncentred.mean());
        if !layers.iter().flat_map(|layer| &layer.weights).all(|weight| weight.is_finite()) {
            return Ok(None);
        }

        let pass = ForwardPass::new(&layers[last..], &uncentred);
        let assignments: Vec<usize> = highest(pass.output()).map(|k| k as usize).collect();
        let mut sizes = vec![0f64; clusters];
        for &cluster in &assignments {
            sizes[cluster] += 1.0;
        }
        let mut means = Mat::zeros(context.prepared.rank(), clusters);
        for (&cluster, &row) in assignments.iter().zip(sample) {
            let weight = sizes[cluster].recip() as f32;
            add_scaled(means.col_as_slice_mut(cluster), weight, context.prepared.rows.row(row));
        }
        let mut candidates = cluster_candidates(&means, &sizes, "loss", loss);
        for candidate in &mut candidates {
            candidate.rank = architecture.rank();
        }

        let partition = match architecture {
            Architecture::Linear { rank } => {
                let weights = MatRef::from_column_major_slice(&layers[0].weights, rank, clusters);
                let biases: Vec<f64> = layers[last].weights.iter().map(|&b| b.into()).collect();
                if clusters == 2
                    && let [candidate] = &mut candidates[..]
                {
                    set_to_border(candidate, weights, &biases);
                }
                Partition::Linear { directions: weights.to_owned(), biases }
            }
            Architecture::Hidden { rank } => Partition::NetworkOnComponents { rank, layers },
            Architecture::Conv { pixels, .. } => Partition::NetworkOnPixels { pixels, layers },
        };
        Ok(Some(Self { partition, candidates }))
    }
}

/// Two clusters of a linear map are separated exactly by the difference of their logits, so that
/// replaces the candidate's direction and cut.
fn set_to_border(candidate: &mut Candidate, weights: MatRef<'_, f32>, biases: &[f64]) {
    let vector = &mut candidate.vector;
    vector.fill(0.0);
    for (component, pair) in vector.iter_mut().zip(weights.row_iter()) {
        *component = pair[1] - pair[0];
    }
    candidate.cut = Some((biases[0] - biases[1]) / dot(vector, vector).sqrt());
    normalise(vector);
}
