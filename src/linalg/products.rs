//! Products and decompositions of matrices, by faer, and a few operations on vectors.
//!
//! faer is always called on one thread, because with its own threads the rounding would depend on
//! their number. Large products are divided into fixed blocks here instead.

use std::ops::{Add, Range};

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

/// The number of f32 in the widest vector register, and in a cache line.
pub const LANES: usize = 16;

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

/// left · right, as a new matrix.
pub fn product<T: ComplexField>(left: MatRef<'_, T>, right: MatRef<'_, T>) -> Mat<T> {
    let mut out = Mat::zeros(left.nrows(), right.ncols());
    multiply_into(out.as_mut(), left, right);
    out
}

/// A copy in double precision.
pub fn widened(matrix: MatRef<'_, f32>) -> Mat<f64> {
    let mut wide = Mat::zeros(matrix.nrows(), matrix.ncols());
    vectorised(
        #[inline(always)]
        || zip!(&mut wide, matrix).for_each(|unzip!(wide, narrow)| *wide = f64::from(*narrow)),
    );
    wide
}

/// A copy in single precision.
pub fn narrowed(matrix: MatRef<'_, f64>) -> Mat<f32> {
    Mat::from_fn(matrix.nrows(), matrix.ncols(), |i, j| matrix[(i, j)] as f32)
}

/// Views a slice as a matrix with one column.
pub fn column<T>(vector: &[T]) -> MatRef<'_, T> {
    MatRef::from_column_major_slice(vector, vector.len(), 1)
}

/// A copy of the columns with these indices.
pub fn columns(matrix: MatRef<'_, f32>, indices: &[usize]) -> Mat<f32> {
    let mut copy = Mat::zeros(matrix.nrows(), indices.len());
    for (mut column, &j) in copy.col_iter_mut().zip(indices) {
        column.copy_from(matrix.col(j));
    }
    copy
}

/// The dot product. It is summed in double precision, in an order that does not depend on the
/// processor.
pub fn dot(left: &[f32], right: &[f32]) -> f64 {
    // Separate sums let the compiler use vector instructions without reordering anything.
    let (left, left_rest) = left.as_chunks::<LANES>();
    let (right, right_rest) = right.as_chunks::<LANES>();
    vectorised(
        #[inline(always)]
        || {
            let mut sums = [0.0; LANES];
            for (left, right) in left.iter().zip(right) {
                for lane in 0..LANES {
                    sums[lane] += f64::from(left[lane]) * f64::from(right[lane]);
                }
            }
            for ((sum, &a), &b) in sums.iter_mut().zip(left_rest).zip(right_rest) {
                *sum += f64::from(a) * f64::from(b);
            }
            sum_of_lanes(sums)
        },
    )
}

/// The sum of a vector's lanes, by halves, so that each addition need not wait for the last.
#[inline(always)]
pub fn sum_of_lanes<T: Copy + Add<Output = T>>(lanes: [T; LANES]) -> T {
    let eight: [T; 8] = std::array::from_fn(|lane| lanes[lane] + lanes[lane + 8]);
    let four: [T; 4] = std::array::from_fn(|lane| eight[lane] + eight[lane + 4]);
    (four[0] + four[2]) + (four[1] + four[3])
}

/// to += factor · from
pub fn add_scaled(to: &mut [f32], factor: f32, from: &[f32]) {
    vectorised(
        #[inline(always)]
        || {
            for (to, from) in to.iter_mut().zip(from) {
                *to += factor * from;
            }
        },
    );
}

/// Scales a vector to unit length. A vector of zeros becomes NaN.
pub fn normalise(vector: &mut [f32]) {
    let inverse_length = dot(vector, vector).sqrt().recip();
    vectorised(
        #[inline(always)]
        || {
            for value in vector {
                *value = (f64::from(*value) * inverse_length) as f32;
            }
        },
    );
}

/// The mean of weight·xxᵀ over the rows x, with both triangles filled.
pub fn second_moment(rows: &Matrix, weights: &[f64], exec: &Exec) -> Result<Mat<f64>> {
    let vectors = |range: Range<usize>| widened(rows.view().get(range, ..).transpose());
    let lower = mean_outer_product(rows.dims(), rows.len(), Some(weights), exec, vectors)?;
    Ok(Mat::from_fn(rows.dims(), rows.dims(), |i, j| lower[(i.max(j), i.min(j))]))
}

/// The mean of weight·vvᵀ over `count` vectors v of length `size`. `vectors` gives a range of them,
/// as the columns of a matrix. Only the lower triangle of the result is filled.
pub fn mean_outer_product<T: RealField>(
    size: usize,
    count: usize,
    weights: Option<&[T]>,
    exec: &Exec,
    vectors: impl Fn(Range<usize>) -> Mat<T> + Sync,
) -> Result<Mat<T>> {
    /// Each task has a sum of its own. Together they hold about this many values, or 64 MB.
    const VALUES_IN_SUMS: usize = 1 << 23;
    const VECTORS_PER_BLOCK: usize = 256;
    // The check allows for a few matrices of this size, since a decomposition usually follows.
    ensure_room(size, size, 5 * size_of::<f64>())?;
    let max_tasks = (VALUES_IN_SUMS / (size * size)).clamp(2, 64);
    // A task needs enough vectors to be worth the cost of its own sum.
    let min_vectors = (3 * size).min(count / 2).max(VECTORS_PER_BLOCK);
    let sums = exec.map(shares(count, min_vectors, max_tasks), |task| {
        let mut sum = Mat::zeros(size, size);
        for range in blocks(task, VECTORS_PER_BLOCK) {
            exec.check()?;
            let block = vectors(range.clone());
            let weighted =
                weights.map(|all| &block * faer::ColRef::from_slice(&all[range]).as_diagonal());
            triangular::matmul(
                &mut sum,
                BlockStructure::TriangularLower,
                Accum::Add,
                weighted.as_ref().unwrap_or(&block),
                BlockStructure::Rectangular,
                block.transpose(),
                BlockStructure::Rectangular,
                from_f64::<T>(1.0 / count as f64),
                Par::Seq,
            );
        }
        Ok(sum)
    })?;
    let mut sums = sums.into_iter();
    let mut total = sums.next().unwrap_or_else(|| Mat::zeros(size, size));
    for sum in sums {
        total += sum;
    }
    Ok(total)
}

/// The inverse W of the Cholesky factor of a covariance C, so that W·C·Wᵀ = I. Returns `None` if C
/// is singular. Only the lower triangle of C is read.
pub fn inverse_root(covariance: MatRef<'_, f64>) -> Option<Mat<f64>> {
    let cholesky = covariance.llt(Side::Lower).ok()?;
    let mut inverse = Mat::zeros(covariance.nrows(), covariance.nrows());
    invert_lower_triangular(inverse.as_mut(), cholesky.L(), Par::Seq);
    Some(inverse)
}

/// Eigenvalues of a symmetric matrix, largest first, and their eigenvectors as columns. Only the
/// lower triangle is read.
pub fn eigen(symmetric: MatRef<'_, f64>) -> Result<(Vec<f64>, Mat<f64>)> {
    let size = symmetric.nrows();
    let mut values = Diag::zeros(size);
    let mut vectors = Mat::zeros(size, size);
    let scratch_size = evd::self_adjoint_evd_scratch::<f64>(
        size,
        evd::ComputeEigenvectors::Yes,
        Par::Seq,
        Default::default(),
    );
    let mut scratch = MemBuffer::new(scratch_size);
    evd::self_adjoint_evd(
        symmetric,
        values.as_mut(),
        Some(vectors.as_mut()),
        Par::Seq,
        MemStack::new(&mut scratch),
        Default::default(),
    )
    .map_err(|_| Error::failure("an eigendecomposition did not converge"))?;
    // faer puts the smallest first.
    let values = values.column_vector().iter().rev().copied().collect();
    Ok((values, vectors.reverse_cols().to_owned()))
}
