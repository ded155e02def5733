//! Learns a distance from the rows alone, so that a class's rows are more often each other's
//! neighbours.
//!
//! Neighbours are mostly of one class, so the covariance of their differences estimates the
//! covariance within classes. Whitening by it stretches the directions in which classes differ.

use super::graph::{NeighbourGraph, nearest};
use crate::error::Result;
use crate::exec::Exec;
use crate::linalg::Matrix;
use crate::linalg::products::{inverse_root, multiply_into, narrowed, second_moment};
use crate::tuning::{METRIC_NEIGHBOURS, METRIC_RIDGE, NEIGHBOURS};

/// The covariance is estimated from the neighbours of about this many evenly spaced rows.
const MAX_QUERIES: usize = 2000;

/// The neighbour graph of `rows`, after whitening them by the differences between neighbours.
pub fn graph_in_learned_metric(rows: &Matrix, exec: &Exec) -> Result<NeighbourGraph> {
    let dims = rows.dims();
    let queries: Vec<_> = (0..rows.len()).step_by(rows.len().div_ceil(MAX_QUERIES)).collect();
    let mut differences = Vec::new();
    for (&query, neighbours) in
        queries.iter().zip(nearest(rows, &queries, METRIC_NEIGHBOURS, exec)?)
    {
        for neighbour in neighbours {
            let pairs = rows.row(query).iter().zip(rows.row(neighbour.node));
            differences.extend(pairs.map(|(a, b)| a - b));
        }
    }
    if differences.is_empty() {
        return NeighbourGraph::new(rows, NEIGHBOURS, exec);
    }

    let differences = Matrix::new(differences, dims);
    let mut covariance = second_moment(&differences, &vec![1.0; differences.len()], exec)?;
    let mean_variance = (0..dims).map(|j| covariance[(j, j)]).sum::<f64>() / dims as f64;
    for j in 0..dims {
        covariance[(j, j)] += METRIC_RIDGE * mean_variance;
    }
    // It is singular only if all neighbours coincide, and then there is nothing to learn.
    let Some(whitening) = inverse_root(covariance.as_ref()) else {
        return NeighbourGraph::new(rows, NEIGHBOURS, exec);
    };
    let mut whitened = Matrix::zeros(rows.len(), dims);
    multiply_into(whitened.view_mut(), rows.view(), narrowed(whitening.transpose()).as_ref());
    NeighbourGraph::new(&whitened, NEIGHBOURS, exec)
}
