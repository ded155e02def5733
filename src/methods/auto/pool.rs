//! All the directions that `auto` has found, and their ranking.

use std::sync::Arc;

use faer::MatRef;

use super::baseline::Baseline;
use super::interest::{Interest, Redundancy};
use crate::error::Result;
use crate::judge::{Candidate, MAX_CORRELATION};
use crate::linalg::products::{columns, dot};
use crate::methods::context::Context;
use crate::methods::projection::{Projection, polish};
use crate::model::Verdict;

/// The pool keeps only the better of two directions whose correlation is above this.
const DUPLICATE_CORRELATION: f64 = 0.99;
/// An unpolished direction is dropped if a clear polished group has a correlation with it above this.
/// A lower value saves measuring it, and risks losing a different group.
const SUPERSEDED_CORRELATION: f64 = 0.9;
/// Two directions show the same group if they share more than this part of their members.
const SAME_GROUP_SHARE: f64 = 0.6;
/// Members are compared on at most this many evenly spaced rows, which limits an entry's memory.
const MAX_COMPARED_ROWS: usize = 20_000;
/// Directions are measured in chunks with about this many scores, which limits the memory in use.
const SCORES_PER_CHUNK: usize = 2_000_000;

/// A direction that has been measured on all rows.
pub struct PoolEntry {
    /// A unit vector, with a weight for each of the leading components that were searched.
    pub vector: Vec<f32>,
    pub verdict: Verdict,
    pub interest: Interest,
    has_gap: bool,
    /// The members' positions among the compared rows, in rising order.
    members: Vec<u32>,
}

impl PoolEntry {
    fn new(
        projection: Projection,
        leverages: &[f32],
        baseline: &Baseline,
        context: &Context<'_>,
    ) -> Self {
        let classification = projection.classify(leverages, context);
        let interest = Interest::new(&projection, classification, baseline, context);
        let len = projection.scores.len();
        let mut members = Vec::new();
        for (position, row) in (0..).zip((0..len).step_by(len.div_ceil(MAX_COMPARED_ROWS))) {
            if classification.bounds.is_member(projection.z_score(row)) {
                members.push(position);
            }
        }
        Self {
            vector: projection.vector,
            verdict: classification.verdict,
            interest,
            has_gap: classification.has_gap,
            members,
        }
    }

    /// Whether this entry shows, without a gap, a group that `other` shows beyond a gap.
    fn is_blurred_view_of(&self, other: &Self) -> bool {
        if self.has_gap || !other.has_gap {
            return false;
        }
        let is_shared = |row: &&u32| other.members.binary_search(row).is_ok();
        let shared = self.members.iter().filter(is_shared).count();
        // The other's size is halved, since a blurred view may show only one side of a sparse signal.
        let size = self.members.len().max(other.members.len() / 2);
        shared as f64 > SAME_GROUP_SHARE * size as f64
    }
}

/// The directions found so far, with no near duplicates.
#[derive(Clone, Default)]
pub struct Pool {
    /// By falling interest. They are shared because the pool is copied at every step.
    entries: Vec<Arc<PoolEntry>>,
}

impl Pool {
    /// Measures and polishes the unit columns of `directions`, and keeps those that are new.
    /// Returns the most interesting of them, whether it is new or not.
    pub fn add(
        &mut self,
        directions: MatRef<'_, f32>,
        baseline: &Baseline,
        context: &Context<'_>,
    ) -> Result<Option<Arc<PoolEntry>>> {
        let finite: Vec<_> =
            (0..directions.ncols()).filter(|&j| directions.col(j).is_all_finite()).collect();
        let chunk_len = (SCORES_PER_CHUNK / context.prepared.rows.len()).max(2);
        let mut measured = Vec::new();
        for chunk in finite.chunks(chunk_len) {
            measured.extend(measure(columns(directions, chunk).as_ref(), baseline, context)?);
        }
        for entry in &measured {
            self.insert(entry);
        }
        Ok(measured.into_iter().max_by(|a, b| a.interest.value().total_cmp(&b.interest.value())))
    }

    /// Inserts an entry in place of its duplicates, unless one of them is at least as interesting.
    fn insert(&mut self, new: &Arc<PoolEntry>) {
        let is_duplicate =
            |old: &PoolEntry| correlation(&old.vector, &new.vector) > DUPLICATE_CORRELATION;
        let interest = new.interest.value();
        let is_as_good = |old: &PoolEntry| old.interest.value() >= interest;
        if self.entries.iter().any(|old| is_duplicate(old) && is_as_good(old)) {
            return;
        }
        self.entries.retain(|old| !is_duplicate(old));
        let position = self.entries.partition_point(|old| is_as_good(old));
        self.entries.insert(position, Arc::clone(new));
    }

    pub fn best(&self) -> Option<&PoolEntry> {
        self.entries.first().map(Arc::as_ref)
    }

    /// The entries in the order of the findings, each with its interest.
    ///
    /// The choice is greedy. If `distinct` is set, each entry chosen lowers the interest of those
    /// that resemble it, and removes those that are too strongly correlated with it.
    pub fn ranked(&self, distinct: bool) -> impl Iterator<Item = (&PoolEntry, f64)> {
        let mut remaining: Vec<_> =
            self.entries.iter().map(|entry| (&**entry, Redundancy::default())).collect();
        std::iter::from_fn(move || {
            let interests =
                remaining.iter().map(|(entry, redundancy)| entry.interest.value_given(*redundancy));
            // `max_by` takes the last of equals, so reversing makes the earlier entry win a tie.
            let (best, interest) =
                interests.enumerate().rev().max_by(|a, b| a.1.total_cmp(&b.1))?;
            // A group beyond a gap takes the rank, and the interest, of a blurred view of it.
            let (best_entry, _) = remaining[best];
            let sharper =
                remaining.iter().position(|(other, _)| best_entry.is_blurred_view_of(other));
            let (chosen, _) = remaining.remove(sharper.unwrap_or(best));
            if distinct {
                remaining.retain_mut(|(entry, redundancy)| {
                    let correlation = correlation(&entry.vector, &chosen.vector);
                    redundancy.add(&entry.interest, &chosen.interest, correlation);
                    correlation <= MAX_CORRELATION
                });
            }
            Some((chosen, interest))
        })
    }

    /// The first `count` entries of the ranking, as directions among all the prepared components.
    pub fn candidates(&self, count: usize, context: &Context<'_>) -> Vec<Candidate> {
        let mut candidates = Vec::new();
        for (entry, interest) in self.ranked(context.settings.findings.distinct).take(count) {
            let mut vector = entry.vector.clone();
            vector.resize(context.prepared.rank(), 0.0);
            let candidate = Candidate::new(vector, "interest", interest);
            candidates.push(Candidate { rank: Some(entry.vector.len()), ..candidate });
        }
        candidates
    }
}

/// Makes entries of the polished directions that show a group, and of the unpolished directions
/// that none of those supersedes.
fn measure(
    directions: MatRef<'_, f32>,
    baseline: &Baseline,
    context: &Context<'_>,
) -> Result<Vec<Arc<PoolEntry>>> {
    let mut unpolished = Projection::on_each(directions, context)?;
    let polished = polish(&unpolished, context)?;
    let leverages = context.prepared.leverages(directions.nrows(), context.exec)?;
    let to_entry =
        |projection| Ok(Arc::new(PoolEntry::new(projection, &leverages, baseline, context)));

    // Polishing assumes that there is a group. Where there is none, it only distorts the direction.
    let mut entries = context.exec.map(polished, to_entry)?;
    entries.retain(|entry| !matches!(entry.verdict, Verdict::Tail | Verdict::Noise));
    unpolished.retain(|projection| {
        !entries.iter().any(|entry| {
            entry.verdict.is_clear_cut()
                && correlation(&entry.vector, &projection.vector) > SUPERSEDED_CORRELATION
        })
    });
    entries.extend(context.exec.map(unpolished, to_entry)?);
    Ok(entries)
}

/// The size of the correlation between the scores along two unit directions, which may have
/// different ranks. The rows are white, so it is that of their dot product.
fn correlation(a: &[f32], b: &[f32]) -> f64 {
    let rank = a.len().min(b.len());
    dot(&a[..rank], &b[..rank]).abs()
}
