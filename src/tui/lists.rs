//! Moving through a list.

use crate::preset::Nudge;

/// The place next to `place` among `len`, stopping at the ends.
pub fn beside(place: usize, len: usize, nudge: Nudge) -> usize {
    (if nudge == Nudge::Up { place + 1 } else { place.saturating_sub(1) })
        .min(len.saturating_sub(1))
}

/// The item after `now`, and the first after the last.
pub fn after<T: PartialEq + Clone>(items: &[T], now: &T) -> T {
    items.iter().skip_while(|item| *item != now).nth(1).or(items.first()).unwrap_or(now).clone()
}
