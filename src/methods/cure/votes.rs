//! Polishes CURE's direction in images by the votes of each image's nearest neighbours.
//!
//! Classes of images are far from Gaussian, so the likeliest mixture misplaces some rows near the
//! boundary, and polishing then turns the direction to suit those. An image's neighbours are mostly of
//! its class, and most of them lie further from the boundary. In a table of stretched clusters the
//! neighbours are noise, so this is only done for images.

use crate::error::Result;
use crate::linalg::Matrix;
use crate::methods::context::Context;
use crate::methods::mixture::{MixtureFit, logistic};
use crate::neighbours::NeighbourGraph;
use crate::table::ColumnKind;
use crate::tuning::GRAPH_RANK;

/// How many neighbours vote, what a unanimous vote adds to a row's log-odds, and how often the
/// direction is fitted again. They were chosen on samples of 15 pairs of Fashion-MNIST's classes, which
/// the benchmark does not use. A weight of 4 gains two thirds as much.
const VOTERS: usize = 10;
const VOTE_WEIGHT: f64 = 10.0;
const ROUNDS: usize = 10;
/// Finding the neighbours takes rows² operations, which is about a second for this many.
const MOST_ROWS: usize = 20_000;

pub fn are_taken(context: &Context<'_>) -> bool {
    context.column_kind == ColumnKind::Pixels && context.prepared.rows.len() <= MOST_ROWS
}

/// The fit after all rounds of votes. The prepared rows must be whitened principal components.
pub fn polished(fit: &MixtureFit, context: &Context<'_>) -> Result<MixtureFit> {
    let rows = &context.prepared.rows;
    let graph = NeighbourGraph::new(&unwhitened(context), VOTERS, context.exec)?;
    let mut voted = fit.clone();
    for _ in 0..ROUNDS {
        let log_odds: Vec<_> = rows.iter().map(voted.log_odds()).collect();
        // A vote runs from −1 for the lower cluster to 1 for the upper.
        let votes: Vec<_> = log_odds.iter().map(|&own| 2.0 * logistic(own) - 1.0).collect();
        let probability = |row: usize| {
            let voters = graph.neighbours(row);
            let sum: f64 = voters.iter().map(|voter| votes[voter.node]).sum();
            logistic(log_odds[row] + VOTE_WEIGHT * sum / voters.len() as f64)
        };
        voted = voted.regressed(&probability, rows, context.exec)?;
    }
    // The votes take a fixed number of rounds, so it is the polishing before them that has converged or not.
    voted.last_move = fit.last_move;
    Ok(voted)
}

/// The leading components on their own scales, where distances are nearly those between the images.
fn unwhitened(context: &Context<'_>) -> Matrix {
    let mut components = context.prepared.rows.leading(context.prepared.rank().min(GRAPH_RANK));
    let deviations: Vec<_> = context.prepared.variances().into_iter().map(f64::sqrt).collect();
    for row in components.iter_mut() {
        for (value, &deviation) in row.iter_mut().zip(&deviations) {
            *value *= deviation as f32;
        }
    }
    components
}
