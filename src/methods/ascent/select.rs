//! Chooses the directions to report from what the starts reached.

use faer::Mat;

use super::batches::Batch;
use super::climb::Climb;
use super::scouts::SCOUTS;
use crate::error::Result;
use crate::judge::{Candidate, distinct};
use crate::linalg::products::{add_scaled, dot, normalise};
use crate::measures::ranking;
use crate::methods::index::is_even;

/// Up to `count` directions, by falling mean ψ.
pub fn best(
    climb: &Climb,
    beginnings: &Mat<f32>,
    count: usize,
    batch: &Batch<'_>,
) -> Result<Vec<Candidate>> {
    let (context, settings) = (batch.context, batch.context.settings.findings);
    let without_repeats =
        |directions| distinct(directions, count, settings, context.prepared, context.exec);
    let mut chosen = without_repeats(ranked(&climb.best, &climb.best_values, batch))?;
    let takes_shortcuts = context.settings.ascent.takes_shortcuts();
    if chosen.is_empty() || !(settings.distinct || takes_shortcuts) {
        return Ok(chosen);
    }
    let wanted = if takes_shortcuts && batch.is_dear(beginnings.ncols()) {
        (4 * count).max(SCOUTS)
    } else {
        usize::MAX
    };
    let beginnings = &beginnings.get(.., ..wanted.min(beginnings.ncols())).to_owned();
    // The starts often end on fewer hills than were asked for. The rest are filled from where they
    // began: with the directions found taken out or, once those span everything, as they were.
    for take_out in [true, false] {
        if chosen.len() < count {
            let spares =
                if take_out { orthogonal_to(&chosen, beginnings) } else { beginnings.clone() };
            chosen.extend(ranked(&spares, &batch.values(&spares)?, batch));
            chosen = without_repeats(chosen)?;
        }
    }
    chosen.sort_by(|a, b| b.index.value.total_cmp(&a.index.value));
    Ok(chosen)
}

fn ranked(directions: &Mat<f32>, values: &[f64], batch: &Batch<'_>) -> Vec<Candidate> {
    let direction = |j| Candidate {
        signed: !is_even(batch.psi),
        ..Candidate::new(directions.col_as_slice(j).to_vec(), batch.psi.name(), values[j])
    };
    ranking(values).into_iter().map(direction).collect()
}

/// Each column less its part in the span of `found`, normalised; NaN if nothing is left of it.
fn orthogonal_to(found: &[Candidate], columns: &Mat<f32>) -> Mat<f32> {
    let take_out = |basis: &[Vec<f32>], vector: &mut [f32]| {
        basis.iter().for_each(|axis| add_scaled(vector, -dot(vector, axis) as f32, axis));
        if dot(vector, vector) < 1e-6 { vector.fill(f32::NAN) } else { normalise(vector) }
    };
    let mut basis = Vec::new();
    for direction in found {
        let mut axis = direction.vector.clone();
        take_out(&basis, &mut axis);
        basis.extend(axis[0].is_finite().then_some(axis));
    }
    let mut rest = columns.clone();
    (0..rest.ncols()).for_each(|j| take_out(&basis, rest.col_as_slice_mut(j)));
    rest
}
