//! The three kinds of map that general CURE can learn: their layers, and their inputs.

use rand::RngExt;

use super::images::{augmented, pixel_units};
use crate::error::{Error, Result};
use crate::exec::Stream;
use crate::linalg::Matrix;
use crate::linalg::products::dot;
use crate::methods::context::Context;
use crate::methods::cure::settings::MapKind;
use crate::methods::short_cure::cure_direction;
use crate::model::Pixels;
use crate::network::{Layer, LayerKind, Window};
use crate::prepare::Rank;

const HIDDEN_UNITS: usize = 64;
/// Each convolution halves the image. They are added until neither side is longer than this.
const MAX_FINAL_SIDE: usize = 4;
/// By default a dense map sees this many components of images, or K if that is more. Each fainter
/// component would offer another way to cut the rows into K parts.
const IMAGE_COMPONENTS: usize = 10;
/// The weight of the scatter within clusters in a linear map's loss. Among many columns such a map
/// can fit a gap into noise, but it cannot make the clusters tight.
const LINEAR_SCATTER_WEIGHT: f32 = 0.05;
/// The most logits that [`Architecture::slab_starts`] makes a start from.
const MAX_LOGIT_STARTS: usize = 8;

/// The shape of the network. `rank` is the number of leading components that it is given.
#[derive(Clone, Copy)]
pub enum Architecture {
    Linear { rank: usize },
    Hidden { rank: usize },
    Conv { shape: [usize; 2], pixels: Pixels },
}

/// Some rows, as the network is given them.
pub struct TrainingBatch {
    pub inputs: Matrix,
    /// For a convolutional network, a randomly changed copy of each image.
    pub augmented: Option<Matrix>,
}

impl Architecture {
    /// `sample` lists some rows that stand for all.
    pub fn new(sample: &[usize], context: &Context<'_>) -> Result<Self> {
        let settings = &context.settings.cure;
        let mut rank = context.prepared.rank();
        if context.image.is_some() && context.prepared.settings.rank == Rank::Auto {
            rank = rank.min(settings.clusters.max(IMAGE_COMPONENTS));
        }
        match (settings.map, context.image) {
            (MapKind::Linear, _) => Ok(Self::Linear { rank }),
            (MapKind::Hidden, _) => Ok(Self::Hidden { rank }),
            (MapKind::Conv, Some(shape)) => {
                Ok(Self::Conv { shape, pixels: pixel_units(context.table, shape, sample) })
            }
            (MapKind::Conv, None) => Err(Error::input(
                "cure.map = conv needs images, and these rows are not: give an NPY, NPZ or IDX \
                 array of images × height × width with no pixel left out, or choose linear or hidden",
            )),
        }
    }

    /// How many leading components it is given, or `None` if it is given pixels.
    pub fn rank(self) -> Option<usize> {
        match self {
            Self::Linear { rank } | Self::Hidden { rank } => Some(rank),
            Self::Conv { .. } => None,
        }
    }

    /// The weight of the scatter within clusters in its loss.
    pub fn scatter_weight(self) -> f32 {
        if matches!(self, Self::Linear { .. }) { LINEAR_SCATTER_WEIGHT } else { 0.0 }
    }

    /// The layers of a new network with an output for each cluster.
    pub fn random_layers(self, clusters: usize, random: &mut Stream) -> Vec<Layer> {
        let mut layers = Vec::new();
        let features = match self {
            Self::Linear { rank } => rank,
            Self::Hidden { rank } => {
                layers.push(random_layer(LayerKind::Dense { inputs: rank }, HIDDEN_UNITS, random));
                let bias = random_layer(LayerKind::Bias, HIDDEN_UNITS, random);
                layers.push(Layer { relu: true, ..bias });
                HIDDEN_UNITS
            }
            Self::Conv { shape: [mut height, mut width], .. } => {
                let mut channels = 1;
                while layers.len() < 2 || height.max(width) > MAX_FINAL_SIDE {
                    let (side, filters) = if layers.is_empty() { (5, 16) } else { (3, 32) };
                    let window = Window { height, width, channels, side };
                    let convolution = random_layer(LayerKind::Conv(window), filters, random);
                    layers.push(Layer { relu: true, ..convolution });
                    [height, width] = window.shape_after();
                    channels = filters;
                }
                height * width * channels
            }
        };
        layers.push(random_layer(LayerKind::Dense { inputs: features }, clusters, random));
        layers.push(random_layer(LayerKind::Centre, clusters, random));
        layers
    }

    /// New linear maps like `layers`, each of which cuts the rows into K parallel slabs. The slabs lie
    /// across the score of one of its logits, or across the direction that CURE finds in the rows of
    /// `sample`. There are none unless the map is linear and K is at least 3.
    ///
    /// If the clusters lie in a line, descent from random weights finds one gap between them, and
    /// makes its other cuts through noise. Among many columns it finds no gap at all, but CURE does.
    pub fn slab_starts(
        self,
        layers: &[Layer],
        shares: &[f64],
        sample: &[usize],
        context: &Context<'_>,
    ) -> Result<Vec<Vec<Layer>>> {
        let Self::Linear { rank } = self else { return Ok(Vec::new()) };
        if shares.len() < 3 {
            return Ok(Vec::new());
        }
        let of_logits = layers[0].weights.chunks(rank).take(MAX_LOGIT_STARTS);
        let mut directions: Vec<_> = of_logits.map(<[f32]>::to_vec).collect();
        if let Some(direction) = cure_direction(self.inputs(sample, context), context)? {
            // If the shares differ, it matters which end the first cluster is at.
            directions.push(direction.iter().map(|weight| -weight).collect());
            directions.push(direction);
        }

        // The middle mⱼ of each slab, if a score t of variance 1 were spread evenly over ±√3.
        let quantile = |j: usize| shares[..j].iter().sum::<f64>() + shares[j] / 2.0;
        let middles: Vec<f32> =
            (0..shares.len()).map(|j| (3f64.sqrt() * (2.0 * quantile(j) - 1.0)) as f32).collect();
        // Logit j is sharpness·(mⱼt − mⱼ²/2). At t = mⱼ it exceeds its neighbours by about 3.
        let sharpness = shares.len().pow(2) as f32 / 2.0;
        let mut starts = Vec::new();
        for direction in &directions {
            let factor = sharpness / (dot(direction, direction).sqrt() as f32).max(f32::EPSILON);
            let mut start = layers.to_vec();
            start[0].weights = middles
                .iter()
                .flat_map(|m| direction.iter().map(move |w| factor * m * w))
                .collect();
            start[1].weights = middles.iter().map(|m| -sharpness * m * m / 2.0).collect();
            starts.push(start);
        }
        Ok(starts)
    }

    /// The network's input for each of these rows.
    pub fn inputs(self, rows: &[usize], context: &Context<'_>) -> Matrix {
        match self {
            Self::Linear { rank } | Self::Hidden { rank } => {
                context.prepared.rows.select(rows).leading(rank)
            }
            Self::Conv { pixels, .. } => pixels.of(context.table, rows.iter().copied()),
        }
    }

    /// A batch of these rows. `random` is used to augment images.
    pub fn batch(
        self,
        rows: &[usize],
        random: &mut Stream,
        context: &Context<'_>,
    ) -> TrainingBatch {
        let inputs = self.inputs(rows, context);
        let augmented = match self {
            Self::Conv { shape, .. } => Some(augmented(&inputs, shape, random)),
            Self::Linear { .. } | Self::Hidden { .. } => None,
        };
        TrainingBatch { inputs, augmented }
    }
}

/// A layer with no ReLU. Biases are 0, and other weights are uniform within ±1/√(fan-in).
fn random_layer(operation: LayerKind, outputs: usize, random: &mut Stream) -> Layer {
    let weights = match operation.fan_in() {
        None => vec![0.0; outputs],
        Some(fan_in) => {
            let limit = (fan_in as f32).sqrt().recip();
            (0..outputs * fan_in).map(|_| random.random_range(-limit..limit)).collect()
        }
    };
    Layer { operation, relu: false, weights }
}
