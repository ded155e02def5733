//! The leading components of very many images, without the covariance of all of them.
//!
//! The variances of images fall smoothly and fast, so a sample gives nearly the same leading
//! subspace. All rows then decide the axes within that subspace, and so come out exactly white.

use faer::{Mat, MatRef};

use super::components::quick_rank;
use super::quick::principal_basis;
use super::row_map::RowMap;
use super::settings::{PrepareInput, PrepareSettings};
use super::standardise::Standardiser;
use crate::error::Result;
use crate::exec::Exec;
use crate::linalg::products::{
    mean_outer_product, multiply_into, narrowed, product, second_moment, widened,
};
use crate::linalg::{Matrix, leading_eigenvectors};
use crate::table::ColumnKind;

/// The sample has this many rows for each pixel. On Fashion-MNIST, its 50 components then hold 99.9% of
/// the variance that the exact ones do.
const ROWS_PER_PIXEL: usize = 10;
const MIN_ROWS_PER_SAMPLED_ROW: usize = 4;
/// The rounds of subspace iteration on its covariance.
const ROUNDS: usize = 5;

/// A basis that whitens the leading components, and the rows in that basis. Returns `None` unless these
/// are so many images that a sample saves time, and if the last component is too faint for single
/// precision.
pub fn basis_and_rows(
    input: PrepareInput<'_>,
    standardiser: &Standardiser,
    settings: PrepareSettings,
    exec: &Exec,
) -> Result<Option<(Mat<f64>, Matrix)>> {
    let table = input.table;
    let dims = table.dims();
    let len = ROWS_PER_PIXEL * dims;
    let pays = input.kind == ColumnKind::Pixels && table.len() >= MIN_ROWS_PER_SAMPLED_ROW * len;
    let rank = quick_rank(input, settings).filter(|_| pays && settings.center);
    let Some(rank) = rank else { return Ok(None) };
    let exec = &exec.doing("finding principal components");
    let sample = table.store.select((0..len).map(|place| place * table.len() / len), 0..dims);
    let block = |range| standardiser.block::<f32>(&sample, range);
    let lower = mean_outer_product(dims, len, None, &exec.silent(), block)?;
    let covariance = Mat::from_fn(dims, dims, |i, j| lower[(i.max(j), i.min(j))]);
    let multiply = |vectors: MatRef<'_, f64>| {
        Ok(widened(product(covariance.as_ref(), narrowed(vectors).as_ref()).as_ref()))
    };
    let (_, axes) = leading_eigenvectors(&multiply, dims, rank, ROUNDS, &exec.silent())?;

    let to_subspace = RowMap {
        standardiser: standardiser.clone(),
        basis_f32: Some(narrowed(axes.as_ref())),
        basis: Some(axes.clone()),
    };
    let scores = to_subspace.apply(&table.store, 0, table.len(), exec)?;
    let within = second_moment(&scores, &vec![1.0; scores.len()], &exec.silent())?;
    let Some(whitening) = principal_basis(within.as_ref(), rank) else { return Ok(None) };
    let whitening_f32 = narrowed(whitening.transpose());
    let rows = Matrix::from_blocks(table.len(), rank, &exec.silent(), |range, out| {
        let block = scores.view().get(range, ..).transpose();
        multiply_into(out.transpose_mut(), whitening_f32.as_ref(), block);
    })?;
    Ok(Some((product(axes.as_ref(), whitening.as_ref()), rows)))
}
