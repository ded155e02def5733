//! Chooses the candidates to report from what the starts have reached.

use faer::Mat;

use super::batches::Batch;
use super::climb::Climb;
use super::pilot::PILOT_STARTS;
use crate::error::Result;
use crate::judge::Candidate;
use crate::linalg::products::{add_scaled, dot, normalise};
use crate::measures::ranking;
use crate::methods::index::is_even;

/// Up to `count` candidates, by falling mean ψ.
///
/// The starts often end at fewer maxima than that. The list is then filled with the best initial
/// directions, made orthogonal to the candidates or, if those span everything, as they were.
pub fn candidates(
    climb: &Climb,
    initial_directions: &Mat<f32>,
    count: usize,
    batch: &Batch<'_>,
) -> Result<Vec<Candidate>> {
    let context = batch.context;
    let takes_shortcuts = context.settings.ascent.takes_shortcuts();
    let mut chosen = context.distinct(ranked(&climb.best, &climb.best_values, batch), count)?;
    let may_have_dropped_starts = context.settings.findings.distinct || takes_shortcuts;
    if chosen.is_empty() || !may_have_dropped_starts {
        return Ok(chosen);
    }

    // Measuring the fillers costs about as much as a step, so on a large table only some are tried.
    let mut filler_count = initial_directions.ncols();
    if takes_shortcuts && batch.is_expensive(filler_count) {
        filler_count = filler_count.min((4 * count).max(PILOT_STARTS));
    }
    let fillers = initial_directions.get(.., ..filler_count).to_owned();
    let extended = |mut chosen: Vec<Candidate>, fillers: &Mat<f32>| {
        chosen.extend(ranked(fillers, &batch.values(fillers)?, batch));
        context.distinct(chosen, count)
    };
    if chosen.len() < count {
        let orthogonal = orthogonal_to(&chosen, &fillers);
        chosen = extended(chosen, &orthogonal)?;
    }
    if chosen.len() < count {
        chosen = extended(chosen, &fillers)?;
    }
    chosen.sort_by(|a, b| b.index.value.total_cmp(&a.index.value));
    Ok(chosen)
}

/// The columns with a finite value, as candidates by falling value.
fn ranked(directions: &Mat<f32>, values: &[f64], batch: &Batch<'_>) -> Vec<Candidate> {
    let signed = !is_even(batch.psi);
    let candidate = |j| Candidate {
        signed,
        ..Candidate::new(directions.col_as_slice(j).to_vec(), batch.psi.name(), values[j])
    };
    ranking(values).into_iter().map(candidate).collect()
}

/// Each column of `directions`, made orthogonal to all of `candidates` by Gram-Schmidt.
fn orthogonal_to(candidates: &[Candidate], directions: &Mat<f32>) -> Mat<f32> {
    let mut basis = Vec::new();
    for candidate in candidates {
        let mut axis = candidate.vector.clone();
        orthonormalise(&mut axis, &basis);
        if axis[0].is_finite() {
            basis.push(axis);
        }
    }
    let mut orthogonal = directions.clone();
    for j in 0..orthogonal.ncols() {
        orthonormalise(orthogonal.col_as_slice_mut(j), &basis);
    }
    orthogonal
}

/// Removes the vector's part in the span of an orthonormal basis, and normalises the rest. If
/// nothing is left, the vector becomes NaN.
fn orthonormalise(vector: &mut [f32], basis: &[Vec<f32>]) {
    for axis in basis {
        add_scaled(vector, -dot(vector, axis) as f32, axis);
    }
    if dot(vector, vector) < 1e-6 {
        vector.fill(f32::NAN);
    } else {
        normalise(vector);
    }
}
