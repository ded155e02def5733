//! How much a finding's members would change if the rows were drawn again.

use faer::Mat;
use rand::RngExt;
use rand_distr::Poisson;

use super::verdict::SplitScore;
use crate::error::Result;
use crate::exec::{Exec, blocks, stream};
use crate::linalg::products::{add_product, narrowed, product};
use crate::linalg::{Matrix, block_len, sum_blocks};

const RESAMPLES: usize = 16;

/// The sizes of the intersection and the union of two sets of members.
#[derive(Clone, Copy, Default)]
struct Overlap {
    both: f64,
    either: f64,
}

/// The mean Jaccard similarity between the members and those of the direction refitted on a
/// Poisson bootstrap of the rows. A refit is one step of weighted least squares from the direction
/// found. `rows` are centred and whitened.
pub fn stability(
    scores: &[f64],
    split: SplitScore<'_>,
    rows: &Matrix,
    leverages: &[f32],
    is_resampled: &(dyn Fn(usize) -> bool + Sync),
    seed: u64,
    exec: &Exec,
) -> Result<f64> {
    let rank = split.space.rank;
    let z_score = |row: usize| split.distribution.z_score(scores[row]);

    // With bootstrap weights w, the direction changes by mean[(w − 1)·residual·row].
    let residual = split.leave_one_out_residual();
    let weight = Poisson::new(1f32).expect("the rate is positive");
    let sums = sum_blocks(rows, (rank, RESAMPLES), exec, |range, block, sum| {
        let mut random = stream(seed, "stability", range.start);
        let residuals: Vec<_> = range
            .map(|row| {
                if is_resampled(row) {
                    residual(z_score(row), leverages[row].into()) as f32
                } else {
                    0.0
                }
            })
            .collect();
        let weighted = Mat::from_fn(residuals.len(), RESAMPLES, |i, _| {
            (random.sample(weight) - 1.0) * residuals[i]
        });
        add_product(sum.as_mut(), block.get(.., ..rank).transpose(), weighted.as_ref());
    })?;
    let changes = narrowed((sums / rows.len() as f64).as_ref());

    let overlaps_by_block = exec.map(blocks(0..rows.len(), block_len(rank)), |range| {
        let shifts = product(rows.view().get(range.clone(), ..rank), changes.as_ref());
        let mut overlaps = [Overlap::default(); RESAMPLES];
        for (z, shifts) in range.map(z_score).zip(shifts.row_iter()) {
            let was_member = split.bounds.is_member(z);
            for (overlap, &shift) in overlaps.iter_mut().zip(shifts.iter()) {
                let is_member = split.bounds.is_member(z + f64::from(shift));
                overlap.both += f64::from(was_member & is_member);
                overlap.either += f64::from(was_member | is_member);
            }
        }
        Ok(overlaps)
    })?;
    let jaccard = |resample: usize| {
        let both: f64 = overlaps_by_block.iter().map(|block| block[resample].both).sum();
        let either: f64 = overlaps_by_block.iter().map(|block| block[resample].either).sum();
        both / either.max(1.0)
    };
    Ok((0..RESAMPLES).map(jaccard).sum::<f64>() / RESAMPLES as f64)
}
