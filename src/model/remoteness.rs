//! The distances from rows to the landmarks of `outlier_score`. They take most of its time, so
//! several rows share each read of a landmark.

use pulp::{Simd, WithSimd};

use crate::exec::vectorised;
use crate::linalg::products::{LANES, sum_of_lanes};

/// For each of `N` rows, its L1 distance to each of the first `count` landmarks. Both are given by column.
pub fn distances<const N: usize>(
    landmarks: &[Vec<f32>],
    count: usize,
    rows: &[[f32; N]],
) -> [Vec<f32>; N] {
    let work = Distances { landmarks, count, rows };
    if count >= LANES {
        pulp::Arch::new().dispatch(work)
    } else {
        work.with_simd(pulp::Scalar::new())
    }
}

/// The vector instructions are written out here, since the compiler does not find them by itself.
struct Distances<'a, const N: usize> {
    landmarks: &'a [Vec<f32>],
    count: usize,
    rows: &'a [[f32; N]],
}

impl<const N: usize> WithSimd for Distances<'_, N> {
    type Output = [Vec<f32>; N];

    /// The sums for a vector of landmarks and all rows stay in registers while the columns go by.
    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let count = self.count;
        let lanes = size_of::<S::f32s>() / size_of::<f32>();
        let mut distances = [(); N].map(|()| vec![0.0; count]);
        for first in (0..count).step_by(lanes) {
            // The last vector overlaps the one before, so that it is whole.
            let first = first.min(count - lanes);
            let mut sums = [simd.splat_f32s(0.0); N];
            for (column, values) in self.landmarks.iter().zip(self.rows) {
                let landmarks = S::as_simd_f32s(&column[first..first + lanes]).0[0];
                for row in 0..N {
                    let differences = simd.sub_f32s(landmarks, simd.splat_f32s(values[row]));
                    sums[row] = simd.add_f32s(sums[row], simd.abs_f32s(differences));
                }
            }
            for (distances, sums) in distances.iter_mut().zip(sums) {
                S::as_mut_simd_f32s(&mut distances[first..first + lanes]).0[0] = sums;
            }
        }
        distances
    }
}

/// The mean of the `count` smallest distances after the very smallest, which may be a row's from itself.
///
/// It bisects for a limit with that many distances within it. Counting is done in vector
/// instructions, which makes that several times as fast as selecting.
pub fn mean_of_nearest(distances: &[f32], count: usize) -> f64 {
    let wanted = count.saturating_add(1).min(distances.len());
    // Floats that are not negative are in the same order as their bits.
    let bits: &[u32] = bytemuck::cast_slice(distances);
    vectorised(
        #[inline(always)]
        || {
            let count_below = |limit: u32| {
                bits.iter().fold(0u32, |count, &own| count + u32::from(own < limit)) as usize
            };
            let nearest = bits.iter().fold(u32::MAX, |least, &own| least.min(own));
            let farthest = bits.iter().fold(0, |greatest, &own| greatest.max(own));
            // At most `wanted` distances are below `low`, and any others that are wanted equal it
            // once `high` is next to it.
            let mut low = nearest;
            let mut high = farthest.saturating_add(1);
            let mut below = 0;
            while below < wanted && high - low > 1 {
                let middle = low.midpoint(high);
                match count_below(middle) {
                    within if within <= wanted => (low, below) = (middle, within),
                    _ => high = middle,
                }
            }
            let limit = f32::from_bits(low);
            let sum = sum_below(distances, limit) + (wanted - below) as f64 * f64::from(limit);
            (sum - f64::from(f32::from_bits(nearest))) / count.max(1) as f64
        },
    )
}

/// The sum of the values that are below the limit.
#[inline(always)]
pub fn sum_below(values: &[f32], limit: f32) -> f64 {
    let term = |value: f32| f64::from(if value < limit { value } else { 0.0 });
    let (chunks, rest) = values.as_chunks::<LANES>();
    let mut sums = [0.0; LANES];
    for chunk in chunks {
        for lane in 0..LANES {
            sums[lane] += term(chunk[lane]);
        }
    }
    rest.iter().fold(sum_of_lanes(sums), |sum, &value| sum + term(value))
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::exec::stream;

    #[test]
    fn remoteness_is_what_sorting_the_distances_gives_even_among_ties() {
        for count in [1, 2, 15, 16, 17, 100] {
            let mut random = stream(1, "test", count);
            let mut level = || f32::from(random.random_range(0u8..4));
            let landmarks: Vec<Vec<f32>> =
                (0..3).map(|_| (0..count).map(|_| level()).collect()).collect();
            let rows = [[0.0, 2.5], [1.0, -0.25], [3.0, 1.0]];
            for (row, found) in distances(&landmarks, count, &rows).iter().enumerate() {
                let distance =
                    |i: usize| (0..3).map(|j| (landmarks[j][i] - rows[j][row]).abs()).sum();
                let mut expected: Vec<f32> = (0..count).map(distance).collect();
                assert_eq!(*found, expected);
                expected.sort_by(f32::total_cmp);
                for nearest in [1, 2, 10, 200] {
                    let sum: f32 = expected.iter().skip(1).take(nearest).sum();
                    assert_eq!(mean_of_nearest(found, nearest), f64::from(sum) / nearest as f64);
                }
            }
        }
    }
}
