//! Moving through a list.

use crate::preset::Nudge;

/// The index next to `index` in a list of `len` items. It stops at the ends.
pub fn beside(index: usize, len: usize, nudge: Nudge) -> usize {
    let next = match nudge {
        Nudge::Up => index + 1,
        Nudge::Down => index.saturating_sub(1),
    };
    next.min(len.saturating_sub(1))
}

/// A position after scrolling by some lines. The caller keeps it within the list.
pub fn scrolled(position: usize, nudge: Nudge, lines: usize) -> usize {
    match nudge {
        Nudge::Up => position.saturating_add(lines),
        Nudge::Down => position.saturating_sub(lines),
    }
}

/// The item after `current`. After the last item, or one that is not in the list, comes the first.
pub fn after<T: PartialEq + Clone>(items: &[T], current: &T) -> T {
    let next = items.iter().position(|item| item == current).and_then(|index| items.get(index + 1));
    next.or(items.first()).unwrap_or(current).clone()
}
