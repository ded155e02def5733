//! An exact k-nearest-neighbour graph, by Euclidean distance.

use faer::Mat;

use crate::error::Result;
use crate::exec::{Exec, blocks, vectorised};
use crate::linalg::Matrix;
use crate::linalg::products::{dot, multiply_into};

/// This many rows are compared with this many others at once, which keeps their products in the cache.
const QUERIES_PER_BLOCK: usize = 96;
const ROWS_PER_TILE: usize = 768;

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
        let of_queries = rows.select(queries);
        let mut lists: Vec<_> =
            queries.iter().map(|&query| Nearest::new(query, rows.len(), k)).collect();
        let mut products = Mat::zeros(ROWS_PER_TILE, queries.len());
        // Rows that are close in the matrix are often close in space, so the scan begins at the queries.
        let first = queries[0] - queries[0] % ROWS_PER_TILE;
        for tile in blocks(first..rows.len(), ROWS_PER_TILE).chain(blocks(0..first, ROWS_PER_TILE))
        {
            let out = products.get_mut(..tile.len(), ..);
            multiply_into(out, by_columns.get(tile.clone(), ..), of_queries.view().transpose());
            for (j, list) in lists.iter_mut().enumerate() {
                list.offer(tile.start, &half_squares[tile.clone()], products.col_as_slice(j));
            }
        }
        Ok(lists.into_iter().map(|list| list.into_neighbours(&half_squares)).collect::<Vec<_>>())
    })?;
    Ok(by_block.concat())
}

/// The rows x with the smallest key ½‖x‖² − ⟨x, query⟩ so far. The key puts the rows in the same order
/// as ‖x − query‖.
struct Nearest {
    query: usize,
    /// The number of all rows.
    len: usize,
    k: usize,
    /// Each key, with how far its row comes after the query, going round the end. That breaks ties
    /// differently for each query, so that equal rows share the edges into them.
    kept: Vec<(f32, usize)>,
}

impl Nearest {
    fn new(query: usize, len: usize, k: usize) -> Self {
        Self { query, len, k, kept: Vec::with_capacity(k + 1) }
    }

    /// The key that a row must not exceed.
    fn limit(&self) -> f32 {
        if self.kept.len() < self.k {
            f32::INFINITY
        } else {
            self.kept.last().map_or(f32::MIN, |last| last.0)
        }
    }

    /// Considers the rows from `first` on, given half their squared norms and their products with the query.
    fn offer(&mut self, first: usize, half_squares: &[f32], products: &[f32]) {
        /// Most chunks hold no row that is near enough, and one vector comparison shows that.
        const CHUNK: usize = 32;
        let (whole_chunks, _) = half_squares.as_chunks::<CHUNK>();
        let chunks = whole_chunks.iter().zip(products.as_chunks::<CHUNK>().0);
        let mut limit = self.limit();
        let mut consider = |place: usize, limit: &mut f32| {
            let key = half_squares[place] - products[place];
            if key <= *limit && first + place != self.query {
                self.insert(first + place, key);
                *limit = self.limit();
            }
        };
        vectorised(
            #[inline(always)]
            || {
                for (number, (half_squares, products)) in chunks.enumerate() {
                    // A bit is set for each row that may be near enough.
                    let mut near = 0u32;
                    for lane in 0..CHUNK {
                        near |= u32::from(half_squares[lane] - products[lane] <= limit) << lane;
                    }
                    while near != 0 {
                        consider(number * CHUNK + near.trailing_zeros() as usize, &mut limit);
                        near &= near - 1;
                    }
                }
            },
        );
        for place in whole_chunks.len() * CHUNK..half_squares.len() {
            consider(place, &mut limit);
        }
    }

    fn insert(&mut self, node: usize, key: f32) {
        let after =
            if node > self.query { node - self.query } else { node + self.len - self.query };
        let mut place = self.kept.len();
        self.kept.push((key, after));
        while place > 0 && self.kept[place - 1] > (key, after) {
            self.kept.swap(place - 1, place);
            place -= 1;
        }
        self.kept.truncate(self.k);
    }

    fn into_neighbours(self, half_squares: &[f32]) -> Vec<Neighbour> {
        let neighbour = |&(key, after): &(f32, usize)| Neighbour {
            node: (self.query + after) % self.len,
            distance: (2.0 * (key + half_squares[self.query])).max(0.0).sqrt(),
        };
        self.kept.iter().map(neighbour).collect()
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::exec::stream;

    #[test]
    fn the_neighbours_are_those_that_sorting_all_distances_gives() {
        for (len, k) in [(1, 3), (4, 9), (150, 7), (800, 2)] {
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
