//! All that `auto` has found, and the one criterion that ranks it.

use std::sync::Arc;

use faer::MatRef;

use super::interest::{Backdrop, Interest, Shown};
use super::measured::Measured;
use crate::error::Result;
use crate::judge::{Candidate, MOST_CORRELATION};
use crate::linalg::products::{columns, dot};
use crate::methods::Context;
use crate::model::Verdict;

/// Two candidates are the same if their correlation is above this.
const SAME: f64 = 0.99;

pub struct PoolEntry {
    /// Among the leading components, of which it has one weight each.
    pub vector: Vec<f32>,
    pub verdict: Verdict,
    pub interest: Interest,
    has_gap: bool,
    /// Among evenly spaced rows, in order.
    members: Vec<u32>,
}

impl PoolEntry {
    /// Whether it is a blurred view of a group that `other` shows beyond a gap.
    fn blurs(&self, other: &Self) -> bool {
        const ALIKE: f64 = 0.6;
        let shared =
            || self.members.iter().filter(|row| other.members.binary_search(row).is_ok()).count();
        // A blur may show only one side of it.
        let larger = self.members.len().max(other.members.len() / 2);
        !self.has_gap && other.has_gap && shared() as f64 > ALIKE * larger as f64
    }
}

#[derive(Clone, Default)]
pub struct Pool(Vec<Arc<PoolEntry>>);

/// Of two unit directions among the leading components, of any ranks.
fn correlation(a: &[f32], b: &[f32]) -> f64 {
    let shared = a.len().min(b.len());
    dot(&a[..shared], &b[..shared]).abs()
}

fn most_interesting(candidates: Vec<Arc<PoolEntry>>) -> Option<Arc<PoolEntry>> {
    candidates.into_iter().max_by(|a, b| a.interest.value().total_cmp(&b.interest.value()))
}

impl Pool {
    /// Measures these unit directions, polishes them, and keeps what is new. Gives the best.
    pub fn admit(
        &mut self,
        directions: MatRef<'_, f32>,
        backdrop: &Backdrop,
        context: &Context<'_>,
    ) -> Result<Option<Arc<PoolEntry>>> {
        let finite: Vec<_> =
            (0..directions.ncols()).filter(|&j| directions.col(j).is_all_finite()).collect();
        // A few at a time, since each holds several scores for every row.
        let at_once = (2_000_000 / context.prepared.rows.len()).max(2);
        let mut best = Vec::new();
        for some in finite.chunks(at_once) {
            best.extend(self.admit_few(columns(directions, some).as_ref(), backdrop, context)?);
        }
        Ok(most_interesting(best))
    }

    fn admit_few(
        &mut self,
        directions: MatRef<'_, f32>,
        backdrop: &Backdrop,
        context: &Context<'_>,
    ) -> Result<Option<Arc<PoolEntry>>> {
        let raw = Measured::all(directions, context)?;
        let polished = Measured::polished(&raw, context)?;
        let leverages = context.prepared.leverages(directions.nrows(), context.exec)?;
        let appraise = |measured: Measured| {
            let ruling = measured.ruling(&leverages, context);
            let interest = Interest::new(&measured, ruling, backdrop, context);
            let is_member = |y: f32| ruling.bounds.is_member(measured.profile.position(y.into()));
            let some =
                (0..).zip(measured.scores.iter().step_by(measured.scores.len().div_ceil(20_000)));
            let members = some.filter(|(_, y)| is_member(**y)).map(|(row, _)| row).collect();
            Ok(Arc::new(PoolEntry {
                vector: measured.vector,
                verdict: ruling.verdict,
                has_gap: ruling.has_gap,
                interest,
                members,
            }))
        };
        // Polishing assumes a group. Where there is none, it only bends the direction.
        let mut new = context.exec.map(polished, appraise)?;
        new.retain(|candidate| !matches!(candidate.verdict, Verdict::Tail | Verdict::Noise));
        let is_improved = |raw: &Measured| {
            new.iter().any(|new| {
                new.verdict.is_clear_cut() && correlation(&new.vector, &raw.vector) > 0.9
            })
        };
        let others: Vec<_> = raw.into_iter().filter(|raw| !is_improved(raw)).collect();
        new.extend(context.exec.map(others, appraise)?);

        for candidate in &new {
            let value = candidate.interest.value();
            let is_same = |old: &PoolEntry| correlation(&old.vector, &candidate.vector) > SAME;
            if !self.0.iter().any(|old| is_same(old) && old.interest.value() >= value) {
                self.0.retain(|old| !is_same(old));
                let place = self.0.partition_point(|old| old.interest.value() >= value);
                self.0.insert(place, Arc::clone(candidate));
            }
        }
        Ok(most_interesting(new))
    }

    pub fn best(&self) -> Option<&PoolEntry> {
        self.0.first().map(Arc::as_ref)
    }

    /// Each next one has the highest interest, given those before it. A clear group goes before
    /// its blurs.
    pub fn ranked(&self, distinct: bool) -> impl Iterator<Item = (&PoolEntry, f64)> {
        let mut left: Vec<_> = self.0.iter().map(|own| (&**own, Shown::default())).collect();
        std::iter::from_fn(move || {
            let values = left.iter().map(|(own, shown)| own.interest.given(*shown));
            let (place, value) = values.enumerate().rev().max_by(|a, b| a.1.total_cmp(&b.1))?;
            let clear = left.iter().position(|(other, _)| left[place].0.blurs(other));
            let (chosen, _) = left.remove(clear.unwrap_or(place));
            if distinct {
                left.retain_mut(|(own, shown)| {
                    let correlation = correlation(&own.vector, &chosen.vector);
                    chosen.interest.show(&own.interest, correlation, shown);
                    correlation <= MOST_CORRELATION
                });
            }
            Some((chosen, value))
        })
    }

    pub fn directions(&self, count: usize, context: &Context<'_>) -> Vec<Candidate> {
        let direction = |(candidate, value): (&PoolEntry, f64)| {
            let mut vector = candidate.vector.clone();
            vector.resize(context.prepared.rank(), 0.0);
            Candidate {
                rank: Some(candidate.vector.len()),
                ..Candidate::new(vector, "interest", value)
            }
        };
        self.ranked(context.settings.findings.distinct).take(count).map(direction).collect()
    }
}
