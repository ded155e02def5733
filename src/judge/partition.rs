//! Puts a method's clusters in the file's units.

use faer::Mat;

use crate::error::Result;
use crate::exec::Exec;
use crate::model::{ClusterMap, ClusterRule, Clusters, LinearScore, MapInput, Pixels, Tree};
use crate::network::Layer;
use crate::prepare::Prepared;
use crate::table::Table;

/// How a method assigns the prepared rows to clusters.
#[derive(Clone)]
pub enum Partition {
    /// A row z goes to the cluster with the highest ⟨z, direction⟩ + bias.
    Linear { directions: Mat<f32>, biases: Vec<f64> },
    /// A network is given the row's first `rank` components, and its highest output is the cluster.
    NetworkOnComponents { rank: usize, layers: Vec<Layer> },
    /// A network is given the row's pixels, and its highest output is the cluster.
    NetworkOnPixels { pixels: Pixels, layers: Vec<Layer> },
    /// Each cluster is a leaf of a tree, whose scores are in the file's units already.
    Tree(Tree),
    /// The cluster of each row, for a method whose rule is too large to store.
    Listed(Vec<u32>),
}

/// The clusters, numbered from 0 by falling size, and the cluster of each row.
pub fn clusters(
    partition: Partition,
    prepared: &Prepared,
    table: &Table,
    exec: &Exec,
) -> Result<(Clusters, Vec<u32>)> {
    let rule = match partition {
        Partition::Listed(assignments) => return Ok(by_falling_size(None, assignments)),
        Partition::Tree(tree) => ClusterRule::Tree(tree),
        Partition::Linear { directions, biases } => {
            ClusterRule::Highest(in_file_units(&directions, &biases, prepared))
        }
        Partition::NetworkOnComponents { rank, layers } => {
            let components = in_file_units(&Mat::identity(rank, rank), &vec![0.0; rank], prepared);
            network_rule(MapInput::Scores(components), layers)
        }
        Partition::NetworkOnPixels { pixels, layers } => {
            network_rule(MapInput::Pixels(pixels), layers)
        }
    };
    let assignments = rule.assign_all(table, exec)?;
    Ok(by_falling_size(Some(rule), assignments))
}

/// Each ⟨z, direction⟩ + bias as a function of the file's columns.
fn in_file_units(directions: &Mat<f32>, biases: &[f64], prepared: &Prepared) -> Vec<LinearScore> {
    let all_weights = prepared.weights(directions.as_ref());
    let mut scores = Vec::new();
    for (k, bias) in biases.iter().enumerate() {
        let weights = all_weights.col_as_slice(k).to_vec();
        scores.push(LinearScore { offset: prepared.offset(&weights) + bias, weights });
    }
    scores
}

/// The last layer is a bias, so it has one weight for each output.
fn network_rule(input: MapInput, layers: Vec<Layer>) -> ClusterRule {
    let output_count = layers.last().map_or(0, |bias| bias.weights.len());
    ClusterRule::Network(ClusterMap { input, layers, outputs: (0..output_count).collect() })
}

/// Renumbers the clusters by falling size, and leaves out those that are empty. Every leaf of a tree
/// has rows, since each bound lies between two of them.
fn by_falling_size(rule: Option<ClusterRule>, assignments: Vec<u32>) -> (Clusters, Vec<u32>) {
    let cluster_count = assignments.iter().max().map_or(0, |&last| last as usize + 1);
    let mut sizes = vec![0; cluster_count];
    for &cluster in &assignments {
        sizes[cluster as usize] += 1;
    }
    let mut order: Vec<usize> = (0..cluster_count).filter(|&k| sizes[k] > 0).collect();
    order.sort_by_key(|&k| std::cmp::Reverse(sizes[k]));
    let mut new_number = vec![0; cluster_count];
    for (&old, new) in order.iter().zip(0..) {
        new_number[old] = new;
    }

    let sizes = order.iter().map(|&k| sizes[k]).collect();
    let rule = rule.map(|rule| match rule {
        ClusterRule::Highest(scores) => {
            ClusterRule::Highest(order.iter().map(|&k| scores[k].clone()).collect())
        }
        ClusterRule::Network(map) => ClusterRule::Network(ClusterMap { outputs: order, ..map }),
        ClusterRule::Tree(mut tree) => {
            for cluster in tree.nodes.values_mut().filter_map(|node| node.cluster.as_mut()) {
                *cluster = new_number[*cluster as usize];
            }
            ClusterRule::Tree(tree)
        }
    });
    let assignments = assignments.into_iter().map(|k| new_number[k as usize]).collect();
    (Clusters { sizes, rule, agreement: None }, assignments)
}
