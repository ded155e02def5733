//! Merges small pieces into groups, the least separated pair first, until all pairs stand apart.

use std::collections::BTreeMap;

use super::group::Group;
use super::separation::Separation;
use super::space::Space;
use crate::error::Result;
use crate::exec::Exec;

/// A pair is measured again once its rows have grown by this factor, and always before it is merged.
/// Doing so after every merge would take time as the square of the number of pieces.
const MAX_GROWTH: f64 = 1.25;

/// The numbers of two groups, the lower first.
pub type Pair = [usize; 2];

pub fn pair(a: usize, b: usize) -> Pair {
    [a.min(b), a.max(b)]
}

/// Every pair of the numbers below `count`.
pub fn all_pairs(count: usize) -> impl Iterator<Item = Pair> {
    (0..count).flat_map(|b| (0..b).map(move |a| [a, b]))
}

/// How well a pair was separated when it was last measured, and how many rows it then had.
#[derive(Clone, Copy)]
struct Link {
    strength: f64,
    len: usize,
}

struct Merging<'a> {
    space: &'a Space,
    groups: BTreeMap<usize, Group>,
    links: BTreeMap<Pair, Link>,
    exec: &'a Exec,
}

/// Merges `pieces` until every pair has a strength of 1. At first only the `neighbours` are compared.
/// If everything merges, it returns the groups as they were when their weakest pair was strongest.
pub fn merge(
    pieces: Vec<Vec<usize>>,
    neighbours: Vec<Pair>,
    space: &Space,
    exec: &Exec,
) -> Result<Vec<Vec<usize>>> {
    let groups = pieces.into_iter().map(|members| Group::new(members, space)).enumerate();
    let mut merging = Merging { space, groups: groups.collect(), links: BTreeMap::new(), exec };
    merging.measure(neighbours)?;
    let mut best = merging.members();
    let mut best_strength = f64::NEG_INFINITY;
    while merging.groups.len() > 1 {
        let Some((pair, strength)) = merging.weakest_pair()? else { return Ok(merging.members()) };
        if strength > best_strength {
            best_strength = strength;
            best = merging.members();
        }
        merging.join(pair)?;
    }
    Ok(best)
}

impl Merging<'_> {
    fn members(&self) -> Vec<Vec<usize>> {
        self.groups.values().map(|group| group.members.clone()).collect()
    }

    fn len_of(&self, pair: Pair) -> usize {
        pair.iter().map(|group| self.groups[group].len()).sum()
    }

    fn is_current(&self, pair: Pair) -> bool {
        self.links.get(&pair).is_some_and(|link| link.len == self.len_of(pair))
    }

    fn measure(&mut self, pairs: Vec<Pair>) -> Result<()> {
        let links = self.exec.map(pairs, |pair @ [a, b]| {
            let strength =
                Separation::new(&self.groups[&a], &self.groups[&b], self.space).strength();
            Ok((pair, Link { strength, len: self.len_of(pair) }))
        })?;
        self.links.extend(links);
        Ok(())
    }

    /// The pair to merge next, with its strength, or `None` if every pair stands apart.
    fn weakest_pair(&mut self) -> Result<Option<(Pair, f64)>> {
        loop {
            let weakest = self.links.iter().min_by(|a, b| a.1.strength.total_cmp(&b.1.strength));
            match weakest.filter(|(_, link)| link.strength < 1.0) {
                Some((&pair, link)) if self.is_current(pair) => {
                    return Ok(Some((pair, link.strength)));
                }
                Some((&pair, _)) => self.measure(vec![pair])?,
                None => {
                    let pairs = self.unmeasured_pairs();
                    if pairs.is_empty() {
                        return Ok(None);
                    }
                    self.measure(pairs)?;
                }
            }
        }
    }

    /// The links that are out of date or, if there are none, the pairs that have no link.
    fn unmeasured_pairs(&self) -> Vec<Pair> {
        let mut pairs: Vec<_> = self.links.keys().copied().collect();
        if pairs.iter().all(|&pair| self.is_current(pair)) {
            let numbers: Vec<_> = self.groups.keys().copied().collect();
            pairs = all_pairs(numbers.len()).map(|places| places.map(|own| numbers[own])).collect();
        }
        pairs.retain(|&pair| !self.is_current(pair));
        pairs
    }

    /// Makes one group of the pair. It takes over their links, the more recent where both have one.
    fn join(&mut self, [kept, gone]: Pair) -> Result<()> {
        let parts = [kept, gone].into_iter().filter_map(|group| self.groups.remove(&group));
        let members = parts.flat_map(|group| group.members).collect();
        self.groups.insert(kept, Group::new(members, self.space));
        self.links.remove(&[kept, gone]);

        let mut outgrown = Vec::new();
        for &other in self.groups.keys().filter(|&&other| other != kept) {
            let old = [kept, gone].map(|group| self.links.remove(&pair(group, other)));
            let Some(link) = old.into_iter().flatten().max_by_key(|link| link.len) else {
                continue;
            };
            self.links.insert(pair(kept, other), link);
            if self.len_of([kept, other]) as f64 > MAX_GROWTH * link.len as f64 {
                outgrown.push(pair(kept, other));
            }
        }
        self.measure(outgrown)
    }
}
