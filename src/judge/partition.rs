//! A method's clusters, in the file's units.

use std::collections::BTreeMap;

use faer::Mat;

use crate::error::Result;
use crate::exec::{Exec, blocks};
use crate::network::Layer;
use crate::prepare::Prepared;
use crate::report::{ClusterMap, Clustering, LinearScore, MapInput, Pixels};
use crate::rows::{Table, block_len};

/// How a method puts the prepared rows in clusters.
#[derive(Clone)]
pub enum Partition {
    /// Each goes to the cluster with the highest ⟨z, direction⟩ + bias.
    Highest { directions: Mat<f32>, biases: Vec<f64> },
    /// Each goes where the output of these layers is highest, given its leading components.
    OfComponents { rank: usize, layers: Vec<Layer> },
    /// Likewise, given its pixels.
    OfPixels { pixels: Pixels, layers: Vec<Layer> },
    /// Each row's cluster, where no rule is short enough to store.
    Listed(Vec<u32>),
}

/// The clusters, numbered from 0 by falling size, and each row's.
pub fn clusters(
    partition: Partition,
    prepared: &Prepared,
    table: &Table,
    exec: &Exec,
) -> Result<(Clustering, Vec<u32>)> {
    let scores = |directions: Mat<f32>, biases: &[f64]| -> Vec<LinearScore> {
        let weights = prepared.weights(directions.as_ref());
        let score = |(k, bias): (usize, &f64)| {
            let weights = weights.col_as_slice(k).to_vec();
            LinearScore { offset: prepared.offset(&weights) + bias, weights }
        };
        biases.iter().enumerate().map(score).collect()
    };
    let map = |input, layers: Vec<Layer>| {
        let outputs = (0..layers.last().map_or(0, |bias| bias.weights.len())).collect();
        Some(ClusterMap { input, layers, outputs })
    };
    let mut clustering =
        Clustering { sizes: Vec::new(), metrics: BTreeMap::new(), scores: None, map: None };
    let mut of_row = Vec::new();
    match partition {
        Partition::Listed(listed) => of_row = listed,
        Partition::Highest { directions, biases } => {
            clustering.scores = Some(scores(directions, &biases));
        }
        Partition::OfComponents { rank, layers } => {
            let components = scores(Mat::identity(rank, rank), &vec![0.0; rank]);
            clustering.map = map(MapInput::Scores(components), layers);
        }
        Partition::OfPixels { pixels, layers } => {
            clustering.map = map(MapInput::Pixels(pixels), layers);
        }
    }
    if clustering.extends() {
        let of_block = |range| Ok(clustering.of_rows(table, range).unwrap_or_default());
        of_row = exec.map(blocks(0..table.len(), block_len(table.dims())), of_block)?.concat();
    }
    Ok(by_falling_size(clustering, of_row))
}

/// Empty clusters are left out.
fn by_falling_size(clustering: Clustering, of_row: Vec<u32>) -> (Clustering, Vec<u32>) {
    let mut sizes = vec![0; of_row.iter().max().map_or(0, |&last| last as usize + 1)];
    of_row.iter().for_each(|&k| sizes[k as usize] += 1);
    let mut order: Vec<usize> = (0..sizes.len()).filter(|&k| sizes[k] > 0).collect();
    order.sort_by_key(|&k| std::cmp::Reverse(sizes[k]));
    let mut number = vec![0; sizes.len()];
    order.iter().zip(0..).for_each(|(&k, place)| number[k] = place);
    let clustering = Clustering {
        sizes: order.iter().map(|&k| sizes[k]).collect(),
        scores: clustering.scores.map(|scores| order.iter().map(|&k| scores[k].clone()).collect()),
        map: clustering.map.map(|map| ClusterMap { outputs: order, ..map }),
        ..clustering
    };
    (clustering, of_row.into_iter().map(|k| number[k as usize]).collect())
}
