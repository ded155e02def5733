//! The groups that a search has found among a node's rows, with the evidence for each pair of them.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::replace;
use std::sync::Arc;

use super::exchange::exchange_rows;
use super::group::Group;
use super::merging::{Pair, all_pairs, pair};
use super::separation::Separation;
use super::space::Space;
use crate::error::Result;
use crate::exec::Exec;
use crate::model::{SplitEvidence, SplitSource};
use crate::tuning::{GAIN_PER_COMPONENT, MIN_CLEARANCE, MIN_GAIN};

/// Without proof, a strength is at most this, or nearer to 1 as the proof is nearer. By eye: one press
/// of the key for a finer tree still leaves noise whole.
const UNPROVED_STRENGTH: f64 = 0.75;

/// At least two groups.
pub struct Grouping {
    pub space: Arc<Space>,
    pub groups: Vec<Group>,
    pub source: SplitSource,
    evidence: BTreeMap<Pair, SplitEvidence>,
}

/// One step of single linkage: two sets of groups, which their closest pair joins.
pub struct Junction {
    pub sides: [Vec<usize>; 2],
    closest: Pair,
}

impl Grouping {
    /// Returns `None` if there are not two groups.
    ///
    /// Distance alone is no proof, since the tail of a skewed column is as far from the other rows as a
    /// rare class is. So unless some junction is proved, every strength is held below 1.
    pub fn new(
        members: Vec<Vec<usize>>,
        space: Arc<Space>,
        source: SplitSource,
        exec: &Exec,
    ) -> Result<Option<Self>> {
        if members.len() < 2 {
            return Ok(None);
        }
        let groups: Vec<_> = members.into_iter().map(|own| Group::new(own, &space)).collect();
        let mut grouping = Self { space, groups, source, evidence: BTreeMap::new() };
        grouping.measure(all_pairs(grouping.groups.len()), exec)?;

        let proof = if grouping.stands_apart() { grouping.proof(exec)? } else { 0.0 };
        if proof >= 1.0 {
            for junction in grouping.junctions(&grouping.all_groups()) {
                grouping.try_exchange(junction.closest, exec)?;
            }
        } else {
            let factor = UNPROVED_STRENGTH + (1.0 - UNPROVED_STRENGTH) * proof.max(0.0);
            for evidence in grouping.evidence.values_mut() {
                evidence.strength = evidence.strength.min(1.0) * factor;
            }
        }
        Ok(Some(grouping))
    }

    fn separation(&self, [a, b]: Pair) -> Separation {
        Separation::new(&self.groups[a], &self.groups[b], &self.space)
    }

    fn measure(&mut self, pairs: impl Iterator<Item = Pair>, exec: &Exec) -> Result<()> {
        let evidence = exec.map(pairs, |pair| Ok((pair, self.separation(pair).evidence())))?;
        self.evidence.extend(evidence);
        Ok(())
    }

    fn stands_apart(&self) -> bool {
        self.evidence.values().all(|own| own.strength >= 1.0)
    }

    /// The best proof at any junction, as a multiple of what is needed. A junction's closest pair is
    /// often too small to prove anything, so the largest group of each side is tried too.
    fn proof(&self, exec: &Exec) -> Result<f64> {
        let mut pairs = BTreeSet::new();
        for Junction { sides, closest } in self.junctions(&self.all_groups()) {
            pairs.insert(closest);
            let largest =
                sides.map(|side| side.into_iter().max_by_key(|&own| self.groups[own].len()));
            if let [Some(a), Some(b)] = largest {
                pairs.insert(pair(a, b));
            }
        }
        let proofs = exec.map(pairs, |pair| Ok(self.proof_of(pair)))?;
        Ok(proofs.into_iter().fold(0.0, f64::max))
    }

    /// A pair is proved by a valley, or by a clear cut that no Gaussian explains. A search for a
    /// direction can find a valley in noise, so its groups must always be unlike one Gaussian.
    fn proof_of(&self, pair: Pair) -> f64 {
        let separation = self.separation(pair);
        let needed_gain = MIN_GAIN + GAIN_PER_COMPONENT * self.space.rows.dims() as f64;
        let gain = separation.gain_over_one_gaussian() / needed_gain;
        let clearance = separation.clearance() / MIN_CLEARANCE;
        let valley = self.evidence[&pair].valley / self.source.needed_valley();
        if self.source == SplitSource::Graph {
            valley.max(clearance.min(gain))
        } else {
            valley.max(clearance).min(gain)
        }
    }

    /// Lets two groups exchange rows, unless either would then be too close to a third.
    fn try_exchange(&mut self, [a, b]: Pair, exec: &Exec) -> Result<()> {
        let Some([lower, upper]) = exchange_rows(&self.groups[a], &self.groups[b], &self.space)
        else {
            return Ok(());
        };
        let old_groups = (replace(&mut self.groups[a], lower), replace(&mut self.groups[b], upper));
        let old_evidence = self.evidence.clone();
        let changed =
            all_pairs(self.groups.len()).filter(|pair| pair.contains(&a) || pair.contains(&b));
        self.measure(changed, exec)?;
        if !self.stands_apart() {
            (self.groups[a], self.groups[b]) = old_groups;
            self.evidence = old_evidence;
        }
        Ok(())
    }

    pub fn all_groups(&self) -> Vec<usize> {
        (0..self.groups.len()).collect()
    }

    /// The strength of its strongest junction. Its groups are proved if that is at least 1.
    pub fn strength(&self) -> f64 {
        self.junctions(&self.all_groups())
            .last()
            .map_or(0.0, |own| self.evidence[&own.closest].strength)
    }

    /// The evidence for the least separated pair that has a group on each side.
    pub fn evidence_between(&self, [lower, upper]: [&[usize]; 2]) -> SplitEvidence {
        let pairs = lower.iter().flat_map(|&a| upper.iter().map(move |&b| pair(a, b)));
        pairs.map(|pair| self.evidence[&pair]).min_by(weaker_first).unwrap_or_default()
    }

    /// The steps by which single linkage joins these groups, the weakest first.
    pub fn junctions(&self, groups: &[usize]) -> Vec<Junction> {
        let mut pairs: Vec<_> = all_pairs(groups.len()).collect();
        let evidence = |&[a, b]: &Pair| self.evidence[&pair(groups[a], groups[b])];
        pairs.sort_by(|a, b| weaker_first(&evidence(a), &evidence(b)));
        let mut set_of: Vec<_> = (0..groups.len()).collect();
        let mut junctions = Vec::new();
        for places in pairs {
            let sets = places.map(|place| set_of[place]);
            if sets[0] == sets[1] {
                continue;
            }
            let sides = sets.map(|set| {
                let within = groups.iter().zip(&set_of).filter(|&(_, &own)| own == set);
                within.map(|(&group, _)| group).collect()
            });
            junctions.push(Junction { sides, closest: pair(groups[places[0]], groups[places[1]]) });
            for set in set_of.iter_mut().filter(|set| **set == sets[1]) {
                *set = sets[0];
            }
        }
        junctions
    }
}

fn weaker_first(a: &SplitEvidence, b: &SplitEvidence) -> std::cmp::Ordering {
    a.strength.total_cmp(&b.strength).then(a.separation.total_cmp(&b.separation))
}
