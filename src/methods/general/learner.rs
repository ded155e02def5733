//! One start of general CURE: a network's weights, and their descent by Adam.

use std::cell::LazyCell;

use super::discrepancy::{SinkhornSettings, Transport, mmd, scatter, softmax};
use super::maps::TrainingBatch;
use crate::linalg::products::dot;
use crate::methods::cure::settings::Discrepancy;
use crate::network::{ForwardPass, Layer, highest};

const SINKHORN: SinkhornSettings =
    SinkhornSettings { epsilon: 0.05, max_rounds: 50, tolerance: 0.01 };
/// The weight of the loss that keeps an augmented image in the cluster of its original.
const CONSISTENCY_WEIGHT: f32 = 0.5;
/// Adam's usual constants: the decay of its two running means, and the floor of its denominator.
const ADAM_BETA1: f32 = 0.9;
const ADAM_BETA2: f32 = 0.999;
const ADAM_EPSILON: f32 = 1e-8;
/// Weights below this are set to 0. Decay would make them subnormal, which slows arithmetic badly.
const NEGLIGIBLE_WEIGHT: f32 = 1e-12;

/// The settings of one step, which all starts share.
pub struct Hyperparameters<'a> {
    /// The share of the rows that each cluster should have.
    pub shares: &'a [f64],
    pub discrepancy: Discrepancy,
    pub eta: f32,
    /// The strength of the weight decay.
    pub decay: f32,
    /// The weight of the logits' scatter within the clusters.
    pub scatter_weight: f32,
}

/// A network in training.
#[derive(Clone)]
pub struct Learner {
    pub layers: Vec<Layer>,
    /// An item for each weight of each layer.
    moments: Vec<Vec<AdamMoments>>,
    batches_seen: usize,
    /// A running mean of the batches' losses, including the weight decay.
    pub loss: f64,
    /// The norm of the last gradient.
    pub gradient_norm: f64,
}

/// The running mean and mean square of one weight's gradient.
#[derive(Clone, Copy, Default)]
struct AdamMoments {
    mean: f32,
    square: f32,
}

/// The result of a forward and a backward pass over one batch.
struct Evaluation {
    loss: f64,
    /// An item for each weight of each layer.
    gradients: Vec<Vec<f32>>,
    /// The cluster of each row.
    assignments: Vec<u32>,
}

impl Learner {
    pub fn new(layers: Vec<Layer>) -> Self {
        let zeros = |layer: &Layer| vec![AdamMoments::default(); layer.weights.len()];
        let moments = layers.iter().map(zeros).collect();
        Self { layers, moments, batches_seen: 0, loss: 0.0, gradient_norm: 0.0 }
    }

    /// Takes one step of Adam on a batch. Returns the cluster that each row was in before the step.
    pub fn learn(&mut self, batch: &TrainingBatch, settings: &Hyperparameters<'_>) -> Vec<u32> {
        let Evaluation { loss, gradients, assignments } = self.evaluate(batch, settings);
        self.batches_seen += 1;
        // The running loss covers about the last eighth of the batches, and at most 40 of them.
        let window = (self.batches_seen as f64 / 8.0).clamp(1.0, 40.0);
        self.loss += (loss - self.loss) / window;
        self.gradient_norm = gradients.iter().map(|layer| dot(layer, layer)).sum::<f64>().sqrt();

        // The running means began at 0. Dividing by these corrects that bias.
        let mean_correction = 1.0 - libm::powf(ADAM_BETA1, self.batches_seen as f32);
        let square_correction = 1.0 - libm::powf(ADAM_BETA2, self.batches_seen as f32);
        let layers = self.layers.iter_mut().zip(&mut self.moments).zip(gradients);
        for ((layer, moments), gradient) in layers {
            for ((weight, moments), slope) in layer.weights.iter_mut().zip(moments).zip(gradient) {
                moments.mean += (1.0 - ADAM_BETA1) * (slope - moments.mean);
                moments.square += (1.0 - ADAM_BETA2) * (slope * slope - moments.square);
                let mean = moments.mean / mean_correction;
                let root_mean_square = (moments.square / square_correction).sqrt();
                *weight -= settings.eta * mean / (root_mean_square + ADAM_EPSILON);
                if weight.abs() < NEGLIGIBLE_WEIGHT && moments.mean.abs() < NEGLIGIBLE_WEIGHT {
                    *weight = 0.0;
                    moments.mean = 0.0;
                }
            }
        }
        assignments
    }

    /// The loss is the weight decay plus the discrepancy. A linear map adds the scatter, and a
    /// convolutional one adds the consistency of augmented images.
    fn evaluate(&self, batch: &TrainingBatch, settings: &Hyperparameters<'_>) -> Evaluation {
        let mut loss = 0.0;
        let mut gradients = Vec::new();
        for Layer { operation, weights, .. } in &self.layers {
            let is_bias = operation.fan_in().is_none();
            let decay = if is_bias { 0.0 } else { settings.decay };
            loss += f64::from(decay) * dot(weights, weights) / 2.0;
            gradients.push(weights.iter().map(|weight| decay * weight).collect());
        }

        let pass = ForwardPass::new(&self.layers, &batch.inputs);
        let outputs = softmax(pass.output());
        let assignments: Vec<_> = highest(pass.output()).collect();
        let transport = LazyCell::new(|| Transport::new(&outputs, settings.shares, SINKHORN));
        let mut discrepancy = match settings.discrepancy {
            Discrepancy::W1 => transport.w1(&outputs),
            Discrepancy::Mmd => mmd(&outputs, settings.shares),
        };
        if settings.scatter_weight > 0.0 {
            discrepancy.add(settings.scatter_weight, &scatter(pass.output(), &assignments));
        }
        loss += discrepancy.value;
        pass.backward(discrepancy.gradient, &mut gradients);

        if let Some(augmented) = &batch.augmented {
            let pass = ForwardPass::new(&self.layers, augmented);
            let mut consistency = transport.cross_entropy(&softmax(pass.output()));
            for slope in consistency.gradient.iter_mut().flatten() {
                *slope *= CONSISTENCY_WEIGHT;
            }
            loss += f64::from(CONSISTENCY_WEIGHT) * consistency.value;
            pass.backward(consistency.gradient, &mut gradients);
        }
        Evaluation { loss, gradients, assignments }
    }
}
