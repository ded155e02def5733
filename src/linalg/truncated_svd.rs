//! The leading principal components of a large table, by subspace iteration from a random start
//! (Halko, Martinsson and Tropp). A round is one pass over the rows, so the work reports its
//! progress and can be cancelled.

use std::ops::Range;

use faer::traits::RealField;
use faer::{Mat, MatRef};
use rand::RngExt;
use rand_distr::StandardNormal;

use super::centred::Centred;
use super::products::{add_product, eigen, product};
use crate::error::Result;
use crate::exec::{Exec, blocks, shares, stream};

/// The iteration ends once no wanted variance changes by more than this share in a round.
const TOLERANCE: f64 = 1e-4;
/// The subspace has a quarter more dimensions than are wanted, and at least this many more. The
/// wanted components then converge at the rate of their ratio to the first that is left out.
const MIN_EXTRA_DIMENSIONS: usize = 10;

/// The `count` largest eigenvalues of a covariance with their eigenvectors, followed by a few rougher
/// ones. `multiply` gives the covariance times its argument.
pub fn leading_eigenvectors(
    multiply: &dyn Fn(MatRef<'_, f64>) -> Result<Mat<f64>>,
    dims: usize,
    count: usize,
    rounds: usize,
    exec: &Exec,
) -> Result<(Vec<f64>, Mat<f64>)> {
    let width = (count + (count / 4).max(MIN_EXTRA_DIMENSIONS)).min(dims);
    // The start does not depend on the run's seed, so that every seed prepares the same rows.
    let mut random = stream(0, "truncated svd", 0);
    let mut spanning = Mat::from_fn(dims, width, |_, _| random.sample(StandardNormal));
    let mut previous = vec![0.0; width];
    let mut round = 0;
    loop {
        let basis = spanning.qr().compute_thin_Q();
        spanning = multiply(basis.as_ref())?;
        // The best axes within the subspace are the eigenvectors of the covariance there.
        let (variances, rotation) = eigen(product(basis.transpose(), spanning.as_ref()).as_ref())?;
        round += 1;
        exec.report(Some(round as f64 / rounds as f64));

        let mut wanted = variances.iter().zip(&previous).take(count);
        if round >= rounds || wanted.all(|(now, before)| (now - before).abs() <= TOLERANCE * now) {
            return Ok((variances, product(basis.as_ref(), rotation.as_ref())));
        }
        previous = variances;
    }
}

impl Centred<'_> {
    /// The variances and axes of the `count` leading components, followed by a few rougher ones.
    ///
    /// Components whose variances are nearly equal may still be mixed after `rounds` rounds. Even
    /// then the axes are orthonormal, their scores uncorrelated, and the variances exactly theirs.
    pub fn leading(
        &self,
        count: usize,
        rounds: usize,
        exec: &Exec,
    ) -> Result<(Vec<f64>, Mat<f64>)> {
        let multiply = |vectors: MatRef<'_, f64>| {
            covariance_times(self.rows, self.len, vectors, &exec.silent())
        };
        leading_eigenvectors(&multiply, self.dims, count, rounds, exec)
    }
}

/// XᵀX·V / n, for `len` centred rows X. `rows` gives a range of them, as the columns of a matrix.
pub fn covariance_times<T: RealField>(
    rows: &(dyn Fn(Range<usize>) -> Mat<T> + Sync),
    len: usize,
    directions: MatRef<'_, T>,
    exec: &Exec,
) -> Result<Mat<T>> {
    const VALUES_PER_BLOCK: usize = 1 << 18;
    /// Each task has a sum of its own. Together they hold about this many values, or 64 MB.
    const VALUES_IN_SUMS: usize = 1 << 23;
    let (dims, width) = directions.shape();
    let block_rows = (VALUES_PER_BLOCK / dims).clamp(32, 256);
    let most_tasks = (VALUES_IN_SUMS / (dims * width)).clamp(2, 16);
    // In this layout faer need not copy the rows for their scores.
    let transposed = directions.transpose().to_owned();
    let sums = exec.map(shares(len, 2 * block_rows, most_tasks), |task| {
        let mut sum = Mat::zeros(dims, width);
        for range in blocks(task, block_rows) {
            exec.check()?;
            let rows = rows(range);
            let scores = product(transposed.as_ref(), rows.as_ref());
            add_product(sum.as_mut(), rows.as_ref(), scores.transpose());
        }
        Ok(sum)
    })?;
    let total = sums.into_iter().fold(Mat::zeros(dims, width), |total, sum| total + sum);
    Ok(total / len as f64)
}

#[cfg(test)]
mod tests {
    use std::sync::{Arc, Mutex};

    use super::*;
    use crate::exec::Interrupts;

    /// 200 rows of 120 columns, whose first columns have the largest variances.
    fn with_table<T>(work: impl FnOnce(Centred<'_>) -> T) -> T {
        let mut random = stream(1, "test", 0);
        let deviation = |j: usize| 1.0 + 8.0 / (j + 1) as f64;
        let x =
            Mat::from_fn(200, 120, |_, j| deviation(j) * random.sample::<f64, _>(StandardNormal));
        work(Centred {
            len: 200,
            dims: 120,
            rows: &|range| x.get(range, ..).transpose().to_owned(),
            columns: &|range| x.get(.., range).to_owned(),
        })
    }

    #[test]
    fn the_leading_components_are_those_of_the_full_decomposition() {
        let exec = Exec::new(Some(2)).unwrap();
        with_table(|table| {
            let (exact, exact_axes) = table.principal(4, |_| 4, &exec).unwrap();
            let (variances, axes) = table.leading(4, 30, &exec).unwrap();
            for k in 0..4 {
                assert!((variances[k] / exact[k] - 1.0).abs() < 1e-3, "variance {k}");
                assert!((axes.col(k).transpose() * exact_axes.col(k)).abs() > 0.999, "axis {k}");
            }
        });
    }

    #[test]
    fn it_reports_each_round_and_stops_when_cancelled() {
        let interrupts = Interrupts::default();
        let reports = Arc::new(Mutex::new(Vec::new()));
        let (to_raise, to_record) = (interrupts.clone(), Arc::clone(&reports));
        let exec =
            Exec::new(Some(2)).unwrap().interrupted_by(interrupts).watched_by(move |progress| {
                to_record.lock().unwrap().extend(progress.done);
                if progress.done == Some(0.2) {
                    to_raise.raise();
                }
            });
        let error = with_table(|table| table.leading(30, 10, &exec.doing("test"))).unwrap_err();
        assert!(error.is_cancelled());
        assert_eq!(*reports.lock().unwrap(), [0.1, 0.2]);
    }
}
