//! `auto.split_nested`: a finding that holds another is cut down to the rest of its members.
//!
//! Two related kinds of cell lie side by side, and the farther one stands out by itself. The nearer
//! one has neighbours on both sides, so it is most cohesive when taken together with the farther.

use std::collections::HashSet;

use super::entry::Entry;
use super::graph::SampleGraph;
use super::pool::Pool;
use crate::error::Result;
use crate::methods::context::Context;
use crate::model::Verdict;
use crate::tuning::{MIN_REST_F1, NESTED_SHARES};

/// For each of the `listed` findings, the entry that is to take its place, if there is one.
pub fn rests(
    listed: &[&Entry],
    graph: &SampleGraph,
    pool: &Pool,
    context: &Context<'_>,
) -> Result<Vec<Option<Entry>>> {
    let rest = |outer: &&Entry| match largest_part(outer, listed) {
        Some(inner) => rest_of(outer, inner, graph, pool, context),
        None => Ok(None),
    };
    listed.iter().map(rest).collect()
}

/// The largest finding that makes up a good part of `outer`. A proved group is one group whatever it
/// holds, and a large one is expected to hold rare ones.
fn largest_part<'a>(outer: &Entry, listed: &[&'a Entry]) -> Option<&'a Entry> {
    if outer.verdict != Verdict::Tail || outer.may_hold_a_rare_group() {
        return None;
    }
    let is_part = |inner: &&Entry| {
        inner.is_within(outer) && NESTED_SHARES.contains(&(inner.size() / outer.size()))
    };
    listed.iter().copied().filter(is_part).max_by(|a, b| a.size().total_cmp(&b.size()))
}

/// The members of `outer` that are not in `inner`, if a flat boundary can set them apart.
fn rest_of(
    outer: &Entry,
    inner: &Entry,
    graph: &SampleGraph,
    pool: &Pool,
    context: &Context<'_>,
) -> Result<Option<Entry>> {
    let mut rest = outer.members.clone();
    rest.difference_with(&inner.members);
    let rows: HashSet<_> = rest.ones().map(|place| pool.compared_rows[place].0).collect();
    let community = graph.community_of(|row| rows.contains(&row.0), context)?;
    let gives_the_rest = |entry: &Entry| {
        let both = entry.members.intersection_count(&rest) as f64;
        let f1 = 2.0 * both / (entry.size() + rows.len() as f64);
        entry.verdict != Verdict::Noise && f1 >= MIN_REST_F1
    };
    Ok(pool.measure_communities(community.as_slice(), context)?.into_iter().find(gives_the_rest))
}
