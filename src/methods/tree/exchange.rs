//! Lets two groups exchange rows, where that separates them far better.
//!
//! A piece is merged whole, and for good. So part of a small class can end up in its large neighbour.

use super::group::Group;
use super::separation::Separation;
use super::space::Space;
use crate::tuning::{EXCHANGE_GAIN_RATIO, EXCHANGE_ROUNDS, MIN_COMMUNITY_ROWS};

/// Better groups for the rows of these two, if there are any. Each round cuts the rows halfway between
/// the groups' means, along their discriminant, as two-means does. That lets a small group grow.
pub fn exchange_rows(lower: &Group, upper: &Group, space: &Space) -> Option<[Group; 2]> {
    let mut separation = Separation::new(lower, upper, space);
    let mut members = [lower.members.clone(), upper.members.clone()];
    let mut best = None;
    let mut gain_to_beat = EXCHANGE_GAIN_RATIO * separation.gain_over_one_gaussian().max(0.0);
    for _ in 0..EXCHANGE_ROUNDS {
        let mut next = [Vec::new(), Vec::new()];
        for (&row, is_upper) in members.iter().flatten().zip(separation.nearer_sides()) {
            next[usize::from(is_upper)].push(row);
        }
        if next == members || next.iter().any(|own| own.len() < MIN_COMMUNITY_ROWS) {
            break;
        }
        members = next;
        let groups = members.clone().map(|own| Group::new(own, space));
        separation = Separation::new(&groups[0], &groups[1], space);
        let gain = separation.gain_over_one_gaussian();
        if gain > gain_to_beat && separation.strength() >= 1.0 {
            gain_to_beat = gain;
            best = Some(groups);
        }
    }
    best
}
