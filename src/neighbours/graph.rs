//! An exact k-nearest-neighbour graph, by Euclidean distance.

use crate::error::Result;
use crate::exec::{Exec, blocks, vectorised};
use crate::linalg::Matrix;
use crate::linalg::products::{dot, product};

/// The neighbours of this many rows are sought at once, which keeps their distances in the cache.
const QUERIES_PER_BLOCK: usize = 48;

/// A row, and its distance from the row whose neighbour it is.
#[derive(Clone, Copy)]
pub struct Neighbour {
    pub node: usize,
    pub distance: f32,
}

/// A directed graph with a node for each row of a matrix, and an edge to each of its nearest rows.
pub struct NeighbourGraph {
    /// The neighbours of each node, nearest first.
    neighbours: Vec<Vec<Neighbour>>,
}

impl NeighbourGraph {
    /// Joins each row to its `k` nearest. All pairs are compared, so the work grows as rows².
    pub fn new(rows: &Matrix, k: usize, exec: &Exec) -> Result<Self> {
        let all: Vec<_> = (0..rows.len()).collect();
        Ok(Self { neighbours: nearest(rows, &all, k, exec)? })
    }

    /// The number of nodes.
    pub fn len(&self) -> usize {
        self.neighbours.len()
    }

    /// A node's neighbours, nearest first.
    pub fn neighbours(&self, node: usize) -> &[Neighbour] {
        &self.neighbours[node]
    }
}

/// For each of the rows `queries`, the `k` nearest other rows, nearest first.
pub fn nearest(
    rows: &Matrix,
    queries: &[usize],
    k: usize,
    exec: &Exec,
) -> Result<Vec<Vec<Neighbour>>> {
    let k = k.min(rows.len() - 1);
    let half_squares: Vec<_> = rows.iter().map(|x| 0.5 * dot(x, x) as f32).collect();
    // faer multiplies fastest if the tall factor is stored by columns.
    let by_columns = rows.view().to_owned();
    let by_block = exec.map(blocks(0..queries.len(), QUERIES_PER_BLOCK), |range| {
        let queries = &queries[range];
        let products = product(by_columns.as_ref(), rows.select(queries).view().transpose());
        let mut of_block = Vec::with_capacity(queries.len());
        for (j, &query) in queries.iter().enumerate() {
            let kept = k_nearest(query, &half_squares, products.col_as_slice(j), k);
            let to_neighbour = |(node, key): (usize, f32)| Neighbour {
                node,
                distance: (2.0 * (key + half_squares[query])).max(0.0).sqrt(),
            };
            of_block.push(kept.into_iter().map(to_neighbour).collect());
        }
        Ok(of_block)
    })?;
    Ok(by_block.concat())
}

/// The `k` rows x, other than `query`, with the smallest key ½‖x‖² − ⟨x, query⟩, and those keys.
/// The key puts the rows in the same order as ‖x − query‖.
fn k_nearest(query: usize, half_squares: &[f32], products: &[f32], k: usize) -> Vec<(usize, f32)> {
    /// Most chunks hold no row that is near enough, and one vector comparison shows that.
    const CHUNK: usize = 32;
    let mut kept: Vec<(usize, f32)> = Vec::with_capacity(k + 1);
    let mut kth_key = f32::INFINITY;
    // Rows that are close in the matrix are often close in space, so the scan begins at the query.
    let len = half_squares.len();
    let chunks = blocks(query + 1..len, CHUNK).chain(blocks(0..query, CHUNK));
    vectorised(
        #[inline(always)]
        || {
            for chunk in chunks {
                let pairs = half_squares[chunk.clone()].iter().zip(&products[chunk.clone()]);
                let keys = pairs.map(|(half_square, product)| half_square - product);
                if !keys.clone().fold(false, |any, key| any | (key < kth_key)) {
                    continue;
                }
                for (node, key) in chunk.zip(keys) {
                    if key < kth_key {
                        kept.insert(kept.partition_point(|&(_, own)| own <= key), (node, key));
                        kept.truncate(k);
                        if kept.len() == k {
                            kth_key = kept[k - 1].1;
                        }
                    }
                }
            }
        },
    );
    kept
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::exec::stream;

    #[test]
    fn the_neighbours_are_those_that_sorting_all_distances_gives() {
        for (len, k) in [(1, 3), (4, 9), (150, 7)] {
            let values = stream(1, "test", len).random_iter::<f32>().take(3 * len).collect();
            let rows = Matrix::new(values, 3);
            let graph = NeighbourGraph::new(&rows, k, &Exec::new(Some(1)).unwrap()).unwrap();
            for node in 0..len {
                let distance = |other: usize| {
                    let pairs = rows.row(node).iter().zip(rows.row(other));
                    pairs.map(|(a, b)| (a - b).powi(2)).sum::<f32>().sqrt()
                };
                let mut others: Vec<_> = (0..len).filter(|&other| other != node).collect();
                others.sort_by(|&a, &b| distance(a).total_cmp(&distance(b)));
                assert_eq!(graph.neighbours(node).len(), k.min(len - 1));
                for (neighbour, other) in graph.neighbours(node).iter().zip(others) {
                    assert_eq!(neighbour.node, other);
                    assert!((neighbour.distance - distance(other)).abs() < 1e-4);
                }
            }
        }
    }
}
