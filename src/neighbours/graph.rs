//! An exact k-nearest-neighbour graph, by Euclidean distance.

use crate::error::Result;
use crate::exec::{Exec, blocks};
use crate::linalg::Matrix;
use crate::linalg::products::{dot, product};

/// A directed graph with a node for each row of a matrix, and an edge to each of its nearest rows.
pub struct NeighbourGraph {
    /// The neighbours of each node, nearest first.
    neighbours: Vec<Vec<usize>>,
    /// For each node, how many others have it as a neighbour.
    in_degrees: Vec<usize>,
}

impl NeighbourGraph {
    /// Joins each row to its `k` nearest. All pairs are compared, so the work grows as rows².
    pub fn new(rows: &Matrix, k: usize, exec: &Exec) -> Result<Self> {
        let k = k.min(rows.len() - 1);
        let half_squares: Vec<_> = rows.iter().map(|x| 0.5 * dot(x, x) as f32).collect();
        let neighbours_by_block = exec.map(blocks(0..rows.len(), 128), |range| {
            let products = product(rows.view(), rows.view().get(range.clone(), ..).transpose());
            let mut neighbours = Vec::with_capacity(range.len());
            for (j, node) in range.enumerate() {
                // For a fixed y, ½‖x‖² − ⟨x, y⟩ puts the rows x in the same order as ‖x − y‖.
                let distances =
                    half_squares.iter().zip(products.col_as_slice(j)).map(|(half, xy)| half - xy);
                let others = distances.enumerate().filter(|&(other, _)| other != node);
                neighbours.push(k_smallest(others, k));
            }
            Ok(neighbours)
        })?;
        let neighbours = neighbours_by_block.concat();
        let mut in_degrees = vec![0; rows.len()];
        for &node in neighbours.iter().flatten() {
            in_degrees[node] += 1;
        }
        Ok(Self { neighbours, in_degrees })
    }

    /// The number of nodes.
    pub fn len(&self) -> usize {
        self.neighbours.len()
    }

    /// A node's neighbours, nearest first.
    pub fn neighbours(&self, node: usize) -> &[usize] {
        &self.neighbours[node]
    }

    /// The number of edges that begin or end at a node.
    pub fn degree(&self, node: usize) -> usize {
        self.neighbours[node].len() + self.in_degrees[node]
    }

    /// Every edge, as a node and one of its neighbours.
    pub fn edges(&self) -> impl Iterator<Item = (usize, usize)> {
        let nodes = self.neighbours.iter().enumerate();
        nodes.flat_map(|(node, neighbours)| neighbours.iter().map(move |&other| (node, other)))
    }
}

/// The `k` nodes with the smallest distances, in rising order. In a tie the earlier node wins.
fn k_smallest(distances: impl Iterator<Item = (usize, f32)>, k: usize) -> Vec<usize> {
    let mut kept: Vec<(usize, f32)> = Vec::with_capacity(k + 1);
    let mut kth_smallest = f32::INFINITY;
    for (node, distance) in distances {
        if distance < kth_smallest {
            let position = kept.partition_point(|&(_, other)| other <= distance);
            kept.insert(position, (node, distance));
            kept.truncate(k);
            if let Some(&(_, last)) = kept.get(k.saturating_sub(1)) {
                kth_smallest = last;
            }
        }
    }
    kept.into_iter().map(|(node, _)| node).collect()
}
