//! Asks whether anything is left to find once the clear groups are accounted for.
//!
//! Any direction that leans towards a clear group, an outlier or a flag is far from Gaussian. If the
//! rows are Gaussian apart from those, such a direction is significant and still no news.

use faer::Mat;

use super::entry::Entry;
use super::pool::Pool;
use crate::exec::blocks;
use crate::judge::{Evidence, ScoreDistribution, SearchSpace, best_split};
use crate::linalg::products::multiply_into;
use crate::methods::context::Context;
use crate::model::Verdict;
use crate::tuning::{LARGE_SHARE, MAX_SHARED_MEMBERS, MIN_STRIKING_RANK, STRIKING_COHESION};

/// A smaller cell is left out, since centring it would distort its shape.
const MIN_CELL_ROWS: usize = 20;
/// A score that varies less than this within a cell is constant there, but for rounding.
const MIN_CELL_DEVIATION: f64 = 1e-3;

/// The scores of this many entries are one product.
const ENTRIES_AT_ONCE: usize = 48;

/// Whether the table holds more than its clear groups, its outliers and its plain values.
pub fn has_further_structure(pool: &Pool, context: &Context<'_>) -> bool {
    *pool.has_further_structure.get_or_init(|| is_more_than_its_clear_groups(pool, context))
}

fn is_more_than_its_clear_groups(pool: &Pool, context: &Context<'_>) -> bool {
    let entries = || pool.entries().iter().map(|entry| &**entry);
    let (clear, tails): (Vec<_>, Vec<_>) =
        entries().filter(|entry| entry.verdict != Verdict::Noise).partition(|entry| {
            entry.verdict.stands_apart()
                || entry.plain.restates_a_value
                || entry.on_columns.is_some()
        });
    if clear.is_empty() {
        return !tails.is_empty();
    }
    // A small table has too few rows for the test below. But Gaussian rows of several dimensions
    // seldom have a very cohesive community, so such a one settles it.
    let has_several_dimensions = context.prepared.rank() >= MIN_STRIKING_RANK;
    if has_several_dimensions && entries().any(|entry| is_striking(entry, &clear)) {
        return true;
    }

    let cells = cells(&clear, pool.compared_rows.len());
    // So many groups that most rows are in tiny cells are no simple picture.
    let is_fragmented = 2 * cells.iter().map(Vec::len).sum::<usize>() < pool.compared_rows.len();
    if is_fragmented {
        return true;
    }
    let is_unproved = |entry: &&Entry| {
        entry.on_columns.is_none() && (entry.is_community || entry.verdict == Verdict::Tail)
    };
    let unproved: Vec<_> = entries().filter(is_unproved).collect();
    unproved.chunks(ENTRIES_AT_ONCE).any(|entries| {
        let scores = compared_scores(entries, pool, context);
        entries.iter().enumerate().any(|(column, entry)| {
            let space = SearchSpace::new(entry.vector.len(), context.prepared);
            is_significant_within(&cells, scores.col_as_slice(column), space)
        })
    })
}

/// The scores of the compared rows, with a column for each entry.
fn compared_scores(entries: &[&Entry], pool: &Pool, context: &Context<'_>) -> Mat<f32> {
    const ROWS_PER_BLOCK: usize = 256;
    let rows = &context.prepared.rows;
    let weight = |i: usize, j: usize| entries[j].vector.get(i).copied().unwrap_or(0.0);
    let directions = Mat::from_fn(rows.dims(), entries.len(), weight);
    let mut scores = Mat::zeros(pool.compared_rows.len(), entries.len());
    for range in blocks(0..scores.nrows(), ROWS_PER_BLOCK) {
        let chosen: Vec<_> = pool.compared_rows[range.clone()].iter().map(|row| row.0).collect();
        multiply_into(scores.get_mut(range, ..), rows.select(&chosen).view(), directions.as_ref());
    }
    scores
}

/// Whether an entry is a very cohesive rare community, and no part of a rare clear group.
fn is_striking(entry: &Entry, clear: &[&Entry]) -> bool {
    let holds_it = |other: &&Entry| {
        !other.may_hold_a_rare_group()
            && other.shared_with(entry) > MAX_SHARED_MEMBERS * entry.size()
    };
    entry.is_community
        && entry.share <= LARGE_SHARE
        && entry.cohesion >= STRIKING_COHESION
        && !clear.iter().any(holds_it)
}

/// Sorts the compared rows into cells, whose rows are members of the same clear groups.
fn cells(clear: &[&Entry], rows: usize) -> Vec<Vec<usize>> {
    let mut cells = vec![(0..rows).collect::<Vec<_>>()];
    for entry in clear {
        let halves = cells.into_iter().flat_map(|cell| {
            <[Vec<_>; 2]>::from(cell.into_iter().partition(|&place| entry.members[place]))
        });
        cells = halves.filter(|cell| cell.len() >= MIN_CELL_ROWS).collect();
    }
    cells
}

/// Whether a score of the compared rows is significant once each cell's mean is taken from it.
fn is_significant_within(cells: &[Vec<usize>], of_rows: &[f32], space: SearchSpace) -> bool {
    let mut residuals = Vec::new();
    for cell in cells {
        let scores: Vec<_> = cell.iter().map(|&place| f64::from(of_rows[place])).collect();
        let mean = scores.iter().sum::<f64>() / scores.len() as f64;
        let variance = scores.iter().map(|y| (y - mean).powi(2)).sum::<f64>() / scores.len() as f64;
        if variance.sqrt() > MIN_CELL_DEVIATION {
            residuals.extend(scores.iter().map(|y| y - mean));
        }
    }
    if residuals.is_empty() {
        return false;
    }
    let distribution = ScoreDistribution::of(&residuals);
    Evidence::new(&distribution, best_split(&distribution), space).is_significant()
}
