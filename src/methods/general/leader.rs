//! The best start's map, made ready to place any row.

use faer::{Mat, MatRef};

use super::maps::Map;
use crate::error::Result;
use crate::exec::blocks;
use crate::judge::{Candidate, Partition};
use crate::linalg::Matrix;
use crate::linalg::products::{add_scaled, dot, normalise};
use crate::methods::{Context, centres};
use crate::network::{Layer, Operation, Pass, highest};

#[derive(Clone)]
pub struct Leader {
    pub partition: Partition,
    pub directions: Vec<Candidate>,
}

impl Leader {
    /// The rows in `sample` stand for all. `None` if the map overflows.
    pub fn new(
        map: Map,
        mut layers: Vec<Layer>,
        loss: f64,
        sample: &[usize],
        context: &Context<'_>,
    ) -> Result<Option<Self>> {
        let (last, clusters) = (layers.len() - 1, context.settings.cure.clusters);
        let parts = context.exec.map(blocks(0..sample.len(), 128), |range| {
            let input = map.input(&sample[range], context);
            Ok(Pass::new(&layers[..last], &input).output().as_slice().to_vec())
        })?;
        let uncentred = Matrix::new(parts.concat(), clusters);
        layers[last].operation = Operation::Bias;
        add_scaled(&mut layers[last].weights, -1.0, &uncentred.mean());
        if !layers.iter().flat_map(|layer| &layer.weights).all(|weight| weight.is_finite()) {
            return Ok(None);
        }

        let pass = Pass::new(&layers[last..], &uncentred);
        let (mut means, mut sizes) =
            (Mat::zeros(context.prepared.rank(), clusters), vec![0.0; clusters]);
        highest(pass.output()).for_each(|k| sizes[k as usize] += 1.0);
        for (k, &row) in highest(pass.output()).map(|k| k as usize).zip(sample) {
            let share = f64::recip(sizes[k]) as f32;
            add_scaled(means.col_as_slice_mut(k), share, context.prepared.rows.row(row));
        }
        let mut directions = centres::sketches(&means, &sizes, ("loss", loss));

        let partition = match map {
            Map::Linear(rank) => {
                let weights = MatRef::from_column_major_slice(&layers[0].weights, rank, clusters);
                let biases: Vec<f64> = layers[last].weights.iter().map(|&b| b.into()).collect();
                if let ([only], 2) = (&mut directions[..], clusters) {
                    put_on_the_border(only, weights, &biases);
                }
                Partition::Highest { directions: weights.to_owned(), biases }
            }
            Map::Hidden(rank) => Partition::OfComponents { rank, layers },
            Map::Conv(_, pixels) => Partition::OfPixels { pixels, layers },
        };
        directions.iter_mut().for_each(|direction| direction.rank = map.rank());
        Ok(Some(Self { partition, directions }))
    }
}

/// Two flat clusters need no sketch: one direction parts them exactly.
fn put_on_the_border(direction: &mut Candidate, weights: MatRef<'_, f32>, biases: &[f64]) {
    let Candidate { vector, cut, .. } = direction;
    vector.fill(0.0);
    vector.iter_mut().zip(weights.row_iter()).for_each(|(v, pair)| *v = pair[1] - pair[0]);
    *cut = Some((biases[0] - biases[1]) / dot(vector, vector).sqrt());
    normalise(vector);
}
