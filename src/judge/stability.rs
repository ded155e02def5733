//! How much a finding's members would change if the rows were drawn again.

use faer::MatRef;
use rand::RngExt;

use super::verdict::SplitScore;
use crate::error::Result;
use crate::exec::{Exec, blocks, stream, vectorised};
use crate::linalg::products::{add_product, narrowed, product};
use crate::linalg::{Matrix, block_len, sum_blocks};

/// Each takes one bit of a random number.
const RESAMPLES: usize = u16::BITS as usize;

/// For each resample, the sizes of the intersection and the union of its members and the finding's.
#[derive(Default)]
struct Overlaps {
    both: [u32; RESAMPLES],
    either: [u32; RESAMPLES],
}

/// The mean Jaccard similarity between the members and those of the direction refitted on a
/// bootstrap of the rows, in which each row counts twice or not at all. A refit is one step of
/// weighted least squares from the direction found. `rows` are centred and whitened.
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
    let sums = sum_blocks(rows, (RESAMPLES, rank), exec, |range, block, sum| {
        let mut random = stream(seed, "stability", range.start);
        let mut weighted = vec![[0f32; RESAMPLES]; range.len()];
        for (row, weighted) in range.zip(&mut weighted).filter(|(row, _)| is_resampled(*row)) {
            let residual = residual(z_score(row), leverages[row].into()) as f32;
            let bits = u32::from(random.random::<u16>());
            for (resample, weighted) in weighted.iter_mut().enumerate() {
                // The resample's bit is moved to the place of the sign.
                *weighted = f32::from_bits(residual.to_bits() ^ ((bits >> resample) << 31));
            }
        }
        let weighted =
            MatRef::from_column_major_slice(weighted.as_flattened(), RESAMPLES, weighted.len());
        add_product(sum.as_mut(), weighted, block.get(.., ..rank));
    })?;
    let changes = narrowed((sums / rows.len() as f64).as_ref());

    let overlaps_by_block = exec.map(blocks(0..rows.len(), block_len(rank)), |range| {
        let block = rows.view().get(range.clone(), ..rank);
        let shifts = product(changes.as_ref(), block.transpose());
        let mut overlaps = Overlaps::default();
        vectorised(
            #[inline(always)]
            || {
                for (place, z) in range.map(z_score).enumerate() {
                    let was_member = split.bounds.is_member(z);
                    let [below, above] =
                        [split.bounds.lower, split.bounds.upper].map(|bound| (bound - z) as f32);
                    let shifts = &shifts.col_as_slice(place)[..RESAMPLES];
                    for (resample, &shift) in shifts.iter().enumerate() {
                        let is_member = (shift < below) | (shift > above);
                        overlaps.both[resample] += u32::from(was_member & is_member);
                        overlaps.either[resample] += u32::from(was_member | is_member);
                    }
                }
            },
        );
        Ok(overlaps)
    })?;
    let jaccard = |resample: usize| {
        let both: f64 = overlaps_by_block.iter().map(|own| f64::from(own.both[resample])).sum();
        let either: f64 = overlaps_by_block.iter().map(|own| f64::from(own.either[resample])).sum();
        both / either.max(1.0)
    };
    Ok((0..RESAMPLES).map(jaccard).sum::<f64>() / RESAMPLES as f64)
}
