//! Whether a score parts the rows where their neighbourhoods part. The rows of a class keep to
//! themselves, while those of an ordinary tail have most of their neighbours among the other rows.

use crate::error::Result;
use crate::exec::{Exec, blocks};
use crate::linalg::Matrix;
use crate::linalg::products::{dot, product};

const NEIGHBOURS: usize = 5;
/// The largest share of the rows that an end may hold.
const LARGEST_END: f64 = 0.08;

/// Each of some rows, joined to its nearest ones.
pub struct Neighbours {
    /// The rows' places in the table.
    places: Vec<usize>,
    nearest: Vec<Vec<usize>>,
    /// How many rows have each among their nearest.
    chosen_by: Vec<usize>,
    /// The share of the rows that are less remote than each.
    remoteness: Vec<f64>,
}

/// How a score lies among the neighbourhoods.
pub struct Lie {
    /// From 0 to 1, of its more isolated end.
    pub isolation: f64,
    /// 1 if it orders the rows with neighbours side by side, and 0 if at random.
    pub smoothness: f64,
    /// The outer half of that end, in rising order.
    end: Vec<usize>,
}

impl Lie {
    /// The share of its end that the other's has too.
    pub fn shared_with(&self, other: &Self) -> f64 {
        let shared = self.end.iter().filter(|row| other.end.binary_search(row).is_ok());
        shared.count() as f64 / self.end.len() as f64
    }
}

impl Neighbours {
    /// The work grows as the square of the rows.
    pub const MOST_ROWS: usize = 4000;

    /// `places` and `remoteness` have an item for each row.
    pub fn new(rows: &Matrix, places: &[usize], remoteness: &[f64], exec: &Exec) -> Result<Self> {
        let (len, count) = (rows.len(), NEIGHBOURS.min(rows.len() - 1));
        let halves: Vec<_> = rows.iter().map(|x| 0.5 * dot(x, x) as f32).collect();
        let of_block = |range: std::ops::Range<usize>| {
            let products = product(rows.view(), rows.view().get(range.clone(), ..).transpose());
            let of_row = |(j, own)| {
                // ½‖x − y‖², less the ½‖y‖² that all share.
                let distances = halves.iter().zip(products.col_as_slice(j)).map(|(h, xy)| h - xy);
                least(distances.enumerate().filter(|&(row, _)| row != own), count)
            };
            Ok(range.enumerate().map(of_row).collect::<Vec<_>>())
        };
        let nearest = exec.map(blocks(0..len, 128), of_block)?.concat();
        let mut chosen_by = vec![0; len];
        nearest.iter().flatten().for_each(|&row| chosen_by[row] += 1);
        let mut sorted = remoteness.to_vec();
        sorted.sort_by(f64::total_cmp);
        let share_below = |own: &f64| sorted.partition_point(|y| y < own) as f64 / len as f64;
        let remoteness = remoteness.iter().map(share_below).collect();
        Ok(Self { places: places.to_vec(), nearest, chosen_by, remoteness })
    }

    /// Each row's place among these rows, with that of one of its nearest.
    pub fn links(&self) -> impl Iterator<Item = (usize, usize)> {
        let rows = self.nearest.iter().enumerate();
        rows.flat_map(|(row, nearest)| nearest.iter().map(move |&other| (row, other)))
    }

    /// `scores` has one for each row of the table.
    pub fn lie(&self, scores: &[f32]) -> Lie {
        let mut sorted: Vec<_> = self.places.iter().map(|&row| scores[row]).zip(0..).collect();
        sorted.sort_by(|a: &(f32, usize), b| a.0.total_cmp(&b.0));
        let (len, mut turn) = (sorted.len(), vec![0usize; sorted.len()]);
        sorted.iter().enumerate().for_each(|(place, &(_, row))| turn[row] = place);
        let apart: usize = self.links().map(|(a, b)| turn[a].abs_diff(turn[b])).sum();
        let at_random = (self.links().count() * len) as f64 / 3.0;

        let size = ((LARGEST_END * len as f64) as usize).max(5).min(len.div_ceil(2));
        let rising = sorted.iter().map(|&(_, row)| row);
        let ends: [Vec<_>; 2] =
            [rising.clone().rev().take(size).collect(), rising.take(size).collect()];
        let [upper, lower] = ends.map(|end| (self.isolation(&end), end));
        let (isolation, mut end) = if upper.0 >= lower.0 { upper } else { lower };
        end.truncate(size.div_ceil(2));
        end.sort_unstable();
        Lie { isolation, smoothness: (1.0 - apart as f64 / at_random).max(0.0), end }
    }

    /// The mean, over the first 1, 2, 3, … of `rows`, of their cohesion × their mean remoteness².
    /// Cohesion is one less the conductance: the share of their links' ends that stay among them.
    fn isolation(&self, rows: &[usize]) -> f64 {
        let mut turn = vec![usize::MAX; self.places.len()];
        rows.iter().enumerate().for_each(|(place, &row)| turn[row] = place);
        let mut closed = vec![0; rows.len()];
        for (place, &row) in rows.iter().enumerate() {
            for other in self.nearest[row].iter().map(|&other| turn[other]) {
                closed.get_mut(other.max(place)).into_iter().for_each(|links| *links += 1);
            }
        }
        // Two rows' worth of open links, so that a pair of twins is no group.
        let (mut inner, mut ends, mut remoteness, mut sum) = (0, 2 * NEIGHBOURS, 0.0, 0.0);
        for (size, (&row, closed)) in (1..).zip(rows.iter().zip(closed)) {
            inner += 2 * closed;
            ends += self.nearest[row].len() + self.chosen_by[row];
            remoteness += self.remoteness[row];
            sum += f64::from(inner) / ends as f64 * (remoteness / f64::from(size)).powi(2);
        }
        sum / rows.len() as f64
    }
}

/// The items with the `count` least values.
fn least(values: impl Iterator<Item = (usize, f32)>, count: usize) -> Vec<usize> {
    let mut kept: Vec<(usize, f32)> = Vec::with_capacity(count + 1);
    let mut bar = f32::INFINITY;
    for (item, value) in values {
        if value < bar {
            kept.insert(kept.partition_point(|kept| kept.1 <= value), (item, value));
            kept.truncate(count);
            bar = kept.get(count.saturating_sub(1)).map_or(bar, |last| last.1);
        }
    }
    kept.into_iter().map(|(item, _)| item).collect()
}
