//! faer's products and decompositions. faer's own threads would change its rounding, so it is
//! always called sequentially, on our blocks.

use std::ops::Range;

use faer::diag::Diag;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd;
use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::triangular_inverse::invert_lower_triangular;
use faer::traits::math_utils::{from_f64, one};
use faer::traits::{ComplexField, RealField};
use faer::{Accum, Mat, MatMut, MatRef, Par, Side, unzip, zip};

use super::matrix::Matrix;
use super::memory::ensure_room;
use crate::error::{Error, Result};
use crate::exec::{Exec, blocks, shares, vectorised};

/// out = left · right
pub fn multiply_into<T: ComplexField>(
    out: MatMut<'_, T>,
    left: MatRef<'_, T>,
    right: MatRef<'_, T>,
) {
    matmul(out, Accum::Replace, left, right, one::<T>(), Par::Seq);
}

/// out += left · right
pub fn add_product<T: ComplexField>(out: MatMut<'_, T>, left: MatRef<'_, T>, right: MatRef<'_, T>) {
    matmul(out, Accum::Add, left, right, one::<T>(), Par::Seq);
}

pub fn product<T: ComplexField>(left: MatRef<'_, T>, right: MatRef<'_, T>) -> Mat<T> {
    let mut out = Mat::zeros(left.nrows(), right.ncols());
    multiply_into(out.as_mut(), left, right);
    out
}

pub fn widened(matrix: MatRef<'_, f32>) -> Mat<f64> {
    let mut wide = Mat::zeros(matrix.nrows(), matrix.ncols());
    vectorised(
        #[inline(always)]
        || zip!(&mut wide, matrix).for_each(|unzip!(wide, narrow)| *wide = f64::from(*narrow)),
    );
    wide
}

pub fn narrowed(matrix: MatRef<'_, f64>) -> Mat<f32> {
    Mat::from_fn(matrix.nrows(), matrix.ncols(), |i, j| matrix[(i, j)] as f32)
}

pub fn column<T>(vector: &[T]) -> MatRef<'_, T> {
    MatRef::from_column_major_slice(vector, vector.len(), 1)
}

/// A copy of these columns.
pub fn columns(matrix: MatRef<'_, f32>, places: &[usize]) -> Mat<f32> {
    let mut copy = Mat::zeros(matrix.nrows(), places.len());
    copy.col_iter_mut().zip(places).for_each(|(mut own, &j)| own.copy_from(matrix.col(j)));
    copy
}

/// Summed in f64, in an order that does not depend on the processor.
pub fn dot(left: &[f32], right: &[f32]) -> f64 {
    const LANES: usize = 16;
    let ((left, left_rest), (right, right_rest)) =
        (left.as_chunks::<LANES>(), right.as_chunks::<LANES>());
    let sums = vectorised(
        #[inline(always)]
        || {
            let mut sums = [0.0; LANES];
            for (left, right) in left.iter().zip(right) {
                for lane in 0..LANES {
                    sums[lane] += f64::from(left[lane]) * f64::from(right[lane]);
                }
            }
            sums
        },
    );
    let rest = left_rest.iter().zip(right_rest).map(|(&a, &b)| f64::from(a) * f64::from(b));
    sums.into_iter().chain(rest).sum()
}

/// to += factor · from
pub fn add_scaled(to: &mut [f32], factor: f32, from: &[f32]) {
    vectorised(
        #[inline(always)]
        || to.iter_mut().zip(from).for_each(|(to, from)| *to += factor * from),
    );
}

/// Scales to unit length. A vector with no direction becomes NaN.
pub fn normalise(vector: &mut [f32]) {
    let inverse = dot(vector, vector).sqrt().recip();
    vectorised(
        #[inline(always)]
        || vector.iter_mut().for_each(|value| *value = (f64::from(*value) * inverse) as f32),
    );
}

/// mean[weight·xxᵀ] over the rows.
pub fn second_moment(rows: &Matrix, weights: &[f64], exec: &Exec) -> Result<Mat<f64>> {
    let vectors = |range: Range<usize>| widened(rows.view().get(range, ..).transpose());
    let lower = mean_outer_product(rows.dims(), rows.len(), Some(weights), exec, vectors)?;
    Ok(Mat::from_fn(rows.dims(), rows.dims(), |i, j| lower[(i.max(j), i.min(j))]))
}

/// The mean of weight·vvᵀ over `count` vectors of length `size`, which `vectors` hands over a block at a
/// time, as columns. Only the lower triangle is filled.
pub fn mean_outer_product<T: RealField>(
    size: usize,
    count: usize,
    weights: Option<&[T]>,
    exec: &Exec,
    vectors: impl Fn(Range<usize>) -> Mat<T> + Sync,
) -> Result<Mat<T>> {
    // Each share has a sum of its own; together they stay near 64 MB.
    let most_shares = ((1 << 23) / (size * size)).clamp(2, 64);
    ensure_room(size, size, 5 * size_of::<f64>())?;
    let least = (3 * size).min(count / 2).max(256);
    let sums = exec.map(shares(count, least, most_shares), |share| {
        let mut sum = Mat::zeros(size, size);
        for range in blocks(share, 256) {
            exec.check()?;
            let block = vectors(range.clone());
            let weighted =
                weights.map(|all| &block * faer::ColRef::from_slice(&all[range]).as_diagonal());
            let (lower, whole) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
            triangular::matmul(
                &mut sum,
                lower,
                Accum::Add,
                weighted.as_ref().unwrap_or(&block),
                whole,
                block.transpose(),
                whole,
                from_f64::<T>(1.0 / count as f64),
                Par::Seq,
            );
        }
        Ok(sum)
    })?;
    let add = |mut total, sum| {
        total += sum;
        total
    };
    Ok(sums.into_iter().reduce(add).unwrap_or_else(|| Mat::zeros(size, size)))
}

/// The lower triangular W with W·C·Wᵀ = I, unless C is singular. Only C's lower triangle is read.
pub fn inverse_root(covariance: MatRef<'_, f64>) -> Option<Mat<f64>> {
    let root = covariance.llt(Side::Lower).ok()?;
    let mut inverse = Mat::zeros(covariance.nrows(), covariance.nrows());
    invert_lower_triangular(inverse.as_mut(), root.L(), Par::Seq);
    Some(inverse)
}

/// Eigenvalues of a symmetric matrix, largest first, and their eigenvectors as columns. Only the
/// lower triangle is read.
pub fn eigen(symmetric: MatRef<'_, f64>) -> Result<(Vec<f64>, Mat<f64>)> {
    let size = symmetric.nrows();
    let (mut values, mut vectors) = (Diag::zeros(size), Mat::zeros(size, size));
    let room = evd::self_adjoint_evd_scratch::<f64>(
        size,
        evd::ComputeEigenvectors::Yes,
        Par::Seq,
        Default::default(),
    );
    let mut room = MemBuffer::new(room);
    evd::self_adjoint_evd(
        symmetric,
        values.as_mut(),
        Some(vectors.as_mut()),
        Par::Seq,
        MemStack::new(&mut room),
        Default::default(),
    )
    .map_err(|_| Error::failure("an eigendecomposition did not converge"))?;
    Ok((values.column_vector().iter().rev().copied().collect(), vectors.reverse_cols().to_owned()))
}
