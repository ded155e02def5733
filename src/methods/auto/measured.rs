//! A direction that `auto` has measured on all rows, and polishing it.

use faer::{Mat, MatRef};

use crate::error::Result;
use crate::judge::{Fit, Profile, Ruling, Searched, split};
use crate::linalg::products::{add_product, dot, narrowed, normalise, product};
use crate::linalg::{block_len, columns_from_blocks, sum_blocks};
use crate::methods::Context;

pub struct Measured {
    /// A unit direction among the leading components, with its longer tail on the positive side.
    pub vector: Vec<f32>,
    pub scores: Vec<f32>,
    pub profile: Profile,
}

impl Measured {
    pub fn all(directions: MatRef<'_, f32>, context: &Context<'_>) -> Result<Vec<Self>> {
        let (rows, rank) = (&context.prepared.rows, directions.nrows());
        let shape = (rows.len(), directions.ncols());
        let scores = columns_from_blocks(shape, block_len(rank), context.exec, |range| {
            product(rows.view().get(range, ..rank), directions)
        })?;
        context.exec.map(directions.col_iter().zip(scores), |(direction, mut scores)| {
            let mut vector: Vec<_> = direction.iter().copied().collect();
            let mut profile = Profile::of(&scores);
            if profile.skewness() < 0.0 {
                vector.iter_mut().chain(&mut scores).for_each(|value| *value = -*value);
                profile = profile.mirrored();
            }
            Ok(Self { vector, scores, profile })
        })
    }

    pub fn ruling(&self, leverages: &[f32], context: &Context<'_>) -> Ruling {
        let searched = Searched { rank: self.vector.len(), all: context.prepared.rank() };
        let rows = self.scores.iter().zip(leverages).map(|(&y, &h)| (y.into(), h.into()));
        Fit { profile: &self.profile, bounds: split(&self.profile), searched }.rule(rows)
    }

    /// Raises the likelihood of a split into Gaussians of one variance: splits the rows, regresses
    /// the parts on them, and repeats. Directions with no split better than none are left out.
    pub fn polished(first: &[Self], context: &Context<'_>) -> Result<Vec<Self>> {
        const ROUNDS: usize = 5;
        let (mut done, mut moving) = (Vec::new(), Self::regressed(first, context)?);
        for _ in 1..ROUNDS {
            let (still, others) =
                moving.into_iter().partition::<Vec<_>, _>(|(_, is_still)| *is_still);
            done.extend(still.into_iter().map(|(measured, _)| measured));
            let others: Vec<_> = others.into_iter().map(|(measured, _)| measured).collect();
            moving = Self::regressed(&others, context)?;
        }
        done.extend(moving.into_iter().map(|(measured, _)| measured));
        Ok(done)
    }

    /// The next directions, and whether each has come to rest.
    fn regressed(before: &[Self], context: &Context<'_>) -> Result<Vec<(Self, bool)>> {
        let splits = before.iter().map(|measured| (measured, split(&measured.profile)));
        let splits: Vec<_> = splits
            .filter(|(measured, bounds)| bounds.gain(&measured.profile) > 0.0)
            .map(|(measured, bounds)| {
                (measured, bounds, bounds.parts(&measured.profile).map(|part| part.mean() as f32))
            })
            .collect();
        let Some(rank) = splits.first().map(|(measured, ..)| measured.vector.len()) else {
            return Ok(Vec::new());
        };
        let (rows, exec) = (&context.prepared.rows, context.exec);
        let sums = sum_blocks(rows, (rank, splits.len()), exec, |range, z, sum| {
            let mut targets = Mat::zeros(range.len(), splits.len());
            for (j, (measured, bounds, [below, between, above])) in splits.iter().enumerate() {
                let (lower, upper) = (bounds.lower as f32, bounds.upper as f32);
                let scores = &measured.scores[range.clone()];
                for (target, &y) in targets.col_as_slice_mut(j).iter_mut().zip(scores) {
                    let of_rest = if y > lower { *between } else { *below };
                    *target = if y > upper { *above } else { of_rest };
                }
            }
            add_product(sum.as_mut(), z.get(.., ..rank).transpose(), targets.as_ref());
        })?;
        let mut next = narrowed(sums.as_ref());
        (0..splits.len()).for_each(|j| normalise(next.col_as_slice_mut(j)));
        let with_rest = |(next, (before, ..)): (Self, &(&Self, _, _))| {
            let is_still = dot(&next.vector, &before.vector).abs() > 0.9999;
            (next, is_still)
        };
        Ok(Self::all(next.as_ref(), context)?.into_iter().zip(&splits).map(with_rest).collect())
    }
}
