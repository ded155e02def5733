//! Ways to cut a range of rows into parts for the threads.

use std::ops::Range;

/// Cuts a range into blocks of `size`; the last may be shorter.
pub fn blocks(range: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> + Clone {
    let end = range.end;
    range.step_by(size).map(move |start| start..end.min(start + size))
}

/// Cuts `0..len` into at most `most` shares of nearly one size, of about `least` items or more.
/// Their number is a power of two, which divides evenly among most machines' cores.
pub fn shares(len: usize, least: usize, most: usize) -> impl Iterator<Item = Range<usize>> + Clone {
    let count = 1 << (len / least).clamp(1, most.max(1)).ilog2();
    blocks(0..len, len.div_ceil(count).max(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_cover_the_range_once() {
        for len in [0, 1, 7, 1000, 1025] {
            let covered: Vec<_> = shares(len, 100, 8).flatten().collect();
            assert_eq!(covered, (0..len).collect::<Vec<_>>());
        }
    }
}
