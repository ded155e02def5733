//! The three maps: their layers, and what they are given.

use rand::RngExt;

use super::images::{altered, pixel_units};
use crate::error::{Error, Result};
use crate::exec::Stream;
use crate::linalg::Matrix;
use crate::linalg::products::dot;
use crate::methods::Context;
use crate::methods::cure::MapKind;
use crate::model::Pixels;
use crate::network::{Layer, Operation, Window};
use crate::prepare::Rank;

const HIDDEN_UNITS: usize = 64;
/// Convolutions halve an image until it is no larger.
const LAST_SIDE: usize = 4;
const MOST_SLAB_STARTS: usize = 8;

#[derive(Clone, Copy)]
pub enum Map {
    /// These two see so many leading components.
    Linear(usize),
    Hidden(usize),
    Conv([usize; 2], Pixels),
}

/// Some rows as a map is given them.
pub struct Batch {
    pub plain: Matrix,
    /// Of images.
    pub altered: Option<Matrix>,
}

impl Map {
    /// `sample` lists some rows that stand for all.
    pub fn new(sample: &[usize], context: &Context<'_>) -> Result<Self> {
        let (settings, prepared) = (&context.settings.cure, context.prepared);
        // In images, each of the fainter components offers another way to cut the rows in K.
        let are_few = context.image.is_some() && prepared.settings.rank == Rank::Auto;
        let rank =
            prepared.rank().min(if are_few { settings.clusters.max(10) } else { usize::MAX });
        Ok(match (settings.map, context.image) {
            (MapKind::Linear, _) => Self::Linear(rank),
            (MapKind::Hidden, _) => Self::Hidden(rank),
            (MapKind::Conv, Some(shape)) => {
                Self::Conv(shape, pixel_units(context.table, shape, sample))
            }
            (MapKind::Conv, None) => {
                return Err(Error::input(
                    "cure.map = conv needs images, and these rows are not: give an NPY, NPZ or IDX \
                     array of images × height × width with no pixel left out, or choose linear or hidden",
                ));
            }
        })
    }

    pub fn rank(self) -> Option<usize> {
        if let Self::Linear(rank) | Self::Hidden(rank) = self { Some(rank) } else { None }
    }

    /// Among many columns, a linear map can fit a gap into noise. Its clusters are then not tight.
    pub fn tightness(self) -> f32 {
        if let Self::Linear(_) = self { 0.05 } else { 0.0 }
    }

    /// With random weights.
    pub fn layers(self, clusters: usize, random: &mut Stream) -> Vec<Layer> {
        let mut layer = |operation: Operation, outputs: usize, relu| {
            let weights = match operation.fan_in() {
                None => vec![0.0; outputs],
                Some(fan_in) => {
                    let most = (fan_in as f32).sqrt().recip();
                    (0..outputs * fan_in).map(|_| random.random_range(-most..most)).collect()
                }
            };
            Layer { operation, relu, weights }
        };
        let (mut layers, inputs) = match self {
            Self::Linear(inputs) => (Vec::new(), inputs),
            Self::Hidden(inputs) => {
                let dense = layer(Operation::Dense { inputs }, HIDDEN_UNITS, false);
                (vec![dense, layer(Operation::Bias, HIDDEN_UNITS, true)], HIDDEN_UNITS)
            }
            Self::Conv([mut height, mut width], _) => {
                let (mut layers, mut channels) = (Vec::new(), 1);
                while layers.len() < 2 || height.max(width) > LAST_SIDE {
                    let (side, filters) = if layers.is_empty() { (5, 16) } else { (3, 32) };
                    let window = Window { height, width, channels, side };
                    layers.push(layer(Operation::Conv(window), filters, true));
                    ([height, width], channels) = (window.shape_after(), filters);
                }
                (layers, height * width * channels)
            }
        };
        layers.push(layer(Operation::Dense { inputs }, clusters, false));
        layers.push(layer(Operation::Centre, clusters, false));
        layers
    }

    /// Linear maps that cut the rows into slabs, one map across each of `layers`' own scores.
    ///
    /// From random weights, descent finds one gap between clusters in a row and then cuts through noise.
    pub fn slabs(self, layers: &[Layer], shares: &[f64]) -> Vec<Vec<Layer>> {
        let (Self::Linear(inputs), 3..) = (self, shares.len()) else { return Vec::new() };
        // The slabs' middles, were a score of variance 1 spread evenly.
        let middle = |j: usize| shares[..j].iter().sum::<f64>() + shares[j] / 2.0;
        let middles: Vec<f32> =
            (0..shares.len()).map(|j| (3f64.sqrt() * (2.0 * middle(j) - 1.0)) as f32).collect();
        // Logit j is sharpness·(mⱼt − mⱼ²/2): at its own middle it leads its neighbours' by about 3.
        let sharpness = shares.len().pow(2) as f32 / 2.0;
        let across = |score: &[f32]| {
            let factor = sharpness / (dot(score, score).sqrt() as f32).max(f32::EPSILON);
            let mut layers = layers.to_vec();
            layers[0].weights =
                middles.iter().flat_map(|m| score.iter().map(move |w| factor * m * w)).collect();
            layers[1].weights = middles.iter().map(|m| -sharpness * m * m / 2.0).collect();
            layers
        };
        layers[0].weights.chunks(inputs).take(MOST_SLAB_STARTS).map(across).collect()
    }

    pub fn input(self, rows: &[usize], context: &Context<'_>) -> Matrix {
        match self {
            Self::Linear(rank) | Self::Hidden(rank) => {
                context.prepared.rows.select(rows).leading(rank)
            }
            Self::Conv(_, pixels) => pixels.of(context.table, rows.iter().copied()),
        }
    }

    pub fn batch(self, rows: &[usize], random: &mut Stream, context: &Context<'_>) -> Batch {
        let plain = self.input(rows, context);
        let altered = match self {
            Self::Conv(shape, _) => Some(altered(&plain, shape, random)),
            _ => None,
        };
        Batch { plain, altered }
    }
}
