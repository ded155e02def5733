//! K = mean[(z ⊗ z)·zᵀ] as a matrix. With few components that is small, and `maxskew` then needs only
//! one pass over the rows.

use faer::Mat;

use crate::error::Result;
use crate::exec::Exec;
use crate::linalg::products::{add_product, column, product, widened};
use crate::linalg::{Matrix, sum_blocks};

/// Forming K costs as much as one product with KᵀK for every four components, and a run takes over
/// a hundred of those. At this rank it has 262,144 entries, and each thread sums its own copy.
const MAX_RANK: usize = 64;

pub struct ThirdMoments {
    /// Kᵀ. Its column a·d + b is mean[zₐ·z_b·z].
    transposed: Mat<f64>,
}

impl ThirdMoments {
    /// Returns `None` if the rows have too many components.
    pub fn new(rows: &Matrix, exec: &Exec) -> Result<Option<Self>> {
        let dims = rows.dims();
        if dims > MAX_RANK {
            return Ok(None);
        }
        // K is symmetric in a and b, so only b ≥ a is summed.
        let sums = sum_blocks(rows, (dims, dims * dims), exec, |_, block, sums| {
            let z = block.to_owned();
            let mut pairs = z.clone();
            for a in 0..dims {
                for b in a..dims {
                    let factors = z.col_as_slice(a).iter().zip(z.col_as_slice(b));
                    for (pair, (first, second)) in pairs.col_as_slice_mut(b).iter_mut().zip(factors)
                    {
                        *pair = first * second;
                    }
                }
                let sums = sums.get_mut(.., a * dims + a..(a + 1) * dims);
                add_product(sums, block.transpose(), pairs.get(.., a..));
            }
        })?;
        let mean = |c: usize, pair: usize| {
            let (a, b) = (pair / dims, pair % dims);
            sums[(c, a.min(b) * dims + a.max(b))] / rows.len() as f64
        };
        Ok(Some(Self { transposed: Mat::from_fn(dims, dims * dims, mean) }))
    }

    /// K·v as a square matrix, which is mean[⟨z, v⟩·zzᵀ].
    pub fn times(&self, v: &[f32]) -> Mat<f64> {
        let flat = product(self.transposed.transpose(), widened(column(v)).as_ref());
        Mat::from_fn(v.len(), v.len(), |a, b| flat[(a * v.len() + b, 0)])
    }

    /// Kᵀ times a square matrix M, which is mean[(zᵀMz)·z].
    pub fn transpose_times(&self, matrix: &Mat<f64>) -> Mat<f64> {
        let dims = matrix.nrows();
        let flat = Mat::from_fn(dims * dims, 1, |pair, _| matrix[(pair / dims, pair % dims)]);
        product(self.transposed.as_ref(), flat.as_ref())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn its_products_are_those_that_passes_over_the_rows_give() {
        let rows = Matrix::new((0..700 * 3).map(|n| (n as f32).powi(2).sin().exp()).collect(), 3);
        let k = ThirdMoments::new(&rows, &Exec::new(Some(2)).unwrap()).unwrap().unwrap();
        let v = [0.5, -1.0, 2.0];
        let score = |z: &[f32]| f64::from(z[0] * v[0] + z[1] * v[1] + z[2] * v[2]);
        let mean = |term: &dyn Fn(&[f32]) -> f64| rows.iter().map(term).sum::<f64>() / 700.0;
        let m = Mat::from_fn(3, 3, |a, b| mean(&|z| score(z) * f64::from(z[a] * z[b])));
        assert!((k.times(&v) - m).norm_max() < 1e-4);

        let outer = Mat::from_fn(3, 3, |a, b| f64::from(v[a] * v[b]));
        let expected = Mat::from_fn(3, 1, |c, _| mean(&|z| score(z).powi(2) * f64::from(z[c])));
        assert!((k.transpose_times(&outer) - expected).norm_max() < 1e-4);
    }
}
