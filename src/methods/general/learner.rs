//! One start: a map's weights, and Adam's descent on them.

use super::discrepancy::{Transport, mmd, scatter, softmax};
use super::maps::Batch;
use crate::linalg::products::dot;
use crate::methods::cure::Discrepancy;
use crate::network::{Layer, Pass, highest};

const EPSILON: f64 = 0.05;
/// How much it counts that an altered image stays in its cluster.
const STEADINESS: f32 = 0.5;
/// The most rounds of Sinkhorn's iteration, and the relative error in the shares that ends it.
const SINKHORN: (usize, f64) = (50, 0.01);
/// How much of Adam's running mean and mean square a batch keeps.
const MEMORY: [f32; 2] = [0.9, 0.999];

/// What holds for one step of every start.
pub struct Lesson<'a> {
    pub shares: &'a [f64],
    pub discrepancy: Discrepancy,
    pub eta: f32,
    pub decay: f32,
    /// How much the scatter within the clusters counts.
    pub tightness: f32,
}

#[derive(Clone)]
pub struct Learner {
    pub layers: Vec<Layer>,
    /// The running mean and mean square of each weight's gradient.
    moments: Vec<Vec<[f32; 2]>>,
    batches: usize,
    /// A running mean of the batches' losses, the weight decay included.
    pub loss: f64,
    /// The norm of the last gradient.
    pub gradient: f64,
}

impl Learner {
    pub fn new(layers: Vec<Layer>) -> Self {
        let moments = layers.iter().map(|layer| vec![[0.0; 2]; layer.weights.len()]).collect();
        Self { layers, moments, batches: 0, loss: 0.0, gradient: 0.0 }
    }

    /// Takes a step down the batch's loss, and says which cluster each of its rows was in.
    pub fn learn(&mut self, batch: &Batch, lesson: &Lesson<'_>) -> Vec<u32> {
        let (loss, gradients, clusters) = self.loss_on(batch, lesson);
        self.batches += 1;
        self.loss += (loss - self.loss) / (self.batches as f64 / 8.0).clamp(1.0, 40.0);
        self.gradient = gradients.iter().map(|own| dot(own, own)).sum::<f64>().sqrt();

        // The running means began at 0, and have come this far.
        let [first, second] = MEMORY.map(|kept| 1.0 - libm::powf(kept, self.batches as f32));
        for ((layer, moments), own) in self.layers.iter_mut().zip(&mut self.moments).zip(gradients)
        {
            for ((weight, [mean, square]), slope) in layer.weights.iter_mut().zip(moments).zip(own)
            {
                *mean += (1.0 - MEMORY[0]) * (slope - *mean);
                *square += (1.0 - MEMORY[1]) * (slope * slope - *square);
                *weight -= lesson.eta * (*mean / first) / ((*square / second).sqrt() + 1e-8);
                // Decay takes unused weights down to subnormal numbers, on which arithmetic crawls.
                if weight.abs() < 1e-12 && mean.abs() < 1e-12 {
                    (*weight, *mean) = (0.0, 0.0);
                }
            }
        }
        clusters
    }

    /// The loss, its gradient for each layer, and the rows' clusters.
    fn loss_on(&self, batch: &Batch, lesson: &Lesson<'_>) -> (f64, Vec<Vec<f32>>, Vec<u32>) {
        let (mut value, mut gradients) = (0.0, Vec::new());
        for Layer { operation, weights, .. } in &self.layers {
            let decay = if operation.fan_in().is_some() { lesson.decay } else { 0.0 };
            value += f64::from(decay) * dot(weights, weights) / 2.0;
            gradients.push(weights.iter().map(|weight| decay * weight).collect());
        }

        let pass = Pass::new(&self.layers, &batch.plain);
        let (g, clusters) = (softmax(pass.output()), highest(pass.output()).collect::<Vec<_>>());
        let transport =
            std::cell::LazyCell::new(|| Transport::new(&g, lesson.shares, EPSILON, SINKHORN));
        let mut loss = match lesson.discrepancy {
            Discrepancy::W1 => transport.w1(&g),
            Discrepancy::Mmd => mmd(&g, lesson.shares),
        };
        if lesson.tightness > 0.0 {
            loss.add(lesson.tightness, &scatter(pass.output(), &clusters));
        }
        value += loss.value;
        pass.backward(loss.gradient, &mut gradients);

        if let Some(altered) = &batch.altered {
            let pass = Pass::new(&self.layers, altered);
            let mut loss = transport.cross_entropy(&softmax(pass.output()));
            loss.gradient.iter_mut().flatten().for_each(|slope| *slope *= STEADINESS);
            value += f64::from(STEADINESS) * loss.value;
            pass.backward(loss.gradient, &mut gradients);
        }
        (value, gradients, clusters)
    }
}
