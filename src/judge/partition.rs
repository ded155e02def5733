//! A method's clusters, in the file's units.

use faer::Mat;

use crate::error::Result;
use crate::exec::Exec;
use crate::model::{ClusterMap, ClusterRule, Clusters, LinearScore, MapInput, Pixels};
use crate::network::Layer;
use crate::prepare::Prepared;
use crate::table::Table;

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
) -> Result<(Clusters, Vec<u32>)> {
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
        ClusterRule::Network(ClusterMap { input, layers, outputs })
    };
    let rule = match partition {
        Partition::Listed(of_row) => return Ok(by_falling_size(None, of_row)),
        Partition::Highest { directions, biases } => {
            ClusterRule::Highest(scores(directions, &biases))
        }
        Partition::OfComponents { rank, layers } => {
            let components = scores(Mat::identity(rank, rank), &vec![0.0; rank]);
            map(MapInput::Scores(components), layers)
        }
        Partition::OfPixels { pixels, layers } => map(MapInput::Pixels(pixels), layers),
    };
    let of_row = rule.assign_all(table, exec)?;
    Ok(by_falling_size(Some(rule), of_row))
}

/// Numbers the clusters anew, and leaves out those that are empty.
fn by_falling_size(rule: Option<ClusterRule>, of_row: Vec<u32>) -> (Clusters, Vec<u32>) {
    let mut sizes = vec![0; of_row.iter().max().map_or(0, |&last| last as usize + 1)];
    for &cluster in &of_row {
        sizes[cluster as usize] += 1;
    }
    let mut order: Vec<usize> = (0..sizes.len()).filter(|&k| sizes[k] > 0).collect();
    order.sort_by_key(|&k| std::cmp::Reverse(sizes[k]));
    let mut new_number = vec![0; sizes.len()];
    for (&old, new) in order.iter().zip(0..) {
        new_number[old] = new;
    }
    let sizes = order.iter().map(|&k| sizes[k]).collect();
    let rule = rule.map(|rule| match rule {
        ClusterRule::Highest(scores) => {
            ClusterRule::Highest(order.iter().map(|&k| scores[k].clone()).collect())
        }
        ClusterRule::Network(map) => ClusterRule::Network(ClusterMap { outputs: order, ..map }),
    });
    let of_row = of_row.into_iter().map(|k| new_number[k as usize]).collect();
    (Clusters { sizes, rule, agreement: None }, of_row)
}
