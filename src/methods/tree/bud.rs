//! A node whose split has not been sought yet, and how that is done.

use std::sync::Arc;

use rand::RngExt;
use rand::seq::index;

use super::bound::{Vote, best_bound};
use super::division::divide;
use super::grouping::Grouping;
use super::separation::mean_and_sd;
use super::sources::find_groups;
use super::space::Components;
use crate::error::Result;
use crate::judge::Occurrence;
use crate::methods::context::Context;
use crate::model::{LinearScore, NodeId, Split};
use crate::table::TableRow;
use crate::tuning::{NODE_ROWS, ROOT_ROWS};

pub struct Bud {
    /// All of the table's rows that reach the node.
    pub rows: Vec<TableRow>,
    /// The groups that a search farther up has found here, if there are at least two.
    known: Option<KnownGroups>,
}

/// The result of a search on a sample of some node's rows.
struct SearchedSample {
    sample: Vec<TableRow>,
    grouping: Grouping,
}

/// Some of the groups of a search.
struct KnownGroups {
    search: Arc<SearchedSample>,
    groups: Vec<usize>,
}

/// A node's best split, whether or not it is strong enough to be made.
pub struct Fork {
    pub split: Split,
    /// The child below the bound, and the one above it, which is no larger.
    pub children: [Bud; 2],
}

impl Bud {
    pub fn root(len: usize) -> Self {
        Self { rows: (0..len).map(TableRow).collect(), known: None }
    }

    /// Separates the groups that are known, or else searches for new ones. It depends on no setting of
    /// the tree, so an edit changes no split but only whether it is made.
    pub fn fork(
        &self,
        id: &NodeId,
        components: &Components,
        context: &Context<'_>,
    ) -> Result<Option<Fork>> {
        if let Some(known) = &self.known
            && let Some(fork) = self.separate(known, components, context)?
        {
            return Ok(Some(fork));
        }
        // Each node has its own seed, so that its split does not depend on which others were sought.
        let context = &Context { seed: context.stream(&id.to_string(), 0).random(), ..*context };
        let size = if id.is_root() { ROOT_ROWS } else { NODE_ROWS };
        let sample = self.sample(size, context);
        let Some(grouping) = find_groups(&sample, components, context)? else { return Ok(None) };
        let groups = grouping.all_groups();
        let known = KnownGroups { search: SearchedSample { sample, grouping }.into(), groups };
        self.separate(&known, components, context)
    }

    /// Up to `size` of its rows, at random. A stray copy of a row is no further evidence.
    fn sample(&self, size: usize, context: &Context<'_>) -> Vec<TableRow> {
        let occurrences = &context.facts.repeats(context.table).occurrences;
        let mut rows = self.rows.clone();
        rows.retain(|row| occurrences[row.0] != Occurrence::StrayCopy);
        if rows.len() > size {
            let chosen = index::sample(&mut context.stream("sample", 0), rows.len(), size);
            rows = chosen.into_iter().map(|place| rows[place]).collect();
            rows.sort_unstable();
        }
        rows
    }

    /// Returns `None` if no boundary between the groups leaves some of the node's rows on each side.
    fn separate(
        &self,
        known: &KnownGroups,
        components: &Components,
        context: &Context<'_>,
    ) -> Result<Option<Fork>> {
        let grouping = &known.search.grouping;
        let Some(division) = divide(grouping, &known.groups, context.exec)? else {
            return Ok(None);
        };
        let mut sides = division.sides;
        let weights = components.weights(&grouping.space, &division.direction);
        let Some((mut score, mut bound)) = known.search.cut(weights, &sides, context)? else {
            return Ok(None);
        };

        // These are the scores that `apply` will give, so every row goes the same way there.
        let mut scores = score.of_table_rows(context.table, &self.rows, context.exec)?;
        let has_most_above = 2 * scores.iter().filter(|&&y| y > bound).count() > scores.len();
        if has_most_above {
            // The smaller side goes above the bound, as the members of a finding do.
            for number in score.weights.iter_mut().chain(&mut scores) {
                *number = -*number;
            }
            score.offset = -score.offset;
            bound = -bound;
            sides.reverse();
        }
        let mut below = Vec::new();
        let mut above = Vec::new();
        for (&row, y) in self.rows.iter().zip(scores) {
            if y > bound { above.push(row) } else { below.push(row) }
        }
        if above.is_empty() || below.is_empty() {
            return Ok(None);
        }

        let evidence = grouping.evidence_between([&sides[0], &sides[1]]);
        let split =
            Split { score, bound, source: grouping.source, evidence, forced: false, rule: None };
        let [groups_below, groups_above] = sides;
        let children = [(below, groups_below), (above, groups_above)].map(|(rows, groups)| {
            let search = Arc::clone(&known.search);
            Self { rows, known: (groups.len() > 1).then_some(KnownGroups { search, groups }) }
        });
        Ok(Some(Fork { split, children }))
    }
}

impl SearchedSample {
    /// The score with these weights, and the bound that best separates the groups of the two `sides`.
    /// Among their rows, the score has a mean of 0 and a standard deviation of 1.
    fn cut(
        &self,
        weights: Vec<f64>,
        sides: &[Vec<usize>; 2],
        context: &Context<'_>,
    ) -> Result<Option<(LinearScore, f64)>> {
        let mut rows = Vec::new();
        // For each of those rows, whether its group belongs above the bound, and that group's size.
        let mut memberships = Vec::new();
        for (groups, is_above) in sides.iter().zip([false, true]) {
            for group in groups.iter().map(|&group| &self.grouping.groups[group]) {
                rows.extend(group.members.iter().map(|&member| self.sample[member]));
                memberships.resize(rows.len(), (is_above, group.len()));
            }
        }
        let raw = LinearScore { offset: context.prepared.offset(&weights), weights };
        let scores = raw.of_table_rows(context.table, &rows, context.exec)?;
        let votes = scores
            .iter()
            .zip(memberships)
            .map(|(&y, (is_above, size))| Vote::new(y, is_above, size));
        // A bound lies between two different scores, so if there is one, their deviation is not 0.
        Ok(best_bound(votes).map(|bound| {
            let (mean, sd) = mean_and_sd(&scores);
            let weights = raw.weights.iter().map(|weight| weight / sd).collect();
            (LinearScore { weights, offset: (raw.offset - mean) / sd }, (bound - mean) / sd)
        }))
    }
}
