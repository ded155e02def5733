//! A method's clusters, in the file's units.

use std::collections::BTreeMap;

use faer::Mat;

use crate::error::Result;
use crate::exec::{Exec, blocks};
use crate::prepare::Prepared;
use crate::report::{Clustering, LinearScore, Scorer};
use crate::rows::{Table, block_len};

/// How a method puts the prepared rows in clusters.
#[derive(Clone)]
pub enum Partition {
    /// Each goes to the cluster with the highest ⟨z, direction⟩ + bias.
    Highest { directions: Mat<f32>, biases: Vec<f64> },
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
    let (scores, of_row) = match partition {
        Partition::Listed(of_row) => (None, of_row),
        Partition::Highest { directions, biases } => {
            let weights = prepared.weights(directions.as_ref());
            let score = |(k, bias): (usize, &f64)| {
                let weights = weights.col_as_slice(k).to_vec();
                LinearScore { offset: prepared.offset(&weights) + bias, weights }
            };
            let scores: Vec<_> = biases.iter().enumerate().map(score).collect();
            let scorer = Scorer::of_clusters(&scores, table);
            let of_block = |range| Ok(scorer.highest(range));
            let of_row =
                exec.map(blocks(0..table.len(), block_len(table.dims())), of_block)?.concat();
            (Some(scores), of_row)
        }
    };
    let mut sizes = vec![0; of_row.iter().max().map_or(0, |&last| last as usize + 1)];
    of_row.iter().for_each(|&k| sizes[k as usize] += 1);
    let mut order: Vec<usize> = (0..sizes.len()).filter(|&k| sizes[k] > 0).collect();
    order.sort_by_key(|&k| std::cmp::Reverse(sizes[k]));
    let mut number = vec![0; sizes.len()];
    order.iter().zip(0..).for_each(|(&k, place)| number[k] = place);
    let clustering = Clustering {
        sizes: order.iter().map(|&k| sizes[k]).collect(),
        metrics: BTreeMap::new(),
        scores: scores.map(|scores| order.iter().map(|&k| scores[k].clone()).collect()),
    };
    Ok((clustering, of_row.into_iter().map(|k| number[k as usize]).collect()))
}
