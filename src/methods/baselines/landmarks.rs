//! The distances and the Gaussian kernel weights between rows and landmarks. A large table has billions
//! of those, so each loop over them is in vector instructions.

use std::f32::consts::{LN_2, LOG2_E};
use std::ops::Range;

use faer::Mat;

use crate::exec::vectorised;
use crate::linalg::Matrix;
use crate::linalg::products::{LANES, dot, product};

/// A row's local scale is its distance to this neighbour, as in Zelnik-Manor and Perona.
const SCALE_NEIGHBOUR: usize = 7;
/// A squared distance below this share of the two squared norms is rounding, and is taken as 0.
const ROUNDING: f32 = 1e-5;

/// The landmarks' coordinates and squared norms.
pub struct Landmarks {
    /// It has a row for each. faer multiplies fastest if the tall factor is stored by columns.
    coordinates: Mat<f32>,
    squares: Vec<f32>,
}

impl Landmarks {
    pub fn new(rows: &Matrix) -> Self {
        let squares = rows.iter().map(|row| dot(row, row) as f32).collect();
        Self { coordinates: rows.view().to_owned(), squares }
    }

    /// A column for each row in `range`, with its squared distance to every landmark.
    pub fn squared_distances(&self, rows: &Matrix, range: Range<usize>) -> Mat<f32> {
        let block = rows.view().get(range.clone(), ..);
        let mut distances = product(self.coordinates.as_ref(), block.transpose());
        for (j, row) in range.map(|row| rows.row(row)).enumerate() {
            let row_square = dot(row, row) as f32;
            let cells = distances.col_as_slice_mut(j);
            vectorised(
                #[inline(always)]
                || {
                    for (cell, square) in cells.iter_mut().zip(&self.squares) {
                        let squares = row_square + square;
                        let distance = squares - 2.0 * *cell;
                        *cell = if distance > ROUNDING * squares { distance } else { 0.0 };
                    }
                },
            );
        }
        distances
    }
}

/// The distance from a row to its [`SCALE_NEIGHBOUR`]-th nearest landmark. Copies of the row do not
/// count, or a repeated row would have a scale of 0.
pub fn local_scale(squared_distances: &[f32]) -> f32 {
    let (chunks, rest) = squared_distances.as_chunks::<LANES>();
    let mut within: Vec<f32> = rest.iter().copied().filter(|&x| x > 0.0).collect();
    vectorised(
        #[inline(always)]
        || {
            let mut least = [f32::INFINITY; LANES];
            for chunk in chunks {
                for lane in 0..LANES {
                    let is_nearer = (chunk[lane] > 0.0) & (chunk[lane] < least[lane]);
                    least[lane] = if is_nearer { chunk[lane] } else { least[lane] };
                }
            }
            // Enough lanes have a distance within this limit, and few other distances are within it.
            let mut sorted = least;
            let limit = *sorted.select_nth_unstable_by(SCALE_NEIGHBOUR - 1, f32::total_cmp).1;
            for chunk in chunks {
                if chunk.iter().fold(false, |any, &x| any | (x <= limit)) {
                    within.extend(chunk.iter().filter(|&&x| x > 0.0 && x <= limit));
                }
            }
        },
    );
    if within.is_empty() {
        return 1.0;
    }
    let position = within.len().min(SCALE_NEIGHBOUR) - 1;
    within.select_nth_unstable_by(position, f32::total_cmp).1.sqrt()
}

/// Replaces a row's squared distances to the landmarks by its kernel weights. They are scaled so that
/// the largest is 1, since those of a far row would otherwise all underflow.
pub fn distances_to_weights(values: &mut [f32], inverse_scales: &[f32]) {
    let inverse_scale = local_scale(values).recip();
    vectorised(
        #[inline(always)]
        || {
            // Floats that are not negative are in the same order as their bits.
            let mut smallest = u32::MAX;
            for (value, of_landmark) in values.iter_mut().zip(inverse_scales) {
                *value *= inverse_scale * of_landmark;
                smallest = smallest.min(value.to_bits());
            }
            for value in values {
                *value = exp_of_minus(*value - f32::from_bits(smallest));
            }
        },
    );
}

/// e^−x for x ≥ 0, to about five digits. Unlike the standard library's, it vectorises. It is 2ᵏ·2ʳ for
/// a whole k, with 2ʳ by its Taylor series. Below 2⁻⁶⁰ it stays there.
#[inline(always)]
fn exp_of_minus(x: f32) -> f32 {
    /// Adding this leaves the nearest whole number in the low bits.
    const ROUNDER: f32 = 1.5 * (1 << 23) as f32;
    let exponent = (-x * LOG2_E).max(-60.0);
    let rounded = exponent + ROUNDER;
    let t = (exponent - (rounded - ROUNDER)) * LN_2;
    let series =
        1.0 + t * (1.0 + t * (0.5 + t * (1.0 / 6.0 + t * (1.0 / 24.0 + t * (1.0 / 120.0)))));
    f32::from_bits(series.to_bits().wrapping_add(rounded.to_bits() << 23))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fast_exponential_agrees_with_the_librarys() {
        for x in (0..4000).map(|step| step as f32 / 100.0) {
            assert!((exp_of_minus(x) / (-x).exp() - 1.0).abs() < 1e-5, "{x}");
        }
    }

    #[test]
    fn the_local_scale_skips_copies_however_many_landmarks_there_are() {
        for len in [1, 5, 16, 17, 200] {
            // The squares of 0, 1, 2, …, out of order.
            let squares: Vec<_> = (0..len).map(|i| ((i * 7 % len) as f32).powi(2)).collect();
            assert_eq!(local_scale(&squares), (len - 1).clamp(1, SCALE_NEIGHBOUR) as f32, "{len}");
        }
    }
}
