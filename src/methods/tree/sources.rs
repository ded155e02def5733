//! Searches one node for groups: on the neighbour graph, by the ascent, and by CURE.
//!
//! Each source only proposes pieces. They are all merged and judged in the same way.

use std::sync::Arc;

use faer::Mat;
use rand::seq::index;

use super::grouping::Grouping;
use super::merging::{merge, pair};
use super::space::{Components, Space};
use super::valley::slices;
use crate::error::Result;
use crate::linalg::products::{column, dot, product};
use crate::measures::ranking;
use crate::methods::ascent::run::{AscentRun, Objective};
use crate::methods::context::Context;
use crate::methods::short_cure::cure_direction;
use crate::model::SplitSource;
use crate::neighbours::{Pieces, graph_in_learned_metric};
use crate::table::TableRow;
use crate::tuning::{
    COMPONENTS_PER_NODE_STEP, GRAPH_RANK, MIN_COMMUNITY_ROWS, NODE_STARTS, NODE_STEPS,
    PIECE_NEIGHBOURS, PIECE_RESOLUTION, ROWS_PER_NODE_COMPONENT,
};

/// The groups among these rows. If no source has proof, they are the strongest that any has proposed,
/// so that the user can still force a split.
pub fn find_groups(
    rows: &[TableRow],
    components: &Components,
    context: &Context<'_>,
) -> Result<Option<Grouping>> {
    if rows.len() < 2 * MIN_COMMUNITY_ROWS {
        return Ok(None);
    }
    let on_graph = from_graph(components.space(rows, GRAPH_RANK, context)?, context)?;
    if on_graph.as_ref().is_some_and(|own| own.strength() >= 1.0) {
        return Ok(on_graph);
    }
    let rank = rows.len() / ROWS_PER_NODE_COMPONENT;
    let Some(white) = components.space(rows, usize::MAX, context)?.whitened(rank, context)? else {
        return Ok(None);
    };
    let white = Arc::new(white);
    let mut found = Vec::new();
    for direction in by_ascent(&white, context)? {
        found.extend(from_direction(&direction, &white, SplitSource::Ascent, context)?);
    }
    if let Some(direction) = cure_direction(white.rows.clone(), context)? {
        found.extend(from_direction(&direction, &white, SplitSource::Cure, context)?);
    }
    found.extend(on_graph);
    match found.into_iter().max_by(|a, b| a.strength().total_cmp(&b.strength())) {
        Some(best) => Ok(Some(best)),
        None => halves(white, context),
    }
}

fn from_graph(space: Space, context: &Context<'_>) -> Result<Option<Grouping>> {
    let graph = graph_in_learned_metric(&space.rows, context.exec)?;
    let pieces = Pieces::new(&graph, PIECE_RESOLUTION, MIN_COMMUNITY_ROWS);
    let mut neighbours = Vec::new();
    for (piece, touching) in pieces.touching.iter().enumerate() {
        neighbours.extend(touching.iter().take(PIECE_NEIGHBOURS).map(|&other| pair(piece, other)));
    }
    neighbours.sort_unstable();
    neighbours.dedup();
    let members = merge(pieces.nodes, neighbours, &space, context.exec)?;
    Grouping::new(members, space.into(), SplitSource::Graph, context.exec)
}

/// The groups that lie between the valleys of the scores along a direction.
fn from_direction(
    direction: &[f32],
    white: &Arc<Space>,
    source: SplitSource,
    context: &Context<'_>,
) -> Result<Option<Grouping>> {
    let pieces = slices(product(white.rows.view(), column(direction)).col_as_slice(0));
    if pieces.len() < 2 {
        return Ok(None);
    }
    let neighbours = (1..pieces.len()).map(|piece| [piece - 1, piece]).collect();
    let members = merge(pieces, neighbours, white, context.exec)?;
    Grouping::new(members, Arc::clone(white), source, context.exec)
}

/// The rows on each side of their mean along the first principal component.
fn halves(white: Arc<Space>, context: &Context<'_>) -> Result<Option<Grouping>> {
    let (lower, upper) = (0..white.rows.len()).partition(|&row| white.rows.row(row)[0] < 0.0);
    let members = [lower, upper].into_iter().filter(|own: &Vec<_>| !own.is_empty()).collect();
    Grouping::new(members, white, SplitSource::Component, context.exec)
}

/// The directions of rare groups. The starts are rows, drawn from the farther half.
fn by_ascent(white: &Space, context: &Context<'_>) -> Result<Vec<Vec<f32>>> {
    let rows = &white.rows;
    let squares: Vec<_> = rows.iter().map(|z| dot(z, z)).collect();
    let mut farther_half = ranking(&squares);
    farther_half.truncate(rows.len() / 2);
    farther_half.retain(|&row| squares[row] > 0.0);
    let [fewest_starts, most_starts] = NODE_STARTS;
    let count = rows.dims().clamp(fewest_starts, most_starts).min(farther_half.len());
    let chosen =
        index::sample(&mut context.stream("starts", 0), farther_half.len(), count).into_vec();
    let starts = Mat::from_fn(rows.dims(), count, |i, j| rows.row(farther_half[chosen[j]])[i]);
    let [fewest_steps, most_steps] = NODE_STEPS;
    let steps = (rows.dims() / COMPONENTS_PER_NODE_STEP).clamp(fewest_steps, most_steps);
    let ascent =
        AscentRun::begin(Objective::RARE_GROUPS, rows.clone().into(), starts, steps, context)?;
    let directions = ascent.finish(context)?;
    Ok((0..directions.ncols()).map(|j| directions.col_as_slice(j).to_vec()).collect())
}
